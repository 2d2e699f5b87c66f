"""Say which names and strings a module's source has."""

import ast
import functools


@functools.cache
def parsed(source: bytes) -> ast.Module:
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        return ast.Module([], [])


@functools.cache
def names(source: bytes) -> frozenset[str]:
    """Return the variables, attributes and modules that it reads, binds or imports."""
    found: list[str] = []
    for node in ast.walk(parsed(source)):
        match node:
            case ast.Name(name) | ast.Attribute(_, name) | ast.alias(name) | ast.ImportFrom(str(name)):
                found += name.split(".")
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                found.append(name)
    return frozenset(found)


@functools.cache
def strings(source: bytes) -> frozenset[str]:
    constants = (node.value for node in ast.walk(parsed(source)) if isinstance(node, ast.Constant))
    return frozenset(value for value in constants if isinstance(value, str))
