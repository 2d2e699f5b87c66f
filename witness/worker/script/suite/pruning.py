"""Write a variant of a test as a file of its own, with only as much of the test's module as it needs."""

import ast
import copy
import sys
import unittest

from ..parsing import parse
from ..target import parsed
from .cases import Case, Json, module_file
from .forms import parametrized
from .inlining import TESTING
from .syntax import (
    Definition,
    bound_by,
    definition_of,
    free_names,
    last_name,
    names_bound,
    names_read,
    text_of,
    tree_of,
)

# What a runner finds by its name.
FOUND_BY_NAME = frozenset(
    "pytestmark pytest_plugins pytest_generate_tests setup_module teardown_module setUpModule tearDownModule "
    "setup_function teardown_function anyio_backend urlpatterns".split()
)
Imports = ast.Import | ast.ImportFrom
SET_UP = ("setUp", "setUpClass", "setup", "setup_method", "setup_class")


def standalone(case: Case, source: str, name: str, project: str) -> Json:
    """Return the file's text, and the statements before the variant's own if it needs no runner at all.

    With no source, it is the test as it stands, with its assertions and all its parameters.
    """
    function = case.function()
    original = function and definition_of(function)
    if original is None:
        return {}
    test = parse(source).body[0] if source else original
    assert isinstance(test, Definition)
    module = ast.Module([copy.copy(node) for node in tree_of(case.module).body], [])
    classes = [node for node in module.body if isinstance(node, ast.ClassDef)]
    holder = next((node for node in classes if node.name == getattr(case.cls, "__name__", "")), None)
    if source:
        test.name, test.decorator_list = name, original.decorator_list
        _drop_parameters(test, holder, case)
    for node in classes:
        node.body = [one for one in node.body if not _is_test(one)] or [ast.Pass()]
    root: ast.stmt = test
    if case.cls and (not source or "pytest" not in sys.modules or _needs_class(test, case.cls, holder)):
        root = holder or parse(f"class TestAsBefore({case.cls.__name__}): pass").body[0]
        assert isinstance(root, ast.ClassDef)
        root.body = [one for one in root.body if not isinstance(one, ast.Pass)] + [test]
        _drop_unused_methods(root, test)
    elif case.cls:
        del test.args.args[0]
    imports = _hoisted_imports(test, module) if source else []
    others = [one for one in module.body if one is not root and not _is_test(one)]
    body = ast.Module(imports + test.body, [])
    prelude = _needed([*map(copy.copy, others)], body, frozenset())
    is_plain = not _read_first(test) & names_bound([test.args]) and isinstance(test, ast.FunctionDef)
    whole = ast.Module([*prelude, *body.body], [])
    is_plain = is_plain and not any(_needs_tests(one, project) for one in ast.walk(whole))
    needed = _needed(others, root, FOUND_BY_NAME)
    last_import = max((at + 1 for at, one in enumerate(needed) if isinstance(one, Imports)), default=0)
    needed[last_import:last_import] = imports
    return {
        "text": _laid_out([*needed, root]),
        "code": text_of(test),
        "plain": is_plain,
        "prelude": "".join(text_of(one) + "\n" for one in prelude),
    }


def _is_test(node: ast.stmt) -> bool:
    return isinstance(node, Definition) and node.name.startswith("test") and not _is_fixture(node)


def _is_fixture(node: ast.AST, word: str = "fixture") -> bool:
    return any(word in ast.unparse(decorator) for decorator in getattr(node, "decorator_list", ()))


def _read_first(test: Definition) -> set[str]:
    """Return the names that a body may read before it assigns them."""
    read, assigned = set[str](), set[str]()
    for statement in test.body:
        loaded = {one.id for one in ast.walk(statement) if isinstance(one, ast.Name) and isinstance(one.ctx, ast.Load)}
        own = {one.arg for one in ast.walk(statement) if isinstance(one, ast.arg)}
        read |= loaded - assigned - own
        assigned |= names_bound([statement])
    return read


def _drop_parameters(test: Definition, holder: ast.ClassDef | None, case: Case) -> None:
    """Drop the parameters that the body has values for, or no use for, and the marks that gave them."""
    unused = names_bound([test.args]) - _read_first(test) - {"self"}
    dropped = unused & names_bound(test.body) - case.parameters.keys()
    for node in filter(None, (test, holder)):
        for decorator in list(node.decorator_list):
            names = set(parametrized(decorator))
            if names and names <= unused & case.parameters.keys():
                node.decorator_list = [one for one in node.decorator_list if one is not decorator]
                dropped |= names
    test.args.args = [one for one in test.args.args if one.arg not in dropped]


def _needs_class(test: Definition, cls: type, holder: ast.ClassDef | None) -> bool:
    if "self" in names_read(*test.body) or not holder or holder.decorator_list or any(map(_is_fixture, holder.body)):
        return True
    if _is_fixture(test, "staticmethod") or "pytestmark" in names_bound(holder.body):
        return True
    inherited = unittest.TestCase
    is_foreign = any(base.__module__.startswith("django") and base is not cls for base in cls.__mro__)
    sets_up = any(
        getattr(member := getattr(cls, name, None), "__func__", member)
        not in (None, getattr(usual := getattr(inherited, name, None), "__func__", usual))
        for name in SET_UP
    )
    return is_foreign or sets_up


