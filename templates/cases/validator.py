"""Exits 42 if the input is valid, and 43 with a reason if it is not."""

import re
import sys

NUMBER = r"(0|[1-9][0-9]{0,9})"

line = re.fullmatch(rf"{NUMBER} {NUMBER}\n", sys.stdin.read())
if line is None or any(int(number) > 2_000_000_000 for number in line.groups()):
    print("expected one line with two numbers from 0 to 2000000000", file=sys.stderr)
    sys.exit(43)
sys.exit(42)
