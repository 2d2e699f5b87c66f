"""Models of the builtins that work on any object."""

from typing import Any

from intrinsics import Frozen, Word, callable_by_attribute, dynamic, model, typed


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


@model("callable")
def has_call(value: Any, /) -> Any:
    if not callable_by_attribute():
        return typed(True, dynamic("callable(a0)", value))
    return hasattr(value, "__call__")  # noqa: B004 - this is the other spelling


@model("bool")
def false() -> Any:
    return False


@model("operator.add")
def added(a: Any, b: Any, /) -> Any:
    return a + b


@model("operator.mul")
def times(a: Any, b: Any, /) -> Any:
    return a * b


@model("operator.sub")
def minus(a: Any, b: Any, /) -> Any:
    return a - b


@model("operator.neg")
def negated(a: Any, /) -> Any:
    return -a


@model("operator.and_")
def bits_of_both(a: Any, b: Any, /) -> Any:
    return a & b


@model("operator.or_")
def bits_of_either(a: Any, b: Any, /) -> Any:
    return a | b


@model("operator.xor")
def bits_of_one(a: Any, b: Any, /) -> Any:
    return a ^ b


@model("operator.eq")
def equals(a: Any, b: Any, /) -> Any:
    return a == b


@model("operator.ne")
def differs(a: Any, b: Any, /) -> Any:
    return a != b


@model("operator.lt")
def is_below(a: Any, b: Any, /) -> Any:
    return a < b


@model("operator.le")
def is_at_most(a: Any, b: Any, /) -> Any:
    return a <= b


@model("operator.gt")
def is_above(a: Any, b: Any, /) -> Any:
    return a > b


@model("operator.ge")
def is_at_least(a: Any, b: Any, /) -> Any:
    return a >= b


@model("operator.getitem")
def item_of(a: Any, b: Any, /) -> Any:
    return a[b]
