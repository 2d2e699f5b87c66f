"""Guess the types of unannotated parameters from what the code does with them."""

import ast
import collections
import collections.abc
import datetime
import io
import pathlib
import re
import types
import typing
from typing import Any

from . import annotations, domain
from .aim import Definition, definition_of, parameters
from .annotations import Type
from .reach import Function, Index

MOST_DEPTH = 4
MOST_CALL_DEPTH = 3

FAMILIAR: list[type] = [str, list, dict, bytes, set, int, float, io.BytesIO, io.StringIO]
FAMILIAR += [datetime.datetime, datetime.date, datetime.timedelta, re.Pattern, re.Match, pathlib.Path]
# Methods that mean a real mapping or text. An invented object would have only those that the code happens to call.
OF_BUILTINS = frozenset("keys values items strip lstrip rstrip lower upper casefold startswith endswith".split())
# What is likely to be passed to a library function.
TAKES: dict[str, tuple[type, ...]] = {
    **dict.fromkeys("range chr hex bin divmod pow".split(), (int,)),
    **dict.fromkeys("abs round floor ceil sqrt log isnan isinf".split(), (int, float)),
    **dict.fromkeys("int float".split(), (str, int, float)),
    **dict.fromkeys("ord match search fullmatch sub split findall startswith endswith replace".split(), (str,)),
    **dict.fromkeys("open exists isfile isdir Path remove".split(), (pathlib.PurePath,)),
    **dict.fromkeys("unpack unpack_from b64encode bytes bytearray".split(), (bytes,)),
    "len": (str, list),
    "dict": (dict,),
}
TAKES_ITEMS: dict[str, tuple[type, ...]] = {"join": (str,), "sum": (int, float)}
ITERATES = frozenset("list tuple set frozenset sorted reversed iter sum any all join extend min max next".split())
NAMED: list[tuple[str, tuple[type, ...]]] = [
    (r"^(n|i|j|k)$|count|size|width|height|len|index|limit|num_|offset|depth", (int,)),
    (r"^s$|name|text|string|url|word|line$|prefix|suffix|key$|sep", (str,)),
    (r"^(f|fp|fd)$|file$|fileobj|file_obj|stream", (io.BytesIO, io.StringIO)),
    (r"path|filename", (pathlib.PurePath,)),
    (r"^(is|has|use|allow)_", (bool,)),
    (r"date|time|when", (datetime.datetime, datetime.date)),
]


class Use:
    """All that is done with one value."""

    def __init__(self) -> None:
        self.votes: collections.Counter[type] = collections.Counter()
        self.constants: list[Any] = []
        self.annotated: list[Type] = []  # from the parameters that it is passed to
        # What comes of it: ".name", "()" for a call, "await", "[]" for any item, [key], or (index, size) of a tuple.
        self.parts: dict[Any, Use] = {}
        self.stored: set[str] = set()

    def part(self, key: Any) -> "Use":
        return self.parts.setdefault(key, Use())


