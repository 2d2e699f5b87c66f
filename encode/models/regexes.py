"""The functions of the re module, in terms of a compiled pattern."""

from typing import Any

from intrinsics import model
from pure import compile_pattern


@model("re.match")
def match_start(pattern: str, string: str, flags: int = 0) -> Any:
    return compile_pattern(pattern, flags).match(string)


@model("re.search")
def match_anywhere(pattern: str, string: str, flags: int = 0) -> Any:
    return compile_pattern(pattern, flags).search(string)


@model("re.fullmatch")
def match_whole(pattern: str, string: str, flags: int = 0) -> Any:
    return compile_pattern(pattern, flags).fullmatch(string)


@model("re.sub")
def substitute(pattern: str, repl: str, string: str, *, count: int = 0, flags: int = 0) -> Any:
    return compile_pattern(pattern, flags).sub(repl, string, count)


@model("re.split")
def split_at_matches(pattern: str, string: str, *, maxsplit: int = 0, flags: int = 0) -> Any:
    return compile_pattern(pattern, flags).split(string, maxsplit)
