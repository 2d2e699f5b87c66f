"""Hide from a trial what differs between any two revisions and is not behaviour: tracebacks and file times."""

import os
import sys
import threading
import traceback
from collections.abc import Callable
from stat import S_ISREG
from typing import Any

from .target import Target


def install(target: Target) -> None:
    """Patch this process for good. The patches act only while a candidate is traced."""
    _mask(traceback.StackSummary, "format", lambda stack, **_: ["  a frame\n"])
    _mask(traceback.TracebackException, "format", _headline)
    # The interpreter's own printers do not go through that module.
    _mask(sys, "excepthook", lambda kind, *_: _name(kind))
    _mask(sys, "unraisablehook", lambda ignored: _name(ignored.exc_type))
    threading.excepthook = lambda uncaught: _name(uncaught.exc_type)  # no thread is traced
    for name in ("stat", "lstat"):
        _mask(os, name, _timeless(getattr(os, name), target.project))


def _mask(holder: object, name: str, masked: Callable[..., Any]) -> None:
    real = getattr(holder, name)
    setattr(holder, name, lambda *args, **kwargs: (masked if sys.gettrace() else real)(*args, **kwargs))


def _headline(error: traceback.TracebackException, **_: object) -> list[str]:
    """Leave of a traceback only the class: lines, source, causes and messages do not count."""
    last = [line for line in error.format_exception_only() if line[0] != " "]
    return ["Traceback (most recent call last):\n", last[0].partition(":")[0].strip() + "\n"]


def _name(kind: type[BaseException]) -> None:
    print(kind.__name__, file=sys.stderr)


def _timeless(stat: Callable[..., os.stat_result], project: str) -> Callable[..., os.stat_result]:
    """Hide when and where a revision was copied. The time of a file's contents is the same in every copy."""

    def masked(path: Any, **options: Any) -> os.stat_result:
        found = stat(path, **options)
        if isinstance(path, int) or not (os.fsdecode(path) + os.sep).startswith(project):
            return found
        moment = found.st_mtime if S_ISREG(found.st_mode) else 0.0
        times = ("st_atime", "st_mtime", "st_ctime")
        exact = dict.fromkeys(times, moment) | {f"{name}_ns": int(moment * 1e9) for name in times}
        inode = abs(hash(os.path.relpath(os.fsdecode(path), project)))
        return os.stat_result((found.st_mode, inode, *found[2:7], *[int(moment)] * 3), exact)

    return masked
