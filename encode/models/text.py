"""Models of str and bytes."""

from typing import Any

from facts import about_joined, about_parts, about_words
from intrinsics import (
    Codec, Frozen, Handler, Known, Text, all_between, assume, at, chain, checked, codec_name, cut, decline,
    digit_limit, dynamic, fails, fits, is_constant, items_of, itemwise, keys_of, library, like, model, output,
    replaces_loop, same_items, size, takes_over_loop, thorough, total, typed, version, wants_facts,
)
from pure import decoded, encoded, formatted, occurrences, parsed_int, split_from_the_end
from sequences import clamp, collect


def spell(value: Any) -> Any:
    """Return str() of None, a bool or an int."""
    if fits(value, "None"):
        return "None"
    if fits(value, "bool"):
        return "True" if value else "False"
    magnitude = -value if value < 0 else value
    if magnitude >= 1 << 64 and magnitude >= digit_limit():
        raise ValueError
    digits = like("", library(items_of(""), "Digits", magnitude))
    return "-" + digits if value < 0 else digits


@model("int")
def parse_int(s: Text, /, base: int = 10) -> Any:
    """Refuse empty text, and take ASCII digits up to the least limit that can be set on their number."""
    if checked() and is_constant(base) and base == 10:
        refused, n = fails("int(a0, a1)", s, base), size(s)
        assume(refused | (n > 0))
        assume(not (refused & (n > 0) & (n < 640) & all_between(items_of(s), 48, 57)))
    return parsed_int(s, base)


def in_base(n: int, prefix: str, letter: str) -> Any:
    digits = prefix + total("", "format(a0, a1)", abs(n), letter)
    return "-" + digits if n < 0 else digits


@model("bin")
def in_binary(n: int, /) -> Any:
    return in_base(n, "0b", "b")


@model("oct")
def in_octal(n: int, /) -> Any:
    return in_base(n, "0o", "o")


@model("hex")
def in_hexadecimal(n: int, /) -> Any:
    return in_base(n, "0x", "x")


@model("format")
def format_int(n: int, spec: str, /) -> Any:
    if not is_constant(spec) or spec[-1:] not in ("b", "o", "x", "X"):
        return formatted(n, spec)
    width = spec[:-1]
    if size(width) > 3 or width.strip("0123456789"):
        return formatted(n, spec)
    digits = in_base(n, "", spec[-1])
    if not width:
        return digits
    return zero_fill(digits, int(width)) if width[0] == "0" else right_justify(digits, int(width))


@model(".startswith")
def starts_with(s: Text, prefix: Text, /) -> Any:
    return size(prefix) <= size(s) and same_items(cut(items_of(s), 0, size(prefix)), items_of(prefix))


@model(".endswith")
def ends_with(s: Text, suffix: Text, /) -> Any:
    n = size(s)
    return size(suffix) <= n and same_items(cut(items_of(s), n - size(suffix), n), items_of(suffix))


@model(".startswith")
def starts_with_any(s: str, prefixes: tuple[str, ...], /) -> Any:
    return any(starts_with(s, prefix) for prefix in prefixes)


@model(".endswith")
def ends_with_any(s: str, suffixes: tuple[str, ...], /) -> Any:
    return any(ends_with(s, suffix) for suffix in suffixes)


@model(".removeprefix")
def remove_prefix(s: Text, prefix: Text, /) -> Any:
    return like(s, cut(items_of(s), size(prefix), size(s))) if starts_with(s, prefix) else s


@model(".removesuffix")
def remove_suffix(s: Text, suffix: Text, /) -> Any:
    return like(s, cut(items_of(s), 0, size(s) - size(suffix))) if ends_with(s, suffix) else s


@model(".find")
def find(s: Text, sub: Text, start: int = 0, /) -> Any:
    first = start if start > size(s) else clamp(start, size(s), 0)
    if is_constant(size(sub)) and size(sub) == 1:
        return library(0, "IndexOf", items_of(s), at(items_of(sub), 0), first)
    return library(0, "Find", items_of(s), items_of(sub), first)


