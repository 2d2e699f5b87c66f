"""Run one candidate, and observe all that its caller could.

A candidate is source text: a set-up, a call of __ready__(), and an action that ends by assigning __result__. Most
trials give only digests of the facts. A detailed one gives the facts themselves, and checks the domain.
"""

import ast
import contextlib
import contextvars
import dis
import random
import re
import zlib
from types import CodeType, FrameType
from typing import Any

from . import domain, hints, lookups, masking, nodes
from .effects import Effects
from .facts import ATOMS, Facts, is_output, is_private, shape
from .limits import Exhausted, SleepTimer
from .state import ProjectState
from .target import SNIPPET, Target
from .tracing import Tracer

Json = dict[str, Any]

INDEX = re.compile(r"\[[^\]]*\]")
RAISE = dis.opmap["RAISE_VARARGS"]


class Boundary:
    """Digests of what goes into the target and what comes out, which say whether a difference arose in it."""

    MOST_FACTS = 60_000

    def __init__(self, target: Target, effects: Effects, names: list[str]) -> None:
        self.target, self.effects, self.names = target, effects, names
        self.crossings: list[Json] = []  # in and out by turns
        self.room = self.MOST_FACTS
        self.args: list[object] = []

    def entered(self, frame: FrameType) -> None:
        self.args = [frame.f_locals.get(name) for name in self.names]
        self._cross([None, None, *self.args])

    def left(self, frame: FrameType, value: object) -> None:
        output = (self.effects.stdout.bytes.getvalue(), self.effects.warned, self.effects.logged)
        self._cross([value, output, *self.args])

    def _cross(self, values: list[object]) -> None:
        if self.room > 0:
            facts = Facts(self.target)
            for index, value in enumerate(values):
                facts.add("value", str(index), value)
            self.room -= len(facts.found) + 20
            hidden = [key for key in facts.found if is_private(key)]
            private = {_checksum(self.target, key): _checksum(self.target, facts.found.pop(key)) for key in hidden}
            self.crossings.append({"public": digest(self.target, facts.found), "private": private})


def _checksum(target: Target, text: str) -> int:
    return zlib.crc32(target.clean(text).encode("utf-8", "replace"))


def digest(target: Target, found: dict[str, str]) -> int:
    return _checksum(target, str(sorted(found.items()))) if found else 0


