"""Tell which environment variables an import looked for, and did not find."""

import contextlib
import os
import re
import sys
import traceback
from collections.abc import Iterator
from types import FrameType
from typing import Any

MOST_NAMES = 3
MOST_CAUSES = 3
NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)


@contextlib.contextmanager
def recording_unset(unset: list[str], project: str) -> Iterator[None]:
    """Add to a list each variable that the project's own code looks up and does not find."""
    environment: Any = type(os.environ)
    usual = environment.__getitem__

    def look_up(self: Any, name: Any) -> Any:
        try:
            return usual(self, name)
        except KeyError:
            frame: FrameType | None = sys._getframe(1)
            while frame and frame.f_globals.get("__name__") in ("os", "collections.abc", "_collections_abc"):
                frame = frame.f_back
            if frame and frame.f_code.co_filename.startswith(project):
                unset.append(os.fsdecode(name))
            raise

    environment.__getitem__ = look_up
    try:
        yield
    finally:
        if environment.__getitem__ is look_up:
            environment.__getitem__ = usual


def to_blame(error: BaseException, unset: list[str]) -> list[str]:
    """Return the variables whose absence may have caused an error."""
    cause: BaseException | None = error
    for _ in range(MOST_CAUSES):  # a library of settings raises its own error for the KeyError
        if isinstance(cause, KeyError) and cause.args:
            if any(frame.f_globals.get("__name__") == "os" for frame, _ in traceback.walk_tb(cause.__traceback__)):
                name = str(cause.args[0])
                return [name] if NAME.fullmatch(name) else []
        cause = cause and cause.__context__
    if isinstance(error, (ImportError, SyntaxError, NameError, OSError, MemoryError)):
        unset = [name for name in unset if name in str(error)]
    names = [name for name in dict.fromkeys(unset) if NAME.fullmatch(name)]
    return ([name for name in names if name in str(error)] or names)[-MOST_NAMES:]
