"""Watch the ints that the project's functions compute, for one that does not fit a signed word."""

import ast
import collections
import operator
import types
from collections.abc import Callable, Iterable
from typing import Any

Json = dict[str, Any]
Hook = Callable[..., ast.expr]

COMPUTED = (ast.BinOp, ast.UnaryOp, ast.Constant, ast.AugAssign)
MAY_BE_INT = (ast.BinOp, ast.UnaryOp, ast.Call, ast.Name, ast.Attribute, ast.Subscript, ast.Await)
CONTAINERS = (list, tuple, set, frozenset, collections.deque)
SCALARS = (type(None), bool, float, complex, type)
OPERATORS = "add sub mul floordiv mod pow lshift rshift and or xor".split()


class Word:
    """The range of a width, and the expressions that are held to it."""

    def __init__(self, width: int) -> None:
        self.width, self.limit = width, 1 << (width - 1)
        self.sites: list[Json] = []

    def holds(self, n: int) -> bool:
        return -self.limit <= n < self.limit

    def survey(self, values: Iterable[Any]) -> tuple[bool, bool]:
        """Say whether the ints and lengths within some values fit, and whether all of those could be seen."""
        waiting, seen, is_whole = list(values), set(), True
        while waiting:
            value = waiting.pop()
            if id(value) in seen or isinstance(value, SCALARS):
                continue
            seen.add(id(value))
            has_length = isinstance(value, (*CONTAINERS, dict, str, bytes, bytearray))
            if not self.holds(len(value) if has_length else value if isinstance(value, int) else 0):
                return False, is_whole
            if isinstance(value, dict):
                waiting += [*value, *value.values()]
            elif isinstance(value, CONTAINERS):
                waiting += value
            elif hasattr(value, "__dict__") and not callable(value) and not isinstance(value, types.ModuleType):
                waiting += vars(value).values()
            elif not has_length and not isinstance(value, int):
                is_whole = False
        return True, is_whole

    def misfit(self, value: Any, site: int) -> int | None:
        """Return the value if it is an int that does not fit. Of what a call gives, the items count too."""
        parts = value if self.sites[site]["role"] == "call" and type(value) in (list, tuple) else [value]
        return next((n for n in parts if type(n) is int and not self.holds(n)), None)

    def violation(self, n: int, site: int) -> Json:
        shown = f"is {n}" if n.bit_length() < 256 else f"has {n.bit_length()} bits"
        return self.sites[site] | {"clause": 0, "why": f"{shown}, which does not fit {self.width} bits"}


class Operand(int):
    """The right side of an augmented assignment. Python lets a subclass do the operation, so it sees the result."""

    watch: Callable[[Any], Any]


def _reflected(name: str) -> Callable[[Operand, Any], Any]:
    def method(self: Operand, left: Any) -> Any:
        if type(left) not in (int, bool):
            return NotImplemented
        return self.watch(getattr(operator, f"__{name}__")(left, int(self)))

    return method


for _name in OPERATORS:
    setattr(Operand, f"__r{_name}__", _reflected(_name))


class Probes(ast.NodeTransformer):
    """Passes the value of each expression in a function's body through a hook."""

    def __init__(self, word: Word, hook: Hook, path: str, text: str, skipped: set[tuple[int, int]]) -> None:
        self.word, self.hook, self.path, self.skipped = word, hook, path, skipped
        self.lines = text.encode().split(b"\n")
        self.own: set[str] | None = None  # the names that the outermost function binds, once within one

    def _site(self, node: ast.expr | ast.stmt) -> int:
        end = node.end_col_offset if node.end_lineno == node.lineno else None
        text = self.lines[node.lineno - 1][node.col_offset : end].decode().strip()[:60]
        is_global = isinstance(node, ast.Name) and node.id not in (self.own or ())
        role = (
            "computed" if isinstance(node, COMPUTED) or is_global else "call" if isinstance(node, ast.Call) else "read"
        )
        self.word.sites.append({"path": self.path, "line": node.lineno, "text": text, "role": role})
        return len(self.word.sites) - 1

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            outer = self.own
            self.own = outer or {_bound(part) for part in ast.walk(node)}
            node.body = [self.visit(statement) for statement in node.body]
            self.own = outer
            return node
        if (
            isinstance(node, ast.pattern)
            or isinstance(node, ast.stmt)
            and (node.lineno, node.col_offset) in self.skipped
        ):
            return node
        if self.own is None:
            return self.generic_visit(node)
        if isinstance(node, ast.AnnAssign):
            node.value = node.value and self.visit(node.value)
            return node
        if not _is_negative_literal(node):
            self.generic_visit(node)
        if isinstance(node, ast.AugAssign):
            node.value = self.hook("operand", node.value, self._site(node))
        elif isinstance(node, ast.expr) and _may_be_int(node):
            return ast.copy_location(self.hook("measure", node, self._site(node)), node)
        return node


def _bound(node: ast.AST) -> str:
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return node.id
    return node.arg if isinstance(node, ast.arg) else ""


def _is_negative_literal(node: ast.AST) -> bool:
    return isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub) and isinstance(node.operand, ast.Constant)


def _may_be_int(node: ast.expr) -> bool:
    if isinstance(node, ast.Constant):
        return type(node.value) is int
    return isinstance(node, MAY_BE_INT) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
