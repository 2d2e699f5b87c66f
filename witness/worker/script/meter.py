"""Count steps as docs/cost.md defines them. A function starts to count when counted code first calls it.

What has no price counts as nothing, so a count is never above the true one.
"""

import ast
import builtins
import collections
import contextlib
import copy
import functools
import operator
import sys
import types
from collections.abc import Callable
from typing import Any

from .catalog import Catalog, codes, plain_functions
from .counting import METER, Counting
from .target import Target, parsed

SEQUENCES = frozenset({list, tuple, str, bytes, bytearray})
SEARCHED = SEQUENCES | {collections.deque, type({}.values())}
MAPPINGS = frozenset({dict, collections.defaultdict, collections.Counter, collections.OrderedDict})
SIZED = SEARCHED | MAPPINGS | {set, frozenset, range, type({}.keys()), type({}.items())}
PLAIN = frozenset({int, float, str, bytes, bool, type(None)})  # whose comparison runs none of the project's code
SEE_FRAMES = frozenset({"locals", "vars", "globals", "dir", "eval", "exec", "type", "_getframe", "warn"})
RELATIONS = {
    "Eq": operator.eq,
    "NotEq": operator.ne,
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
}


def size(value: Any) -> int:
    try:
        return len(value) if type(value) in SIZED else 0
    except OverflowError:  # a range
        return sys.maxsize


def _name(function: Any) -> tuple[str, tuple[Any, ...]]:
    """Return a builtin's name among the prices, and its receiver if it has one."""
    owner, name = getattr(function, "__self__", None), function.__name__
    if owner is None or type(owner) is types.ModuleType:
        module = function.__module__
        return (name if module == "builtins" else f"{module}.{name}"), ()
    return f"{'dict' if type(owner) in MAPPINGS else type(owner).__name__}.{name}", (owner,)


def _passed(name: str, operands: tuple[Any, ...], result: Any, most: int) -> int:
    """Return how many items a call that may stop early has surely passed over."""
    match name.rpartition(".")[2]:
        case "any" | "all":
            return most if result is (name == "all") else 0
        case "index" | "find" if len(operands) == 2:
            return most if result < 0 else int(result)
        case "pop" | "insert" if type(operands[1]) is int and operands[1] >= 0:
            return max(most - operands[1], 0)
    return 0


