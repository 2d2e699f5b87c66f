"""Read a module on standard input, and write its mutants as JSON: a list of sources."""

import ast
import json
import sys
from collections.abc import Iterator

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


def mutants(tree: ast.Module) -> Iterator[str]:
    for parent, field in list(places(tree)):
        original = getattr(parent, field)
        for value in list(values(parent, field)):
            setattr(parent, field, value)
            yield ast.unparse(tree) + "\n"
        setattr(parent, field, original)


def compiles(source: str) -> bool:
    try:
        compile(source, "mutant", "exec")
    except SyntaxError:
        return False
    return True


def main() -> None:
    tree = ast.parse(sys.stdin.buffer.read())
    original = ast.unparse(tree) + "\n"
    distinct = dict.fromkeys(mutants(tree))
    json.dump([source for source in distinct if source != original and compiles(source)], sys.stdout)


if __name__ == "__main__":
    main()
