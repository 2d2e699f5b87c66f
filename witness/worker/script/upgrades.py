"""Look into the packages that differ between two environments, and into what a witness owes to them."""

import ast
import dis
import json
import sys
import types
from collections.abc import Iterator
from types import FrameType, TracebackType
from typing import Any

from .catalog import Function, codes, plain_functions
from .target import SNIPPET, Target

MOST_FUNCTIONS = 30
MOST_MESSAGES = 50
RAISE = dis.opmap["RAISE_VARARGS"]


def functions_behind(target: Target, callees: list[Function]) -> list[Function]:
    """Return the functions of the changed modules that some of the project's name, or that those name in turn."""
    found = list(callees) if target.followed else []
    seen: set[types.CodeType] = set()
    for caller in found:  # it grows
        for function in _named_by(caller):
            code = function.__code__
            is_changed = function.__globals__.get("__name__") in target.followed
            if is_changed and code not in seen and len(seen) < MOST_FUNCTIONS:
                seen.add(code)
                names = frozenset(name for inner in codes(code) for name in inner.co_names)
                found.append(Function(code.co_name, function, None, names))
    return found[len(callees) :]


def _named_by(caller: Function) -> Iterator[types.FunctionType]:
    scopes = [caller.function.__globals__]
    names = sorted(caller.names)
    for scope in scopes:  # it grows, by the modules and classes that are named
        for value in [scope[name] for name in names if name in scope]:
            if issubclass(type(value), type):
                yield from plain_functions(vars(value).get("__init__"))
            if not issubclass(type(value), (type, types.ModuleType)):
                yield from plain_functions(value)
            elif len(scopes) < MOST_FUNCTIONS:
                scopes.append(vars(value))


def pythons_message(error: BaseException, trace: TracebackType | None) -> list[str]:
    """Return an error's message if the interpreter or the standard library worded it."""
    while trace and trace.tb_next:
        trace = trace.tb_next
    if trace is None or type(error).__module__.partition(".")[0] not in sys.stdlib_module_names:
        return []
    frame = trace.tb_frame
    is_standard = str(frame.f_globals.get("__name__")).partition(".")[0] in sys.stdlib_module_names
    if frame.f_code.co_code[trace.tb_lasti] == RAISE and not is_standard:
        return []
    return [arg for arg in error.args if type(arg) is str]


def origins(source: str, scope: dict[str, Any]) -> str:
    """Run a witness. Return the modules that ran, and Python's messages, as JSON in hexadecimal, which a repr keeps."""
    modules: set[str] = set()
    messages: list[str] = []

    def trace(frame: FrameType, event: str, arg: Any) -> Any:
        if event == "exception" and len(messages) < MOST_MESSAGES:
            messages.extend(pythons_message(arg[1], arg[2]))
        frame.f_trace_lines = False
        return trace

    def profile(frame: FrameType, event: str, arg: Any) -> None:
        if event == "call":
            modules.add(str(frame.f_globals.get("__name__")))
        elif event == "c_call":
            modules.add(str(arg.__module__ or type(arg.__self__).__module__))

    code = compile(ast.parse(source), SNIPPET, "exec")
    sys.setprofile(profile)
    sys.settrace(trace)
    try:
        exec(code, scope)
    except (Exception, SystemExit):
        pass  # that may be the witness's point
    finally:
        sys.settrace(None)
        sys.setprofile(None)
    return json.dumps({"Modules": sorted(modules), "Messages": messages}).encode().hex()
