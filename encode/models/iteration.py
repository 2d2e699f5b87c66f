"""Iterators as generators, and the builtins that consume them as loops.

A generator whose name starts with step_ may end on a StopIteration that other code raised.
"""

from collections.abc import Iterator
from typing import Any

from intrinsics import (
    Fixed, Frozen, Keyed, Lazy, Seq, Source, View, as_builtin, assume, at, chain, decline, dynamic, fits, get, has,
    items_of, make_range, model, part, size, typed, unchanged, version, view_name,
)
from sequences import element


@model("iter")
def iterate_lazy(iterator: Lazy, /) -> Any:
    return iterator


@model("iter")
def iterate_fixed(items: Fixed, /) -> Iterator[Any]:
    yield from items


@model("iter")
def iterate_sequence(s: Seq, /) -> Iterator[Any]:
    i = 0
    while i < size(s):
        item = element(s, i)
        i += 1
        yield item


@model("iter")
def iterate_range(numbers: range, /) -> Iterator[Any]:
    i, stop, step = part(numbers, 0), part(numbers, 1), part(numbers, 2)
    while i < stop if step > 0 else i > stop:
        yield i
        i += step


@model("iter")
def iterate_keys(container: Keyed, /) -> Any:
    return entries(container, items_of(container), "keys")


@model("iter")
def iterate_view(view: View, /) -> Any:
    if not fits(part(view, 0), "Keyed"):
        if view_name(view) == "keys":
            return iterate_dynamic(part(view, 0))
        return step_items(dynamic("iter(a0.items())", part(view, 0)), view_name(view))
    return entries(part(view, 0), items_of(part(view, 0)), view_name(view))


def step_items(iterator: Any, which: str) -> Iterator[Any]:
    for item in step_dynamic(iterator):
        pair = typed((None, None), item)
        yield pair if which == "items" else pair[1]


def entries(container: Any, keys: Any, which: str) -> Iterator[Any]:
    i = 0
    while True:
        if not fits(container, "Keyed") or not unchanged(items_of(container), keys):
            decline()
        if i >= size(keys):
            return
        key = at(keys, i)
        i += 1
        assume(has(container, key))
        yield key if which == "keys" else get(container, key) if which == "values" else (key, get(container, key))


@model("iter")
def iterate_dynamic(iterable: Any, /) -> Any:
    return step_dynamic(dynamic("iter(a0)", iterable))


def step_dynamic(iterator: Any) -> Iterator[Any]:
    while True:
        try:
            item = dynamic("next(a0)", iterator)
        except StopIteration:
            return
        yield item


def iterate_async(iterable: Any) -> Any:
    return step_async(dynamic("aiter(a0)", iterable))


def step_async(iterator: Any) -> Iterator[Any]:
    while True:
        try:
            item = dynamic("await anext(a0)", iterator)
        except StopAsyncIteration:
            return
        yield item


@model("range")
def range_to(stop: int, /) -> Any:
    return make_range(0, stop, 1)


@model("range")
def range_between(start: int, stop: int, step: int = 1, /) -> Any:
    if step == 0:
        raise ValueError
    return make_range(start, stop, step)


@model("range")
def range_of_unknown(first: Any, /, *others: Any) -> Any:
    if size(others) > 2:
        decline()
    start = as_index(first)
    if not others:
        return range_to(start)
    return range_between(start, as_index(others[0]), as_index(others[1]) if size(others) > 1 else 1)


def as_index(n: Any) -> Any:
    return +n if fits(n, "int | bool") else typed(0, dynamic("operator.index(a0)", n))


@model("a1 in a0")
def in_range(numbers: range, n: int) -> Any:
    start, stop, step = part(numbers, 0), part(numbers, 1), part(numbers, 2)
    return (start <= n < stop if step > 0 else stop < n <= start) and (n - start) % step == 0


@model("reversed")
def reversed_range(numbers: range, /) -> Any:
    start, stop, step = part(numbers, 0), part(numbers, 1), part(numbers, 2)
    last = start + (stop - start - (1 if step > 0 else -1)) // step * step
    return iter(make_range(last, start - step, -step))


@model("reversed")
def reversed_sequence(s: Seq, /) -> Any:
    return backward(s, size(s) - 1)


def backward(s: Any, i: int) -> Iterator[Any]:
    while 0 <= i < size(s):
        yield element(s, i)
        i -= 1


