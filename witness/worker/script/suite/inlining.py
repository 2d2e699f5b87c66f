"""Bring into a test's body the helpers, fixtures and constants in which its inputs and its calls are written."""

import ast
import copy
import inspect
import re
from types import FunctionType, ModuleType
from typing import Any

from .cases import Case, home_of
from .syntax import (
    Definition,
    definition_of,
    free_names,
    import_for,
    last_name,
    names_bound,
    names_read,
    own_nodes,
    plain_function,
    tree_of,
)

MOST_NODES = 700  # of one helper
MOST_DEPTH = 3
TESTING = re.compile(r"(^|[/_])(conftest|test(s|ing|suite)?)([/_]|\.py$)")


class Inliner:
    def __init__(self, case: Case, test: Definition, project: str) -> None:
        self.case, self.test, self.project = case, test, project
        self.globals: dict[str, Any] = dict(vars(case.module))
        self.parameters = names_bound([test.args])
        self.taken = self.parameters | names_read(test) | names_bound(test.body)

    def imports_for(self, definition: Definition, home: ModuleType | None) -> list[ast.stmt]:
        """Return the imports that code from another module needs in the test's."""
        if home is None or home is self.case.module:
            return []
        names = sorted(free_names(_bare(definition)) & vars(home).keys())
        missing = [name for name in names if self.globals.get(name, self) is not vars(home)[name]]
        self.globals |= {name: vars(home)[name] for name in missing}
        return [import_for(name, home) for name in missing]

    def with_helpers(self, body: list[ast.stmt], depth: int = 0) -> list[ast.stmt]:
        result: list[ast.stmt] = []
        for statement in body:
            inlined = self._helper(statement) if depth < MOST_DEPTH else None
            if inlined is None and not isinstance(statement, ast.ClassDef):
                for field in ("body", "orelse"):
                    if block := getattr(statement, field, None):
                        setattr(statement, field, self.with_helpers(block, depth))
            result += [statement] if inlined is None else self.with_helpers(inlined, depth + 1)
        return result

    def _helper(self, statement: ast.stmt) -> list[ast.stmt] | None:
        if not isinstance(statement, ast.Expr | ast.Assign) or not isinstance(call := statement.value, ast.Call):
            return None
        arguments = list(call.args)
        match call.func:
            case ast.Name(name) if name not in self.parameters:
                function = plain_function(self.globals.get(name))
            case ast.Attribute(ast.Name("self") as receiver, name) if self.case.cls:
                member = inspect.getattr_static(self.case.cls, name, None)
                function = plain_function(member)
                arguments = [receiver][isinstance(member, staticmethod) :] + arguments
            case _:
                return None
        if any(isinstance(one, ast.Starred) for one in arguments) or not all(one.arg for one in call.keywords):
            return None
        keywords = {str(one.arg): one.value for one in call.keywords}
        return self._inlined(function, arguments, keywords, getattr(statement, "targets", []))

    def _inlined(
        self, function: FunctionType | None, arguments: list[Any], keywords: dict[str, Any], targets: list[ast.expr]
    ) -> list[ast.stmt] | None:
        """Return statements that do as a call does, if the function is a test's own and is simple enough."""
        file = function.__code__.co_filename if function else ""
        if function is None or not file.startswith(self.project) or not TESTING.search(file[len(self.project) :]):
            return None
        definition = definition_of(function)
        if not isinstance(definition, ast.FunctionDef) or sum(1 for _ in ast.walk(definition)) > MOST_NODES:
            return None
        body, last = definition.body, definition.body[-1]
        leaving = [node for node in own_nodes(body) if isinstance(node, ast.Return | ast.Yield | ast.YieldFrom)]
        if leaving not in ([], [last]) or targets and not (leaving and vars(last)["value"]):
            return None
        if leaving:
            value = vars(body.pop())["value"]
            body += [ast.Assign(targets, value, lineno=0) if targets else ast.Expr(value)] if value else []
        given = _bound(definition, function, arguments, keywords)
        if given is None:
            return None
        imports = self.imports_for(definition, home_of(function))
        stored = names_bound(body[:-1] if leaving else body)
        # A parameter that is given a variable, and that the helper leaves alone, becomes that variable.
        renamed = {name: one.id for name, one in given.items() if isinstance(one, ast.Name) and name not in stored}
        own_target = {last_name(target) for target in targets}
        for name in sorted((stored | given.keys()) - renamed.keys()):
            free = (name + str(number or "") for number in range(100))
            reusable = own_target - names_read(*arguments)
            renamed[name] = next(one for one in free if one not in self.taken or one in reusable)
        self.taken |= set(renamed.values())
        kept = {id(node) for target in targets for node in ast.walk(target)}
        for node in (node for statement in body for node in ast.walk(statement) if id(node) not in kept):
            field = {ast.Name: "id", ast.arg: "arg"}.get(type(node), "name")
            if not isinstance(node, ast.alias) and getattr(node, field, None) in renamed:
                setattr(node, field, renamed[getattr(node, field)])
        assignments: list[ast.stmt] = [
            ast.Assign([ast.Name(renamed[name], ast.Store())], value, lineno=0)
            for name, value in given.items()
            if last_name(value) != renamed[name] or not isinstance(value, ast.Name)
        ]
        return [one for one in imports + assignments + body if not _assigns_itself(one)]

    def with_set_up(self, body: list[ast.stmt]) -> list[ast.stmt]:
        """Put first the fixtures, the part of setUp and the module's definitions that the body uses."""
        done: set[str] = set()
        body = [one for name in sorted(self.parameters & names_read(*body)) for one in self._fixture(name, done)] + body
        body = self._set_up(body) + body
        local = self.parameters | names_bound(body)
        wanted = names_read(*body) - local
        module = tree_of(self.case.module)
        shared = [node for node in module.body if _may_be_local(node) and names_bound([node]) & wanted]
        return [*copy.deepcopy(shared), *body]

    def _fixture(self, name: str, done: set[str]) -> list[ast.stmt]:
        function = plain_function(self.case.fixtures.get(name))
        if function is None or name in done:
            return []
        done.add(name)
        needed = list(inspect.signature(function).parameters)
        before = [one for other in needed for one in self._fixture(other, done)]
        if not set(needed) <= self.parameters | names_bound(before):
            return []
        arguments = [ast.Name(other, ast.Load()) for other in needed]
        inlined = self._inlined(function, arguments, {}, [ast.Name(name, ast.Store())])
        return before + inlined if inlined else []

    def _set_up(self, body: list[ast.stmt]) -> list[ast.stmt]:
        function = plain_function(getattr(self.case.cls, "setUp", None) or getattr(self.case.cls, "setup_method", None))
        definition = function and function.__code__.co_filename.startswith(self.project) and definition_of(function)
        if not function or not definition or names_bound(definition.body) & self.taken:
            return []
        used = {ast.unparse(node) for one in body for node in ast.walk(one) if isinstance(node, ast.Attribute)}
        stored = {ast.unparse(target) for one in definition.body for target in getattr(one, "targets", ())}
        return self.imports_for(definition, home_of(function)) + definition.body if used & stored else []


