"""Read annotations as types that the search can both generate and check."""

import ast
import builtins
import collections.abc
import enum
import functools
import sys
import types
import typing
from typing import Any

from . import nodes
from .target import mentions, parsed

PLAIN = {bool: "bool", int: "int", float: "float", str: "str", bytes: "bytes"}
MOST_DEPTH = 6


class Type:
    """Package snippet, in Go, defines the kinds."""

    def __init__(self, kind: str, *args: "Type", cls: Any = None, values: typing.Sequence[Any] = ()) -> None:
        self.kind = kind
        self.args = list(args)
        self.cls = cls
        self.values = list(values)  # the choices, or the keys or attribute names that go with args
        self.name = ""
        self.weight = 1.0  # among the alternatives of a guess

    def weighing(self, weight: float) -> "Type":
        self.weight = weight
        return self

    def json(self, classes: list[type]) -> dict[str, Any]:
        """Encode the type, and add the classes that it mentions to the list."""
        if self.kind == "class" and self.cls not in classes:
            classes.append(self.cls)
        lifted = []
        for value in self.values:
            try:
                lifted.append(nodes.of_value(value))
            except nodes.Unliftable:
                continue
        return {
            "kind": self.kind,
            "name": (self.cls and nodes.reference(self.cls)) or self.name,
            "args": [arg.json(classes) for arg in self.args],
            "values": lifted,
            "weight": self.weight,
        }


class Names(dict[str, Any]):
    """A module's names as a type checker sees them."""

    def __init__(self, module: str) -> None:
        super().__init__()
        self.module = sys.modules.get(module, builtins)
        self.checked = False

    def __missing__(self, name: str) -> Any:
        for scope in (self.module, builtins):
            if name in vars(scope):
                return getattr(scope, name)  # which runs a lazy import
        if not self.checked:
            self.checked = True
            self._run_checking_blocks()
            return self[name]
        if name in vars(typing):
            return vars(typing)[name]
        raise KeyError(name)

    def _run_checking_blocks(self) -> None:
        for block in parsed(vars(self.module).get("__file__", "")).body:
            if isinstance(block, ast.If) and mentions(block.test, "TYPE_CHECKING"):
                for statement in block.body:
                    try:
                        exec(ast.unparse(statement), dict(vars(self.module)), self)
                    except Exception:
                        continue


names_of = functools.cache(Names)


def read(hint: Any, module: str, depth: int = 0) -> Type:
    """Return the type that an annotation, or its source text, means in a module."""
    if isinstance(hint, typing.ForwardRef):
        hint = hint.__forward_arg__
    if depth > MOST_DEPTH:
        return Type("unknown")
    if isinstance(hint, str):
        try:
            return read(eval(_without_metadata(hint), {}, names_of(module)), module, depth + 1)
        except Exception:
            return _read_union(hint, module, depth)
    for alias in ("__supertype__", "__value__"):  # NewType, and the type statement
        if type(hint).__module__.startswith("typing") and alias in dir(hint):
            return read(getattr(hint, alias), module, depth + 1)
    if isinstance(hint, typing.TypeVar):
        options = hint.__constraints__ or ([hint.__bound__] if hint.__bound__ else [Any])
        return Type("union", *(read(option, module, depth + 1) for option in options))
    origin, args = typing.get_origin(hint) or hint, typing.get_args(hint)
    if origin is typing.Literal:
        return Type("choice", values=args)
    if origin in (typing.Annotated, typing.Final, typing.ClassVar, typing.Required, typing.NotRequired) and args:
        return read(args[0], module, depth)
    if origin is collections.abc.Callable:
        return Type("callable", read(args[-1] if args else Any, module, depth + 1))
    inner = [read(arg, module, depth + 1) for arg in args if arg is not ...]
    if origin in (typing.Union, types.UnionType) and inner:
        return Type("union", *inner)
    if origin is tuple:
        fixed = ... not in args and hint not in (tuple, typing.Tuple)  # noqa: UP006
        return Type("tuple", *inner) if fixed else Type("vartuple", *inner or [Type("any")])
    return _read_class(origin, inner, depth)


class _Unannotated(ast.NodeTransformer):
    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        annotated = mentions(node.value, "Annotated")
        return node.slice.elts[0] if annotated and isinstance(node.slice, ast.Tuple) else node


def _without_metadata(text: str) -> str:
    """Leave T of Annotated[T, ...], since the rest may come from a package that is not installed."""
    return ast.unparse(_Unannotated().visit(ast.parse(text, mode="eval"))) if "Annotated" in text else text


def _read_union(text: str, module: str, depth: int) -> Type:
    """Keep the alternatives that can be read, of an annotation that cannot be evaluated."""
    try:
        tree = ast.parse(text, mode="eval").body
    except SyntaxError:
        return Type("unknown")
    if isinstance(tree, ast.BinOp):
        return Type("union", *(read(ast.unparse(side), module, depth) for side in (tree.left, tree.right)))
    return Type("unknown")


def _read_class(cls: Any, args: list[Type], depth: int) -> Type:
    if cls is None or cls is type(None):
        return Type("choice", values=[None])
    if cls is Any or cls is object:
        return Type("any")
    if not isinstance(cls, type):
        return Type("unknown")
    if cls in PLAIN:
        return Type(PLAIN[cls], cls=cls)
    if cls in (list, set, dict):
        return Type(cls.__name__, *(args + [Type("any"), Type("any")])[: 2 if cls is dict else 1], cls=cls)
    if issubclass(cls, enum.Enum):
        return Type("choice", cls=cls, values=list(cls))
    if cls is type and args and args[0].cls:
        return Type("choice", cls=type, values=[args[0].cls, *type.__subclasses__(args[0].cls)[:5]])
    if issubclass(cls, dict) and hasattr(cls, "__total__"):
        fields = of_owner(cls)
        return Type("record", *(read(hint, cls.__module__, depth + 2) for hint in fields.values()), values=list(fields))
    if vars(cls).get("_is_protocol") and cls.__module__ != "typing":
        return _read_protocol(cls, depth)
    return Type("class", *args, cls=cls)


def _read_protocol(cls: type, depth: int) -> Type:
    members = {name: read(hint, cls.__module__, depth + 2) for name, hint in of_owner(cls).items()}
    for base in cls.__mro__:
        for name, method in vars(base).items():
            if isinstance(method, types.FunctionType) and base.__module__ != "typing" and name != "__init__":
                if method.__module__ != "typing":
                    members[name] = Type(
                        "callable", read(of_owner(method).get("return", Any), cls.__module__, depth + 2)
                    )
    return Type("fake", *members.values(), values=list(members))


def of_owner(owner: Any) -> dict[str, Any]:
    """Return the annotations of a function or class, which from Python 3.14 may fail to evaluate."""
    try:
        return dict(getattr(owner, "__annotations__", {}))
    except NameError:
        lazy: Any = __import__("annotationlib")
        return dict(lazy.get_annotations(owner, format=lazy.Format.STRING))
