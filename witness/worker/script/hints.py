"""Record hints for better inputs: the operands of a run's comparisons, and what the target was called with.

Operands are evaluated a second time, which may disturb the run, so such a run is never compared.
"""

import ast
import collections
import functools
import itertools
import re
from collections.abc import Iterator
from types import CodeType, FrameType
from typing import Any

from . import nodes, regexes
from .target import Target, parameters, parsed

MOST_PAIRS = 120
MOST_CALLS = 6
MOST_VISITS = 3  # of one line
MOST_MATCHED = 60  # characters
SEARCHES = frozenset({"match", "fullmatch", "search", "split", "findall", "finditer", "sub", "subn"})
SCALARS = (int, float, str, bytes)


class HintRecorder:
    def __init__(self, target: Target) -> None:
        self.target = target
        self.pairs: list[list[nodes.Node]] = []  # a value that was met, and one that it was compared with
        self.calls: list[dict[str, nodes.Node]] = []
        self.visits: collections.Counter[tuple[str, int]] = collections.Counter()

    def entered(self, frame: FrameType) -> None:
        if len(self.calls) >= MOST_CALLS or self.target.definition is None:
            return
        call = {}
        for parameter in parameters(self.target.definition):
            try:
                call[parameter.arg] = nodes.of_value(frame.f_locals[parameter.arg])
            except (nodes.Unliftable, KeyError):
                continue
        if call not in self.calls:
            self.calls.append(call)

    def left(self, frame: FrameType, value: object) -> None:
        pass

    def at_line(self, frame: FrameType) -> None:
        place = (frame.f_code.co_filename, frame.f_lineno)
        self.visits[place] += 1
        if self.visits[place] > MOST_VISITS or len(self.pairs) > MOST_PAIRS:
            return
        for operands in sites(place[0]).get(place[1], []):
            try:
                self.add(*eval(_compiled(operands), frame.f_globals, dict(frame.f_locals)))
            except Exception:
                continue

    def add(self, left: Any, right: Any) -> None:
        if isinstance(right, re.Pattern):
            pairs = _near_matches(right, left)
        elif type(left) in (tuple, list) and type(right) is type(left):
            pairs = list(zip(left, right, strict=False))
        elif isinstance(right, (tuple, list, dict)):
            pairs = [(left, item) for item in itertools.islice(right, 8)]
        elif isinstance(right, (set, frozenset)):
            pairs = [(left, item) for item in sorted(right, key=repr)[:8]]
        elif isinstance(right, range):
            pairs = [(left, right.start), (left, right.stop)]
        else:
            pairs = [(left, right)]
        for met, wanted in pairs:
            if type(met) in SCALARS and type(wanted) in SCALARS:
                pair = [nodes.of_value(met), nodes.of_value(wanted)]
                if pair not in self.pairs:
                    self.pairs.append(pair)


def _near_matches(pattern: re.Pattern[Any], text: Any) -> list[tuple[Any, Any]]:
    """Pair what a pattern finds with texts that tell greedy from lazy and $ from \\Z, and with other matches."""
    found = pattern.search(text)
    if not found or not found[0] or len(found[0]) > MOST_MATCHED:
        return []
    part, (space, newline) = found[0], (" ", "\n") if isinstance(text, str) else (b" ", b"\n")
    return [(part, other) for other in (part * 2, part + space + part, part + newline, *regexes.samples(pattern, 2))]


@functools.cache
def sites(file: str) -> dict[int, list[tuple[ast.expr, ast.expr]]]:
    """Return the operands of a file's comparisons, by line."""
    found = collections.defaultdict(list)
    for node in ast.walk(parsed(file)):
        for left, right in _operands(node):
            found[left.lineno].append((left, right))
    return found


def _operands(node: ast.AST) -> Iterator[tuple[ast.expr, ast.expr]]:
    match node:
        case ast.Compare(left, _, rest):
            yield from itertools.pairwise([left, *rest])
        case ast.Call(ast.Attribute(text, "startswith" | "endswith"), [affix, *_]):
            yield text, affix
        case ast.Call(ast.Attribute(ast.Name() as table, "get"), [key, *_]):
            yield key, table
        case ast.Call(ast.Attribute(ast.Name("re"), method), [pattern, *rest]) if method in SEARCHES:
            compiled = ast.Call(ast.Attribute(ast.Name("re"), "compile"), [pattern], [])
            yield from ((text, compiled) for text in rest[method.startswith("sub") :][:1])
        case ast.Call(ast.Attribute(ast.Name() | ast.Attribute() as pattern, method), rest) if method in SEARCHES:
            compiled_already = ast.BoolOp(ast.And(), [ast.Attribute(pattern, "pattern"), pattern])  # a str fails this
            yield from ((text, compiled_already) for text in rest[method.startswith("sub") :][:1])
        case ast.Call(ast.Name("getattr" | "hasattr"), [owner, name, *_]) if not isinstance(name, ast.Constant):
            yield from _attribute_names(owner, name)
        case ast.Call(ast.Name("min" | "max"), [left, right]):
            yield left, right
        case ast.Subscript(ast.Name() | ast.Attribute() as table, ast.Name() | ast.Attribute() as key, ast.Load()):
            yield key, table


def _attribute_names(owner: ast.expr, name: ast.expr) -> Iterator[tuple[ast.expr, ast.expr]]:
    """Pair the computed part of a name, as in "visit_" + kind, with those that would name one of the attributes."""
    prefix: object = ""
    match name:
        case ast.BinOp(ast.Constant(prefix), ast.Add(), part):
            pass
        case ast.JoinedStr([ast.Constant(prefix), ast.FormattedValue(part)]):
            pass
        case part:
            pass
    fits = f"n.startswith({prefix!r}) and not n.startswith('__')"
    parts = f"[n.removeprefix({prefix!r}) for n in dir({ast.unparse(owner)}) if {fits}]"
    yield part, ast.parse(parts, mode="eval").body


@functools.cache
def _compiled(operands: tuple[ast.expr, ast.expr]) -> CodeType:
    return compile("({}), ({})".format(*map(ast.unparse, operands)), "<hint>", "eval")
