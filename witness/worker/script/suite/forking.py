"""Run items in forks, each under a time limit, and clean up after them."""

import contextlib
import dataclasses
import gc
import json
import os
import select
import shutil
import signal
import sys
import time
import traceback
import zlib
from collections.abc import Callable, Iterator
from typing import NoReturn

from .. import limits
from . import probes
from .cases import Json, module_file

Work = Callable[[list[Json]], Iterator[Json]]

SLOW_SET_UP = 0.1
GRACE = 0.3  # for a fork that is told to stop, to say what it was running
SLACK = 2  # a fork that is only waiting for a busy processor gets so many more times its limit

# Tests replace the clock, and much else.
now, dumps, write, getpid, leave = time.monotonic, json.dumps, os.write, os.getpid, os._exit


@dataclasses.dataclass
class Learnt:
    """What would make the next fork quicker."""

    modules: dict[str, str] = dataclasses.field(default_factory=dict)  # with their files
    slow_set_up: str = ""  # a test that had to set up what the whole session shares


def run_all(items: list[Json], seconds: float, work: Work) -> tuple[list[Json], Learnt]:
    """Return an answer for each item, or for as many as start within the seconds, unless those are 0."""
    answers, learnt = list[Json](), Learnt()
    end = now() + seconds if seconds else float("inf")
    while len(answers) < len(items) and now() < end:
        rest = items[len(answers) :]
        alone = next((at for at, item in enumerate(rest) if at and item.get("alone")), len(rest))
        answers += _run_some(rest[: 1 if rest[0].get("alone") else alone], end, work, learnt)
    return answers, learnt


def _run_some(items: list[Json], end: float, work: Work, learnt: Learnt) -> list[Json]:
    source, sink = os.pipe()
    gc.freeze()  # or the fork would copy every page to collect it
    pid = os.fork()
    if pid == 0:
        os.close(source)
        _answer(items, work, sink)
    os.close(sink)
    answers, reader = list[Json](), Reader(source, pid)
    for item in items:
        answer = reader.next(item["seconds"])
        learnt.modules |= answer.pop("modules", {})
        if answer.pop("setUp", 0) > SLOW_SET_UP and answer["status"] == "passed" and "test" in item:
            learnt.slow_set_up = learnt.slow_set_up or item["test"]
        answers.append(answer)
        if answer["status"] in ("hung", "ended") or now() > end:
            break
    for kill in (os.killpg, os.kill):
        with contextlib.suppress(OSError):
            kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)
    os.close(source)
    return answers


def _answer(items: list[Json], work: Work, sink: int) -> NoReturn:
    me, loaded = getpid(), set(sys.modules)

    def send(answer: Json) -> None:
        if getpid() != me:  # a test has forked
            leave(0)
        data = dumps(answer).encode() + b"\n"
        while data:
            data = data[write(sink, data) :]

    def stop(*_: object) -> None:
        send({"status": "hung", "ran": probes.statements(probes.take())})
        leave(0)

    try:
        os.setpgid(0, 0)
        signal.signal(signal.SIGUSR2, stop)
        for answer in work(items):
            if len(sys.modules) != len(loaded):
                fresh = [name for name in list(sys.modules) if name not in loaded]
                answer["modules"] = {name: file for name in fresh if (file := module_file(sys.modules.get(name)))}
                loaded = set(sys.modules)
            send(answer)
    except Exception:
        send({"status": "ended", "error": traceback.format_exc()})
    finally:
        leave(0)


class Reader:
    def __init__(self, source: int, pid: int) -> None:
        self.source, self.pid, self.pending = source, pid, b""

    def next(self, seconds: float) -> Json:
        """Return the fork's next answer, or the reason why it has none."""
        used = _processor_time(self.pid)
        for _ in range(1 + SLACK):
            if answer := self._read(seconds):
                return answer
            if limits.asleep(self.pid) is not None or _processor_time(self.pid) - used >= seconds:
                break
        os.kill(self.pid, signal.SIGUSR2)
        return (self._read(GRACE) or {}) | {"status": "hung"}

    def _read(self, seconds: float) -> Json | None:
        end = now() + seconds
        while b"\n" not in self.pending:
            if not select.select([self.source], [], [], max(end - now(), 0))[0]:
                return None
            if not (data := os.read(self.source, 1 << 20)):
                return {"status": "ended"}
            self.pending += data
        line, _, self.pending = self.pending.partition(b"\n")
        answer: Json = json.loads(line)
        return answer


def _processor_time(pid: int) -> float:
    try:
        with open(f"/proc/{pid}/stat") as file:
            fields = file.read().rpartition(")")[2].split()
    except OSError:
        return now()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


class Tree:
    """This process's own copy of the revision, to which tests may add files."""

    def __init__(self, project: str) -> None:
        self.project = project
        self.folders: dict[str, tuple[int, set[str]]] = {}  # the time and the entries of each
        self._list(project)

    def _list(self, folder: str) -> None:
        with os.scandir(folder) as scan:
            entries = list(scan)
        self.folders[folder] = os.stat(folder).st_mtime_ns, {entry.name for entry in entries}
        for entry in entries:
            if entry.is_dir(follow_symlinks=False) and entry.path not in self.folders:
                self._list(entry.path)

    def _changed(self) -> Iterator[tuple[str, set[str]]]:
        for folder, (moment, names) in list(self.folders.items()):
            if os.path.isdir(folder) and os.stat(folder).st_mtime_ns != moment:
                yield folder, names

    def keep(self) -> None:
        """Take what has been added as part of the copy."""
        for folder, _ in self._changed():
            self._list(folder)

    def restore(self) -> None:
        """Remove what has been added, so that one test cannot pass it on to the next."""
        for folder, names in self._changed():
            for path in (os.path.join(folder, name) for name in set(os.listdir(folder)) - names - {"__pycache__"}):
                with contextlib.suppress(OSError):
                    shutil.rmtree(path) if os.path.isdir(path) and not os.path.islink(path) else os.unlink(path)
            self._list(folder)

    def write(self, path: str, text: str) -> None:
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        with open(path, "w", encoding="utf-8") as file:
            file.write(text)
        os.utime(path, (0, zlib.crc32(text.encode()) >> 1))  # or another text's compiled form may pass for its own
        sys.path_importer_cache.pop(os.path.dirname(os.path.abspath(path)), None)
