"""Spell out values, so that two runs can be compared as text."""

import enum
import itertools
import re
import types
from collections import deque
from collections.abc import Iterator
from typing import Any

MOST_PARTS = 3000
MOST_DEPTH = 30
MOST_DRAINED = 20
ADDRESS = re.compile(r"0x[0-9a-f]{8,}")
NAMED = (type, types.FunctionType, types.BuiltinFunctionType, types.ModuleType)


class Mock:
    """An object that the test made up. Showing it records nothing."""

    _label: str


class Description:
    """Values with their exact types. A mutable object that was shown before is #N, counted from 0."""

    def __init__(self, *, drain: bool = False) -> None:
        self.drain = drain
        self._seen: dict[int, tuple[int, object]] = {}
        self._parts = 0

    def of(self, value: Any, depth: int = 0) -> str:
        kind = type(value)
        self._parts += 1
        if self._parts > MOST_PARTS or depth > MOST_DEPTH:
            return "..."
        if kind is int:
            return repr(value) if value.bit_length() < 1000 else hex(value)
        if kind is str:
            return ADDRESS.sub("0x", ascii(value)) if " at 0x" in value else ascii(value)
        if value is None or kind in (bool, float, complex, bytes, range, re.Pattern, re.Match):
            return ascii(value)
        if issubclass(kind, Mock):
            return str(value._label)
        if issubclass(kind, NAMED):
            return f"<{getattr(value, '__qualname__', value.__name__)}>"
        if issubclass(kind, enum.Enum):
            return f"{kind.__qualname__}.{value._name_}"
        if not is_immutable(value):
            if id(value) in self._seen:
                return f"#{self._seen[id(value)][0]}"
            self._seen[id(value)] = len(self._seen), value
        parts = ", ".join(self._contents(value, depth + 1))
        if kind is tuple:
            return f"({parts},)" if len(value) == 1 else f"({parts})"
        if kind is list:
            return f"[{parts}]"
        return f"{{{parts}}}" if kind is dict else f"{kind.__qualname__}({parts})"

    def _contents(self, value: Any, depth: int) -> Iterator[str]:
        kind = type(value)
        if issubclass(kind, dict):
            yield from (f"{self.of(key, depth)}: {self.of(item, depth)}" for key, item in list(dict.items(value)))
        elif issubclass(kind, (set, frozenset)):
            yield from sorted(Description().of(item, depth) for item in value)
        elif issubclass(kind, (list, tuple, deque, type({}.keys()), type({}.values()), type({}.items()))):
            yield from (self.of(item, depth) for item in list(value))
        elif issubclass(kind, BaseException):
            yield from (self.of(arg, depth) for arg in value.args if not _is_message(value, arg))
        elif kind is slice:
            yield from (self.of(bound, depth) for bound in (value.start, value.stop, value.step))
        elif issubclass(kind, Iterator) and self.drain and kind.__module__ in ("builtins", "itertools"):
            yield from self._drained(value, depth)
        else:
            yield from (ascii(base.__repr__(value)) for base in (int, float, str, bytes) if issubclass(kind, base))
            if kind is bytearray or kind.__module__ in ("datetime", "decimal"):
                yield ascii(str(value))
        yield from (f"{name}={self.of(held, depth)}" for name, held in fields(value).items())

    def _drained(self, iterator: Iterator[Any], depth: int) -> Iterator[str]:
        try:
            for item in itertools.islice(iterator, MOST_DRAINED):
                yield self.of(item, depth)
        except Exception as error:
            yield f"raises {self.of(error, depth)}"


def _is_message(error: BaseException, arg: object) -> bool:
    """Tell an exception's message, which is not compared, from data such as the key of a KeyError."""
    if type(arg) is not str or isinstance(error, (SystemExit, StopIteration, StopAsyncIteration)):
        return False
    return not isinstance(error, KeyError) or " " in arg


def is_immutable(value: Any) -> bool:
    """Report whether the object's identity does not count."""
    kind = type(value)
    frozen = getattr(vars(kind).get("__dataclass_params__"), "frozen", False)
    return frozen or issubclass(kind, (tuple, frozenset, slice, range))


def fields(value: object) -> dict[str, Any]:
    """Return an object's own attributes, without running its code."""
    found: dict[str, Any] = {}
    for kind in type(value).__mro__:
        for name, slot in vars(kind).items() if "__slots__" in vars(kind) else ():
            if isinstance(slot, types.MemberDescriptorType):
                try:
                    found[name] = slot.__get__(value)
                except AttributeError:
                    pass  # the slot is empty
    if type(value).__dictoffset__:
        found.update(object.__getattribute__(value, "__dict__"))
    return found
