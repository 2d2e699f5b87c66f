"""Say whether a change to a Python project behaves as before.

`compare`, `verify` and `infer` run the commands of those names, and return their JSON reports as objects.
"""

from __future__ import annotations

import dataclasses
import importlib.metadata
import io
import json
import os
import subprocess
import tempfile
import tokenize
import typing
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from asbefore.report import Inference, Report, Result, Witness

if typing.TYPE_CHECKING:
    from typing_extensions import Unpack

    from asbefore.options import CompareOptions, InferOptions, VerifyOptions

__all__ = ["Error", "Inference", "Report", "Result", "Text", "Witness", "compare", "infer", "verify"]

_Kind = typing.TypeVar("_Kind")


class Error(Exception):
    """asbefore could not do its job. The message gives the cause and the remedy."""


@dataclasses.dataclass(frozen=True)
class Text:
    """A module's source, in place of its file. Reports call it module.py."""

    source: str


def compare(*arguments: str | os.PathLike[str] | Text, **options: Unpack[CompareOptions]) -> Report:
    """Run `asbefore compare`. The arguments are the command's: [OLD [NEW]] [PATH[::QUALNAME]...].

    After two files or texts, "::QUALNAME" selects a callable. An option is a flag, with _ for each hyphen.
    """
    with tempfile.TemporaryDirectory(prefix="asbefore-text-") as folder:
        return _run(Report, "compare", list(_words(arguments, folder)), options)


def verify(*arguments: str | os.PathLike[str] | Text, **options: Unpack[VerifyOptions]) -> Report:
    """Run `asbefore verify`. The arguments are the command's: PATH[::QUALNAME]...

    After a file or a text, "::QUALNAME" selects a callable. An option is a flag, with _ for each hyphen.
    """
    with tempfile.TemporaryDirectory(prefix="asbefore-text-") as folder:
        return _run(Report, "verify", _selectors(arguments, folder), options)


def infer(*arguments: str | os.PathLike[str] | Text, **options: Unpack[InferOptions]) -> Inference:
    """Run `asbefore infer`. It takes its arguments and options as `verify` does."""
    with tempfile.TemporaryDirectory(prefix="asbefore-text-") as folder:
        return _run(Inference, "infer", _selectors(arguments, folder), options)


def _selectors(arguments: Sequence[str | os.PathLike[str] | Text], folder: str) -> list[str]:
    words: list[str] = []
    for word in _words(arguments, folder):
        if word.startswith("::") and words:
            word = (words[-1].partition("::")[0] if "::" in words[-1] else words.pop()) + word
        words.append(word)
    return words


def _words(arguments: Sequence[str | os.PathLike[str] | Text], folder: str) -> Iterator[str]:
    for number, argument in enumerate(arguments, 1):
        if isinstance(argument, Text):
            file = Path(folder, str(number), "module.py")
            file.parent.mkdir()
            declared, _ = tokenize.detect_encoding(io.BytesIO(argument.source.encode()).readline)
            file.write_bytes(argument.source.removeprefix("\ufeff").encode(declared))
            yield str(file)
        elif isinstance(argument, str):
            yield argument
        else:
            yield os.path.join(os.curdir, argument)  # so that it is never taken for a revision


def _flags(options: Mapping[str, object]) -> Iterator[str]:
    for name, given in options.items():
        flag = "--" + name.rstrip("_").replace("_", "-")
        for value in given if isinstance(given, (list, tuple)) else [given]:
            if value is not None:
                yield f"{flag}={os.fspath(value) if isinstance(value, os.PathLike) else value}"


def _run(kind: type[_Kind], command: str, words: list[str], options: Mapping[str, object]) -> _Kind:
    (binary,) = (file.locate() for file in importlib.metadata.files("asbefore") or () if file.name == "asbefore")
    argv = [os.fspath(binary), command, *_flags(options), "--format=json", "--", *words]
    done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode not in (0, 1, 2) or not done.stdout:
        raise Error(done.stderr.strip() or f"asbefore ended with status {done.returncode}")
    report: _Kind = _load(kind, {**json.loads(done.stdout), "status": done.returncode})
    return report


def _load(kind: Any, value: Any) -> Any:
    """Turn JSON into the type that an annotation names. A field that is left out gets its default."""
    if isinstance(value, list):
        return [_load(typing.get_args(kind)[0], item) for item in value]
    kind = typing.get_args(kind)[0] if typing.get_origin(kind) is typing.Union else kind
    if not (isinstance(kind, type) and dataclasses.is_dataclass(kind)):
        return value
    found = ((field, value.get(field.name.rstrip("_"))) for field in dataclasses.fields(kind))
    return kind(**{field.name: _load(field.type, item) for field, item in found if item is not None})
