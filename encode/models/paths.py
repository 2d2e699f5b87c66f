"""Models of the functions of os.path that only work on the text of a path."""

from typing import Any

from intrinsics import model, total


@model("os.path.join")
def joined_path(first: str, /, *others: str) -> Any:
    for other in others:
        first = total("", "os.path.join(a0, a1)", first, other)
    return first


@model("os.path.dirname")
def head_of_path(path: str, /) -> Any:
    return total("", "os.path.dirname(a0)", path)


@model("os.path.basename")
def tail_of_path(path: str, /) -> Any:
    return total("", "os.path.basename(a0)", path)


@model("os.path.split")
def split_path(path: str, /) -> Any:
    return head_of_path(path), tail_of_path(path)


@model("os.path.splitext")
def split_extension(path: str, /) -> Any:
    return total("", "os.path.splitext(a0)[0]", path), total("", "os.path.splitext(a0)[1]", path)
