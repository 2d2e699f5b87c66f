"""What the rest of this package needs to know of a test and of its runner."""

import dataclasses
import gc
import inspect
import os
import re
import sys
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any, Protocol

Json = dict[str, Any]

# Errors that a generated file or a package's metadata may mend.
LACKING = re.compile(r"ModuleNotFoundError|ImportError|PackageNotFoundError|DistributionNotFound")


class Problem(Exception):
    """The runner does not start, or a file cannot be collected."""

    def reply(self, project: str) -> Json:
        lines = [line.removeprefix("E").strip() for line in str(self).splitlines() if line.strip()]
        telling = [line for line in lines if re.match(r"[\w.]*(Error|Exception|NotFound)\b|.*\berror: ", line)]
        text = (telling or lines or ["it gave no reason"])[-1].replace(project + os.sep, "")
        return {"problem": text[:200], "lacking": bool(LACKING.search(str(self)))}


@dataclasses.dataclass
class Case:
    """One test, with one set of parameters."""

    name: str  # as pytest writes it
    handle: Any  # the runner's own object
    module: ModuleType | None = None
    cls: type | None = None
    callable: Any = None  # with its decorators
    parameters: dict[str, Any] = dataclasses.field(default_factory=dict)
    fixtures: dict[str, Any] = dataclasses.field(default_factory=dict)  # the functions of those made for each test

    def function(self) -> FunctionType | None:
        """Return the function that the test's def made, whatever wraps it."""
        name = self.name.partition("[")[0].rpartition("::")[2]
        pending, seen = [self.callable], set[int]()
        while pending and len(seen) < 200:
            found = pending.pop(0)
            if id(found) in seen:
                continue
            seen.add(id(found))
            if isinstance(found, FunctionType):
                if found.__code__.co_name == name:
                    return found
                pending += [*vars(found).values(), *gc.get_referents(*found.__closure__ or ())]
            elif inspect.ismethod(found):
                pending.append(found.__func__)
            elif hasattr(found, "__wrapped__"):
                pending.append(found.__wrapped__)
        return None


@dataclasses.dataclass
class Ending:
    status: str = "passed"  # or "failed", "skipped", or "broken" if its set-up failed
    error: str = ""  # the class of what it raised
    set_up: float = 0  # seconds


class Driver(Protocol):
    name: str
    folders: list[str]  # the paths in which the project's configuration looks for tests

    def collect(self, path: str) -> list[Case]: ...

    def run(self, case: Case, following: Case | None) -> Ending:
        """Run a test, and keep what the following one shares with it. What all tests share is always kept."""


Serve = Callable[[Driver], None]


def module_file(module: object) -> str:
    return str(getattr(module, "__dict__", {}).get("__file__") or "")


def home_of(function: FunctionType) -> ModuleType | None:
    return sys.modules.get(function.__globals__.get("__name__", ""))
