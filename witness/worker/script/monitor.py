"""Check contracts while a candidate runs.

A call from outside that breaks a precondition excludes the candidate. The outermost call of the target is then held to
its contract. What cannot be evaluated is never held against it. In a comparison only preconditions count: the old
version's exclude, and the new version's are only noted.
"""

import ast
import builtins
import contextlib
import copy
import dis
import operator
import sys
from collections.abc import Sequence
from types import FrameType, TracebackType
from typing import Any

from . import hints, probes, replay, width
from .clauses import Clause, Evaluator, Specs, Undecided, Values, is_demanded, is_starved
from .meter import Meter
from .target import SNIPPET, Target, definitions, mentions, parameters
from .trial import Trials

Json = dict[str, Any]

EVERY_ROUND = 16
DEALS_REFUSALS = ("RaisesContractError", "ReasonContractError")  # what deal raises in place of an exception


class Excluded(BaseException):
    """The candidate made a call that a precondition rules out."""


class Contract:
    def __init__(self, target: Target, wanted: Json) -> None:
        def clauses(all_wanted: list[Json] | None) -> list[Clause]:
            return [Clause(one, wanted["class"]) for one in all_wanted or []]

        self.wanted = wanted
        self.requires = [part for clause in clauses(wanted["requires"]) for part in clause.conjuncts()]
        self.ensures, self.declared = clauses(wanted["ensures"]), clauses(wanted["declared"])
        self.cost = clauses(wanted["cost"])
        self.loops = [clauses(loop["clauses"]) for loop in wanted["loops"] or []]
        self.accesses = [clauses(claim["clauses"]) for claim in wanted["accesses"] or []]
        self.asserts = [clauses(claim["clauses"])[0] for claim in wanted["asserts"] or []]
        self.specs = Specs(wanted["specs"] or [])
        definition = next(
            node for node in definitions(target.project + wanted["path"]) if node.lineno == wanted["line"]
        )
        self.parameters = [parameter.arg for parameter in parameters(definition)]


