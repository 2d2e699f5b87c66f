"""Serve the witness search beside one imported revision.

This process never runs a candidate. It forks a child that does, so that the module stays as it was imported, and a
crash or a hang costs one item of a request. Each request holds a list of items, and gets a list of answers.
"""

import functools
import gc
import json
import marshal
import mmap
import os
import select
import signal
import sys
import time
import traceback
from collections.abc import Callable
from types import ModuleType
from typing import Any, NoReturn

from . import effects, entered, hints, limits, monitor, replay, transplant, trial, workdir
from .catalog import Catalog
from .target import Target, definitions

Json = dict[str, Any]

ROOM = 32 << 20  # for the answers to one request
MOST_SURVEY_REQUESTS = 200  # to one child, which keeps all that it has read; a survey takes about four
MOST_DEATHS = 2  # after so many, the rest of a request is skipped
MOST_WAIT = 0.25  # likewise, once its trials have slept for so many seconds
SLEEP_CHECKS = 3  # a child that is found asleep so many times in a row is blocked
SKIPPED: Json = {"status": "skipped"}
CRASHES = (signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGILL, signal.SIGSEGV)


def failure() -> Json:
    """Return the answer for an item on which our own code has just raised."""
    return {"status": "failed", "error": traceback.format_exc()}


