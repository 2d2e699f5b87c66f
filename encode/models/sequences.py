"""Models of what str, bytes, tuple, list and bytearray share, and of changing the last two."""

from typing import Any

from intrinsics import (
    Key, Known, Local, Mutable, Same, Seq, Sized, View, as_builtin, at, chain, cut, decline, dynamic, fits,
    is_constant, items_of, itemwise, keys_of, library, like, model, new_bytearray, ordinary, part, put, refill,
    replaces_loop, same_items, size, strided, total, typed, view_name,
)


@model("len")
def length(container: Sized, /) -> Any:
    return size(container)


def element(s: Any, i: int) -> Any:
    item = at(items_of(s), i)
    return like("", (item,)) if fits(s, "str") else item


def rest(s: Any, start: int, stop: int) -> Any:
    items = cut(items_of(s), start, stop)
    return like([], collect(like("", items)) if fits(s, "str") else items)


def position(s: Any, i: Any, purpose: str) -> Any:
    n = size(s)
    if i < -n or i >= n:
        raise IndexError(s[:0] if fits(s, "str | bytes") else fits(s, "list"), purpose)
    return i + n if i < 0 else i + 0


def clamp(bound: Any, n: int, default: int) -> Any:
    if bound is None:
        return default
    if bound < 0:
        return 0 if bound + n < 0 else bound + n
    return n if bound > n else bound + 0


def bounds(s: Any, where: Any) -> Any:
    if not fits(part(where, 0), "int | bool | None") or not fits(part(where, 1), "int | bool | None"):
        decline()
    return clamp(part(where, 0), size(s), 0), clamp(part(where, 1), size(s), size(s))


@model("a0[a1]")
def index(s: Seq, i: int | bool) -> Any:
    return element(s, position(s, i, "read"))


@model("a0[a1]")
def sliced(s: Seq, where: slice) -> Any:
    items, step = items_of(s), part(where, 2)
    if not fits(step, "int | None"):
        decline()
    start, stop = bounds(s, where)
    if step is None or step == 1:
        return like(s, cut(items, start, stop))
    if step == 0:
        raise ValueError
    if step == -1 and part(where, 0) is None and part(where, 1) is None:
        return like(s, library(items, "Reverse", items))
    if itemwise() and is_constant(step) and step > 0:
        if is_constant(part(where, 0)) and fits(part(where, 0), "int") and part(where, 0) >= 0:
            start = part(where, 0)
        return like(s, strided(items, start, stop, step))
    return like(s, total(items, "a0[a1:a2:a3]", items, part(where, 0), part(where, 1), step))


@model("a0 + a1")
def concatenation(s: Seq, other: Same) -> Any:
    return like(s, chain(items_of(s), items_of(other)))


@model("a0 * a1")
def repeated(s: Seq, count: int) -> Any:
    items = items_of(s)
    if size(items) == 1:
        return like(s, library(items, "Copies", at(items, 0), count))
    return like(s, library(items, "Repeat", items, count))


@model("a0 * a1")
def repeated_on_the_right(count: int, s: Seq) -> Any:
    return repeated(s, count)


@model("a0 == a1")
def equal(s: Seq, other: Same) -> Any:
    if not fits(items_of(other), "Key", (items_of(s),)):
        decline()
    return same_items(items_of(s), items_of(other))


@model("a1 in a0")
def contains(s: list[Any] | tuple[Any, ...], item: Key) -> Any:
    return first_index(s, item) >= 0


def first_index(s: Any, item: Any) -> Any:
    if not replaces_loop():
        return library(0, "IndexOf", items_of(s), item, 0)
    for i, other in enumerate(s):
        if other == item:
            return i
    return -1


@model(".index")
def index_of(s: list[Any] | tuple[Any, ...], item: Key, /) -> Any:
    found = first_index(s, item)
    if found < 0:
        raise ValueError(item, fits(s, "list"))
    return found


@model(".count")
def count(s: list[Any] | tuple[Any, ...], item: Key, /) -> Any:
    if replaces_loop():
        return sum(1 for other in s if other == item)
    return total(0, "a0.count(a1)", items_of(s), item)


def collect(iterable: Any) -> Any:
    """Return as a tuple what an iterable gives."""
    if fits(iterable, "View") and view_name(iterable) == "keys":
        return items_of(part(iterable, 0))
    if fits(iterable, "Sequence | Iterable"):
        return as_builtin(iterable)
    if fits(iterable, "Sized") and not fits(iterable, "str"):
        return items_of(iterable)
    return items_of([item for item in iterable])  # noqa: C416 - this is what defines list()


@model("list")
def empty_list() -> Any:
    return []


@model("list")
def to_list(iterable: Known | dict[Any, Any] | View, /) -> Any:
    return like([], collect(iterable))


