"""Makes the call on standard input, and prints its result. What the program prints goes to standard error.

The arguments are the program's file, and its function or `Class.method`.
"""

import io
import os
import sys
from collections.abc import Callable
from typing import Any, TextIO

from juror_literal import NAMES, literal

MAX_READS = 100


class EndedInput(io.TextIOWrapper):
    """Standard input after its end. A loop that keeps asking for a line never ends, so `when_stuck` is called."""

    when_stuck: Callable[[], None]
    reads = 0

    def readline(self, size: Any = -1, /) -> Any:
        self.reads += 1
        if self.reads == MAX_READS:
            self.when_stuck()
        return super().readline(size)


def import_and_call(module: str, name: str, text: str, stdin: EndedInput) -> object:
    """Code that tries the function out may exit, or fail for want of input, a file or arguments."""
    names: dict[str, object] = {}
    failure = None
    try:
        names = vars(__import__(module))
    except (Exception, SystemExit) as stop:  # noqa: BLE001
        frames = stop.__traceback__
        while frames and frames.tb_frame.f_globals.get("__name__") != module:
            frames = frames.tb_next
        names = frames.tb_frame.f_globals if frames else {}
        failure = None if isinstance(stop, (EOFError, SystemExit)) else stop
    stdin.reads = MAX_READS
    try:
        return call(names, name, text)
    except NameError:
        # The failure came before something that the call needs.
        if failure is None:
            raise
    raise failure


def call(names: dict[str, object], name: str, text: str) -> object:
    first, _, method = name.partition(".")
    collect = {method or first: lambda *values, **named: (values, named)}
    values, named = eval(text.strip(), NAMES | collect)
    if first not in names:
        raise NameError(f"the program does not define `{first}`")
    function = eval(f"{first}().{method}" if method else first, names)
    return function(*values, **named)


def print_result(result: Callable[[], object], output: TextIO) -> int:
    """Returns the exit code."""
    try:
        print(literal(result()), file=output, flush=True)
    except Exception as error:  # noqa: BLE001
        # The traceback starts at the program's first frame, if it has one.
        frames = error.__traceback__
        while frames and frames.tb_next and frames.tb_frame.f_globals is globals():
            frames = frames.tb_next
        sys.excepthook(type(error), error.with_traceback(frames), frames)
        return 1
    return 0


def main() -> None:
    file, name = sys.argv[1:]
    module = os.path.splitext(os.path.basename(file))[0]
    text = sys.stdin.read()
    sys.argv = [file]
    sys.stdin = ended = EndedInput(sys.stdin.buffer)

    def call_at_once() -> None:
        """A bare `except` catches whatever is raised, so the call is made from inside the loop."""
        names = vars(__import__(module))
        os._exit(print_result(lambda: call(names, name, text), output))

    ended.when_stuck = call_at_once
    with open(os.dup(1), "w") as output:
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        sys.exit(
            print_result(lambda: import_and_call(module, name, text, ended), output)
        )


main()
