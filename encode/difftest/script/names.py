"""Find the objects that the encoder knows by name."""

import functools
import gc
import importlib
import inspect
import pkgutil
import sys
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any


class SkipError(BaseException):
    """The input cannot be compared. The message says why."""


class Names:
    """The callable under test, and what its IR refers to."""

    def __init__(self, module: ModuleType, subject: Any) -> None:
        self.module, self.subject = module, subject

    @functools.cached_property
    def function(self) -> FunctionType:
        """The def itself, beneath any decorators."""
        wanted = (self.subject["Name"], self.subject["Line"])
        try:
            named = [find({"Module": self.module.__name__, "Name": self.subject["Path"]})]
        except SkipError:
            named = []
        sources: list[Callable[[], list[Any]]] = [lambda: named, gc.get_objects]
        for candidates in sources:
            for found in candidates():
                if type(found) is FunctionType and found.__globals__ is vars(self.module):
                    if (found.__code__.co_name, found.__code__.co_firstlineno) == wanted:
                        return found
        raise SkipError("the function no longer exists once its module is imported")

    def named(self, key: str) -> Any:
        return find(self.subject["Objects"].get(key, {"Module": "builtins", "Name": key}))

    def distinct(self) -> dict[str, Any]:
        """Return the loaded objects that the IR takes to differ from each other."""
        found = {}
        for key, place in self.subject["Objects"].items():
            if place["Distinct"] and place["Module"] in sys.modules:
                try:
                    found[key] = find(place)
                except SkipError:
                    pass  # it matters only if the run asks for it
        return found


def find(place: Any) -> Any:
    """Return what a name in a module means. "f(x)" is a parameter's default."""
    path, _, parameter = place["Name"].partition("(")
    try:
        if not place["Module"]:
            return pkgutil.resolve_name(path)
        found: Any = importlib.import_module(place["Module"])
        for name in filter(None, path.split(".")):
            if isinstance(found, type) and name.startswith("__") and not name.endswith("__"):
                name = f"_{found.__name__.lstrip('_')}{name}"
            found = getattr(found, name)
        if parameter:
            return inspect.signature(getattr(found, "__func__", found)).parameters[parameter[:-1]].default
        return found
    except Exception:
        raise SkipError(f"{place['Name'] or place['Module']} cannot be reached by its name") from None
