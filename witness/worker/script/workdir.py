"""Let code that expects to run in the project's root find its data files from a snippet's own folder."""

import ast
import functools
import os
import re
import sys
import types

from .target import parsed

AFTER_A_QUOTE = re.compile(r"""["'](?:\./)?([\w.-]+(?:/|(?=["'])))""")
# A call that reads these would differ with each release, whatever the code.
OF_TOOLS = re.compile(r"^\.|^(pyproject\.toml|setup\.(py|cfg)|tox\.ini)$")


@functools.cache
def linked(project: str) -> frozenset[str]:
    """Return the entries of the project's root with which a string in its imported code starts a path."""
    modules = [module for module in list(sys.modules.values()) if type(module) is types.ModuleType]
    files = {file for module in modules if (file := str(vars(module).get("__file__"))).startswith(project)}
    entries = {name for name in os.listdir(project) if not OF_TOOLS.search(name) and project + name not in files}
    # The name of a package alone is no path: it is more likely that of a logger, or of a distribution.
    starts = {name + "/" for name in entries}
    starts |= {name for name in entries if not os.path.exists(f"{project}{name}/__init__.py")}
    found: set[str] = set()
    for file in files:
        with open(file, errors="replace") as source:
            possible = starts.intersection(AFTER_A_QUOTE.findall(source.read())) - found
        if possible:  # few files get this far, and are parsed
            found |= possible & _path_starts(file)
    return frozenset(start.removesuffix("/") for start in found)


def _path_starts(file: str) -> set[str]:
    """Return the first part of each string in a file, such as "data/" of "./data/words.txt"."""
    constants = (node.value for node in ast.walk(parsed(file)) if isinstance(node, ast.Constant))
    return {"".join(text.removeprefix("./").partition("/")[:2]) for text in constants if isinstance(text, str)}


def enter(folder: str, project: str) -> None:
    """Make an empty folder the working directory, with links to those entries."""
    os.chdir(folder)
    for name in linked(project):
        os.symlink(project + name, name)


def resolved(path: str, project: str) -> str:
    """Return the project's own name for a path that leads through one of the links."""
    normal = os.path.normpath(path)
    first = normal.partition(os.sep)[0]
    return project + normal if os.path.islink(first) and first in linked(project) else path
