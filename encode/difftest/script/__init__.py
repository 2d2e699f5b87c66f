"""Run a callable, or the operations that its IR asks for, on inputs made from a seed.

The process that imported the module only forks. Each fork answers requests until it is told to end, or until a
limit kills it, and then the first process says so.
"""

import os
import signal
import tempfile
from collections.abc import Callable
from types import ModuleType
from typing import Any

from .names import Names, SkipError
from .trial import Trial

MOST_CPU_SECONDS = 0.5
MOST_SECONDS = 5


def main(module: ModuleType, root: str, receive: Callable[[], Any], send: Callable[[Any], None]) -> None:
    while True:
        subject = receive()["Subject"]
        if child := os.fork():
            os.waitpid(child, 0)
            send({"Ended": True})
            continue
        try:
            _serve(module, subject, receive, send)
        finally:
            os._exit(0)


def _serve(module: ModuleType, subject: Any, receive: Callable[[], Any], send: Callable[[Any], None]) -> None:
    os.chdir(tempfile.mkdtemp())
    names, own = Names(module, subject), os.getpid()
    # Addresses then differ between two runs of the callable, which shows whether it depends on them.
    padding = [bytes(size) for size in range(512) for _ in range(subject["Padding"])]
    send({})
    while (request := receive())["Do"] != "end":
        signal.setitimer(signal.ITIMER_PROF, MOST_CPU_SECONDS)
        signal.alarm(MOST_SECONDS)
        try:
            if request["Do"] in ("call", "begin"):
                trial = Trial(names, request["Seed"])
            reply = getattr(trial, request["Do"])(request)
        except SkipError as skip:
            reply = {"Skip": str(skip)}
        signal.alarm(0)
        if os.getpid() != own:  # the callable forked
            break
        send(reply)
    del padding
