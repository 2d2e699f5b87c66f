"""Break a value into observations, each with an expression that shows it."""

import collections
import enum
import hashlib
import re
import sys
import types
from typing import Any, NamedTuple

from .recorder import Recorder

MOST_DEPTH = 4
MOST_ITEMS = 300  # of one container, taken one by one
MOST_PER_NAME = 2000
SHORT = 80

SCALARS = (type(None), bool, int, float, complex, str, bytes, bytearray, range, type(...))
# The modules whose objects are values, which their repr gives in full.
VALUE_MODULES = frozenset("datetime decimal fractions ipaddress pathlib uuid zoneinfo".split())
TYPING_MODULES = frozenset({"typing", "typing_extensions"})
SEQUENCES = (list, tuple, collections.deque)
MAPPINGS = (dict, types.MappingProxyType)
# Attributes that say where or when an object was made.
INCIDENTAL = re.compile(r"creation_(counter|index|order)|line_?(no|number)|^(doc|docstring)$")


class Place(NamedTuple):
    """An expression, and the global that it starts from."""

    module: str
    name: str
    expression: str
    depth: int = 0

    def at(self, step: str) -> "Place":
        return self._replace(expression=self.expression + step, depth=self.depth + 1)


def is_a(value: object, classes: Any) -> bool:
    """Unlike isinstance, this does not wake a lazy proxy."""
    return issubclass(type(value), classes)


def plain(value: Any, depth: int = 0) -> str | None:
    """Return a text for data that has no functions or other objects in it."""
    cls = type(value)
    if cls is int:
        return hex(value)
    if cls in SCALARS or cls.__module__.partition(".")[0] in VALUE_MODULES:
        return repr(value)
    if is_a(value, enum.Enum):
        return f"member {value.name}"
    if depth > 8 or cls.__module__ not in ("builtins", "collections"):
        return None
    if not is_a(value, (*MAPPINGS, *SEQUENCES, set, frozenset)):
        return None
    items = []
    for item in value.items() if is_a(value, MAPPINGS) else value:
        if (text := plain(item, depth + 1)) is None:
            return None
        items.append(text)
    return f"{cls.__name__}({', '.join(sorted(items) if is_a(value, (set, frozenset)) else items)})"


def title(value: Any) -> str:
    return f"{getattr(value, '__module__', None)}:{getattr(value, '__qualname__', '<unnamed>')}"


class Values:
    """Collects observations. The Go type Observation says what their fields mean."""

    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.all: list[dict[str, Any]] = []
        self.common: dict[str, Any] = {}  # fields of the next ones
        self.limit = 0

    def add(self, place: Place, sort: str, seen: str, code: str = "{}", **more: Any) -> None:
        seen, code = self.recorder.clean(seen), code.replace("{}", place.expression)
        if len(seen) > 4 * SHORT and sort in ("data", "effect"):
            seen = hashlib.sha256(seen.encode("utf-8", "backslashreplace")).hexdigest()
        key = f"{place.module} {code if sort in ('data', 'effect', 'prefix', 'order', 'works') else place.expression}"
        about = {"Key": key, "Module": place.module, "Name": place.name, "Subject": place.expression}
        self.all.append(about | {"Sort": sort, "Seen": seen, "Code": [code]} | self.common | more)

    def owns(self, definition: object) -> bool:
        return self.recorder.owns(sys.modules.get(str(getattr(definition, "__module__", ""))))

    def value(self, place: Place, value: Any) -> None:
        if place.depth == 0:
            self.limit = len(self.all) + MOST_PER_NAME
        if place.depth <= MOST_DEPTH and len(self.all) < self.limit:
            try:
                self._value(place, value)
            except Exception:
                self.add(place, "exists", "")

    def _value(self, place: Place, value: Any) -> None:
        cls = type(value)
        if cls.__module__.startswith("asbefore_"):
            self.add(place, "exists", "")  # a stand-in
        elif (text := plain(value)) is not None:
            self.add(place, "data", text)
            if len(text) > SHORT and is_a(value, MAPPINGS):
                self._items(place, value)
        elif cls.__module__ in TYPING_MODULES and not is_a(value, type) or cls in (types.GenericAlias, types.UnionType):
            self.add(place, "exists", "")  # List[int] and list[int] are one type
        elif is_a(value, types.ModuleType):
            name = "" if self.recorder.owns(value) else object.__getattribute__(value, "__name__")
            self.add(place, "outside" if name else "exists", name, "{}.__name__")
        elif is_a(value, (type, types.FunctionType, types.BuiltinFunctionType)):
            self.definition(place, value)
        elif cls is re.Pattern:
            self.add(place, "data", repr((value.pattern, value.flags)), "{}.pattern, {}.flags")
        elif is_a(value, (*MAPPINGS, *SEQUENCES)):
            self._items(place, value)
        elif is_a(value, (set, frozenset)):
            self.add(place, "data", str(len(value)), "len({})")
        elif is_a(value, (str, bytes, int, float)):
            base = next(base for base in (str, bytes, int, float) if is_a(value, base))
            self.add(place, "data", repr(base(value)), base.__name__ + "({})")
        else:
            self._instance(place, value)

    def definition(self, place: Place, value: Any) -> None:
        name = title(value)
        if "<" in name or name.startswith("None:"):
            self.add(place, "exists", "")
        else:
            self.add(place, "own" if self.owns(value) else "outside", name, "{}.__module__, {}.__qualname__")

    def _items(self, place: Place, value: Any) -> None:
        keys = list(value) if is_a(value, MAPPINGS) else range(len(value))
        if is_a(value, MAPPINGS) and (text := plain(keys)) is not None:
            self.add(place, "data", text, "list({})")
        else:
            self.add(place, "data", str(len(value)), "len({})")
        for key in keys[:MOST_ITEMS]:
            if type(key) in (str, bytes, int, bool, type(None)):
                self.value(place.at(f"[{key!r}]"), value[key])

    def _instance(self, place: Place, value: Any) -> None:
        cls = type(value)
        self.add(place, "exists", "")
        if cls.__module__.partition(".")[0] in sys.stdlib_module_names and cls is not types.SimpleNamespace:
            return  # a lock, a logger, a partial: their attributes are not the project's to choose
        self.definition(place.at(".__class__"), cls)
        for name, item in list(object.__getattribute__(value, "__dict__").items()) if cls.__dictoffset__ else ():
            if name.isidentifier() and name[0] != "_" and not INCIDENTAL.search(name):
                self.value(place.at("." + name), item)