class Call:
    """One call of a function that has a contract. It is the context manager around the body."""

    def __init__(self, monitor: "Monitor", contract: Contract, frame: FrameType) -> None:
        self.monitor, self.contract, self.frame = monitor, contract, frame
        self.evaluator = monitor.evaluator
        self.held = False  # to its whole contract
        self.sees_inputs = True  # whether no int can hide in its arguments, as one can in an iterator
        self.olds: dict[int, tuple[Values, Values]] = {}  # by clause: copies, and the objects themselves
        self.rounds: dict[int, int] = {}  # by the line of a loop
        self.result: tuple[Any, int] = (None, 0)  # with the line that returned it
        # What a generator has yielded is its result, if it is only iterated over.
        is_listed = contract.wanted["listsYields"] and not monitor.throws and not monitor.sends
        self.yielded: list[Any] | None = [] if is_listed else None
        self.violations: dict[tuple[str, int], Json] = {}
        self.start = monitor.meter.count
        self.bound: int | None = None  # on its steps

    @property
    def spent(self) -> int:
        return self.monitor.meter.count - self.start

    @property
    def scope(self) -> Values:
        return self.contract.specs.over(self.frame.f_globals)

    def __enter__(self) -> None:
        monitor, contract = self.monitor, self.contract
        if monitor.unchecked or self.evaluator.busy:
            return
        self.arguments = dict(self.frame.f_locals)
        self.requires = self._due(contract.requires)
        callers = monitor.callers(self.frame)
        outermost = not any(call.held for call in callers)
        if outermost and monitor.role == "refuses":
            self.evaluator.renew()
            self.held = True
            monitor.refusals.append(next((c.id for c in contract.requires if self._refute(c, self.arguments)), 0))
        elif outermost:
            self._admit()
        elif not monitor.role and all(call.contract is monitor.contracts[0] for call in callers):
            # The target made this call itself. If a callee with a contract did, that callee is to blame.
            self._demand(next(call for call in callers if call.held), callers[0].frame.f_lineno)
        monitor.calls[self.frame] = self

    def _due(self, clauses: list[Clause]) -> list[Clause]:
        """Leave out the class invariants of an instance that is in the middle of one of its own methods."""
        if not any(clause.is_invariant for clause in clauses):
            return clauses
        busy = _receivers(self.frame.f_back, self.monitor.project)
        within = {name for name, value in self.arguments.items() if id(value) in busy}
        return [clause for clause in clauses if not clause.is_invariant or within.isdisjoint(clause.names)]

    def _admit(self) -> None:
        monitor, contract = self.monitor, self.contract
        self.evaluator.renew()
        for met, clause in enumerate(self.requires):
            try:
                if self.evaluator.value(clause, self.scope, self.arguments):
                    continue
            except (Exception, Undecided):
                pass
            monitor.met = met if contract is monitor.contracts[0] else 0
            raise Excluded
        if contract is monitor.contracts[0] and len(self.requires) == len(contract.requires):
            if monitor.word:
                fits, self.sees_inputs = monitor.word.survey(self.arguments.values())
                if not fits:
                    monitor.met = 0
                    raise Excluded
            self.held = monitor.entered = True
            for clause in [*contract.ensures, *contract.asserts, *sum(contract.loops, [])]:
                self._remember(clause)
            for clause in contract.cost:
                with contextlib.suppress(Exception, Undecided):
                    self.bound = self.evaluator.value(clause, self.scope, self.arguments, operator.index)

    def _demand(self, caller: "Call", line: int) -> None:
        for clause in self.requires:
            if violation := self._refute(clause, self.arguments):
                return caller.record("requires", line, violation)

    def _remember(self, clause: Clause) -> None:
        copies, objects = self.olds[clause.id] = {}, {}
        for at, old in enumerate(clause.olds):
            try:
                both = self.evaluator.value(old, self.scope, self.arguments, _with_copy)
            except (Exception, Undecided):
                continue
            copies[f"__old{at}__"], objects[f"__old{at}__"] = both

    def _refute(self, clause: Clause, values: Values) -> Json | None:
        copies, objects = self.olds.get(clause.id, ({}, {}))
        try:
            if self.evaluator.value(clause, self.scope, values | copies):
                return None
            if (
                objects != {}
                and self.evaluator.value(clause, self.scope, values | objects)
                and self._by_identity(clause)
            ):
                return None
            why, doubtful = "is false", False
        except Undecided:
            return None
        except Exception as error:
            if is_demanded(error):
                return {"clause": clause.id, "why": str(error), "doubtful": False}
            why, doubtful = f"raises {type(error).__name__}", not isinstance(error, (IndexError, ZeroDivisionError))
        if self.monitor.explains:
            self.evaluator.renew()
            held = self.evaluator.describe(clause, self.scope, values | copies)
            why += f", with {held}" if held else ""
        return {"clause": clause.id, "why": why, "doubtful": doubtful}

    def _by_identity(self, clause: Clause) -> bool:
        """Say whether an old value is tested for identity, or holds an object that no copy can equal."""
        copies = self.olds[clause.id][0]
        if clause.identities() & copies.keys():
            return True
        named = [copies[name] for name in clause.bare_olds() if name in copies]
        return bool(self.evaluator.aside(lambda: copy.deepcopy(named) != named))

    def check(self, kind: str, clauses: list[Clause], values: Values, line: int) -> None:
        for clause in clauses:
            if (kind, clause.id) not in self.violations and (violation := self._refute(clause, values)):
                self.record(kind, line, violation)

    def at_head(self, loop: int, line: int, done: bool = False, stale: Sequence[str] = ()) -> None:
        """Check a loop's invariants. A search does so ever more rarely as the loop goes on, and a replay always."""
        rounds = self.rounds[line]
        self.rounds[line] += 1
        due = self.monitor.explains or done or rounds < EVERY_ROUND or rounds.bit_count() == 1
        if due and self.evaluator.steps < self.evaluator.limit:
            tracer = sys.gettrace()
            sys.settrace(None)
            values = {name: value for name, value in self.frame.f_locals.items() if name not in stale}
            values |= {"__rounds__": rounds, "__spent__": self.spent}
            self.check("invariant", self.contract.loops[loop], values, line)
            sys.settrace(tracer)

    def record(self, kind: str, line: int, violation: Json) -> None:
        self.violations.setdefault((kind, violation["clause"]), violation | {"kind": kind, "line": line})
        self.monitor.violator = self

    def __exit__(self, _: object, error: BaseException | None, trace: TracebackType | None) -> None:
        if self.held and not self.monitor.role and (error is None or isinstance(error, (Exception, SystemExit))):
            self.evaluator.renew()
            self._check_cost(trace.tb_lineno if trace else self.result[1])
            if error and trace:
                self._raised(error, trace)
            elif not self.contract.wanted["yields"] or self.yielded is not None:
                result, line = self.result
                result = result if self.yielded is None else self.yielded
                self.check(
                    "ensures", self.contract.ensures, self.arguments | {"result": result, "__raised__": None}, line
                )
        self.monitor.calls.pop(self.frame, None)

    def _check_cost(self, line: int) -> None:
        """A generator is not held to it, since the count would include the steps of whatever consumes it."""
        if self.bound is not None and self.spent > self.bound and not self.contract.wanted["yields"]:
            why = f"the bound is {self.bound}, and the count of steps {self.spent}"
            self.record("cost", line, {"clause": self.contract.cost[0].id, "why": why, "doubtful": False})

    def _raised(self, error: BaseException, trace: TracebackType) -> None:
        if is_starved(error) or self.monitor.throws:
            self.monitor.starved |= is_starved(error)
            return
        contract, line, name = self.contract, trace.tb_lineno, type(error).__name__
        last = trace
        while last.tb_next:
            last = last.tb_next
        code = last.tb_frame.f_code
        explicit = (
            code.co_filename.startswith(self.monitor.project)
            and dis.opname[code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
        )
        values = self.arguments | {"__raised__": error}
        asserted = last is trace and type(error) is AssertionError and line in contract.wanted["assertLines"]
        doubtful = isinstance(error, (TypeError, AttributeError)) or not (
            explicit or isinstance(error, (IndexError, ZeroDivisionError))
        )
        if asserted and not any(mentions(clause.tree, "AssertionError") for clause in contract.ensures):
            self.record("assert", line, {"clause": 0, "why": "is false", "error": name})
        elif code.co_filename == SNIPPET:
            return
        elif self.monitor.sends and contract.wanted["yields"] and getattr(error, "name", "") == "send":
            return  # it delegates to a list or the like, and is only meant to be iterated over
        elif not contract.declared or self._refute(contract.declared[0], values):
            why = f"raises {name}, which the contract does not declare"
            self.record("exception", line, {"clause": 0, "why": why, "error": name, "doubtful": doubtful})
        elif not contract.wanted["yields"]:
            known = set(self.violations)
            self.check("ensures", [clause for clause in contract.ensures if "__raised__" in clause.names], values, line)
            for key in self.violations.keys() - known:
                violation = self.violations[key]
                violation.update(
                    why=f"{violation['why']}, after {name}", error=name, doubtful=doubtful or violation["doubtful"]
                )


def _receivers(frame: FrameType | None, project: str) -> set[int]:
    """Return the ids of the instances whose methods are running, in a frame or in those that lead to it."""
    found = set()
    while frame:
        code = frame.f_code
        owner = code.co_qualname.rpartition(".")[0]
        if code.co_argcount and owner and code.co_filename.startswith(project):
            first = frame.f_locals.get(code.co_varnames[0])
            if any(cls.__qualname__ == owner for cls in type(first).__mro__):
                found.add(id(first))
        frame = frame.f_back
    return found


def _raises(source: str) -> bool:
    """Say whether a snippet has a raise statement, or throws an exception into a generator."""
    if "raise" not in source and "throw" not in source:  # which spares most snippets the parser
        return False
    try:
        found = list(ast.walk(ast.parse(source)))
    except SyntaxError:
        return False
    return any(isinstance(n, ast.Raise) or isinstance(n, ast.Attribute) and n.attr == "throw" for n in found)


def _with_copy(value: Any) -> tuple[Any, Any]:
    return copy.deepcopy(value), value


class Monitor:
    """What the probes call. Each hook acts only in a call that is held to its contract."""

    def __init__(self, target: Target, unchecked: bool = False) -> None:
        self.project, self.role, self.unchecked = target.project, target.role, unchecked
        self.word = width.Word(target.width) if target.width else None
        probes.install(target, self.word)
        self.contracts = [Contract(target, wanted) for wanted in target.contracts]
        self.evaluator = Evaluator()
        self.meter = Meter(target, target.contracts[0]["prices"] or {}, paused=lambda: self.evaluator.busy)
        builtins.__contract__ = self  # type: ignore[attr-defined]  # the name that probes call

    def start(self, source: str, steps: int, explains: bool, recorder: hints.HintRecorder | None = None) -> None:
        self.evaluator.start(2 * steps, recorder.add if recorder else None)
        self.throws = _raises(source)  # what the snippet itself raises is not the target's doing
        self.sends = "send" in source
        self.explains = explains
        self.calls: dict[FrameType, Call] = {}
        self.met: int | None = None  # how many preconditions held, before one excluded the candidate
        self.forget()

    def forget(self) -> None:
        self.violator: Call | None = None
        self.refusals: list[int] = []
        self.entered = self.starved = False

    def report(self, answer: Json) -> Json:
        answer |= {"refusals": self.refusals} if self.role else {"entered": self.entered}
        if self.met is not None:
            return answer | {"status": "excluded", "met": self.met}
        if self.starved:
            return answer | {"status": "starved"}
        if call := self.violator:
            # An exception counts only if it reached the snippet, whatever decorators and callers lie between.
            escaped = (None, answer.get("error"))
            answer["violations"] = [
                violation
                for violation in call.violations.values()
                if violation.get("error") in escaped or answer.get("error") in DEALS_REFUSALS
            ]
        return answer

    def callers(self, frame: FrameType) -> list[Call]:
        """Return the calls that lead to a frame, the nearest first, up to one that is held to its contract."""
        found: list[Call] = []
        outer = frame.f_back
        while outer and not (found and found[-1].held):
            if outer in self.calls:
                found.append(self.calls[outer])
            outer = outer.f_back
        return found

    def _held(self) -> Call | None:
        call = self.calls.get(sys._getframe(2))
        return call if call and call.held else None

    def call(self, number: int) -> Call:
        return Call(self, self.contracts[number], sys._getframe(1))

    def returning(self, value: Any, line: int) -> Any:
        if call := self._held():
            call.result = (value, line)
        return value

    def yielding(self, value: Any) -> Any:
        if (call := self._held()) and call.yielded is not None:
            call.yielded.append(value)
        return value

    def delegating(self, iterable: Any) -> Any:
        if not (call := self._held()) or (yielded := call.yielded) is None:
            return iterable

        def noted(item: Any) -> Any:
            yielded.append(item)
            return item

        return map(noted, iterable)

    def access(self, number: int) -> None:
        if call := self._held():
            call.check("unguarded", call.contract.accesses[number], dict(call.frame.f_locals), call.frame.f_lineno)

    def claim(self, number: int) -> None:
        if call := self._held():
            call.check("assert", [call.contract.asserts[number]], dict(call.frame.f_locals), call.frame.f_lineno)

    def measure(self, value: Any, site: int) -> Any:
        """Note an int that does not fit. One that was only read, and not computed before, came from the inputs."""
        if not self.word or (n := self.word.misfit(value, site)) is None or self.evaluator.busy:
            return value
        call = next((call for call in self.calls.values() if call.held), None)
        if call and ("width", 0) not in call.violations:
            violation = self.word.violation(n, site)
            if violation["role"] == "read" or violation["role"] == "call" and not call.sees_inputs:
                self.met = 0
                raise Excluded
            call.record("width", violation["line"], violation)
        return value

    def operand(self, value: Any, site: int) -> Any:
        if type(value) is int:
            value = width.Operand(value)
            value.watch = lambda result: self.measure(result, site)
        return value

    def begin(self, sequence: Any, line: int) -> Any:
        if call := self._held():
            call.rounds[line] = 0
        return sequence

    def test(self, number: int, line: int) -> bool:
        if call := self._held():
            call.at_head(number, line)
        return True

    def round(self, number: int, line: int) -> None:
        if call := self._held():
            call.at_head(number, line)

    def done(self, number: int, line: int, targets: list[str]) -> None:
        """After the last round the targets have no coming value, so an invariant that reads them is not checked."""
        if call := self._held():
            call.at_head(number, line, True, targets)


class Checks(Trials):
    """Runs candidates under the monitor."""

    def __init__(self, target: Target) -> None:
        self.monitor = Monitor(target)
        super().__init__(target)

    def run(self, item: Json, request: Json) -> Json:
        recorder = hints.HintRecorder(self.target) if request["mode"] == "hints" else None
        self.monitor.start(item["source"], request["steps"], False, recorder)
        answer = super().run(item, request)
        answer["work"] += self.monitor.evaluator.steps
        if recorder:
            answer["pairs"] = recorder.pairs + answer["pairs"]
        stopped_early = item["direct"] and answer["status"] == "raised" and not self.monitor.entered
        if stopped_early and self.target.role == "admits" and self.monitor.contracts[0].requires:
            self.monitor.met = self.monitor.met or 0  # a decorator has enforced the precondition
        return self.monitor.report(answer)

    def _ready(self) -> None:
        self.monitor.forget()
        super()._ready()


def rerun(target: Target, source: str, request: Json) -> Json:
    """Replay a finished witness: if stepped with its path, and if unchecked without evaluating any clause."""
    monitor = Monitor(target, unchecked=request["mode"] == "unchecked")
    monitor.start(source, request["steps"], True)
    if request["mode"] != "stepped":
        return monitor.report(replay.run(target, source, request["steps"]))
    from .steps import Recorder  # only a confirmed witness needs it

    recorder = Recorder(target)
    sys.settrace(recorder.trace)
    answer = replay.run(target, source, 0)
    sys.settrace(None)
    return monitor.report(answer) | (recorder.path_of(monitor.violator.frame) if monitor.violator else {})
