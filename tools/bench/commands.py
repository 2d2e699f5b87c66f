"""The time of each command that needs no server, on a small repository and a large one."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import project
import workloads
from tools import PEERS, NotRun, Tools, pip, timed

ROOT = Path(__file__).resolve().parents[2]
HEAD = ["| Command | Through | One function | A project |", "|---" * 4 + "|"]
# These agree for any arguments. asbefore takes no annotation in the project for certain.
OLD = """def fee_{n}(total: int, express: bool) -> int:
    if express:
        return total // 10 + {fee}
    return {fee}
"""
NEW = """def fee_{n}(total: int, express: bool) -> int:
    if not express:
        return {fee}
    extra = total // 10
    return extra + {fee}
"""
CONTRACTED = "#@ requires total >= 0\n#@ ensures result >= 0\n" + workloads.OLD
HOOKS = "repos:\n- repo: {root}\n  rev: {commit}\n  hooks:\n  - id: asbefore-compare\n"
MODULE = "import asbefore, sys; sys.exit(asbefore.{call}.status)"

# What the table calls it, what it runs through, and its arguments or its call. Some need what an earlier one wrote.
COMMANDS = [
    ("compare --staged", "binary", "compare --staged"),
    ("compare --staged", "module", "compare(staged=True)"),
    ("compare --staged", "hook", "run asbefore-compare"),
    ("compare --out", "binary", "compare --staged --out ../evidence"),
    ("recheck", "binary", "recheck ../evidence"),
    ("show", "binary", "show HEAD fees.py::fee_0"),
    ("difftest", "binary", "difftest fees.py"),
    ("verify", "binary", "verify ../contracts"),
    ("verify", "module", "verify('../contracts')"),
    ("check", "binary", "check ../contracts --no-types"),
    ("guard", "binary", "guard ../contracts/fees.py -o ../contracts/guarded.py"),
    ("api write", "binary", "api write {package}"),
    ("api check", "binary", "api check"),
    ("allow", "binary", "allow fees.py::fee_0 --reason timed"),
    ("doctor", "binary", "doctor"),
    ("--version", "binary", "--version"),
]


def stage(repo: Path, count: int, then: str | None = None) -> Path:
    """Commit some functions, and stage a rewrite of each, with the files of another revision if one is named."""
    (repo / "fees.py").write_text(workloads.module([OLD] * count))
    (repo.parent / "contracts").mkdir()
    (repo.parent / "contracts/fees.py").write_text(workloads.module([CONTRACTED] * count))
    commit = timed(ROOT, "git", "rev-parse", "HEAD").output.strip()
    (repo / ".pre-commit-config.yaml").write_text(HOOKS.format(root=ROOT, commit=commit))
    workloads.commit(repo, "commands")
    if then:
        workloads.git(repo, "checkout", "-q", then, "--", os.curdir)
    (repo / "fees.py").write_text(workloads.module([NEW] * count))
    workloads.git(repo, "add", "--all")
    return repo


def rows(tools: Tools) -> Iterator[list[str]]:
    real, installed = project.fetch(tools), tools.folder()
    small, large = tools.folder() / "repo", tools.folder() / "repo"
    small.mkdir()
    formatted = project.formatted(tools, real)
    shutil.copytree(real.repo, large)
    packages = {stage(small, 1): "fees.py", stage(large, 20, formatted): f"src/{project.NAME}"}
    os.environ.update(ASBEFORE_BINARY=str(tools.asbefore), PRE_COMMIT_HOME=str(tools.folder()))
    pip(installed, "install", PEERS["pre-commit"], str(ROOT))
    if (run := timed(small, installed / "bin/pre-commit", "install-hooks")).status != 0:
        raise NotRun(f"pre-commit could not install the hook: {run.last_line()}")

    def seconds(repo: Path, through: str, words: str) -> str:
        command: dict[str, list[str | Path]] = {
            "binary": [tools.asbefore, *words.format(package=packages[repo]).split()],
            "module": [installed / "bin/python", "-c", MODULE.format(call=words)],
            "hook": [installed / "bin/pre-commit", *words.split()],
        }
        variables = [f"VIRTUAL_ENV={real.python.parents[1]}", f"ASBEFORE_CACHE_DIR={tools.empty_cache(real.python)}"]
        run = timed(repo, "env", *variables, *command[through])
        if run.status != 0:
            raise NotRun(f"`{words}` ended with status {run.status}: {run.last_line()}")
        return f"{run.seconds:.2f} s"

    for name, through, words in COMMANDS:
        yield [f"`{name}`", f"The {through}", *(seconds(repo, through, words) for repo in packages)]


def add_table(tools: Tools, lines: list[str]) -> bool:
    """Print the table and add it to some lines. Return whether every command was run."""

    def add(*new: str) -> None:
        lines.extend(new)
        print(*new, sep="\n", flush=True)

    add(*HEAD)
    try:
        for cells in rows(tools):
            add(f"| {' | '.join(cells)} |")
    except NotRun as reason:
        add("", f"The rest were not run: {reason}")
        return False
    return True
