"""Models of the builtins that work on any object."""

from typing import Any

from intrinsics import Frozen, Word, model


@model("getattr")
def attribute_or(owner: Any, name: Word, default: Any, /) -> Any:
    try:
        return getattr(owner, name)
    except AttributeError:
        return default


@model("hasattr")
def has_attribute(owner: Any, name: Word, /) -> Any:
    try:
        getattr(owner, name)
    except AttributeError:
        return False
    return True


@model("callable")
def can_be_called(_value: Frozen, /) -> Any:
    return False


@model("bool")
def false() -> Any:
    return False


@model("operator.add")
def added(a: Any, b: Any, /) -> Any:
    return a + b


@model("operator.mul")
def times(a: Any, b: Any, /) -> Any:
    return a * b
