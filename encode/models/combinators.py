"""Models of itertools and functools.reduce. See iteration.py for how a generator is named."""

from collections.abc import Iterator
from typing import Any

from intrinsics import Known, Seq, decline, fits, model, size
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


def each_pair(firsts: Any, seconds: Any) -> Iterator[Any]:
    for first in firsts:
        for second in seconds:
            yield first, second
