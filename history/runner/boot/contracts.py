"""Stand in for a contract library that is not installed. Its decorators do nothing: the script checks the clauses."""

import abc
import builtins
import linecache
import traceback
from collections.abc import Callable
from typing import Any

# The decorators that are called with their clauses, and those that may stand bare.
CALLED = "require requires ensure ensures snapshot".split()
NAGINI_MARKS = "Pure Opaque Inline Ghost Predicate ContractOnly".split()


def _called(*_: object, **__: object) -> Callable[[Any], Any]:
    return _bare


def _bare(function: Any = None, **_: object) -> Any:
    return _bare if function is None else function


def members(module: str, nagini_names: list[str]) -> dict[str, Any]:
    """Return what a module of a contract library holds, as far as that is known to do nothing but check."""
    if module == "icontract":
        classes = {"DBC": abc.ABC, "DBCMeta": abc.ABCMeta, "SLOW": False}
        return dict.fromkeys([*CALLED, "invariant"], _called) | classes
    if module == "deal":
        called = dict.fromkeys("pre post ensure inv raises reason has example".split(), _called)
        return called | dict.fromkeys("pure safe inherit".split(), _bare)
    if module == "nagini_contracts.contracts":
        return dict.fromkeys(NAGINI_MARKS, _bare) | {"__all__": nagini_names}
    return {}


def supply_decorator(error: BaseException) -> str | None:
    """Define the decorator that an error is about, if it is one that Touchstone reads from the source alone."""
    if not isinstance(error, NameError) or error.name not in CALLED:
        return None
    frame = traceback.extract_tb(error.__traceback__)[-1]
    if not linecache.getline(frame.filename, frame.lineno or 0).lstrip().startswith(f"@{error.name}("):
        return None
    setattr(builtins, error.name, _called)
    return f"a decorator {error.name} that does nothing"
