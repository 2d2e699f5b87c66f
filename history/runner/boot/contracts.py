"""Fit contract libraries to the search. One that is not installed gets decorators that do nothing."""

import abc
import builtins
import linecache
import sys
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


def reclaim_classes() -> None:
    """Give the subclass that deal.inv puts in a class's place that class's name and methods, so that it is found.

    Every attribute of its instances keeps its meaning.
    """
    mixin = getattr(sys.modules.get("deal._runtime._invariant"), "InvariantedClass", None)
    if mixin is None:
        return
    import inspect  # which deal has loaded

    pending = mixin.__subclasses__()
    while pending:
        cls = pending.pop(0)
        pending += cls.__subclasses__()
        if "_deal_invariants" in vars(cls):
            original = cls.__bases__[-1]
            cls.__module__, cls.__qualname__ = original.__module__, original.__qualname__
            for name, value in vars(original).items():
                if name not in ("__dict__", "__weakref__") and inspect.getattr_static(cls, name) is value:
                    setattr(cls, name, value)
