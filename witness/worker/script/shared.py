"""Find the globals that the target may use, in its own module and in others, and the public ways to change them."""

import dis
import re
import sys
import types

from . import nodes
from .catalog import Function, Index, codes
from .target import Target, is_private

Globals = dict[types.ModuleType, list[str]]

MOST_MODULES = 6
MOST_GLOBALS = 30  # of one module
MOST_SETTERS = 6
MOST_OBJECTS = 3
IMMUTABLE = (int, float, str, bytes, tuple, frozenset, re.Pattern)


def globals_of(index: Index) -> Globals:
    """Return the variables that the target's reach names, by module, its own first."""
    target = index.target
    found: dict[types.ModuleType, set[str]] = {target.module: set().union(*(f.names for f in index.callees))}
    for function in index.callees:
        scope = function.function.__globals__
        for module in (sys.modules.get(scope.get("__name__")), *map(scope.get, sorted(function.names))):
            if isinstance(module, types.ModuleType) and target.owns_module(module):
                found.setdefault(module, set()).update(function.names)
    variables = {module: [name for name in sorted(names) if _varies(module, name)] for module, names in found.items()}
    return dict([(module, names[:MOST_GLOBALS]) for module, names in variables.items() if names][:MOST_MODULES])


def _varies(module: types.ModuleType, name: str) -> bool:
    scope = vars(module)
    return name in scope and not name.endswith("__") and not nodes.reference(scope[name])


def setters(index: Index, shared: Globals) -> list[Function]:
    """Return the public functions that share one of the variables with the target."""
    found = []
    for module, names in shared.items():
        scope = vars(module)
        mutable = {name for name in names if not isinstance(scope[name], IMMUTABLE)}
        own = [f for f in index.functions.values() if f.function.__globals__ is scope and f.owner is None]
        if module is not index.target.module:
            own = [f for f in own if _is_public(nodes.reference(scope.get(f.name)) or "_")]
        found += [f for f in own if f.name[:1] != "_" and f.names & (set(names) if _stores(f) else mutable)]
    return sorted(found, key=lambda f: not _stores(f))[:MOST_SETTERS]


def public_objects(target: Target, shared: Globals) -> list[tuple[str, type]]:
    """Return the public variables that hold an instance of one of the project's classes, each with that class."""
    held = ((f"{m.__name__}:{name}", type(vars(m)[name])) for m, names in shared.items() for name in names)
    return [(reference, cls) for reference, cls in held if _is_public(reference) and target.owns(cls)][:MOST_OBJECTS]


def _is_public(reference: str) -> bool:
    return not any(map(is_private, re.split("[.:]", reference)))


def _stores(function: Function) -> bool:
    store = dis.opmap["STORE_GLOBAL"]
    return any(store in code.co_code[::2] for code in codes(function.function.__code__))