class Reader(ast.NodeVisitor):
    """Follows values through one function. Visiting an expression gives its Use."""

    def __init__(self, index: Index, function: Function, known: dict[str, Use], depth: int) -> None:
        self.index, self.function, self.known, self.depth = index, function, known, depth

    def use(self, node: ast.AST) -> Use:
        return self.visit(node) or Use()

    def bind(self, target: ast.AST | None, use: Use) -> None:
        match target:
            case ast.Name(name):
                self.known[name] = use
            case ast.Tuple(items) | ast.List(items):
                for position, item in enumerate(items):
                    self.bind(item, use.part((position, len(items))))
            case ast.Attribute(ast.Name("self"), name) if "self" in self.known:
                self.known["self"].parts.setdefault(f".{name}", use)
            case ast.Attribute(base, name):
                self.use(base).stored.add(name)
            case ast.Subscript():
                self.use(target)

    def visit_Name(self, node: ast.Name) -> Use | None:
        return self.known.get(node.id)

    def visit_Attribute(self, node: ast.Attribute) -> Use:
        return self.use(node.value).part(f".{node.attr}")

    def visit_Await(self, node: ast.Await) -> Use:
        return self.use(node.value).part("await")

    def visit_Assign(self, node: ast.Assign) -> None:
        use = self.use(node.value)
        for target in node.targets:
            self.bind(target, use)

    def visit_NamedExpr(self, node: ast.NamedExpr) -> Use:
        self.bind(node.target, self.use(node.value))
        return self.known[node.target.id]

    def visit_IfExp(self, node: ast.IfExp) -> Use:
        self.use(node.test)
        body, orelse = self.use(node.body), self.use(node.orelse)
        return body if isinstance(node.body, ast.Name) else orelse

    def visit_BoolOp(self, node: ast.BoolOp) -> Use:
        return [self.use(value) for value in node.values][0]

    def visit_For(self, node: ast.For | ast.AsyncFor | ast.comprehension) -> None:
        is_async = isinstance(node, ast.AsyncFor) or getattr(node, "is_async", False)
        self.bind(node.target, self.use(node.iter).part("async" if is_async else "[]"))
        for child in node.ifs if isinstance(node, ast.comprehension) else node.body + node.orelse:
            self.visit(child)

    visit_AsyncFor = visit_comprehension = visit_For

    def visit_ListComp(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp) -> None:
        for child in [*node.generators, *([node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt])]:
            if child:  # {**d for d in ds} has no value
                self.visit(child)

    visit_SetComp = visit_GeneratorExp = visit_DictComp = visit_ListComp

    def visit_YieldFrom(self, node: ast.YieldFrom) -> None:
        self.use(node.value).part("[]")

    def visit_withitem(self, node: ast.withitem) -> None:
        use = self.use(node.context_expr)
        use.part(".__exit__").part("()")
        self.bind(node.optional_vars, use.part(".__enter__").part("()"))

    def visit_Subscript(self, node: ast.Subscript) -> Use:
        use = self.use(node.value)
        if isinstance(node.slice, ast.Slice):
            use.votes.update([str, list])
            for bound in filter(None, (node.slice.lower, node.slice.upper)):
                self.use(bound).votes[int] += 2
            return use
        if isinstance(node.slice, ast.Constant) and isinstance(node.slice.value, str):
            return use.part(f"[{node.slice.value}")
        self.use(node.slice).votes.update([int, str])
        use.votes.update([list] if isinstance(node.slice, (ast.Constant, ast.UnaryOp, ast.BinOp)) else [list, dict])
        return use.part("[]")

    def visit_BinOp(self, node: ast.BinOp) -> Use:
        uses = self._meet([node.left, node.right])
        if not isinstance(node.op, (ast.Add, ast.Mod)):
            for use in uses:
                use.votes.update([int, int, float])
        elif isinstance(node.op, ast.Mod) and isinstance(getattr(node.left, "value", None), str):
            uses[1].votes[tuple] += 1  # which formatting unpacks
        return Use()

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        self.visit_BinOp(ast.BinOp(node.target, node.op, node.value))

    def visit_Compare(self, node: ast.Compare) -> None:
        uses = self._meet([node.left, *node.comparators])
        if isinstance(node.ops[0], (ast.In, ast.NotIn)):
            uses[1].votes.update([list, dict, set, str])
        elif isinstance(node.ops[0], (ast.Lt, ast.LtE, ast.Gt, ast.GtE)):
            for use in uses:
                use.votes.update([int, float])

    def _meet(self, operands: list[ast.expr]) -> list[Use]:
        """Take each operand to be like the constants among them."""
        uses = [self.use(operand) for operand in operands]
        flat = [item for operand in operands for item in getattr(operand, "elts", [operand])]
        scope = self.function.function.__globals__
        values = [item.value for item in flat if isinstance(item, ast.Constant)]
        values += [
            scope[item.id] for item in flat if isinstance(item, ast.Name) and item.id.isupper() and item.id in scope
        ]
        for use in uses:
            use.constants += values
        return uses

    def visit_Call(self, node: ast.Call) -> Use:
        called = self.use(node.func)
        args = [self.use(arg) for arg in node.args]
        keywords = {keyword.arg: self.use(keyword.value) for keyword in node.keywords if keyword.arg}
        name = getattr(node.func, "id", None) or getattr(node.func, "attr", "")
        if self._follow(name, node, args, keywords):
            return Use()
        if name in ("enumerate", "zip") and args:
            items = [Use()] * (name == "enumerate") + [arg.part("[]") for arg in args[: 1 if name != "zip" else None]]
            called.part("()").part("[]").parts.update({(at, len(items)): item for at, item in enumerate(items)})
        elif name in ITERATES and len(args) == 1:
            called.part("()").parts["[]"] = args[0].part("[]")
            args[0].part("[]").votes.update(TAKES_ITEMS.get(name, ()))
        elif name in ("isinstance", "issubclass") and len(args) == 2:
            args[0].votes.update(_classes(self.function, node.args[1]) * 2)
        elif name in ("getattr", "hasattr") and len(args) > 1 and isinstance(node.args[1], ast.Constant):
            return args[0].part(f".{node.args[1].value!s}")
        elif name == "callable" and args:
            args[0].part("()")
        for arg in args:
            arg.votes.update(TAKES.get(name, ()))
        return called.part("()")

    def _follow(self, name: str, node: ast.Call, args: list[Use], keywords: dict[str, Use]) -> bool:
        """Go on into a function of the project."""
        base = getattr(node.func, "value", None)
        if name in self.known or (isinstance(base, ast.Name) and base.id in self.known.keys() - {"self", "cls"}):
            return False
        callees = self.index.meanings(self.function, name) if base is None or isinstance(base, ast.Name) else []
        definition = definition_of(callees[0].function.__code__) if callees else None
        if definition is None or self.depth >= MOST_CALL_DEPTH:
            return False
        names = [parameter.arg for parameter in parameters(definition) if parameter.arg not in ("self", "cls")]
        known = dict(zip(names, args, strict=False)) | keywords
        found = domain.signature_of(callees[0].function)
        for key, wanted in found[1].items() if found else ():
            known.get(key, Use()).annotated.append(wanted)
        if "self" in self.known and callees[0].owner:
            known["self"] = self.known["self"] if callees[0].name != "__init__" else Use()
        read(self.index, callees[0], definition, known, self.depth + 1)
        return True


