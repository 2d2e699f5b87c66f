"""Turn syntax and values into the trees that the search mutates. Package snippet, in Go, defines their kinds."""

import ast
import builtins
import copy
import enum
import importlib
import re
import sys
import types
from collections.abc import Callable, Iterable
from typing import Any

Node = dict[str, Any]
Resolver = Callable[[str], Node]

HOLE = "\0"
MARK = re.compile(r"__hole(\d+)__")
MOST_ITEMS = 40
MOST_TEXT = 5000


class Unliftable(Exception):
    """The syntax needs a name that is not at hand, or the value has no source text."""


def node(kind: str, text: str = "", kids: Iterable[Node] = ()) -> Node:
    return {"kind": kind, "text": text, "kids": list(kids)}


def resolve(reference: str) -> Any:
    """Return what MODULE:QUALNAME, or MODULE: alone, refers to."""
    module, _, qualname = reference.partition(":")
    value = importlib.import_module(module)
    for name in filter(None, qualname.split(".")):
        value = getattr(value, name)
    return value


def reference(value: Any) -> str | None:
    """Return the shortest way to import a module, class or function."""
    if isinstance(value, types.ModuleType):
        return f"{value.__name__}:"
    if not isinstance(value, (type, types.FunctionType, types.BuiltinFunctionType)):
        return None
    parts = str(value.__module__).split(".")
    for module in [parts[0].lstrip("_"), *(".".join(parts[:end]) for end in range(1, len(parts) + 1))]:
        found: Any = sys.modules.get(module)
        for name in value.__qualname__.split("."):
            found = getattr(found, "__dict__", {}).get(name)
        if found is value:
            return f"{module}:{value.__qualname__}"
    return None


def named(value: Any) -> Node:
    found = reference(value)
    if found is None:
        raise Unliftable
    return node("name", found)


def in_module(module: types.ModuleType) -> Resolver:
    """Resolve names as code in the module would."""

    def resolver(name: str) -> Node:
        if name in vars(module):
            return node("name", reference(vars(module)[name]) or f"{module.__name__}:{name}")
        if hasattr(builtins, name):
            return node("name", f"builtins:{name}")
        if name in sys.stdlib_module_names:
            return node("name", f"{name}:")
        raise Unliftable(name)

    return resolver


def of_value(value: Any, depth: int = 0) -> Node:
    cls = type(value)
    if value is None or cls is bool:
        return node("code", repr(value))
    if (cls is int and value.bit_length() < 4000) or cls is float:
        return node(cls.__name__, repr(value))
    if cls is str and len(value) <= MOST_TEXT:
        return node("str", value) if value.encode("utf-8", "replace").decode() == value else node("code", ascii(value))
    if cls is bytes and len(value) <= MOST_TEXT:
        return node("bytes", value.decode("latin-1"))
    if depth > 4:
        raise Unliftable
    if cls in (list, tuple, set) and len(value) <= MOST_ITEMS:
        kids = [of_value(item, depth + 1) for item in value]
        return node(cls.__name__, kids=sorted(kids, key=str) if cls is set else kids)
    if cls is dict and len(value) <= MOST_ITEMS:
        return node("dict", kids=[node("pair", kids=[of_value(x, depth + 1) for x in pair]) for pair in value.items()])
    if cls in (frozenset, bytearray):
        inner = of_value(set(value) if cls is frozenset else bytes(value), depth + 1)
        return node("call", kids=[named(cls), inner])
    if cls is re.Pattern:
        return node("call", kids=[named(re.compile), of_value(value.pattern), of_value(value.flags)])
    if isinstance(value, enum.Enum) and str(value.name).isidentifier():
        return node("code", f"{HOLE}.{value.name}", [named(cls)])
    return named(value) if reference(value) else _of_repr(value)


def _of_repr(value: object) -> Node:
    """Lift an object whose repr is a call of its class, as those of dates and records are."""
    try:
        text = repr(value)
        call = ast.parse(text[:MOST_TEXT], mode="eval").body
    except Exception:
        raise Unliftable from None
    if not isinstance(call, ast.Call) or ast.unparse(call.func).rpartition(".")[2] != type(value).__name__:
        raise Unliftable
    call.func = ast.Name("__class__")
    around = in_module(sys.modules[type(value).__module__])
    return of_syntax(call, lambda name: named(type(value)) if name == "__class__" else around(name))


