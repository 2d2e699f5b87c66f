"""The callable that a search is about, and the project around it."""

import ast
import collections
import functools
import os
import re
import sys
import tokenize
from collections.abc import Iterator
from types import CodeType, ModuleType
from typing import Any

from .parsing import parse

Definition = ast.FunctionDef | ast.AsyncFunctionDef

SNIPPET = "<witness>"  # the file name of a candidate's code
ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+|0x[57afAF][0-9a-fA-F]{11}\b")


class Target:
    def __init__(self, module: ModuleType, project: str, wanted: dict[str, Any]) -> None:
        self.module = module
        self.project = project + os.sep
        self.copies = os.path.dirname(project)  # named after the revision, where no sandbox hides that
        self.scratch = os.getcwd()
        self.file = self.project + wanted["path"]
        self.qualname: str = wanted["qualname"]
        self.member: str = wanted["member"]  # how snippets name it, if a class inherits it or lacks it
        self.home: str = wanted["home"] or module.__name__  # the module of its def
        self.edited: list[int] = wanted["edited"] or []
        self.accessor: str = wanted["accessor"]  # "setter", "deleter" or ""
        self.first_line: int = wanted["firstLine"]  # of the decorators
        self.line: int = wanted["line"]
        self.types: dict[str, str] = wanted["types"] or {}  # assumed annotations, by parameter
        self.conditions: list[str] = wanted["conditions"] or []
        self.contracts: list[dict[str, Any]] = wanted["contracts"] or []  # the target's first
        self.role: str = wanted["role"]  # of the contracts in a comparison: "admits" or "refuses"
        self.width: int = wanted["width"] or 0  # of the word that ints must fit, if any
        self.measured: list[str] = wanted["measured"] or []  # the modules whose ints must
        self.has_stand_ins: bool = wanted["standIns"]
        self.watched: list[str] = wanted.get("watched") or []  # other modules' globals, as MODULE:NAME
        self.followed = frozenset[str](wanted.get("followed") or ())  # modules outside the project that differ

    @classmethod
    def of_project(cls, module: ModuleType, project: str, scratch: str) -> "Target":
        """Return one that knows the project, and is about no callable."""
        target = cls(module, project, collections.defaultdict(str))
        target.scratch, target.first_line, target.line = scratch, 0, 0
        return target

    def is_target(self, code: CodeType) -> bool:
        return (
            self.first_line <= code.co_firstlineno <= self.line
            and code.co_qualname == self.qualname
            and code.co_filename == self.file
        )

    def owns(self, value: object) -> bool:
        """Say whether a class or function was defined by the project."""
        return self.owns_module(sys.modules.get(str(getattr(value, "__module__", None))))

    def owns_module(self, module: object) -> bool:
        return module is self.module or str(getattr(module, "__dict__", {}).get("__file__")).startswith(self.project)

    def modules(self) -> list[ModuleType]:
        """Return the project's modules that are loaded, the callable's own first."""
        others = [module for module in list(sys.modules.values()) if self.owns_module(module)]
        return list(dict.fromkeys([self.module, *others]))

    def clean(self, text: str) -> str:
        """Erase what differs between any two processes."""
        if "0x" in text:
            text = ADDRESS.sub("", text)
        if self.copies not in text and self.scratch not in text:
            return text
        return text.replace(self.project, "").replace(self.scratch, "").replace(self.copies, "")

    @functools.cached_property
    def definition(self) -> Definition | None:
        return next((node for node in definitions(self.file) if node.lineno == self.line), None)


@functools.cache
def parsed(file: str) -> ast.Module:
    try:
        with tokenize.open(file) as source:
            return parse(source.read())
    except (OSError, SyntaxError, ValueError, RecursionError):
        return ast.Module([], [])


@functools.cache
def definitions(file: str) -> list[Definition]:
    return list(_definitions(parsed(file)))


def _definitions(node: ast.AST) -> Iterator[Definition]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, Definition):
            yield child
        if not isinstance(child, ast.expr):
            yield from _definitions(child)


@functools.cache
def lines_of(file: str) -> list[str]:
    try:
        with tokenize.open(file) as source:
            return source.readlines()
    except (OSError, SyntaxError, ValueError):
        return []


def definition_of(code: CodeType) -> Definition | None:
    last = max((end for _, end, _, _ in code.co_positions() if end), default=0)
    return _definition_at(code.co_filename, code.co_firstlineno, last)


@functools.cache
def _definition_at(file: str, first: int, last: int) -> Definition | None:
    """Parse only the lines that hold a function's code, if they make a def, since its file may be long."""
    text = "".join(lines_of(file)[first - 1 : last])
    try:
        above = "\n" * (first - 2) + "if 1:\n" if text[:1].isspace() else "\n" * (first - 1)
        found = list(_definitions(parse(above + text)))
    except (SyntaxError, ValueError, RecursionError):
        found = definitions(file)
    starts = ((min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)]), node) for node in found)
    return next((node for start, node in starts if start == first), None)


def parameters(node: Definition) -> list[ast.arg]:
    args = node.args
    return [arg for arg in (*args.posonlyargs, *args.args, args.vararg, *args.kwonlyargs, args.kwarg) if arg]


def mentions(tree: ast.AST, name: str) -> bool:
    """Say whether some code has a variable or an attribute of that name."""
    return any(name in (getattr(node, "id", None), getattr(node, "attr", None)) for node in ast.walk(tree))


def is_private(name: str) -> bool:
    return name.startswith("_") and not name.endswith("__")


def is_lazy(value: object) -> bool:
    """Say whether a global is a lazy import of Python 3.15 that has not run yet."""
    return type(value).__name__ == "lazy_import" and type(value).__module__ == "builtins"
