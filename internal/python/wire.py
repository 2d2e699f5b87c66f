"""Values of builtin types as JSON, in the form that package pyval reads and writes.

    (255, "é", b"a")  <->  {"k": "tuple", "i": [{"k": "int", "n": "ff"}, {"k": "str", "c": [233]}, ...]}

"k" is the type's name, "n" a number in hexadecimal, "a" ASCII text, "c" code points or bytes, and "i" the parts.
"""

import re
import struct
from collections.abc import Callable
from typing import Any

Wire = dict[str, Any]


class NotPlainError(Exception):
    """The value is not of an exact builtin type."""


def to_wire(value: Any, encode_part: Callable[[Any], Wire] | None = None) -> Wire:
    """Encode a value. A caller that has more kinds of value gives its own function for the parts of a container."""
    kind = type(value)
    wire: Wire = {"k": kind.__name__}
    if kind in (bool, int):
        wire["n"] = format(value, "x")
    elif kind is float:
        wire["n"] = struct.pack(">d", value).hex()
    elif kind is str:
        wire.update({"a": value} if value.isascii() else {"c": list(map(ord, value))})
    elif kind is bytes:
        wire["c"] = list(value)
    elif kind in _PARTS:
        wire["i"] = [(encode_part or to_wire)(part) for part in _PARTS[kind](value)]
    elif value is not None and value is not ...:
        raise NotPlainError(kind.__name__)
    return wire


def from_wire(wire: Wire, decode_part: Callable[[Wire], Any] | None = None) -> Any:
    """Decode a value. A caller that has more kinds of value gives its own function for the parts of a container."""
    kind = wire["k"]
    if kind == "bool":
        return bool(int(wire["n"], 16))
    if kind == "int":
        return int(wire["n"], 16)
    if kind == "float":
        return struct.unpack(">d", int(wire["n"], 16).to_bytes(8, "big"))[0]
    if kind == "str":
        return wire.get("a") or "".join(map(chr, wire.get("c", ())))
    if kind == "bytes":
        return bytes(wire.get("c", ()))
    return _BUILD[kind]([(decode_part or from_wire)(part) for part in wire.get("i", ())])


def _members(members: Any) -> Any:
    """Sort a set of strings, whose own order changes from one process to the next. Others keep theirs."""
    return sorted(members) if all(type(member) is str for member in members) else members


_PARTS: dict[type, Callable[[Any], Any]] = {
    tuple: iter,
    list: iter,
    set: _members,
    frozenset: _members,
    dict: lambda value: [part for item in value.items() for part in item],
    range: lambda value: (value.start, value.stop, value.step),
    complex: lambda value: (value.real, value.imag),
    re.Pattern: lambda value: (value.pattern, int(value.flags)),
}

_BUILD: dict[str, Callable[[list[Any]], Any]] = {
    "NoneType": lambda _: None,
    "ellipsis": lambda _: ...,
    "tuple": tuple,
    "list": list,
    "set": set,
    "frozenset": frozenset,
    "dict": lambda parts: dict(zip(parts[::2], parts[1::2], strict=True)),
    "range": lambda parts: range(*parts),
    "complex": lambda parts: complex(*parts),
    "Pattern": lambda parts: re.compile(*parts),
}
