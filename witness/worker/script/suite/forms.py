"""Rewrite a test as a def whose inputs are all in sight, and which asserts nothing.

    @pytest.mark.parametrize("text", ["a", "b"])      def test_parse(text, parser):
    def test_parse(text, parser):                         text = 'b'
        assert parser.parse(text).size == 1               parser = Parser(strict=True)
                                                          parser.parse(text).size

The old version is the oracle, so each assertion gives way to the expressions that it looked at.
"""

import ast
import copy
from typing import Any

from ..parsing import parse
from .cases import Case, home_of
from .inlining import Inliner
from .observing import is_plain
from .syntax import Definition, definition_of, last_name, names_read, own_nodes, text_of, tree_of

EXPECTS_ERROR = frozenset({"raises", "assertRaises", "assertRaisesRegex", "assertRaisesRegexp", "assertRaisesMessage"})
EXPECTS_WARNING = frozenset({"warns", "deprecated_call", "assertWarns", "assertWarnsRegex", "assertWarnsMessage"})
EXPECTATIONS = frozenset({"RaisesContext", "RaisesExc", "nullcontext"})
GROUPS = frozenset({"subTest", "assertNumQueries"})  # only the body of such a with statement matters
MOST_VALUE = 20_000


def forms_of(case: Case, project: str) -> list[str]:
    """Return the forms of a test, that with most in sight first. Our caller takes the first that still works."""
    function = case.function()
    forms = []
    for depth in (2, 1, 0):
        definition = function and definition_of(function)
        if function is None or definition is None or case.module is None or function.__code__.co_freevars:
            return []
        inliner = Inliner(case, definition, project)
        body = inliner.imports_for(definition, home_of(function)) + definition.body
        body = _parameters(case, definition) + (inliner.with_helpers(body) if depth else body)
        definition.body = _Assertions(case).block(inliner.with_set_up(body) if depth == 2 else body, top=True)
        definition.decorator_list, definition.returns = [], None
        definition.args.defaults, definition.args.kw_defaults = [], [None] * len(definition.args.kwonlyargs)
        for parameter in ast.walk(definition.args):
            if isinstance(parameter, ast.arg):
                parameter.annotation = None
        forms.append(text_of(definition) + "\n")
    return list(dict.fromkeys(forms))


def parametrized(decorator: ast.expr) -> list[str]:
    """Return the names to which a decorator gives values."""
    match decorator:
        case ast.Call(ast.Attribute(attr="parametrize") | ast.Name("parametrize"), [names, _, *_]):
            try:
                given = ast.literal_eval(names)
            except ValueError:
                return []
            return [name.strip() for name in given.split(",") if name.strip()] if isinstance(given, str) else [*given]
    return []


def _parameters(case: Case, definition: Definition) -> list[ast.stmt]:
    """Return assignments of the values that the runner passes."""
    sources = {name: repr(value) for name, value in case.parameters.items() if is_plain(value)}
    marks = [mark for mark in getattr(case.handle, "iter_markers", lambda _: ())("parametrize") if len(mark.args) > 1]
    class_name = getattr(case.cls, "__name__", "")
    classes = [node for node in tree_of(case.module).body if getattr(node, "name", None) == class_name]
    for decorator in [*definition.decorator_list, *(one for node in classes for one in vars(node)["decorator_list"])]:
        names = parametrized(decorator)
        if set(names) <= case.parameters.keys() and not set(names) <= sources.keys():
            for mark in marks:
                sources = _sources(case, names, mark.args[1], vars(decorator)["args"][1]) | sources
    wanted = names_read(*definition.body)
    fitting = {name: text for name, text in sources.items() if name in wanted and len(text) < MOST_VALUE}
    return [parse(f"{name} = {text}").body[0] for name, text in fitting.items()]


def _sources(case: Case, names: list[str], rows: Any, written: ast.expr) -> dict[str, str]:
    """Find a test's row among those of a parametrize mark, and return the source of each of its values."""
    if isinstance(written, ast.Name):
        tables = [node for node in tree_of(case.module).body if isinstance(node, ast.Assign)]
        found = [node.value for node in tables if ast.unparse(node.targets[0]) == written.id]
        written = found[0] if len(found) == 1 and isinstance(found[0], ast.List | ast.Tuple) else written
    for at, row in enumerate(rows if isinstance(rows, list | tuple) else ()):
        is_wrapped = type(row).__name__ == "ParameterSet"
        values = row.values if is_wrapped else row if len(names) > 1 else [row]
        if not isinstance(values, list | tuple) or list(map(id, values)) != [id(case.parameters[n]) for n in names]:
            continue
        items = getattr(written, "elts", [])
        text = ast.unparse(items[at]) if len(items) == len(rows) else f"({ast.unparse(written)})[{at}]"
        if not is_wrapped and len(names) == 1:
            return {names[0]: text}
        parts = getattr(ast.parse(text, mode="eval").body, "args" if is_wrapped else "elts", [])
        if len(parts) == len(names):
            return dict(zip(names, map(ast.unparse, parts), strict=True))
        return {name: f"({text}){'.values' * is_wrapped}[{index}]" for index, name in enumerate(names)}
    return {}


