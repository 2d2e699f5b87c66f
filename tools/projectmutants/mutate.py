"""Read a project on standard input, as JSON from path to text. Write its files and its mutants as JSON.

The files come back as ast.unparse writes them, so that a mutant differs from them only where it was mutated.
"""

import ast
import builtins
import json
import posixpath
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")
# A kind of mutant, and a node's field with the value that it gets.
Edit = tuple[str, ast.AST, str, object]
# A kind of mutant, and the new text of some files. That of a deleted file is None.
Mutant = tuple[str, dict[str, str | None]]

Function = ast.FunctionDef | ast.AsyncFunctionDef
Import = ast.Import | ast.ImportFrom
Assignment = ast.Assign | ast.AnnAssign | ast.AugAssign

SPECIAL_MEMBERS = [
    "def __eq__(self, other): return True",
    "def __bool__(self): return False",
    "def __len__(self): return 0",
    "def __repr__(self): return 'mutant'",
    "def __str__(self): return 'mutant'",
    "def __getattr__(self, name): return 0",
    "def __setattr__(self, name, value): pass",
    "def __post_init__(self): raise ValueError",
    "def __init_subclass__(cls, **options): pass",
    "__hash__ = None",
    "__slots__ = ()",
]
DECORATORS = ["staticmethod", "classmethod", "property"]
ANNOTATIONS = ["int", "str", "float", "list[str]", "Undefined"]


def statement(source: str) -> ast.stmt:
    return ast.parse(source).body[0]


def expression(source: str) -> ast.expr:
    return ast.parse(source, mode="eval").body


def spliced(items: Sequence[T], i: int, *new: T) -> list[T]:
    return [*items[:i], *new, *items[i + 1 :]]


def swapped(items: Sequence[T], i: int) -> list[T]:
    """Swap an item with the one before it."""
    return [*items[: i - 1], items[i], items[i - 1], *items[i + 1 :]]


def without(block: list[ast.stmt], i: int) -> list[ast.stmt]:
    return spliced(block, i) or [ast.Pass()]


def misspelt(name: str) -> str:
    return name + name[-1]


def is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)


def with_first(tree: ast.Module, new: ast.stmt) -> list[ast.stmt]:
    """Return a module's body with a statement as early in it as Python allows."""
    fixed = sum(is_docstring(s) or isinstance(s, ast.ImportFrom) and s.module == "__future__" for s in tree.body)
    return [*tree.body[:fixed], new, *tree.body[fixed:]]


def defined(node: ast.stmt) -> str | None:
    match node:
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            return name
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
    return None


def blocks(tree: ast.AST) -> Iterator[tuple[ast.AST, str, list[ast.stmt]]]:
    for node in ast.walk(tree):
        for field, value in ast.iter_fields(node):
            if isinstance(value, list) and value and isinstance(value[0], ast.stmt):
                yield node, field, value


def values(kind: str, root: ast.AST) -> Iterator[Edit]:
    """Change each literal below a node, and drop or swap the items of each display and call."""
    for node in ast.walk(root):
        match node:
            case ast.Constant(value=bool(value)):
                yield kind, node, "value", not value
            case ast.Constant(value=int(number) | float(number)):
                yield kind, node, "value", number + 1
                yield kind, node, "value", float(number)
            case ast.Constant(value=str(text)):
                yield kind, node, "value", text + "x"
            case ast.Constant(value=None):
                yield kind, node, "value", 0
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
                yield from rearranged(kind, node, "elts", items)
            case ast.Dict(keys=keys):
                yield from ((kind, node, "keys", swapped(keys, i)) for i in range(1, len(keys)))
            case ast.Call(keywords=keywords):
                yield from rearranged(kind, node, "keywords", keywords)


def rearranged(kind: str, node: ast.AST, field: str, items: Sequence[ast.AST]) -> Iterator[Edit]:
    for i in range(len(items)):
        yield kind, node, field, spliced(items, i)
        if i > 0:
            yield kind, node, field, swapped(items, i)


