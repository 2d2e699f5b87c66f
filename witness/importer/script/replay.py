"""Run a snippet in the namespace of a module that has just been imported, and show what a reader would see."""

import ast
import importlib
import os
import signal
import sys
from types import ModuleType
from typing import Any

from .recorder import Recorder

MOST_SECONDS = 5
TOOLS = os.path.dirname(os.path.dirname(__file__))


def run(request: dict[str, Any], module: ModuleType, recorder: Recorder, importer: Any) -> dict[str, Any]:
    show, dangerous = _from_the_search()
    code, refused = request["Code"], False

    def guard(event: str, args: object) -> None:
        nonlocal refused
        if event in dangerous and (event != "asbefore.standin" or not request["Reimports"]):
            refused = True
            raise PermissionError(event)

    *setup, last = ast.parse(code).body
    assert isinstance(last, ast.Expr), code
    recorder.events.clear()
    sys.addaudithook(guard)
    signal.alarm(MOST_SECONDS)
    raised = ""
    try:
        exec(compile(ast.Module(setup, []), "<witness>", "exec"), vars(module))
        status, shown = "returned", show(eval(compile(ast.Expression(last.value), "<witness>", "eval"), vars(module)))
    except (Exception, SystemExit) as error:
        raised = type(error).__qualname__
        status, shown = "raised", f"raises {raised}"
        refused = refused or request["Script"] and importer.blame(error) == "environment"
    status = "refused" if refused else status
    return {"Status": status, "Error": raised, "Shown": recorder.clean(shown), "Printed": recorder.text("stdout")}


def _from_the_search() -> tuple[Any, frozenset[str]]:
    """Return how the search shows a value, and the audit events that rule a snippet out."""
    path, sys.path = sys.path, [TOOLS, *sys.path[1:]]
    try:
        showing, effects = (importlib.import_module("asbefore_script." + name) for name in ("showing", "effects"))
        return showing.show, effects.REFUSED
    finally:
        sys.path = path
