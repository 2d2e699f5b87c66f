"""Turn a snippet that somebody else wrote into a tree, whose variables cannot collide with the module's globals."""

import ast
import types
from typing import Any

from . import nodes
from .nodes import HOLE, Node

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef

# What shows how code is written, and not what it does.
INTROSPECTION = frozenset(
    "__annotations__ __cause__ __closure__ __code__ __context__ __defaults__ __dict__ __doc__ __file__ __globals__ "
    "__kwdefaults__ __traceback__ co_code format_exc format_exception getdoc getsource getsourcelines getsizeof "
    "globals vars".split()
)
BY_NAME = ("getattr", "hasattr", "setattr", "delattr")
SHOWS_TEXT = ("str", "repr", "ascii", "print", "format")


def lift(module: types.ModuleType, source: str) -> dict[str, Any]:
    """Return the snippet as a block, with the names in it that callers may not use, or else why it does not parse."""
    try:
        compile(source, "<snippet>", "exec", dont_inherit=True)
        tree = ast.parse(source)
        if not tree.body:
            raise SyntaxError("it is empty")
        found = {"private": _private_names(tree), "peeks": _peeks(tree)}
        return {"status": "returned", "block": Lifter(module, tree).block(), **found}
    except SyntaxError as error:
        return {"status": "returned", "problem": error.msg, "line": error.lineno or 1}
    except (ValueError, nodes.Unliftable) as error:
        return {"status": "returned", "problem": str(error), "line": 1}


class Lifter(ast.NodeTransformer):
    def __init__(self, module: types.ModuleType, tree: ast.Module) -> None:
        self.module, self.body = module, tree.body
        self.meanings: dict[str, Node] = {}  # of names, and of dotted names of modules
        self.read = {name.id for name in ast.walk(tree) if isinstance(name, ast.Name)}

    def block(self) -> Node:
        for name in set[str]().union(*map(_binds, self.body)):
            self.meanings[name] = nodes.node("var", name)
        kids: list[Node] = []
        hoisting = True  # imports are printed first, so only those that come first may be left to the printer
        for statement in self.body:
            if isinstance(statement, (ast.Import, ast.ImportFrom)) and _is_plain(statement):
                kids += [kid for alias in statement.names for kid in self._import(statement, alias, hoisting)]
            else:
                hoisting = False
                kids.append(self._lift(statement.value if isinstance(statement, ast.Expr) else statement))
        match self.body[-1]:
            case ast.Expr(ast.Call(ast.Name("print"))):  # whose arguments are not worth variables
                kids[-1] = nodes.node("code", HOLE, kids[-1:])
        return nodes.node("block", kids=kids + self._ending(self.body[-1]))

    def _ending(self, last: ast.stmt) -> list[Node]:
        """Return the value of a snippet that does not end in one."""
        match last:
            case ast.Expr():
                return []
            case ast.Assign([ast.Name(name), *_]) | ast.AnnAssign(ast.Name(name)) | ast.AugAssign(ast.Name(name)):
                return [self._resolve(name)]
        return [nodes.node("code", "None")]

    def _import(self, statement: ast.Import | ast.ImportFrom, alias: ast.alias, hoisting: bool) -> list[Node]:
        name = alias.asname or alias.name
        top, is_from = name.partition(".")[0], isinstance(statement, ast.ImportFrom)
        source = getattr(statement, "module", None)
        if top != name:
            self.meanings.setdefault(top, _opaque(nodes.node("name", top + ":")))
        if hoisting and top in self.read and name not in self.meanings:
            self.meanings[name] = _opaque(nodes.node("name", f"{source}:{alias.name}" if is_from else alias.name + ":"))
            return [] if top == name else [self.meanings[name]]
        self.meanings[name] = nodes.node("var", name.rpartition(".")[2])
        text = f"from {source} " * is_from + f"import {alias.name} as {HOLE}"
        return [nodes.node("code", text, [self.meanings[name]])]

    def _lift(self, tree: ast.AST) -> Node:
        return nodes.of_syntax(self.visit(tree), self._resolve)

    def _resolve(self, name: str) -> Node:
        if name in vars(self.module) and name not in self.meanings:
            return _opaque(nodes.node("name", f"{self.module.__name__}:{name}"))
        return self.meanings.get(name) or nodes.node("code", name)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        dotted = ast.unparse(node)
        return ast.Name(dotted, node.ctx) if dotted in self.meanings else self.generic_visit(node)

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        text = ascii(node.value)
        return ast.Name(text, ast.Load()) if len(text) > nodes.MOST_TEXT // 5 else node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        return node


def _opaque(name: Node) -> Node:
    """Keep the attributes of a module as they are spelt, since it may be the spelling that a change breaks."""
    return nodes.node("code", HOLE, [name]) if name["text"].endswith(":") else name


def _is_plain(statement: ast.Import | ast.ImportFrom) -> bool:
    special = isinstance(statement, ast.ImportFrom) and (statement.level > 0 or statement.module == "__future__")
    return not special and statement.names[0].name != "*"


def _binds(tree: ast.AST) -> set[str]:
    if isinstance(tree, Definition):
        return {tree.name}
    if isinstance(tree, ast.Name) and not isinstance(tree.ctx, ast.Load):
        return {tree.id}
    if isinstance(tree, (ast.Lambda, ast.comprehension)):
        return set()
    return set[str]().union(*map(_binds, ast.iter_child_nodes(tree)))


def _names(tree: ast.AST) -> list[str]:
    """Return the variables, attributes and imported names that a snippet uses."""
    names = []
    for node in ast.walk(tree):
        match node:
            case ast.Name(name) | ast.Attribute(_, name):
                names.append(name)
            case ast.ImportFrom(_, aliases):
                names += [alias.name for alias in aliases]
            case ast.Call(ast.Name(function), [_, ast.Constant(str(name)), *_]) if function in BY_NAME:
                names.append(name)
    return names


def _private_names(tree: ast.Module) -> list[str]:
    own = nodes.inner_names(tree).union(*map(_binds, tree.body), ["_asdict", "_fields", "_make", "_replace"])
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(ast.Name("self"), name, ast.Store()):
                own.add(name)
            case ast.Import(aliases) | ast.ImportFrom(_, aliases):
                own.update(alias.asname for alias in aliases if alias.asname and alias.asname != alias.name)
    return sorted({name for name in _names(tree) if name.startswith("_") and not name.endswith("__")} - own)


def _peeks(tree: ast.Module) -> str:
    """Name something that the snippet looks at, and that does not count as behaviour."""
    caught = {node.name for node in ast.walk(tree) if isinstance(node, ast.ExceptHandler)}
    for node in ast.walk(tree):
        shown: list[ast.expr] = []
        match node:
            case ast.Call(ast.Name(function), args) if function in SHOWS_TEXT:
                shown = args
            case ast.FormattedValue(value) | ast.Attribute(value, "args"):
                shown = [value]
        if any(isinstance(value, ast.Name) and value.id in caught for value in shown):
            return "an exception's message"
    return min(INTROSPECTION.intersection(_names(tree)), default="")
