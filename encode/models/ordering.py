"""Models of min, max, sorted and sort."""

from typing import Any

from intrinsics import (
    Local, ascends, assume, at, decline, dynamic, fits, is_constant, items_of, itemwise, library, like, model,
    other_has, part, permutes, refill, reordered, size, thorough, throw, total, typed, unchanged,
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


@model("max")
def greatest_by(first: Any, second: Any, /, *others: Any, key: Any) -> Any:
    return extreme((first, second) + others, True, key)  # noqa: RUF005


@model("min")
def least_by(first: Any, second: Any, /, *others: Any, key: Any) -> Any:
    return extreme((first, second) + others, False, key)  # noqa: RUF005


def extreme(iterable: Any, upward: bool, key: Any, *default: Any) -> Any:
    """Return the first of the greatest or least items."""
    if other_has("sorted") and fits(iterable, "list | tuple") and (key is not None or is_ordered(items_of(iterable))):
        items = items_of(iterable)  # they are sorted here too, so that the two versions have one term
        if size(items) == 0:
            return no_extreme(upward, *default)
        if key is None:
            from_the_end = upward and not other_has("reverse")
            return at(ascending(items, upward and not from_the_end), size(items) - 1 if from_the_end else 0)
        keys = items_of([key(item) for item in items])
        if not is_ordered(keys) or not unchanged(items_of(iterable), items):
            decline()
        return at(by_keys(items, keys, upward), 0)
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
    return best if found else no_extreme(upward, *default)


def no_extreme(upward: bool, *default: Any) -> Any:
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
    if itemwise():
        permutes(ordered, items)
        ascends(ordered)
    ordered = library(items, "Reverse", ordered) if reverse else ordered
    assume(size(ordered) == size(items))
    return ordered


def is_ordered(keys: Any) -> Any:
    return fits(keys, "tuple[int]") or fits(keys, "tuple[str]")


def by_keys(items: Any, keys: Any, reverse: bool) -> Any:
    ordered = total(items, "_sort_by(a0, a1, a2)", items, keys, reverse)
    assume(size(ordered) == size(items))
    if itemwise():
        permutes(ordered, items)
    return ordered


@model(".sort")
def sort(s: list[int] | list[str], /, *, reverse: bool = False) -> None:
    refill(s, ascending(items_of(s), reverse))


@model(".sort")
def sort_local(s: Local, /, *, key: Any = None, reverse: Any = False) -> None:
    items = items_of(s)
    if (other_has("sorted") or itemwise()) and not is_constant(key) and fits(reverse, "bool") and key is not None:
        refill(s, items_of(()))  # as a key would find it
        try:
            keys = items_of([key(item) for item in items])
        finally:
            if not fits(s, "Local") or not is_constant(size(s)) or size(s) > 0:
                decline()
            refill(s, items)
        if not is_ordered(keys):
            decline()
        refill(s, by_keys(items, keys, reverse))
        return
    outcome = typed((items, None), dynamic("_sort(a0, a1, a2)", items, key, reverse))
    refill(s, reordered(items, part(outcome, 0)))
    if part(outcome, 1) is not None:
        throw(part(outcome, 1))


@model("sorted")
def in_order(iterable: Any, /, *, key: Any = None, reverse: Any = False) -> Any:
    made = list(iterable)
    items = items_of(made)
    if not is_constant(key) and fits(reverse, "bool") and (thorough() or itemwise()) and key is not None:
        keys = items_of([key(item) for item in items])
        if is_ordered(keys):
            return like([], by_keys(items, keys, reverse))
        return like([], reordered(items, dynamic("_sort_by(a0, a1, a2)", items, keys, reverse)))
    if is_constant(key) and key is None:
        made.sort(reverse=reverse)
    else:
        made.sort(key=key, reverse=reverse)
    return made
