"""Models that apply only in a contract and its proof, ahead of all others.

There the order of a set need not be followed, and an argument may be known only by its protocol.
"""

from typing import Any

from intrinsics import (
    Key, Known, Sets, Sized, View, combine, copy_into, count_equal, decline, fits, gather, items_of, model, new_set,
    part, same_entries, view_name,
)
from mappings import own
from sequences import collect


@model(".copy")
def copy_own_set(members: set[Any], /) -> Any:
    return copy_set(members)


@model("set")
def copy_set(members: set[Any] | frozenset[Any], /) -> Any:
    if not fits(members, "Keyed"):
        decline()
    return combine("|", members, new_set())


@model("set")
def set_of_items(iterable: Known, /) -> Any:
    return gather(keys_in(iterable))


@model("dict.fromkeys")
def dict_of_keys(iterable: Known, value: Any = None, /) -> Any:
    if not fits(value, "Frozen"):
        decline()
    return gather(keys_in(iterable), value)


def keys_in(iterable: Any) -> Any:
    keys = collect(iterable)
    if not fits(keys, "Key", ((),)):
        decline()
    return keys


def replace_members(members: Any, sign: str, iterable: Any) -> Any:
    others = iterable if fits(iterable, "Sets", members) else set_of_items(iterable)
    if not fits(members, "Keyed") or not fits(others, "Sets", members):
        decline()
    copy_into(own(members), combine(sign, members, others))
    return members


@model(".update")
def add_members(members: set[Any], iterable: Sized, /) -> None:
    replace_members(members, "|", iterable)


@model(".difference_update")
def remove_members(members: set[Any], iterable: Sized, /) -> None:
    replace_members(members, "-", iterable)


@model(".intersection_update")
def keep_members(members: set[Any], iterable: Sized, /) -> None:
    replace_members(members, "&", iterable)


@model("operator.ior(a0, a1)")
def add_members_in_place(members: set[Any], others: Sets) -> Any:
    return replace_members(members, "|", others)


@model("operator.isub(a0, a1)")
def remove_members_in_place(members: set[Any], others: Sets) -> Any:
    return replace_members(members, "-", others)


@model("operator.iand(a0, a1)")
def keep_members_in_place(members: set[Any], others: Sets) -> Any:
    return replace_members(members, "&", others)


def as_set(keys: Any) -> Any:
    """Return a set, or a dict's keys as one."""
    if not fits(keys, "View"):
        return keys
    if view_name(keys) != "keys" or not fits(part(keys, 0), "Keyed"):
        decline()
    return set_of_items(part(keys, 0))


@model("a0 - a1")
def keys_without(left: View, right: View | set[Any]) -> Any:
    return as_set(left) - as_set(right)


@model("a0 - a1")
def without_keys(left: set[Any], right: View) -> Any:
    return left - as_set(right)


@model("a0 & a1")
def shared_keys(left: View, right: View | set[Any]) -> Any:
    return as_set(left) & as_set(right)


@model("a0 | a1")
def all_keys(left: View, right: View | set[Any]) -> Any:
    return as_set(left) | as_set(right)


@model("a0 == a1")
def same_keys(left: View, right: View | set[Any]) -> Any:
    return as_set(left) == as_set(right)


@model("a0 <= a1")
def keys_among(left: View, right: View | set[Any]) -> Any:
    return as_set(left) <= as_set(right)


@model("a0 <= a1")
def among_keys(left: set[Any], right: View) -> Any:
    return left <= as_set(right)


@model(".clear")
def clear_keys(container: set[Any] | dict[Any, Any], /) -> None:
    if not fits(container, "Keyed"):
        decline()
    copy_into(own(container), new_set() if fits(container, "set") else {})


@model("a0 == a1")
def same_dicts(left: dict[Any, Any], right: dict[Any, Any]) -> Any:
    if not fits(left, "Keyed") or not fits(right, "Keyed"):
        decline()
    return same_entries(left, right)


@model(".count")
def count_items(s: list[Any] | tuple[Any, ...], item: Key, /) -> Any:
    return count_equal(items_of(s), item)
