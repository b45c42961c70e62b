// A subarray's sum is a prefix sum less an earlier one, so keep the lowest so far.

#include <algorithm>
#include <climits>
#include <cstdio>

int main() {
    int tests;
    std::scanf("%d", &tests);
    while (tests-- > 0) {
        int n;
        std::scanf("%d", &n);
        long long prefix = 0, lowest = 0, best = LLONG_MIN;
        for (int i = 0; i < n; i++) {
            int value;
            std::scanf("%d", &value);
            prefix += value;
            best = std::max(best, prefix - lowest);
            lowest = std::min(lowest, prefix);
        }
        std::printf("%lld\n", best);
    }
}
