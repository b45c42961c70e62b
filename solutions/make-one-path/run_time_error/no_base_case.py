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

    path = [n]
    while n > 3:
        moves = [n - 1] + [n // divisor for divisor in (2, 3) if n % divisor == 0]
        n = min(moves, key=lambda to: steps[to])
        path.append(n)
    print(*path, 1)


main()
