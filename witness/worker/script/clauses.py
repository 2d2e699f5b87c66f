"""Evaluate the clauses of a contract, within a limit on steps."""

import __future__

import ast
import collections.abc
import copy
import functools
import re
import sys
import traceback
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any

from .showing import show

Json = dict[str, Any]
Values = dict[str, Any]

FILE = "<contract>"
MOST_SHOWN = 80
# What CPython says when it runs out of room, by other means than MemoryError.
NO_ROOM = re.compile(r"index-sized integer|too large to convert to C|is too long|too many digits|Exceeds the limit \(")


class Undecided(BaseException):
    """A clause cannot be evaluated on this run, which says nothing against it."""


def is_starved(error: BaseException) -> bool:
    if type(error) in (OverflowError, ValueError):
        return bool(error.args and isinstance(error.args[0], str) and NO_ROOM.search(error.args[0]))
    return isinstance(error, (MemoryError, RecursionError))


def is_demanded(error: BaseException) -> bool:
    """Say whether a clause of our own has failed, with a message that says why."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    return (frame.f_code.co_filename, frame.f_code.co_name) == (FILE, "__demand__")


class Clause:
    def __init__(self, wanted: Json, owner: str) -> None:
        self.id: int = wanted["id"]
        self.text: str = wanted["text"]
        self.names: list[str] = wanted["names"] or []
        self.is_invariant: bool = wanted["invariant"]  # of a class
        self.olds = [Clause(old, owner) for old in wanted["olds"] or []]
        self.tree = ast.parse(f"({wanted['python']}\n)", mode="eval").body
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Attribute) and owner and node.attr[:2] == "__" and node.attr[-2:] != "__":
                node.attr = f"_{owner.lstrip('_')}{node.attr}"

    @functools.cached_property
    def code(self) -> CodeType:
        return _compiled(self.tree)

    @functools.cached_property
    def instrumented(self) -> CodeType:
        """The same, but it hands each operand of a comparison to __operand__."""
        tree = copy.deepcopy(self.tree)
        for site, node in enumerate([node for node in ast.walk(tree) if isinstance(node, ast.Compare)]):
            handed: list[ast.expr] = [
                ast.Call(ast.Name("__operand__", ast.Load()), [operand, *map(ast.Constant, (self.id, site, at))], [])
                for at, operand in enumerate([node.left, *node.comparators])
            ]
            node.left, node.comparators = handed[0], handed[1:]
        return _compiled(tree)

    def conjuncts(self) -> list["Clause"]:
        if not (isinstance(self.tree, ast.BoolOp) and isinstance(self.tree.op, ast.And)):
            return [self]
        parts = [copy.copy(self) for _ in self.tree.values]
        for part, tree in zip(parts, self.tree.values, strict=True):
            part.tree = tree
        return parts

    def bare_olds(self) -> set[str]:
        """Return the old values that it uses other than for an attribute."""
        holders = {node.value for node in ast.walk(self.tree) if isinstance(node, ast.Attribute)}
        return {node.id for node in ast.walk(self.tree) if isinstance(node, ast.Name) and node not in holders}

    def identities(self) -> set[str]:
        """Return the names that it compares by `is`, other than with a constant."""
        tests = [
            node for node in ast.walk(self.tree) if isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Is)
        ]
        pairs = [
            (test.left, test.comparators[0]) for test in tests if not isinstance(test.comparators[0], ast.Constant)
        ]
        return {side.id for pair in pairs for side in pair if isinstance(side, ast.Name)}

    def readings(self) -> dict[str, ast.expr]:
        """Return, by their text, the variables that it reads, or else their attributes."""
        labels = {name: name for name in self.names if not name.startswith("__")}
        labels |= {f"__old{i}__": f"old({old.text})" for i, old in enumerate(self.olds)}
        labels |= {"__rounds__": "loop_index()", "__spent__": "steps()"}
        passed = {node.func for node in ast.walk(self.tree) if isinstance(node, ast.Call)}
        found: dict[str, ast.expr] = {}
        for node in sorted(ast.walk(self.tree), key=lambda node: getattr(node, "col_offset", 0)):
            if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id in labels:
                if node not in passed:
                    found[f"{labels[node.value.id]}.{node.attr}"] = node
                    passed.add(node.value)
            elif isinstance(node, ast.Name) and node.id in labels and node not in passed:
                found[labels[node.id]] = node
        return found


def _compiled(tree: ast.expr) -> CodeType:
    return compile(ast.fix_missing_locations(ast.Expression(tree)), FILE, "eval")


class Specs:
    """The spec functions, and the globals in which they run."""

    def __init__(self, sources: list[str]) -> None:
        self.scope: Values = {}
        exec(compile("\n".join(sources), FILE, "exec", __future__.annotations.compiler_flag), self.scope)
        self.functions = self.scope | {"__ghost__": _ghost}

    def over(self, module_scope: Values) -> Values:
        """Return the globals of a clause, as the module now has them."""
        self.scope.update(module_scope | self.functions)
        return self.scope


def _ghost(*_: object) -> None:
    raise Undecided


class Evaluator:
    """Runs clauses out of the tracer's sight. What they cost is counted apart."""

    def __init__(self) -> None:
        self.start(0, None)

    def start(self, allowance: int, compared: Callable[[Any, Any], None] | None) -> None:
        self.steps, self.allowance, self.limit = 0, allowance, allowance
        self.busy = False
        self.compared = compared
        self.operands: dict[tuple[int, int, int], list[Any]] = {}

    def renew(self) -> None:
        """Allow as many steps again."""
        self.limit = self.steps + self.allowance

    def value(self, clause: Clause, scope: Values, values: Values, then: Callable[[Any], Any] = bool) -> Any:
        """Raise Undecided, or what the clause itself raises."""
        scope = scope | {"__operand__": self._operand}
        for name in clause.names:
            scope.pop(name, None)
            if name in values:
                scope[name] = values[name]
                if issubclass(type(values[name]), collections.abc.Iterator):  # to read it would use it up
                    raise Undecided
        try:
            return self.aside(lambda: then(eval(clause.instrumented if self.compared else clause.code, scope)))
        except Exception as error:
            if isinstance(error, NameError) or is_starved(error):
                raise Undecided from None
            raise

    def aside(self, action: Callable[[], Any]) -> Any:
        tracer, self.busy = sys.gettrace(), True
        sys.settrace(self._count)
        try:
            return action()
        finally:
            sys.settrace(tracer)
            self.busy = False

    def describe(self, clause: Clause, scope: Values, values: Values) -> str:
        """Say what the clause's variables held."""
        parts = []
        for label, tree in clause.readings().items():
            try:
                text = self.aside(functools.partial(_shown, tree, scope | values))
            except (Exception, Undecided):
                continue
            parts.append(f"{label} = {text if len(text) <= MOST_SHOWN else text[:MOST_SHOWN] + '…'}")
        return ", ".join(parts)

    def _count(self, frame: FrameType, event: str, arg: object) -> Any:
        self.steps += 1
        if self.steps > self.limit:
            raise Undecided
        return None if frame.f_code.co_name == "<genexpr>" else self._count  # it is called anew for each item

    def _operand(self, value: Any, clause: int, site: int, at: int) -> Any:
        seen = self.operands.setdefault((clause, site, at), [])
        before = self.operands.get((clause, site, at - 1))
        if len(seen) < 3 and self.compared:
            seen.append(value)
            if before:
                self.compared(before[-1], value)
                self.compared(value, before[-1])
        return value


def _shown(tree: ast.expr, scope: Values) -> str:
    return show(eval(_compiled(tree), scope))
