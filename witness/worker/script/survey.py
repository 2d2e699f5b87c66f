"""Learn from the imported revision how to call the target, and with what."""

import ast
import builtins
import collections.abc
import enum
import inspect
import re
import sys
import types
from typing import Any

from . import annotations, attributes, domain, libraries, likely, nodes, regexes, shared, upgrades
from .annotations import Type
from .catalog import Catalog, Function, Index, Place, codes
from .effects import Refused
from .extraction import Extraction
from .nodes import Node, Unliftable
from .target import Target, is_lazy, is_private

Json = dict[str, Any]

MOST_METHODS = 20
MOST_ATTRIBUTES = 8
MOST_ENTRIES = 8
LOOKS_LIKE_A_PATTERN = re.compile(r"\\[dswDSW]|\[.+\][+*{?]|^\^|\(\?|\.[*+]")
NEED_ARGUMENTS = ("UnicodeDecode", "UnicodeEncode", "UnicodeTranslate", "ExceptionGroup")
OPERATORS = ("__setitem__", "__delitem__", "__enter__", "__next__", "__call__", "__iadd__")


def parse(target: Target, sources: dict[str, str]) -> Json:
    """Lift the solver's expressions. One that does not parse is left out."""
    args = {}
    for name, source in sources.items():
        try:
            args[name] = nodes.of_syntax(ast.parse(source, mode="eval").body, nodes.in_module(target.module))
        except (SyntaxError, ValueError, Unliftable):
            continue
    return {"status": "returned", "args": args}


def hide_proxies(modules: list[types.ModuleType]) -> None:
    """Replace each global that raises when inspected, such as Django's settings. No candidate runs here."""
    for module in modules:
        scope = vars(module)
        for name, held in list(scope.items()):
            try:
                value = getattr(module, name) if is_lazy(held) else held
                isinstance(value, type)
                hasattr(value, "__wrapped__")
            except (Exception, Refused):
                scope[name] = object()


