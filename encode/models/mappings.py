"""Models of dict, set and frozenset, for keys that compare as values."""

from typing import Any

from intrinsics import (
    Defaulting, Key, Keyed, Known, Lazy, Sets, assume, combine, copy_into, decline, drop, dynamic, each_member,
    factory_of, fits, get, has, is_constant, items_of, itemwise, keys_of, model, new_defaulting, new_set, ordinary,
    size, store,
)


@model("a1 in a0")
def has_key(container: Keyed, key: Key) -> Any:
    return has(container, key)


@model("collections.defaultdict")
def with_factory(factory: Any, /) -> Any:
    if is_constant(factory):
        decline()
    return new_defaulting(factory)


@model("collections.Counter")
def tally(iterable: Known = (), /) -> Any:
    if fits(iterable, "dict"):
        decline()
    counts = new_defaulting(None)
    for item in iterable:
        counts[item] = counts.get(item, 0) + 1
    return counts


@model("a0[a1]")
def look_up_or_make(mapping: Defaulting, key: Key) -> Any:
    if has(mapping, key):
        return get(mapping, key)
    if is_constant(factory_of(mapping)):
        return 0
    made = factory_of(mapping)()
    store(mapping, key, made)
    return made


@model("a0[a1]")
def look_up(mapping: dict[Any, Any], key: Key) -> Any:
    if not has(mapping, key):
        raise KeyError(key)
    return get(mapping, key)


@model(".get")
def get_or(mapping: dict[Any, Any], key: Key, default: Any = None, /) -> Any:
    return get(mapping, key) if has(mapping, key) else default


def own(container: Any) -> Any:
    if not fits(container, "Own"):
        decline()
    return container


@model("a0[a1] = a2")
def set_item(mapping: dict[Any, Any], key: Key, value: Any) -> None:
    store(own(mapping), key, value)


@model(".setdefault")
def set_default(mapping: dict[Any, Any], key: Key, default: Any = None, /) -> Any:
    if has(mapping, key):
        return get(mapping, key)
    store(own(mapping), key, default)
    return default


@model("del a0[a1]")
def delete_item(mapping: dict[Any, Any], key: Key) -> None:
    pop_item(mapping, key)


@model(".pop")
def pop_item(mapping: dict[Any, Any], key: Key, /) -> Any:
    value = look_up(mapping, key)
    drop(own(mapping), key)
    return value


@model(".pop")
def pop_or(mapping: dict[Any, Any], key: Key, default: Any, /) -> Any:
    return pop_item(mapping, key) if has(mapping, key) else default


@model(".update")
def update(mapping: dict[Any, Any], other: dict[Any, Any], /) -> None:
    if not fits(other, "Keyed"):
        decline()
    if fits(mapping, "Own") and is_constant(size(mapping)) and size(mapping) == 0:
        copy_into(mapping, other)
        return
    for key in keys_of(other):
        copy_entry(mapping, other, key)


@model(".update")
def update_by_keywords(mapping: dict[Any, Any], /, **named: Any) -> None:
    update(mapping, named)


@model(".update")
def update_by_pairs(mapping: dict[Any, Any], pairs: Known, /) -> None:
    for pair in pairs:
        if not fits(pair, "Fixed") or size(pair) != 2:
            decline()
        mapping[pair[0]] = pair[1]


@model("operator.ior(a0, a1)")
def merge_in_place(mapping: dict[Any, Any], other: dict[Any, Any]) -> Any:
    update(mapping, other)
    return mapping


def copy_entry(mapping: Any, other: Any, key: Any) -> None:
    if not fits(key, "Key", mapping):
        decline()
    assume(has(other, key))
    store(own(mapping), key, get(other, key))


@model(".update")
def add_all(members: set[Any], iterable: Known, /) -> None:
    if fits(iterable, "dict | set | frozenset"):  # these are added in a way that gives another order
        decline()
    for item in iterable:
        members.add(item)


@model("dict")
def dict_of_keywords(**named: Any) -> Any:
    return named


@model(".copy")
def copy_dict(mapping: dict[Any, Any], /) -> Any:
    return {**mapping}


