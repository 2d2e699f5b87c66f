"""The functions of the re module, in terms of a compiled pattern."""

from typing import Any

from intrinsics import Match, dynamic, model, version
from pure import compile_pattern, group


@model("re.match")
def match_start(pattern: str, string: Any, flags: int = 0) -> Any:
    return compile_pattern(pattern, flags).match(string)


@model("re.search")
def match_anywhere(pattern: str, string: Any, flags: int = 0) -> Any:
    return compile_pattern(pattern, flags).search(string)


@model("re.fullmatch")
def match_whole(pattern: str, string: Any, flags: int = 0) -> Any:
    return compile_pattern(pattern, flags).fullmatch(string)


@model("re.sub")
def substitute(pattern: str, repl: Any, string: Any, *, count: int = 0, flags: int = 0) -> Any:
    return compile_pattern(pattern, flags).sub(repl, string, count)


@model("re.split")
def split_at_matches(pattern: str, string: Any, *, maxsplit: int = 0, flags: int = 0) -> Any:
    return compile_pattern(pattern, flags).split(string, maxsplit)


@model("re.findall")
def find_all(pattern: str, string: Any, flags: int = 0) -> Any:
    return compile_pattern(pattern, flags).findall(string)


@model("re.finditer")
def find_each(pattern: str, string: Any, flags: int = 0) -> Any:
    return compile_pattern(pattern, flags).finditer(string)


@model("re.sub")
def substitute_by_position(pattern: str, repl: Any, string: Any, count: int, flags: int = 0) -> Any:
    if version() >= 13:  # this form now warns
        return dynamic("re.sub(a0, a1, a2, a3, a4)", pattern, repl, string, count, flags)
    return substitute(pattern, repl, string, count=count, flags=flags)


@model("a0[a1]")
def group_by_index(match: Match, which: int | str) -> Any:
    return group(match, which)