def of_syntax(tree: ast.AST, resolver: Resolver) -> Node:
    def lift(child: ast.AST) -> Node:
        return of_syntax(child, resolver)

    match tree:
        case ast.Constant(value) if isinstance(value, (int, float, str, bytes)):
            return of_value(value)
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
            return of_value(-number)
        case ast.Name(name):
            return resolver(name)
        case ast.List(items) | ast.Tuple(items) | ast.Set(items) if not any(isinstance(x, ast.Starred) for x in items):
            return node(type(tree).__name__.lower(), kids=map(lift, items))
        case ast.Dict(keys, values) if all(keys):
            return node("dict", kids=[node("pair", kids=[lift(k), lift(v)]) for k, v in zip(keys, values) if k])  # noqa: B905
        case ast.Attribute(ast.Name() | ast.Attribute() | ast.Call() as base, name):
            holder = lift(base)
            if holder["kind"] == "name" and holder["text"].endswith(":") and _is_defined_in(holder["text"], name):
                return node("name", reference(resolve(holder["text"] + name)) or holder["text"] + name)
            return node("code", f"{HOLE}.{name}", [holder])
        case ast.Call(ast.Name() | ast.Attribute() | ast.Call() as callee):
            return node("call", kids=[lift(callee), *(lift(arg) | {"label": label} for label, arg in arguments(tree))])
        case ast.Assign([ast.Name(name)], value):
            return node("code", f"{HOLE} = {HOLE}", [resolver(name), lift(value)])
    return _template(tree, resolver)


def _is_defined_in(module: str, name: str) -> bool:
    """Say whether a loaded module from outside the standard library has a class, function or submodule of the name."""
    loaded = sys.modules.get(module[:-1])
    standard = module[:-1].partition(".")[0] in sys.stdlib_module_names
    return not standard and reference(getattr(loaded, "__dict__", {}).get(name)) is not None


def arguments(call: ast.Call) -> list[tuple[str, ast.expr]]:
    """Return each argument with its label: "", "*", "**" or a keyword."""
    positional = [("*", arg.value) if isinstance(arg, ast.Starred) else ("", arg) for arg in call.args]
    return positional + [(keyword.arg or "**", keyword.value) for keyword in call.keywords]


def inner_names(tree: ast.AST) -> set[str]:
    """Return the names that the functions, classes and comprehensions within the tree bind."""
    names = set()
    for scope in ast.walk(tree):
        if isinstance(scope, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda, ast.comprehension)):
            for inner in ast.walk(scope):
                if isinstance(inner, ast.arg):
                    names.add(inner.arg)
                elif isinstance(inner, ast.Name) and not isinstance(inner.ctx, ast.Load):
                    names.add(inner.id)
                elif isinstance(inner, (ast.FunctionDef, ast.AsyncFunctionDef)) and inner is not scope:
                    names.add(inner.name)
    return names


def _template(tree: ast.AST, resolver: Resolver) -> Node:
    """Keep any other syntax as text, with a hole for each literal and each free name."""
    local = inner_names(tree)
    kids: list[Node] = []

    def mark(kid: Node) -> str:
        kids.append(kid)
        return f"__hole{len(kids) - 1}__"

    class Marking(ast.NodeTransformer):
        def visit_Name(self, name: ast.Name) -> ast.AST:
            return name if name.id in local else ast.Name(mark(resolver(name.id)))

        def visit_Constant(self, constant: ast.Constant) -> ast.AST:
            liftable = type(constant.value) in (int, float, str, bytes)
            return ast.Name(mark(of_value(constant.value))) if liftable else constant

        def visit_JoinedStr(self, text: ast.JoinedStr) -> ast.AST:
            for name in ast.walk(text):
                if isinstance(name, ast.Name) and name.id not in local:
                    name.id = mark(resolver(name.id))
            return text

    marked = Marking().visit(copy.deepcopy(tree))
    if isinstance(marked, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
        marked.name = mark(resolver(marked.name))
    text = ast.unparse(marked)
    return node("code", MARK.sub(HOLE, text), [kids[int(index)] for index in MARK.findall(text)])
