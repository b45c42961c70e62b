# Halve the range with each guess.


def main() -> None:
    low, high = 1, int(input())
    while True:
        guess = (low + high) // 2
        print(guess, flush=True)
        reply = input()
        if reply == "higher":
            low = guess + 1
        elif reply == "lower":
            high = guess - 1
        else:
            return


main()
