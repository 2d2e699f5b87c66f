"""Flatten values to facts that two processes can compare.

A fact's key is CHANNEL, VIEW and REST, joined by tabs. VIEW is an expression that shows the fact, and VIEW + REST is
the path to it. Underscore-prefixed state goes to the channel "private", where VIEW is the object that holds it.
No method of the project is called, since it may itself have changed.
"""

import ast
import collections
import enum
import functools
import io
import itertools
import operator
import sys
import types
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from .target import Target

MOST_FACTS = 1500
MOST_DEPTH = 36
MOST_ITEMS = 200
MOST_TRAITS = 500

ATOMS = frozenset({type(None), bool, int, float, complex, str, bytes, range, type(...), type(NotImplemented)})
CONTAINERS = (list, dict, set, bytearray, collections.deque)
# Callables that only a call can tell apart.
ROUTINES = (
    *(types.FunctionType, types.BuiltinFunctionType, types.MethodType, functools.partial, type(functools.cache(id))),
    *(types.MethodDescriptorType, types.MethodWrapperType, types.WrapperDescriptorType),
    *(operator.attrgetter, operator.itemgetter, operator.methodcaller),
)
BASES = (
    *(collections.OrderedDict, dict, list, tuple, collections.deque, set, frozenset),
    *(str, bytes, bytearray, float, int, BaseException, io.BytesIO, io.StringIO),
)
HEAP = id(object())
MESSAGE_NAMES = frozenset({"message", "msg", "description", "reason"})


def atom(value: object) -> str:
    if type(value) is int and abs(value - HEAP) < HEAP >> 10 and value % 16 == 0:
        return "address"  # from id(), which no other process repeats
    try:
        return repr(value)
    except ValueError:  # an int of too many digits, or a container of one
        return hex(value) if isinstance(value, int) else f"huge {hash(tuple(value))}"  # type: ignore[arg-type]


def imported(reference: str) -> str:
    """Write MODULE:NAME, or MODULE: alone, within a view. The snippet that shows the fact will import it."""
    return f"\x01{reference}\x01"


def is_private(key: str) -> bool:
    return key.startswith("private\t")


def is_output(key: str) -> bool:
    return key.partition("\t")[0] in ("stdout", "stderr", "log", "warning", "frame")


class Traits:
    """What a walk needs to know of a class. Asking again for each instance would be most of a trial's cost."""

    def __init__(self, cls: Any, target: Target) -> None:
        self.cls = cls
        self.name: str = next(base.__qualname__ for base in cls.__mro__ if not base.__name__.startswith("_"))
        # Whether the attributes of an instance are the project's or the snippet's, and so worth reading.
        self.is_open = cls is types.SimpleNamespace or target.owns(cls)
        # An object that hashes by value is taken to be immutable.
        self.mutable = cls.__hash__ is None or (cls.__hash__ is object.__hash__ and self.is_open)
        self.is_named = issubclass(cls, (enum.Enum, type, types.ModuleType, *ROUTINES))
        if self.is_open and cls.__bases__ == (object,) and _is_nameless(cls):  # a closure, written as a class
            self.is_named |= [name for name, member in vars(cls).items() if _is_offered(name, member)] == ["__call__"]
        self.is_iterator = issubclass(cls, Iterator) and not issubclass(cls, io.IOBase)
        self.base: Any = next((base for base in BASES if issubclass(cls, base)), None)
        self.slots = [
            (name, slot)
            for base in cls.__mro__
            if "__slots__" in vars(base)
            for name, slot in vars(base).items()
            if isinstance(slot, types.MemberDescriptorType)
        ]

    def attributes(self, value: object) -> dict[str, Any]:
        try:
            found = dict(object.__getattribute__(value, "__dict__")) if self.cls.__dictoffset__ else {}
        except (AttributeError, TypeError):
            found = {}
        for name, slot in self.slots:
            try:
                found[name] = slot.__get__(value)
            except AttributeError:
                pass  # the slot is empty
        return {name: item for name, item in found.items() if isinstance(name, str) and name.isidentifier()}


_traits: dict[int, Traits] = {}  # by the class's id, since a metaclass may redefine equality


def traits_of(cls: type, target: Target) -> Traits:
    if id(cls) not in _traits:
        if len(_traits) > MOST_TRAITS:
            _traits.clear()
        _traits[id(cls)] = Traits(cls, target)
    return _traits[id(cls)]


