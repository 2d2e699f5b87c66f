"""Count the steps that a snippet executes, and record where they went."""

import dis
import sys
import zlib
from collections.abc import Callable
from types import FrameType
from typing import Any, Protocol

from . import entered
from .effects import Guard
from .limits import Exhausted
from .target import SNIPPET, Target

LINE_BITS = 20  # a place is a file's number, shifted by this, plus a line
STEPS_FOR_IMPORT = 200_000
SPIN = bytes([dis.opmap["JUMP_BACKWARD"], 1])  # a jump to itself, as in "while True: pass", which starts no line


class Observer(Protocol):
    """Is told of the outermost calls of the target. A generator is entered once for each time it resumes."""

    def entered(self, frame: FrameType) -> None: ...

    def left(self, frame: FrameType, value: object) -> None:
        """The value is what it returned or yielded, or the class of what it raised."""


class Tracer:
    """A step is a call of any Python function, or a line of the project or the snippet."""

    def __init__(self, target: Target, guard: Guard, records: bool = True) -> None:
        self._follow = self._line if records else self._count
        self.target = target
        self.guard = guard
        self.files: dict[str, int] = {}  # 0 for a file that is not the project's
        self.paths: dict[int, str] = {}
        self.start(0)

    def start(self, most_steps: int) -> None:
        self.steps = self.calls = 0
        self.most_steps = most_steps
        self.imports = self.guard.imports
        self.exhausted = False
        self.entered = False
        self.acting = False  # the set-up is over
        self.direct = False  # all that the snippet now does is the target's doing
        self.inside: FrameType | None = None
        self.raised: type | None = None  # the class of the last exception in it
        self.last = 0
        self.arcs: set[tuple[int, int]] = set()
        self.observers: list[Observer] = []
        self.on_line: Callable[[FrameType], None] | None = None

    def run(self, action: Callable[[], Any]) -> None:
        sys.settrace(self._call)
        try:
            action()
        finally:
            sys.settrace(None)

    def pause(self) -> None:
        sys.settrace(None)

    def resume(self) -> None:
        sys.settrace(self._call)

    def lines(self) -> dict[str, list[int]]:
        found: dict[str, set[int]] = {}
        for _, place in self.arcs:
            found.setdefault(self.paths[place >> LINE_BITS], set()).add(place % (1 << LINE_BITS))
        return {path: sorted(lines) for path, lines in found.items()}

    def ran_any(self, file: str, lines: list[int]) -> bool:
        number = self.files.get(file, 0)
        return bool(lines) and not {number + line for line in lines}.isdisjoint(place for _, place in self.arcs)

    def _number(self, file: str, module: object) -> int:
        number, path = 0, ""
        if file.startswith(self.target.project):
            path = file.removeprefix(self.target.project)
        elif type(module) is str and module in self.target.followed and file.endswith(".py"):
            path = f"<{module}>"
        if path:
            number = zlib.crc32(path.encode("utf-8", "replace")) % (1 << 24) + 1
            self.paths[number] = path
        self.files[file] = number << LINE_BITS
        return self.files[file]

    def _out_of_steps(self) -> None:
        if self.guard.imports > self.imports:  # importing is paid for once, so it is not held against this candidate
            self.imports += 1
            self.most_steps += STEPS_FOR_IMPORT
            return
        self.exhausted = True
        raise Exhausted

    def _call(self, frame: FrameType, event: str, arg: object) -> Any:
        self.steps += 1
        if self.steps > self.most_steps:
            self._out_of_steps()
        self.calls += 1
        code = frame.f_code
        number = self.files.get(code.co_filename)
        if number is None:
            number = self._number(code.co_filename, frame.f_globals.get("__name__"))
        if number:
            entered.places.add((code.co_filename, code.co_firstlineno))
        if number and SPIN in code.co_code:
            frame.f_trace_opcodes = True
        if not number or not self.acting:
            return self._count if number or code.co_filename == SNIPPET else None
        if self.inside is None and self.target.is_target(code):
            self.inside, self.entered = frame, True
            for observer in self.observers:
                observer.entered(frame)
        return self._follow if self.direct or self.inside else None

    def _count(self, frame: FrameType, event: str, arg: object) -> Any:
        self.steps += 1
        if self.steps > self.most_steps:
            self._out_of_steps()
        return frame.f_trace

    def _line(self, frame: FrameType, event: str, arg: Any) -> Any:
        if event == "line":
            self.steps += 1
            if self.steps > self.most_steps:
                self._out_of_steps()
            place = self.files[frame.f_code.co_filename] + frame.f_lineno
            self.arcs.add((self.last, place))
            self.last = place
            if self.on_line:
                self.on_line(frame)
        elif event == "opcode" and frame.f_code.co_code.startswith(SPIN, frame.f_lasti):
            self._count(frame, event, arg)
        elif event == "return" and frame is self.inside:
            self.inside = None
            for observer in self.observers:
                observer.left(frame, self.raised if _is_unwinding(frame) else arg)
        elif event == "exception" and frame is self.inside:
            self.raised = arg[0]
        return frame.f_trace


def _is_unwinding(frame: FrameType) -> bool:
    return dis.opname[frame.f_code.co_code[frame.f_lasti]].partition("_")[0] not in ("RETURN", "YIELD", "RESUME")
