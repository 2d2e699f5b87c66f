"""Serve the import check: import any module of one revision as a fresh process would, and say what that did.

`import a.b.c` imports a, then a.b, then a.b.c. So the processes form a tree: each has imported one name, and forks for
the names below it. Only one of them runs at a time, and that one talks to our caller.
"""

import gc
import json
import os
import random
import signal
import sys
import traceback
from collections.abc import Callable
from types import ModuleType
from typing import Any

from . import bindings, namespace, replay, surroundings
from .recorder import Recorder

Json = dict[str, Any]

MOST_CHILDREN = 3  # that one process keeps waiting
MOST_SECONDS = 30  # to describe a module
CRASH = {"Problem": "the interpreter exited or crashed"}


class Child:
    """A fork that is handed requests, and says when it has answered each."""

    def __init__(self, answer: Callable[[Json], None], siblings: list["Child"]) -> None:
        orders, self.orders = os.pipe()
        self.done, done = os.pipe()
        state = random.getstate()
        self.pid = os.fork()
        if self.pid == 0:
            try:
                random.setstate(state)  # a fork seeds it anew
                for child in [self, *siblings]:
                    child.close()
                for line in os.fdopen(orders, "rb"):
                    answer(json.loads(line))
                    os.write(done, b".")
            finally:
                os._exit(1)
        os.close(orders)
        os.close(done)

    def ask(self, request: Json) -> bool:
        """Return whether it lived to answer."""
        try:
            with open(self.orders, "wb", closefd=False) as pipe:
                pipe.write(json.dumps(request).encode() + b"\n")
        except BrokenPipeError:
            return False
        return bool(os.read(self.done, 1))

    def close(self) -> None:
        os.close(self.orders)
        os.close(self.done)

    def end(self) -> None:
        """Its own children end when they find their orders closed."""
        self.close()
        os.kill(self.pid, signal.SIGKILL)
        try:
            os.waitpid(self.pid, 0)
        except ChildProcessError:
            pass  # the project ignores SIGCHLD


class Node:
    """The process that has imported one name."""

    def __init__(self, importer: Any, recorder: Recorder, send: Callable[[Any], None], name: str) -> None:
        self.importer, self.recorder, self.send, self.name = importer, recorder, send, name
        self.module = None if name else ModuleType("__main__")
        self.failure: Json = {}
        self.children: dict[str, Child] = {}

    def answer(self, request: Json) -> None:
        self._guarded(self._answer, request)

    def _guarded(self, action: Callable[[Json], None], request: Json) -> None:
        """Report a failure of our own as such, or it would pass for the module's."""
        try:
            action(request)
        except Exception:
            self.send({"Crash": traceback.format_exc(), "Problem": "the import check failed", "Blame": "environment"})

    def _answer(self, request: Json) -> None:
        if self.module is None and not self.failure:
            self._load()
        if self.failure:
            self.send(self.failure | self.importer.report())
        elif request["Do"] == "import" and (request["Name"] == self.name or request["Name"] in self.recorder.loaded()):
            if request["Then"] and request["Then"] not in sys.modules:
                return self.send({"Problem": f"importing {request['Name']} does not load it", "Blame": "environment"})
            self.send(self.importer.report())
        elif request["Name"] == self.name:
            child = Child(lambda asked: self._guarded(self._examine, asked), list(self.children.values()))
            if not child.ask(request):
                self.send({"Status": "killed"})
            child.end()
        else:
            self._pass_on(request)

    def _load(self) -> None:
        try:
            self.module = self.importer.load(self.name)
        except Exception as failure:
            self.failure = vars(failure)["reply"]
        gc.freeze()  # or each fork would copy every page to collect it

    def _pass_on(self, request: Json) -> None:
        depth = self.name.count(".") + 2 if self.name else 1
        name = ".".join(request["Name"].split(".")[:depth])
        child = self.children.pop(name, None)
        if child is None:
            if len(self.children) == MOST_CHILDREN:
                self.children.pop(next(iter(self.children))).end()
            child = Child(Node(self.importer, self.recorder, self.send, name).answer, list(self.children.values()))
        if child.ask(request):
            self.children[name] = child
        else:
            child.end()
            self.send(CRASH)

    def _examine(self, request: Json) -> None:
        name = request["Then"] or self.name
        module = sys.modules[name] if request["Then"] else self.module
        assert module is not None
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        if request["Do"] == "replay":
            reply = replay.run(request, module, self.recorder, self.importer)
        elif request["Do"] == "check":
            signal.alarm(MOST_SECONDS)
            reply = {"Holds": bindings.hold(request["Bindings"], self.recorder)}
        else:
            signal.alarm(MOST_SECONDS)
            notes = namespace.Notes(self.recorder)
            surroundings.observe(name, module, notes)
            namespace.observe(name, module, notes)
            reply = {"Observations": notes.all, "Defined": notes.defined(), "Loaded": sorted(self.recorder.loaded())}
        signal.alarm(0)
        self.send({"Status": "returned"} | self.importer.report() | reply)


def main(importer: Any, project: str, receive: Callable[[], Any], send: Callable[[Any], None]) -> None:
    recorder = Recorder(project, sys.path[0])
    importer.restarted = recorder.events.clear
    root = Node(importer, recorder, send, "")
    while True:
        root.answer(receive())
