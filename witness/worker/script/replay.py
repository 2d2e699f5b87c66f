"""Run a finished witness as a reader would, and show only what the reader would see."""

import ast
import sys
import tempfile
from types import FrameType
from typing import Any

from . import workdir
from .effects import Guard, Stream
from .limits import Exhausted
from .showing import show
from .target import SNIPPET, Target
from .tracing import Tracer

# Functions of C whose results no run repeats.
CLOCKS = frozenset({"time", "time_ns", "now", "utcnow", "today", "gmtime", "localtime", "strftime", "monotonic"})
CHANCE = frozenset({"random", "getrandbits", "urandom", "getpid", "id", "perf_counter"})


def run(target: Target, source: str, most_steps: int) -> dict[str, Any]:
    *setup, last = ast.parse(source).body
    assert isinstance(last, ast.Expr), source
    workdir.enter(tempfile.mkdtemp(), target.project)
    stdout, guard = Stream(), Guard(target)
    sys.stdout = stdout.text
    tracer = Tracer(target, guard, records=False)
    tracer.start(most_steps)
    tracer.acting = tracer.direct = True
    answer: dict[str, Any] = {"status": "returned"}
    called: set[str] = set()

    def profile(frame: FrameType, event: str, function: Any) -> None:
        if event == "c_call" and not frame.f_code.co_filename.endswith(("tempfile.py", "base_events.py")):
            called.add(function.__name__)

    def action() -> None:
        scope = vars(target.module)
        exec(compile(ast.Module(setup, []), SNIPPET, "exec"), scope)
        answer["shown"] = show(eval(compile(ast.Expression(last.value), SNIPPET, "eval"), scope))

    try:
        if most_steps:
            sys.setprofile(profile)
            tracer.run(action)
        else:
            action()
    except (RecursionError, MemoryError):
        answer["status"] = "starved"
    except (Exception, SystemExit) as error:
        answer.update(status="raised", error=type(error).__name__, shown=f"raises {type(error).__qualname__}")
    except BaseException as error:
        answer["status"] = "exhausted" if isinstance(error, Exhausted) else "refused"
    sys.setprofile(None)
    if guard.refused or tracer.exhausted:
        answer["status"] = "refused" if guard.refused else "exhausted"
    return answer | {
        "shown": target.clean(answer.get("shown", "")),
        "printed": stdout.take().replace(target.project, ""),
        "entered": tracer.entered,
        "opened": sorted(guard.opened),
        "steps": tracer.steps,
        "clock": bool(called & CLOCKS),
        "chance": bool(called & CHANCE),
    }
