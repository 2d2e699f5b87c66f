"""The rows of the speed table. Each times asbefore and what stands beside it in turn."""

import shutil
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import project
import workloads
from tools import NotRun, Tools, timed

Times = tuple[float, float]  # asbefore's seconds, and those of what stands beside it
FILES = ("old.py", "new.py")


@dataclass(frozen=True)
class Plan:
    tools: Tools
    benchmark: Path | None
    rounds: int
    slips: int
    traps: int
    limit: int


@dataclass(frozen=True)
class Figure:
    ours: float
    theirs: float
    sample: str


@dataclass(frozen=True)
class Row:
    work: str
    beside: str
    target: float  # the largest ratio that meets it
    measure: Callable[[Plan], Figure]


def medians(times: list[Times], sample: str) -> Figure:
    ours, theirs = map(statistics.median, zip(*times, strict=True))
    return Figure(ours, theirs, sample)


def repeated(plan: Plan, once: Callable[[], Times]) -> Figure:
    return medians([once() for _ in range(plan.rounds)], f"{plan.rounds} of each")


@cache
def slips(plan: Plan) -> list[tuple[float, float, float]]:
    """Return the seconds of each slip, of another in the same function with the first one's cache, and of the tests."""
    real, times = project.fetch(plan.tools), []
    for old, *slipped in project.slips(real, plan.slips):
        kept = plan.tools.empty_cache(real.python)
        first, second = (plan.tools.compare(real.repo, old, new, cache=kept, python=real.python)[0] for new in slipped)
        times.append((first, second, real.test().seconds))
    return times


def slip(cached: bool, plan: Plan) -> Figure:
    times = [(second if cached else first, tests) for first, second, tests in slips(plan)]
    return medians(times, f"{len(times)} slips")


def witness(plan: Plan) -> Figure:
    if plan.benchmark is None:
        raise NotRun("no benchmark folder was given")
    plan.tools.install("hypothesis")
    plan.tools.ask(
        "hypothesis", workloads.small_proofs(plan.tools, 1), "fee_0", plan.limit
    )  # its first start is set-up
    times = []
    for case in workloads.cases(plan.tools, plan.benchmark / "traps")[: plan.traps]:
        ours, verdicts = plan.tools.compare(case.folder, *FILES, f"new.py::{case.name}", f"--timeout={plan.limit}s")
        theirs = plan.tools.ask("hypothesis", case.folder, case.name, plan.limit)
        if verdicts == ["counterexample"] and theirs.verdict == "refuted":
            times.append((ours, theirs.seconds))
    if not times:
        raise NotRun("no trap was refuted by both")
    return medians(times, f"{len(times)} traps")


def release(plan: Plan) -> Figure:
    plan.tools.install("griffe")
    real = project.fetch(plan.tools)
    old, new = project.BASE, project.release(real)

    def once() -> Times:
        ours, verdicts = plan.tools.compare(real.repo, old, new, "--release", python=real.python)
        if len(verdicts) != 1:
            raise NotRun(f"asbefore gave {len(verdicts)} results, and not one for the version")
        griffe = timed(real.repo, plan.tools.venv / "bin/griffe", "check", project.NAME, "-ssrc", "-a", old, "-b", new)
        if griffe.status not in (0, 1) or "Traceback" in griffe.errors:
            raise NotRun(f"griffe failed: {griffe.last_line()}")
        return ours, griffe.seconds

    return repeated(plan, once)


def formatter(plan: Plan) -> Figure:
    real = project.fetch(plan.tools)
    new = project.formatted(plan.tools, real)

    def once() -> Times:
        ours, _ = plan.tools.compare(real.repo, project.BASE, new, python=real.python)
        copy = plan.tools.folder() / "copy"
        shutil.copytree(real.repo, copy, ignore=shutil.ignore_patterns(".git", "__pycache__"))
        compiled = timed(copy, real.python, "-m", "compileall", "-q", ".")
        if compiled.status != 0:
            raise NotRun(f"compileall failed: {compiled.last_line()}")
        return ours, compiled.seconds

    return repeated(plan, once)


def proofs(count: int, plan: Plan) -> Figure:
    folder = workloads.small_proofs(plan.tools, count)
    return repeated(plan, lambda: (plan.tools.prove(folder, count, *FILES, "--backend=dafny"), plan.tools.lemma()))


def smt(plan: Plan) -> Figure:
    plan.tools.install("touchstone")
    folder = workloads.small_proofs(plan.tools, 1)

    def once() -> Times:
        theirs = plan.tools.ask("touchstone", folder, "fee_0", plan.limit)
        if theirs.verdict != "proved":
            raise NotRun("Touchstone gave no proof")
        return plan.tools.prove(folder, 1, *FILES, "--backend=smt"), theirs.seconds

    return repeated(plan, once)


def again(count: int, second: str, plan: Plan) -> Figure:
    repo = workloads.pushes(plan.tools, count)

    def once() -> Times:
        kept = plan.tools.empty_cache()
        first = plan.tools.prove(repo, count, "base", "first", cache=kept)
        return plan.tools.prove(repo, count, "base", second, cache=kept), first

    return repeated(plan, once)


def cores(plan: Plan) -> Figure:
    prove = partial(plan.tools.prove, *workloads.loop_proofs(plan.tools), "old", "new")
    return medians([(prove("--jobs=2"), prove("--jobs=1"))], "1 of each")  # it is long, and so steady


TABLE = {
    "slip": Row(
        "A slip in a real project, to the end of the run", "That project's whole test suite", 2, partial(slip, False)
    ),
    "slip-cached": Row("The same, with the map of tests cached", "The same", 1 / 2, partial(slip, True)),
    "witness": Row("A witness for a small function", "Hypothesis, whole run", 1 / 2, witness),
    "release": Row("A release that changes only its version and docs", "`griffe check`", 1 / 2, release),
    "formatter": Row("A formatter's run over a whole project", "Python's `compileall` on it", 1, formatter),
    "smt": Row("One small SMT proof", "Touchstone", 1, smt),
    "twenty": Row("Twenty small proofs", "Dafny on one lemma", 2, partial(proofs, 20)),
    "cores": Row("Two cores", "`--jobs 1`", 1 / 1.8, cores),
}

# Those beyond the table run only when they are named.
ROWS = TABLE | {
    "one": Row("One small proof", "Dafny on one lemma", 1.3, partial(proofs, 1)),
    "cached": Row("One small proof again, cached", "Its first run", 1 / 20, partial(again, 1, "first")),
    "push": Row("A second push that edits one function of fifty", "The first", 1 / 5, partial(again, 50, "second")),
}