class Child:
    """A fork that answers items into shared memory, which outlives it and costs no system call."""

    def __init__(self, module: ModuleType, project: str, target: Json) -> None:
        self.target = target
        self.asked = 0
        self.blocked = False
        self.answers = mmap.mmap(-1, ROOM)
        requests, self.requests = os.pipe()
        self.done, done = os.pipe()
        self.pid = os.fork()
        if self.pid == 0:
            os.close(self.requests)
            self._serve(module, project, requests, done)
        os.close(requests)
        os.close(done)

    def _serve(self, module: ModuleType, project: str, requests: int, done: int) -> NoReturn:
        try:
            limits.confine_memory()
            entered.follow_threads()
            handlers = Handlers(Target(module, project, self.target))
            encode = json.JSONEncoder().encode
            with os.fdopen(requests, "rb") as source:
                while True:
                    request = marshal.loads(source.read(int.from_bytes(source.read(8))))
                    self.answers.seek(8)
                    waited = 0.0
                    for item in request["items"]:
                        limits.start_timers(request["seconds"])
                        answer = handlers.answer(request, item) if waited < MOST_WAIT else SKIPPED
                        waited += answer.get("waited", 0)
                        answer = answer | {"functions": entered.news(project)}
                        try:
                            line = encode(answer)
                        except (TypeError, ValueError):
                            line = encode(failure())
                        self.answers.write(line.encode() + b"\n")
                        self.answers[:8] = self.answers.tell().to_bytes(8)
                    limits.start_timers(0)
                    os.write(done, b".")
        finally:
            os.kill(os.getpid(), signal.SIGKILL)  # an ordinary exit would be taken for the project's own

    def ask(self, request: Json) -> list[Any]:
        """Return the answers so far: fewer than the items if the child died on one."""
        self.asked += 1
        self.answers[:8] = bytes(8)
        order = marshal.dumps(request)
        try:
            with open(self.requests, "wb", closefd=False) as pipe:
                pipe.write(len(order).to_bytes(8) + order)
        except BrokenPipeError:
            return []
        self._wait(request)
        return [json.loads(line) for line in self.answers[8 : int.from_bytes(self.answers[:8])].splitlines()]

    def _wait(self, request: Json) -> None:
        """Return when the child has answered or died, or is stuck on one item."""
        # The child's own timers end it sooner, unless the project has disarmed them.
        timeout = 2 * limits.wall_seconds(request["seconds"])
        progress, since, asleep, sleeps = self.answers[:8], time.monotonic(), None, 0
        while not select.select([self.done], [], [], MOST_WAIT / SLEEP_CHECKS)[0]:
            if progress != self.answers[:8]:
                progress, since, asleep = self.answers[:8], time.monotonic(), None
            before, asleep = asleep, limits.asleep(self.pid)
            sleeps = sleeps + 1 if asleep is not None and asleep == before else 0
            self.blocked = sleeps >= SLEEP_CHECKS and request["do"] in ("try", "count")
            if self.blocked or time.monotonic() - since > timeout:
                return
        os.read(self.done, 1)

    def end(self) -> Json:
        """Kill the child if it lives, and return the answer for an item that it died on."""
        os.kill(self.pid, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        os.close(self.requests)
        os.close(self.done)
        self.answers.close()
        if status >= 0:
            return {"status": "ended", "shown": f"ends the process with status {status}"}
        if -status in CRASHES:
            return {"status": "ended", "shown": f"crashes with {signal.Signals(-status).name}"}
        return {"status": "blocked" if self.blocked else "killed"}


class Handlers:
    """What a child does with an item."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.trials: trial.Trials | None = None
        self.catalog: Catalog | None = None  # of the modules that were loaded before any survey

    def answer(self, request: Json, item: Any) -> Any:
        try:
            return self._answer(request, item)
        except (MemoryError, RecursionError):
            return {"status": "starved"}
        except (Exception, effects.Refused):
            return failure()

    def _answer(self, request: Json, item: Any) -> Any:
        if request["do"] == "try":
            self.trials = self.trials or (monitor.Checks if self.target.contracts else trial.Trials)(self.target)
            run = functools.partial(self.trials.run, item, request)
            return transplant.run(self.target, request["transplant"], run) if request["transplant"] else run()
        if request["do"] == "count":
            from .growth import Counts  # few comparisons need it

            self.trials = self.trials or Counts(self.target, item["prices"])
            return self.trials.run(item, request)
        if request["do"] == "replay" and self.target.contracts and request["mode"]:
            return monitor.rerun(self.target, item, request)
        if request["do"] == "replay":
            return replay.run(self.target, item, request["steps"])
        from .outside import lift
        from .survey import Survey, hide_proxies, parse  # only these requests need all that this imports

        if not self.catalog:
            effects.Guard(self.target, allowed=frozenset({"asbefore.standin"}))
            gc.set_threshold(100_000)  # most of what a survey makes, it keeps
            hide_proxies(self.target.modules())
            self.catalog = Catalog(self.target, self.target.modules())
        if request["do"] == "modules":
            files = (str(vars(module).get("__file__")) for module in self.catalog.modules)
            return {"status": "returned", "paths": [file.removeprefix(self.target.project) for file in files]}
        target = Target(self.target.module, os.path.dirname(self.target.project), request["target"])
        if request["do"] == "lift":
            return lift(target.module, item)
        if request["do"] == "parse":
            return parse(target, item)
        return Survey(target, self.catalog, item).json()


class Server:
    """Keeps a child for the trials of the latest callable, and one for all surveys. A replay gets its own."""

    def __init__(self, module: ModuleType, project: str) -> None:
        self.module, self.project = module, project
        self.children: dict[str, Child] = {}

    def answer(self, request: Json) -> list[Any]:
        items, answers, deaths = request["items"], list[Any](), 0
        role = "survey" if request["do"] in ("parse", "lift", "modules") else request["do"]
        while len(answers) < len(items) and deaths < MOST_DEATHS:
            child = self._take(role, request["target"])
            asked = [items[len(answers)]] if role == "replay" else items[len(answers) :]
            answered = child.ask(request | {"items": asked})
            answers += answered
            died = len(answered) < len(asked)
            if died:
                answers.append(child.end())
                deaths += MOST_DEATHS if child.blocked else 1
            elif role == "replay" or role == "survey" and answers[-1]["status"] != "returned":
                child.end()
            else:
                self.children[role] = child
        return answers + [SKIPPED] * (len(items) - len(answers))

    def close(self) -> None:
        for child in self.children.values():
            child.end()

    def _take(self, role: str, target: Json) -> Child:
        if child := self.children.pop(role, None):
            if child.target == target if role in ("try", "count") else child.asked < MOST_SURVEY_REQUESTS:
                return child
            child.end()
        if role == "try":
            file = os.path.join(self.project, target["path"])
            hints.sites(file)  # parsed here once, and not by every child
            definitions(file)
        gc.freeze()  # or each child would copy every page to collect it
        return Child(self.module, self.project, target)


def main(module: ModuleType, project: str, receive: Callable[[], Any], send: Callable[[Any], None]) -> None:
    workdir.linked(project + os.sep)  # found here once, and not by every child
    server = Server(module, project)
    while True:
        request = receive()
        wanted = sys.modules.get(request["module"], server.module)
        if wanted is not server.module:  # another that the same import loaded
            server.close()
            server = Server(wanted, project)
        try:
            answers = server.answer(request)
        except Exception:
            answers = [failure()] * len(request["items"])
        crash = next((answer["error"] for answer in answers if answer.get("status") == "failed"), "")
        pids = [os.getpid(), *(child.pid for child in server.children.values())]
        functions = [function for answer in answers for function in answer.pop("functions", ())]
        send({"answers": answers, "memory": limits.memory(pids), "crash": crash, "entered": functions})
