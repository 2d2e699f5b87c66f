"""Perform the expressions that name the IR's opaque operations. Those with an underscore are defined here."""

import builtins
import contextlib
import functools
import importlib
import math
import operator
import os
import re
import sys
import types
from collections.abc import Callable, Generator
from typing import Any

from .describe import is_immutable
from .names import Names, SkipError
from .outside import Outside

MODULES = {"math": math, "operator": operator, "os": os, "re": re, "types": types}
SUSPENSIONS = {"yield a0": "_yield(a0)", "yield from a0": "_yield_from(a0)", "a0 is a1": "_is(a0, a1)"}


class Operations:
    """The helpers of one run."""

    def __init__(self, names: Names, outside: Outside) -> None:
        self.names, self.outside = names, outside
        self.doubt = ""  # why a difference might not be the translation's fault

    def perform(self, expression: str, args: list[Any]) -> Any:
        expression, _, handled = expression.partition(" # while handling a")
        expression = re.sub(r"^await (\S+)", r"_await(\1)", SUSPENSIONS.get(expression, expression))
        maker, needed = _compile(expression, len(args), self.names.module)
        operation = maker(*(self._lookup(name) for name in needed))
        if not handled:
            return operation(*args)
        try:
            raise args[int(handled)]
        except BaseException:
            return operation(*args)

    def _lookup(self, name: str) -> Any:
        return getattr(self, name) if name in vars(Operations) else MODULES.get(name) or vars(builtins)[name]

    def _yield(self, value: object) -> Any:
        return self.outside.suspend("yield", value)

    def _yield_from(self, source: Any) -> Any:
        def delegate() -> Generator[Any, Any, Any]:
            try:
                return False, (yield from source)
            except StopIteration as stop:  # leaving here, it would become a RuntimeError too early
                return True, stop

        return _outcome(*self.outside.drive(delegate()))

    def _await(self, source: Any) -> Any:
        async def delegate() -> Any:
            try:
                return False, await source
            except StopIteration as stop:
                return True, stop

        return _outcome(*self.outside.drive(delegate(), "await"))

    def _is(self, a: Any, b: Any) -> bool:
        uncached_int = type(a) is int and not -5 <= a <= 256
        if type(a) in (float, str, bytes) or uncached_int or is_immutable(a):
            raise SkipError("it tests the identity of an immutable object")
        return a is b

    def _refill(self, container: Any, items: Any, table: Any = None) -> None:
        container.clear()
        if table is None:
            container.extend(items)
        else:
            container.update({key: table[key] for key in items})

    def _add_last(self, result: Any, added: tuple[Any, ...]) -> Any:
        if all(type(item) in (bool, int, float, complex) for item in added):
            return sum(added[1:], added[0])
        return result + added[-1]

    def _sort(self, items: tuple[Any, ...], key: Any, reverse: Any) -> tuple[tuple[Any, ...], BaseException | None]:
        ordered = list(items)
        try:
            ordered.sort(key=key, reverse=reverse)
        except SkipError:
            raise
        except BaseException as error:
            return tuple(ordered), error
        return tuple(ordered), None

    def _sort_by(self, items: tuple[Any, ...], keys: tuple[Any, ...], reverse: Any) -> tuple[Any, ...]:
        return tuple(items[i] for i in sorted(range(len(items)), key=keys.__getitem__, reverse=reverse))

    def _table(self, container: Any) -> dict[Any, Any]:
        return dict(container) if isinstance(container, dict) else dict.fromkeys(container or ())

    def _set(self, history: tuple[Any, ...], table: dict[Any, Any]) -> set[Any]:
        if history[0] == "by add" and len(history) == 1 + len(table):
            return set(history[1:])
        if len(table) > 1:
            self.doubt = "it may depend on the order of a set"
        return set(table)

    def _enter(self, manager: Any, flavour: str = "") -> tuple[Any, Any]:
        enter, leave = (_special(manager, f"__{flavour}{name}__") for name in ("enter", "exit"))
        return enter(), leave

    def _exit(self, leave: Any, error: BaseException | None) -> Any:
        return leave(None, None, None) if error is None else leave(type(error), error, error.__traceback__)

    def _async_enter(self, manager: Any) -> tuple[Any, Any]:
        entering, leave = self._enter(manager, "a")
        return self._await(entering), leave

    def _async_exit(self, leave: Any, error: BaseException | None) -> Any:
        return self._await(self._exit(leave, error))

    def _unpack(self, source: Any, count: int, *, star: bool) -> tuple[Any, ...]:
        if star:
            *items, = iter(source)
            return tuple(items)
        targets = "".join(f"t{i}, " for i in range(count))
        scope = {"source": source}
        exec(f"({targets}) = source; items = ({targets})", scope)
        return tuple(scope["items"])

    def _match(self, subject: Any, pattern: str, count: int, **names: Any) -> tuple[Any, ...] | None:
        """Return what a pattern captures in t0, t1 and so on, if it matches."""
        scope: dict[str, Any] = {"subject": subject, "items": None, "given": types.SimpleNamespace(**names)}
        captured = "".join(f"t{i}, " for i in range(count))
        exec(f"match subject:\n case {pattern}: items = ({captured})", scope)
        items: tuple[Any, ...] | None = scope["items"]
        return items

    def _is_sequence(self, subject: Any) -> bool:
        return self._match(subject, "[*_]", 0) is not None

    def _is_mapping(self, subject: Any) -> bool:
        return self._match(subject, "{}", 0) is not None

    def _match_keys(self, subject: Any, keys: tuple[Any, ...]) -> tuple[Any, ...] | None:
        absent, items = object(), list[Any]()
        for at, key in enumerate(keys):
            if key in set(keys[:at]):
                raise ValueError(key)
            items.append(subject.get(key, absent))
            if items[-1] is absent:
                return None
        return tuple(items)

    def _match_class(self, subject: Any, wanted: Any, count: int, names: str) -> tuple[Any, ...] | None:
        keywords = [""] * count + [f"{name}=" for name in names.split()]
        parts = ", ".join(f"{keyword}t{i}" for i, keyword in enumerate(keywords))
        return self._match(subject, f"given.wanted({parts})", len(keywords), wanted=wanted)

    def _catches(self, error: BaseException | None, classes: Any) -> bool:
        try:
            raise BaseException() if error is None else error
        except classes:
            return True
        except BaseException:
            return False

    def _suppress(self, classes: Any, error: BaseException) -> None:
        with contextlib.suppress(*classes):
            raise error

    def _caught(self, error: BaseException) -> BaseException:
        return error

    def _chain(self, error: BaseException, cause: Any) -> BaseException:
        error.__cause__ = None if cause is None else self._exception(cause)
        return error

    def _in_context(self, error: BaseException, handled: BaseException) -> BaseException:
        if error.__context__ is None and error is not handled:
            error.__context__ = handled
        return error

    def _exception(self, operand: Any) -> BaseException:
        made = operand() if isinstance(operand, type) and issubclass(operand, BaseException) else operand
        if not isinstance(made, BaseException):
            raise TypeError
        return made

    def _write(self, text: str) -> None:
        print(end=text)

    def _reraise(self) -> None:
        raise

    def _digit_limit(self) -> int:
        return int(10 ** sys.get_int_max_str_digits())

    def _global(self, key: str) -> "Global":
        place = self.names.subject["Objects"][key]
        return Global(vars(importlib.import_module(place["Module"])), place["Name"])

    def _cell(self, cell: types.CellType, _number: int) -> "Cell":
        return Cell(cell)

    def _import(self, importer: str, module: str, level: str, name: str, aliased: int) -> Any:
        if module or level not in ("", "0"):
            statement = f"from {'.' * int(level or 0)}{module} import {name} as bound"
        else:
            statement = f"import {name} as bound" if aliased else f"import {name}; bound = {name.partition('.')[0]}"
        scope: dict[str, Any] = {}
        exec(statement, vars(importlib.import_module(importer)), scope)
        return scope["bound"]


