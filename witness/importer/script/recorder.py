"""Record what code prints, warns, logs and puts in the environment, and which modules were being imported then."""

import io
import logging
import os
import re
import sys
import tempfile
import warnings
from types import FrameType, ModuleType
from typing import Any, NamedTuple

MOST_EVENTS = 10_000
ADDRESS = re.compile(r" at 0x[0-9a-f]+")
TRACEBACK = re.compile(r'^ *File ".*", line \d+.*\n(?:    .*\n)*', re.MULTILINE)


class Event(NamedTuple):
    channel: str
    text: str
    importing: frozenset[str]


class Stream(io.TextIOWrapper):
    def __init__(self, descriptor: int, channel: str, recorder: "Recorder") -> None:
        super().__init__(open(descriptor, "wb", closefd=False), "utf-8", "backslashreplace")
        self.channel, self.recorder = channel, recorder

    def write(self, text: str) -> int:
        written = super().write(text)
        self.recorder.add(self.channel, text, libraries=self.channel == "stdout")
        return written


class Recorder:
    def __init__(self, project: str, root: str) -> None:
        self.project, self.root = project, root
        self.scratch = tempfile.gettempdir()
        self.path = list(sys.path)
        self.events: list[Event] = []
        sys.stdout, sys.stderr = Stream(1, "stdout", self), Stream(2, "stderr", self)
        warnings.simplefilter("always")
        warnings.showwarning = self._warn
        self.make_record = logging.getLogRecordFactory()
        logging.setLogRecordFactory(self._log)  # a handler would turn logging.basicConfig off
        sys.addaudithook(self._audit)

    def add(self, channel: str, text: str, libraries: bool = False) -> None:
        """Keep an event, unless it comes of compiling a file or of importing a library."""
        importing, ours = set(), None
        frame: FrameType | None = sys._getframe()
        while frame and len(self.events) < MOST_EVENTS:
            code = frame.f_code
            if code.co_name == "<module>":
                importing.add(str(frame.f_globals.get("__name__")))
            if ours is None and code.co_filename.startswith((self.project, "<frozen importlib")):
                ours = code.co_filename.startswith(self.project)
            frame = frame.f_back
        if ours or libraries and importing:
            self.events.append(Event(channel, text, frozenset(importing)))

    def _warn(self, message: object, category: type[Warning], *_: object, **__: object) -> None:
        if category is not ResourceWarning:  # it follows the collector
            self.add("warning", f"{category.__name__}: {message}\n")

    def _log(self, *args: Any, **kwargs: Any) -> logging.LogRecord:
        record = self.make_record(*args, **kwargs)
        try:
            self.add("log", f"{record.levelname} {record.getMessage()}\n")
        except Exception:
            self.add("log", f"{record.levelname}\n")
        return record

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event in ("os.putenv", "os.unsetenv"):
            self.add("environ", os.fsdecode(args[0]))

    def text(self, channel: str, during: str = "") -> str:
        events = [event for event in self.events if event.channel == channel]
        return self.clean("".join(event.text for event in events if not during or during in event.importing))

    def clean(self, text: str) -> str:
        """Remove what depends on where the files and objects lie."""
        for folder in (self.root, self.project):
            text = text.replace(folder + os.sep, "").replace(folder, ".")
        return TRACEBACK.sub("", ADDRESS.sub("", text.replace(self.scratch, "~")))

    def owns(self, module: object) -> bool:
        return issubclass(type(module), ModuleType) and self.file(module).startswith(self.project + os.sep)

    def file(self, module: object) -> str:
        return str(object.__getattribute__(module, "__dict__").get("__file__"))  # which wakes no lazy module

    def loaded(self) -> dict[str, ModuleType]:
        """Return the project's modules that have been imported."""
        return {name: module for name, module in list(sys.modules.items()) if self.owns(module)}

    def source(self, module: object) -> bytes:
        try:
            with open(self.file(module), "rb") as file:
                return file.read()
        except (OSError, AttributeError):
            return b""
