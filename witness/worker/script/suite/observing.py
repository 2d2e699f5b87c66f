"""Record what a variant of a test gets back, whether or not the test asserted anything about it.

A variant is a def. It runs in one of two modes:

    observe  each call's result, each statement's outcome and the last state of each variable become facts, and a
             statement that raises does not stop the next
    pin      it runs as it is, and only the outcome of its last statement is recorded, as a literal
"""

import __future__

import ast
import builtins
import collections.abc
import functools
import math
import re
import sys
import time
import traceback
from types import CodeType, FunctionType
from typing import Any

from .. import facts
from ..domain import Admission, Admitting
from ..parsing import parse
from ..target import Target
from . import probes
from .cases import Json

OBSERVER, FILE = "__observer__", "<variant>"
MOST_OBSERVATIONS = 150
MOST_VISITS = 6  # of one place
MOST_LITERAL = 6000
MOST_STEPS = 8  # from a value to a part of it
MOST_VIEWS = 30
SLOW_VIEW = 0.003
ROOM = 120  # facts about one value
UNWRAPPED = frozenset({"super", "locals", "vars", "globals", "eval", "exec", "dir"})
CALLS_ONLY_THE_PARAMETER = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp, ast.JoinedStr)

clock = time.process_time


def compiled(source: str, function: FunctionType, mode: str, admits: bool) -> CodeType:
    """Return the code of a variant, to stand in for a function's."""
    definition: Any = parse(source).body[0]
    statements = definition.body
    if mode == "observe":
        statements = [_guarded(_place(statement), _Wrapper().visit(statement)) for statement in statements]
        statements.append(parse(f"{OBSERVER}.finish(locals())").body[0])
    elif mode == "pin":
        if isinstance(last := statements[-1], ast.Expr):
            last.value = _call("pin", last.value)
        statements = [_guarded("", *statements)]
    definition.body = [Admitting().visit(statement) for statement in statements] if admits else statements
    flags = function.__code__.co_flags & __future__.annotations.compiler_flag
    tree = ast.fix_missing_locations(ast.Module([definition], []))
    module = compile(tree, FILE, "exec", flags, dont_inherit=True)
    code: CodeType = next(constant for constant in module.co_consts if isinstance(constant, CodeType))
    return code.replace(co_freevars=function.__code__.co_freevars) if function.__closure__ else code


def _place(node: Any) -> str:
    return f"{node.lineno}:{node.col_offset}:{node.end_lineno}:{node.end_col_offset}"


def _call(method: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Attribute(ast.Name(OBSERVER, ast.Load()), method, ast.Load()), list(arguments), [])


def _guarded(place: str, *statements: ast.stmt) -> ast.stmt:
    caught = ast.Tuple([ast.Name("Exception", ast.Load()), ast.Name("SystemExit", ast.Load())], ast.Load())
    handler = ast.ExceptHandler(caught, None, [ast.Expr(_call("raised", ast.Constant(place)))])
    return ast.Try(list(statements), [handler], [ast.Expr(_call("passed", ast.Constant(place)))], [])


class _Wrapper(ast.NodeTransformer):
    """Rewrites f(x) as __observer__.see(PLACE, f(x)), and likewise an expression that stands alone."""

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, CALLS_ONLY_THE_PARAMETER):
            return node
        if isinstance(node, ast.Expr) and not isinstance(node.value, (ast.Constant, ast.Yield, ast.YieldFrom)):
            node.value = _call("see", ast.Constant(_place(node.value)), self._inside(node.value), ast.Constant(True))
            return node
        if isinstance(node, ast.Await) or isinstance(node, ast.Call) and getattr(node.func, "id", "") not in UNWRAPPED:
            return _call("see", ast.Constant(_place(node)), self._inside(node))
        return self.generic_visit(node)

    def _inside(self, node: Any) -> Any:
        if isinstance(node, ast.Await):
            node.value = self._inside(node.value)
        return node if isinstance(node, (ast.Await, *CALLS_ONLY_THE_PARAMETER)) else self.generic_visit(node)


class PublicFacts(facts.Facts):
    """The facts near the top of a value that public names lead to."""

    def add(self, channel: str, view: str, value: object) -> None:
        self.seen, self.room = set(), ROOM
        self._walk(value, channel, view, "", 0)

    def _walk(self, value: Any, channel: str, view: str, rest: str, depth: int) -> None:
        if channel != "private" and depth <= MOST_STEPS:
            super()._walk(value, channel, view, rest, depth)

    def add_views(self, view: str, value: object) -> None:
        """Add what an object's properties and conversions give. They are code, and may change it."""
        kind: type = type(value)
        views = _views_of(kind, self.target)
        for template, get in list(views.items()):
            started, shown = clock(), template.replace("$", view)
            try:
                self.add("view", shown, get(value))
            except Exception as error:
                self.found[f"view\t{shown}\t"] = "raises " + type(error).__qualname__
            if clock() - started > SLOW_VIEW:
                del views[template]

    def cleaned(self) -> dict[str, str]:
        return {key: self.target.clean(text)[:MOST_LITERAL] for key, text in self.found.items() if key[0] != "p"}


