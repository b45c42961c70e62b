"""Finds the top-level statements that only try a file's functions out. One of those may never end."""

from __future__ import annotations

import ast
from types import CodeType
from typing import Any

DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
# Names with an effect that no other name in the code shows.
DYNAMIC = {"exec", "eval", "globals", "locals", "vars", "setattr", "open"}
EXITS = {"exit", "quit", "SystemExit"}
# Modules with no settings that a call could change. A function that needs a seed passes when it is judged as written.
STATELESS = {
    "bisect",
    "collections",
    "heapq",
    "itertools",
    "math",
    "random",
    "string",
    "time",
}


class Mode:
    """What a `CallMode` asks of the driver."""

    def __init__(self, name: str) -> None:
        self.makes_earlier_calls = name == "after-others"
        # What trial code reads. It is a word, a number and a list, and is quick to work on.
        self.typed_line = {"with-input": "7\n", "with-other-input": "1\n"}.get(name, "")
        self.has_typist = bool(self.typed_line)
        self.runs_as_main = self.has_typist or name == "as-main"
        self.runs_trials = self.runs_as_main or name == "as-written"
        self.drops_only_own_calls = name == "without-own-calls"
        self.drops_calls = self.drops_only_own_calls or name == "without-calls"
        # Other modes make no call if they run the same statements as a plain one.
        self.always_calls = self.has_typist or name in ("call", "after-others")


class Goal:
    """What a program is loaded for."""

    def __init__(self, name: str, is_one_file: bool, mode: Mode) -> None:
        # The function to call, or its class.
        self.name = name
        self.is_one_file = is_one_file
        self.mode = mode


def global_names(code: CodeType) -> set[str]:
    """The global names in some code, and its attributes' names. Local names are left out."""
    inner = (const for const in code.co_consts if isinstance(const, CodeType))
    return set(code.co_names).union(*map(global_names, inner))


def only_reports(node: Any) -> bool:
    """Whether a statement is a `print` or an `assert`, or a loop of those."""
    if isinstance(node, ast.For):
        return all(map(only_reports, node.body + node.orelse))
    call = node.value if isinstance(node, ast.Expr) else None
    is_print = isinstance(call, ast.Call) and getattr(call.func, "id", "") == "print"
    return is_print or isinstance(node, ast.Assert)


def keeps_state(node: Any) -> bool:
    """Whether what a statement defines may change, or remember something between calls."""
    if isinstance(node, ast.ClassDef):
        return bool(node.decorator_list or node.bases) or any(
            map(keeps_state, node.body)
        )
    if isinstance(node, ast.FunctionDef):
        defaults = filter(None, node.args.defaults + node.args.kw_defaults)
        are_constant = all(isinstance(value, ast.Constant) for value in defaults)
        return bool(node.decorator_list) or not are_constant
    return not isinstance(getattr(node, "value", None), ast.Constant)


def is_cached(node: Any) -> bool:
    """Whether a function's one decorator is a cache, which changes no result."""
    names = [
        getattr(part, "id", getattr(part, "attr", None))
        for decorator in getattr(node, "decorator_list", [])
        for part in [getattr(decorator, "func", decorator)]
    ]
    return names in (["cache"], ["lru_cache"])


class Statement:
    """What a top-level statement binds, uses and can change."""

    def __init__(self, node: Any, code: CodeType) -> None:
        self.code = code
        self.is_definition = isinstance(node, DEFINITIONS)
        self.is_assignment = isinstance(node, (ast.Assign, ast.AnnAssign))
        self.is_loop = isinstance(node, ast.For)
        self.only_reports = only_reports(node)
        self.keeps_state = keeps_state(node)
        self.is_cached = is_cached(node)
        # The function, if the statement is just a call of it, as `f(1)` and `x = f(1)` are.
        called = getattr(getattr(node, "value", None), "func", None)
        self.calls = getattr(called, "id", None)
        self.uses = global_names(code)
        self.binds = {node.name} if self.is_definition else set()
        self.changes: set[str] = set()
        # The module behind each name that it imports.
        self.imports: dict[str, str] = {}
        for inner in ast.walk(node):
            self.note(inner)
        if self.keeps_state:
            self.changes |= self.binds

    def note(self, node: Any) -> None:
        is_written = isinstance(getattr(node, "ctx", None), (ast.Store, ast.Del))
        if isinstance(node, ast.Global):
            self.changes.update(node.names)
        elif isinstance(node, (ast.Import, ast.ImportFrom)):
            for alias in node.names:
                name = (alias.asname or alias.name).partition(".")[0]
                self.imports[name] = getattr(node, "module", None) or alias.name
        elif isinstance(node, ast.Attribute) and is_written:
            if getattr(node.value, "id", "") != "self":
                owners = {getattr(part, "id", "") for part in ast.walk(node.value)}
                self.changes |= owners | self.binds
        elif not self.is_definition and not isinstance(node, ast.alias):
            bound = getattr(node, "id" if is_written else "name", None)
            self.binds |= {bound} & self.uses


