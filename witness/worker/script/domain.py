"""Decide whether a candidate's calls are admitted: they bind, and their arguments are what the annotations say."""

import ast
import collections.abc
import functools
import inspect
import io
import itertools
import sys
import typing
from collections.abc import Callable, Iterable
from types import FrameType
from typing import Any

from . import annotations, attributes
from .annotations import Type
from .target import Target, parameters

# How far from the domain a candidate is. NEAR is what callers do anyway: an int for a float, a subclass for a builtin.
INSIDE, NEAR, OUTSIDE = range(3)
NEIGHBOURS: dict[type, tuple[type, ...]] = {float: (int, float)}


class Admitting(ast.NodeTransformer):
    """Rewrites the snippet's own f(x) as __admit__.wrap(f)(x), and a.b = x as __admit__.assign(a, "b", x)."""

    def visit_Call(self, call: ast.Call) -> ast.AST:
        self.generic_visit(call)
        call.func = _admit("wrap", call.func)
        return call

    def visit_Assign(self, assign: ast.Assign) -> ast.AST:
        self.generic_visit(assign)
        match assign.targets:
            case [ast.Attribute(holder, name)]:
                return ast.Expr(_admit("assign", holder, ast.Constant(name), assign.value))
        return assign

    def visit_Lambda(self, node: ast.AST) -> ast.AST:
        return node

    visit_FunctionDef = visit_ClassDef = visit_Lambda


def _admit(method: str, *args: ast.expr) -> ast.Call:
    return ast.Call(ast.Attribute(ast.Name("__admit__", ast.Load()), method, ast.Load()), list(args), [])


def body_of(function: Any) -> Any:
    """Return what a call runs: for a class, its __init__ if that is written in Python."""
    start = inspect.getattr_static(function, "__init__") if isinstance(function, type) else None
    return inspect.unwrap(start if inspect.isfunction(start) else function)


@functools.cache
def signature_of(function: Any) -> tuple[inspect.Signature, dict[str, Type]] | None:
    """Return a class's or function's signature, with the types of its annotated parameters."""
    options: dict[str, Any] = {}
    if sys.version_info >= (3, 14):
        options["annotation_format"] = __import__("annotationlib").Format.FORWARDREF
    try:
        signature = inspect.signature(function, **options)
    except (ValueError, TypeError):
        return None
    home = body_of(function)
    hints = {name: p.annotation for name, p in signature.parameters.items() if p.annotation is not p.empty}
    return signature, {
        name: annotations.read(hint, str(getattr(home, "__module__", ""))) for name, hint in hints.items()
    }


@functools.cache
def declared(target: Target) -> dict[str, Type]:
    """Return the types of the target's parameters, from its source, which no decorator can hide."""
    if target.definition is None:
        return {}
    named = parameters(target.definition)
    hints = {p.arg: ast.unparse(p.annotation) for p in named if p.annotation}
    hints |= {p.arg: target.types[p.arg] for p in named if p.arg in target.types}
    return {name: annotations.read(hint, target.home) for name, hint in hints.items()}


