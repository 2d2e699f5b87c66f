"""Recompile functions with calls of a monitor, the builtin __contract__, wherever their contracts claim something."""

import ast
import os
import tokenize
from collections.abc import Iterable
from typing import Any

from . import width
from .catalog import Catalog, codes
from .counting import METER, MONITOR, Counting
from .target import Definition, Target

Json = dict[str, Any]


def _hook(name: str, *args: ast.expr | int) -> ast.expr:
    method = ast.Attribute(ast.Name(MONITOR, ast.Load()), name, ast.Load())
    return ast.Call(method, [ast.Constant(arg) if isinstance(arg, int) else arg for arg in args], [])


def _statement(at: ast.stmt, name: str, *args: ast.expr | int) -> ast.stmt:
    return ast.copy_location(ast.Expr(_hook(name, *args)), at)


class Probes(ast.NodeTransformer):
    """Rewrites the statements of one body."""

    def __init__(self, contract: Json, drops_claims: bool) -> None:
        self.loops = {(loop["line"], loop["col"]): at for at, loop in enumerate(contract["loops"] or [])}
        self.claims = {(claim["line"], claim["col"]): at for at, claim in enumerate(contract["asserts"] or [])}
        self.accesses = {(claim["line"], claim["col"]): at for at, claim in enumerate(contract["accesses"] or [])}
        self.erased = {(statement["line"], statement["col"]) for statement in contract["erased"] or []}
        self.drops_claims = drops_claims
        self.yields = False

    def visit(self, node: ast.AST) -> Any:
        self.yields |= isinstance(node, (ast.Yield, ast.YieldFrom))
        if not isinstance(node, (Definition, ast.ClassDef, ast.Lambda)):
            self.generic_visit(node)
        if isinstance(node, ast.Yield):
            node.value = _hook("yielding", node.value or ast.Constant(None))
        elif isinstance(node, ast.YieldFrom):
            node.value = _hook("delegating", node.value)
        if not isinstance(node, ast.stmt):
            return node
        place = (node.lineno, node.col_offset)
        if isinstance(node, (ast.While, ast.For, ast.AsyncFor)):
            return self._loop(node, self.loops.get(place, -1))
        if place in self.claims:
            kept = [] if self.drops_claims or place in self.erased else [node]
            return [_statement(node, "claim", self.claims[place]), *kept]
        if place in self.erased:
            return ast.copy_location(ast.Pass(), node)
        before = [_statement(node, "access", self.accesses[place])] if place in self.accesses else []
        if isinstance(node, ast.Return) and node.value:
            node.value = _hook("returning", node.value, node.lineno)
        elif isinstance(node, ast.Return):
            before.append(_leaving(node, node.lineno))
        return [*before, node]

    def _loop(self, node: ast.While | ast.For | ast.AsyncFor, number: int) -> Any:
        if number < 0:
            return node
        line = node.lineno
        if isinstance(node, ast.While):
            node.test = ast.BoolOp(ast.And(), [_hook("test", number, line), node.test])
            return [_statement(node, "begin", ast.Constant(None), line), node]
        targets = [name.id for name in ast.walk(node.target) if isinstance(name, ast.Name)]
        node.iter = _hook("begin", node.iter, line)
        node.body.insert(0, _statement(node, "round", number, line))
        node.orelse.insert(0, _statement(node, "done", number, line, _texts(targets)))
        return node


def _texts(texts: list[str]) -> ast.expr:
    return ast.List([ast.Constant(text) for text in texts], ast.Load())


def _leaving(at: ast.stmt, line: int) -> ast.stmt:
    return _statement(at, "returning", ast.Constant(None), line)


def _rewrite(node: Definition, target: Target, number: int) -> None:
    contract = target.contracts[number]
    last = node.body[-1]
    head = ast.Pass(lineno=node.lineno, end_lineno=node.lineno, col_offset=0, end_col_offset=0)  # no step is there
    probes = Probes(contract, target.has_stand_ins)
    body = ast.Module(node.body, [])
    probes.generic_visit(body)
    body.body.append(_leaving(head, last.end_lineno or last.lineno))
    asserts = [part.lineno for part in ast.walk(node) if isinstance(part, ast.Assert)]
    delegations = [part for part in ast.walk(body) if isinstance(part, ast.YieldFrom)]
    statements = [part.value for part in ast.walk(body) if isinstance(part, ast.Expr)]
    listed = probes.yields and not node.decorator_list and all(one in statements for one in delegations)
    contract.update(yields=probes.yields, listsYields=listed, assertLines=asserts)
    node.body = [ast.copy_location(ast.With([ast.withitem(_hook("call", number))], body.body), head)]


def _claims_in(target: Target, numbers: Iterable[int]) -> set[tuple[int, int]]:
    """Return the places of the statements that only spell a clause."""
    claims = (target.contracts[at][key] or [] for at in numbers for key in ("asserts", "erased"))
    return {(claim["line"], claim["col"]) for some in claims for claim in some}


def install(target: Target, word: width.Word | None) -> None:
    """Put the probes into each function that has a contract and whose module is loaded. The first is the target.

    Under a width, every function of the modules that the target reaches gets those for its ints.
    """
    for module in target.modules():
        file = str(vars(module).get("__file__"))
        wanted = {
            c["line"]: at
            for at, c in enumerate(target.contracts)
            if target.project + c["path"] == os.path.normpath(file)
        }
        path = os.path.normpath(file).removeprefix(target.project)
        if not wanted and path not in target.measured:
            continue
        with tokenize.open(file) as source:
            text = source.read()
        tree = ast.parse(text)
        kept = [s for s in tree.body if any(s.lineno <= line <= (s.end_lineno or 0) for line in wanted)]
        if word:
            kept = [s for s in tree.body if any(isinstance(node, Definition) for node in ast.walk(s))]
            width.Probes(word, _hook, path, text, _claims_in(target, wanted.values())).visit(ast.Module(kept, []))
        for node in [node for s in kept for node in ast.walk(s) if isinstance(node, Definition)][::-1]:
            if node.lineno in wanted:
                _rewrite(node, target, wanted[node.lineno])
        if target.contracts[0]["cost"]:
            kept = [Counting().visit(s) for s in kept]
        futures = [s for s in tree.body if isinstance(s, ast.ImportFrom) and s.module == "__future__"]
        compiled = compile(
            ast.fix_missing_locations(ast.Module([*futures, *kept], [])), file, "exec", dont_inherit=True
        )
        probed = {
            (code.co_qualname, code.co_firstlineno): code
            for code in codes(compiled)
            if any(MONITOR in inner.co_names for inner in codes(code))
            or (METER in code.co_names and code.co_name != "<lambda>")
        }
        for code, found in Catalog(target, [module]).functions.items():
            if code.co_filename == file and (new := probed.get((code.co_qualname, code.co_firstlineno))):
                found.function.__code__ = new