def _classes(function: Function, node: ast.expr) -> list[type]:
    try:
        pending = [eval(ast.unparse(node), dict(function.function.__globals__))]
    except Exception:
        return []
    for item in pending:
        pending += item if isinstance(item, tuple) else typing.get_args(item)
    return [item for item in pending if isinstance(item, type)]


def tested(function: Function) -> list[type]:
    """Return the classes that a function passes to isinstance."""
    found = []
    for node in ast.walk(definition_of(function.function.__code__) or ast.Pass()):
        match node:
            case ast.Call(ast.Name("isinstance"), [_, classes]):
                found += _classes(function, classes)
    return found


def read(index: Index, function: Function, definition: Definition, known: dict[str, Use], depth: int) -> None:
    reader = Reader(index, function, known, depth)
    for statement in definition.body:
        reader.visit(statement)


def guess(index: Index, plain: Any) -> dict[str, Type]:
    """Return a guess for each parameter of a function of the project."""
    function = index.functions.get(getattr(plain, "__code__", None))  # type: ignore[arg-type]
    if function is None:
        return {}
    if plain.__code__ not in index.catalog.guesses:
        definition = definition_of(plain.__code__)
        index.catalog.guesses[plain.__code__] = _guess(index, function, definition) if definition else {}
    return dict(index.catalog.guesses[plain.__code__])


def _guess(index: Index, function: Function, definition: Definition) -> dict[str, Type]:
    uses = {parameter.arg: Use() for parameter in parameters(definition)}
    read(index, function, definition, dict(uses), 0)
    if function.name == "__init__" and "self" in uses:  # what it stores, the other methods use
        for method in [f for f in index.functions.values() if f.owner is function.owner and f is not function][:30]:
            if body := definition_of(method.function.__code__):
                read(index, method, body, {"self": uses["self"]}, MOST_CALL_DEPTH - 1)
    for name, use in uses.items():
        use.votes.update(cls for pattern, classes in NAMED if re.search(pattern, name) for cls in classes)
    return {name: Guesser(index).type(use, 0) for name, use in uses.items()}