def _drop_unused_methods(holder: ast.ClassDef, test: Definition) -> None:
    """Drop the helpers that nothing names. One that a base class may call stays."""
    if len(holder.bases) == 0 or [*map(last_name, holder.bases)] in (["TestCase"], ["object"]):
        while True:
            named = {last_name(node) for node in ast.walk(holder) if isinstance(node, ast.Attribute | ast.Name)}
            helpers = (one for one in holder.body if isinstance(one, Definition) and one is not test)
            hooks = ("set", "tear", "__", "run")
            unused = [one for one in helpers if one.name not in named and not one.name.startswith(hooks)]
            unused = [one for one in unused if not _is_fixture(one)]
            if not unused:
                return
            holder.body = [one for one in holder.body if one not in unused]


def _hoisted_imports(test: Definition, module: ast.Module) -> list[ast.stmt]:
    """Take from the start of a body the imports that can stand at the top of the file."""
    hoisted, taken = list[ast.stmt](), names_bound(module.body)
    for statement in list(test.body):
        if not isinstance(statement, Imports):
            break
        is_there = any(ast.dump(statement) == ast.dump(one) for one in module.body)
        if is_there or not names_bound([statement]) & taken:
            test.body.remove(statement)
            hoisted += [] if is_there else [statement]
    return hoisted


def _needed(statements: list[ast.stmt], root: ast.AST, found_by_name: frozenset[str]) -> list[ast.stmt]:
    """Return the statements of a module that a test depends on. With no names to find, there is no runner."""

    def uses(node: ast.AST) -> set[str]:
        takes_fixtures = node is root or _is_fixture(node)
        fixtures = {one.arg for one in ast.walk(node) if isinstance(one, ast.arg) and takes_fixtures}
        marks = [one for one in ast.walk(node) if isinstance(one, ast.Call) and "fixture" in last_name(one.func)]
        named = {str(one.value) for mark in marks for one in mark.args if isinstance(one, ast.Constant)}
        return free_names(node) | fixtures | named

    def is_needed(node: ast.stmt) -> bool:
        bound = names_bound([node])
        if isinstance(node, ast.ImportFrom) and (node.module == "__future__" or "*" in bound):
            return True
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) or "__name__ ==" in _header(node):
            return False
        if _is_fixture(node):
            return bool(found_by_name and (bound & wanted or _is_fixture(node, "autouse")))
        if isinstance(node, Imports):
            return bool(bound & wanted)
        # A statement that binds nothing, and a decorator, act on what they name: app.route, say.
        acted_on = names_read(*getattr(node, "decorator_list", ())) & defined if bound else names_read(node) & defined
        return bool(bound & wanted or acted_on & wanted) or not bound and not acted_on

    defined = names_bound([one for one in statements if isinstance(one, ast.Assign | ast.AnnAssign | ast.ClassDef)])
    wanted, kept = uses(root) | found_by_name, list[ast.stmt]()
    while more := [node for node in statements if node not in kept and is_needed(node)]:
        kept += more
        wanted = wanted.union(*map(uses, more))
    for node in kept:
        if isinstance(node, Imports) and getattr(node, "module", "") != "__future__":
            node.names = [alias for alias in node.names if bound_by(alias) in wanted | {"*"}]
    return [node for node in statements if node in kept]


def _header(node: ast.stmt) -> str:
    return ast.unparse(node.test) if isinstance(node, ast.If) else ""


def _needs_tests(node: ast.AST, project: str) -> bool:
    """Tell whether a node ties code to the project's tests, or to their runner."""
    if isinstance(node, ast.ImportFrom | ast.Import):
        names = [node.module or ""] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
        files = [module_file(sys.modules.get(name)).removeprefix(project) for name in names]
        is_runner = any(name.partition(".")[0] in ("pytest", "hypothesis") for name in names)
        return is_runner or bool(getattr(node, "level", 0)) or any(TESTING.search(file) for file in files)
    return isinstance(node, ast.Name) and node.id in ("__file__", "__name__")


def _laid_out(statements: list[ast.stmt]) -> str:
    text, before = "", None
    for statement in statements:
        is_apart = any(isinstance(one, Definition | ast.ClassDef) for one in (before, statement))
        ends_imports = isinstance(before, Imports) and not isinstance(statement, Imports)
        gap = "" if before is None else "\n\n" if is_apart else "\n" * ends_imports
        text, before = text + gap + text_of(statement) + "\n", statement
    return text


def tolerate_imports(path: str) -> None:
    """Rewrite a test module, so that a name which this version lacks fails only the tests that use it."""
    statements: list[ast.stmt] = []
    for node in parsed(path).body:
        if isinstance(node, ast.ImportFrom) and node.module == "__future__":
            statements.append(node)
            continue
        parts: list[ast.stmt] = [node]
        if isinstance(node, ast.ImportFrom):
            parts = [ast.ImportFrom(node.module, [alias], node.level) for alias in node.names]
        handler = ast.ExceptHandler(ast.Name("Exception"), None, [ast.Pass()])
        statements += [ast.Try([part], [handler], [], []) for part in parts]
    with open(path, "w", encoding="utf-8") as file:
        file.write(text_of(ast.Module(statements, [])))
