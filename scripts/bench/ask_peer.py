"""Usage: ask_peer.py PEER NAME SECONDS

Ask one peer about the function NAME of old.py and new.py in the current folder, and print its answer.
This runs in the peers' environment. Each peer is imported only when asked, so that none pays for another.
"""

import copy
import inspect
import os
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn


def answer(word: str) -> NoReturn:
    """End at once: the clock stops at the first witness."""
    print(f"\n{word}", flush=True)
    os._exit(0)


def crosshair(name: str, seconds: str) -> None:
    """Run `crosshair diffbehavior`, which by itself would go on to look for more witnesses."""
    engine: Any = import_module("crosshair.diff_behavior")
    search = engine.diff_behavior_with_signature
    engine.diff_behavior_with_signature = lambda *args: (answer("refuted") for _ in search(*args))
    flags = ["--exception_equivalence=SAME_TYPE", f"--per_condition_timeout={seconds}"]
    import_module("crosshair.main").unwalled_main(["diffbehavior", f"old.{name}", f"new.{name}", *flags])


def outcome(function: Callable[..., object], arguments: dict[str, object]) -> tuple[str, str]:
    """Return what a call gives or the class that it raises, and its arguments afterwards."""
    arguments = copy.deepcopy(arguments)
    try:
        value = function(**arguments)
        if inspect.isgenerator(value):
            value = [item for _, item in zip(range(100), value, strict=False)]
    except Exception as error:
        return f"raises {type(error).__name__}", repr(arguments)
    return repr(value), repr(arguments)


def hypothesis(name: str, _seconds: str) -> None:
    library, st = import_module("hypothesis"), import_module("hypothesis.strategies")
    old, new = (getattr(import_module(side), name) for side in ("old", "new"))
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
            answer("refuted")

    settings = library.settings(max_examples=100, derandomize=True, database=None, deadline=None)
    settings(library.given(st.fixed_dictionaries(parameters))(agree))()


def touchstone(name: str, _seconds: str) -> None:
    core: Any = import_module("touchstone.core")
    core.REQUIRE_CORROBORATION = False  # Z3 alone, as with --backend smt
    old, new = (Path(f"{side}.py").read_text("utf-8") for side in ("old", "new"))
    answer(import_module("touchstone").verify_equiv(name, name, new, old, {}).status.lower())


if __name__ == "__main__":
    sys.path.insert(0, os.getcwd())
    peer, *rest = sys.argv[1:]
    {"crosshair": crosshair, "hypothesis": hypothesis, "touchstone": touchstone}[peer](*rest)
    answer("undecided")
