"""Models of itertools and functools.reduce. See iteration.py for how a generator is named."""

from collections.abc import Iterator
from typing import Any

from intrinsics import Known, Seq, decline, fits, is_constant, model, size
from sequences import collect, element


@model("functools.reduce")
def reduced_from_first(function: Any, s: Seq, /) -> Any:
    if size(s) == 0:
        raise TypeError
    result, i = element(s, 0), 1
    while i < size(s):
        item = element(s, i)
        i += 1
        result = function(result, item)
    return result


@model("functools.reduce")
def reduced(function: Any, iterable: Known, initial: Any, /) -> Any:
    result = initial
    for item in iterable:
        result = function(result, item)
    return result


@model("itertools.chain")
def chained(*iterables: Any) -> Any:
    return flattened(iterables)


@model("itertools.chain.from_iterable")
def flattened(iterables: Any, /) -> Any:
    return step_flattened(iter(iterables))


def step_flattened(iterator: Any) -> Iterator[Any]:
    for iterable in iterator:
        try:
            inner = iter(iterable)
        except StopIteration:
            return
        for item in inner:  # noqa: UP028 - in a model, yield from unrolls a tuple
            yield item


@model("itertools.count")
def counted(start: int = 0, step: int = 1) -> Iterator[Any]:
    while True:
        yield start
        start += step


@model("itertools.islice")
def limited(iterable: Any, stop: int, /) -> Any:
    if not 0 <= stop < 1 << 63:
        raise ValueError
    return step_limited(iter(iterable), stop)


def step_limited(iterator: Any, stop: int) -> Iterator[Any]:
    if stop == 0:
        return
    for taken, item in enumerate(iterator, 1):
        yield item
        if taken >= stop:
            return


@model("itertools.islice")
def from_place(s: Seq, start: int, stop: None, /) -> Any:
    if not 0 <= start < 1 << 63:
        raise ValueError
    return onward(s, start)


def onward(s: Any, i: int) -> Iterator[Any]:
    while i < size(s):
        item = element(s, i)
        i += 1
        yield item


@model("itertools.repeat")
def over_and_over(item: Any, /) -> Iterator[Any]:
    while True:
        yield item


@model("itertools.repeat")
def so_many_times(item: Any, count: int, /) -> Any:
    if not -(1 << 63) <= count < 1 << 63:
        raise OverflowError
    return copies(item, count)


def copies(item: Any, count: int) -> Iterator[Any]:
    for _ in range(count):
        yield item


@model("itertools.dropwhile")
def trailing(test: Any, iterable: Any, /) -> Any:
    return step_trailing(test, iter(iterable))


def step_trailing(test: Any, iterator: Any) -> Iterator[Any]:
    dropping = True
    for item in iterator:
        try:
            if dropping and test(item):
                continue
        except StopIteration:
            return
        dropping = False
        yield item


@model("itertools.filterfalse")
def rejected(test: Any, iterable: Any, /) -> Any:
    return step_rejected(test, iter(iterable))


def step_rejected(test: Any, iterator: Any) -> Iterator[Any]:
    for item in iterator:
        try:
            if item if test is None else test(item):
                continue
        except StopIteration:
            return
        yield item


@model("itertools.compress")
def selected(items: Any, selectors: Any, /) -> Any:
    return step_selected(zip(items, selectors))  # noqa: B905 - this form is the one that stops quietly


def step_selected(pairs: Any) -> Iterator[Any]:
    for item, selector in pairs:
        try:
            if not selector:
                continue
        except StopIteration:
            return
        yield item


@model("itertools.zip_longest")
def padded_pairs(first: Seq, second: Seq, /, *, fillvalue: Any = None) -> Iterator[Any]:
    i, has_first, has_second = 0, True, True
    while True:
        has_first, has_second = has_first and i < size(first), has_second and i < size(second)
        if not has_first and not has_second:
            return
        pair = element(first, i) if has_first else fillvalue, element(second, i) if has_second else fillvalue
        i += 1
        yield pair


@model("itertools.combinations")
def unordered_pairs(iterable: Known, count: int, /) -> Any:
    if not is_constant(count) or count != 2:
        decline()
    return each_with_later(collect(iterable))


def each_with_later(items: Any) -> Iterator[Any]:
    for i in range(size(items)):
        for j in range(i + 1, size(items)):
            yield element(items, i), element(items, j)


@model("itertools.takewhile")
def leading(test: Any, iterable: Any, /) -> Any:
    return step_leading(test, iter(iterable))


def step_leading(test: Any, iterator: Any) -> Iterator[Any]:
    for item in iterator:
        try:
            if not test(item):
                return
        except StopIteration:
            return
        yield item


@model("itertools.starmap")
def star_mapped(function: Any, iterable: Known, /) -> Any:
    return step_star_mapped(function, iter(iterable))


def step_star_mapped(function: Any, iterator: Any) -> Iterator[Any]:
    for arguments in iterator:
        if not fits(arguments, "Fixed"):
            decline()
        try:
            result = function(*arguments)
        except StopIteration:
            return
        yield result


@model("map")
def mapped_in_pairs(function: Any, first: Any, second: Any, /) -> Any:
    return step_star_mapped(function, zip(first, second))  # noqa: B905 - this form is the one that stops quietly


@model("itertools.accumulate")
def running_sums(iterable: Known, /) -> Any:
    return step_running(iter(iterable))


def step_running(iterator: Any) -> Iterator[Any]:
    result = 0
    for item in iterator:
        if not fits(item, "int"):
            decline()
        result += item
        yield result


@model("itertools.accumulate")
def sums_from(iterable: Known, /, *, initial: int) -> Any:
    return step_running_from(iter(iterable), initial)


def step_running_from(iterator: Any, result: int) -> Iterator[Any]:
    yield result
    for item in iterator:
        if not fits(item, "int"):
            decline()
        result += item
        yield result


@model("itertools.accumulate")
def running_results(s: Seq, function: Any, /) -> Any:
    return step_results(s, function)


def step_results(s: Any, function: Any) -> Iterator[Any]:
    if size(s) == 0:
        return
    result = element(s, 0)
    yield result
    for item in onward(s, 1):
        try:
            result = result + item if function is None else function(result, item)
        except StopIteration:
            return
        yield result


@model("itertools.pairwise")
def neighbours(s: Seq, /) -> Iterator[Any]:
    if size(s) == 0:
        return
    last, i = element(s, 0), 1
    while i < size(s):
        item = element(s, i)
        i += 1
        yield last, item
        last = item


@model("itertools.product")
def crossed(first: Known, second: Known, /) -> Any:
    return each_pair(collect(first), collect(second))


@model("itertools.product")
def crossed_with_itself(iterable: Known, /, *, repeat: int) -> Any:
    if not is_constant(repeat) or repeat != 2:
        decline()
    if fits(iterable, "range"):
        return each_pair(iterable, iterable)
    items = collect(iterable)
    return each_pair(items, items)


def each_pair(firsts: Any, seconds: Any) -> Iterator[Any]:
    for first in firsts:
        for second in seconds:
            yield first, second
