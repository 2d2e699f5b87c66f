"""The resident helper: parses source, and evaluates builtin operations on plain values.

It answers one JSON line with one JSON line, and never runs the project's code.
"""

import array
import ast
import base64
import contextlib
import gc
import importlib.util
import json
import marshal
import math
import os
import re
import resource
import signal
import sys
import warnings
from collections import defaultdict
from itertools import count
from typing import Any

import probe
from grammar import NUMBERS, OPERATORS, WHOLLY_KNOWN, UnknownSyntaxError, check
from wire import NotPlainError, Wire, from_wire, to_wire

EVAL_SECONDS = 2
MOST_REPLY_BYTES = 1 << 20
MOST_DEPTH = 2000
MOST_NODES = 2_000_000
MOST_MEMORY = 2 << 30
WORDS = {str, int, bool, *OPERATORS}
DEFINITIONS = {ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef}
UNMANGLED = {*DEFINITIONS, ast.alias, ast.keyword}
VARIABLE_FIELDS = {"id", "attr", "arg", "name", "names", "rest"}
SKIPPED_FIELDS = {"type_comment", "type_ignores"}
NO_NODE = CONSTANT = -1
UNCHECKED = b"\1" + bytes(11)  # the flags and the hash in the header of a .pyc file, as PEP 552 has them


class LimitError(Exception):
    """The file may be valid, but it is more than asbefore reads."""


def mangle(name: str, owner: str) -> str:
    """Return the name that the compiler uses for an identifier inside class `owner`."""
    owner = owner.lstrip("_")
    private = owner and name.startswith("__") and not name.endswith("__")
    return f"_{owner}{name}" if private else name


def flatten(tree: ast.AST) -> Wire:
    """Return a tree in the form that tree.go describes."""
    codes: list[int] = []
    words: defaultdict[str, int] = defaultdict(count().__next__)
    values: list[Wire] = []
    number = count(1).__next__
    name_kind, id_field, ctx_field = words["Name"], words["id"], words["ctx"]
    contexts: dict[type, int] = {context: words[context.__name__] for context in (ast.Load, ast.Store, ast.Del)}

    def add(node: Any, owner: str, depth: int) -> None:  # it runs once for each node, so it makes few calls
        """`owner` is the name of the class around the node, for mangling."""
        nonlocal codes
        if node is None:
            codes.append(NO_NODE)
            return
        if depth > MOST_DEPTH:
            raise LimitError(f"it nests deeper than the limit of {MOST_DEPTH:,} levels")
        if number() > MOST_NODES:
            raise LimitError(f"it has more than the limit of {MOST_NODES:,} syntax nodes")
        kind = type(node)
        if kind not in WHOLLY_KNOWN:
            check(node)
        elif kind is ast.Name and "__" not in node.id:  # a third of all nodes
            place = node.lineno, node.col_offset, node.end_lineno, node.end_col_offset
            codes += (name_kind, *place, 2, id_field, -1, words[node.id], ctx_field, -1, contexts[type(node.ctx)])
            return
        if kind._attributes:
            codes += (words[kind.__name__], node.lineno, node.col_offset, node.end_lineno, node.end_col_offset, 0)
        else:
            codes += (words[kind.__name__], 0, 0, 0, 0, 0)
        field_count_at = len(codes) - 1
        if kind is ast.Constant or kind is ast.MatchSingleton:
            codes[field_count_at] = CONSTANT
            values.append(to_wire(node.value))
            return
        for name in kind._fields:
            value = getattr(node, name, None)
            items = value if type(value) is list else (value,)
            if value is None or not items or name in SKIPPED_FIELDS:
                continue
            if value == 0 and name not in NUMBERS:  # a flag that is off
                continue
            codes[field_count_at] += 1
            if type(items[0]) not in WORDS:
                codes += (words[name], len(items))
                inner = node.name if kind is ast.ClassDef and name == "body" else owner
                for item in items:
                    add(item, inner, depth + 1)
                continue
            codes += (words[name], -len(items))
            for item in items:
                if type(item) not in WORDS:
                    raise UnknownSyntaxError(type(item).__name__, node)
                if type(item) is not str:
                    codes.append(words[str(item) if isinstance(item, int) else type(item).__name__])
                elif owner and "__" in item and name in VARIABLE_FIELDS and kind not in UNMANGLED:
                    codes.append(words[mangle(item, owner)])
                else:
                    codes.append(words[item])
        if kind in DEFINITIONS or (kind is ast.alias and node.name != "*"):
            codes[field_count_at] += 1
            bound = getattr(node, "asname", None) or node.name.partition(".")[0]
            codes += (words["binds"], -1, words[mangle(bound, owner)])

    add(tree, "", 0)
    try:
        packed = array.array("h", codes)
    except OverflowError:
        packed = array.array("i", codes)
    text = base64.b64encode(packed).decode()
    return {"codes": text, "width": packed.itemsize, "words": list(words), "values": values}


def parse(request: Wire) -> Wire:
    source = base64.b64decode(request["source"] or "")
    try:
        tree = flatten(ast.parse(source))
        compile(source, "<source>", "exec", dont_inherit=True)  # scoping errors show only here
        return {"tree": tree, "text": importlib.util.decode_source(source)}
    except SyntaxError as error:
        return {"problem": error.msg, "line": max(error.lineno or 1, 1)}
    except ValueError as error:
        return {"problem": str(error), "line": 1}
    except UnknownSyntaxError as error:
        return {"problem": str(error), "line": error.line, "limit": True, "unknown": True}
    except LimitError as error:
        return {"problem": str(error), "line": 1, "limit": True}
    except (RecursionError, MemoryError):
        problem = f"it nests too deeply for CPython, or takes more than the limit of {MOST_MEMORY >> 30} GiB to parse"
        return {"problem": problem, "line": 1, "limit": True}


def compiled(request: Wire) -> Wire:
    code = compile(base64.b64decode(request["source"] or ""), "<script>", "exec", dont_inherit=True)
    return {"compiled": base64.b64encode(importlib.util.MAGIC_NUMBER + UNCHECKED + marshal.dumps(code)).decode()}


def unparse(request: Wire) -> Wire:
    try:
        return {"text": ast.unparse(ast.parse(request["source"]))}
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return {"problem": str(error) or type(error).__name__}


def time_out(*_: object) -> None:
    raise TimeoutError


def evaluate(request: Wire) -> Wire:
    scope: dict[str, Any] = {"math": math, "os": os, "re": re, "sys": sys, "probe": probe}
    signal.alarm(EVAL_SECONDS)
    try:
        scope.update((f"a{i}", from_wire(value)) for i, value in enumerate(request["args"] or ()))
        reply = {"value": to_wire(eval(request["expression"], scope))}
        return reply if len(json.dumps(reply)) <= MOST_REPLY_BYTES else {}
    except (NotPlainError, TimeoutError, MemoryError, RecursionError):
        return {}
    except Exception as error:
        return {"raised": type(error).__name__}
    finally:
        signal.alarm(0)


def main() -> None:
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(2 * MOST_DEPTH)
    gc.set_threshold(200_000)  # a tree has many objects and no cycles
    with contextlib.suppress(ValueError, OSError):  # a lower limit holds already, or the system has none
        resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
    signal.signal(signal.SIGALRM, time_out)
    handlers = {"parse": parse, "unparse": unparse, "evaluate": evaluate, "compile": compiled}
    for line in sys.stdin.buffer:
        request = json.loads(line)
        print(json.dumps(handlers[request["do"]](request), separators=(",", ":")), flush=True)


if __name__ == "__main__":
    main()
