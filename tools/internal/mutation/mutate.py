"""Read a module on standard input, and write its mutants as JSON: a list of sources.

With the argument "contracts", each mutant is an edit of the text, which keeps the comments, and comes with its line.
"""

import ast
import itertools
import json
import re
import sys
from collections.abc import Iterator
from typing import TypeGuard

OPERATORS: dict[type[ast.AST], list[type[ast.AST]]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add],
    ast.Div: [ast.FloorDiv],
    ast.FloorDiv: [ast.Mod, ast.Div],
    ast.Mod: [ast.FloorDiv],
    ast.LShift: [ast.RShift],
    ast.RShift: [ast.LShift],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitXor],
    ast.BitXor: [ast.BitOr],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.NotEq],
    ast.LtE: [ast.Lt],
    ast.Gt: [ast.GtE, ast.NotEq],
    ast.GtE: [ast.Gt],
    ast.Eq: [ast.LtE, ast.Is],
    ast.NotEq: [ast.Gt, ast.IsNot],
    ast.Is: [ast.Eq],
    ast.IsNot: [ast.NotEq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
OPPOSITES = {"min": "max", "max": "min", "any": "all", "all": "any", "reversed": "iter", "sorted": "list"}
BOUNDED = {"range", "enumerate"}

# A clause in a comment, in a docstring or in a decorator's string. Not all are Python, so they change word by word.
CLAUSE = re.compile(
    r"""#@ (?!proof|intent|equation)\w+ (.+)|\b(?:pre|post|inv): ([^"'\n]+)|@(?:require|ensure)s?\(["'](.+)["']\)"""
)
WORD = re.compile(r"<==>|==>|->|[<>=!]=|//|\d+\.\d+|\w+|\S")
WORDS = {
    "<": ["<=", ">"],
    "<=": ["<", "=="],
    ">": [">=", "<"],
    ">=": [">", "=="],
    "==": ["<=", "!="],
    "!=": ["=="],
    "+": ["-"],
    "-": ["+"],
    "*": ["+"],
    "//": ["%"],
    "%": ["//"],
    "==>": ["<==>", "and"],
    "<==>": ["==>"],
    "and": ["or"],
    "or": ["and"],
    "not": [""],
    "old": [""],
    "forall": ["exists"],
    "exists": ["forall"],
} | {word: [other] for word, other in OPPOSITES.items()}

Edit = tuple[int, int, bytes]  # of the text between two offsets


def neighbours(bound: ast.expr) -> list[ast.AST]:
    return [ast.BinOp(bound, op, ast.Constant(1)) for op in (ast.Add(), ast.Sub())]


def constants(value: object) -> list[ast.AST]:
    if isinstance(value, bool):
        return [ast.Constant(not value), ast.Constant(int(value))]
    if isinstance(value, int | float):
        return [ast.parse(repr(value + step), mode="eval").body for step in (1, -1)]
    if isinstance(value, str):
        return [ast.Constant(value + "x")]
    return [ast.Constant(0)] if value is None else []


def replacements(parent: ast.AST, field: str, node: ast.AST) -> list[ast.AST]:
    """Return what may stand in a node's place."""
    if isinstance(node, ast.Constant):
        return constants(node.value)
    if isinstance(node, ast.Break | ast.Continue):
        return [ast.Continue() if isinstance(node, ast.Break) else ast.Break()]
    if isinstance(node, ast.UnaryOp):
        return [node.operand]
    if isinstance(node, ast.Name) and field == "func" and node.id in OPPOSITES:
        return [ast.Name(OPPOSITES[node.id], ast.Load())]
    found = [other() for other in OPERATORS.get(type(node), [])]
    counts = isinstance(parent, ast.Call) and field == "args" and ast.unparse(parent.func) in BOUNDED
    if isinstance(node, ast.expr) and (counts or field == "comparators" or isinstance(parent, ast.Slice)):
        found += neighbours(node)
    if isinstance(node, ast.BinOp):
        found.append(ast.BinOp(node.right, node.op, node.left))
    if isinstance(node, ast.BoolOp):
        found.append(ast.BoolOp(node.op, node.values[::-1]))
    return found


def orders(block: list[ast.stmt]) -> Iterator[list[ast.stmt]]:
    """Yield the block with two neighbours swapped, or with one simple statement left out."""
    for i, statement in enumerate(block):
        if i + 1 < len(block):
            yield [*block[:i], block[i + 1], statement, *block[i + 2 :]]
        if isinstance(statement, ast.Assign | ast.AugAssign | ast.Expr):
            yield [*block[:i], ast.Pass(), *block[i + 1 :]]


def places(node: ast.AST) -> Iterator[tuple[ast.AST, str]]:
    """Yield each field below a node that holds code which runs."""
    for field, value in ast.iter_fields(node):
        if field not in ("annotation", "returns") and not isinstance(node, ast.Import | ast.ImportFrom):
            yield node, field
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield from places(child)


def values(parent: ast.AST, field: str) -> Iterator[object]:
    value = getattr(parent, field)
    if isinstance(value, ast.AST):
        yield from replacements(parent, field, value)
    elif isinstance(value, list):
        for i, item in enumerate(value):
            for other in replacements(parent, field, item) if isinstance(item, ast.AST) else []:
                yield [*value[:i], other, *value[i + 1 :]]
        if value and isinstance(value[0], ast.stmt) and not isinstance(parent, ast.Module):
            yield from orders(value)


def mutants(tree: ast.AST) -> Iterator[str]:
    for parent, field in list(places(tree)):
        original = getattr(parent, field)
        for value in list(values(parent, field)):
            setattr(parent, field, value)
            yield ast.unparse(tree) + "\n"
        setattr(parent, field, original)


def clause_edits(source: bytes) -> Iterator[Edit]:
    text = source.decode("latin-1")  # so that offsets count bytes
    for clause in CLAUSE.finditer(text):
        if not clause[3]:
            yield *clause.span(), b""
        for word in WORD.finditer(text, *clause.span(clause.lastindex or 0)):
            numbers = [str(int(word[0]) + step) for step in (1, -1)] if word[0].isdecimal() else []
            yield from ((*word.span(), other.encode()) for other in WORDS.get(word[0], numbers))


def code_edits(source: bytes) -> Iterator[Edit]:
    """Yield the mutants of each simple statement, each test and each decorator, and neighbours swapped."""
    starts = [0, *itertools.accumulate(map(len, source.splitlines(keepends=True)))]

    def span(node: ast.stmt | ast.expr) -> tuple[int, int]:
        last = (node.end_lineno or node.lineno) - 1
        return starts[node.lineno - 1] + node.col_offset, starts[last] + (node.end_col_offset or 0)

    for parent, field in places(ast.parse(source)):
        value = getattr(parent, field)
        nodes = value if isinstance(value, list) else [value]
        for node in nodes:
            is_header = field in ("test", "iter", "decorator_list") and isinstance(parent, ast.stmt)
            if is_simple(node) or is_header and not is_simple(parent):
                whole = ast.Interactive([node]) if isinstance(node, ast.stmt) else ast.Expression(node)
                yield from ((*span(node), text.strip().encode()) for text in mutants(whole))
        for first, second in itertools.pairwise(nodes):
            if is_simple(first) and is_simple(second):
                (a, b), (c, d) = span(first), span(second)
                yield a, d, source[c:d] + source[b:c] + source[a:b]


def is_simple(node: object) -> TypeGuard[ast.stmt]:
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    is_other = isinstance(node, ast.Import | ast.ImportFrom | ast.Match) or hasattr(node, "body")
    return isinstance(node, ast.stmt) and not is_text and not is_other


def edited(source: bytes) -> list[dict[str, object]]:
    lines = {
        (source[:start] + text + source[end:]).decode(): source.count(b"\n", 0, start) + 1
        for start, end, text in [*clause_edits(source), *code_edits(source)]
    }
    return [{"Source": text, "Line": line} for text, line in lines.items() if compiles(text)]


def compiles(source: str) -> bool:
    try:
        compile(source, "mutant", "exec")
    except SyntaxError:
        return False
    return True


def main() -> None:
    if sys.argv[1:] == ["contracts"]:
        return json.dump(edited(sys.stdin.buffer.read()), sys.stdout)
    tree = ast.parse(sys.stdin.buffer.read())
    original = ast.unparse(tree) + "\n"
    distinct = dict.fromkeys(mutants(tree))
    json.dump([source for source in distinct if source != original and compiles(source)], sys.stdout)


if __name__ == "__main__":
    main()
