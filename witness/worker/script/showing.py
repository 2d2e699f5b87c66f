"""Show a value as text that repeats from run to run. A reproducing test that cannot be plain copies show()."""

import enum
import itertools
import re
from collections.abc import Iterator


def show(value: object, depth: int = 0) -> str:
    """Return a repr that has exact types, and neither addresses, hash order nor exception messages."""
    name = type(value).__qualname__
    if depth > 20 or isinstance(value, BaseException):
        return f"{name}(...)"
    if isinstance(value, enum.Enum):
        return f"{name}.{value.name}"
    if isinstance(value, dict):
        text = "{" + ", ".join(f"{show(key, depth + 1)}: {show(item, depth + 1)}" for key, item in value.items()) + "}"
    elif isinstance(value, list):
        text = "[" + ", ".join(show(item, depth + 1) for item in value) + "]"
    elif isinstance(value, tuple) and isinstance(fields := getattr(type(value), "_fields", None), tuple):
        named = (f"{field}={show(item, depth + 1)}" for field, item in zip(fields, value, strict=False))
        text = ", ".join(named)
    elif isinstance(value, tuple):
        text = "(" + ", ".join(show(item, depth + 1) for item in value) + (",)" if len(value) == 1 else ")")
    elif isinstance(value, (set, frozenset)):
        text = "{" + ", ".join(sorted(show(item, depth + 1) for item in value)) + "}" if value else "set()"
    elif isinstance(value, Iterator):
        items = []
        try:
            for item in itertools.islice(value, 1000):
                items.append(show(item, depth + 1))
        except Exception as error:
            items.append(f"raises {type(error).__qualname__}")
        return f"<iterator: {', '.join(items)}>"
    elif type(value).__repr__ is object.__repr__:
        return f"<{name} object>"
    elif type(value) is int and value.bit_length() > 10_000:
        return hex(value)
    else:
        text = re.sub(r" at 0x[0-9a-f]+", "", repr(value))
        if not isinstance(value, (str, bytes, int, float)):
            return text
    return text if type(value) in (dict, list, tuple, set, str, bytes, bool, int, float) else f"{name}({text})"