@functools.cache
def _views_of(cls: Any, target: Target) -> dict[str, Any]:
    home = str(cls.__module__).partition(".")[0]
    if home in sys.stdlib_module_names or home == "_pytest" or issubclass(cls, (type, BaseException)):
        return {}
    views: dict[str, Any] = {}
    if cls.__str__ is not object.__str__:
        views["str($)"] = str
    if cls.__repr__ is not object.__repr__ and target.owns(cls):
        views["repr($)"] = repr
    if issubclass(cls, collections.abc.Collection) and not facts.traits_of(cls, target).base:
        views["list($)"] = lambda value: list(value) if len(value) < 100 else None
    if not target.owns(cls):
        views["vars($)"] = lambda value: {name: item for name, item in vars(value).items() if name[:1] != "_"}
    for base in cls.__mro__:
        for name, member in vars(base).items():
            is_property = isinstance(member, property) or "propert" in type(member).__name__
            if is_property and name[:1] != "_" and len(views) < MOST_VIEWS:
                views.setdefault(f"$.{name}", lambda value, name=name: getattr(value, name))
    return views


class Observer:
    def __init__(self, target: Target, function: FunctionType, mode: str) -> None:
        self.target, self.mode = target, mode
        self.names = (function.__module__, "<locals>", target.scratch, target.project)
        self.parameters = function.__code__.co_varnames[: function.__code__.co_argcount]
        self.observations: list[Json] = []
        self.visits: collections.Counter[str] = collections.Counter()
        self.kept: list[tuple[Json, object]] = []  # the values of expressions that stand alone
        self.trail: list[int] = []
        self.admission = Admission(target)
        self.outcome: Json = {}
        self.busy = False

    def __enter__(self) -> "Observer":
        vars(builtins).update({OBSERVER: self, "__admit__": self.admission})
        return self

    def __exit__(self, *_: object) -> None:
        self.kept.clear()

    def json(self) -> Json:
        return {"observations": self.observations, "outcome": self.outcome, "domain": self.admission.verdict}

    def _record(self, kind: str, place: str, found: PublicFacts | None) -> Json:
        ran = probes.take()
        if len(self.trail) < 100_000:
            self.trail += ran
        changed = sorted(number for number in set(ran) if number & 1)
        self.visits[kind + place] += 1
        observation = {"kind": kind, "place": place, "visit": self.visits[kind + place] - 1, "changed": changed}
        self.observations.append(observation | {"facts": found.cleaned() if found else {}})
        return self.observations[-1]

    def see(self, place: str, value: object, stands_alone: bool = False) -> object:
        if self.visits["value" + place] < MOST_VISITS and len(self.observations) < MOST_OBSERVATIONS and not self.busy:
            self.busy, found = True, PublicFacts(self.target)
            try:
                found.add("value", "$", value)
                if stands_alone and found.iterators[:1] and found.iterators[0][2] is value:
                    found.drain(lambda consume: consume())
            except Exception:
                found.found.clear()
            finally:
                self.busy = False
            observation = self._record("value", place, found)
            if stands_alone and type(value) not in facts.ATOMS:
                self.kept.append((observation, value))
        return value

    def passed(self, place: str) -> None:
        if self.mode == "observe":
            self._record("statement", place, None)
        elif not self.outcome:
            self.pin(None)

    def raised(self, place: str) -> None:
        error: Any = sys.exception()
        frames = list(traceback.walk_tb(error.__traceback__))
        frame, line = frames[-1]
        explicit = frame.f_code.co_code[frame.f_lasti : frame.f_lasti + 1] in RAISES or _raises_at(frame, line)
        outcome = {
            "raises": type(error).__qualname__,
            "module": type(error).__module__,
            "line": frames[0][1],
            "inside": frame.f_code.co_filename.startswith(self.target.project),
            "incidental": not explicit and isinstance(error, (TypeError, AttributeError, NameError, ImportError)),
        }
        if self.mode == "pin":
            self.outcome = outcome
            return
        found = PublicFacts(self.target)
        try:
            found.add_error(error, explicit and self.target.owns(type(error)))
        except Exception:
            found.found.clear()
        self._record("statement", place, found)["outcome"] = outcome

    def finish(self, variables: dict[str, object]) -> None:
        self.busy = True
        shared = PublicFacts(self.target)
        for name, value in list(variables.items())[:MOST_VIEWS]:
            if type(value) in facts.ATOMS or name == "self" or name[:1] == "_" or isinstance(value, facts.ROUTINES):
                continue
            found = PublicFacts(self.target, shared.owners)
            try:
                found.add("value", name, value)
                found.drain(lambda consume: consume())
                shared.owners = dict(found.owners)
                found.add_views(name, value)
            except Exception:
                continue
            self._record("variable", name, found)
        for observation, value in self.kept[-MOST_VISITS:]:
            found = PublicFacts(self.target)
            found.add_views("$", value)
            observation["facts"] |= found.cleaned()

    def pin(self, value: object) -> None:
        try:
            text = repr(value)[: MOST_LITERAL + 1]
        except Exception:
            text = ""
        fits = len(text) <= MOST_LITERAL and not re.search(r"\b0x[0-9a-f]{8}", text)
        is_literal = fits and is_plain(value) and not any(name in text for name in self.names)
        self.outcome = {"shown": self.target.clean(text), "type": type(value).__qualname__, "literal": is_literal}


RAISES = (bytes([__import__("dis").opmap["RAISE_VARARGS"]]),)


def _raises_at(frame: Any, line: int) -> bool:
    """Tell whether a frame that has moved on, to a finally clause say, had a raise statement at a line."""
    code = frame.f_code
    return any(at == line and RAISES[0] in code.co_code[start:end:2] for start, end, at in code.co_lines())


def is_plain(value: Any, depth: int = 0) -> bool:
    """Tell whether a value's repr is a literal that equals it."""
    if type(value) in (list, tuple, set):
        return depth < 10 and all(is_plain(item, depth + 1) for item in value)
    if type(value) is dict:
        return is_plain(list(value.items()), depth)
    return type(value) in (type(None), bool, int, str, bytes) or type(value) is float and math.isfinite(value)
