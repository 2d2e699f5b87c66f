"""Make strings that a regular expression matches, or nearly: assertions are ignored."""

import importlib
import random
import re
import warnings
from typing import Any

CATEGORIES = {"DIGIT": "0179\u0663", "SPACE": "  \t\n\xa0", "WORD": "aZ1_\xe9"}
ANYTHING = "aaZ1 -_./\n\xe9"


def samples(pattern: re.Pattern[Any] | str, count: int) -> list[str | bytes]:
    source, flags = (pattern, 0) if isinstance(pattern, str) else (pattern.pattern, pattern.flags)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            parsed = importlib.import_module("re._parser").parse(source, flags)
    except (re.error, RecursionError, OverflowError):
        return []
    texts = dict.fromkeys(Sampler(seed).sequence(parsed)[:200] for seed in range(count))
    return [text if isinstance(source, str) else text.encode("latin-1", "replace") for text in texts]


class Sampler:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.plain = seed % 4 != 3  # most samples keep to ASCII
        self.groups: dict[int, str] = {}

    def sequence(self, items: Any) -> str:
        return "".join(self._item(str(operator), operand) for operator, operand in items)

    def _pick(self, characters: str) -> str:
        return self.random.choice([c for c in characters if c.isascii() or not self.plain] or "~")

    def _item(self, operator: str, operand: Any) -> str:
        match operator:
            case "LITERAL":
                return chr(operand)
            case "RANGE":
                return chr(self.random.choice([*operand, self.random.randint(*operand)]))
            case "CATEGORY":
                return self._pick(CATEGORIES.get(str(operand).removeprefix("CATEGORY_"), "a-."))
            case "ANY" | "NOT_LITERAL":
                return self._pick(ANYTHING)
            case "IN" if str(operand[0][0]) == "NEGATE":
                return self._pick("".join(c for c in ANYTHING if ord(c) not in [value for _, value in operand]))
            case "IN":
                return self.sequence([self.random.choice(operand)])
            case "BRANCH":
                return self.sequence(self.random.choice(operand[1]))
            case "SUBPATTERN":
                self.groups[operand[0]] = self.sequence(operand[3])
                return self.groups[operand[0]]
            case "ATOMIC_GROUP":
                return self.sequence(operand)
            case "GROUPREF":
                return self.groups.get(operand, "")
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                least, most, body = operand
                count = min(least + self.random.choice([0, 0, 1, 1, 2, most if most < 70 else 3]), most, 70)
                return "".join(self.sequence(body) for _ in range(count))
        return ""