class Admission:
    def __init__(self, target: Target) -> None:
        self.target = target
        self.verdict = INSIDE
        self.untyped = False  # some argument was for a parameter that takes anything
        self.checked = False

    def wrap(self, function: Any) -> Any:
        if not self.target.owns(function):
            return function

        def admitted(*args: Any, **kwargs: Any) -> Any:
            self._untraced(self._call, function, args, kwargs)
            return function(*args, **kwargs)

        return admitted

    def assign(self, holder: Any, name: str, value: Any) -> None:
        self._untraced(self._attribute, type(holder), name, value)
        setattr(holder, name, value)

    def _untraced(self, check: Callable[..., None], *args: Any) -> None:
        tracer = sys.gettrace()
        sys.settrace(None)
        try:
            check(*args)
        except Exception:  # a value that cannot be checked must not make the call itself seem to raise
            self.verdict = OUTSIDE
        finally:
            sys.settrace(tracer)

    def _attribute(self, cls: type, name: str, value: Any) -> None:
        if self.target.owns(cls) and (attribute := attributes.assignable(cls, self.target).get(name)):
            self.verdict = max(self.verdict, self.check(value, attribute.declared or Type("any")))

    def _call(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        receiver = (function.__self__,) if inspect.ismethod(function) else ()
        plain = function.__func__ if receiver else function
        found = signature_of(plain) if isinstance(plain, collections.abc.Hashable) else None
        if found is None:
            return
        signature, types = found
        try:
            bound = signature.bind(*receiver, *args, **kwargs)
        except TypeError:
            self.verdict = OUTSIDE
            return
        code = getattr(body_of(plain), "__code__", None)
        is_target = code is not None and self.target.is_target(code)
        for name, value in list(bound.arguments.items())[len(receiver) :]:
            parameter = signature.parameters[name]
            if value is not parameter.default:
                values = value if parameter.kind is parameter.VAR_POSITIONAL else [value]
                values = value.values() if parameter.kind is parameter.VAR_KEYWORD else values
                wanted = (declared(self.target) if is_target else types).get(name, Type("any"))
                self.verdict = max(self.verdict, self._all(values, wanted))
        if is_target:
            self.checked = True
            bound.apply_defaults()
            self._conditions(bound.arguments)

    def entered(self, frame: FrameType) -> None:
        """Check a call that reached the target by another way: through an operator, a decorator or a caller."""
        definition = self.target.definition
        if self.checked or definition is None or frame.f_lasti > 0 and _is_resumed(frame):
            return
        args = definition.args
        defaults = {ast.unparse(default) for default in (*args.defaults, *args.kw_defaults) if default}
        for parameter in (*args.posonlyargs, *args.args, *args.kwonlyargs):
            value = frame.f_locals.get(parameter.arg)
            if parameter.arg not in ("self", "cls") and not (value is None and "None" in defaults):
                self.verdict = max(
                    self.verdict, self.check(value, declared(self.target).get(parameter.arg, Type("any")))
                )
        self._conditions(dict(frame.f_locals))

    def left(self, frame: FrameType, value: object) -> None:
        pass

    def _conditions(self, arguments: dict[str, Any]) -> None:
        for condition in self.target.conditions:
            try:
                holds = bool(eval(condition, vars(self.target.module) | arguments))
            except Exception:
                holds = False
            if not holds:
                self.verdict = OUTSIDE

    def check(self, value: Any, wanted: Type) -> int:
        checks: dict[str, Callable[[Any, Type], int]] = {
            "union": self._union,
            "choice": self._choice,
            "class": self._instance,
            "tuple": self._tuple,
            "record": self._record,
        }
        if wanted.kind in checks:
            return checks[wanted.kind](value, wanted)
        if wanted.kind == "unknown" and self.target.contracts and not self.target.role:
            return OUTSIDE  # with one version, nothing shows that the callable was meant for such a value
        if wanted.kind in ("any", "unknown"):
            self.untyped = True
            return INSIDE
        if wanted.kind == "callable":
            self.untyped = True  # how many arguments it takes is not checked
            return INSIDE if callable(value) else OUTSIDE
        if wanted.kind == "fake":
            self.untyped = True
            return INSIDE if all(hasattr(value, name) for name in wanted.values) else OUTSIDE
        cls = wanted.cls or tuple
        if not isinstance(value, NEIGHBOURS.get(cls, cls)):
            return OUTSIDE
        return max(INSIDE if type(value) is cls else NEAR, self._contents(value, wanted.args))

    def _all(self, values: Iterable[Any], wanted: Type) -> int:
        return max((self.check(value, wanted) for value in itertools.islice(values, 500)), default=INSIDE)

    def _contents(self, value: Any, args: list[Type]) -> int:
        if isinstance(value, dict) and len(args) == 2:
            return max(self._all(value.keys(), args[0]), self._all(value.values(), args[1]))
        if isinstance(value, (list, tuple, set, frozenset, dict, str, bytes, collections.deque)) and len(args) == 1:
            return self._all(value, args[0])
        return INSIDE

    def _union(self, value: Any, wanted: Type) -> int:
        return min(self.check(value, option) for option in wanted.args)

    def _choice(self, value: Any, wanted: Type) -> int:
        if wanted.cls:
            return INSIDE if isinstance(value, wanted.cls) else OUTSIDE
        return INSIDE if any(type(value) is type(option) and value == option for option in wanted.values) else OUTSIDE

    def _tuple(self, value: Any, wanted: Type) -> int:
        if not isinstance(value, tuple) or len(value) != len(wanted.args):
            return OUTSIDE
        return max([INSIDE if type(value) is tuple else NEAR, *map(self.check, value, wanted.args)])

    def _record(self, value: Any, wanted: Type) -> int:
        fields = dict(zip(wanted.values, wanted.args, strict=True))
        if type(value) is not dict or value.keys() != fields.keys():
            return OUTSIDE
        return max((self.check(value[key], field) for key, field in fields.items()), default=INSIDE)

    def _instance(self, value: Any, wanted: Type) -> int:
        cls = wanted.cls
        if cls in (typing.IO, typing.TextIO, typing.BinaryIO):
            text = cls is typing.TextIO or any(arg.cls is str for arg in wanted.args)
            binary = cls is typing.BinaryIO or any(arg.cls is bytes for arg in wanted.args)
            fits = not binary if isinstance(value, io.TextIOBase) else not text
            return INSIDE if isinstance(value, io.IOBase) and fits else OUTSIDE
        if not isinstance(value, cls) or cls.__name__ == "ndarray" and not _has_dtype(value, wanted):
            return OUTSIDE
        if cls.__module__ == "builtins" and type(value) is not cls and not issubclass(cls, (BaseException, type)):
            return NEAR
        return INSIDE if self.target.owns(cls) else self._contents(value, wanted.args)


def _has_dtype(array: Any, wanted: Type) -> bool:
    """Say whether an array has the items that an annotation such as NDArray[float64] names, if it names any."""
    dtypes = [item.cls for dtype in wanted.args[1:] for item in dtype.args if item.cls]
    return all(issubclass(array.dtype.type, dtype) for dtype in dtypes)


def _is_resumed(frame: FrameType) -> bool:
    """Say whether a generator is coming back from a yield, which its RESUME instruction's argument tells."""
    return frame.f_code.co_code[frame.f_lasti + 1] & 3 != 0
