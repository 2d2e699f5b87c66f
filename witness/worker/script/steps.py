"""Record the statements that a call of the target runs, with their values, and those of the project's callees."""

import ast
import collections
import dis
import functools
from collections.abc import Iterator
from types import CodeType, FrameType
from typing import Any

from .glimpses import attributes, glimpse
from .target import Definition, Target, definition_of, lines_of, parameters

Json = dict[str, Any]
Statement = ast.stmt | ast.ExceptHandler

PATH_END = 100  # steps of the target that are kept at each end of its path
INNER_END = 20  # and of the callees of one of them
MOST_VALUED = 20_000  # steps, after which the rest are recorded without their values
LOOPS = (ast.For, ast.AsyncFor)


class Ends:
    """The first and the last steps of a run."""

    def __init__(self, most: int) -> None:
        self.most, self.length = most, 0
        self.first: list[Json] = []
        self.last: collections.deque[Json] = collections.deque(maxlen=most)

    def add(self, step: Json) -> None:
        self.length += 1
        (self.first if len(self.first) < self.most else self.last).append(step)

    def listed(self) -> list[Json]:
        skipped = self.length - len(self.first) - len(self.last)
        return [*self.first, *([{"skipped": skipped}] if skipped else []), *self.last]


@functools.cache
def _statements(definition: Definition) -> dict[int, Statement]:
    """Return, by line, the outermost statement that starts there, or else the innermost that goes on there."""
    found: dict[int, Statement] = {}

    def visit(node: ast.AST) -> None:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, Statement) and getattr(found.get(child.lineno), "lineno", 0) != child.lineno:
                found.update(dict.fromkeys(range(child.lineno, (child.end_lineno or 0) + 1), child))
            if not isinstance(child, (ast.expr, Definition, ast.ClassDef)):
                visit(child)

    visit(definition)
    return {line: statement for line, statement in found.items() if not _is_idle(statement)}


def _is_idle(statement: Statement) -> bool:
    is_text = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_text or isinstance(statement, (ast.Try, ast.Global, ast.Nonlocal))


@functools.cache
def _assigned(node: ast.AST) -> list[str]:
    """Return the variables and attributes that a statement stores in, its blocks aside."""
    if isinstance(node, (ast.Name, ast.Attribute)):
        return [ast.unparse(node)] if isinstance(node.ctx, ast.Store) else []
    parts = (part for part in ast.iter_child_nodes(node) if not isinstance(part, (Statement, ast.comprehension)))
    return [name for part in parts for name in _assigned(part)]


def _encloses(outer: Statement, inner: Statement | None) -> bool:
    body: list[ast.stmt] = getattr(outer, "body", [])
    return bool(body and inner and body[0].lineno <= inner.lineno <= (body[-1].end_lineno or 0))


@functools.cache
def _returns(statement: Statement | None) -> bool:
    """Say whether a statement's own line has a return, as `if x: return y` does."""
    return statement is not None and any(
        isinstance(node, ast.Return) and node.lineno == statement.lineno for node in ast.walk(statement)
    )


def _text(file: str, statement: Statement) -> str:
    line = lines_of(file)[statement.lineno - 1]
    if statement.end_lineno == statement.lineno and ";" not in line:  # without its comment
        line = line.encode()[: statement.end_col_offset].decode()
    return line.strip()


