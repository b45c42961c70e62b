"""Drop the running sum whenever it falls below zero."""


def main() -> None:
    for _ in range(int(input())):
        input()
        values = [int(word) for word in input().split()]
        best, running = values[0], 0
        for value in values:
            running += value
            best = max(best, running)
            running = max(running, 0)
        print(best)


main()
