"""What the evaluator of module constants may call: guarded operators, and facts about the standard library.

A guard raises where a result could be huge, or could depend on the order of a set.
"""

import builtins
import importlib
import re
import sys
import types
from typing import Any

MOST_ITEMS = 1 << 16
NEVER_IMPORTED = {"antigravity", "this", "idlelib", "turtledemo", "test", "__main__", "__hello__", "__phello__"}
SCALARS = (str, bytes, int, float, bool, type(None))


def require(condition: bool) -> None:
    """Refuse to compute a value. The helper reports a MemoryError as "no value", and not as the result."""
    if not condition:
        raise MemoryError


def size(value: Any) -> int:
    if isinstance(value, (tuple, list, set, frozenset)):
        return 1 + sum(map(size, value))
    if isinstance(value, dict):
        return size(list(value.items()))
    if isinstance(value, int):
        return 1 + value.bit_length() // 8
    return 1 + len(value) if isinstance(value, (str, bytes, range)) else 1


def small(value: Any) -> Any:
    require(size(value) <= MOST_ITEMS)
    return value


def ordered(value: Any) -> Any:
    require(not isinstance(value, (set, frozenset)))
    return value


def scalar(value: Any) -> Any:
    require(type(value) in SCALARS)
    return value


def times(left: Any, right: Any) -> Any:
    for sequence, count in ((left, right), (right, left)):
        if isinstance(sequence, (str, bytes, tuple, list)):
            require(size(sequence) * count <= MOST_ITEMS)
    return small(left * right)


def power(left: Any, right: Any) -> Any:
    require(size(left) * abs(right) <= MOST_ITEMS)
    return left**right


def shift(left: Any, right: Any) -> Any:
    require(right <= MOST_ITEMS)
    return left << right


def modulo(left: Any, right: Any) -> Any:
    if isinstance(left, (str, bytes)):
        # A width such as %9999d or %*d could make a huge string.
        require(not re.search(r"%[^a-zA-Z%]*(\d{4}|\*)", str(left)))
        for item in right if isinstance(right, tuple) else (right,):
            scalar(item)
    return left % right


def replace(text: Any, old: Any, new: Any) -> Any:
    require(len(text) * len(new) <= MOST_ITEMS)
    return text.replace(old, new)


def join(separator: Any, parts: Any) -> Any:
    parts = small(list(ordered(parts)))
    require(len(separator) * len(parts) <= MOST_ITEMS)
    return separator.join(parts)


def find(dotted: str) -> tuple[object, object]:
    """Return what a dotted name of the standard library means, and the object that holds it."""
    top, *rest = dotted.split(".")
    require(top in sys.stdlib_module_names and NEVER_IMPORTED.isdisjoint((top, *rest)))
    owner: object = builtins
    value: object = importlib.import_module(top)
    for name in rest:
        if isinstance(value, types.ModuleType) and not hasattr(value, name):
            importlib.import_module(f"{value.__name__}.{name}")
        owner, value = value, getattr(value, name)
    return owner, value


def describe(dotted: str) -> tuple[str, list[str], list[str]]:
    """Return a name's kind; for a class, its bases in order and its attributes; for a module, what * imports."""
    try:
        owner, value = find(dotted)
    except (ImportError, AttributeError):
        return "missing", [], []
    if isinstance(value, types.ModuleType):
        path = getattr(owner, "__path__", None)
        kind = "submodule" if path is not None and value.__name__ == dotted else "module"
        return kind, [], list(getattr(value, "__all__", [name for name in vars(value) if not name.startswith("_")]))
    if isinstance(value, type):
        kind = "class" if type(value).__name__ in ("type", "ABCMeta") else "metaclassed"
        return kind, [f"{base.__module__}.{base.__qualname__}" for base in value.__mro__], dir(value)
    if not isinstance(owner, (types.ModuleType, type)):
        return "data", [], []
    return "function" if callable(value) else "data", [], []


def exception_lineage(dotted: str) -> list[str]:
    """Return the names of an exception class and its ancestors, or none if two classes could share one of them."""
    value = find(dotted)[1]
    if not isinstance(value, type) or type(value) is not type or not issubclass(value, BaseException):
        return []
    names = {f"{base.__module__}.{base.__qualname__}": base for base in value.__mro__[:-1]}
    return list(names) if all(find(name)[1] is base for name, base in names.items()) else []
