"""What the proof of a contract knows of pure operations on text.

A def that is named after one of pure.py, with about_ in front, gets its result, the method's name and the arguments.
All of it is trusted. encode/facts_test.go runs it on CPython's own results.
"""

from typing import Any

from intrinsics import at, cut, define, each, fits, is_constant, items_of, library, same_items, size, sum_each, total


def between(code: Any, least: int, most: int) -> Any:
    return (least <= code) & (code <= most)


def is_blank(s: Any, code: Any) -> Any:
    blank = between(code, 9, 13) | (code == 32)
    if fits(s, "bytes"):
        return blank
    blank = blank | between(code, 28, 31) | (code == 0x85) | (code == 0xA0) | (code == 0x1680)
    blank = blank | between(code, 0x2000, 0x200A) | between(code, 0x2028, 0x2029)
    return blank | (code == 0x202F) | (code == 0x205F) | (code == 0x3000)


def has_code(s: Any, code: Any) -> Any:
    return library(0, "IndexOf", items_of(s), code, 0) >= 0


def is_stripped(s: Any, chars: Any, i: Any) -> Any:
    code = at(items_of(s), i)
    return is_blank(s, code) if chars is None else has_code(chars, code)


def holds(s: Any, sub: Any) -> Any:
    if is_constant(size(sub)) and size(sub) == 1:
        return has_code(s, at(items_of(sub), 0))
    return library(0, "Find", items_of(s), items_of(sub), 0) >= 0


def about_stripped(made: Any, name: str, s: Any, chars: Any) -> None:
    start = 0 if name == "rstrip" else total(0, "len(a0) - len(a0.lstrip(a1))", s, chars)
    stop = start + size(made)
    define((start >= 0) & (stop == size(s) if name == "lstrip" else stop <= size(s)))
    define(same_items(items_of(made), cut(items_of(s), start, stop)))
    spelling = "a0.strip(a1)" if name == "strip" else "a0.lstrip(a1)" if name == "lstrip" else "a0.rstrip(a1)"
    define(total(s, spelling, made, chars) == made)
    if name != "rstrip":
        define(each(0, start, lambda i: is_stripped(s, chars, i)))
        define(size(made) == 0 or not (is_stripped(made, chars, 0) | is_stripped(s, chars, start)))
    if name != "lstrip":
        define(each(stop, size(s), lambda i: is_stripped(s, chars, i)))
        define(size(made) == 0 or not (is_stripped(made, chars, size(made) - 1) | is_stripped(s, chars, stop - 1)))


def is_in_class(name: str, code: Any) -> Any:
    """Test an ASCII character as isdigit, isalpha or isalnum does."""
    digit, letter = between(code, 48, 57), between(code, 65, 90) | between(code, 97, 122)
    return digit if name == "isdigit" else letter if name == "isalpha" else digit | letter


def about_text_test(made: Any, name: str, s: Any) -> None:
    codes, n = items_of(s), size(s)
    if name == "isspace":
        define(made == (n > 0) & each(0, n, lambda i: is_blank(s, at(codes, i))))
    elif name == "isascii":
        define(made == each(0, n, lambda i: at(codes, i) < 128))
    elif name in ("isdigit", "isalpha", "isalnum"):
        define(made | (n == 0) | (not each(0, n, lambda i: is_in_class(name, at(codes, i)))))
        define((not made) | each(0, n, lambda i: is_in_class(name, at(codes, i)) | (at(codes, i) > 127)))


def about_replaced(made: Any, _: str, s: Any, old: Any, new: Any, count: Any) -> None:
    define(holds(s, old) | (made == s))
    define(((size(new) > size(old)) | (size(made) <= size(s))) & ((size(new) < size(old)) | (size(made) >= size(s))))
    if is_constant(size(old)) and size(old) == 1:
        define((count >= 0) | holds(new, old) | (not holds(made, old)))


def about_words(words: Any, s: Any, maxsplit: Any) -> None:
    """Say what s.split(None, maxsplit) gives."""
    n = size(words)
    define((2 * n <= size(s) + 1) & ((maxsplit < 0) | (n <= maxsplit + 1)))
    define((n == 0) == each(0, size(s), lambda i: is_stripped(s, None, i)))
    define(each(0, n, lambda i: between(size(at(words, i)), 1, size(s))))
    if maxsplit < 0:
        define(each(0, n, lambda i: each(0, size(at(words, i)), lambda j: not is_stripped(at(words, i), None, j))))


def about_parts(parts: Any, s: Any, sep: Any, maxsplit: Any) -> None:
    """Say what s.split(sep, maxsplit) gives."""
    n, found = size(parts), total(0, "a0.count(a1)", s, sep)
    define((n >= 1) & (n <= size(s) + 1) & (n == 1 + (found if maxsplit < 0 or found < maxsplit else maxsplit)))
    define((found > 0) == holds(s, sep))
    define(each(0, n, lambda i: (size(at(parts, i)) <= size(s)) & ((maxsplit >= 0) | (not holds(at(parts, i), sep)))))
    if fits(s, "str"):
        define(same_items(library(items_of(s), "Join", items_of(sep), parts), items_of(s)))


def about_joined(made: Any, sep: Any, parts: Any) -> None:
    """Say how long sep.join(parts) is, and where its characters come from."""
    n, codes = size(parts), items_of(made)
    define(size(made) == sum_each(0, n, lambda i: size(at(parts, i))) + (size(sep) * (n - 1) if n > 0 else 0))
    define(each(0, size(made), lambda i: (
        has_code(sep, at(codes, i)) | (not each(0, n, lambda j: not has_code(at(parts, j), at(codes, i))))
    )))