@model(".rfind")
def find_last(s: Text, sub: Text, /) -> Any:
    return library(0, "FindLast", items_of(s), items_of(sub), size(s) - size(sub))


@model(".index")
def locate(s: Text, sub: Text, start: int = 0, /) -> Any:
    found = find(s, sub, start)
    if found < 0:
        raise ValueError(s[:0])
    return found


@model("a1 in a0")
def contains_text(s: Text, sub: Text) -> Any:
    return find(s, sub) >= 0


def around(s: Any, sep: Any, found: int) -> Any:
    items = items_of(s)
    return like(s, cut(items, 0, found)), sep, like(s, cut(items, found + size(sep), size(s)))


@model(".partition")
def partition(s: Text, sep: Text, /) -> Any:
    if size(sep) == 0:
        raise ValueError
    found, empty = find(s, sep), like(s, ())
    return (s, empty, empty) if found < 0 else around(s, sep, found)


@model(".rpartition")
def partition_last(s: Text, sep: Text, /) -> Any:
    if size(sep) == 0:
        raise ValueError
    found, empty = find_last(s, sep), like(s, ())
    return (empty, empty, s) if found < 0 else around(s, sep, found)


@model(".split")
def split(s: Text, /, sep: Text | None = None, maxsplit: int = -1) -> Any:
    if sep is None:
        words = total(items_of((s,)), "tuple(a0.split(None, a1))", s, maxsplit)
        if wants_facts() and not is_constant(words):
            about_words(words, s, maxsplit)
        return like([], words)
    if is_constant(maxsplit) and maxsplit == 1:
        head, found, tail = partition(s, sep)
        return like([], items_of((head, tail)) if found else items_of((s,)))
    if size(sep) == 0:
        raise ValueError
    parts = total(items_of((s,)), "tuple(a0.split(a1, a2))", s, sep, maxsplit)
    assume(size(parts) >= 1)
    if wants_facts() and not is_constant(parts):
        about_parts(parts, s, sep, maxsplit)
    if (thorough() or wants_facts()) and is_constant(maxsplit) and maxsplit != 0:
        head, found, _ = partition(s, sep)
        assume(at(parts, 0) == head and (size(parts) > 1) == bool(found))
        if maxsplit < 0 and size(sep) == 1:  # a longer separator may overlap itself
            assume(at(parts, size(parts) - 1) == partition_last(s, sep)[2])
    return like([], parts)


@model(".rsplit")
def split_last(s: Text, /, sep: Text, maxsplit: int) -> Any:
    if not is_constant(maxsplit) or maxsplit != 1:
        return split_from_the_end(s, sep, maxsplit)
    head, found, tail = partition_last(s, sep)
    return like([], items_of((head, tail)) if found else items_of((s,)))


@model(".count")
def count_text(s: Text, sub: Text, /) -> Any:
    if replaces_loop() and fits(s, "str") and is_constant(size(sub)) and size(sub) == 1:
        return sum(1 for other in s if other == sub)
    n = occurrences(s, sub)
    assume(n >= 0 and (n > 0) == (find(s, sub) >= 0))
    return n


@model(".encode")
def encode(s: str, /, encoding: Codec = "utf-8", errors: Handler = "strict") -> Any:
    return encoded(s, codec_name(encoding), errors)


@model(".decode")
def decode(octets: bytes, /, encoding: Codec = "utf-8", errors: Handler = "strict") -> Any:
    return decoded(octets, codec_name(encoding), errors)


@model("bytes")
def text_to_bytes(s: str, /, encoding: Codec, errors: Handler = "strict") -> Any:
    return encode(s, encoding, errors)


@model("str")
def bytes_to_text(octets: bytes, /, encoding: Codec, errors: Handler = "strict") -> Any:
    return decode(octets, encoding, errors)


