"""Extract the calls of the target from the project's examples, each with the statements that it needs."""

import ast
import functools
import types
from collections.abc import Callable, Iterator
from typing import Any

from . import examples, nodes
from .catalog import Index
from .nodes import Node, Unliftable
from .target import Definition, Target, definition_of, parsed

MOST_STEPS = 8
MOST_OF_A_KIND = {"direct": 150, "indirect": 150, "instance": 40}
MOST_LITERALS = 1500
MOST_TESTS = 80  # of one file
SHOWS_USE = ("test", "_test", "demo", "example")  # how the names of such functions start, in a module of the package
TEST_TOOLS = ("pytest", "unittest", "mock", "hypothesis", "pretend", "freezegun", "doctest", "nose", "test", "conftest")


class WithoutSelf(ast.NodeTransformer):
    """Turns a test case's self.x into the variable x."""

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if isinstance(node.value, ast.Name) and node.value.id == "self" and not node.attr.startswith("assert"):
            return ast.Name(node.attr, node.ctx)
        return self.generic_visit(node)

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        return node


@functools.cache
def _binds(statement: ast.stmt) -> set[str]:
    if isinstance(statement, (Definition, ast.ClassDef)):
        return {statement.name}
    stored = {n.id for n in ast.walk(statement) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return stored - nodes.inner_names(statement) if stored else stored


@functools.cache
def _reads(tree: ast.AST) -> set[str]:
    return {n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and not isinstance(n.ctx, ast.Store)}


def _imports(statements: list[ast.stmt]) -> dict[str, str]:
    found = {}
    for statement in statements:
        if isinstance(statement, ast.Import):
            for alias in statement.names:
                top = alias.name.partition(".")[0]
                found[alias.asname or top] = f"{alias.name if alias.asname else top}:"
        elif isinstance(statement, ast.ImportFrom) and not statement.level:
            found |= {alias.asname or alias.name: f"{statement.module}:{alias.name}" for alias in statement.names}
    return found


class Example:
    """A test, docstring or caller, read once for all the callables of a module."""

    def __init__(
        self, body: list[ast.stmt], around: list[ast.stmt], rows: examples.Rows, module: types.ModuleType
    ) -> None:
        statements = list(examples.flatten(body, rows, {}))
        imports = _imports(around + statements)
        self.steps: list[tuple[ast.stmt, list[ast.Call], Slicer]] = []
        before: list[ast.stmt] = []
        constants = []
        for statement in statements:
            inner = list(ast.walk(statement))
            constants += [node.value for node in inner if isinstance(node, ast.Constant)]
            if not isinstance(statement, (Definition, ast.ClassDef)):
                calls = [node for node in inner if isinstance(node, ast.Call)]
                self.steps.append((statement, calls, Slicer(module, imports, around, rows, before)))
            if not isinstance(statement, (ast.Assert, ast.Import, ast.ImportFrom, ast.Return, ast.Raise)):
                before = [*before, statement]
        cells = [node for column in rows.values() for cell in column for node in ast.walk(cell)]
        self.literals = list(dict.fromkeys(constants + [n.value for n in cells if isinstance(n, ast.Constant)]))


@functools.cache
def _prose(text: str, module: types.ModuleType) -> Example:
    return Example(examples.from_prose(text), [], {}, module)


@functools.cache
def _tests(path: str, text: str, module: types.ModuleType) -> list[tuple[str, Callable[[], Example]]]:
    """Return the text of each function of a test file, and a way to read it."""
    tree, lines = parsed(path), text.split("\n")
    tables: dict[str, ast.expr] = {}
    top = examples.flatten(tree.body, {}, tables)
    around = [s for s in top if not getattr(s, "name", "").lower().startswith("test")]

    def read(test: Definition, set_up: list[ast.stmt]) -> Example:
        body = [*examples.fixtures(tree, test), *set_up, *test.body]
        if test.args.args and test.args.args[0].arg == "self":
            body = [WithoutSelf().visit(statement) for statement in body]
        return Example(body, around, examples.parametrized(test, tables), module)

    return [
        ("\n".join(lines[test.lineno - 1 : test.end_lineno]), functools.cache(functools.partial(read, test, set_up)))
        for test, set_up in examples.tests(tree)
    ]


class Extraction:
    def __init__(self, target: Target, index: Index, callee: Any, classes: list[type]) -> None:
        self.target, self.index, self.callee = target, index, callee
        self.name = target.qualname.rpartition(".")[2]
        self.owner = index.subject.owner if index.subject else None
        self.classes = {cls.__name__: cls for cls in classes if target.owns(cls)}
        callers = [f.owner.__name__ if f.owner and f.name == "__init__" else f.name for f in index.callers]
        self.callers = {name for name in callers if name[:1] != "_"} | {
            (target.member or target.qualname).partition(".")[0]
        }
        self.found: dict[str, dict[str, Node]] = {kind: {} for kind in MOST_OF_A_KIND}
        self.literals: dict[Any, None] = {}

    def run(self, paths: list[str]) -> None:
        names, module = {self.name, *self.callers, *self.classes} - {"__init__"}, self.target.module
        for text in examples.docstrings(self.target.file):
            if any(name in text for name in names):
                self._take(_prose(text, module))
        for path, text in examples.files(self.target, paths, names):
            if path.endswith(".py"):
                tests = [test for test in _tests(path, text, module) if any(name in test[0] for name in names)]
                for _, example in sorted(tests, key=lambda test: self.name not in test[0])[:MOST_TESTS]:
                    self._take(example())
            else:
                self._take(_prose(text, module))
        for caller in self.index.callers:
            shows_use = caller.name.startswith(SHOWS_USE) and not caller.function.__code__.co_argcount
            if (shows_use or self.name in caller.names) and (definition := definition_of(caller.function.__code__)):
                module = nodes.resolve(f"{caller.function.__globals__['__name__']}:")
                self._take(Example(definition.body, [], {}, module), only_direct=not shows_use)

    def _take(self, example: Example, only_direct: bool = False) -> None:
        for statement, calls, slicer in example.steps:
            for kind, subject in self._subjects(statement, calls, slicer):
                if (kind == "direct" or not only_direct) and len(self.found[kind]) < MOST_OF_A_KIND[kind]:
                    self._keep(kind, subject, slicer)
        self.literals |= dict.fromkeys(example.literals[: MOST_LITERALS - len(self.literals)])

    def _keep(self, kind: str, subject: ast.expr, slicer: "Slicer") -> None:
        for text, block in slicer.slice(subject, kind == "direct").items():
            label = nodes.reference(self.classes[_callee_name(subject)]) if kind == "instance" else None
            self.found[kind].setdefault(text, block | {"label": label} if label else block)

    def _subjects(self, statement: ast.stmt, calls: list[ast.Call], slicer: "Slicer") -> Iterator[tuple[str, ast.expr]]:
        for call in calls:
            name = _callee_name(call)
            if self._is_direct(call, name, slicer):
                yield "direct", call
            elif name in self.callers:
                yield "indirect", call
            if name in self.classes:
                yield "instance", call
        if self.owner and (self.name[:1] == "_" or not callable(self.callee)) and self.name != "__init__":
            yield from (("indirect", checked) for checked in _checked(statement))  # by an operator or a property

    def _is_direct(self, call: ast.Call, name: str, slicer: "Slicer") -> bool:
        if self.owner and self.name not in ("__init__", "__new__"):
            return name == self.name and isinstance(call.func, ast.Attribute)
        return slicer.value(call.func) is self.callee if name == getattr(self.callee, "__name__", self.name) else False


def _callee_name(call: Any) -> str:
    return str(getattr(call.func, "id", None) or getattr(call.func, "attr", ""))


def _is_check(call: ast.Call) -> bool:
    """Say whether a call only looks at a value, as assertEqual, assert_allclose and print do."""
    return _callee_name(call).lstrip("_").startswith(("assert", "print"))


def _checked(statement: ast.stmt) -> list[ast.expr]:
    """Return the expressions whose values an example looks at."""
    match statement:
        case ast.Assert(ast.Compare(left) as test):
            return [left, test]
        case ast.Expr(ast.Call(_, [first, *_]) as call) if _is_check(call):
            return [first]
        case ast.Assert(value) | ast.Expr(value) if not isinstance(value, ast.Constant):
            return [value]
    return []


class Slicer:
    """Takes the backward slice of an expression: the statements before it that it depends on."""

    def __init__(
        self,
        module: types.ModuleType,
        imports: dict[str, str],
        around: list[ast.stmt],
        rows: examples.Rows,
        before: list[ast.stmt],
    ) -> None:
        self.fallback, self.imports, self.rows = nodes.in_module(module), imports, rows
        self.around, self.before = around, before
        self.known: dict[tuple[ast.expr, bool], dict[str, Node]] = {}

    def value(self, callee: ast.expr) -> Any:
        try:
            if isinstance(callee, ast.Attribute):
                return getattr(self.value(callee.value), callee.attr, None)
            return nodes.resolve(self._global(callee.id)["text"]) if isinstance(callee, ast.Name) else None
        except Exception:
            return None

    def _global(self, name: str) -> Node:
        reference = self.imports.get(name)
        if reference is None:
            return self.fallback(name)
        if reference.startswith(TEST_TOOLS):
            raise Unliftable(name)
        for attempt in (reference, reference.replace(":", ".") + ":"):
            try:
                return nodes.node("name", nodes.reference(nodes.resolve(attempt)) or attempt)
            except BaseException:
                continue
        raise Unliftable(name)

    def slice(self, subject: ast.expr, with_holes: bool) -> dict[str, Node]:
        """Return a block for each row, by its text. With holes, what a call's arguments lack is left to the search."""
        if (subject, with_holes) not in self.known:
            self.known[subject, with_holes] = {str(block): block for block in self._blocks(subject, with_holes)}
        return self.known[subject, with_holes]

    def _blocks(self, subject: ast.expr, with_holes: bool) -> Iterator[Node]:
        used = _reads(subject).union(*map(_reads, self._needed(subject)))
        for row in range(max((len(column) for name, column in self.rows.items() if name in used), default=1)):
            try:
                yield self._lift(subject, row)
            except Unliftable:
                if with_holes and isinstance(subject, ast.Call):
                    yield from self._with_holes(subject, row)

    def _with_holes(self, call: ast.Call, row: int) -> Iterator[Node]:
        kids = [nodes.node("hole")]
        for label, arg in nodes.arguments(call):
            try:
                kids.append(self._lift(arg, row) | {"label": label})
            except Unliftable:
                kids.append(nodes.node("hole") | {"label": label})
        if not any(kid.get("label", "").startswith("*") for kid in kids):
            yield nodes.node("block", kids=[nodes.node("call", kids=kids)])

    def _needed(self, subject: ast.expr) -> list[ast.stmt]:
        """Return the statements that bind the variables that the subject reads, or that may change them."""
        wanted, steps = _reads(subject) - self.rows.keys(), list[ast.stmt]()
        variables = set[str]().union(*map(_binds, self.before))
        for statement in reversed(self.before):
            binds, reads = _binds(statement), _reads(statement)
            changes = not binds and reads & wanted & variables and len(steps) < MOST_STEPS // 2 and _acts(statement)
            if binds & wanted or changes:
                steps.append(statement)
                wanted = (wanted - binds | reads) - self.rows.keys()
        for statement in reversed(self.around):
            if _binds(statement) & wanted:
                steps.append(statement)
                wanted |= _reads(statement)
        return steps[::-1]

    def _lift(self, subject: ast.expr, row: int) -> Node:
        steps = self._needed(subject)
        if len(steps) > MOST_STEPS:
            raise Unliftable
        variables = set[str]().union(*map(_binds, steps))

        def resolver(name: str) -> Node:
            if name in variables:
                return nodes.node("var", name)
            if name in self.rows:
                return nodes.of_syntax(self.rows[name][row % len(self.rows[name])], self._global)
            return self._global(name)

        return nodes.node("block", kids=[nodes.of_syntax(tree, resolver) for tree in (*map(_bare, steps), subject)])


def _bare(statement: ast.stmt) -> ast.AST:
    return statement.value if isinstance(statement, ast.Expr) else statement


def _acts(statement: ast.stmt) -> bool:
    """Say whether a statement is there for its effect, and not to check something."""
    if isinstance(statement, ast.Expr):
        return isinstance(statement.value, ast.Call) and not _is_check(statement.value)
    return isinstance(statement, (ast.Assign, ast.AugAssign, ast.Delete))