class Activation:
    """One call that is being followed."""

    def __init__(self, recorder: "Recorder", frame: FrameType, definition: Definition) -> None:
        self.recorder, self.statements = recorder, _statements(definition)
        self.path = Ends(PATH_END)  # kept only for the target's outermost calls
        self.statement: Statement | None = None
        self.step: Json = {}
        self.rounds: dict[Statement, int] = {}
        shown = self.shown = self._look(frame)
        self.arguments = [{"name": p.arg, "value": shown[p.arg]} for p in parameters(definition) if p.arg in shown]

    def _look(self, frame: FrameType) -> dict[str, str]:
        """Return the text of each variable, of each of their attributes, and of the globals that the code names."""
        if self.recorder.count > MOST_VALUED:
            return {}
        scope = frame.f_globals
        values = {name: scope[name] for name in _globals_of(frame.f_code) if name in scope} | dict(frame.f_locals)
        return dict(pair for name, value in values.items() for pair in _parts(name, value))

    def follow(self, frame: FrameType, event: str, arg: Any) -> Any:
        if event == "line":
            statement = self.statements.get(frame.f_lineno)
            is_exit = isinstance(statement, (ast.With, ast.AsyncWith)) and _encloses(statement, self.statement)
            if statement and statement is not self.statement and not is_exit:
                self._finish(frame, statement)
                self.statement = statement
                self.step = {"line": statement.lineno, "text": _text(frame.f_code.co_filename, statement)}
                self.recorder.add(frame, self.step)
        elif event == "exception":
            if arg[0] is not GeneratorExit and not (arg[0] is StopIteration and isinstance(self.statement, LOOPS)):
                self.step.setdefault("raises", glimpse(arg[0]))
        elif event == "return":
            leaving = dis.opname[frame.f_code.co_code[frame.f_lasti]].partition("_")[0]
            resumes = leaving in ("YIELD", "RESUME")
            self._finish(frame, None)
            if resumes or leaving == "RETURN" and _returns(self.statement):
                self.step.setdefault("result", glimpse(arg))
            self.recorder.leave(frame, resumes)
            frame.f_trace = None  # a generator may go on where it is not followed
        return frame.f_trace

    def _finish(self, frame: FrameType, coming: Statement | None) -> None:
        """Note what the current statement changed, and which way it went."""
        statement, step = self.statement, self.step
        before, self.shown = self.shown, self._look(frame)
        if statement is None:
            return
        enters, stores = _encloses(statement, coming), "raises" not in step
        if stores and isinstance(statement, (ast.If, ast.While, *LOOPS)) and statement.body[0].lineno > step["line"]:
            step["decision"] = str(enters).lower()
            if isinstance(statement, LOOPS):
                self.rounds[statement] = rounds = (self.rounds.get(statement, 0) + 1) * enters
                step["decision"], stores = f"round {rounds}" if enters else "done", enters
        if self.rounds:  # a loop that was left by break starts again
            self.rounds = {loop: n for loop, n in self.rounds.items() if loop is coming or _encloses(loop, coming)}
        changed = [name for name, text in self.shown.items() if before.get(name) != text]
        names = dict.fromkeys([name for name in _assigned(statement) if stores and name in self.shown] + changed)
        whole = {name for name in names if stores and name in _assigned(statement)}
        parted = {name.partition(".")[0] for name in names if "." in name} - whole
        values = [name for name in names if name not in parted and ("." not in name or name.split(".")[0] not in whole)]
        step.setdefault("values", []).extend({"name": name, "value": self.shown[name]} for name in values)


def _parts(name: str, value: object) -> Iterator[tuple[str, str]]:
    yield name, glimpse(value)
    for key, item in attributes(value).items():
        yield f"{name}.{key}", glimpse(item)


@functools.cache
def _globals_of(code: CodeType) -> list[str]:
    return [step.argval for step in dis.get_instructions(code) if step.opname in ("LOAD_GLOBAL", "STORE_GLOBAL")]


class Recorder:
    """Its trace is for sys.settrace."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.count = 0
        self.calls: dict[FrameType, Activation] = {}  # that have not ended, and the target's outermost
        self.stack: list[Activation] = []

    def trace(self, frame: FrameType, event: str, arg: object) -> Any:
        code = frame.f_code
        is_callee = self.stack and code.co_filename.startswith(self.target.project) and code.co_name[0] != "<"
        definition = _definition(code) if is_callee or self.target.is_target(code) else None
        if definition is None:
            return None
        is_new = frame not in self.calls
        if is_new:
            self.calls[frame] = Activation(self, frame, definition)
        self.stack.append(self.calls[frame])
        if is_new and len(self.stack) > 1:
            self.add(frame, {"line": definition.lineno, "call": code.co_qualname, "values": self.stack[-1].arguments})
        return self.stack[-1].follow

    def add(self, frame: FrameType, step: Json) -> None:
        self.count += 1
        outermost = self.stack[0]
        if len(self.stack) == 1:
            outermost.path.add(step)
        else:
            step.update(path=frame.f_code.co_filename.removeprefix(self.target.project), depth=len(self.stack) - 1)
            outermost.step.setdefault("inner", Ends(INNER_END)).add(step)

    def leave(self, frame: FrameType, resumes: bool) -> None:
        self.stack.pop()
        if self.stack and not resumes:
            del self.calls[frame]

    def path_of(self, frame: FrameType) -> Json:
        call = self.calls.get(frame)
        if call is None:
            return {}
        path = [step | {"inner": step["inner"].listed()} if "inner" in step else step for step in call.path.listed()]
        return {"arguments": call.arguments, "path": path}


_definition = functools.cache(definition_of)