class Survey:
    def __init__(self, target: Target, catalog: Catalog, request: Json) -> None:
        self.target, self.catalog, self.request = target, catalog, request
        self.modules = catalog.modules
        self.index = Index(target, catalog, request)
        self.topics = libraries.topics(self.index)
        self.shared = shared.globals_of(self.index)
        self.classes: list[type] = []  # those that some type mentions
        self.wanted: dict[Place, None] = {}  # the functions whose likely types Go has yet to send
        for params in request["params"] or []:
            sent = params["types"].items()
            completed = {name: likely.alternatives(wanted, catalog)[0] for name, wanted in sent}
            catalog.likely_params[params["of"]["path"], params["of"]["line"]] = completed

    def json(self) -> Json:
        target, index = self.target, self.index
        signature, value = self._target()
        constructors = [f for f in index.functions.values() if f.name == "__init__" and f.owner in self.classes[:6]]
        built_from = [constant for function in constructors for constant in self._constants(function)]
        behind = [value for f in upgrades.functions_behind(target, index.callees) for value in self._constants(f)]
        entries = self._entries()
        setters = [self._function(f) for f in shared.setters(index, self.shared)]
        settings = self._settings()
        self.classes += [cls for cls in self._made() if cls not in self.classes]
        described: Json = {}
        for cls in self.classes:  # describing one may add others
            if target.owns(cls) and len(described) < self.request["classes"] and (name := nodes.reference(cls)):
                described[name] = self._class(cls)
        if self.wanted:
            return {"status": "returned", "wanted": [{"path": path, "line": line} for path, line in self.wanted]}
        tested = [cls for name in self.request["tested"] or [] for cls in likely.classes_named(name)]
        extraction = Extraction(target, index, value, self.classes[:8])
        extraction.run(self.request["examples"] or [])
        return {
            "status": "returned",
            "names": {name: nodes.reference(value) or "" for name, value in vars(target.module).items()},
            "django": "django.conf" in sys.modules,
            "target": signature,
            "exposed": self._is_exposed(),
            "classMissing": bool(target.member) and self._find(target.member.rpartition(".")[0]) is None,
            "entries": list(filter(None, entries)),
            "setters": list(filter(None, setters)),
            "settings": list(filter(None, settings)),
            "shared": [
                f"{m.__name__}:{n}" for m, names in self.shared.items() if m is not target.module for n in names
            ],
            "topics": self.topics,
            "syntax": libraries.syntax_named(index) if "python" in self.topics else [],
            "classes": described,
            "reach": [self._extent(function) for function in index.callees],
            "tested": [nodes.reference(cls) or "" for cls in tested],
            "errors": _errors(index.callees[:5]),
            "environ": self._environ(),
            "constants": [_lifted(self._constants(function)) for function in index.callees],
            "bounds": _lifted(self._bounds()),
            "literals": _lifted([*extraction.literals, *built_from, *behind]),
            **{kind: list(found.values()) for kind, found in extraction.found.items()},
        }

    def _find(self, qualname: str) -> Any:
        try:
            return nodes.resolve(f"{self.target.module.__name__}:{qualname}")
        except (AttributeError, ModuleNotFoundError):
            return None

    def _is_exposed(self) -> bool:
        """Say whether a public module has a public name for the target, or for the class of a public method."""
        first, *rest = (self.target.member or self.target.qualname).split(".")
        top = self._find(first)
        if top is None or any(is_private(name) or name == "<locals>" for name in rest):
            return False
        public = [vars(m) for m in self.modules if not any(map(is_private, m.__name__.split(".")))]
        return any(
            value is top and (name in scope["__all__"] if _lists_names(scope) else not is_private(name))
            for scope in public
            for name, value in scope.items()
        )

    def _target(self) -> tuple[Json | None, Any]:
        """Describe the target, or for a nested function the outermost one, and return it as callers see it."""
        *path, name = (self.target.member or self.target.qualname).partition(".<locals>")[0].split(".")
        reference = f"{self.target.module.__name__}:{'.'.join(path)}"
        holder = self._find(".".join(path))
        if path and name.startswith("__") and not name.endswith("__"):
            name = f"_{path[-1].lstrip('_')}{name}"
        value = inspect.getattr_static(holder, name, None) if holder is not None else None
        if value is None and self.target.member and isinstance(holder, type):
            value = _absent
        elif value is None:
            return None, None
        plain = self.index.subject.function if self.index.subject else value
        exact = domain.declared(self.target) if "<locals>" not in self.target.qualname else None
        if not path:
            return self._signature(nodes.node("name", reference + name), plain, 0, exact), value
        attribute = nodes.node("code", f"{nodes.HOLE}.{name}", [nodes.node("name", reference)])
        if not isinstance(holder, type):  # the name of the class now means its one instance
            found = self._signature(attribute, plain, 1, exact) if isinstance(value, types.FunctionType) else None
            return found, value
        if name in ("__init__", "__new__", "__post_init__"):
            self.classes.append(holder)
            callee = nodes.node("name", reference)
            if name == "__post_init__" or self.target.member and not self.index.subject:
                return self._constructor(callee, holder), holder
            return self._signature(callee, plain, 1, exact), holder
        if isinstance(value, (classmethod, staticmethod)):
            return self._signature(attribute, plain, int(isinstance(value, classmethod)), exact), value.__func__
        found = self._signature(None, plain, 1, exact)
        if not found and self.target.member:  # inherited from C, or data
            found = self._signature(None, _absent, 1)
        if found:
            style = self.target.accessor or ("" if callable(value) else "getter")
            found |= {"attribute": name, "style": style, "receiver": self._receiver(holder, name).json(self.classes)}
        return found, value

    def _receiver(self, cls: type, name: str) -> Type:
        subclasses = [subclass for subclass in self.index.classes if subclass is not cls and cls in subclass.__mro__]
        subclasses = [subclass for subclass in subclasses if _definer(subclass, name) is _definer(cls, name)]
        return Type(
            "union", Type("class", cls=cls).weighing(4), *(Type("class", cls=subclass) for subclass in subclasses[:4])
        )

    def _signature(
        self, callee: Node | None, function: Any, skip: int, exact: dict[str, Type] | None = None
    ) -> Json | None:
        found = domain.signature_of(function) if callable(function) else None
        if found is None:
            return None
        signature, declared = found[0], found[1] if exact is None else exact
        params = []
        for parameter in list(signature.parameters.values())[skip:]:
            wanted = declared.get(parameter.name)
            if wanted is None or wanted.kind == "any":
                wanted = self._guess(self._likely(function, parameter.name), parameter.default)
            elif _is_untyped_mapping(wanted):  # the code says which keys it must have
                records = [t for t in self._likely(function, parameter.name).args if t.kind == "record"]
                wanted = Type("union", wanted, *records) if records else wanted
            params.append(
                {
                    "name": parameter.name,
                    "kind": parameter.kind.name.lower(),
                    "optional": parameter.default is not parameter.empty,
                    "flipped": str(not parameter.default) if type(parameter.default) is bool else "",
                    "type": libraries.with_arrays(wanted).json(self.classes),
                }
            )
        return {"callee": callee, "params": params, "async": inspect.iscoroutinefunction(function)}

    def _likely(self, function: Any, parameter: str) -> Type:
        """Return a parameter's likely type. If that is not known yet, note that the survey must be made again."""
        code = getattr(domain.body_of(function), "__code__", None)
        if not isinstance(code, types.CodeType) or code not in self.catalog.functions:
            return Type("guess")
        place = self.catalog.place_of(code)
        if place not in self.catalog.likely_params:
            self.wanted[place] = None
        found: Type = self.catalog.likely_params.get(place, {}).get(parameter, Type("guess"))
        return libraries.widened(found, self.catalog.functions[code], parameter, self.topics)

    def _guess(self, guess: Type, default: Any) -> Type:
        if default is None or default is inspect.Parameter.empty or callable(default):
            return guess
        return Type("guess", *guess.args, Type("union", annotations.read(type(default), "builtins")).weighing(6))

    def _function(self, function: Function) -> Json | None:
        """Describe a public function, constructor or method as a way to the target."""
        module = function.function.__globals__["__name__"]
        if function.owner is None:
            value = vars(sys.modules[module]).get(function.name)
            return self._signature(nodes.node("name", f"{module}:{function.name}"), value, 0)
        if not (name := nodes.reference(function.owner)):
            return None
        if function.name == "__init__":
            return self._signature(nodes.node("name", name), function.owner, 0)
        found = self._method(function.owner, function.name)
        return found and found | {"receiver": Type("class", cls=function.owner).json(self.classes)}

    def _entries(self) -> list[Json | None]:
        """Return the nearest public callers, and the outermost ones that take plain text."""
        public = [f for f in self.index.callers if f.name[:1] != "_" or f.name.endswith("__")]
        public = [f for f in public if f.name != "main"]
        textual = [f for f in public[MOST_ENTRIES // 2 :] if f.owner is None and _takes_text(f.function)]
        return [self._function(f) for f in (public[: MOST_ENTRIES // 2] + textual)[:MOST_ENTRIES]]

    def _settings(self) -> list[Json | None]:
        """Return what users can do to the public objects that the target finds in a module."""
        found: list[Json | None] = []
        for reference, cls in shared.public_objects(self.target, self.shared):
            methods = [self._method(cls, name) for name in vars(cls) if name[:1] != "_"][:4]
            for use in filter(None, methods + self._attributes(cls)):
                callee = nodes.node("code", f"{nodes.HOLE}.{use['attribute']}", [nodes.node("name", reference)])
                found.append(use | {"callee": callee})
        return found

    def _attributes(self, cls: type) -> list[Json | None]:
        """Return the assignments of public attributes, first of those that the target may read."""
        read = set[str]().union(*(f.names for f in self.index.callees))
        assignable = sorted(attributes.assignable(cls, self.target).items(), key=lambda item: item[0] not in read)
        found: list[Json | None] = []
        for name, (declared, constant, constructor, parameter) in assignable[:MOST_ATTRIBUTES]:
            wanted = declared or self._guess(self._likely(constructor, parameter), constant)
            value = {"name": name, "kind": "positional_only", "type": wanted.json(self.classes)}
            found.append({"attribute": name, "style": "setter", "params": [value]})
        return found

    def _made(self) -> list[type]:
        """Return the first classes of the project that the target names, and so may give an instance of."""
        named = (f.function.__globals__.get(name) for f in self.index.callees[:1] for name in sorted(f.names))
        classes = [cls for cls in named if isinstance(cls, type) and self.target.owns(cls)]
        return [cls for cls in classes if not issubclass(cls, (BaseException, enum.Enum))][:2]

    def _class(self, cls: type) -> Json:
        callee = nodes.named(cls)
        constructors: list[Json | None] = [] if inspect.isabstract(cls) else [self._constructor(callee, cls)]
        methods: list[Json | None] = []
        for name in sorted(dir(cls), key=lambda name: name not in vars(cls)):
            value = inspect.getattr_static(cls, name, None)
            if isinstance(value, classmethod) and name[:1] != "_" and self.target.owns(value.__func__):
                if _returns(value.__func__, cls, if_unannotated=True):
                    constructor = nodes.node("code", f"{nodes.HOLE}.{name}", [callee])
                    constructors.append(self._signature(constructor, value.__func__, 1))
            elif (name[:1] != "_" or name in OPERATORS) and len(methods) < MOST_METHODS and cls in self.classes[:6]:
                methods.append(self._method(cls, name))
        constructors += map(self._function, self._factories(cls)[:3])
        subclasses = [Type("class", cls=subclass) for subclass in self.index.classes if cls in subclass.__bases__][:6]
        ready = [name for name, value in vars(sys.modules[cls.__module__]).items() if type(value) is cls]
        return {
            "constructors": list(filter(None, constructors)),
            "methods": list(filter(None, methods)),
            "attributes": self._attributes(cls) if cls in self.classes[:6] else [],
            "subclasses": [subclass.json(self.classes) for subclass in subclasses],
            "examples": [nodes.node("name", f"{cls.__module__}:{name}") for name in ready[:8]],
        }

    def _factories(self, cls: type) -> list[Function]:
        """Return the public functions that give instances. For the target's class, if it is private, methods too."""
        found = [f for f in self.catalog.with_annotated_result if _returns(f.function, cls, if_unannotated=False)]
        if self.index.subject and self.index.subject.owner is cls and not self._is_exposed():
            public = [f for f in self.index.functions.values() if f.name[:1] != "_" and f.owner is not cls]
            builders = [f for f in public if any(f.function.__globals__.get(name) is cls for name in f.names)]
            found += sorted((f for f in builders if f not in found), key=lambda f: f.owner is not None)
        return found

    def _constructor(self, callee: Node, cls: type) -> Json:
        if found := self._signature(callee, cls, 0):
            return found
        base = next(base for base in cls.__mro__ if not self.target.owns(base))  # a builtin, which has no signature
        content = annotations.read(base, "builtins").json(self.classes)
        return {"callee": callee, "params": [{"name": "value", "kind": "positional_only", "type": content}]}

    def _method(self, cls: type, name: str) -> Json | None:
        value = inspect.getattr_static(cls, name, None)
        function, style = value, ""
        if isinstance(value, property):
            function, style = (value.fset, "setter") if value.fset else (value.fget, "getter")
        if not isinstance(function, types.FunctionType):
            return None
        found = self._signature(None, function, 1)
        return found and found | {"attribute": name, "style": style}

    def _extent(self, function: Function) -> Json:
        code = function.function.__code__
        lines = {line for inner in codes(code) for _, _, line in inner.co_lines() if line}
        return {
            "path": code.co_filename.removeprefix(self.target.project),
            "lines": sorted(lines - {code.co_firstlineno}),
        }

    def _constants(self, function: Function) -> list[Any]:
        found: list[Any] = []
        for value in self.index.constants(function):
            if isinstance(value, re.Pattern) or (isinstance(value, str) and LOOKS_LIKE_A_PATTERN.search(value)):
                found += regexes.samples(value, 24)
            else:
                found.append(value)
        return found

    def _bounds(self) -> list[Any]:
        """Return the constants of the target's contract, as if its clauses were a function of the module."""
        if not self.target.contracts:
            return []
        contract = self.target.contracts[0]
        texts = [f"_ = ({clause['python']}\n)" for clause in (contract["requires"] or []) + (contract["ensures"] or [])]
        if not texts:
            return []
        code = compile("\n".join(texts + (contract["specs"] or [])), "<contract>", "exec")
        names = frozenset(name for inner in codes(code) for name in inner.co_names)
        return self._constants(Function("", types.FunctionType(code, vars(self.target.module)), None, names))

    def _environ(self) -> list[str]:
        readers = [f for f in self.index.callees if f.names & {"environ", "getenv"}]
        texts = [value for function in readers for value in self.index.constants(function) if isinstance(value, str)]
        return [text for text in texts if re.fullmatch(r"[A-Z][A-Z0-9_]+|\w+_proxy", text)]


def _absent(self: object, *args: object) -> None:
    """Stands for a method that a class lacks, or whose signature is not known."""


def _is_untyped_mapping(wanted: Type) -> bool:
    mapping = wanted.cls in (dict, collections.abc.Mapping, collections.abc.MutableMapping)
    return mapping and all(arg.kind in ("str", "any") for arg in wanted.args)


def _definer(cls: type, name: str) -> type | None:
    return next((base for base in cls.__mro__ if name in vars(base)), None)


def _lists_names(scope: dict[str, Any]) -> bool:
    return isinstance(scope.get("__all__"), (list, tuple))


def _lifted(values: list[Any]) -> list[Node]:
    found = []
    for value in values:
        if type(value) in (int, float, str, bytes):
            try:
                found.append(nodes.of_value(value))
            except Unliftable:
                continue
    return found


def _errors(functions: list[Function]) -> list[str]:
    named = [vars(builtins).get(name) for function in functions for name in sorted(function.names)]
    classes = [cls for cls in named if isinstance(cls, type) and issubclass(cls, Exception)]
    kin = [other for cls in classes for other in (cls, cls.__bases__[0], *cls.__subclasses__()[:3])]
    plain = [cls for cls in kin if cls.__module__ == "builtins" and not cls.__name__.startswith(NEED_ARGUMENTS)]
    return [cls.__name__ for cls in dict.fromkeys(plain) if issubclass(cls, Exception)]


def _returns(function: Any, cls: type, if_unannotated: bool) -> bool:
    annotation = annotations.of_owner(function).get("return")
    return (
        if_unannotated
        if annotation is None
        else annotation is cls or str(annotation).strip("'\"") in (cls.__name__, "Self", "typing.Self")
    )


def _takes_text(function: types.FunctionType) -> bool:
    first = function.__code__.co_varnames[: function.__code__.co_argcount][:1]
    return bool(first) and annotations.of_owner(function).get(first[0], str) in (str, "str")
