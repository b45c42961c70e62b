"""Writes a function's result as one line of Python, which `literal.rs` reads.

Only the plain value leaves the program's process, so an object cannot decide what it equals.
"""

import sys
from collections import UserList, UserString
from collections.abc import Iterable, Mapping
from collections.abc import Set as AbstractSet
from typing import Any

SCALARS = {int, float, bool, str, bytes, type(None)}
# Decimal takes quadratic time, so a longer integer is written in hexadecimal.
MAX_DIGITS = 4300


class Object:
    """Stands for a result that is no plain value. A number has the nearest float."""

    def __init__(self, kind: str, nearest: "float | None" = None) -> None:
        self.kind = kind
        self.nearest = nearest


# What the names in a literal mean.
NAMES = {"inf": float("inf"), "nan": float("nan"), "Object": Object}


def set_max_digits(count: int) -> int:
    """Returns the earlier limit. Before 3.11, Python may have none."""
    if not hasattr(sys, "set_int_max_str_digits"):
        return 0
    earlier = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(count)
    return earlier


def literal(value: object) -> str:
    earlier = set_max_digits(MAX_DIGITS)
    try:
        return write(value)
    finally:
        set_max_digits(earlier)


def joined(items: Iterable[object]) -> str:
    return ", ".join([write(item) for item in items])


def write(value: Any) -> str:
    kind = type(value)
    if kind in SCALARS or kind in (list, tuple) and set(map(type, value)) <= SCALARS:
        try:
            return repr(value)
        except ValueError:
            if kind is int:
                return hex(value)
    if isinstance(value, list):
        return f"[{joined(value)}]"
    if isinstance(value, tuple):
        return f"({joined(value)}{',' * (len(value) == 1)})"
    if isinstance(value, AbstractSet):
        return f"{{{joined(value)}}}" if value else "set()"
    if isinstance(value, Mapping):
        pairs = [f"{write(key)}: {write(item)}" for key, item in value.items()]
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, complex):
        parts = [value.real, value.imag]
        return f"complex({joined(parts)})" if value.imag else write(value.real)
    for base in int, float, str, bytes:
        if isinstance(value, base):
            return base.__repr__(value)
    if isinstance(value, (UserList, UserString)):
        return write(value.data)
    if kind is bytearray:
        return write(bytes(value))
    if kind.__module__ == "numpy" and hasattr(value, "tolist"):
        return write(value.tolist())
    if kind.__name__ in ("BooleanTrue", "BooleanFalse"):
        return write(bool(value))
    # Fractions and SymPy's numbers are among these.
    if issubclass(kind, getattr(sys.modules.get("numbers"), "Number", ())):
        try:
            return write_number(value)
        except (ArithmeticError, TypeError, ValueError):
            pass
    return f"Object({kind.__name__!r})"


def write_number(value: Any) -> str:
    """A library's number, as the integer or the float that it equals."""
    try:
        is_whole = value % 1 == 0
    except ArithmeticError:
        # A `Decimal` has no remainder if it is infinite, or longer than its precision.
        is_whole = value.is_finite() and value == int(value)
    if is_whole:
        return write(int(value))
    nearest = float(value)
    if nearest == value:
        return write(nearest)
    return f"Object({type(value).__name__!r}, {nearest!r})"
