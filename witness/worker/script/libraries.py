"""Notice which libraries some code uses, and offer their objects as inputs. None is imported for our sake."""

import ast
import re
import sys
import types
from collections.abc import Iterable
from typing import Any

from .annotations import Type
from .catalog import Function, Index

REFLECTION = frozenset({"get_type_hints", "get_annotations", "__annotations__", "__dataclass_fields__"})
PARSERS = frozenset({"ast", "tokenize", "lib2to3", "libcst", "parso", "typed_ast"})
KEYWORDS = frozenset({"def", "lambda", "elif", "async", "await", "import", "yield", "nonlocal"})
SPLITTING = frozenset({"split", "rsplit", "partition", "rpartition", "groups", "group", "findall"})
TREE = re.compile(r"(^|_)(tree|node|module|expr|stmt)$")
WEIGHT = 8  # of an array or a tree among the alternatives of a guess


def _packages(values: Iterable[Any]) -> set[str]:
    """Return the top-level packages that some modules, classes, functions and objects come from."""
    found = set()
    for value in values:
        if isinstance(value, types.ModuleType):
            found.add(value.__name__)
        else:
            found.add(str((value if isinstance(value, (type, types.FunctionType)) else type(value)).__module__))
    return {name.partition(".")[0].lstrip("_") for name in found}


def topics(index: Index) -> list[str]:
    """Return what the target's reach deals with. Package snippet, in Go, defines the topics."""
    reach = index.callees
    names = set[str]().union(*(f.names for f in reach))
    used = _packages(f.function.__globals__.get(name) for f in reach for name in f.names)
    used |= _packages(base for f in reach[:1] if f.owner for base in f.owner.__mro__)
    home = vars(index.target.module)
    near = set[str]().union(*(f.names for f in index.functions.values() if f.function.__globals__ is home))
    keywords = KEYWORDS.intersection(c for f in reach[:10] for c in index.constants(f) if isinstance(c, str))
    applies = {
        "classes": "dataclasses" in used or names & REFLECTION,
        "json": "json" in used,
        "numbers": names & {"int", "float", "isdigit"} and names & SPLITTING,
        "numpy": "numpy" in used,
        "pandas": "pandas" in used,
        "python": used & PARSERS or len(keywords) > 2,
        "tasks": "contextvars" in used | _packages(home.values()) or "current_task" in names | near,
    }
    return [topic for topic, found in applies.items() if found]


def syntax_named(index: Index) -> list[str]:
    """Return the classes of the module ast that the target's reach names, or that its class has visitors for."""
    names = [name for f in index.callees for name in sorted(f.names)]
    names += [name.removeprefix("visit_") for f in index.callees[:1] for name in [f.name] * 3 + dir(f.owner)]
    return [name for name in names if name[:1].isupper() and hasattr(ast, name)][:40]


def _loaded(module: str, *names: str) -> list[type]:
    found = (getattr(sys.modules.get(module), name, None) for name in names)
    return [cls for cls in found if isinstance(cls, type)]


def _tables() -> list[type]:
    return _loaded("numpy", "ndarray") + _loaded("pandas", "DataFrame", "Series")


def _nodes_with(names: list[str]) -> list[type]:
    if not names:
        return [ast.AST]
    kinds = [cls for base in (ast.mod, ast.stmt, ast.expr) for cls in base.__subclasses__()]
    kinds += [ast.arguments, ast.arg, ast.keyword, ast.alias, ast.ExceptHandler, ast.comprehension]
    return [cls for cls in kinds if set(names) <= {*cls._fields, *cls._attributes}][:4]


def widened(guess: Type, function: Function, parameter: str, topics: list[str]) -> Type:
    """Add arrays, tables, syntax trees and classes to the guess for an untyped parameter."""
    fake = next((option for option in guess.args if option.kind == "fake"), None)
    attributes, kinds = fake.values if fake else [], {option.kind for option in guess.args}
    classes = [cls for cls in _tables() if fake and all(hasattr(cls, name) for name in attributes)][:2]
    if not fake and "numpy" in topics and (not kinds or kinds & {"int", "float", "list"}):
        classes += _loaded("numpy", "ndarray")
    if "pandas" in topics and ("record" in kinds or not fake and (not kinds or "list" in kinds)):
        classes += _loaded("pandas", "DataFrame", *([] if "record" in kinds else ["Series"]))
    if "python" in topics and TREE.search(parameter):
        classes += _loaded("ast", function.name.removeprefix("visit_")) or _nodes_with(attributes)
    elif "python" in topics and fake:
        classes += _nodes_with(attributes)
    if "classes" in topics and "callable" in kinds and not any(option.cls is type for option in guess.args):
        classes.append(type)
    if not classes:
        return guess
    weight = 1.5 * fake.weight if fake else WEIGHT
    real = [Type("class", cls=cls).weighing(weight / rank) for rank, cls in enumerate(dict.fromkeys(classes), 1)]
    is_meant = {"numpy", "pandas", "python"}.intersection(topics)  # so no imitation of one is needed
    return Type("guess", *(option for option in guess.args if option is not fake or not is_meant), *real)


def with_arrays(declared: Type) -> Type:
    """Add real arrays to a union, such as ArrayLike, that takes any object with __array__."""
    if declared.kind == "union" and any(option.values == ["__array__"] for option in declared.args):
        arrays = (Type("class", cls=cls).weighing(WEIGHT) for cls in _loaded("numpy", "ndarray"))
        return Type("union", *declared.args, *arrays)
    return declared
