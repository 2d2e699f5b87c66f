"""Run one module of the standard library's tests, and note which claims of types hold and which do not.

Usage: tracer.py CLAIMS TEST SECONDS. It writes seen.json in the current folder.
"""

import ast
import builtins
import dis
import functools
import inspect
import json
import os
import random
import signal
import sys
import sysconfig
import unittest
from collections.abc import Iterator
from types import CodeType, FrameType
from typing import Any

FOLDER, TEST, SECONDS = sys.argv[1:]
LIBRARY = sysconfig.get_path("stdlib") + os.sep
FOLLOWED_CALLS = 40  # of one function in one test
FOLLOWED_LINES = 400  # of one call
LONGEST_WAIT = 60  # seconds, for tests that sleep
RETURNS = {number for name, number in dis.opmap.items() if name in ("RETURN_VALUE", "RETURN_CONST")}
GENERATORS = {"Generator": inspect.CO_GENERATOR, "AsyncGenerator": inspect.CO_ASYNC_GENERATOR}
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp)

# The tests patch much, so the tracer keeps its own.
read, decode, encode, parse, write, leave = open, json.JSONDecoder().decode, json.dumps, ast.parse, os.write, os._exit
output, process = os.open("seen.json", os.O_WRONLY | os.O_CREAT), os.getpid()
own_process = os.getpid

observed: set[int] = set()
contradicted: dict[int, str] = {}
calls: dict[CodeType, int] = {}


def holds(value: Any, spelt: ast.expr) -> bool:
    """Say whether a value has a type. A builtin class must be exact, and the items of mutable ones are not checked."""
    match spelt:
        case ast.BinOp(left, _, right):
            return holds(value, left) or holds(value, right)
        case ast.Constant(None):
            return value is None
        case ast.Name("Callable"):
            return callable(value)
        case ast.Subscript(ast.Name("tuple"), ast.Tuple([item, ast.Constant(rest)])) if rest is ...:
            return type(value) is tuple and all(holds(one, item) for one in value)
        case ast.Subscript(ast.Name("tuple"), inner):
            items = inner.elts if isinstance(inner, ast.Tuple) else [inner]
            return type(value) is tuple and len(value) == len(items) and all(map(holds, value, items))
        case ast.Subscript(outer):
            return holds(value, outer)
        case ast.Name(name) if hasattr(builtins, name) and name not in ("object", "type", "BaseException"):
            return type(value).__module__ == "builtins" and type(value).__name__ == name
        case ast.Name(name) | ast.Attribute(_, name):
            return any(base.__name__ == name for base in type.__dict__["__mro__"].__get__(type(value)))
    return False


@functools.cache
def claims_in(file: str) -> dict[str, list[dict[str, Any]]]:
    try:
        with read(f"{FOLDER}/{file.removeprefix(LIBRARY)}", encoding="utf-8") as claims:
            return dict(decode(claims.read())) if file.startswith(LIBRARY) else {}
    except (OSError, ValueError):
        return {}


@functools.cache
def lines_of_comprehensions(file: str) -> set[int]:
    """From Python 3.12, a comprehension's variables hide those of the function while it runs."""
    if sys.version_info < (3, 12):
        return set()
    with read(file, "rb") as source:
        found = (n for n in ast.walk(parse(source.read())) if isinstance(n, COMPREHENSIONS))
        return {line for n in found for line in range(n.lineno, (n.end_lineno or 0) + 1)}


@functools.cache
def claims_on(file: str, line: int, kind: str) -> list[tuple[int, str, Any]]:
    wanted = (claim for claim in claims_in(file).get(str(line), []) if claim["kind"] == kind)
    return [(claim["number"], claim["name"], parse(claim["type"], mode="eval").body) for claim in wanted]


def check(code: CodeType, kind: str, values: Any) -> None:
    for number, name, spelt in claims_on(code.co_filename, code.co_firstlineno, kind):
        if name in values:
            observed.add(number)
            if not holds(values[name], spelt):
                contradicted[number] = type(values[name]).__name__


def on_call(frame: FrameType, event: str, arg: object) -> Any:
    code = frame.f_code
    calls[code] = count = calls.get(code, 0) + 1
    is_def = code.co_flags & inspect.CO_NEWLOCALS and code.co_name[0] != "<"
    if count > FOLLOWED_CALLS or not is_def or str(code.co_firstlineno) not in claims_in(code.co_filename):
        return None
    if code.co_code[frame.f_lasti] == dis.opmap["RESUME"] and code.co_code[frame.f_lasti + 1] & 3 == 0:  # its start
        check(code, "parameter", frame.f_locals)
    yields = code.co_flags & (inspect.CO_GENERATOR | inspect.CO_ASYNC_GENERATOR)
    for number, _, spelt in claims_on(code.co_filename, code.co_firstlineno, "result"):
        if flag := GENERATORS.get(getattr(spelt, "id", "")):
            observed.add(number)
            if flag != yields:
                contradicted[number] = "no such generator"
    left = FOLLOWED_LINES

    def on_step(frame: FrameType, event: str, arg: object) -> Any:
        nonlocal left
        left -= 1
        frame.f_trace_lines = left > 0
        if frame.f_lineno not in lines_of_comprehensions(code.co_filename):
            check(code, "variable", frame.f_locals)
        if event == "return" and not yields and code.co_code[frame.f_lasti] in RETURNS:
            check(code, "result", {"return": arg})
        return on_step

    return on_step


def finish(*_: object) -> None:
    sys.settrace(None)
    if own_process() == process:
        write(output, encode({"observed": [*observed], "contradicted": [*contradicted.items()]}).encode())
    leave(0)


def cases(suite: Any) -> Iterator[unittest.TestCase]:
    for test in suite:
        yield from cases(test) if isinstance(test, unittest.TestSuite) else [test]


class Result(unittest.TestResult):
    def startTest(self, test: unittest.TestCase) -> None:
        calls.clear()
        sys.settrace(on_call)

    def stopTest(self, test: unittest.TestCase) -> None:
        sys.settrace(None)


def main() -> None:
    from test import support  # type: ignore[import-not-found]

    support.use_resources, support.verbose = [], 0
    tests = list(cases(unittest.defaultTestLoader.loadTestsFromName(f"test.test_{TEST}")))
    random.Random(0).shuffle(tests)  # so that a module that is stopped has had some of each kind
    signal.signal(signal.SIGPROF, finish)
    signal.signal(signal.SIGALRM, finish)
    signal.setitimer(signal.ITIMER_PROF, float(SECONDS))
    signal.alarm(LONGEST_WAIT)
    unittest.TestSuite(tests).run(Result())
    finish()


if __name__ == "__main__":
    main()