@model("dict")
def extended_dict(mapping: dict[Any, Any], /, **named: Any) -> Any:
    return {**mapping, **named} if named else {**mapping}


@model("a0 | a1")
def merged(mapping: dict[Any, Any], other: dict[Any, Any]) -> Any:
    return {**mapping, **other}


@model("dict.fromkeys")
def with_keys(keys: Any, value: Any = None, /) -> Any:
    if not fits(keys, "Known") and not ordinary():  # the keys of a dict or a set are not hashed again
        decline()
    return {key: value for key in keys}  # noqa: C420 - this is what defines fromkeys()


@model("dict")
def dict_of_pairs(pairs: Known, /) -> Any:
    made: dict[Any, Any] = {}
    update_by_pairs(made, pairs)
    return made


@model("set")
def empty_set() -> Any:
    return new_set()


@model("set")
def to_set(iterable: Known, /) -> Any:
    if fits(iterable, "dict | set | frozenset"):  # these are copied in a way that gives another order
        decline()
    return {item for item in iterable}  # noqa: C416 - this is what defines set()


@model("frozenset")
def generator_to_frozen_set(iterator: Lazy, /) -> Any:
    return to_frozen_set(list(iterator))


@model("frozenset")
def to_frozen_set(items: list[Any], /) -> Any:
    if not fits(items_of(items), "Key", ((),)):
        decline()
    return dynamic("frozenset(a0)", items_of(items))


@model(".add")
def add(members: set[Any], key: Key, /) -> None:
    store(own(members), key, None)


@model(".discard")
def discard(members: set[Any], key: Key, /) -> None:
    if has(members, key):
        drop(own(members), key)


@model(".remove")
def remove_member(members: set[Any], key: Key, /) -> None:
    if not has(members, key):
        raise KeyError(key)
    drop(own(members), key)


@model("a0 & a1", ".intersection")
def intersection(left: set[Any], right: Sets, /) -> Any:
    return combine("&", left, right)


@model("a0 | a1", ".union")
def union(left: set[Any], right: Sets, /) -> Any:
    return combine("|", left, right)


@model("a0 - a1", ".difference")
def difference(left: set[Any], right: Sets, /) -> Any:
    return combine("-", left, right)


@model(".isdisjoint")
def disjoint(left: Sets, right: Sets, /) -> Any:
    is_empty = size(combine("&", left, right)) == 0  # this also tells a contract's proof how the sizes go together
    return each_member(left, right, False) if itemwise() else is_empty


@model("a0 <= a1", ".issubset")
def subset(left: Sets, right: Sets, /) -> Any:
    is_empty = size(combine("-", left, right)) == 0
    return each_member(left, right, True) if itemwise() else is_empty


@model(".issuperset")
def superset(left: Sets, right: Sets, /) -> Any:
    return subset(right, left)


@model("a0 == a1")
def same_members(left: Sets, right: Sets) -> Any:
    return subset(left, right) and subset(right, left)


@model("a0 ^ a1", ".symmetric_difference")
def in_just_one(left: set[Any], right: set[Any] | frozenset[Any], /) -> Any:
    return dynamic("a0 ^ a1", left, right)


@model("operator.ior(a0, a1)")
def unite_in_place(members: set[Any], others: set[Any] | frozenset[Any]) -> Any:
    dynamic("a0.update(a1)", members, others)
    return members


@model(".isdisjoint")
def has_none_of(members: Sets, items: list[Any] | tuple[Any, ...] | str, /) -> Any:
    return not any(is_member(members, item) for item in items)


@model(".issuperset")
def has_all_of(members: Sets, items: list[Any] | tuple[Any, ...] | str, /) -> Any:
    return all(is_member(members, item) for item in items)


@model(".issubset")
def is_among(members: Sets, items: list[Any] | tuple[Any, ...] | str, /) -> Any:
    others = set(items)
    if not fits(others, "Sets", members):
        decline()
    return subset(members, others)


def is_member(members: Any, item: Any) -> Any:
    if not fits(item, "Key", members):
        decline()
    return has(members, item)
