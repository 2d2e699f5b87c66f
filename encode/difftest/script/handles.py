"""Turn objects into the IR's constants and back."""

import math
from typing import Any

from .describe import fields, is_immutable
from .names import Names, SkipError
from .wire import Wire, from_wire, to_wire

MOST_ITEMS = 2000
MOST_BITS = 20000
BY_VALUE = (type(None), bool, int, float, str, bytes, tuple)


class Handles:
    """A value of an immutable builtin type travels whole. Any other object gets a name.

    Beside the kinds of module wire, "object" is such a name, and "error" is an exception's class with its arguments.
    """

    def __init__(self, names: Names) -> None:
        self.names = names
        self.objects = names.distinct()
        self._known: dict[object, str] = {id(found): key for key, found in self.objects.items()}

    def encode(self, value: Any) -> Wire:
        if _is_too_large(value):
            raise SkipError("a value is too large to interpret")
        if type(value) in BY_VALUE:
            return to_wire(value, self.encode)
        name = self._known.setdefault(self._identity(value), f"object {len(self.objects)}")
        self.objects.setdefault(name, value)
        return to_wire(name) | {"k": "object"}

    def encode_table(self, table: dict[Any, Any]) -> Wire:
        """Encode a dict by its contents, for the IR's sort Map."""
        return to_wire(table if type(table) is dict else dict(table.items()), self.encode)

    def _identity(self, value: Any) -> object:
        """Immutable records that have the same fields are one constant in the IR, so they get one name."""
        compares = any("__eq__" in vars(kind) for kind in type(value).__mro__[:-1])
        if not is_immutable(value) or not compares or isinstance(value, (frozenset, slice, range)):
            return id(value)
        items = value if isinstance(value, tuple) else ()
        return type(value), repr(self.encode((*items, *fields(value).values())))

    def decode(self, wire: Wire) -> Any:
        if wire["k"] == "object":
            name = from_wire(wire | {"k": "str"})
            return self.objects[name] if name in self.objects else self._load(name)
        if wire["k"] == "error":
            name, *args = from_wire(wire | {"k": "tuple"}, self.decode)
            return self.names.named(name)(*args)
        value = from_wire(wire, self.decode)
        # `x in xs` tests identity first, so a NaN must come back as the object that the inputs use.
        if type(value) is float and to_wire(value) == to_wire(math.nan):
            return math.nan
        return value

    def _load(self, key: str) -> Any:
        found = self.names.named(key)
        if self.names.subject["Objects"].get(key, {}).get("Distinct"):
            self._known.setdefault(id(found), key)
            self.objects[key] = found
        return found


def _is_too_large(value: Any) -> bool:
    if type(value) is int:
        return value.bit_length() > MOST_BITS
    return type(value) in (str, bytes, tuple) and len(value) > MOST_ITEMS
