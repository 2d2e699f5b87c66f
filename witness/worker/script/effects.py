"""Record what a call does to the world, and stop what a witness must never do."""

import io
import logging
import os
import shutil
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from typing import Any

from . import limits, workdir
from .target import Target

MOST_OUTPUT = 1 << 20

# A witness gets pasted and run with no sandbox. One that needs any of these is not shown, and what the
# sandbox makes of them is not the project's behaviour in any case.
REFUSED = frozenset(
    "asbefore.standin builtins.breakpoint builtins.input os.exec os.fork os.forkpty os.kill os.killpg os.posix_spawn "
    "os.system socket.bind socket.connect socket.getaddrinfo socket.gethostbyaddr socket.gethostbyname socket.sendmsg "
    "socket.sendto subprocess.Popen webbrowser.open".split()
)
# Events that change files, and how many of their first arguments are paths.
WRITES = {
    **dict.fromkeys("os.chmod os.chown os.mkdir os.remove os.rmdir os.truncate os.utime shutil.rmtree".split(), 1),
    **dict.fromkeys("os.link os.rename os.symlink shutil.move".split(), 2),
    "sqlite3.connect": 1,
}
READS = frozenset({"open", "os.listdir", "os.scandir", "os.chdir"})
AUDITED = REFUSED | READS | {*WRITES, "import", "asbefore.absent"}


class Refused(BaseException):
    """A snippet did something that rules it out as a witness."""


class Guard:
    """An audit hook. It judges candidates; confining the project is the sandbox's job."""

    def __init__(self, target: Target, allowed: frozenset[str] = frozenset()) -> None:
        self.audited = AUDITED - allowed
        self.scratch = os.path.realpath(tempfile.gettempdir()) + os.sep
        self.armed = True
        self.refused = ""
        self.used_folder = False
        self.project = target.project
        self.opened: set[str] = set()  # the project's files, other than Python
        self.imports = 0
        self.on_read: Callable[[object], None] | None = None  # is told of each path
        sys.addaudithook(self._audit)

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event not in self.audited or not self.armed:
            return
        if event == "import":
            self.imports += 1
            limits.allow_import()
        elif event == "asbefore.absent":
            self.opened.add(args[0])
        elif event in REFUSED:
            if event != "asbefore.standin" or not (_importing() or _annotating()):
                self._refuse(event)
        else:
            writes = WRITES.get(event, 0) or int(event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR) != 0)
            for path in args[: writes or 1]:
                self._use(path, writes > 0)
            if event == "open" and isinstance(args[0], (str, bytes, os.PathLike)):
                name = os.path.normpath(workdir.resolved(os.fsdecode(args[0]), self.project))
                if name.startswith(self.project) and not name.endswith((".py", ".pyc")):
                    self.opened.add(name.removeprefix(self.project))

    def _use(self, path: object, writing: bool) -> None:
        if isinstance(path, int):
            if _opens_a_bare_number():
                self._refuse("a file descriptor")
        elif path is None or isinstance(path, (str, bytes, os.PathLike)):
            name = workdir.resolved(os.fsdecode(path or "."), self.project)
            if "\0" in name or name == os.devnull or _importing():
                return
            inside = (os.path.abspath(name) + os.sep).startswith(self.scratch)
            if not inside and (writing or not os.path.isabs(name) or name.count(os.sep) < 2):
                self._refuse("a file outside its folder")
            self.used_folder |= inside
            if self.on_read and not writing:
                self.on_read(name)

    def _refuse(self, what: str) -> None:
        self.refused = what
        raise Refused(what)


def _importing() -> bool:
    frame: Any = sys._getframe()
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame is not None


def _annotating() -> bool:
    """Say whether annotations are being evaluated, which before Python 3.14 happened on import."""
    frame: Any = sys._getframe()
    while frame and frame.f_code.co_name != "__annotate__":
        frame = frame.f_back
    return frame is not None


def _opens_a_bare_number() -> bool:
    """Tell open(3), which would take a descriptor of ours, from the library's use of one that it made."""
    caller = sys._getframe(3)
    return str(caller.f_globals.get("__name__")).partition(".")[0] not in sys.stdlib_module_names


class Output(io.BytesIO):
    def write(self, data: Any) -> int:
        if self.tell() > MOST_OUTPUT:
            raise limits.Exhausted
        return super().write(data)

    def close(self) -> None:
        """Stay readable."""


