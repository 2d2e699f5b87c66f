"""Show a value briefly, without running any code of its class or changing it."""

import collections
import enum
import itertools
import sys
import types
from collections.abc import Iterable
from typing import Any

MOST_ITEMS = 8
MOST_CHARACTERS = 60
MOST_DEPTH = 3

SCALARS = (bool, int, float, complex, str, bytes, bytearray, range, type(None), type(...))
BRACKETS: dict[Any, str] = {list: "[]", tuple: "()", set: "{}", frozenset: "{}", collections.deque: "[]"}
# The repr of exactly these classes shows only numbers.
LIBRARY = (("decimal", "Decimal"), ("fractions", "Fraction"), ("datetime", "date"), ("datetime", "timedelta"))


def _of_class(cls: type, name: str) -> Any:
    """Read an attribute that every class has, whatever its metaclass says."""
    return vars(type)[name].__get__(cls)


def attributes(value: object) -> dict[str, Any]:
    """Return what an instance of a class that is written in Python holds, in its slots and in its dict."""
    found: dict[str, Any] = {}
    for cls in _of_class(type(value), "__mro__"):
        members = _of_class(cls, "__dict__")
        if cls is type or cls is enum.Enum:
            return {}
        for name, member in members.items() if "__module__" in members else ():
            if name == "__dict__" and type(member) is types.GetSetDescriptorType:
                found |= {key: item for key, item in dict.items(member.__get__(value)) if type(key) is str}
            elif type(member) is types.MemberDescriptorType:
                try:
                    found[name] = member.__get__(value)
                except (AttributeError, TypeError):  # a slot that is not set
                    continue
    return found


def glimpse(value: Any, depth: int = 0) -> str:
    cls = type(value)
    name: str = _of_class(cls, "__name__")
    if issubclass(cls, enum.Enum):
        return f"{name}.{vars(enum.Enum)['__dict__'].__get__(value).get('_name_')}"
    for base in _of_class(cls, "__mro__"):
        if any(base is builtin for builtin in (*SCALARS, *BRACKETS, dict)):
            text = _builtin(value, base, depth)
            return text if cls is base and name not in ("deque", "frozenset") else f"{name}({text})"
    if any(cls is getattr(sys.modules.get(module), own, None) for module, own in LIBRARY):
        return _clipped(repr(value))
    if issubclass(cls, type):
        return str(_of_class(value, "__name__"))
    held = attributes(value).items()
    if not held:
        return f"<{name}>"
    return f"{name}({_listed((f'{key}={glimpse(item, depth + 1)}' for key, item in held), len(held), depth)})"


def _builtin(value: Any, base: Any, depth: int) -> str:
    if base is dict:
        pairs = (f"{glimpse(key, depth + 1)}: {glimpse(item, depth + 1)}" for key, item in dict.items(value))
        return "{" + _listed(pairs, dict.__len__(value), depth) + "}"
    if base in BRACKETS:
        size, items = base.__len__(value), (glimpse(item, depth + 1) for item in base.__iter__(value))
        if BRACKETS[base] == "{}" and not size:
            return "set()" if type(value) is set else ""
        shown = _listed(sorted(items) if BRACKETS[base] == "{}" and depth < MOST_DEPTH else items, size, depth)
        return BRACKETS[base][0] + shown + "," * (base is tuple and size == 1) + BRACKETS[base][1]
    if base is int and (bits := int.bit_length(value)) > 3 * MOST_CHARACTERS:
        return f"<{'a negative' if int.__lt__(value, 0) else 'an'} int of {bits} bits>"
    return _clipped(base.__repr__(value))


def _listed(items: Iterable[str], size: int, depth: int) -> str:
    shown: list[str] = []
    for item in itertools.islice(items, MOST_ITEMS if depth < MOST_DEPTH else 0):
        if sum(map(len, shown)) > MOST_CHARACTERS:
            break
        shown.append(item)
    return ", ".join(shown + [f"… {size - len(shown)} more"] * (size > len(shown)))


def _clipped(text: str) -> str:
    return text if len(text) <= MOST_CHARACTERS else text[:MOST_CHARACTERS] + "…"
