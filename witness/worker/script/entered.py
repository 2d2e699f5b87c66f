"""Note which of the project's functions this process has entered, on which a kept outcome depends."""

import threading
from types import FrameType

places: set[tuple[str, int]] = set()  # the file and first line of each
_told: set[tuple[str, int]] = set()


def follow_threads() -> None:
    """Note what other threads enter. The tracer does so for this one."""

    def note(frame: FrameType, event: str, arg: object) -> None:
        places.add((frame.f_code.co_filename, frame.f_code.co_firstlineno))

    threading.setprofile(note)


def news(project: str) -> list[dict[str, object]]:
    """Return those that no earlier call has."""
    fresh = places - _told
    _told.update(fresh)
    return [{"path": file[len(project) + 1 :], "line": line} for file, line in fresh if file.startswith(project + "/")]
