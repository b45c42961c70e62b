"""Makes the call on standard input, and prints its result. What the program prints goes to standard error.

The arguments are the program's file, and its function or `Class.method`. Code that tries the function out may exit, or
fail for want of input, a file or arguments. The statements after it are then run one by one.
"""

import builtins
import io
import os
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any, NoReturn, TextIO

from juror_literal import NAMES, literal

MAX_READS = 100


class EndedInput(io.TextIOWrapper):
    """Standard input after its end. A loop that keeps asking for a line never ends, so `when_stuck` is called."""

    when_stuck: Callable[[], None]
    reads = 0

    def readline(self, size: Any = -1, /) -> Any:
        self.reads += 1
        if self.reads % MAX_READS == 0:
            self.when_stuck()
        return super().readline(size)


class Program:
    def __init__(self, file: str, function: str, call: str) -> None:
        self.module = os.path.splitext(os.path.basename(file))[0]
        self.name, _, self.method = function.partition(".")
        self.call = call
        self.names: dict[str, Any] = {}
        self.failure: Any = None
        self.is_loaded = False

    def is_top_level(self, frame: FrameType) -> bool:
        is_own = frame.f_globals.get("__name__") == self.module
        return is_own and frame.f_code.co_name == "<module>"

    def load(self) -> None:
        try:
            self.names = vars(__import__(self.module))
        except (Exception, SystemExit) as stop:  # noqa: BLE001
            self.note(stop)
            frames = stop.__traceback__
            while frames and not self.is_top_level(frames.tb_frame):
                frames = frames.tb_next
            if frames:
                self.names = frames.tb_frame.f_globals
                # What follows an exit is dead code, unless the function is there.
                if not (isinstance(stop, SystemExit) and self.name in self.names):
                    self.run_statements(lambda node: node.lineno > frames.tb_lineno)

    def note(self, stop: BaseException) -> None:
        if not isinstance(stop, (EOFError, SystemExit)):
            self.failure = self.failure or stop

    def statements(self) -> list[Any]:
        import ast

        with open(self.names["__file__"], "rb") as source:
            return ast.parse(source.read()).body

    def run_statements(self, is_wanted: Callable[[Any], bool]) -> None:
        import ast

        path = self.names["__file__"]
        for node in filter(is_wanted, self.statements()):
            try:
                exec(compile(ast.Module([node], []), path, "exec"), self.names)  # noqa: S102
            except (Exception, SystemExit) as stop:  # noqa: BLE001
                self.note(stop)

    def restore_functions(self) -> bool:
        """Undoes a trial such as `sum = total([1, 2])`, which has hidden a function. Returns whether there was one."""
        import ast

        statements = self.statements()
        defined = {getattr(node, "name", ""): node.lineno for node in statements}
        hidden = {
            name.id
            for node in statements
            if node.lineno > defined.get(self.name, node.lineno)
            for name in ast.walk(node)
            if isinstance(name, ast.Name)
            and isinstance(name.ctx, ast.Store)
            and not callable(self.names.get(name.id, callable))
            and (name.id in defined or hasattr(builtins, name.id))
        }
        for name in hidden:
            del self.names[name]
        self.run_statements(lambda node: getattr(node, "name", "") in hidden)
        return bool(hidden)

    def load_past(self, frame: Any) -> None:
        """Goes on after the statement that `frame` is stuck in."""
        while frame and not self.is_top_level(frame):
            frame = frame.f_back
        if frame:
            self.names = frame.f_globals
            line = frame.f_lineno
            self.run_statements(lambda node: node.lineno > line)

    def result(self, load: Callable[[], None]) -> object:
        load()
        self.is_loaded = True
        try:
            return self.make_call()
        except TypeError:
            if not (self.name in self.names and self.restore_functions()):
                raise
            return self.make_call()
        except NameError:
            # The failure left out something that the call needs.
            if self.failure is None:
                raise
        raise self.failure

    def make_call(self) -> object:
        collect = {self.method or self.name: lambda *values, **named: (values, named)}
        values, named = eval(self.call.strip(), NAMES | collect)
        if self.name not in self.names:
            raise NameError(f"the program does not define `{self.name}`")
        target = f"{self.name}().{self.method}" if self.method else self.name
        return eval(target, self.names)(*values, **named)


def flush_printed() -> None:
    """The program may have closed or replaced either stream."""
    for stream in sys.stdout, sys.stderr:
        try:
            stream.flush()
        except (AttributeError, OSError, ValueError):
            pass


def finish(program: Program, load: Callable[[], None], output: TextIO) -> NoReturn:
    """Prints the result and exits at once, so that nothing the program has left behind can fail."""
    try:
        print(literal(program.result(load)), file=output, flush=True)
    except Exception as error:  # noqa: BLE001
        # The traceback starts at the program's first frame, if it has one.
        frames = error.__traceback__
        while frames and frames.tb_next and frames.tb_frame.f_globals is globals():
            frames = frames.tb_next
        flush_printed()
        sys.excepthook(type(error), error.with_traceback(frames), frames)
        flush_printed()
        os._exit(1)
    flush_printed()
    os._exit(0)


def main() -> None:
    program = Program(sys.argv[1], sys.argv[2], sys.stdin.read())
    sys.argv = [sys.argv[1]]
    sys.stdin = ended = EndedInput(sys.stdin.buffer)

    def finish_inside_the_loop() -> None:
        """A bare `except` catches whatever is raised, so the loop cannot be left."""
        if not program.is_loaded:
            frame = sys._getframe()
            finish(program, lambda: program.load_past(frame), output)

    ended.when_stuck = finish_inside_the_loop
    with open(os.dup(1), "w") as output:
        os.dup2(2, 1)
        finish(program, program.load, output)


main()
