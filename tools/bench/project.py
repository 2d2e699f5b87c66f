"""A real project as a repository, and the changes to it that are timed."""

import ast
import copy
import json
import os
import random
import subprocess
import sys
import tarfile
import textwrap
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from pathlib import Path

from tools import PEERS, NotRun, Run, Tools, pip, timed
from workloads import commit, git

NAME, VERSION = "jinja2", "3.1.6"
REQUIRES = ("markupsafe==3.0.2", "pytest==8.4.1", "trio==0.30.0")
BASE = "base"
MUTATE = Path(__file__).resolve().parents[1] / "internal/mutation/mutate.py"
HANG = 3  # a mutant whose tests take so many times as long is given up
TRIED_IN_A_FUNCTION = 4  # mutants


@dataclass(frozen=True)
class Project:
    repo: Path
    python: Path  # that of its own environment

    def test(self, *arguments: str, limit: float = 0) -> Run:
        """Run its tests, with no network and nothing to write to but the folder around the repository."""
        around = str(self.repo.parent)
        confined = [
            "bwrap",
            "--unshare-all",
            "--die-with-parent",
            "--ro-bind",
            "/",
            "/",
            "--dev",
            "/dev",
            "--bind",
            around,
            around,
        ]
        variables = ["env", "-u", "PYTHONDONTWRITEBYTECODE", "PYTHONPATH=src", f"TMPDIR={around}"]
        pytest = [str(self.python), "-m", "pytest", "-q", "-p", "no:cacheprovider", *arguments]
        return timed(self.repo, "timeout", str(limit), *confined, *variables, *pytest)

    def tag(self, name: str) -> str:
        """Commit the edits under a tag, and go back to the base."""
        commit(self.repo, name)
        self.restore()
        return name

    def restore(self) -> None:
        git(self.repo, "checkout", "-qf", "--detach", BASE)


@cache
def fetch(tools: Tools) -> Project:
    """Return the project's source package as the commit BASE, beside an environment that can run its tests."""
    venv, folder = tools.venv / NAME, tools.folder()
    pip(venv, "install", *REQUIRES)
    pip(venv, "download", "--no-deps", f"--no-binary={NAME}", f"--dest={folder}", f"{NAME}=={VERSION}")
    with tarfile.open(next(folder.glob("*.tar.gz"))) as archive:
        archive.extractall(folder, filter="data")
    repo = folder / f"{NAME}-{VERSION}"
    (repo / ".gitignore").write_text("__pycache__/\n")
    commit(repo, BASE)
    return Project(repo, venv / "bin/python")


def functions(file: Path) -> list[ast.FunctionDef]:
    """Return a module's functions and methods, each without its docstring."""
    top = ast.parse(file.read_bytes()).body
    nodes = top + [member for node in top if isinstance(node, ast.ClassDef) for member in node.body]
    found = [node for node in nodes if isinstance(node, ast.FunctionDef)]
    for function in found:
        function.body = function.body[ast.get_docstring(function) is not None :]
    return [function for function in found if function.body and function.body[0].lineno > function.lineno]


def versions(file: Path, function: ast.FunctionDef) -> list[str]:
    """Return the file's text with a function's body as Python spells it, and then with each of that body's mutants."""
    alone = copy.copy(function)
    alone.args, alone.decorator_list, alone.returns = ast.arguments([], [], None, [], [], None, []), [], None
    plain = ast.unparse(alone) + "\n"
    said = subprocess.run([sys.executable, MUTATE], input=plain.encode(), capture_output=True, check=True)
    lines, first = file.read_text("utf-8").splitlines(keepends=True), function.body[0]
    before, after = "".join(lines[: first.lineno - 1]), "".join(lines[function.end_lineno :])
    bodies = (textwrap.dedent(source.partition("\n")[2]) for source in [plain, *json.loads(said.stdout)])
    return [before + textwrap.indent(body, " " * first.col_offset) + after for body in bodies]


def is_caught(project: Project, file: Path, limit: float, text: str) -> bool:
    file.write_text(text, "utf-8")
    status = project.test("-x", limit=limit).status
    for compiled in file.parent.glob(f"__pycache__/{file.stem}.*"):  # the next text may have the same time and size
        compiled.unlink()
    project.restore()
    return status == 1


@cache
def slips(project: Project, count: int) -> list[list[str]]:
    """For each of a seeded draw of functions, return the tags of its plain form and of two slips that tests catch."""
    if (run := project.test()).status != 0:
        raise NotRun(f"the tests of {NAME} fail with no slip: {run.last_line()}")
    draw, found = random.Random(0), list[list[str]]()
    places = [(file, one) for file in sorted(project.repo.glob(f"src/{NAME}/*.py")) for one in functions(file)]
    draw.shuffle(places)
    for file, function in places:
        plain, *mutants = versions(file, function)
        drawn = draw.sample(mutants, TRIED_IN_A_FUNCTION) if len(mutants) >= TRIED_IN_A_FUNCTION else []
        caught = list(islice(filter(partial(is_caught, project, file, HANG * run.seconds), drawn), 2))
        if len(caught) == 2:
            found.append([])
            for number, text in enumerate([plain, *caught]):
                file.write_text(text, "utf-8")
                found[-1].append(project.tag(f"{file.stem}-{function.lineno}-{number}"))
        if len(found) == count:
            break
    project.test()  # so that a timed run finds the bytecode
    return found


@cache
def release(project: Project) -> str:
    """Return the tag of a release that changes only the version and the documentation."""
    package = project.repo / f"src/{NAME}/__init__.py"
    package.write_text(package.read_text("utf-8").replace(f'"{VERSION}"', f'"{VERSION}.1"'), "utf-8")
    for page in ("README.md", "docs/index.rst"):
        with (project.repo / page).open("a") as file:
            file.write("\nThis release changes no code.\n")
    return project.tag("release")


@cache
def formatted(tools: Tools, project: Project) -> str:
    """Return the tag of the whole project in another style."""
    pip(tools.venv, "install", PEERS["ruff"])
    style = ["--isolated", "--no-cache", "--line-length=120", "--config=format.quote-style='single'"]
    subprocess.run([tools.venv / "bin/ruff", "format", "--quiet", *style, os.curdir], cwd=project.repo, check=True)
    return project.tag("formatted")
