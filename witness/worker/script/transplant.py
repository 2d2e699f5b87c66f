"""Run a trial with the old version's def in place of the new one's, to tell what the def's own edit does."""

import functools
import gc
import sys
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

from .target import Target

MOST_LAYERS = 6  # of decorators, their cells and their attributes


def run(target: Target, source: str, trial: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """The source holds the def, within its class if it has one."""
    function, code = _function(target), _compiled(target, source)
    if function is None or code is None or code.co_freevars != function.__code__.co_freevars:
        return {"status": "skipped"}
    own, function.__code__ = function.__code__, code
    try:
        return trial()
    finally:
        function.__code__ = own


@functools.cache
def _compiled(target: Target, source: str) -> CodeType | None:
    name = target.qualname.rpartition(".")[2]
    found = (code for code in _within(compile(source, target.file, "exec")) if code.co_name == name)
    code = next(found, None)
    return code and code.replace(co_qualname=target.qualname, co_firstlineno=target.first_line)


def _within(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _within(constant)


@functools.cache
def _function(target: Target) -> FunctionType | None:
    """Find the function that runs the target's code, under whatever wraps it."""
    holder: object = sys.modules.get(target.home, target.module)
    *classes, name = target.qualname.split(".")
    for part in classes:
        holder = getattr(holder, part, None)
    layer = [value for key, value in getattr(holder, "__dict__", {}).items() if key.endswith(name)]
    for _ in range(MOST_LAYERS):
        for value in layer:
            if type(value) is FunctionType and target.is_target(value.__code__):
                return value
        layer = [inner for value in layer[:100] for inner in _held(value)]
    return None


def _held(value: object) -> list[Any]:
    if type(value) is FunctionType:
        return [*(value.__closure__ or ()), *vars(value).values()]
    return [] if issubclass(type(value), (type, ModuleType)) else gc.get_referents(value)
