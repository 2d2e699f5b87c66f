"""Observe a module's globals, and its classes' members as their MROs resolve them."""

import ast
import enum
import keyword
import sys
import types
from collections.abc import Iterator
from typing import Any

from . import syntax
from .values import INCIDENTAL, MOST_DEPTH, Place, Values, is_a, title

# What the interpreter or the import system sets, and what only describes.
MACHINERY = frozenset(
    "__all__ __annotations__ __builtins__ __cached__ __class__ __conditional_annotations__ __dict__ __doc__ __file__ "
    "__hash__ __loader__ __module__ __name__ __package__ __path__ __qualname__ __slots__ __spec__ __warningregistry__ "
    "__weakref__".split()
)


def spellable(name: object) -> bool:
    return isinstance(name, str) and all(
        part.isidentifier() and not keyword.iskeyword(part) for part in name.split(".")
    )


class Notes(Values):
    def defined(self) -> list[str]:
        """Return the titles of the project's functions, classes and methods."""
        scopes = [vars(module) for module in self.recorder.loaded().values()]
        found = [value for scope in scopes for value in scope.values() if is_a(value, (type, types.FunctionType))]
        found = [value for value in found if self.owns(value)]
        found += [
            item for cls in found if is_a(cls, type) for item in vars(cls).values() if is_a(item, types.FunctionType)
        ]
        return sorted({title(value) for value in found})

    def members(self, place: Place, cls: Any) -> None:
        self._bases(place, cls)
        self._fields(place, cls)
        self.add(place, "data", str(cls.__hash__ is None), "{}.__hash__ is None")
        resolved = {name: (base, item) for base in reversed(cls.__mro__[:-1]) for name, item in vars(base).items()}
        for name, (base, item) in resolved.items():
            if spellable(name) and self._is_public(name, base):
                self._member(place.at("." + name), name, item, base, base is cls)
        if is_a(cls, enum.EnumMeta):
            self.add(place, "order", " ".join(cls.__members__), "list({}.__members__)")
            for name, member in cls.__members__.items():
                self.value(place.at(f"[{name!r}].value"), member.value)

    def _is_public(self, name: str, base: type) -> bool:
        if name[:2] == name[-2:] == "__" and name not in MACHINERY and self.owns(base):
            # A special name that the source does not have was generated, as by @dataclass.
            source = self.recorder.source(sys.modules[base.__module__])
            may_have = name.encode() in source  # which spares most files the parser
            return may_have and (name in syntax.names(source) or name in syntax.strings(source))
        return name[0] != "_" and not INCIDENTAL.search(name)

    def _member(self, place: Place, name: str, item: Any, base: type, in_body: bool) -> None:
        if is_a(item, type) and item.__qualname__ == f"{base.__qualname__}.{name}" and self.owns(item):
            self.add(place, "exists", "")
            if place.depth < MOST_DEPTH:
                self.members(place, item)
        elif not hasattr(type(item), "__get__"):
            self.value(place, item)
        elif is_a(item, types.FunctionType) and self.owns(base) and not (in_body and item.__name__ == name):
            self.definition(place, item)
        else:
            self.add(place, "code", "")

    def _bases(self, place: Place, cls: type) -> None:
        for base in cls.__mro__[1:-1]:
            home, name = base.__module__, base.__qualname__
            if home in ("typing", "abc") or "._" in "." + name or not name.isidentifier() or "asbefore_" in home:
                continue
            if vars(sys.modules[place.module]).get(name) is base and self.owns(base) or home == "builtins":
                code = f"issubclass({{}}, {name})"
                code = code if home == "builtins" else f"from {place.module} import {name}\n{code}"
            elif self.owns(base) and "._" in "." + home:
                continue
            else:
                code = f"{name!r} in [base.__name__ for base in {{}}.__mro__]"
            self.add(place, "data", "", code, Key=f"{place.expression} derives from {name}")

    def _fields(self, place: Place, cls: Any) -> None:
        if issubclass(cls, tuple) and hasattr(cls, "_fields"):
            self.value(place.at("._fields"), cls._fields)
            self.value(place.at("._field_defaults"), getattr(cls, "_field_defaults", None))
        if hasattr(cls, "__dataclass_fields__"):
            public = [name for name in cls.__dataclass_fields__ if name[0] != "_"]
            self.add(place, "order", " ".join(public), "list({}.__dataclass_fields__)")
            self.add(place, "prefix", " ".join(getattr(cls, "__match_args__", ())), "{}.__match_args__")
            self.value(place.at(".__dataclass_params__.frozen"), cls.__dataclass_params__.frozen)
        import typing

        try:
            if typing.get_type_hints(cls):
                self.add(place, "works", "", "import typing\nlist(typing.get_type_hints({}))")
        except Exception:
            pass  # it is the lack of this observation that shows


def observe(name: str, module: types.ModuleType, notes: Notes) -> None:
    leaked = _leaked(notes.recorder.source(module))
    scope = {key: value for key, value in vars(module).items() if spellable(key) and key not in MACHINERY | leaked}
    for key, value in scope.items():
        place = Place(name, key, key)
        notes.common = {}
        notes.value(place, value)
        if is_a(value, type) and notes.owns(value):
            try:
                notes.members(place, value)
            except Exception:
                pass  # a metaclass objects
    if spellable(name):
        _star(name, leaked, notes)


def _star(name: str, leaked: frozenset[str], notes: Notes) -> None:
    """This comes last, since it may import submodules."""
    names: dict[str, object] = {}
    statement = f"from {name} import *"
    try:
        exec(statement, names)
    except Exception:
        return
    code = f'names = dict()\nexec("{statement}", names)\n'
    notes.add(Place("", "", statement), "works", "", code + "bool(names)")
    for key in sorted(names.keys() - leaked - MACHINERY):
        notes.add(Place("", key, statement), "data", "", f'{code}"{key}" in names')


def _leaked(source: bytes) -> frozenset[str]:
    """Return the globals that are bound only as the temporaries of a loop, a with or the like."""
    stores = list(_stores(syntax.parsed(source), False))
    return frozenset({name for name, _ in stores} - {name for name, temporary in stores if not temporary})


def _stores(node: ast.AST, temporary: bool) -> Iterator[tuple[str, bool]]:
    if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
        yield node.name, False
    elif isinstance(node, ast.alias):
        yield node.asname or node.name, False
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id, temporary and not (node.id.isupper() and len(node.id) > 1)
    else:
        passing = isinstance(node, (ast.For, ast.While, ast.withitem, ast.NamedExpr, ast.comprehension))
        for child in ast.iter_child_nodes(node):
            yield from _stores(child, temporary or passing)
