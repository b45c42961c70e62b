"""Recursion with a memo, within Python's default of 1,000 calls deep.

It raises RecursionError from about N = 2,000.
"""

memo = {1: 0}


def steps(n: int) -> int:
    if n not in memo:
        best = n
        for divisor in (3, 2):
            if n % divisor == 0:
                best = min(best, steps(n // divisor))
        memo[n] = min(best, steps(n - 1)) + 1
    return memo[n]


def main() -> None:
    n = int(input())
    print(steps(n))

    path = [n]
    while n > 1:
        moves = [n - 1] + [n // divisor for divisor in (2, 3) if n % divisor == 0]
        n = min(moves, key=steps)
        path.append(n)
    print(*path)


main()
