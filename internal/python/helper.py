"""The resident helper: parses source, and evaluates builtin operations on plain values.

It answers one JSON line with one JSON line, and never runs the project's code.
"""

import ast
import base64
import builtins
import importlib.util
import json
import math
import re
import signal
import sys
import warnings
from typing import Any

import probe
from wire import NotPlainError, Wire, from_wire, to_wire

EVAL_SECONDS = 2
MOST_REPLY_BYTES = 1 << 20
WORDS = (str, int, ast.operator, ast.unaryop, ast.boolop, ast.cmpop, ast.expr_context)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
VARIABLE_FIELDS = ("id", "attr", "arg", "name", "names", "rest")


def mangle(name: str, owner: str) -> str:
    """Return the name that the compiler uses for an identifier inside class `owner`."""
    owner = owner.lstrip("_")
    private = owner and name.startswith("__") and not name.endswith("__")
    return f"_{owner}{name}" if private else name


def convert(node: ast.AST, owner: str) -> Wire:
    """Return a node in the form of package pyast."""
    out: Wire = {"k": type(node).__name__}
    for key, name in (("l", "lineno"), ("c", "col_offset"), ("L", "end_lineno"), ("C", "end_col_offset")):
        out[key] = getattr(node, name, 0)
    if isinstance(node, (ast.Constant, ast.MatchSingleton)):
        return out | {"v": to_wire(node.value)}
    mangles = not isinstance(node, (*DEFINITIONS, ast.alias, ast.keyword))
    fields = out["f"] = []
    for name, value in ast.iter_fields(node):
        if value is None or value == [] or name in ("type_comment", "type_ignores"):
            continue
        items = value if isinstance(value, list) else [value]
        if isinstance(items[0], WORDS):
            words = [type(item).__name__ if isinstance(item, ast.AST) else str(item) for item in items]
            if mangles and name in VARIABLE_FIELDS:
                words = [mangle(word, owner) for word in words]
            fields.append({"n": name, "w": words})
        else:
            inner = node.name if isinstance(node, ast.ClassDef) and name == "body" else owner
            fields.append({"n": name, "c": [item and convert(item, inner) for item in items]})
    if isinstance(node, DEFINITIONS):
        fields.append({"n": "binds", "w": [mangle(node.name, owner)]})
    elif isinstance(node, ast.alias) and node.name != "*":
        fields.append({"n": "binds", "w": [mangle(node.asname or node.name.partition(".")[0], owner)]})
    return out


def parse(request: Wire) -> Wire:
    source = base64.b64decode(request["source"] or "")
    try:
        tree = ast.parse(source)
        compile(source, "<source>", "exec", dont_inherit=True)  # scoping errors show only here
        return {"tree": convert(tree, ""), "text": importlib.util.decode_source(source)}
    except SyntaxError as error:
        return {"problem": error.msg, "line": max(error.lineno or 1, 1)}
    except (ValueError, RecursionError, MemoryError) as error:
        return {"problem": str(error) or type(error).__name__, "line": 1}


def unparse(request: Wire) -> Wire:
    try:
        return {"text": ast.unparse(ast.parse(request["source"]))}
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return {"problem": str(error) or type(error).__name__}


def give_up(*_: object) -> None:
    raise TimeoutError


def evaluate(request: Wire) -> Wire:
    scope: dict[str, Any] = {"math": math, "re": re, "sys": sys, "probe": probe}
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


def describe(_: Wire) -> Wire:
    classes = {name: value for name, value in vars(builtins).items() if isinstance(value, type)}
    return {
        "version": list(sys.version_info[:3]),
        "executable": sys.executable,
        "platform": sys.platform,
        "stdlib": sorted(sys.stdlib_module_names),
        "builtins": sorted({*vars(builtins), "exit", "quit", "help", "copyright", "credits", "license"}),
        "classes": {name: [base.__name__ for base in cls.__mro__] for name, cls in classes.items()},
    }


def main() -> None:
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(4000)
    signal.signal(signal.SIGALRM, give_up)
    handlers = {"parse": parse, "unparse": unparse, "evaluate": evaluate, "describe": describe}
    for line in sys.stdin.buffer:
        request = json.loads(line)
        print(json.dumps(handlers[request["do"]](request), separators=(",", ":")), flush=True)


if __name__ == "__main__":
    main()
