"""Provider tests: each name that the interface file records can be imported, and has the recorded signature."""

from __future__ import annotations

import ast
import functools
import importlib
import inspect
import tokenize
import unittest
from collections.abc import Iterator
from typing import Any

# The module, the name in it, and the recorded statement.
RECORDED: list[tuple[str, str, str]] = []

ACCESSORS = {"setter": "fset", "deleter": "fdel"}
DEFS = (ast.FunctionDef, ast.AsyncFunctionDef)
ASSIGNMENTS = (ast.Assign, ast.AnnAssign)


def pytest_generate_tests(metafunc: Any) -> None:
    metafunc.parametrize("module, name, recorded", RECORDED, ids=[f"{module}.{name}" for module, name, _ in RECORDED])


def test_signature(module: str, name: str, recorded: str) -> None:
    statement = ast.parse(recorded).body[0]
    path = name.split(".")
    accessor = path.pop() if isinstance(statement, DEFS) and path[-1] != statement.name else ""
    owner = functools.reduce(member, path[:-1], load(module))
    if len(path) > 1 and isinstance(statement, ASSIGNMENTS):
        check_field(owner, path[-1], statement)
        return
    found = member(owner, path[-1], imported=isinstance(statement, ast.ImportFrom))
    if isinstance(statement, DEFS):
        check_function(owner, unwrap(found, accessor), statement)
    elif isinstance(statement, ast.ClassDef) and inspect.isclass(found):
        check_heads(statement, named(found, found.__name__))
    elif isinstance(statement, ast.ClassDef):
        assert statement.decorator_list, f"{name} is no longer a class"


def load(module: str) -> Any:
    package, _, last = module.rpartition(".")
    if not package:
        return importlib.import_module(module)
    parent = load(package)
    try:
        return importlib.import_module(module)
    except ImportError as error:
        if error.name == module:  # it may be another name for a private module
            return getattr(parent, last)
        if (error.name or "").split(".")[0] == module.split(".")[0]:
            raise
        raise unittest.SkipTest(f"{module} needs another platform or an optional package: {error}") from None


def member(owner: Any, name: str, imported: bool = False) -> Any:
    try:
        return inspect.getattr_static(owner, name) if inspect.isclass(owner) else getattr(owner, name)
    except AttributeError:
        branches = [node for node in statements(owner) if isinstance(node, (ast.If, ast.Try))]
        bound = {binds(node) for branch in branches for node in inside(branch)}
        if name in bound or imported and "*" in bound:
            raise unittest.SkipTest(f"{name} is defined only on another platform") from None
        raise


def check_function(owner: Any, function: Any, recorded: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
    code = getattr(function, "__code__", None)
    nested = code and code.co_flags & inspect.CO_NESTED
    defs: list[ast.AST] = []
    if code and not nested:
        defs = [node for node in named(function, code.co_name) if first_line(node) == code.co_firstlineno]
    # A wrapper or a metaclass may have put something else in the def's place, so it is also looked for by name.
    holder = next((base for base in getattr(owner, "__mro__", ()) if recorded.name in vars(base)), owner)
    written = [node for node in statements(holder) if isinstance(node, DEFS) and node.name == recorded.name]
    if not any(node in written for node in defs):
        defs += written
    if defs:
        check_heads(recorded, defs)
    elif recorded.decorator_list or nested or not inspect.isroutine(function):
        assert recorded.decorator_list or callable(function), f"{recorded.name} is no longer a function"
        raise unittest.SkipTest("a wrapper hides the signature")
    else:
        args = recorded.args
        names = [*args.posonlyargs, *args.args, args.vararg, *args.kwonlyargs, args.kwarg]
        assert list(inspect.signature(function).parameters) == [arg.arg for arg in names if arg]


def check_field(owner: type, name: str, recorded: ast.Assign | ast.AnnAssign) -> None:
    found = [node for base in owner.__mro__ for node in statements(base) if name in targets(node)]
    if not found:
        declared = {key for base in owner.__mro__ for key in getattr(base, "__annotations__", ())}
        assert name in declared.union(dir(owner), getattr(owner, "__members__", ()))
        return
    has_value = recorded.value and not spell(recorded.value).endswith("(...)")
    parts = ["annotation", "value"] if has_value else ["annotation"]
    wanted, *actual = ([spell(getattr(node, part, None)) for part in parts] for node in (recorded, *found))
    assert wanted in actual


def check_heads(recorded: ast.AST, candidates: list[ast.AST]) -> None:
    """Compare a def or class with those in the source. There are several where branches define one name."""
    heads = [head(node) for node in candidates]
    if heads and head(recorded) not in heads:
        assert heads[-1] == head(recorded)


def unwrap(found: Any, accessor: str) -> Any:
    """Return the function inside properties, class methods, static methods and what functools.wraps made."""
    if accessor:
        found = getattr(found, ACCESSORS[accessor], found)
        assert found is not None, f"the property has no {accessor}"
    for _ in range(20):
        inner = [getattr(found, name, None) for name in ("fget", "__func__", "__wrapped__", "func")]
        found = next(filter(callable, inner), found)
    return found


def statements(place: Any) -> list[ast.AST]:
    """Return what the source of a module or a class holds in its own scope."""
    scopes = named(place, place.__name__) if inspect.isclass(place) else [source(place)]
    return [node for scope in scopes for node in inside(scope)]


def inside(scope: ast.AST) -> Iterator[ast.AST]:
    for node in ast.iter_child_nodes(scope):
        yield node
        if not isinstance(node, (*DEFS, ast.ClassDef, ast.expr)):
            yield from inside(node)


def named(place: Any, name: str) -> list[ast.AST]:
    """Return the def and class statements of a name, anywhere in the file that defines a class or a function."""
    return [node for node in definitions(source(place)) if binds(node) == name]


def source(place: Any) -> ast.AST:
    try:
        return parse(inspect.getsourcefile(place) or "")
    except (TypeError, OSError):  # it is compiled
        return ast.Module([], [])


@functools.cache
def parse(path: str) -> ast.Module:
    with tokenize.open(path) as file:
        return ast.parse(file.read())


@functools.cache
def definitions(tree: ast.AST) -> list[ast.AST]:
    return [node for node in ast.walk(tree) if isinstance(node, (*DEFS, ast.ClassDef))]


def binds(node: ast.AST) -> str | None:
    return getattr(node, "asname", None) or getattr(node, "name", None)


def first_line(node: Any) -> int:
    return int(min(part.lineno for part in (node, *node.decorator_list)))


def targets(node: ast.AST) -> list[str]:
    if not isinstance(node, ASSIGNMENTS):
        return []
    return [spell(target) for target in (node.targets if isinstance(node, ast.Assign) else [node.target])]


def spell(node: ast.AST | None) -> str:
    return ast.unparse(node) if node else ""


def head(node: Any) -> str:
    """Spell a def or class without its body, and without its name, since it may be known by another."""
    return spell(type(node)(**vars(node) | {"name": "_", "body": [ast.Expr(ast.Constant(...))]}))
