"""One of a student's files as a list of top-level statements, so that trial code can be passed over."""

from __future__ import annotations

import ast
import builtins
import sys
from collections.abc import Iterator
from types import CodeType
from typing import Any

from juror_trials import DEFINITIONS, Goal, Outline, Statement, find_calls, find_trials

SET_UP = (ast.Import, ast.ImportFrom, ast.Assign, ast.For, *DEFINITIONS)
INPUTS = {"input", "stdin", "argv"}
ANNOTATION_READERS = (
    b"__annotations__",
    b"fields(",
    b"_fields__",
    b"signature(",
    b"argspec(",
)


def imports_a_library(node: ast.ImportFrom) -> bool:
    module = None if node.level else sys.modules.get(node.module or "")
    file: str = getattr(module, "__file__", None) or sys.prefix
    return module is not None and file.startswith((sys.prefix, sys.base_prefix))


def as_main(node: ast.stmt) -> list[ast.stmt]:
    """What a top-level statement stands for when its file is run as a script."""
    if not isinstance(node, ast.If):
        return [node]
    values = {getattr(part, "value", None) for part in ast.iter_child_nodes(node.test)}
    is_equality = any(isinstance(sign, ast.Eq) for sign in ast.walk(node.test))
    return node.body if is_equality and "__main__" in values else [node]


def is_mistyped_guard(node: ast.stmt) -> bool:
    """`if __name__ == "main"` holds in no script. It would here, since a build calls its main file that."""
    if not isinstance(node, ast.If) or node.orelse:
        return False
    parts = [*ast.iter_child_nodes(node.test)]
    words = {getattr(part, "id", getattr(part, "value", None)) for part in parts}
    return {"__name__", "main"} <= words and any(isinstance(p, ast.Eq) for p in parts)


def inner_set_up(node: ast.AST) -> Iterator[ast.stmt]:
    """The imports and assignments in a statement's blocks, at any depth."""
    for inner in ast.iter_child_nodes(node):
        if isinstance(inner, (ast.Import, ast.ImportFrom, ast.Assign, ast.AnnAssign)):
            yield inner
        elif not isinstance(inner, DEFINITIONS):
            yield from inner_set_up(inner)


class Module:
    """One of the program's files, as it runs."""

    def __init__(self, names: dict[str, Any], goal: Goal, is_entry: bool) -> None:
        self.names = names
        self.goal = goal
        with open(names["__file__"], "rb") as source:
            text = source.read()
        written = ast.parse(text, names["__file__"]).body
        nodes = written = [node for node in written if not is_mistyped_guard(node)]
        self.reads_annotations = any(word in text for word in ANNOTATION_READERS)
        if goal.mode.runs_as_main and is_entry:
            nodes = [inner for node in written for inner in as_main(node)]
        self.futures = [
            node for node in nodes if getattr(node, "module", "") == "__future__"
        ]
        self.compiled = {node: Statement(node, self.compile(node)) for node in nodes}
        statements = list(self.compiled.values())
        skipped = trials = find_trials(statements, goal)
        if goal.mode.drops_calls:
            skipped = trials | find_calls(statements, goal)
        elif goal.mode.runs_trials:
            skipped = set()
        self.differs_by_mode = (
            nodes != written if goal.mode.runs_as_main else skipped != trials
        )
        self.statements = [node for node in nodes if self.compiled[node] not in skipped]
        self.next = 0
        # The statements that were started, and failed or got stuck.
        self.unfinished: list[ast.stmt] = []
        # A library's function that an import has brought in under the name that is asked for.
        self.borrowed: object = None

    def compile(self, node: ast.stmt) -> CodeType:
        """As from Python 3.14, annotations that nothing reads are not evaluated: this file's future import is inherited."""
        module = ast.Module([*self.futures, node], [])
        file = self.names["__file__"]
        return compile(module, file, "exec", dont_inherit=self.reads_annotations)

    def run(self, node: ast.stmt) -> None:
        known = self.compiled.get(node)
        own = self.names.get(self.goal.name)
        self.unfinished.append(node)
        exec(known.code if known else self.compile(node), self.names)  # noqa: S102
        self.unfinished.remove(node)
        if not isinstance(node, ast.ImportFrom):
            return
        imported = self.names.get(self.goal.name)
        if imported is own or not imports_a_library(node):
            return
        if own is not None and own is not self.borrowed:
            # A trial may import a library's function of the same name, to compare the two.
            self.names[self.goal.name] = own
        else:
            self.borrowed = imported

    def restore_functions(self) -> bool:
        """Undoes a trial such as `sum = total([1, 2])`, which has hidden a function. Returns whether there was one."""
        defined = {
            node.name: node for node in self.statements if isinstance(node, DEFINITIONS)
        }
        # A name that is hidden before any trial has broken the student's own run too.
        calls = [node for node in self.compiled if not isinstance(node, DEFINITIONS)]
        first = min(
            (
                node.lineno
                for node in calls
                if self.compiled[node].uses & defined.keys()
            ),
            default=sys.maxsize,
        )
        hidden = {
            name.id
            for node in self.statements
            if node.lineno >= first and not isinstance(node, DEFINITIONS)
            for name in ast.walk(node)
            if isinstance(name, ast.Name)
            and isinstance(name.ctx, ast.Store)
            and not callable(self.names.get(name.id, callable))
            and (name.id in defined or hasattr(builtins, name.id))
        }
        for name in hidden:
            del self.names[name]
            if name in defined:
                self.run(defined[name])
        return bool(hidden)

    def add_tried_statements(self) -> None:
        """Queues what a trial may have cut off, and the set-up under `if __name__`."""
        tried = [node for node in self.statements if isinstance(node, ast.Try)]
        self.statements += [inner for node in tried for inner in node.body]
        guarded = [
            one for node in self.compiled for one in as_main(node) if one is not node
        ]
        self.statements += [one for one in guarded if isinstance(one, SET_UP)]
        for node in self.unfinished:
            if self.needs_input(node) and not isinstance(node, DEFINITIONS):
                self.statements += filter(self.gives_new_names, inner_set_up(node))

    def needs_input(self, node: ast.AST) -> bool:
        parts = ast.walk(node)
        names = {getattr(part, "id", getattr(part, "attr", "")) for part in parts}
        return bool(Outline(list(self.compiled.values())).reach(names) & INPUTS)

    def lacks_set_up(self) -> bool:
        """Whether a statement that depends on input may have left out a change to something that the call uses."""
        outline = Outline(list(self.compiled.values()))
        state = outline.reach({self.goal.name}) & outline.changeable
        definitions = [one for one in self.compiled.values() if one.is_definition]
        others = Outline(
            [one for one in definitions if self.goal.name not in one.binds]
        )
        return any(
            (node in self.unfinished or not (one.is_definition or one.is_assignment))
            and others.reach(one.uses) & state
            and self.needs_input(node)
            for node, one in self.compiled.items()
        )

    def forget_overwritten(self) -> None:
        """Removes each value that a line such as `table = input()` replaces in the student's own run."""
        for node in self.unfinished:
            one = self.compiled.get(node)
            if (
                one
                and one.is_assignment
                and "input" in one.uses
                and self.goal.name not in one.uses
            ):
                for name in one.binds:
                    if not callable(self.names.get(name, callable)):
                        del self.names[name]

    def would_set(self, name: str) -> bool:
        return any(name in one.binds | one.changes for one in self.compiled.values())

    def gives_new_names(self, node: ast.stmt) -> bool:
        statement = Statement(node, self.compile(node))
        names = statement.binds | statement.imports.keys()
        return bool(names) and names.isdisjoint(self.names)
