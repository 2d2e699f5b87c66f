"""Trace the calls of the edited functions. It is slow, so only a run that has shown something gets it.

    calls  what each call took and gave, and its path, from which our caller finds where two runs part
    hints  the operands of the comparisons in those calls, and a recipe for their arguments
"""

import dis
import sys
import threading
import zlib
from types import CodeType, FrameType
from typing import Any

from ..facts import Facts, is_private
from ..hints import HintRecorder
from ..target import Target
from ..upgrades import MOST_MESSAGES, pythons_message
from . import probes
from .carving import Carver
from .cases import Json
from .observing import MOST_STEPS, PublicFacts

MOST_CALLS = 100  # of one function
MOST_PATH = 300
MOST_PRIVATE_STEPS = 3
MOST_STATES = 8  # in one call


class Tracer:
    def __init__(self, target: Target, mode: str) -> None:
        self.target, self.mode = target, mode
        self.entries: dict[CodeType, int | None] = {}
        self.counts: dict[int, int] = {}
        self.calls: list[Json] = []
        self.ticks = 0
        self.modules: dict[str, int] = {}  # the last tick at which each module's code was entered
        self.messages: list[str] = []  # of the errors that Python itself raised
        self.hints, self.carver = HintRecorder(target), Carver(target)

    def __enter__(self) -> None:
        if self.mode:
            threading.settrace(self._call)
            sys.settrace(self._call)

    def __exit__(self, *_: object) -> None:
        if self.mode:
            sys.settrace(None)
            threading.settrace(None)

    def json(self) -> Json:
        if self.mode == "hints":
            return {"pairs": self.hints.pairs, "carved": self.carver.carved}
        return {"calls": self.calls, "messages": self.messages} if self.mode else {}

    def _entry(self, code: CodeType) -> int | None:
        """Return the number of a function's first probe, which its code holds as a constant."""
        entries = probes.files.get(code.co_filename, {}).get("entries", {})
        if probes.PROBE not in code.co_names or not entries:
            return None
        below = [line for line in entries if line >= code.co_firstlineno]
        return entries[min(below)] if below and code.co_flags & 1 else None  # a class body is not optimised

    def _call(self, frame: FrameType, event: str, arg: object) -> Any:
        code = frame.f_code
        if code not in self.entries:
            self.entries[code] = self._entry(code)
        entry = self.entries[code]
        if self.mode == "hints":
            self.carver.called(frame, entry)
        self.modules[str(frame.f_globals.get("__name__"))] = self.ticks
        if entry is None or self.counts.get(entry, 0) >= MOST_CALLS:
            return None
        self.counts[entry] = self.counts.get(entry, 0) + 1
        if self.mode == "hints":
            return self._hint
        arguments = [frame.f_locals.get(name) for name in code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]]
        self.ticks += 1
        call: Json = {"entry": entry, "takes": self._digest(arguments), "start": self.ticks, "path": [], "states": {}}
        self.calls.append(call)
        tables, raised = probes.files[code.co_filename], [""]
        lines = tables["lines"]

        def follow(frame: FrameType, event: str, arg: Any) -> Any:
            if event == "line" and frame.f_lineno in lines and len(call["path"]) < MOST_PATH:
                if call["path"][-1:] != [lines[frame.f_lineno]]:
                    call["path"].append(lines[frame.f_lineno])
                    if frame.f_lineno in tables["joins"] and len(call["states"]) < MOST_STATES:
                        state = {name: self._digest(value) for name, value in frame.f_locals.items()}
                        call["states"][len(call["path"]) - 1] = state
            elif event == "exception":
                raised[0] = arg[0].__qualname__
                self.messages += pythons_message(arg[1], arg[2])[: max(MOST_MESSAGES - len(self.messages), 0)]
            elif event == "return":
                call["modules"] = [name for name, tick in self.modules.items() if tick >= call["start"]]
                self.ticks += 1
                call.update(end=self.ticks, raises=raised[0] if _is_unwinding(frame) else "")
                call.update(gives=self._digest(arg), leaves=self._digest(arguments))
            return follow

        return follow

    def _hint(self, frame: FrameType, event: str, arg: object) -> Any:
        if event == "line":
            self.hints.at_line(frame)
        return self._hint

    def _digest(self, value: object) -> dict[str, int]:
        """Return a digest of the public facts under "", and one of each private fact under its path."""
        found = _Inert(self.target)
        try:
            found.add("value", "", value)
        except Exception:
            return {}
        # The keys of a private dict are left out, since it is often a cache.
        private = {key: text for key, text in found.found.items() if is_private(key) and not text.startswith("dict")}
        texts = {"": ascii(found.cleaned())} | {key: ascii(self.target.clean(text)) for key, text in private.items()}
        return {key: zlib.crc32(text.encode()) for key, text in texts.items()}


class _Inert(PublicFacts):
    """Calls no repr of a library's, which may run a query."""

    def _walk(self, value: Any, channel: str, view: str, rest: str, depth: int) -> None:
        if depth <= (MOST_PRIVATE_STEPS if channel == "private" else MOST_STEPS):
            Facts._walk(self, value, channel, view, rest, depth)

    def _builtin_part(self, value: Any, traits: Any, channel: str, view: str, rest: str, depth: int) -> str:
        is_inert = traits.base or str(traits.cls.__module__).partition(".")[0] in sys.stdlib_module_names
        return super()._builtin_part(value, traits, channel, view, rest, depth) if is_inert else ""


def _is_unwinding(frame: FrameType) -> bool:
    return dis.opname[frame.f_code.co_code[frame.f_lasti]].partition("_")[0] not in ("RETURN", "YIELD", "RESUME")
