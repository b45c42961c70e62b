// Recursion with a memo. It tries n - 1 first and so goes a million calls deep, which overflows
// the JVM's default stack.

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;

public class Memo {
    private static byte[] memo;

    private static int steps(int n) {
        if (n > 1 && memo[n] == 0) {
            int best = steps(n - 1);
            if (n % 2 == 0) {
                best = Math.min(best, steps(n / 2));
            }
            if (n % 3 == 0) {
                best = Math.min(best, steps(n / 3));
            }
            memo[n] = (byte) (best + 1);
        }
        return memo[n];
    }

    public static void main(String[] args) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        int n = Integer.parseInt(input.readLine().trim());
        memo = new byte[n + 1];
        // On a JVM's default settings, code compiled on the way down is thrown away again in every
        // frame on the way up, unless a call has returned before.
        steps(Math.min(n, 1000));

        System.out.println(steps(n));
        StringBuilder path = new StringBuilder().append(n);
        while (n > 1) {
            int left = steps(n) - 1;
            if (n % 3 == 0 && steps(n / 3) == left) {
                n /= 3;
            } else if (n % 2 == 0 && steps(n / 2) == left) {
                n /= 2;
            } else {
                n -= 1;
            }
            path.append(' ').append(n);
        }
        System.out.println(path);
    }
}
