"""Find the public attributes that are there for users to assign.

Those are the ones that hold an argument of the constructor, or a constant. One that a method assigns is the object's
own bookkeeping, and one that the constructor checks is not meant to take every value.
"""

import ast
import dis
import enum
import functools
import inspect
import re
import types
from collections.abc import Iterator
from typing import Any, NamedTuple

from . import annotations
from .annotations import Type
from .catalog import codes, plain_functions
from .target import Definition, Target, definition_of, parameters

CONSTRUCTORS = ("__init__", "__post_init__")
CONSTANTS = (type(None), bool, int, float, str, bytes)
FIXED = re.compile(r"\b(ClassVar|Final|InitVar|KW_ONLY)\b")


class Attribute(NamedTuple):
    declared: Type | None = None
    constant: Any = None  # that it starts with
    constructor: Any = None  # the function whose parameter it stores
    parameter: str = ""


@functools.lru_cache(256)
def assignable(cls: type, target: Target) -> dict[str, Attribute]:
    if issubclass(cls, (tuple, enum.Enum)) or getattr(getattr(cls, "__dataclass_params__", None), "frozen", False):
        return {}
    found: dict[str, Attribute] = {}
    managed: set[str] = set()
    for base in filter(target.owns, reversed(cls.__mro__)):
        members, hints = vars(base), annotations.of_owner(base)
        own = {name: Attribute(constant=value) for name, value in members.items() if type(value) in CONSTANTS}
        for name, member in members.items():
            for function in plain_functions(member):
                if name not in CONSTRUCTORS:
                    managed.update(_stored(function))
                elif definition := definition_of(function.__code__):
                    checked = set(_checked(definition))
                    stored = dict(_set_up(function, definition))
                    own |= stored
                    managed |= checked | {key for key, item in stored.items() if item.parameter in checked}
        found |= {name: item for name, item in own.items() if item.declared or name not in found}
        found |= {name: Attribute(annotations.read(hint, base.__module__)) for name, hint in hints.items()}
        managed.update(name for name, hint in hints.items() if FIXED.search(str(hint)))
    return {name: item for name, item in found.items() if name not in managed and _is_plain(cls, name)}


def _is_plain(cls: type, name: str) -> bool:
    member = inspect.getattr_static(cls, name, None)
    is_data = isinstance(member, types.MemberDescriptorType) or not hasattr(type(member), "__get__")
    return is_data and name[:1] != "_" and not name.isupper()


def _stored(function: types.FunctionType) -> Iterator[str]:
    for code in codes(function.__code__):
        if dis.opmap["STORE_ATTR"] in code.co_code[::2]:
            yield from (step.argval for step in dis.get_instructions(code) if step.opname == "STORE_ATTR")


def _checked(definition: Definition) -> Iterator[str]:
    """Yield the variables and attributes for whose values a constructor may refuse."""
    for node in ast.walk(definition):
        if isinstance(node, ast.Assert) or isinstance(node, ast.If) and isinstance(node.body[-1], ast.Raise):
            yield from filter(None, (getattr(n, "id", "") or getattr(n, "attr", "") for n in ast.walk(node.test)))


def _set_up(function: types.FunctionType, definition: Definition) -> Iterator[tuple[str, Attribute]]:
    hints = {parameter.arg: parameter.annotation for parameter in parameters(definition)}
    for name, value, hint in _assignments(definition):
        hint = hint or hints.get(getattr(value, "id", ""))
        declared = annotations.read(ast.unparse(hint), function.__module__) if hint else None
        if hint and FIXED.search(ast.unparse(hint)):
            continue
        if isinstance(value, ast.Constant):
            yield name, Attribute(declared, value.value)
        elif isinstance(value, ast.Name) and value.id in hints:
            yield name, Attribute(declared, None, function, value.id)


def _assignments(definition: Definition) -> Iterator[tuple[str, ast.expr, ast.expr | None]]:
    """Yield each attribute of self that a constructor always assigns, with its value and its annotation."""
    for statement in definition.body:
        pairs: list[tuple[ast.expr, ast.expr]] = []
        match statement:
            case ast.Assign([ast.Tuple(places)], ast.Tuple(values)):
                pairs = list(zip(places, values, strict=False))
            case ast.Assign([place], value) | ast.AnnAssign(place, _, ast.expr() as value):
                pairs = [(place, value)]
        for place, value in pairs:
            if isinstance(place, ast.Attribute) and getattr(place.value, "id", "") == "self":
                yield place.attr, value, getattr(statement, "annotation", None)
