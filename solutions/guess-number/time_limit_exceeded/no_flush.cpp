// Never flushes, so the judge waits for a guess while the program waits for the reply.

#include <cstdio>

int main() {
    int low = 1, high;
    char reply[16];
    if (std::scanf("%d", &high) != 1) return 1;
    while (true) {
        int guess = (low + high) / 2;
        std::printf("%d\n", guess);
        if (std::scanf("%15s", reply) != 1 || reply[0] == 'c') return 0;
        if (reply[0] == 'h') low = guess + 1;
        else high = guess - 1;
    }
}
