// Dijkstra's algorithm from town N, so that it breaks ties unlike the one from town 1.

#include <cstdio>
#include <set>
#include <utility>
#include <vector>

int main() {
    int n, m;
    std::scanf("%d %d", &n, &m);
    std::vector<std::vector<std::pair<int, int>>> roads(n + 1);
    for (int i = 0; i < m; i++) {
        int u, v, length;
        std::scanf("%d %d %d", &u, &v, &length);
        roads[u].push_back({v, length});
        roads[v].push_back({u, length});
    }

    std::vector<long long> distance(n + 1, -1);
    std::vector<int> after(n + 1);
    std::set<std::pair<long long, int>> open = {{0, n}};
    distance[n] = 0;
    while (!open.empty()) {
        auto [so_far, town] = *open.begin();
        open.erase(open.begin());
        for (auto [to, length] : roads[town]) {
            if (distance[to] < 0 || so_far + length <= distance[to]) {
                open.erase({distance[to], to});
                distance[to] = so_far + length;
                after[to] = town;
                open.insert({distance[to], to});
            }
        }
    }

    std::printf("%lld\n1", distance[1]);
    for (int town = 1; town != n; town = after[town]) std::printf(" %d", after[town]);
    std::puts("");
}
