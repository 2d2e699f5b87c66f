"""Write the examples of a module's docstrings, or of a document, as a module of tests."""

import ast
import doctest
import textwrap
from collections.abc import Iterator

from ..parsing import parse
from .syntax import Definition, free_names, names_bound


def as_tests(text: str, module: str) -> str:
    """The module is the dotted name of the text, or "" for a document."""
    texts, offered = [("examples", text)], set[str]()
    if module:
        tree = parse(text)
        texts, offered = list(_docstrings(tree, module.rpartition(".")[2])), names_bound(tree.body)
    tests, used = [], set[str]()
    for name, docstring in texts:
        try:
            examples = doctest.DocTestParser().get_examples(docstring)
        except ValueError:
            continue
        body = "\n".join(filter(None, map(_statement, examples)))
        if body:
            tests.append(f"def test_{name.replace('.', '_')}():\n{textwrap.indent(body, '    ')}\n")
            used |= free_names(parse(tests[-1]).body[0])
    imports = [f"from {module} import {name}\n" for name in sorted(used & offered)]
    return "".join(imports) + "".join("\n\n" + test for test in tests) if tests else ""


def _docstrings(node: ast.Module | ast.ClassDef | Definition, name: str) -> Iterator[tuple[str, str]]:
    yield name, ast.get_docstring(node) or ""
    for child in node.body if not isinstance(node, Definition) else ():
        if isinstance(child, ast.ClassDef | Definition):
            yield from _docstrings(child, child.name if isinstance(node, ast.Module) else f"{name}.{child.name}")


def _statement(example: doctest.Example) -> str:
    try:
        tree = parse(example.source)
        compile(f"def test():\n{textwrap.indent(ast.unparse(tree), ' ')}", "", "exec")
    except SyntaxError:
        return ""
    source, wanted = ast.unparse(tree), example.want.removesuffix("\n").replace("<BLANKLINE>", "")
    if example.options.get(doctest.SKIP):
        return ""
    if example.exc_msg:
        name = example.exc_msg.partition(":")[0].strip().rpartition(".")[2]
        handler = f"except Exception as error:\n    assert type(error).__name__ == {name!r}"
        return f"try:\n{textwrap.indent(source, '    ')}\n{handler}\nelse:\n    assert False"
    match tree.body:
        case [ast.Expr(ast.Call(ast.Name("print"), [printed], []))] if wanted and not example.options:
            return f"assert str({ast.unparse(printed)}).rstrip('\\n') == {wanted!r}"
        case [ast.Expr()] if wanted and not example.options and "print(" not in source:
            return f"assert repr({source}) == {wanted!r}"
    return source
