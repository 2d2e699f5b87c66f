"""Record which statements of the edited functions run, in any thread, at almost no cost to all other code.

As an edited file is imported, a call that appends a number to the trail is put before each of those statements. A
statement that both versions have gets the same even number in both, and a changed one gets an odd number. In a
changed statement, each operand that may be skipped appends the statement's number and its own, in the higher bits.
"""

import ast
import builtins
import collections
import os
import sys
from collections.abc import Iterable
from importlib import machinery
from types import CodeType
from typing import Any

from ..parsing import parse
from .cases import Json

PROBE = "__asbefore__"
UNFAIR = -2  # a stand-in was used, or a file sought that the copy lacks
OPERAND = 1 << 20
MOST_OPERANDS = 15

trail: collections.deque[int] = collections.deque(maxlen=100_000)
# By file and line: the numbers of the defs ("entries"), of the statements ("lines"), and of those among them that
# follow a change ("joins").
files: dict[str, dict[str, dict[int, int]]] = {}


def take() -> list[int]:
    taken = list(trail.copy())
    trail.clear()
    return taken


def statements(numbers: Iterable[int]) -> list[int]:
    """Return the probes of statements and defs that are in a trail."""
    return sorted(number for number in set(numbers) if 0 < number < OPERAND)


def install(project: str, wanted: dict[str, Json], opened: dict[str, int]) -> None:
    setattr(builtins, PROBE, trail.append)
    for path, tables in wanted.items():
        files[os.path.join(project, path)] = {
            name: {int(line): number for line, number in (table or {}).items()} for name, table in tables.items()
        }
    usual = machinery.SourceFileLoader.get_code

    def get_code(self: Any, name: str) -> CodeType | None:
        path = os.path.abspath(self.path)
        if path not in files:
            return usual(self, name)
        tree = parse(self.get_data(path), path)
        _add_probes(tree, files[path])
        return compile(tree, path, "exec", dont_inherit=True)

    machinery.SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]
    numbers = {os.path.join(project, path): number for path, number in opened.items()}

    def audit(event: str, args: tuple[Any, ...]) -> None:
        if event == "open":
            if numbers and isinstance(args[0], (str, os.PathLike)) and os.path.abspath(args[0]) in numbers:
                trail.append(numbers[os.path.abspath(args[0])])
        elif event.startswith("asbefore."):
            trail.append(UNFAIR)

    sys.addaudithook(audit)


def _add_probes(node: ast.AST, tables: dict[str, dict[int, int]]) -> None:
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        block = getattr(node, field, [])
        for child in block:
            _add_probes(child, tables)
        if isinstance(node, ast.Module) or not block or field in ("handlers", "cases"):
            continue
        is_def = isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))
        start = int((is_def or isinstance(node, ast.ClassDef)) and _is_docstring(block[0]))
        probed = block[:start]
        if is_def and (line := getattr(node, "lineno", 0)) in tables["entries"]:
            probed.append(_probe(tables["entries"][line], node))
        for statement in block[start:]:
            if statement.lineno in tables["lines"]:
                probed.append(_probe(number := tables["lines"][statement.lineno], statement))
                if number & 1:
                    _probe_operands(statement, number)
            probed.append(statement)
        block[:] = probed


def _probe_operands(statement: ast.stmt, number: int) -> None:
    """Rewrite `a or b` as `a or (probe() or b)`, and likewise `and` and the arms of a conditional expression."""
    count = 0

    def probed(operand: ast.expr) -> ast.expr:
        nonlocal count
        count = min(count + 1, MOST_OPERANDS)
        call = _probe(number - 1 + count * OPERAND, operand).value
        return ast.copy_location(ast.BoolOp(ast.Or(), [call, operand]), operand)

    own = [value for name, value in ast.iter_fields(statement) if name in ("test", "value") and value]
    for node in [node for value in own for node in ast.walk(value)]:
        if isinstance(node, ast.BoolOp):
            node.values[1:] = map(probed, node.values[1:])
        elif isinstance(node, ast.IfExp):
            node.body, node.orelse = probed(node.body), probed(node.orelse)


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _probe(number: int, beside: ast.AST) -> ast.Expr:
    probe = ast.Expr(ast.Call(ast.Name(PROBE, ast.Load()), [ast.Constant(number)], []))
    return ast.fix_missing_locations(ast.copy_location(probe, beside))