class Global:
    """A variable of a module."""

    def __init__(self, scope: dict[str, Any], name: str) -> None:
        self.scope, self.name = scope, name

    @property
    def value(self) -> Any:
        return self.scope[self.name] if self.name in self.scope else vars(builtins)[self.name]

    def set(self, value: object) -> None:
        self.scope[self.name] = value

    def delete(self) -> None:
        exec(f"del {self.name}", self.scope)


class Cell:
    """A variable that closures share."""

    def __init__(self, cell: types.CellType) -> None:
        self.cell = cell

    @property
    def value(self) -> Any:
        return self.cell.cell_contents

    def set(self, value: object) -> None:
        self.cell.cell_contents = value

    def delete(self) -> None:
        del self.cell.cell_contents


def _outcome(raised: bool, value: Any) -> Any:
    if raised:
        raise value
    return value


def _special(owner: object, name: str) -> Any:
    for kind in type(owner).__mro__:
        if name in vars(kind):
            found = vars(kind)[name]
            return found.__get__(owner, type(owner)) if hasattr(type(found), "__get__") else found
    raise TypeError(name)


@functools.cache
def _compile(expression: str, count: int, module: types.ModuleType) -> tuple[Callable[..., Any], list[str]]:
    """Compile an operation with the module's globals, since some builtins look at their caller's.

    The module may rebind a name such as len, so the names that the operation needs are passed in:

        def maker(len):
            def operation(a0):
                return len(a0)
            return operation
    """
    words = set(re.findall(r"(?<![\w.])[A-Za-z_]\w*", expression)) - {"None", "True", "False"}
    needed = sorted(w for w in words & {*vars(builtins), *MODULES, *vars(Operations)} if not w.startswith("__"))
    is_statement = re.match(r"del |a0\S* = ", expression)
    source = (
        f"def maker({', '.join(needed)}):\n"
        f" def operation({', '.join(f'a{i}' for i in range(count))}):\n"
        f"  {'' if is_statement else 'return '}{expression}\n"
        " return operation"
    )
    scope: dict[str, Any] = {}
    exec(source, vars(module), scope)
    return scope["maker"], needed