class Meter:
    """What counted code calls.

    Beside the count it keeps what is sure, which leaves out the items that a builtin may not have needed. If it is
    generous, it also keeps an allowance for operations without a price: the items of their operands and results,
    and the values of their ints.
    """

    def __init__(
        self, target: Target, prices: dict[str, str], generous: bool = False, paused: Callable[[], bool] = bool
    ) -> None:
        self.target, self.prices, self.generous, self.paused = target, prices, generous, paused
        self.count = self.sure = self.allowance = 0
        self.met: set[types.CodeType] = set()
        self.catalogs: dict[types.ModuleType, Catalog] = {}
        setattr(builtins, METER, self)

    def add(self, count: int, sure: int) -> None:
        if not self.paused():
            self.count += count
            self.sure += sure

    def step(self) -> bool:
        self.add(1, 1)
        return True

    def made(self, value: Any) -> Any:
        if type(value) in SEQUENCES:
            self.add(len(value), len(value))
        return self.other(value)

    def other(self, value: Any) -> Any:
        if self.generous and hasattr(type(value), "__len__") and not self.target.owns(type(value)):
            with contextlib.suppress(Exception):  # an array with no dimension has no length
                self.allowance += len(value)
        return value

    def added(self, target: Any, value: Any) -> Any:
        if type(target) in (list, bytearray):
            self.add(size(value), size(value))
        elif type(target) in SEQUENCES:  # CPython can often extend a str in place
            self.add(len(target) + size(value), size(value) + (0 if type(target) is str else len(target)))
        return self.other(value)

    def compare(self, relation: str, left: Any, right: Any) -> Any:
        if type(left) in SIZED:
            self.add(min(size(left), size(right)), 0)
        return self.other(RELATIONS[relation](left, right))

    def contains(self, item: Any, container: Any) -> bool:
        if type(container) not in SEARCHED:
            return item in (container if type(container) in SIZED else self.other(container))
        most = len(container)
        self.add(most, 0)
        found = item in container
        if not found:
            self.add(0, most)
        elif self.generous and type(container) in (list, tuple) and {type(item), *map(type, container)} <= PLAIN:
            self.add(0, container.index(item))
        return found

    def callee(self, function: Any) -> Any:
        """Return what to call in place of a function."""
        kind = type(function)
        if kind is types.BuiltinFunctionType or kind is type and not self.target.owns(function):
            name, receiver = _name(function)
            if self.generous and name in ("map", "filter", "zip", "enumerate", "reversed", "iter"):
                return functools.partial(self._call, function, "", ())  # a builtin may drain it unseen
            is_priced = self.prices.get(name) or f"{name}/2" in self.prices
            is_unknown = self.generous and name not in self.prices and function.__name__ not in SEE_FRAMES
            return functools.partial(self._call, function, name, receiver) if is_priced or is_unknown else function
        plain = function.__func__ if kind is types.MethodType else function
        if type(plain) is not types.FunctionType or plain.__code__ not in self.met:
            self.include(vars(function).get("__init__") if issubclass(kind, type) else plain)
        is_counted = type(plain) is types.FunctionType and METER in plain.__code__.co_names
        return functools.partial(self._call, function, "", ()) if self.generous and not is_counted else function

    def _call(self, function: Any, name: str, receiver: tuple[Any, ...], /, *args: Any, **keywords: Any) -> Any:
        operands = receiver + args
        price = self.prices.get(f"{name}/{len(operands)}", self.prices.get(name))
        if price is None:
            numbers = () if isinstance(function, type) else [abs(one) for one in operands if type(one) is int]
            self.allowance += sum(numbers)
            for operand in (*operands, *keywords.values()):
                self.other(operand)
            return self.other(function(*args, **keywords))
        most = sum(size(operand) for at, operand in enumerate(operands[:2]) if str(at) in price)
        self.add(most, 0)
        result = function(*args, **keywords)
        self.add(0, _passed(name, operands, result, most) if "?" in price else most)
        for value in (*operands[len(receiver) :], result) if price else ():  # an iterator has no size, nor an array
            self.other(value)
        return self.made(result) if "r" in price else result

    def include(self, value: Any) -> None:
        """Have the project's functions behind a callable count, with the others of their class."""
        for function in plain_functions(value):
            code = function.__code__
            if code not in self.met and METER not in code.co_names and code.co_filename.startswith(self.target.project):
                tracer = sys.gettrace()
                sys.settrace(None)
                try:
                    self._recompile(function)
                finally:
                    sys.settrace(tracer)
            self.met |= {code, function.__code__}

    def _recompile(self, function: types.FunctionType) -> None:
        file, line = function.__code__.co_filename, function.__code__.co_firstlineno
        module = sys.modules.get(function.__globals__.get("__name__", ""))
        body = parsed(file).body
        statement = next((s for s in body if line <= (s.end_lineno or 0)), None)
        if not module or not statement:
            return
        if module not in self.catalogs:
            self.catalogs[module] = Catalog(self.target, [module])
        futures = [s for s in body if isinstance(s, ast.ImportFrom) and s.module == "__future__"]
        tree = ast.fix_missing_locations(ast.Module([*futures, Counting().visit(copy.deepcopy(statement))], []))
        counted = {_key(code): code for code in codes(compile(tree, file, "exec", dont_inherit=True))}
        for other in [function, *(found.function for found in self.catalogs[module].functions.values())]:
            code = other.__code__
            if code.co_name != "<lambda>" and METER not in code.co_names and _key(code) in counted:
                other.__code__ = counted[_key(code)]


def _key(code: types.CodeType) -> tuple[object, ...]:
    return code.co_filename, code.co_qualname, code.co_firstlineno, code.co_freevars
