"""Rewrite code so that it tells a meter, the builtin __steps__, of each step. Its behaviour stays the same."""

import ast
from typing import Any

from .target import Definition, mentions

METER = "__steps__"
MONITOR = "__contract__"  # the builtin that the probes of contracts call


def _hook(name: str, *args: ast.expr) -> ast.expr:
    method = ast.Attribute(ast.Name(METER, ast.Load()), name, ast.Load())
    first = next((arg for arg in args if hasattr(arg, "lineno")), None)
    return ast.Call(_at_start(method, first) if first else method, list(args), [])


def _at_start(made: Any, of: ast.expr | ast.stmt) -> Any:
    """Place a node on the line where another starts, so that a traced path gets no line that did not run."""
    made.lineno = made.end_lineno = of.lineno
    made.col_offset = made.end_col_offset = of.col_offset
    return made


def _is_probe(node: ast.AST) -> bool:
    function = getattr(node, "func", None)
    return isinstance(function, ast.Attribute) and getattr(function.value, "id", None) == MONITOR


def _counted(owner: ast.stmt, body: list[ast.stmt]) -> list[ast.stmt]:
    """Add a step to a body, after its docstring or the probe of its loop's invariants."""
    first = body[0]
    at = int(isinstance(first, ast.Expr) and (isinstance(first.value, ast.Constant) or _is_probe(first.value)))
    return [*body[:at], _at_start(ast.Expr(_hook("step")), owner), *body[at:]]


def _hides_work(node: ast.AST) -> bool:
    """Say whether a node may pass over the items of its value, in a way that has no price."""
    match node:
        case ast.Assign():
            return any(isinstance(part, (ast.Starred, ast.Slice)) for one in node.targets for part in ast.walk(one))
        case ast.Starred(ctx=ast.Load()) | ast.keyword(arg=None) | ast.Subscript(ctx=ast.Del()):
            return True
    return isinstance(node, (ast.AugAssign, ast.FormattedValue, ast.YieldFrom))


class Counting(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> Any:
        is_claim = isinstance(node, ast.Call) and mentions(node.func, "assert_refined")
        if is_claim or isinstance(node, (ast.pattern, ast.arg, ast.Raise)):
            return node
        free = {name: getattr(node, name) for name in ("annotation", "returns", "msg") if hasattr(node, name)}
        vars(node).update(dict.fromkeys(free))
        self.generic_visit(node)
        vars(node).update(free)
        if isinstance(node, (Definition, ast.For, ast.AsyncFor, ast.While)):
            node.body = _counted(node, node.body)
        elif isinstance(node, ast.comprehension):
            node.ifs.insert(0, _hook("step"))
        elif isinstance(node, ast.AugAssign) and isinstance(node.op, ast.Add) and isinstance(node.target, ast.Name):
            node.value = _hook("added", ast.Name(node.target.id, ast.Load()), node.value)
        elif _hides_work(node):
            vars(node)["value"] = _hook("other", vars(node)["value"])
        elif isinstance(node, ast.Dict):
            node.values = [v if key else _hook("other", v) for key, v in zip(node.keys, node.values, strict=True)]
        elif isinstance(node, ast.expr):
            return ast.copy_location(self._expression(node), node)
        return node

    def _expression(self, node: ast.expr) -> ast.expr:
        match node:
            case ast.Lambda():
                node.body = ast.BoolOp(ast.And(), [_hook("step"), node.body])
            case ast.Call() if not _is_probe(node):
                node.func = ast.copy_location(_hook("callee", node.func), node.func)
            case ast.BinOp(op=ast.Add() | ast.Mult()) | ast.Subscript(slice=ast.Slice(), ctx=ast.Load()):
                return _hook("made", node)
            case ast.BinOp():
                return _hook("other", node)
            case ast.Compare(ops=[ast.In()], comparators=[container]):
                return _hook("contains", node.left, container)
            case ast.Compare(ops=[ast.NotIn()], comparators=[container]):
                return ast.UnaryOp(ast.Not(), _hook("contains", node.left, container))
            case ast.Compare(ops=[op], comparators=[right]) if not isinstance(op, (ast.Is, ast.IsNot)):
                return _hook("compare", ast.Constant(type(op).__name__), node.left, right)
            case ast.Compare(ops=[_, _, *_]):
                node.comparators = [_hook("other", operand) for operand in node.comparators]
        return node