def _bare(definition: Definition) -> Definition:
    bare = copy.copy(definition)
    bare.decorator_list, bare.returns = [], None
    bare.args = ast.arguments([], [ast.arg(name) for name in names_bound([definition.args])], None, [], [], None, [])
    bare.body = [*map(ast.Expr, filter(None, definition.args.defaults + definition.args.kw_defaults)), *bare.body]
    return bare


def _bound(
    definition: Definition, function: FunctionType, arguments: list[Any], keywords: dict[str, Any]
) -> dict[str, ast.expr] | None:
    """Return the expression that each parameter gets."""
    try:
        given = dict(inspect.signature(function).bind(*arguments, **keywords).arguments)
    except TypeError:
        return None
    signature = definition.args
    positional = [*signature.posonlyargs, *signature.args]
    defaults = [*zip(positional[::-1], signature.defaults[::-1], strict=False)]
    for parameter, default in [*defaults, *zip(signature.kwonlyargs, signature.kw_defaults, strict=True)]:
        given.setdefault(parameter.arg, default)
    if signature.vararg:
        given[signature.vararg.arg] = ast.Tuple(list(given.get(signature.vararg.arg, ())), ast.Load())
    if signature.kwarg:
        rest = given.get(signature.kwarg.arg, {})
        given[signature.kwarg.arg] = ast.Dict([ast.Constant(key) for key in rest], list(rest.values()))
    return given


def _assigns_itself(node: ast.stmt) -> bool:
    return isinstance(node, ast.Assign) and [*map(ast.unparse, node.targets)] == [ast.unparse(node.value)]


def _may_be_local(node: ast.stmt) -> bool:
    """Tell whether a statement of a test's module is a short definition that may hold inputs."""
    if not isinstance(node, ast.Assign | ast.AnnAssign | ast.ClassDef | Definition):
        return False
    is_test = getattr(node, "name", "").lower().startswith("test")
    is_fixture = any("fixture" in ast.unparse(one) for one in getattr(node, "decorator_list", ()))
    return not is_test and not is_fixture and sum(1 for _ in ast.walk(node)) < MOST_NODES
