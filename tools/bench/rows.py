"""The rows of the speed table. Each times asbefore and what stands beside it in turn."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import workloads
from tools import Answer, NotRun, Tools, timed

Times = tuple[float, float]  # asbefore's seconds, and those of what stands beside it
FILES = ("old.py", "new.py")


@dataclass(frozen=True)
class Plan:
    tools: Tools
    benchmark: Path | None
    rounds: int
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
def refuted(plan: Plan) -> list[tuple[workloads.Case, float]]:
    """Return each trap of the sample that asbefore refutes, with its seconds."""
    if plan.benchmark is None:
        raise NotRun("no benchmark folder was given")
    found = []
    for case in workloads.cases(plan.tools, plan.benchmark / "traps")[: plan.traps]:
        seconds, verdicts = plan.tools.compare(case.folder, *FILES, f"new.py::{case.name}", f"--timeout={plan.limit}s")
        if verdicts == ["counterexample"]:
            found.append((case, seconds))
    return found


@cache
def refuted_by_both(peer: str, plan: Plan) -> list[tuple[float, Answer]]:
    plan.tools.install(peer)
    plan.tools.ask(peer, workloads.small_proofs(plan.tools, 1), "fee_0", plan.limit)  # its first start is set-up
    answers = [(ours, plan.tools.ask(peer, case.folder, case.name, plan.limit)) for case, ours in refuted(plan)]
    return [(ours, answer) for ours, answer in answers if answer.verdict == "refuted"]


def witness(peer: str, to_the_end: bool, plan: Plan) -> Figure:
    times = [(ours, theirs.seconds if to_the_end else theirs.first) for ours, theirs in refuted_by_both(peer, plan)]
    if not times:
        raise NotRun("no trap was refuted by both")
    return medians(times, f"{len(times)} traps")


def release(plan: Plan) -> Figure:
    plan.tools.install("griffe")
    repo, (old, new) = workloads.releases(plan.tools), workloads.RELEASES

    def once() -> Times:
        ours, verdicts = plan.tools.compare(repo, old, new, "--release")
        griffe = timed(repo, plan.tools.venv / "bin/griffe", "check", workloads.RELEASED, "-a", old, "-b", new)
        if set(verdicts) - {"proved"}:
            raise NotRun(f"asbefore proved only {verdicts.count('proved')} of {len(verdicts)} callables")
        if griffe.status not in (0, 1) or "Traceback" in griffe.errors:
            raise NotRun(f"griffe failed: {griffe.last_line()}")
        return ours, griffe.seconds

    return repeated(plan, once)


def proofs(count: int, plan: Plan) -> Figure:
    folder = workloads.small_proofs(plan.tools, count)
    return repeated(plan, lambda: (plan.tools.prove(folder, count, *FILES, "--backend=dafny"), plan.tools.lemma()))


def smt(flags: list[str], plan: Plan) -> Figure:
    plan.tools.install("touchstone")
    folder = workloads.small_proofs(plan.tools, 1)

    def once() -> Times:
        theirs = plan.tools.ask("touchstone", folder, "fee_0", plan.limit)
        if theirs.verdict != "proved":
            raise NotRun("Touchstone gave no proof")
        return plan.tools.prove(folder, 1, *FILES, "--backend=smt", *flags), theirs.seconds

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
    return repeated(plan, lambda: (prove("--jobs=2"), prove("--jobs=1")))


ROWS = {
    "crosshair": Row("A witness", "CrossHair", 1 / 3, partial(witness, "crosshair", True)),
    "crosshair-first": Row("A witness", "CrossHair, to its first", 1 / 3, partial(witness, "crosshair", False)),
    "hypothesis": Row("A witness", "Hypothesis", 1 / 3, partial(witness, "hypothesis", True)),
    "hypothesis-first": Row("A witness", "Hypothesis, to its first", 1 / 3, partial(witness, "hypothesis", False)),
    "release": Row("A release that changes no behaviour", "`griffe check`", 1 / 3, release),
    "one": Row("One small proof", "Dafny on one lemma", 1.3, partial(proofs, 1)),
    "twenty": Row("Twenty small proofs", "Dafny on one lemma", 3, partial(proofs, 20)),
    "smt": Row("One small proof with `--backend smt`", "Touchstone", 1, partial(smt, [])),
    "smt-alone": Row("The same with `--no-exec`", "Touchstone", 1, partial(smt, ["--no-exec"])),
    "cached": Row("One small proof again, cached", "Its first run", 1 / 20, partial(again, 1, "first")),
    "push": Row("A second push that edits one function of fifty", "The first", 1 / 5, partial(again, 50, "second")),
    "cores": Row("Twenty proofs of loops with `--jobs 2`", "`--jobs 1`", 1 / 1.6, cores),
}