def padding(s: Any, width: int, fill: Any) -> Any:
    if size(fill) != 1:
        raise TypeError(size(fill) if version() >= 14 else 0)
    return like(s, library(items_of(s), "Copies", at(items_of(fill), 0), width - size(s)))


@model(".rjust")
def right_justify(s: str, width: int, fill: str = " ", /) -> Any:
    return padding(s, width, fill) + s


@model(".ljust")
def left_justify(s: str, width: int, fill: str = " ", /) -> Any:
    return s + padding(s, width, fill)


@model(".zfill")
def zero_fill(s: str, width: int, /) -> Any:
    items, zeros = items_of(s), items_of(padding(s, width, "0"))
    if size(s) > 0 and at(items, 0) in (43, 45):  # the sign stays in front
        return like(s, chain(cut(items, 0, 1), zeros, cut(items, 1, size(s))))
    return like(s, chain(zeros, items))


@model(".join")
def join(sep: str, iterable: Known, /) -> Any:
    if takes_over_loop() and fits(iterable, "list[str] | tuple[str]"):
        text = ""
        for i, part in enumerate(iterable):
            text = text + sep + part if i > 0 else text + part
        return text
    parts = collect(iterable)
    if not fits(parts, "tuple[str]"):
        return typed("", dynamic("a0.join(a1)", sep, parts))
    if is_constant(size(parts)) and 2 <= size(parts) <= 8:
        text = at(parts, 0)
        for part in keys_of(cut(parts, 1, size(parts))):
            text = text + sep + part
        return text
    made = like("", library(items_of(""), "Join", items_of(sep), parts))
    if wants_facts() and not is_constant(made):
        about_joined(made, sep, parts)
    return made


@model(".join")
def join_unknown(sep: Text, iterable: Any, /) -> Any:
    return typed(sep, dynamic("a0.join(a1)", sep, iterable))


@model("binascii.hexlify", "binascii.b2a_hex")
def hexlify(octets: bytes, /) -> Any:
    digits = octets.hex()
    made = like(b"", items_of(digits))
    for codec in ("ascii", "utf-8"):
        try:
            assume(made.decode(codec) == digits)
        except BaseException:  # no path gets here, which a prover cannot tell
            assume(False)
    return made


@model("codecs.encode")
def encode_in_hex(octets: bytes, codec: str, /) -> Any:
    if not is_constant(codec) or codec not in ("hex", "hex_codec"):
        decline()
    return hexlify(octets)


@model("a0 < a1")
def before(s: Text, other: Text) -> Any:
    if (itemwise() or thorough()) and size(s) == 1 and size(other) == 1:
        return at(items_of(s), 0) < at(items_of(other), 0)
    return s != other and total(True, "a0 < a1", s, other)


@model("a0 <= a1")
def not_after(s: Text, other: Text) -> Any:
    return not before(other, s)


@model("ord")
def code_point(s: Text, /) -> Any:
    if size(s) != 1:
        raise TypeError(size(s))
    return at(items_of(s), 0)


@model("chr")
def character(code: int, /) -> Any:
    if not -(1 << 31) <= code < 1 << 31:
        return typed("", dynamic("chr(a0)", code))  # which error it is depends on the version
    if not 0 <= code < 0x110000:
        raise ValueError
    return like("", (code,))


@model("str")
def empty_text() -> Any:
    return ""


@model("print")
def write_line(*values: Frozen, sep: str = " ", end: str = "\n") -> None:
    if size(values) > 1:
        output("print(*a0, sep=a1, end=a2)", values, sep, end)
    elif fits(values, "tuple[str]"):
        output("print(a0, end=a1)", at(items_of(values), 0) if values else "", end)
    elif fits(values, "tuple[int]"):
        output("print(a0, end=a1)", str(at(items_of(values), 0)), end)
    else:
        decline()
