"""What every guard shares. All that follows this docstring is copied into the module.

Each private name is one underscore and then a letter, so that the writer can give them all another prefix.
"""

from __future__ import annotations

import builtins as _builtins  # noqa: F401
import functools as _functools
import hashlib as _hashlib
import os as _os
import pkgutil as _pkgutil
import typing as _typing
import warnings as _warnings
from importlib import import_module as _import  # noqa: F401
from importlib.util import find_spec as _find_spec


class GuardError(Exception):
    """A check of this module failed."""


class ArgumentTypeError(GuardError, TypeError):
    """An argument, or something in it, is not exactly of the annotated type."""


class AliasError(GuardError, ValueError):
    """One mutable object was passed in two places."""


class PreconditionError(GuardError, ValueError):
    """A precondition is false, or raised."""


class PostconditionError(GuardError, AssertionError):
    """A postcondition is false, or raised."""


class SourceChangedError(GuardError, ImportError):
    """A file differs from the one for which this module was written."""


class GuardWarning(RuntimeWarning):
    """A check failed, and the call went ahead without a guard."""


class _False(Exception):
    pass


_UNSET = object()
_MUTABLE = (list, dict, set, bytearray)


def _name(value: object) -> str:
    return type(value).__module__ + "." + type(value).__qualname__


def _mistyped(function: str, place: str, wanted: str, value: object) -> GuardError:
    found = _name(value).removeprefix("builtins.")
    if type(value) is tuple:
        found += " of length " + str(len(value))
    return ArgumentTypeError(f"{function}: {place} must be exactly {wanted}; this {found} is not")


def _claim(function: str, place: str, value: object, seen: dict[int, str]) -> None:
    if id(value) in seen:
        first = seen[id(value)]
        places = "two of " + place if first == place else first + " and " + place
        raise AliasError(f"{function}: {places} are the same mutable object")
    seen[id(value)] = place


def _check_fields(function: str, pending: list[tuple[_typing.Any, object]], seen: dict[int, str]) -> None:
    """Check each instance once, without recursion: a chain of them may be long, or a ring."""
    done = set()
    while pending:
        check, value = pending.pop()
        if (check, id(value)) not in done:
            done.add((check, id(value)))
            check(function, value, pending, seen)


def _unmet(kind: type[GuardError], function: str, clause: str, cause: Exception) -> GuardError:
    is_false = type(cause) is _False
    outcome = "is false" if is_false else "raised " + type(cause).__name__
    error = kind(f"{function}: `{clause}` {outcome}")
    error.__cause__ = None if is_false else cause
    return error


def _warn(error: GuardError) -> None:
    _warnings.warn(f"{error}; going on unguarded", GuardWarning, stacklevel=3)


def _snapshot(value: _typing.Any, objects: bool) -> _typing.Any:
    """Copy for old(). An object that equals only itself is kept, unless `objects` asks for its attributes."""
    import copy

    memo, visited, pending = {}, set(), [] if objects else [value]
    while pending:
        part = pending.pop()
        if id(part) not in visited:
            visited.add(id(part))
            if isinstance(part, dict):
                pending += [*part, *part.values()]
            elif isinstance(part, (list, tuple, set, frozenset)):
                pending += part
            elif _typing.cast(object, type(part).__eq__) is object.__eq__:
                memo[id(part)] = part
            else:
                pending += getattr(part, "__dict__", {}).values()
    return copy.deepcopy(value, memo)


def _like(original: _typing.Any) -> _typing.Any:
    """Give a guard the docstring and signature of its original."""
    own = {"__module__", "__name__", "__qualname__"}
    return _functools.wraps(original, [name for name in _functools.WRAPPER_ASSIGNMENTS if name not in own], ())


def _default(original: _typing.Any, name: str) -> _typing.Any:
    import inspect

    function = inspect.unwrap(original)
    positional = function.__code__.co_varnames[: function.__code__.co_argcount]
    defaults = dict(zip(positional[::-1], (function.__defaults__ or ())[::-1], strict=False))
    return (defaults | (function.__kwdefaults__ or {})).get(name)


def _field_default(record: _typing.Any, name: str) -> object:
    if hasattr(record, "__dataclass_fields__"):
        return record.__dataclass_fields__[name].default
    return _default(record.__new__, name)


def _locate(module: str) -> _typing.Any:
    """Find a module's spec without running it or its packages."""
    name, *parts = module.split(".")
    spec = _find_spec(name)
    for part in parts:
        name += "." + part
        finders = map(_pkgutil.get_importer, spec and spec.submodule_search_locations or ())
        spec = next(filter(None, (finder.find_spec(name) for finder in finders if finder)), None)
    return spec


def _digest(data: bytes) -> str:
    lines = data.removeprefix(b"\xef\xbb\xbf").rstrip(b"\r\n").splitlines()
    return _hashlib.sha256(b"\n".join(lines)).hexdigest()


def _changed(modules: dict[str, str], files: dict[str, str]) -> list[str]:
    """Name what differs. The files lie relative to the first module, and need not be installed with it."""
    changed, folder = [], None
    for module, digest in modules.items():
        spec = _locate(module)
        if spec is None or not spec.has_location:
            changed.append(module + " (not found)")
        elif _digest(spec.loader.get_data(spec.origin)) != digest:
            changed.append(spec.origin)
        elif folder is None:
            folder = _os.path.dirname(_os.path.realpath(spec.origin))
    for name, digest in files.items() if folder else ():
        path = _os.path.normpath(_os.path.join(folder or "", name))
        if _os.path.isfile(path):
            with open(path, "rb") as file:
                changed += [path] if _digest(file.read()) != digest else []
    return changed


def _stale(changed: list[str]) -> GuardError:
    names = ", ".join(changed)
    return SourceChangedError(f"{names} changed after {__name__} was written; run `asbefore guard` again")
