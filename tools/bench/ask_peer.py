"""Usage: ask_peer.py PEER NAME SECONDS

Ask one peer about the callable NAME of old.py and new.py in the current folder. It prints `@witness` on
meeting a difference, and `@proved` if the peer calls the two the same.
This runs in the peers' environment. Each peer is imported only when asked, so that none pays for another.
"""

import contextlib
import copy
import inspect
import io
import os
import resource
import sys
from collections.abc import Callable, Iterator
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import Any

MOST_MEMORY = 4 << 30  # a random int may be the length of a list


def say(words: str) -> None:
    os.write(1, f"\n@{words}\n".encode())


def crosshair(name: str, seconds: str) -> None:
    """Run `crosshair diffbehavior`, which goes on after its first witness to look for others."""
    engine: Any = import_module("crosshair.diff_behavior")
    search = engine.diff_behavior_with_signature

    def watched(*args: object) -> Iterator[object]:
        for difference in search(*args):
            say("witness")
            yield difference

    engine.diff_behavior_with_signature = watched
    flags = ["--exception_equivalence=SAME_TYPE", f"--per_condition_timeout={seconds}"]
    with contextlib.redirect_stdout(io.StringIO()) as said:
        import_module("crosshair.main").unwalled_main(["diffbehavior", f"old.{name}", f"new.{name}", *flags])
    if "likely the same" in said.getvalue():
        say("proved")


def outcome(function: Callable[..., object], arguments: dict[str, object]) -> tuple[str, str]:
    """Return what a call gives or the class that it raises, and its arguments afterwards."""
    call = inspect.BoundArguments(inspect.signature(function), copy.deepcopy(arguments))
    try:
        value = function(*call.args, **call.kwargs)
        if inspect.isgenerator(value):
            value = [item for _, item in zip(range(100), value, strict=False)]
    except Exception as error:
        return f"raises {type(error).__name__}", repr(call.arguments)
    return repr(value), repr(call.arguments)


class DifferenceError(Exception):
    """The two versions disagree on an example."""


def hypothesis(name: str, _seconds: str) -> None:
    """Run a test of 100 examples, which shrinks the first that fails."""
    library, st = import_module("hypothesis"), import_module("hypothesis.strategies")
    old, new = (attrgetter(name)(import_module(side)) for side in ("old", "new"))
    scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text()
    anything = scalars | st.lists(scalars) | st.dictionaries(st.text(), scalars)
    parameters = {
        p.name: anything if p.annotation is p.empty else st.from_type(p.annotation)
        for p in inspect.signature(old, eval_str=True).parameters.values()
        if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    }

    def agree(arguments: dict[str, object]) -> None:
        before, after = outcome(old, arguments), outcome(new, arguments)
        if before != after and " at 0x" not in "".join(before):  # an address differs between any two runs
            say("witness")
            raise DifferenceError

    unchecked = list(library.HealthCheck)
    settings = library.settings(derandomize=True, database=None, deadline=None, suppress_health_check=unchecked)
    with contextlib.suppress(DifferenceError):
        settings(library.given(st.fixed_dictionaries(parameters))(agree))()


def touchstone(name: str, _seconds: str) -> None:
    core: Any = import_module("touchstone.core")
    core.REQUIRE_CORROBORATION = False  # Z3 alone, as with --backend smt
    old, new = (Path(f"{side}.py").read_text("utf-8") for side in ("old", "new"))
    status = import_module("touchstone").verify_equiv(name, name, new, old, {}).status.lower()
    say("witness" if status == "refuted" else status)


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
    sys.path.insert(0, os.getcwd())
    peer, *rest = sys.argv[1:]
    {"crosshair": crosshair, "hypothesis": hypothesis, "touchstone": touchstone}[peer](*rest)