@model("enumerate")
def numbered(iterable: Any, start: int = 0) -> Any:
    return step_numbered(iter(iterable), start)


def step_numbered(iterator: Any, number: int) -> Iterator[Any]:
    for item in iterator:
        yield number, item
        number += 1


@model("zip")
def zipped(first: Any, second: Any, /, *, strict: bool = False) -> Any:
    has_places = fits(second, "Seq | range | Sequence | Iterable")
    return step_zipped(iter(first), second if has_places else dynamic("iter(a0)", second), strict)


def step_zipped(first: Any, second: Any, strict: bool) -> Iterator[Any]:
    i = 0
    for item in first:
        for other in item_at(second, i):  # noqa: B007 - it is used after the loop
            break
        else:
            if strict:
                raise ValueError(False)
            return
        i += 1  # noqa: SIM113 - enumerate is itself a model
        yield item, other
    if strict:
        for _ in item_at(second, i):
            raise ValueError(True)


def item_at(source: Any, i: int) -> Iterator[Any]:
    """Yield the item that follows the first i of a sequence, range or unknown iterator, if there is one."""
    if fits(source, "Seq | Sequence | Iterable"):
        if i < size(as_builtin(source)):
            yield element(as_builtin(source), i)
    elif fits(source, "range"):
        number = part(source, 0) + i * part(source, 2)
        if number < part(source, 1) if part(source, 2) > 0 else number > part(source, 1):
            yield number
    else:
        try:
            item = dynamic("next(a0)", source)
        except StopIteration:
            return
        yield item


@model("zip")
def zipped_three(first: Any, second: Any, third: Any, /) -> Any:
    return ((a, b, c) for (a, b), c in zipped(zipped(first, second), third))


@model("map")
def mapped(function: Any, iterable: Any, /) -> Any:
    return step_mapped(function, iter(iterable))


def step_mapped(function: Any, iterator: Any) -> Iterator[Any]:
    for item in iterator:
        try:
            result = function(item)
        except StopIteration:
            return
        yield result


@model("filter")
def filtered(function: Any, iterable: Any, /) -> Any:
    return step_filtered(function, iter(iterable))


def step_filtered(function: Any, iterator: Any) -> Iterator[Any]:
    for item in iterator:
        try:
            if not (item if function is None else function(item)):
                continue
        except StopIteration:
            return
        yield item


@model("next")
def first_item(iterator: Source, /) -> Any:
    for item in iterator:
        return item
    raise StopIteration


@model("next")
def first_item_or(iterator: Lazy, default: Any, /) -> Any:
    for item in iterator:
        return item
    return default


@model("next")
def next_dynamic(iterator: Any, /) -> Any:
    return dynamic("next(a0)", iterator)


@model("next")
def next_dynamic_or(iterator: Any, default: Any, /) -> Any:
    try:
        return dynamic("next(a0)", iterator)
    except StopIteration:
        return default


@model("any")
def any_true(iterable: Any, /) -> Any:
    for item in iterable:  # noqa: SIM110 - this is what defines any()
        if item:
            return True
    return False


@model("all")
def all_true(iterable: Any, /) -> Any:
    for item in iterable:  # noqa: SIM110 - this is what defines all()
        if not item:
            return False
    return True


@model("sum")
def summed(iterable: Any, /, start: int | float = 0) -> Any:
    result, added = start, items_of((start,))
    for item in iterable:
        if version() < 12:
            result = result + item
            continue
        added = chain(added, items_of((item,)))  # the sum of floats is compensated, and so depends on all before
        exact = fits(item, "int | bool") and fits(result, "int")
        result = result + item if exact else dynamic("_add_last(a0, a1)", result, added)
    return result


def first_few(iterator: Any, count: int) -> Any:
    """Return what unpacking takes from an iterator: at most one item too many."""
    taken = []
    for item in iterator:
        taken.append(item)
        if size(taken) > count:
            break
    return items_of(taken)


@model("a1 in a0")
def among_values(view: View, wanted: Frozen) -> Any:
    if view_name(view) != "values" or not fits(part(view, 0), "Keyed"):
        decline()
    for item in view:
        if not fits(item, "Key", (wanted,)):
            decline()
        if item == wanted:
            return True
    return False


@model("len")
def view_length(view: View, /) -> Any:
    return size(part(view, 0))


@model("math.prod")
def multiplied(iterable: Any, /, *, start: int | float = 1) -> Any:
    result = start
    for item in iterable:
        result = result * item
    return result
