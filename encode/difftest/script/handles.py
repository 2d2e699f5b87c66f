"""Turn objects into the IR's constants and back."""

import math
import struct
from typing import Any

from .describe import fields, is_immutable
from .names import Names, SkipError

MOST_ITEMS = 2000
MOST_BITS = 20000


class Handles:
    """A value of an immutable builtin type travels whole. Any other object gets a name."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self.objects = names.distinct()
        self._known: dict[object, str] = {id(found): key for key, found in self.objects.items()}

    def encode(self, value: Any) -> dict[str, Any]:
        kind = type(value)
        if kind in (str, bytes, tuple) and len(value) > MOST_ITEMS or kind is int and value.bit_length() > MOST_BITS:
            raise SkipError("a value is too large to interpret")
        if value is None:
            return {"Kind": "None"}
        if kind in (bool, int):
            return {"Kind": kind.__name__, "Text": format(value, "x")}
        if kind is float:
            return {"Kind": "float", "Text": struct.pack(">d", value).hex()}
        if kind in (str, bytes):
            return {"Kind": kind.__name__, "Codes": list(map(ord, value) if kind is str else value)}
        if kind is tuple:
            return {"Kind": "tuple", "Items": [self.encode(item) for item in value]}
        name = self._known.setdefault(self._identity(value), f"object {len(self.objects)}")
        self.objects.setdefault(name, value)
        return {"Kind": "object", "Text": name}

    def encode_table(self, table: dict[Any, Any]) -> dict[str, Any]:
        return {"Kind": "dict", "Items": [self.encode(part) for entry in table.items() for part in entry]}

    def _identity(self, value: Any) -> object:
        """Records with the same fields are one constant."""
        compares = any("__eq__" in vars(kind) for kind in type(value).__mro__[:-1])
        if not is_immutable(value) or not compares or isinstance(value, (frozenset, slice, range)):
            return id(value)
        parts = (*(value if isinstance(value, tuple) else ()), *fields(value).values())
        return type(value), repr(self.encode(parts))

    def decode(self, wire: Any) -> Any:
        kind, text, codes = wire["Kind"], wire.get("Text", ""), wire.get("Codes", ())
        items = [self.decode(item) for item in wire.get("Items", ())]
        if kind in ("bool", "int"):
            return (bool if kind == "bool" else int)(int(text, 16))
        if kind == "float":
            number = struct.unpack(">d", int(text, 16).to_bytes(8))[0]
            return math.nan if struct.pack(">d", number) == struct.pack(">d", math.nan) else number  # as in the inputs
        if kind in ("str", "bytes"):
            return "".join(map(chr, codes)) if kind == "str" else bytes(codes)
        if kind == "error":
            return self.names.named(text)(*items)
        if kind == "object":
            return self.objects[text] if text in self.objects else self._load(text)
        if kind == "dict":
            return dict(zip(items[::2], items[1::2], strict=True))
        return None if kind == "None" else tuple(items)

    def _load(self, key: str) -> Any:
        found = self.names.named(key)
        if self.names.subject["Objects"].get(key, {}).get("Distinct"):
            self._known.setdefault(id(found), key)
            self.objects[key] = found
        return found