class Trials:
    """Runs candidates one after another in this process."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.scope = vars(target.module)
        self.state = ProjectState(target)
        self.effects = Effects(target)
        masking.install(target)
        self.tracer = Tracer(target, self.effects.guard)
        self.covered: set[tuple[int, int]] = set()
        self.random_state = random.Random(0).getstate()
        self.roots: list[str] = []
        self.before: dict[str, str] = {}
        self.touched = False

    def run(self, item: Json, request: Json) -> Json:
        target, tracer, detailed = self.target, self.tracer, request["mode"] == "detailed"
        self.effects.start()
        sleeps, imports = SleepTimer(), self.effects.guard.imports
        tracer.start(request["steps"])
        tracer.direct, self.roots, self.touched = item["direct"], item["roots"] or [], True
        random.setstate(self.random_state)
        admission = domain.Admission(target) if detailed or target.conditions else None
        boundary = Boundary(target, self.effects, request["params"] or [])
        recorder = hints.HintRecorder(target) if request["mode"] == "hints" else None
        tracer.observers += filter(None, [admission, recorder, boundary if detailed and not item["direct"] else None])
        tracer.on_line = recorder.at_line if recorder else None
        self.scope.update(__ready__=self._ready, __admit__=admission)
        sought: Json = {}
        try:
            code = _compile(item["source"], admission is not None)
            with lookups.recorded(target, self.effects.guard, sought) if recorder else contextlib.nullcontext():
                answer, found = contextvars.copy_context().run(self._observe, code)  # or what it sets would stay
        except SyntaxError:
            answer, found = {"status": "setup"}, {}
        finally:
            self.state.restore(self.touched)
        answer.update(steps=tracer.steps, entered=tracer.entered, work=self._work(item["source"], found, boundary))
        answer["edited"] = tracer.ran_any(target.file, target.edited)
        if self.effects.guard.opened:
            answer["opened"] = sorted(self.effects.guard.opened)
        if (
            self.effects.guard.imports == imports
            and not self.effects.guard.used_folder
            and (waited := sleeps.seconds())
        ):
            answer["waited"] = waited
        if request["ignore"]:
            found = {key: text for key, text in found.items() if INDEX.sub("[]", key) not in request["ignore"]}
        if admission:
            answer.update(domain=admission.verdict, untyped=admission.untyped)
        if recorder:
            answer.update(pairs=recorder.pairs, calls=recorder.calls, **sought)
        if detailed:
            answer.update(crossings=boundary.crossings, lines=tracer.lines())
            answer["facts"] = {key: target.clean(text) for key, text in found.items()}
            answer["before"] = {key: target.clean(text) for key, text in self.before.items()}
            answer["folder"] = self.effects.guard.used_folder
        else:
            private = {key: found.pop(key) for key in [key for key in found if is_private(key)]}
            answer.update(public=digest(target, found), private=digest(target, private))
            if request["mode"] == "digest":  # new coverage is told only once, so it must go to the corpus
                self._add_coverage(answer)
            if request["lines"] and "lines" not in answer:
                answer["lines"] = tracer.lines()
        return answer

    def _work(self, source: str, found: dict[str, str], boundary: Boundary) -> int:
        """Estimate what a trial cost, in steps, from things that do not depend on the machine's load."""
        on_disk = 3000 if self.effects.guard.used_folder else 0
        facts = 20 * len(self.before) + 10 * (len(found) + boundary.MOST_FACTS - boundary.room)
        return self.tracer.steps + 3 * self.tracer.calls + 3 * len(source) + facts + on_disk

    def _add_coverage(self, answer: Json) -> None:
        if answer["status"] in ("returned", "raised") and not self.tracer.arcs <= self.covered:
            if not answer.get("incidental"):  # or an input of the wrong type would hide a good one here
                self.covered |= self.tracer.arcs
            answer["arcs"] = [hash(arc) % (1 << 50) for arc in self.tracer.arcs]
            answer["lines"] = self.tracer.lines()

    def _ready(self) -> None:
        self.tracer.pause()
        self.before = self._state().found | self.effects.take()
        self.tracer.acting = True
        self.tracer.resume()

    def _state(self) -> Facts:
        facts, self.touched = self.state.facts()
        for name in self.roots:
            facts.add("state", name, self.scope.get(name))
        return facts

    def _observe(self, code: CodeType) -> tuple[Json, dict[str, str]]:
        error: BaseException | None = None
        try:
            self.tracer.run(lambda: exec(code, self.scope))
        except BaseException as raised:
            error = raised
        if stopped := self._stopped(error):
            self.touched = True
            return stopped, {}
        facts = self._state()
        after = facts.found | self.effects.take()
        # Only what the call changed is the call's doing.
        found = {key: text for key, text in after.items() if self.before.get(key) != text or is_output(key)}
        found |= {key: "gone" for key in self.before if key not in after and not is_output(key)}
        facts.found = {}
        if error is None:
            result = self.scope.pop("__result__", None)
            answer: Json = {"status": "returned", "shape": shape(result)}
            owned = len(facts.owners)
            facts.add("value", "$result", result)
            answer["shape"] = answer["shape"] or ("mutable" if len(facts.owners) > owned else "")
            if type(result) not in ATOMS and self.target.owns(type(result)):
                answer["class"] = nodes.reference(type(result))
            if not self.target.edited:  # so it is searched for what it uses
                facts.add_class_data("$result", result)
        else:
            explicit = self._is_explicit(error)
            incidental = not explicit and isinstance(error, (TypeError, AttributeError))
            answer = {"status": "raised", "error": type(error).__name__, "incidental": incidental}
            facts.add_error(error, explicit)
        if facts.iterators:
            self.touched = True
            try:
                facts.drain(self.tracer.run)
            except BaseException as raised:
                return self._stopped(raised) or {"status": "refused"}, {}
            answer["incidental"] = answer.get("incidental") or facts.met_wrong_type
        return answer, found | facts.found

    def _stopped(self, error: BaseException | None) -> Json | None:
        """Return the answer for a run that shows nothing about the callable."""
        if self.effects.guard.refused:
            return {"status": "refused", "error": self.effects.guard.refused}
        if not self.tracer.acting:
            return {"status": "setup", "error": type(error).__name__}
        if self.tracer.exhausted or isinstance(error, Exhausted):
            return {"status": "exhausted"}
        if isinstance(error, (RecursionError, MemoryError)):
            return {"status": "starved", "error": type(error).__name__}
        if error is not None and not isinstance(error, (Exception, SystemExit)):
            return {"status": "refused", "error": type(error).__name__}
        return None

    def _is_explicit(self, error: BaseException) -> bool:
        """Say whether a raise statement of the project or the snippet began the exception."""
        last = error.__traceback__
        while last and last.tb_next:
            last = last.tb_next
        if last is None:
            return False
        code = last.tb_frame.f_code
        return code.co_filename.startswith((self.target.project, SNIPPET)) and code.co_code[last.tb_lasti] == RAISE


def _compile(source: str, admitting: bool) -> CodeType:
    if not admitting:
        return compile(source, SNIPPET, "exec")
    return compile(ast.fix_missing_locations(domain.Admitting().visit(ast.parse(source))), SNIPPET, "exec")