@model("list")
def unknown_to_list(iterable: Any, /) -> Any:
    if ordinary():  # list() also asks for its length
        return [item for item in iterable]  # noqa: C416 - this is what defines list()
    return like([], typed(items_of((iterable,)), dynamic("tuple(list(a0))", iterable)))


@model("tuple")
def to_tuple(iterable: Known = (), /) -> Any:
    return collect(iterable)


@model(".copy")
def copy(s: Mutable, /) -> Any:
    return like(s, items_of(s))


def storable(s: Any, item: Any) -> Any:
    """Return an item as a sequence of this class would hold it."""
    if fits(s, "bytearray"):
        if not fits(item, "int"):
            decline()
        if item < 0 or item > 255:
            raise ValueError
    return item


@model(".append")
def append(s: Mutable, item: Any, /) -> None:
    added = items_of((storable(s, item),))
    refill(s, chain(items_of(s), added))


@model(".extend")
def extend(s: list[Any], iterable: Known, /) -> None:
    if fits(iterable, "Sized"):
        added = collect(iterable)
        refill(s, chain(items_of(s), added))
    else:
        for item in iterable:
            append(s, item)


@model(".extend")
def extend_by_unknown(s: Local, iterable: Any, /) -> None:
    if not ordinary():  # extend() also asks for its length
        dynamic("a0.extend(a1)", s, iterable)
        return
    for item in iterable:
        append(s, item)


@model(".extend")
def extend_octets(s: bytearray, octets: bytes, /) -> None:
    refill(s, chain(items_of(s), items_of(octets)))


@model("operator.iadd(a0, a1)")
def add_in_place(s: list[Any], iterable: Known) -> Any:
    extend(s, iterable)
    return s


@model("operator.iadd(a0, a1)")
def add_octets_in_place(s: bytearray, octets: bytes) -> Any:
    extend_octets(s, octets)
    return s


def check_word(s: Any, i: int) -> None:
    """Refuse an index that no machine word holds. No sequence is that long."""
    if not -(1 << 63) <= i < 1 << 63 and not -size(s) - 1 <= i <= size(s) + 1:
        raise OverflowError


@model(".insert")
def insert(s: list[Any], i: int, item: Any, /) -> None:
    check_word(s, i)
    added, items = items_of((item,)), items_of(s)
    where = clamp(i, size(items), 0)
    refill(s, chain(cut(items, 0, where), added, cut(items, where, size(items))))


def take_out(s: Any, start: int, stop: int) -> None:
    items = items_of(s)
    refill(s, chain(cut(items, 0, start), cut(items, stop, size(items))))


@model(".pop")
def pop(s: Mutable, i: int = -1, /) -> Any:
    check_word(s, i)
    if size(s) == 0:
        raise IndexError(fits(s, "list"))
    where = position(s, i, "pop")
    item = element(s, where)
    take_out(s, where, where + 1)
    return item


@model(".remove")
def remove(s: list[Any], item: Key, /) -> None:
    where = library(0, "IndexOf", items_of(s), item, 0)
    if where < 0:
        raise ValueError
    take_out(s, where, where + 1)


@model(".clear")
def clear(s: Mutable, /) -> None:
    refill(s, items_of(()))


@model(".reverse")
def reverse_in_place(s: Mutable, /) -> None:
    refill(s, library(items_of(s), "Reverse", items_of(s)))


@model("a0[a1] = a2")
def assign(s: Mutable, i: int, item: Any) -> None:
    if fits(s, "bytearray") and not -(1 << 63) <= i < 1 << 63:  # this comes before the item's own error
        raise IndexError
    held = at(items_of((storable(s, item),)), 0)
    refill(s, put(items_of(s), position(s, i, "write"), held))


@model("a0[a1] = a2")
def assign_slice(s: list[Any], where: slice, new: list[Any] | tuple[Any, ...]) -> None:
    if not fits(part(where, 2), "None"):
        decline()
    added, items = items_of(new), items_of(s)
    start, stop = bounds(s, where)
    refill(s, chain(cut(items, 0, start), added, cut(items, start if stop < start else stop, size(items))))


@model("del a0[a1]")
def delete(s: Mutable, i: int) -> None:
    where = position(s, i, "write")
    take_out(s, where, where + 1)


@model("del a0[a1]")
def delete_slice(s: Mutable, where: slice) -> None:
    if not fits(part(where, 2), "None"):
        decline()
    start, stop = bounds(s, where)
    take_out(s, start, start if stop < start else stop)


@model("bytearray")
def to_bytearray(octets: bytes | bytearray = b"", /) -> Any:
    return new_bytearray(items_of(octets))


@model("bytes")
def to_bytes(octets: bytes | bytearray = b"", /) -> Any:
    return like(b"", items_of(octets))


@model("bytes")
def numbers_to_bytes(numbers: Known, /) -> Any:
    if fits(numbers, "str"):
        raise TypeError
    made = bytearray()
    for number in keys_of(numbers) if fits(numbers, "list") else numbers:
        append(made, number)
    return bytes(made)