@dataclass
class Module:
    path: str
    tree: ast.Module
    project: dict[str, ast.Module]

    def siblings(self) -> list[str]:
        folder = posixpath.dirname(self.path)
        others = [path for path in self.project if posixpath.dirname(path) == folder and path != self.path]
        return [name for name in map(stem, others) if not name.startswith("__")]

    def edits(self) -> Iterator[Edit]:
        for mutator in (self.imports, self.classes, self.constants, self.decorators, self.annotations, self.docstrings):
            yield from mutator()

    def imports(self) -> Iterator[Edit]:
        for parent, field, block in blocks(self.tree):
            for i, node in enumerate(block):
                if not isinstance(node, Import):
                    continue
                yield "import dropped", parent, field, without(block, i)
                for later in range(i + 1, len(block)):
                    if later == i + 1 or isinstance(block[later], Import):
                        yield "import reordered", parent, field, spliced(spliced(block, i, block[later]), later, node)
                yield from self.import_targets(node)
        for name in self.siblings():
            yield "import added", self.tree, "body", with_first(self.tree, statement(f"from . import {name}"))
            yield "import added", self.tree, "body", [*self.tree.body, statement(f"from .{name} import *")]

    def import_targets(self, node: Import) -> Iterator[Edit]:
        offered: list[str] = ["os"]
        if isinstance(node, ast.ImportFrom):
            offered = [alias.name for alias in node.names]
            if node.module:
                yield "import misspelt", node, "module", misspelt(node.module)
            if node.module and node.level:
                yield from (("import retargeted", node, "module", name) for name in self.siblings())
                sources = [tree for path, tree in self.project.items() if stem(path) == node.module]
                offered += [name for tree in sources for name in map(defined, tree.body) if name]
        for i, alias in enumerate(node.names):
            if len(node.names) > 1:
                yield "import dropped", node, "names", spliced(node.names, i)
            if alias.name == "*":
                continue
            bound = alias.asname or alias.name.partition(".")[0]
            yield "import misspelt", node, "names", spliced(node.names, i, ast.alias(misspelt(alias.name), bound))
            for other in offered:
                if other != alias.name:
                    yield "import retargeted", node, "names", spliced(node.names, i, ast.alias(other, bound))

    def hoisted(self) -> Iterator[str]:
        """Move each import that is in a function or under a condition to the top."""
        for parent, field, block in list(blocks(self.tree)):
            for i, node in enumerate(block):
                if isinstance(node, Import) and parent is not self.tree:
                    setattr(parent, field, without(block, i))
                    yield edited(self.tree, self.tree, "body", with_first(self.tree, node))
                    setattr(parent, field, block)

    def classes(self) -> Iterator[Edit]:
        known = {n.name: n for tree in self.project.values() for n in ast.walk(tree) if isinstance(n, ast.ClassDef)}
        here = [node for node in ast.walk(self.tree) if isinstance(node, ast.ClassDef)]
        for cls in here:
            for i, member in enumerate(cls.body):
                if defined(member):
                    yield "member dropped", cls, "body", without(cls.body, i)
                if i > 0 and isinstance(member, Assignment | ast.ClassDef):
                    yield "member reordered", cls, "body", swapped(cls.body, i)
                if isinstance(member, Assignment) and member.value:
                    yield from values("attribute changed", member.value)
            for added in ["extra = 1", "extra: int = 1", "_extra = 1"]:
                yield "attribute added", cls, "body", [*cls.body, statement(added)]
            own = set(map(defined, cls.body))
            bases = [known[name] for name in map(ast.unparse, cls.bases) if name in known]
            for member in (member for other in bases + here for member in other.body):
                if (name := defined(member)) and name not in own:
                    method = isinstance(member, Function)
                    added = f"def {name}(self, *args, **options): return 'x'" if method else f"{name} = 7"
                    kind = "override added" if method else "attribute added"
                    yield kind, cls, "body", [*cls.body, statement(added)]
            yield from (("special member", cls, "body", [*cls.body, statement(added)]) for added in SPECIAL_MEMBERS)
            yield from rearranged("base changed", cls, "bases", cls.bases)
            yield from rearranged("base changed", cls, "keywords", cls.keywords)
            for keyword in cls.keywords:
                yield from values("base changed", keyword)
            for base in ["dict", *(other.name for other in here if other.lineno < cls.lineno)]:
                yield "base changed", cls, "bases", [expression(base), *cls.bases[1:]]

    def constants(self) -> Iterator[Edit]:
        body = self.tree.body
        for i, node in enumerate(body):
            if isinstance(node, Import) or is_docstring(node):
                continue
            yield "statement dropped", self.tree, "body", without(body, i)
            if i > 0:
                yield "statement reordered", self.tree, "body", swapped(body, i)
            if not isinstance(node, Function | ast.ClassDef):
                yield from values("constant changed", node)
        used = {node.id for node in ast.walk(self.tree) if isinstance(node, ast.Name)}
        for name in sorted(used & set(dir(builtins))):
            if name.islower() and not name.startswith("_"):
                yield "builtin hidden", self.tree, "body", [*body, statement(f"def {name}(*args, **options): return 1")]

    def decorators(self) -> Iterator[Edit]:
        for node in ast.walk(self.tree):
            if isinstance(node, Function | ast.ClassDef):
                yield from rearranged("decorator changed", node, "decorator_list", node.decorator_list)
                for decorator in node.decorator_list:
                    yield from values("decorator changed", decorator)
                    yield "decorator added", node, "decorator_list", [decorator, *node.decorator_list]
            if isinstance(node, ast.ClassDef):
                for method in node.body:
                    if isinstance(method, Function):
                        for name in DECORATORS:
                            yield "decorator added", method, "decorator_list", [expression(name)]

    def annotations(self) -> Iterator[Edit]:
        lazy = statement("from __future__ import annotations")
        yield "annotation changed", self.tree, "body", with_first(self.tree, lazy)
        for node in ast.walk(self.tree):
            field = "returns" if isinstance(node, Function) else "annotation"
            annotation = getattr(node, field, None)
            if annotation is None:
                continue
            others: list[ast.expr] = [*map(expression, ANNOTATIONS), ast.Constant(ast.unparse(annotation))]
            if isinstance(annotation, ast.Subscript):
                others.append(annotation.slice)
            yield from (("annotation changed", node, field, other) for other in others)
            yield from values("annotation changed", annotation)
            if not isinstance(node, ast.AnnAssign):
                yield "annotation dropped", node, field, None
        for parent, field, block in blocks(self.tree):
            for i, node in enumerate(block):
                if isinstance(node, ast.AnnAssign) and node.value:
                    plain = statement(f"{ast.unparse(node.target)} = {ast.unparse(node.value)}")
                    yield "annotation dropped", parent, field, spliced(block, i, plain)

    def docstrings(self) -> Iterator[Edit]:
        for node in ast.walk(self.tree):
            if not isinstance(node, ast.Module | ast.ClassDef | Function):
                continue
            new = statement("'Something else.'")
            if node.body and is_docstring(node.body[0]):
                yield "docstring", node, "body", spliced(node.body, 0, new)
                yield "docstring", node, "body", without(node.body, 0)
            elif any(is_docstring(other) for other in ast.walk(self.tree)):  # elsewhere it is seldom read
                yield "docstring", node, "body", [new, *node.body]


def stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def edited(tree: ast.Module, node: ast.AST, field: str, value: object) -> str:
    original = getattr(node, field)
    setattr(node, field, value)
    source = ast.unparse(tree) + "\n"
    setattr(node, field, original)
    return source


def whole_files(path: str, files: dict[str, str]) -> Iterator[Mutant]:
    """Delete, empty, move and copy a file."""
    text, (root, suffix) = files[path], posixpath.splitext(path)
    what = "module" if suffix == ".py" else "data"
    yield f"{what} deleted", {path: None}
    yield f"{what} deleted", {path: ""}
    if stem(path).startswith("__"):
        return
    moved = f"{root}_x{suffix}"
    yield f"{what} moved", {path: None, moved: text}
    yield f"{what} added", {moved: re.sub(r"'(\w+)'", r"'\1x'", text)}
    if suffix != ".py":
        return
    yield "module moved", {path: None, f"{root}/__init__.py": text}
    yield "module added", {f"{root}/__init__.py": ""}
    mention = re.compile(rf"(from [\w.]*\.{re.escape(stem(path))})\b")
    importers = {other: mention.sub(r"\1_x", source) for other, source in files.items() if mention.search(source)}
    yield "module moved", {**importers, path: None, moved: text}
    for outside in re.findall(r"^import (\w+)$", text, re.MULTILINE):
        yield "module added", {("src/" if path.startswith("src/") else "") + outside + ".py": ""}


def data(path: str, text: str) -> Iterator[Mutant]:
    lines = text.splitlines(keepends=True)
    for i in range(len(lines)):
        yield "data changed", {path: "".join(spliced(lines, i))}
        if i > 0:
            yield "data changed", {path: "".join(swapped(lines, i))}
    for word in re.finditer(r"\w+", text):
        yield "data changed", {path: text[: word.start()] + misspelt(word[0]) + text[word.end() :]}
    yield "data changed", {path: text + "\n"}


def mutants(files: dict[str, str], trees: dict[str, ast.Module]) -> Iterator[Mutant]:
    for path, text in files.items():
        yield from whole_files(path, files)
        if path not in trees:
            yield from data(path, text)
            continue
        module = Module(path, trees[path], trees)
        for source in module.hoisted():
            yield "import hoisted", {path: source}
        for kind, node, field, value in list(module.edits()):
            yield kind, {path: edited(module.tree, node, field, value)}


def main() -> None:
    files: dict[str, str] = json.load(sys.stdin)
    trees = {path: ast.parse(text) for path, text in files.items() if path.endswith(".py")}
    files |= {path: ast.unparse(tree) + "\n" for path, tree in trees.items()}
    distinct: dict[str, dict[str, object]] = {}
    for kind, changes in mutants(files, trees):
        if any(files.get(path) != text for path, text in changes.items()):
            distinct.setdefault(json.dumps(changes), {"kind": kind, "changes": changes})
    json.dump({"files": files, "mutants": list(distinct.values())}, sys.stdout)


if __name__ == "__main__":
    main()
