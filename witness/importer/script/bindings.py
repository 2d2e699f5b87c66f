"""Check that globals mean, after import, what the analysis of the source took them for."""

import math
import os
import pkgutil
import types

from .recorder import Recorder


def hold(bindings: list[dict[str, str]], recorder: Recorder) -> bool:
    by_file = {recorder.file(module): module for module in recorder.loaded().values()}
    try:
        return all(
            _holds(binding, by_file[os.path.join(recorder.project, binding["File"])], recorder.project)
            for binding in bindings
        )
    except Exception:  # a module that is not loaded, or a name that is gone
        return False


def _holds(binding: dict[str, str], module: types.ModuleType, project: str) -> bool:
    value = eval(binding["Name"], vars(module))
    if binding["Function"]:
        # functools.wraps copies a function's name, and cannot copy its code.
        code = value.__code__
        file = os.path.join(project, binding["DefinedIn"])
        return (code.co_name, code.co_filename) == (binding["Function"], file)
    if binding["Class"]:
        return isinstance(value, type) and value.__name__ == binding["Class"]
    if binding["External"]:
        expected = pkgutil.resolve_name(binding["External"])
    else:
        expected = eval(binding["Constant"], {"inf": math.inf, "nan": math.nan})
    return type(value) is type(expected) and bool(value == expected)
