"""Draw arguments from their domains."""

import ast
import enum
import math
import random
from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any

from .names import SkipError, find

INTS = (0, 1, -1, 2, 10, 16, 99, 100, 255, 256, -256, 0x10FFFF, 0x110000, 2**31, 2**53 + 1, 2**64, -(2**64), 10**400)
FLOATS = (0.0, -0.0, 1.0, -1.0, 0.5, 2.5, -2.5, 0.1, 3.0, 2.0**53, 1e308, 5e-324, math.inf, -math.inf, math.nan)
TEXTS = (
    *("", " ", "a", "b", "ab", "aba", "A b", " a\tb\n", "a,b,,c", ",", "0", "12", "-7", "+", "1.5", "1_0", "nan"),
    *("%s", "%d%%", "{}", "(a)|b", "[", "'", "\\", "\0", "ß", "İ", "é²", "\U0001f600", "\ud800"),
)
PLAIN = (
    *("None", "bool", "int", "int", "int", "str", "str", "float", "bytes"),
    *("list", "list", "tuple", "dict", "set"),
)
MOST_ATTEMPTS = 10
MOST_DEPTH = 3


def constants(code: CodeType) -> Iterator[Any]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from constants(constant)
        else:
            yield from constant if type(constant) is tuple else (constant,)


def plain(draw: random.Random) -> Any:
    """Return a small value of a builtin type."""
    return Inputs(draw, [], lambda: 0).make({"Kind": draw.choice(PLAIN)}, MOST_DEPTH - 1)


class Inputs:
    """The values of one call. They often repeat, and a mutable one is sometimes used twice."""

    def __init__(self, draw: random.Random, hints: list[Any], recorder: Callable[[], Any]) -> None:
        self.draw, self.recorder = draw, recorder
        self.hints = [h for h in hints if type(h) in (int, float) or type(h) in (str, bytes) and len(h) < 20]
        self.made: dict[str, list[Any]] = {}
        self.extreme_chance = draw.choice((0.0, 0.1, 0.5))
        self.mock_chance = draw.choice((0.0, 0.3, 0.9))
        self.usual_kind = draw.choice(("int", "int", "str", "list", ""))

    def make(self, domain: Any, depth: int = 0) -> Any:
        kind, parts = domain["Kind"], domain.get("Parts") or [{"Kind": "Any"}] * 2
        if domain.get("Literals"):
            return ast.literal_eval(self.draw.choice(domain["Literals"]))
        if kind == "union":
            return self.make(self.draw.choice(parts), depth)
        if kind in ("Any", "key"):
            return self._anything(kind == "key", depth)
        earlier = self.made.setdefault(repr(domain), [])
        if earlier and self.draw.random() < 0.2:
            return self.draw.choice(earlier)
        if kind in ("instance", "blank", "class"):
            value = self._instance(domain, depth)
        elif kind == "fixed":
            value = tuple(self.make(part, depth + 1) for part in domain.get("Parts") or ())
        elif kind in ("list", "tuple", "set", "frozenset", "dict"):
            value = self._container(kind, parts, depth)
        else:
            value = self._scalar(kind)
        earlier.append(value)
        return value

    def _anything(self, hashable: bool, depth: int) -> Any:
        if self.draw.random() < self.mock_chance / (1 + 2 * depth):
            return self.recorder()
        kind = self.usual_kind if self.usual_kind and self.draw.random() < 0.7 else self.draw.choice(PLAIN)
        if kind in ("list", "tuple", "dict", "set") and (hashable or depth >= MOST_DEPTH - 1):
            kind = "int"
        return self.make({"Kind": kind}, depth)

    def _scalar(self, kind: str) -> Any:
        draw = self.draw
        hints = [hint for hint in self.hints if type(hint).__name__ == kind]
        if hints and draw.random() < 0.25:
            return draw.choice(hints) + draw.choice((-1, 0, 0, 1)) if kind == "int" else draw.choice(hints)
        extreme = draw.random() < self.extreme_chance
        if kind == "int":
            return draw.choice(INTS) if extreme else draw.randint(-4, 6)
        if kind == "float":
            return draw.choice(FLOATS)
        if kind == "None":
            return None
        if kind == "bool":
            return draw.random() < 0.5
        if kind == "complex":
            return complex(draw.randint(0, 2), 1)
        text = draw.choice(TEXTS) if extreme else "".join(draw.choices("aab ,1", k=draw.choice((0, 1, 1, 2, 3, 5))))
        if kind == "str":
            return text
        octets = text.encode("utf-8", "surrogatepass")
        return octets if kind == "bytes" else bytearray(octets)

    def _container(self, kind: str, parts: list[Any], depth: int) -> Any:
        first = {"Kind": "key"} if parts[0]["Kind"] == "Any" and kind not in ("list", "tuple") else parts[0]
        items = [self.make(first, depth + 1) for _ in range(self.draw.choice((0, 1, 2, 2, 3, 4)))]
        try:
            if kind == "dict":
                return {key: self.make(parts[-1], depth + 1) for key in items}
            return {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}[kind](items)
        except TypeError:
            raise SkipError("a key of the annotated type cannot be hashed") from None

    def _instance(self, domain: Any, depth: int) -> Any:
        for _ in range(MOST_ATTEMPTS if domain.get("Classes") else 0):
            recipe = self.draw.choice(domain["Classes"])
            kind = find(recipe["Place"])
            try:
                if domain["Kind"] != "instance":
                    return kind if domain["Kind"] == "class" else kind.__new__(kind)
                if issubclass(kind, enum.Enum):
                    return self.draw.choice(list(kind))
                return call(kind, recipe["Params"], self.arguments(recipe["Params"], {}, depth + 1))
            except Exception:
                continue
        raise SkipError("no instance could be built by calling its class")

    def arguments(self, params: Any, defaults: dict[str, Any], depth: int = 0) -> list[Any]:
        values = []
        for param in params:
            use_default = param["Name"] in defaults and self.draw.random() < 0.25
            values.append(defaults[param["Name"]] if use_default else self.make(param["Domain"], depth))
        return values


def spread(params: Any, values: list[Any]) -> tuple[list[Any], dict[str, Any]]:
    """Return the positional and keyword arguments that give each parameter its value."""
    args: list[Any] = []
    keywords: dict[str, Any] = {}
    for param, value in zip(params, values, strict=True):
        if param["Passed"] == "":
            args.append(value)
        elif param["Passed"] == "*":
            args += value
        elif param["Passed"] == "**":
            keywords |= value
        else:
            keywords[param["Name"]] = value
    return args, keywords


def call(function: Any, params: Any, values: list[Any]) -> Any:
    args, keywords = spread(params, values)
    return function(*args, **keywords)
