"""Models of arguments that are known only by a protocol or a type variable. They apply where itemwise.py's do."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from intrinsics import (
    Generic, Generics, Same, as_builtin, as_sequence, at, compares_objects, decline, each, fits, items_of, model, size,
    total,
)
from sequences import element, extend


@model("len")
def protocol_length(container: Sequence[Any] | Mapping[Any, Any], /) -> Any:
    return size(as_builtin(container))


@model("len")
def iterable_length(iterable: Iterable[Any], /) -> Any:
    if not total(True, "hasattr(type(a0), '__len__')", iterable):
        raise TypeError
    return size(as_builtin(iterable))


@model("a0[a1]")
def protocol_slice(s: Sequence[Any], where: slice) -> Any:
    return as_sequence(as_builtin(s)[where])


@model("a0[a1]")
def protocol_item(container: Sequence[Any] | Mapping[Any, Any], key: Any) -> Any:
    return as_builtin(container)[key]


@model("a1 in a0")
def protocol_contains(container: Sequence[Any] | Mapping[Any, Any], item: Any) -> Any:
    return item in as_builtin(container)


@model("iter")
def iterate_protocol(iterable: Sequence[Any] | Iterable[Any], /) -> Iterator[Any]:
    i = 0
    while i < size(as_builtin(iterable)):
        item = element(as_builtin(iterable), i)
        i += 1
        yield item


@model("iter")
def iterate_mapping(mapping: Mapping[Any, Any], /) -> Any:
    return iter(as_builtin(mapping))


@model("reversed")
def reversed_protocol(s: Sequence[Any], /) -> Iterator[Any]:
    i = size(as_builtin(s)) - 1
    while 0 <= i < size(as_builtin(s)):
        yield element(as_builtin(s), i)
        i -= 1


@model("list")
def list_of_keys(mapping: Mapping[Any, Any], /) -> Any:
    return list(as_builtin(mapping))


@model("set")
def set_of_keys(mapping: Mapping[Any, Any], /) -> Any:
    return set(as_builtin(mapping))


@model("dict")
def dict_of_mapping(mapping: Mapping[Any, Any], /) -> Any:
    return as_builtin(mapping)


@model(".extend")
def extend_by_protocol(s: list[Any], added: Sequence[Any], /) -> None:
    extend(s, as_builtin(added))


@model("a0 == a1")
def equal_objects(a: Generic, b: Generic) -> Any:
    compares_objects()
    return total(True, "a0 == a1", a, b)


def matches(item: Any, other: Any) -> Any:
    """Compare two items as a list does, which tests identity first."""
    if fits(item, "Generic") and fits(other, "Generic"):
        return item is other or item == other
    return item == other


@model("a0 == a1")
def equal_generic_items(s: Generics, other: Same) -> Any:
    if fits(s, "Fixed") and fits(other, "Fixed") and size(s) == size(other) == 2:
        return matches(s[0], other[0]) and matches(s[1], other[1])
    if not fits(other, "Generics"):
        decline()
    these, those = items_of(s), items_of(other)
    return size(these) == size(those) and each(0, size(these), lambda i: matches(at(these, i), at(those, i)))


@model("a1 in a0")
def contains_generic_item(s: Generics, item: Generic) -> Any:
    items = items_of(s)
    return not each(0, size(items), lambda i: not matches(at(items, i), item))
