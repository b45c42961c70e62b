"""Prints one input that depends on the seed alone."""

import random
import sys

# Of the generator's methods, only random() is promised to stay the same between versions.
draw = random.Random(int(sys.argv[1])).random
print(int(draw() * 2_000_000_001), int(draw() * 2_000_000_001))
