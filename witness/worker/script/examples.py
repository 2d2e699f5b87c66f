"""Find the code in a project that shows how it is used: tests, docstrings and documents, as lists of statements."""

import ast
import functools
import itertools
import re
import textwrap
from collections.abc import Iterator

from .target import Definition, Target, parsed

MOST_FILES = 10
MOST_ROWS = 40  # of one parametrized test or loop

Rows = dict[str, list[ast.expr]]  # the values that a name takes, row by row


def files(target: Target, paths: list[str], names: set[str]) -> list[tuple[str, str]]:
    """Return the first few tests and documents that mention one of the names, with their texts."""
    found = ((path, _text(path)) for path in (target.project + path for path in paths))
    return list(itertools.islice((file for file in found if any(name in file[1] for name in names)), MOST_FILES))


def _text(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""


def from_prose(text: str) -> list[ast.stmt]:
    """Return the examples in a docstring or document, whether or not they are doctests."""
    chunks = [
        re.sub(r"(?m)^[ \t]*(>>>|\.\.\.) ?", "", found[0])
        for found in re.finditer(r"(?m)^[ \t]*>>> .*(\n[ \t]*\.\.\.( .*)?$)*", text)
    ]
    if not chunks:
        chunks = re.findall(r"(?m)^[ \t]*((?:from|import) .*|[\w.]+(?: = .*|\(.*\)))", text)
    statements = []
    for chunk in chunks + re.findall(r"`([\w.]+\(.*?\))`", text):
        try:
            statements += ast.parse(textwrap.dedent(chunk)).body
        except (SyntaxError, ValueError):
            continue
    return statements


@functools.cache
def docstrings(file: str) -> list[str]:
    values = [node.value for node in ast.walk(parsed(file)) if isinstance(node, ast.Expr)]
    return [value.value for value in values if isinstance(value, ast.Constant) and isinstance(value.value, str)]


def tests(tree: ast.Module) -> Iterator[tuple[Definition, list[ast.stmt]]]:
    """Yield each function of a test file, with the statements that set it up."""
    for top in tree.body:
        members = top.body if isinstance(top, ast.ClassDef) else [top]
        functions = [member for member in members if isinstance(member, Definition)]
        set_up = [line for f in functions if f.name in ("setUp", "setup", "setup_method") for line in f.body]
        for function in functions:
            yield function, set_up


def fixtures(tree: ast.Module, test: Definition) -> list[ast.stmt]:
    """Return statements that bind the test's parameters as the fixtures of its own file would."""
    statements: list[ast.stmt] = []
    for fixture in tree.body:
        if isinstance(fixture, ast.FunctionDef) and fixture.name in [arg.arg for arg in test.args.args]:
            *body, last = fixture.body
            value = last.value.value if isinstance(last, ast.Expr) and isinstance(last.value, ast.Yield) else None
            if value := value or (last.value if isinstance(last, ast.Return) else None):
                statements += [*body, ast.Assign([ast.Name(fixture.name, ast.Store())], value, lineno=0)]
    return statements


def parametrized(test: Definition, tables: dict[str, ast.expr]) -> Rows:
    rows: Rows = {}
    for decorator in test.decorator_list:
        match decorator:
            case ast.Call(ast.Attribute(_, "parametrize"), [names, table, *_]):
                rows |= _columns(_names(names), tables.get(getattr(table, "id", ""), table))
    return rows


def _names(tree: ast.AST) -> list[str]:
    """Return the variables of a loop's target, or those that parametrize is given as "a, b" or ["a", "b"]."""
    match tree:
        case ast.Name(name):
            return [name]
        case ast.Constant(str(text)):
            return text.replace(",", " ").split()
    return [name for child in ast.iter_child_nodes(tree) for name in _names(child)]


def _columns(names: list[str], table: ast.expr) -> Rows:
    entries = getattr(table, "elts", [])
    entries = entries[:: len(entries) // MOST_ROWS + 1]
    if len(names) == 1:
        return {names[0]: entries} if entries else {}
    cells = [getattr(entry, "elts", getattr(entry, "args", [])) for entry in entries]
    cells = [row for row in cells if len(row) == len(names)]
    return {name: [row[at] for row in cells] for at, name in enumerate(names)} if cells else {}


def flatten(body: list[ast.stmt], rows: Rows, tables: dict[str, ast.expr]) -> Iterator[ast.stmt]:
    """Yield statements without the blocks around them. A loop over a table adds to the rows."""
    for statement in body:
        if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name):
            tables[statement.targets[0].id] = statement.value
        if isinstance(statement, ast.For):
            names = _names(statement.target)
            rows |= _columns(names, tables.get(getattr(statement.iter, "id", ""), statement.iter))
        if isinstance(statement, ast.With):
            for item in statement.items:
                target = item.optional_vars
                yield ast.Assign([target], item.context_expr, lineno=0) if target else ast.Expr(item.context_expr)
        if isinstance(statement, (ast.For, ast.With, ast.If, ast.Try, ast.While)):
            yield from flatten(statement.body, rows, tables)
        else:
            yield statement
