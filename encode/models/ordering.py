"""Models of min, max, sorted and sort."""

from typing import Any

from intrinsics import (
    Local, dynamic, fits, is_constant, items_of, library, like, model, part, refill, reordered, thorough, throw, total,
    typed,
)


@model("max")
def greatest(first: Any, second: Any, /, *others: Any) -> Any:
    best = first
    for item in (second,) + others:  # noqa: RUF005 - the sum of two short tuples stays one
        best = item if item > best else best  # noqa: FURB136 - this is what defines max()
    return best


@model("min")
def least(first: Any, second: Any, /, *others: Any) -> Any:
    best = first
    for item in (second,) + others:  # noqa: RUF005
        best = item if item < best else best  # noqa: FURB136
    return best


def extreme(iterable: Any, upward: bool, key: Any, *default: Any) -> Any:
    """Return the first of the greatest or least items."""
    best: Any
    best_key: Any
    found = False
    for item in iterable:
        if key is None:
            if not found or (item > best if upward else item < best):  # noqa: F821 - found says that it is bound
                found, best = True, item
            continue
        own_key = key(item)
        if not found or (own_key > best_key if upward else own_key < best_key):  # noqa: F821
            found, best, best_key = True, item, own_key
    if found:
        return best
    if not default:
        raise ValueError(upward)
    return default[0]


@model("max")
def greatest_item(iterable: Any, /, *, key: Any = None) -> Any:
    return extreme(iterable, True, key)


@model("min")
def least_item(iterable: Any, /, *, key: Any = None) -> Any:
    return extreme(iterable, False, key)


@model("max")
def greatest_item_or(iterable: Any, /, *, key: Any = None, default: Any) -> Any:
    return extreme(iterable, True, key, default)


@model("min")
def least_item_or(iterable: Any, /, *, key: Any = None, default: Any) -> Any:
    return extreme(iterable, False, key, default)


def ascending(items: Any, reverse: bool) -> Any:
    ordered = total(items, "tuple(sorted(a0))", items)
    return library(items, "Reverse", ordered) if reverse else ordered


@model(".sort")
def sort(s: list[int] | list[str], /, *, reverse: bool = False) -> None:
    refill(s, ascending(items_of(s), reverse))


@model(".sort")
def sort_local(s: Local, /, *, key: Any = None, reverse: Any = False) -> None:
    items = items_of(s)
    outcome = typed((items, None), dynamic("_sort(a0, a1, a2)", items, key, reverse))
    refill(s, reordered(items, part(outcome, 0)))
    if part(outcome, 1) is not None:
        throw(part(outcome, 1))


@model("sorted")
def in_order(iterable: Any, /, *, key: Any = None, reverse: Any = False) -> Any:
    made = list(iterable)
    items = items_of(made)
    if not is_constant(key) and fits(reverse, "bool") and thorough() and key is not None:
        keys = items_of([key(item) for item in items])
        if fits(keys, "tuple[int]") or fits(keys, "tuple[str]"):
            return like([], total(items, "_sort_by(a0, a1, a2)", items, keys, reverse))
        return like([], reordered(items, dynamic("_sort_by(a0, a1, a2)", items, keys, reverse)))
    if is_constant(key) and key is None:
        made.sort(reverse=reverse)
    else:
        made.sort(key=key, reverse=reverse)
    return made
