"""One of a student's files as a list of top-level statements, so that trial code can be passed over."""

import ast
import builtins
from typing import Any

DEFINITIONS = (ast.FunctionDef, ast.ClassDef)


def only_reports(node: Any) -> bool:
    """Whether a statement is a `print` or an `assert`, or a loop of those."""
    if isinstance(node, ast.For):
        return all(map(only_reports, node.body + node.orelse))
    call = node.value if isinstance(node, ast.Expr) else None
    is_print = isinstance(call, ast.Call) and getattr(call.func, "id", "") == "print"
    return is_print or isinstance(node, ast.Assert)


def may_keep_state(statements: list[Any]) -> bool:
    """Whether one call of a file's functions may leave something for the next, such as a table."""
    variables = set()
    used = set()
    for statement in statements:
        for node in ast.walk(statement):
            is_decorated = getattr(node, "decorator_list", None)
            if is_decorated or isinstance(node, (ast.Global, ast.ClassDef)):
                return True
            if isinstance(node, ast.Name) and isinstance(statement, ast.FunctionDef):
                used.add(node.id)
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                is_constant = isinstance(
                    getattr(statement, "value", None), ast.Constant
                )
                variables |= set() if is_constant else {node.id}
    return bool(variables & used)


class Module:
    """One of the program's files, as it runs."""

    def __init__(self, names: dict[str, Any]) -> None:
        self.names = names
        with open(names["__file__"], "rb") as source:
            self.statements = ast.parse(source.read(), names["__file__"]).body
        self.futures = [
            node
            for node in self.statements
            if getattr(node, "module", "") == "__future__"
        ]
        # A trial of another function may never end.
        if any(map(only_reports, self.statements)) and not may_keep_state(
            self.statements
        ):
            self.statements = [
                node for node in self.statements if not only_reports(node)
            ]
        self.next = 0

    def run(self, node: ast.stmt) -> None:
        code = compile(
            ast.Module([*self.futures, node], []), self.names["__file__"], "exec"
        )
        exec(code, self.names)  # noqa: S102

    def restore_functions(self) -> bool:
        """Undoes a trial such as `sum = total([1, 2])`, which has hidden a function. Returns whether there was one."""
        defined = {
            node.name: node for node in self.statements if isinstance(node, DEFINITIONS)
        }
        first = min((node.lineno for node in defined.values()), default=0)
        hidden = {
            name.id
            for node in self.statements
            if node.lineno > first and not isinstance(node, DEFINITIONS)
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
        """Queues the inside of each `try` again, since a trial may have left it early."""
        tried = [node for node in self.statements if isinstance(node, ast.Try)]
        self.statements += [inner for node in tried for inner in node.body]
