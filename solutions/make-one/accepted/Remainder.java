// Subtracting only ever serves to reach a multiple of 2 or 3, so go straight there and divide.
// No table is needed.

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;

public class Remainder {
    private static int steps(int n) {
        if (n <= 3) {
            return n > 1 ? 1 : 0;
        }
        return 1 + Math.min(n % 2 + steps(n / 2), n % 3 + steps(n / 3));
    }

    public static void main(String[] args) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        int n = Integer.parseInt(input.readLine().trim());
        System.out.println(steps(n));
    }
}
