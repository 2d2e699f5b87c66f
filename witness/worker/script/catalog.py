"""Find the live functions and classes of the imported modules, and the constants that a function can see."""

import dis
import functools
import inspect
import itertools
import re
import types
from collections.abc import Iterator
from typing import Any, NamedTuple

from . import annotations
from .target import Target

MOST_CONSTANTS = 400
SMALL_INT = dis.opmap.get("LOAD_SMALL_INT")
WRAPPED = ("__wrapped__", "__func__", "fget", "fset", "fdel", "func", "callback")

Place = tuple[str, int]  # the path and first line of a def


class Function(NamedTuple):
    name: str
    function: Any  # a plain one, without its decorators
    owner: type | None
    names: frozenset[str]  # the globals and attributes that it mentions


def codes(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from codes(constant)


def _may_wrap(value: object) -> bool:
    return callable(value) or hasattr(type(value), "__get__")


def plain_functions(value: Any, depth: int = 0) -> Iterator[types.FunctionType]:
    """Yield the functions behind a method, a property or a decorator."""
    if depth > 3:
        return
    inner: list[Any] = []
    if type(value) is types.FunctionType:
        yield value
        inner = [cell.cell_contents for cell in value.__closure__ or () if cell != types.CellType()]
        inner += map(vars(value).get, WRAPPED)
    elif not issubclass(type(value), (type, types.ModuleType)) and _may_wrap(value):
        for name in WRAPPED:
            held = inspect.getattr_static(value, name, None)
            inner.append(getattr(value, name, None) if isinstance(held, types.MemberDescriptorType) else held)
    for item in filter(callable, inner):
        yield from plain_functions(item, depth + 1)


class Catalog:
    """The functions and classes of some modules. It serves every target in them."""

    def __init__(self, target: Target, modules: list[types.ModuleType]) -> None:
        self.target, self.modules = target, modules
        self.functions: dict[types.CodeType, Function] = {}
        self.classes: dict[int, type] = {}  # by id, since a metaclass may redefine equality
        self.likely_params: dict[Place, dict[str, Any]] = {}  # the types that Go has sent so far
        self.holders: dict[frozenset[str], list[type]] = {}
        for module in modules:
            self._add(vars(module), None)
        defs = {code: function for code, function in self.functions.items() if function.name != "<lambda>"}
        self.by_place = {self.place_of(code): function for code, function in defs.items()}

    def place_of(self, code: types.CodeType) -> Place:
        return code.co_filename.removeprefix(self.target.project), code.co_firstlineno

    def defined_at(self, definitions: list[dict[str, Any]] | None) -> list[Function]:
        """Return the functions that some defs have made, without those that the modules no longer hold."""
        places = ((definition["path"], definition["line"]) for definition in definitions or ())
        return [self.by_place[place] for place in places if place in self.by_place]

    def _add(self, scope: Any, owner: type | None) -> None:
        for value in list(scope.values()):
            if issubclass(type(value), type):
                if id(value) not in self.classes and self.target.owns(value):
                    self.classes[id(value)] = value
                    self._add(vars(value), value)
            elif type(value).__module__ in ("builtins", "functools") or self.target.owns(type(value)):
                for function in plain_functions(value):
                    code = function.__code__
                    if code.co_filename.startswith(self.target.project) and code not in self.functions:
                        names = frozenset(name for inner in codes(code) for name in inner.co_names)
                        self.functions[code] = Function(code.co_name, function, owner, names)

    @functools.cached_property
    def attributes(self) -> list[tuple[type, set[str]]]:
        """Return each class with the names that its instances probably have."""
        set_up = {id(f.owner): f.names for f in self.functions.values() if f.name == "__init__"}
        found = []
        for cls in self.classes.values():
            inherited = (names for base in cls.__mro__ for names in (vars(base), set_up.get(id(base), ())))
            found.append((cls, set(vars(cls).get("__dataclass_fields__", ())).union(*inherited)))
        return found

    @functools.cached_property
    def with_annotated_result(self) -> list[Function]:
        """Return the public functions, methods aside, that say what they return."""
        public = [f for f in self.functions.values() if f.name[:1] != "_" and f.owner is None]
        return [f for f in public if "return" in annotations.of_owner(f.function)]

    def having(self, names: frozenset[str]) -> list[type]:
        """Return the first few classes whose instances probably have all the names."""
        if names not in self.holders:
            self.holders[names] = list(itertools.islice((cls for cls, has in self.attributes if names <= has), 3))
        return self.holders[names]


class Index:
    """A catalog, seen from one target."""

    def __init__(self, target: Target, catalog: Catalog, request: dict[str, Any]) -> None:
        self.target = target
        self.functions = catalog.functions
        self.classes = list(catalog.classes.values())
        near = (f for code, f in self.functions.items() if code.co_filename == target.file)
        self.subject = next((f for f in near if any(map(target.is_target, codes(f.function.__code__)))), None)
        # Both have the nearest first, and the callees start with the target itself.
        self.callees = [self.subject, *catalog.defined_at(request["callees"])] if self.subject else []
        self.callers = catalog.defined_at(request["callers"]) if self.subject else []

    def constants(self, function: Function) -> list[Any]:
        """Return the numbers, texts and patterns in a function and in the data that it names."""
        plain = function.function
        values = [value for code in codes(plain.__code__) for value in _literals(code) if value is not plain.__doc__]
        values += [plain.__defaults__, plain.__kwdefaults__]
        modules = [vars(m) for m in map(plain.__globals__.get, sorted(function.names)) if self.target.owns_module(m)]
        for scope in (plain.__globals__, *modules, *map(vars, function.owner.__mro__[:-1] if function.owner else ())):
            values += [scope[name] for name in sorted(function.names) if name in scope and name[:2] != "__"]
        return list(_scalars(values, 0))[:MOST_CONSTANTS]


def _literals(code: types.CodeType) -> Iterator[Any]:
    """From Python 3.14, a small int is part of its instruction, and the bounds of a slice are one constant."""
    for value in code.co_consts:
        yield from (value.start, value.stop, value.step) if type(value) is slice else (value,)
    instructions = zip(code.co_code[::2], code.co_code[1::2], strict=True)
    yield from dict.fromkeys(argument for operation, argument in instructions if operation == SMALL_INT)


def _scalars(value: Any, depth: int) -> Iterator[Any]:
    cls = type(value)
    if cls in (int, float, str, bytes, re.Pattern):
        yield value
    elif depth < 4 and cls in (list, tuple, dict, set, frozenset):
        items = value.items() if cls is dict else sorted(value, key=repr) if cls in (set, frozenset) else value
        for item in list(items)[: MOST_CONSTANTS if depth == 0 else 40]:
            yield from _scalars(item, depth + 1)
