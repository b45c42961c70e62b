// Breadth-first search from N: the first way found to a number is a shortest one.

#include <cstdio>
#include <queue>
#include <vector>

int main() {
    int n;
    std::scanf("%d", &n);

    std::vector<int> steps(n + 1, -1);
    std::queue<int> queue;
    steps[n] = 0;
    queue.push(n);
    while (steps[1] < 0) {
        int i = queue.front();
        queue.pop();
        for (int to : {i % 3 == 0 ? i / 3 : 0, i % 2 == 0 ? i / 2 : 0, i - 1}) {
            if (to > 0 && steps[to] < 0) {
                steps[to] = steps[i] + 1;
                queue.push(to);
            }
        }
    }
    std::printf("%d\n", steps[1]);
}