class Guesser:
    def __init__(self, index: Index) -> None:
        self.index = index

    def type(self, use: Use, depth: int) -> Type:
        if depth > MOST_DEPTH:
            return Type("any")
        members = {key[1:]: part for key, part in use.parts.items() if isinstance(key, str) and key[0] == "."}
        options = self._structures(use, depth + 1) + self._having(use, members, depth + 1)
        options += [Type("union", wanted).weighing(6) for wanted in use.annotated[:2]]
        constants = [value for value in use.constants if isinstance(value, (int, float, str, bytes))]
        for cls, count in (use.votes + collections.Counter(map(type, constants))).most_common(6):
            fits = all(hasattr(cls, name) for name in members)
            options.append(self._of_class(cls, use, depth + 1).weighing(min(count, 3) * (1 if fits else 0.3)))
        if constants:
            options.append(Type("choice", values=constants[:12]))
        return Type("guess", *options)

    def _of_class(self, cls: Any, use: Use, depth: int) -> Type:
        item = use.parts.get("[]")
        if cls is dict:
            pair = use.parts.get(".items", Use()).part("()").part("[]").parts
            value = pair.get((1, 2)) or item or use.parts.get(".values", Use()).part("()").part("[]")
            return Type("dict", Type("key"), self.type(value, depth))
        if cls in (list, set, tuple):
            return Type("vartuple" if cls is tuple else cls.__name__, self.type(item, depth) if item else Type("any"))
        if cls is types.FunctionType:
            return Type("callable", Type("any"))
        return annotations.read(cls, "builtins")

    def _structures(self, use: Use, depth: int) -> list[Type]:
        options = []
        if "()" in use.parts:
            options.append(self._callable(use.parts["()"], depth).weighing(8))
        if "[]" in use.parts:
            item = self.type(use.parts["[]"], depth)
            options += [Type("list", item).weighing(3), Type("class", item, cls=collections.abc.Iterable)]
        if "async" in use.parts:
            item = self.type(use.parts["async"], depth)
            options.append(Type("class", item, cls=collections.abc.AsyncIterable).weighing(8))
        if size := next((key[1] for key in use.parts if isinstance(key, tuple)), 0):
            options.append(Type("tuple", *(self.type(use.part((at, size)), depth) for at in range(size))).weighing(8))
        if keys := [key for key in use.parts if isinstance(key, str) and key[0] == "[" and key != "[]"]:
            fields = [self.type(use.parts[key], depth) for key in keys]
            options.append(Type("record", *fields, values=[key[1:] for key in keys]).weighing(8))
        return options

    def _callable(self, result: Use, depth: int) -> Type:
        found = Type("callable", self.type(result.parts.get("await", result), depth))
        found.name = "async" if "await" in result.parts else ""
        return found

    def _having(self, use: Use, members: dict[str, Use], depth: int) -> list[Type]:
        """Return the classes that have all the attributes, and an invented one."""
        if not members and not use.stored:
            return []
        names = members.keys() | use.stored
        awaited = any("await" in part.parts.get("()", part).parts for part in members.values())
        familiar = [cls for cls in FAMILIAR if not awaited and all(hasattr(cls, name) for name in names)]
        options = [self._of_class(cls, use, depth).weighing(8 / (rank + 1) ** 2) for rank, cls in enumerate(familiar)]
        own = self.index.catalog.having(frozenset(names))
        options += [Type("class", cls=cls).weighing(0.2 if familiar else 3) for cls in own]
        # Rows, elements and messages have keys() too, and iterate over something else.
        if familiar and names & OF_BUILTINS and use.parts.keys() != {".keys"}:
            return options
        names_and_parts = [(name, part) for name, part in members.items() if name.isidentifier()][:12]
        fields = [
            self._callable(part.parts["()"], depth) if "()" in part.parts else self.type(part, depth)
            for _, part in names_and_parts
        ]
        fake = Type("fake", *fields, values=[name for name, _ in names_and_parts])
        return [*options, fake.weighing(0.7 if familiar else 8)]
