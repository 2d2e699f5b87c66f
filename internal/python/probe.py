"""What the evaluator of module constants may call: guarded operators, and facts about the standard library.

A guard raises where a result could be huge, or could depend on the order of a set.
"""

import builtins
import functools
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


def group_names(pattern: re.Pattern[str]) -> list[str]:
    names = {number: name for name, number in pattern.groupindex.items()}
    return [names.get(number, "") for number in range(pattern.groups + 1)]


def regex_tree(pattern: re.Pattern[str]) -> tuple[Any, ...]:
    """Return re's own parse of a pattern, as tuples that start with their kind. internal/regex reads it."""
    parser = importlib.import_module("re._parser")
    lines = pattern.flags & re.MULTILINE
    anchors = {
        "AT_BEGINNING": ("line start" if lines else "start",),
        "AT_BEGINNING_STRING": ("start",),
        "AT_END": ("line end" if lines else "last line end",),
        "AT_END_STRING": ("end",),
        "AT_BOUNDARY": ("boundary", named(parser.parse(r"\w")[0])),
    }

    def sequence(items: Any) -> tuple[Any, ...]:
        return "sequence", *(node(*item) for item in items)

    def node(operator: Any, operand: Any) -> tuple[Any, ...]:
        match operator.name:
            case "LITERAL" | "NOT_LITERAL" | "ANY" | "IN":
                return "set", named((operator, operand))
            case "BRANCH":
                return "branch", *map(sequence, operand[1])
            case "SUBPATTERN" if not operand[1] and not operand[2]:  # it sets no flags
                return sequence(operand[3]) if operand[0] is None else ("group", operand[0], sequence(operand[3]))
            case "MAX_REPEAT" | "MIN_REPEAT":
                most = -1 if operand[1] is parser.MAXREPEAT else operand[1]
                return "greedy" if operator.name == "MAX_REPEAT" else "lazy", operand[0], most, sequence(operand[2])
            case "AT" if operand.name in anchors:
                return anchors[operand.name]
        return ("unknown",)

    return "group", 0, sequence(parser.parse(pattern.pattern, pattern.flags))


def named(part: Any) -> Any:
    """Put its name in place of each of re's constants."""
    return tuple(map(named, part)) if isinstance(part, (tuple, list)) else getattr(part, "name", part)


def regex_members(item: tuple[Any, ...], flags: int) -> list[int]:
    """Return the code points at which a set of regex_tree starts or stops matching, by trying it on every one."""
    parser, compiler = importlib.import_module("re._parser"), importlib.import_module("re._compiler")
    if item[0] == "LITERAL" and not flags & re.IGNORECASE:
        return [item[1], item[1] + 1]

    def restored(part: Any) -> Any:
        if isinstance(part, tuple):
            return tuple(map(restored, part))
        return getattr(parser, part) if isinstance(part, str) else part

    state = parser.State()
    state.flags = flags
    run = parser.MAX_REPEAT, (1, parser.MAXREPEAT, parser.SubPattern(state, [restored(item)]))
    runs = compiler.compile(parser.SubPattern(state, [run])).finditer(every_character())
    return [place for found in runs for place in found.span()]


@functools.cache
def every_character() -> str:
    return "".join(map(chr, range(sys.maxunicode + 1)))


def signature(dotted: str) -> str:
    """Return a def with the parameters of a library's function or class, if it is written in Python and they are plain.

    A default that is no simple constant is given as an ellipsis. A parameter with two stars is left out.
    """
    value: Any = find(dotted)[1]
    is_class = type(value) is type and not any("__new__" in vars(base) for base in value.__mro__[:-1])
    function = value.__init__ if is_class else value
    require(isinstance(function, types.FunctionType))
    code, given = function.__code__, function.__defaults__ or ()
    names, count = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount], code.co_argcount
    defaults = dict(zip(names[count - len(given) : count], given, strict=True)) | (function.__kwdefaults__ or {})
    has_star = code.co_flags & 4  # inspect.CO_VARARGS
    require(not has_star and not code.co_posonlyargcount and defaults.keys() >= set(names[count:]))
    spelled = {name: ascii(v) if type(v) in (str, int, bool, type(None)) else "..." for name, v in defaults.items()}
    params = [f"{name}: Any = {spelled[name]}" if name in spelled else f"{name}: Any" for name in names]
    if code.co_kwonlyargcount:
        params.insert(count, "*")
    return f"def signature({', '.join(params[is_class:])}): ..."
