"""The table, seeded with 2 and 3 only. N = 1 raises KeyError."""


def main() -> None:
    n = int(input())
    steps = {2: 1, 3: 1}
    for i in range(4, n + 1):
        best = steps[i - 1]
        if i % 2 == 0 and steps[i // 2] < best:
            best = steps[i // 2]
        if i % 3 == 0 and steps[i // 3] < best:
            best = steps[i // 3]
        steps[i] = best + 1
    print(steps[n])


main()
