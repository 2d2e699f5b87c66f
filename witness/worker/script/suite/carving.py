"""Lift the calls that a test made of an edited function into snippets that stand alone.

An object is written as the call of its constructor, followed by the calls that the test then made on it. A copy of
its state would carry one version's representation into the other.
"""

import datetime
import decimal
import enum
import inspect
import sys
from types import FrameType
from typing import Any

from ..target import Target
from .cases import Json
from .observing import FILE, is_plain

MOST_OBJECTS = 2000
MOST_CARVED = 6  # for one function
MOST_STATEMENTS = 12
MOST_TEXT = 600
BY_REPR = (datetime.date, datetime.time, datetime.timedelta, datetime.timezone)


class Unliftable(Exception):
    pass


class Carver:
    def __init__(self, target: Target) -> None:
        self.target = target
        self.recipes: dict[int, tuple[object, str, list[str]]] = {}  # by id: the object, its variable, its statements
        self.needs: list[str] = []
        self.carved: list[Json] = []

    def called(self, frame: FrameType, entry: int | None) -> None:
        code = frame.f_code
        from_test = frame.f_back is not None and frame.f_back.f_code.co_filename == FILE
        is_constructor = code.co_name == "__init__" and len(self.recipes) < MOST_OBJECTS
        if entry is None and not is_constructor and not (from_test and code.co_name[:1] != "_"):
            return
        receiver = frame.f_locals.get(code.co_varnames[0]) if code.co_argcount else None
        if is_constructor and (id(receiver) in self.recipes or not self.target.owns(type(receiver))):
            is_constructor = False
            if entry is None:
                return
        self.needs = []
        try:
            call = self._call(frame, receiver)
        except (Unliftable, KeyError):
            call = ""
        statements = list(dict.fromkeys(self.needs))
        if entry is not None and sum(known["entry"] == entry for known in self.carved) < MOST_CARVED:
            types = {name: _type_name(frame.f_locals.get(name)) for name in code.co_varnames[: code.co_argcount]}
            snippet = "\n".join([*statements, call]) if call and len(statements) < MOST_STATEMENTS else ""
            if (carved := {"entry": entry, "snippet": snippet, "types": types}) not in self.carved:
                self.carved.append(carved)
        if call and is_constructor:
            name = f"{type(receiver).__name__.lower().strip('_')}{len(self.recipes) + 1}"
            self.recipes[id(receiver)] = receiver, name, [*statements, f"{name} = {call}"]
        elif from_test and id(receiver) in self.recipes:
            self.recipes[id(receiver)][2].extend([*statements, call] if call else [])

    def _call(self, frame: FrameType, receiver: object) -> str:
        code, (names, starred, keywords, values) = frame.f_code, inspect.getargvalues(frame)
        owner, _, name = code.co_qualname.rpartition(".")
        if "<" in code.co_qualname:
            raise Unliftable
        skipped = int(bool(owner) and names[:1] in (["self"], ["cls"]))
        given = [self._lift(values[one]) for one in names[skipped : code.co_argcount]]
        given += [self._lift(value) for value in values[starred]] if starred else []
        named = {one: values[one] for one in names[code.co_argcount :]} | (values[keywords] if keywords else {})
        arguments = ", ".join([*given, *(f"{key}={self._lift(value)}" for key, value in named.items())])
        if name == "__init__":
            return f"{self._lift(type(receiver))}({arguments})"
        if not skipped:
            return f"{self._global(frame.f_globals['__name__'], code.co_qualname)}({arguments})"
        is_read = not callable(inspect.getattr_static(receiver, name, None)) and names == ["self"]
        return f"{self._lift(receiver)}.{name}" + ("" if is_read else f"({arguments})")

    def _global(self, module: str, name: str) -> str:
        file = str(getattr(sys.modules.get(module), "__file__", "")).removeprefix(self.target.project)
        if "<" in name or "test" in file:
            raise Unliftable
        if module != "builtins":
            self.needs.append(f"from {module} import {name.partition('.')[0]}")
        return name

    def _lift(self, value: Any, depth: int = 0) -> str:
        if depth > 4:
            raise Unliftable
        if id(value) in self.recipes:
            self.needs += self.recipes[id(value)][2]
            return self.recipes[id(value)][1]
        if type(value) in (list, tuple, dict) and not is_plain(value) and len(value) < 20:
            if type(value) is dict:
                pairs = (f"{self._lift(key, depth + 1)}: {self._lift(item, depth + 1)}" for key, item in value.items())
                return "{" + ", ".join(pairs) + "}"
            items = "".join(self._lift(item, depth + 1) + ", " for item in value)
            return f"[{items}]" if type(value) is list else f"({items})"
        if isinstance(value, enum.Enum):
            return f"{self._lift(type(value))}.{value.name}"
        if isinstance(value, type) or inspect.isfunction(value):
            return self._global(value.__module__, value.__qualname__)
        if type(value) is decimal.Decimal:
            return f"{self._lift(decimal.Decimal)}({str(value)!r})"
        if type(value).__module__ == "datetime" and isinstance(value, BY_REPR):
            return repr(value).replace("datetime.", "__import__('datetime').")
        if not is_plain(value) or len(text := repr(value)) > MOST_TEXT:
            raise Unliftable
        return text


def _type_name(value: Any) -> str:
    """Return a value's type as an annotation, or "" if it is not a builtin one."""
    if type(value) in (list, set):
        items = {_type_name(item) for item in value}
        return f"{type(value).__name__}[{items.pop()}]" if len(items) == 1 and "" not in items else ""
    return "None" if value is None else type(value).__name__ if type(value) in (bool, int, float, str, bytes) else ""
