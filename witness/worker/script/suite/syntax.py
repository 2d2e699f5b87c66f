"""Questions about the source of tests."""

import ast
import copy
import importlib.util
import inspect
from collections.abc import Iterable, Iterator
from types import FunctionType, ModuleType
from typing import Any

from ..target import Definition as Definition
from ..target import definitions, parsed
from .cases import module_file


def definition_of(function: FunctionType) -> Definition | None:
    """Return a copy of a function's def."""
    code = function.__code__
    for node in definitions(code.co_filename):
        if node.name == code.co_name and min(n.lineno for n in (node, *node.decorator_list)) == code.co_firstlineno:
            return copy.deepcopy(node)
    return None


def tree_of(module: ModuleType | None) -> ast.Module:
    return parsed(module_file(module))


def last_name(node: ast.AST) -> str:
    return str(getattr(node, "attr", getattr(node, "id", "")))


def bound_by(node: ast.AST) -> str:
    match node:
        case ast.Name(name, ast.Store() | ast.Del()) | ast.arg(name):
            return name
        case ast.alias(name, other):
            return other or name.partition(".")[0]
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.ExceptHandler():
            return node.name or ""
    return ""


def own_nodes(statements: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Yield the nodes of a block, without those inside its functions and classes."""
    for node in statements:
        yield node
        if not isinstance(node, Definition | ast.ClassDef | ast.Lambda):
            yield from own_nodes(ast.iter_child_nodes(node))


def names_bound(statements: Iterable[ast.AST]) -> set[str]:
    return set(map(bound_by, own_nodes(statements))) - {""}


def names_read(*nodes: ast.AST) -> set[str]:
    return {one.id for node in nodes for one in ast.walk(node) if isinstance(one, ast.Name)}


def free_names(tree: ast.AST) -> set[str]:
    """Return the names that code may take from its module."""
    if isinstance(tree, Definition):
        outside = names_read(tree.args, *tree.decorator_list, *filter(None, [tree.returns]))
        return outside | names_read(*tree.body) - names_bound([tree.args, *tree.body])
    return names_read(tree) - names_bound(tree.body) if isinstance(tree, ast.Module) else names_read(tree)


def import_for(name: str, module: ModuleType) -> ast.stmt:
    """Return a statement by which other code gets one of a module's globals."""
    for node in own_nodes(tree_of(module).body):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                if bound_by(alias) == name and isinstance(node, ast.Import):
                    return ast.Import([alias])
                if bound_by(alias) == name and isinstance(node, ast.ImportFrom):
                    source = importlib.util.resolve_name("." * node.level + (node.module or ""), module.__package__)
                    return ast.ImportFrom(source, [alias], 0)
    return ast.ImportFrom(module.__name__, [ast.alias(name)], 0)


def plain_function(value: Any) -> FunctionType | None:
    function = getattr(value, "__func__", value)
    return function if inspect.isfunction(function) and not function.__closure__ else None


def text_of(node: ast.AST) -> str:
    return ast.unparse(ast.fix_missing_locations(node))
