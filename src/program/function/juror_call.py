"""Makes the call on standard input, and prints its result. What the program prints goes to standard error.

The arguments are the program's file, its function or `Class.method`, and a `CallMode`. Code that tries the function out
may exit, or fail for want of input, a file or arguments. So the program's files are run one statement at a time.
"""

import io
import os
import sys
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from types import FrameType
from typing import Any, NoReturn, TextIO

import juror_literal
from juror_literal import NAMES, literal
from juror_module import Module
from juror_trials import Goal, Mode

MAX_READS = 100
MAX_TYPED_LINES = 20
MAX_RECURSION_LIMIT = 2**31 - 1


class UnknownInput(Exception):
    """The call needs a name that trial code would set, and that code fails on the made-up input."""


class EndedInput(io.TextIOWrapper):
    """Standard input after its end. A loop that keeps asking for a line never ends, so `when_stuck` is called."""

    when_stuck: Callable[[], None]
    typed_line: Callable[[], str]
    reads = 0

    def readline(self, size: Any = -1, /) -> Any:
        self.reads += 1
        if self.reads <= MAX_TYPED_LINES and self.typed_line():
            return self.typed_line()
        if self.reads % MAX_READS == 0:
            self.when_stuck()
        return super().readline(size)


class Program:
    def __init__(self, file: str, function: str, mode: Mode, call: str) -> None:
        self.mode = mode
        self.module = os.path.splitext(os.path.basename(file))[0]
        self.name, _, self.method = function.partition(".")
        earlier = __import__("juror_earlier").CALLS if mode.makes_earlier_calls else []
        self.calls: list[str] = [*earlier, call]
        self.modules: list[Module] = []
        # The files that have not ended. Each imports the next.
        self.running: list[Module] = []
        self.failure: Any = None
        self.is_loaded = False

    @property
    def names(self) -> dict[str, Any]:
        return vars(sys.modules[self.module])

    def load(self) -> None:
        folder = os.path.join(os.path.dirname(juror_literal.__file__), "")
        usual = SourceFileLoader.exec_module
        own = [
            name for name in os.listdir(folder) if not name.startswith(("juror_", "__"))
        ]
        goal = Goal(self.name, len(own) == 1, self.mode)

        def exec_module(loader: Any, module: Any) -> None:
            if not loader.path.startswith(folder):
                return usual(loader, module)
            self.modules.append(Module(vars(module), goal, not self.modules))
            self.running.append(self.modules[-1])
            return self.run_innermost()

        SourceFileLoader.exec_module = exec_module  # type: ignore[assignment,method-assign]
        __import__(self.module)

    def run_innermost(self) -> None:
        module = self.running[-1]
        while module.next < len(module.statements):
            module.next += 1
            try:
                module.run(module.statements[module.next - 1])
            except SystemExit:
                # What follows an exit is dead code, unless the function is there.
                if self.name in module.names:
                    break
            except EOFError:
                pass
            except Exception as error:
                if is_mistyped_import(error):
                    raise
                self.failure = self.failure or error
        self.running.pop()

    def load_past_loop(self) -> None:
        """Goes on after the statement that is stuck, and then repeats each import that led to it."""
        while self.running:
            self.run_innermost()
            if self.running:
                self.running[-1].next -= 1

    def load_the_rest(self) -> None:
        """Runs what an exit or a failed trial has cut off."""
        for module in self.modules[::-1]:
            module.add_tried_statements()
            while module.next < len(module.statements):
                self.running.append(module)
                self.run_innermost()

    def result(self, load: Callable[[], None]) -> object:
        load()
        self.is_loaded = True
        differs_by_mode = any(module.differs_by_mode for module in self.modules)
        if not (self.mode.always_calls or differs_by_mode):
            os._exit(0)
        if self.mode.has_typist and any(one.lacks_set_up() for one in self.modules):
            print(UnknownInput.__name__, file=sys.stderr)
        if self.mode.makes_earlier_calls:
            self.modules[0].forget_overwritten()
        return [self.call_with_set_up(call) for call in self.calls][-1]

    def call_with_set_up(self, call: str) -> object:
        """Repeats a call that failed, if trial code has hidden or cut off something that it needs."""
        try:
            return self.make_call(call)
        except TypeError:
            if not sum(module.restore_functions() for module in self.modules):
                raise
        except NameError:
            self.load_the_rest()
        try:
            return self.make_call(call)
        except NameError as error:
            # The failure left out something that the call needs.
            if self.failure is None:
                raise
            name = str(error).partition("'")[2].partition("'")[0]
            is_set_later = any(module.would_set(name) for module in self.modules)
        is_mistyped = isinstance(self.failure, NameError)
        if self.mode.has_typist and is_set_later and not is_mistyped:
            raise UnknownInput
        raise self.failure

    def make_call(self, call: str) -> object:
        collect = {self.method or self.name: lambda *values, **named: (values, named)}
        values, named = eval(call.strip(), NAMES | collect)
        borrowed = [module.borrowed for module in self.modules if module.borrowed]
        if self.name not in self.names or any(
            self.names[self.name] is one for one in borrowed
        ):
            raise NameError(f"the program does not define `{self.name}`")
        target = f"{self.name}().{self.method}" if self.method else self.name
        function = eval(target, self.names)
        allow_for_own_frames()
        return function(*values, **named)


def is_mistyped_import(error: Exception) -> bool:
    """Whether an import asks for something that is nearly the standard library's, so that the file runs on no machine."""
    if not isinstance(error, ImportError) or not error.name:
        return False
    known = getattr(sys, "stdlib_module_names", ())
    name = error.name.partition(".")[0]
    if not isinstance(error, ModuleNotFoundError):
        return name in known
    from difflib import get_close_matches

    public = [one for one in known if not one.startswith("_")]
    is_shuffled = sorted(name) in map(sorted, public)
    is_close = bool(get_close_matches(name.lower(), public, 1, 0.82))
    return name not in known and (is_shuffled or is_close)


def allow_for_own_frames() -> None:
    """Lets the function recurse as deeply as a call from the top level could."""
    limit = sys.getrecursionlimit()
    frame: Any = sys._getframe()
    while frame := frame.f_back:
        limit += 1
    sys.setrecursionlimit(min(limit, MAX_RECURSION_LIMIT))


def is_driver(frame: FrameType) -> bool:
    return frame.f_globals.get("__name__") in (__name__, Module.__module__)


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
        while frames and frames.tb_next and is_driver(frames.tb_frame):
            frames = frames.tb_next
        flush_printed()
        sys.excepthook(type(error), error.with_traceback(frames), frames)
        flush_printed()
        os._exit(1)
    flush_printed()
    os._exit(0)


def main() -> None:
    program = Program(sys.argv[1], sys.argv[2], Mode(sys.argv[3]), sys.stdin.read())
    sys.argv = [sys.argv[1]]
    sys.stdin = ended = EndedInput(sys.stdin.buffer)

    def finish_inside_the_loop() -> None:
        """A bare `except` catches whatever is raised, so the loop cannot be left."""
        if not program.is_loaded:
            finish(program, program.load_past_loop, output)

    ended.when_stuck = finish_inside_the_loop
    ended.typed_line = lambda: "" if program.is_loaded else program.mode.typed_line
    with open(os.dup(1), "w") as output:
        os.dup2(2, 1)
        finish(program, program.load, output)


main()
