"""Run a test as it is, or with another body in place of its own."""

import contextlib
import itertools
import os
import random
import sys
import time
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType

from ..parsing import parse
from ..target import Target
from . import calls, probes
from .cases import Case, Driver, Ending, Json, Problem
from .observing import Observer, compiled

clock = time.perf_counter


class Runs:
    def __init__(self, driver: Driver, project: str, cases: dict[str, Case]) -> None:
        self.driver, self.cases = driver, cases
        self.set_ups: set[str] = set()
        self.target = Target.of_project(ModuleType("tests"), project, os.environ["TMPDIR"])

    def batch(self, items: list[Json]) -> Iterator[Json]:
        for item, following in itertools.zip_longest(items, items[1:]):
            random.seed(item["seed"])
            probes.trail.clear()
            started = clock()
            answer = self._run(item, self.cases.get(following["test"]) if following else None)
            yield answer | {"seconds": max(clock() - started - answer.get("setUp", 0), 0)}

    def _run(self, item: Json, following: Case | None) -> Json:
        case, mode = self.cases.get(item["test"]), item["mode"]
        tracer = calls.Tracer(self.target, item["trace"])
        if item["module"]:
            with tracer:
                _run_snippet(item["module"], item["source"])
            return {"status": "passed", **_coverage(probes.take()), **tracer.json()}
        if case is None:
            return {"status": "broken"}
        if not item["source"]:
            with tracer:
                ending = self.driver.run(case, following)
            return _ending(ending) | _coverage(probes.take()) | tracer.json()
        function = case.function()
        try:
            code = function and compiled(item["source"], function, mode, bool(item["trace"]))
        except (SyntaxError, ValueError, RecursionError):
            code = None
        if function is None or code is None:
            return {"status": "broken"}
        with _replaced(function, code), Observer(self.target, function, mode) as observer, tracer:
            ending = self.driver.run(case, following)
        return _ending(ending) | _coverage(observer.trail + probes.take()) | observer.json() | tracer.json()

    def set_up(self, name: str) -> None:
        """Run a test's fixtures without its body, once for each file, so that forks find the session's made."""
        case, file = self.cases[name], name.partition("::")[0]
        if file not in self.set_ups and (function := case.function()) and not function.__closure__:
            self.set_ups.add(file)
            code = function.__code__
            kind = "async def" if code.co_flags & 0x80 else "def"
            with _replaced(function, compiled(f"{kind} test(*args, **kwargs): pass", function, "", False)):
                self.driver.run(case, None)

    def whole_file(self, items: list[Json]) -> Iterator[Json]:
        random.seed(items[0]["seed"])
        try:
            cases = self.driver.collect(items[0]["path"])
        except Problem as problem:
            yield {"status": "failed", "error": problem.reply(self.target.project)["problem"].partition(":")[0]}
            return
        endings = [self.driver.run(case, following) for case, following in itertools.zip_longest(cases, cases[1:])]
        worst = min(endings, key=lambda ending: WORST_FIRST.index(ending.status), default=Ending("skipped"))
        yield _ending(worst) | _coverage(probes.take())


WORST_FIRST = ["failed", "broken", "passed", "skipped"]


def _ending(ending: Ending) -> Json:
    return {"status": ending.status, "error": ending.error, "setUp": ending.set_up}


def _coverage(trail: list[int]) -> Json:
    return {
        "ran": probes.statements(trail),
        "unfair": probes.UNFAIR in trail,
        "arcs": [first << 24 | second for first, second in set(itertools.pairwise(trail))],
        "path": hash(tuple(number for number in trail if not number & 1 and number < probes.OPERAND)) % (1 << 50),
    }


@contextlib.contextmanager
def _replaced(function: FunctionType, code: CodeType) -> Iterator[None]:
    """Give a function other code, which its decorators and the runner then call as they would its own."""
    own, function.__code__ = function.__code__, code
    try:
        yield
    finally:
        function.__code__ = own


def _run_snippet(module: str, source: str) -> None:
    with contextlib.suppress(Exception, SystemExit):
        __import__(module)
        exec(compile(parse(source), "<witness>", "exec"), vars(sys.modules[module]))
