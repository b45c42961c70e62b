"""The table in a dict: the same answers as a list, in more time and memory."""


def main() -> None:
    n = int(input())
    steps = {1: 0}
    for i in range(2, n + 1):
        best = steps[i - 1]
        if i % 2 == 0 and steps[i // 2] < best:
            best = steps[i // 2]
        if i % 3 == 0 and steps[i // 3] < best:
            best = steps[i // 3]
        steps[i] = best + 1
    print(steps[n])


main()
