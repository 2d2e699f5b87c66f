"""Provider tests: each name that the interface file records can be imported, and has the recorded signature."""

from __future__ import annotations

import ast
import functools
import inspect
import pkgutil
import tokenize
import unittest
from typing import Any

# The module, the name in it, and the recorded statement.
RECORDED: list[tuple[str, str, str]] = []

ACCESSORS = {"setter": "fset", "deleter": "fdel"}
DEFS = (ast.FunctionDef, ast.AsyncFunctionDef)


def pytest_generate_tests(metafunc: Any) -> None:
    metafunc.parametrize("module, name, recorded", RECORDED, ids=[f"{module}.{name}" for module, name, _ in RECORDED])


def test_signature(module: str, name: str, recorded: str) -> None:
    statement = ast.parse(recorded).body[0]
    path = name.split(".")
    accessor = path.pop() if isinstance(statement, DEFS) and path[-1] != statement.name else ""
    owner = functools.reduce(member, path[:-1], pkgutil.resolve_name(module))
    if len(path) > 1 and isinstance(statement, (ast.Assign, ast.AnnAssign)):
        check_field(owner, path[-1], statement)
        return
    found = member(owner, path[-1])
    if isinstance(statement, DEFS):
        check_function(owner, unwrap(found, accessor), statement)
    elif isinstance(statement, ast.ClassDef) and inspect.isclass(found):
        check_heads(statement, named(found, found.__name__))
    elif isinstance(statement, ast.ClassDef):
        assert statement.decorator_list, f"{name} is no longer a class"


def member(owner: Any, name: str) -> Any:
    try:
        return inspect.getattr_static(owner, name) if inspect.isclass(owner) else getattr(owner, name)
    except AttributeError:
        if is_conditional(name, source(owner), within=False):
            raise unittest.SkipTest(f"{name} is defined only on another platform") from None
        raise


def is_conditional(name: str, node: ast.AST, within: bool) -> bool:
    """Report whether a def, class or import binds a name under an if or a try, outside any function."""
    if within and name == (getattr(node, "asname", None) or getattr(node, "name", None)):
        return True
    within = within and not isinstance(node, ast.ClassDef) or isinstance(node, (ast.If, ast.Try))
    children = () if isinstance(node, DEFS) else ast.iter_child_nodes(node)
    return any(is_conditional(name, child, within) for child in children)


def check_function(owner: Any, function: Any, recorded: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
    code = getattr(function, "__code__", None)
    defs: list[ast.stmt] = []
    if code and not code.co_flags & inspect.CO_NESTED:
        defs = [node for node in named(function, code.co_name) if first_line(node) == code.co_firstlineno]
    # A wrapper may hide the function, so its def is looked for by name.
    places = getattr(owner, "__mro__", [owner])
    if defs := defs or [node for place in places for node in named(place, recorded.name)]:
        check_heads(recorded, defs)
    elif recorded.decorator_list or not inspect.isroutine(function) or code and code.co_flags & inspect.CO_NESTED:
        assert recorded.decorator_list or callable(function), f"{recorded.name} is no longer a function"
        raise unittest.SkipTest("a wrapper hides the signature")
    else:
        args = recorded.args
        names = [*args.posonlyargs, *args.args, args.vararg, *args.kwonlyargs, args.kwarg]
        assert list(inspect.signature(function).parameters) == [arg.arg for arg in names if arg]


def check_field(owner: type, name: str, recorded: ast.Assign | ast.AnnAssign) -> None:
    found: list[ast.Assign | ast.AnnAssign] = []
    for base in owner.__mro__:
        for definition in named(base, base.__name__):
            for node in getattr(definition, "body", ()):
                if isinstance(node, (ast.Assign, ast.AnnAssign)) and name in targets(node):
                    found.append(node)
    if not found:
        declared = {key for base in owner.__mro__ for key in getattr(base, "__annotations__", ())}
        assert name in declared.union(dir(owner), getattr(owner, "__members__", ()))
        return
    has_value = recorded.value and not spell(recorded.value).endswith("(...)")
    parts = ["annotation", "value"] if has_value else ["annotation"]
    wanted, *actual = ([spell(getattr(node, part, None)) for part in parts] for node in (recorded, *found))
    assert wanted in actual


def check_heads(recorded: ast.stmt, candidates: list[ast.stmt]) -> None:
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


def named(place: Any, name: str) -> list[ast.stmt]:
    """Return the def and class statements of a name, in the file that defines a module, class or function."""
    return [node for node in definitions(source(place)) if node.name == name]


def source(place: Any) -> ast.Module:
    try:
        return parse(inspect.getsourcefile(place) or "")
    except (TypeError, OSError):  # it is compiled
        return ast.Module([], [])


@functools.cache
def parse(path: str) -> ast.Module:
    with tokenize.open(path) as file:
        return ast.parse(file.read())


@functools.cache
def definitions(tree: ast.Module) -> list[ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef]:
    return [node for node in ast.walk(tree) if isinstance(node, (*DEFS, ast.ClassDef))]


def first_line(node: ast.stmt) -> int:
    return int(min(part.lineno for part in (node, *getattr(node, "decorator_list", ()))))


def targets(node: ast.Assign | ast.AnnAssign) -> list[str]:
    return [spell(target) for target in (node.targets if isinstance(node, ast.Assign) else [node.target])]


def spell(node: ast.AST | None) -> str:
    return ast.unparse(node) if node else ""


def head(node: Any) -> str:
    """Spell a def or class without its body, and without its name, since it may be known by another."""
    return spell(type(node)(**vars(node) | {"name": "_", "body": [ast.Expr(ast.Constant(...))]}))
