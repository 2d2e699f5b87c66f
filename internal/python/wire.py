"""Values of builtin types as JSON, in the form that package pyval reads and writes."""

import re
import struct
from collections.abc import Callable
from typing import Any

Wire = dict[str, Any]


class NotPlainError(Exception):
    """The value is not of an exact builtin type."""


def _not_plain(value: object) -> Wire:
    raise NotPlainError(type(value).__name__)


def to_wire(value: Any, other: Callable[[Any], Wire] = _not_plain) -> Wire:
    """Encode a value. `other` encodes what is not of an exact builtin type."""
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
        wire["i"] = [to_wire(part, other) for part in _PARTS[kind](value)]
    elif value is not None and value is not ...:
        return other(value)
    return wire


def from_wire(wire: Wire) -> Any:
    """Decode a value."""
    kind, codes = wire["k"], wire.get("c", ())
    if kind in ("bool", "int"):
        return (bool if kind == "bool" else int)(int(wire["n"], 16))
    if kind == "float":
        return struct.unpack(">d", int(wire["n"], 16).to_bytes(8, "big"))[0]
    if kind in ("str", "bytes"):
        return bytes(codes) if kind == "bytes" else "".join(map(chr, codes))
    return _BUILD[kind]([from_wire(part) for part in wire.get("i", ())])


_PARTS: dict[type, Callable[[Any], Any]] = {
    tuple: iter,
    list: iter,
    set: iter,
    frozenset: iter,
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