class Stream:
    """A standard stream that keeps what is written to it."""

    def __init__(self) -> None:
        self.bytes = Output()
        self.text = io.TextIOWrapper(self.bytes, "utf-8", "backslashreplace", write_through=True)

    def take(self) -> str:
        if not self.bytes.tell():
            return ""
        written = self.bytes.getvalue().decode("utf-8", "backslashreplace")
        self.bytes.seek(0)
        self.bytes.truncate()
        return written


class Effects(logging.Handler):
    """Collects printed text, log records, warnings, files and the environment. It is installed for good."""

    def __init__(self, target: Target) -> None:
        super().__init__()
        self.target = target
        self.folder = tempfile.mkdtemp()
        workdir.enter(self.folder, target.project)
        self.guard = Guard(target)
        self.stdout, self.stderr = Stream(), Stream()
        self.logged: list[str] = []
        self.warned: list[tuple[str, str, str]] = []
        self.environ = dict(os.environ)
        self.raw_environ = dict(vars(os.environ)["_data"])
        logging.root.addHandler(self)
        logging.root.setLevel(logging.DEBUG)
        warnings.simplefilter("always")
        warnings.showwarning = self._warn
        self.warning_filters = list(warnings.filters)
        time.sleep = self._sleep

    def emit(self, record: logging.LogRecord) -> None:
        if record.name != "asyncio":
            self.logged.append(f"{record.levelname} {record.name} {record.msg!r} {record.args!r}")

    def _warn(self, message: object, category: type[Warning], filename: str, *_: object, **__: object) -> None:
        if category is not ResourceWarning and "never awaited" not in str(message):  # these follow the collector
            frame = "project" if filename.startswith(self.target.project) else "caller"
            self.warned.append((category.__name__, str(message), frame))

    def _sleep(self, seconds: Any) -> None:
        if not 0 <= seconds <= 0.01:
            self.guard._refuse("sleep")

    def start(self) -> None:
        """Undo what the last candidate left."""
        self.guard.armed = False
        if self.guard.used_folder:
            shutil.rmtree(self.folder, ignore_errors=True)
            os.makedirs(self.folder, exist_ok=True)
            workdir.enter(self.folder, self.target.project)
        if vars(os.environ)["_data"] != self.raw_environ:
            os.environ.clear()
            os.environ.update(self.environ)
        if warnings.filters != self.warning_filters:
            warnings.filters[:] = self.warning_filters  # type: ignore[index]
        sys.stdout, sys.stderr = self.stdout.text, self.stderr.text
        self.guard.armed, self.guard.refused, self.guard.used_folder = True, "", False
        self.guard.opened.clear()

    def take(self) -> dict[str, str]:
        """Return, as facts, the output since the last call of this, and the files and environment as they are."""
        found = {"stdout\t\t": self.stdout.take(), "stderr\t\t": self.stderr.take()}
        if self.logged or self.warned:
            found["log\t\t"] = "\n".join(self.logged)
            found["warning\t\t"] = "\n".join(f"{category} {text}" for category, text, _ in self.warned)
            found["frame\t\t"] = " ".join(frame for _, _, frame in self.warned)
            self.logged, self.warned = [], []
        if vars(os.environ)["_data"] != self.raw_environ:
            for name in os.environ.keys() | self.environ.keys():
                if os.environ.get(name) != self.environ.get(name):
                    found[f"environ\t{name!r}\t"] = repr(os.environ.get(name))
        if self.guard.used_folder:
            found["files\t\t"] = self._files()
        return {key: text for key, text in found.items() if text}

    def _files(self) -> str:
        contents = []
        for folder, folders, files in os.walk(self.folder):
            if folder == self.folder:
                linked = workdir.linked(self.target.project)
                folders, files = ([name for name in names if name not in linked] for names in (folders, files))
            contents += [(os.path.relpath(os.path.join(folder, name), self.folder), b"/") for name in folders]
            for path in (os.path.join(folder, name) for name in files):
                if os.path.isfile(path) and os.access(path, os.R_OK):
                    with open(path, "rb") as file:
                        contents.append((os.path.relpath(path, self.folder), file.read(MOST_OUTPUT)))
        return repr(sorted(contents)) if contents else ""
