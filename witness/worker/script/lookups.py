"""Record the environment variables and the files that a run looks for, so that the next can be given them."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any

from .effects import Guard
from .target import Target

MOST = 6  # of each
WRAPPERS = ("os", "collections.abc", "_collections_abc")  # the modules of getenv and of environ.get


@contextlib.contextmanager
def recorded(target: Target, guard: Guard, answer: dict[str, Any]) -> Iterator[None]:
    """Add to the answer the variables that the project's own code reads, and the files that are not there."""
    variables: list[object] = []
    paths: list[object] = []

    def read(environ: object, name: object) -> None:
        frame: Any = sys._getframe(2)
        while frame.f_back and frame.f_globals.get("__name__") in WRAPPERS:
            frame = frame.f_back
        if frame.f_code.co_filename.startswith(target.project):
            variables.append(name)

    guard.on_read = paths.append
    try:
        with _watching(type(os.environ), "__getitem__", read), _watching(os, "stat", lambda *args: paths.extend(args)):
            yield
    finally:
        guard.on_read = None
    names = (name for name in variables if isinstance(name, str) and name.isidentifier())
    answer["variables"] = list(dict.fromkeys(names))[:MOST]
    answer["absent"] = list(dict.fromkeys(filter(None, map(_absent, paths[:200]))))[:MOST]


@contextlib.contextmanager
def _watching(holder: object, name: str, note: Callable[..., None]) -> Iterator[None]:
    real = getattr(holder, name)

    def watched(*args: Any, **options: Any) -> Any:
        note(*args)
        return real(*args, **options)

    setattr(holder, name, watched)
    try:
        yield
    finally:
        setattr(holder, name, real)


def _absent(path: object) -> str:
    """Name a missing file from the working directory, or after ~/ from the home folder. For any other, return ""."""
    try:
        full = os.path.abspath(os.fsdecode(path))  # type: ignore[arg-type]
        homes = {os.getcwd(): "", os.path.expanduser("~"): "~/"}
    except Exception:
        return ""
    for folder, prefix in homes.items():
        name = full.removeprefix(folder + os.sep)
        if name != full and name.isascii() and name.isprintable() and name[:1] != "<" and not os.path.lexists(full):
            return prefix + name
    return ""