def _statements(source: str, **blocks: list[ast.stmt]) -> list[ast.stmt]:
    """Parse statements, among which a name stands for a block."""
    tree = parse(source)
    for node in list(ast.walk(tree)):
        body = getattr(node, "body", [])
        body[:] = [one for old in body for one in blocks.get(getattr(getattr(old, "value", 0), "id", ""), [old])]
    return tree.body


class _Assertions:
    def __init__(self, case: Case) -> None:
        # Parameters that say whether a block should raise: pytest.raises(Error) in one row, nullcontext() in another.
        self.expectations = {name for name, one in case.parameters.items() if type(one).__name__ in EXPECTATIONS}
        self.caught: set[str] = set()  # variables that held what a block raised: their messages do not count

    def block(self, statements: list[ast.stmt], top: bool = False) -> list[ast.stmt]:
        kept = [one for statement in statements for one in self._statement(statement, top)]
        return kept or [ast.Pass()]

    def _statement(self, node: ast.stmt, top: bool) -> list[ast.stmt]:
        if not hasattr(node, "body") and names_read(node) & self.caught:
            return []
        match node:
            case ast.Assert(test):
                return _looked_at(test)
            case ast.Expr(ast.Constant()) | ast.Pass() if top:
                return []
            case ast.Expr(ast.Call(function, arguments, keywords)) if name := last_name(function):
                if name in EXPECTS_ERROR or name.startswith("assert_raises") or name in EXPECTS_WARNING:
                    called = arguments[1 + name.endswith(("Regex", "Regexp", "essage")) :]
                    if not called:
                        return []
                    return self._expecting_error([ast.Expr(ast.Call(called[0], called[1:], keywords))], top)
                if name.startswith("assert") or name == "fail":
                    return [one for argument in arguments[:2] for one in _looked_at(argument)]
            case ast.With([ast.withitem(ast.Name(name), None)], body) if name in self.expectations:
                return self._expecting_error(body, top)
            case ast.With(items, body) if isinstance(manager := items[0].context_expr, ast.Call):
                inner: list[ast.stmt] = [ast.With(items[1:], body, lineno=0)] if items[1:] else body
                name, variable = last_name(manager.func), names_read(*filter(None, [items[0].optional_vars]))
                if name in EXPECTS_ERROR or name.startswith("expect_raises"):
                    rewritten = self._expecting_error(inner, top)
                    self.caught |= variable
                    return rewritten
                if name in EXPECTS_WARNING:
                    self.caught |= variable
                    return _statements(RECORDING_WARNINGS, BODY=self.block(inner))
                if name in GROUPS:
                    return self.block(inner, top)
            case ast.Try(body, [ast.ExceptHandler(body=handling)], orelse, []) if _asserts([*handling, *orelse]):
                return self._expecting_error(body, top)
        node = copy.copy(node)
        for holder in (node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())):
            for field in ("body", "orelse", "finalbody"):
                if getattr(holder, field, None):
                    setattr(holder, field, self.block(getattr(holder, field)))
        return [node]

    def _expecting_error(self, body: list[ast.stmt], top: bool) -> list[ast.stmt]:
        """A statement at the top may raise, since the next runs all the same."""
        return self.block(body, top) if top else _statements(CATCHING, BODY=self.block(body))


CATCHING = """
raised = None
try:
    BODY
except Exception as error:
    raised = error
raised
"""

RECORDING_WARNINGS = """
import warnings
with warnings.catch_warnings(record=True) as warned:
    warnings.simplefilter('always')
    BODY
[warning.category.__name__ for warning in warned]
"""


def _asserts(statements: list[ast.stmt]) -> bool:
    calls = (last_name(node.func) for node in own_nodes(statements) if isinstance(node, ast.Call))
    is_assert = any(isinstance(node, ast.Assert) for node in own_nodes(statements))
    return is_assert or any(name.startswith(("assert", "fail")) for name in calls)


def _looked_at(test: ast.expr) -> list[ast.stmt]:
    """Return the parts of a condition that the project has a say in, each as a statement."""
    match test:
        case ast.BoolOp(ast.And(), parts):
            return [one for part in parts for one in _looked_at(part)]
        case ast.UnaryOp(ast.Not(), operand):
            return _looked_at(operand)
        case ast.Compare(left, [ast.In() | ast.NotIn()], [right]):
            return [ast.Expr(test)] if _has_call(test) else [*_looked_at(right), ast.Expr(copy.deepcopy(test))]
        case ast.Compare(left, _, rest):
            sides = [looked for side in (left, *rest) if (looked := _looked_at(side))]
            whole: list[ast.stmt] = [ast.Expr(copy.deepcopy(test))] if len(sides) > 1 and not _has_call(test) else []
            return [one for looked in sides for one in looked] + whole
        case ast.Call(ast.Name("isinstance"), [value, _]) | ast.Call(ast.Attribute(attr="approx"), [value, *_]):
            return _looked_at(value)
        case ast.Starred():
            return []
    return [ast.Expr(test)] if names_read(test) else []


def _has_call(node: ast.AST) -> bool:
    return any(isinstance(one, ast.Call | ast.Await) for one in ast.walk(node))