class Outline:
    """Which of a file's names use which, and which of them can change."""

    def __init__(self, statements: list[Statement]) -> None:
        self.uses: dict[str, set[str]] = {}
        self.changeable: set[str] = set()
        self.cached: set[str] = set()
        # The imported names through which a call may set something up, as `sys.setrecursionlimit` does.
        self.settings: set[str] = set()
        for statement in statements:
            changed = self.cached if statement.is_cached else self.changeable
            changed |= statement.changes & statement.binds
            self.changeable |= statement.changes - statement.binds
            for name in statement.binds:
                self.uses.setdefault(name, set()).update(statement.uses)
            imports = statement.imports.items()
            self.settings.update(
                name for name, module in imports if module not in STATELESS
            )

    def reach(self, names: set[str]) -> set[str]:
        """These names, and all that they use."""
        reached: set[str] = set()
        while names:
            reached |= names
            used = (self.uses.get(name, set()) for name in names)
            names = set().union(*used) - reached
        return reached

    def may_affect(self, statement: Statement, needed: set[str]) -> bool:
        reached = self.reach(statement.uses)
        if statement.binds & needed or reached & needed & self.changeable:
            return True
        if statement.only_reports:
            return False
        # A loop may fill a cache, to keep the recursion shallow.
        return bool(
            reached & (self.settings | EXITS | needed & self.cached)
            or (reached | needed) & DYNAMIC
            or "*" in self.settings
        )


def roots_of(statements: list[Statement], goal: Goal) -> set[str]:
    """The names that the call starts from. Another file may use any of a file's names."""
    if goal.is_one_file and any(goal.name in one.binds for one in statements):
        return {goal.name}
    return set().union(*(one.binds for one in statements if not one.only_reports))


def find_trials(statements: list[Statement], goal: Goal) -> set[Statement]:
    """The statements that cannot affect the call, and those that plainly make a call like it."""
    outline = Outline(statements)
    roots = roots_of(statements, goal)
    trials = {one for one in statements if not (one.is_definition or one.imports)}
    # A plain definition does nothing until it is called.
    active = [one for one in statements if one.keeps_state or not one.is_definition]
    own = set().union(*(one.binds for one in statements if one.is_definition))

    def is_trial_call(one: Statement, needed: set[str]) -> bool:
        is_call = one.calls == goal.name or one.only_reports and not one.is_loop
        return is_call and one.uses & own == {goal.name} and not one.binds & needed

    while True:
        needed = outline.reach(
            roots.union(*(one.uses for one in active if one not in trials))
        )
        effective = {
            one
            for one in trials
            if outline.may_affect(one, needed) and not is_trial_call(one, needed)
        }
        if not effective:
            return trials
        trials -= effective


def find_calls(statements: list[Statement], goal: Goal) -> set[Statement]:
    """The statements that call the program's own code, other than to give a value to a name that a function uses.

    Those that hide an imported name are among them. Plain set-up, such as `fill_table()`, is not.
    """
    definitions = [one for one in statements if one.is_definition]
    own = set().union(*(one.binds for one in definitions))
    if not goal.is_one_file:
        own = own.union(*(one.imports for one in statements))
    outline = Outline(definitions)
    needed = outline.reach({goal.name} if goal.name in own else own) | {goal.name}
    # Such a name may hold one of the program's objects.
    own = own.union(*(one.binds for one in statements if one.uses & own))
    imported = {name for one in statements for name in one.imports}

    def gives_a_value(one: Statement) -> bool:
        return one.is_assignment and bool(one.binds & needed) and one.calls != goal.name

    calls = {one for one in statements if one.uses & own and not gives_a_value(one)}
    if goal.is_one_file:
        reach = Outline(statements).reach
        calls = {
            one
            for one in calls
            if one.only_reports
            or one.is_assignment
            or reach(one.uses) & {goal.name, "print", "input"}
        }
        if goal.mode.drops_only_own_calls:
            calls = {one for one in calls if reach(one.uses) & {goal.name, "input"}}
    calls |= {one for one in statements if one.binds & imported}
    return {one for one in calls if not (one.is_definition or one.imports)}
