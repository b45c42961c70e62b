// Breadth-first search from N: the first way found to a number is a shortest one.
// It prefers dividing where the table prefers subtracting, so its paths differ from the answers.

#include <cstdio>
#include <queue>
#include <vector>

int main() {
    int n;
    std::scanf("%d", &n);

    std::vector<int> previous(n + 1);
    std::queue<int> queue;
    for (queue.push(n); queue.front() != 1; queue.pop()) {
        int i = queue.front();
        for (int to : {i % 2 == 0 ? i / 2 : 0, i % 3 == 0 ? i / 3 : 0, i - 1}) {
            if (to > 0 && previous[to] == 0) {
                previous[to] = i;
                queue.push(to);
            }
        }
    }

    std::vector<int> back = {1};
    while (back.back() != n) back.push_back(previous[back.back()]);
    std::printf("%zu\n", back.size() - 1);
    for (auto at = back.rbegin(); at != back.rend(); ++at) std::printf("%d%c", *at, *at == 1 ? '\n' : ' ');
}