class Facts:
    def __init__(self, target: Target, owners: dict[int, tuple[str, bool]] | None = None) -> None:
        self.target = target
        self.found: dict[str, str] = {}
        self.owners = dict(owners or {})  # the first path to each mutable object, and whether it is private
        self.iterators: list[tuple[str, str, Iterator[object]]] = []
        self.seen: set[int] = set()
        self.room = 0
        self.met_wrong_type = False  # an iterator died of a TypeError or an AttributeError

    def add(self, channel: str, view: str, value: object) -> None:
        self.seen, self.room = set(), MOST_FACTS
        self._walk(value, channel, view, "", 0)

    def add_class_data(self, view: str, value: object) -> None:
        """Add the public constants of a class that callers know only by its instances."""
        traits = traits_of(type(value), self.target)
        if traits.is_open and not traits.is_named and _is_nameless(traits.cls):
            bases = filter(self.target.owns, reversed(traits.cls.__mro__))
            data = {name: item for base in bases for name, item in vars(base).items() if name[:1] != "_"}
            for name in data.keys() - traits.attributes(value).keys():
                if type(data[name]) in ATOMS or type(data[name]) in (*CONTAINERS, tuple, frozenset):
                    self.found[f"value\t{view}.{name}\t of its class"] = self._summary(data[name], 0)

    def add_error(self, error: BaseException, explicit: bool) -> None:
        """Add what a raise shows. The arguments of an error that the interpreter made are all message."""
        self.found["raises\t\t"] = type(error).__qualname__
        if self.target.owns(type(error)):
            self.found["bases\t\t"] = " ".join(cls.__name__ for cls in type(error).__mro__ if cls.__name__[:1] != "_")
        if explicit or isinstance(error, (SystemExit, StopIteration)):
            self.seen, self.room = set(), MOST_FACTS
            self._error(error, "error", "$error", 0)

    def drain(self, traced: Callable[[Callable[[], None]], None]) -> None:
        """Add what the iterators found so far go on to yield. This changes them, so it comes last."""
        for channel, path, iterator in self.iterators[:8]:
            items: list[object] = []
            try:
                traced(lambda: items.extend(itertools.islice(iterator, MOST_ITEMS)))  # noqa: B023
            except Exception as error:
                self.found[f"{channel}\tlist({path})\t raises"] = type(error).__qualname__
                self.met_wrong_type |= isinstance(error, (TypeError, AttributeError))
            view = f"list({path})" if len(items) < MOST_ITEMS else f"[item for _, item in zip(range(200), {path})]"
            self.add(channel, view, items)

    def _walk(self, value: Any, channel: str, view: str, rest: str, depth: int) -> None:
        cls, key = type(value), f"{channel}\t{view}\t{rest}"
        self.room -= 1
        if cls in ATOMS:
            self.found[key] = atom(value)
        elif self.room < 0 or depth > MOST_DEPTH:
            return
        elif (traits := traits_of(cls, self.target)).is_named:
            self.found[key] = _name(value)
            if cls is types.MethodType and channel == "private" and id(value.__self__) in self.owners:
                self.found[f"{key}.__self__"] = self.owners[id(value.__self__)][0]
        elif issubclass(cls, ast.AST) and channel != "private":
            self.found[f"{channel}\t{imported('ast:dump')}({view}{rest})\t"] = _dump(value)
        elif traits.base is tuple and not traits.mutable or self._first_visit(value, traits, channel, view + rest):
            self.found[key] = self._contents(value, traits, channel, view, rest, depth + 1)

    def _first_visit(self, value: Any, traits: Traits, channel: str, path: str) -> bool:
        """Note which objects are shared."""
        if not traits.mutable:
            if traits.base in (frozenset, str):
                return True
        else:
            first, hidden = self.owners.setdefault(id(value), (path, channel == "private"))
            if first != path and not hidden and channel != "private":
                self.found[f"shared\t{path} is {first}\t"] = "True"
            elif first != path:
                self.found[f"private\t\t{path} is {first}"] = "True"
                if channel != "private":
                    self.owners[id(value)] = (path, False)
        if id(value) in self.seen and not isinstance(value, CONTAINERS):
            return False
        self.seen.add(id(value))
        return True

    def _contents(self, value: Any, traits: Traits, channel: str, view: str, rest: str, depth: int) -> str:
        cls, path = traits.cls, view + rest
        if cls is list or cls is tuple:
            return traits.name + self._items(value, channel, view, rest, depth)
        if cls is dict:
            return "dict" + self._mapping(value, channel, view, rest, depth)
        if traits.is_open and channel != "private":
            self._attributes(traits.attributes(value), channel, path, depth)
        elif traits.is_open:
            for name, item in sorted(traits.attributes(value).items()):
                self._walk(item, channel, view, f"{rest}.{name}", depth)
        if traits.base is BaseException:
            self._error(value, channel, path, depth)
        elif traits.base in (io.BytesIO, io.StringIO):
            self._stream(value, channel, path)
        elif traits.is_iterator:
            if not traits.is_open or (path == "$result" and self.target.qualname.rpartition(".")[2] != "__init__"):
                if channel != "private" and self.owners.get(id(value), (path,))[0] == path:
                    self.iterators.append((channel, path, value))
                return "an iterator"
        return traits.name + self._builtin_part(value, traits, channel, view, rest, depth)

    def _builtin_part(self, value: Any, traits: Traits, channel: str, view: str, rest: str, depth: int) -> str:
        base = traits.base
        if base in (collections.OrderedDict, dict):
            return self._mapping(dict(base.items(value)), channel, view, rest, depth)
        if base in (list, tuple, collections.deque):
            return self._items(list(base.__iter__(value)), channel, view, rest, depth)
        if base in (set, frozenset):
            return str(sorted(self._summary(item, depth) for item in base.__iter__(value)))
        if base in (str, bytes, bytearray, float, int):
            return str(base.__repr__(value))
        if traits.is_open or base is BaseException or traits.cls.__repr__ is object.__repr__:
            return ""
        try:
            return repr(value)
        except Exception:
            return ""

    def _items(self, items: Any, channel: str, view: str, rest: str, depth: int) -> str:
        if ATOMS.issuperset(map(type, items)):
            return atom(items)
        for index, item in enumerate(items[:MOST_ITEMS]):
            self._walk(item, channel, view, f"{rest}[{index}]", depth)
        return f" of {len(items)}"

    def _mapping(self, items: dict[Any, Any], channel: str, view: str, rest: str, depth: int) -> str:
        keys = [self._summary(key, depth) for key in items]
        for key, item in zip(keys[:MOST_ITEMS], items.values(), strict=False):
            self._walk(item, channel, view, f"{rest}[{key}]", depth)
        return str(keys)

    def _summary(self, value: object, depth: int) -> str:
        if type(value) in ATOMS:
            return atom(value)
        inner = Facts(self.target)
        inner.room = 50
        inner._walk(value, "value", "", "", depth + MOST_DEPTH // 3)
        # An empty private field, such as a cache that only one version has, does not make it another member.
        return str([text for key, text in inner.found.items() if text != "None" or not is_private(key)])

    def _attributes(self, named: dict[str, Any], channel: str, path: str, depth: int) -> None:
        for name in sorted(named, key=lambda name: (name[:1] == "_", name)):
            if name[:1] == "_":
                self._walk(named[name], "private", path, f".{name}", depth)
            else:
                self._walk(named[name], channel, f"{path}.{name}", "", depth)

    def _error(self, error: BaseException, channel: str, path: str, depth: int) -> None:
        texts = [arg for arg in error.args if isinstance(arg, str)]
        for index, arg in enumerate(error.args):
            if not isinstance(arg, (str, BaseException)):
                self._walk(arg, channel, f"{path}.args[{index}]", "", depth)
        if path == "$error":
            held = traits_of(type(error), self.target).attributes(error)
            named = {name: item for name, item in held.items() if not _is_message(name, item, texts)}
            self._attributes(named, channel, path, depth)

    def _stream(self, stream: io.BytesIO | io.StringIO, channel: str, path: str) -> None:
        self.found[f"{channel}\t{path}.closed\t"] = str(stream.closed)
        if not stream.closed:
            base: Any = io.BytesIO if isinstance(stream, io.BytesIO) else io.StringIO
            self.found[f"{channel}\t{path}.getvalue()\t"] = repr(base.getvalue(stream))
            self.found[f"{channel}\t{path}.tell()\t"] = repr(base.tell(stream))


def _name(value: Any) -> str:
    if isinstance(value, enum.Enum):
        return f"{type(value).__qualname__}.{value._name_}"
    return f"the {value.__name__}" if isinstance(value, (type, types.ModuleType)) else "a function"


def _dump(tree: ast.AST) -> str:
    try:
        return ast.dump(tree)
    except Exception:  # it holds an object whose repr raises, or is too deep
        return type(tree).__name__


def _is_nameless(cls: type) -> bool:
    return cls.__name__.startswith("_") or "<locals>" in cls.__qualname__


def _is_offered(name: str, member: object) -> bool:
    return name[:1] != "_" or callable(member) and name.endswith("__") and name not in ("__init__", "__repr__")


def _is_message(name: str, value: object, texts: Iterable[str]) -> bool:
    if isinstance(value, BaseException) or name.startswith("__"):
        return True  # a cause, or notes
    return isinstance(value, str) and (name in MESSAGE_NAMES or (" " in value and value in texts))


def shape(value: Any) -> str:
    """Say how a caller would go on to use a result, or "" if it is only looked at.

    It asks about the real class, since isinstance reads __class__, which a proxy may compute.
    """
    cls = type(value)
    if cls in (list, tuple, dict):
        items = value.values() if cls is dict else value
        if items and all(issubclass(type(item), ROUTINES) for item in items):
            return "callable-values" if cls is dict else "callable-items"
    if cls in ATOMS or cls.__module__ == "builtins" and issubclass(cls, (*CONTAINERS, tuple, type)):
        return ""
    abc = sys.modules["collections.abc"]
    kinds = {
        "generator": abc.Generator,
        "awaitable": abc.Awaitable,
        "async-iterator": abc.AsyncIterator,
        "iterator": abc.Iterator,
    }
    for name, kind in kinds.items():
        if issubclass(cls, kind):
            return name
    special = {"__enter__": "manager", "__aenter__": "async-manager", "__call__": "callable"}
    return next((name for method, name in special.items() if hasattr(cls, method)), "")
