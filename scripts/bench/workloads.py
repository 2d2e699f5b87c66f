"""Write the code that is compared."""

import random
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

from tools import Tools, pip

RELEASED, RELEASES = "blinker", ("1.8.1", "1.8.2")

OLD = """def fee_{n}(total: int, express: bool) -> int:
    if total >= {free}:
        fee = 0
    else:
        fee = {fee}
    if express:
        fee = fee + total // 10
    return fee
"""
NEW = """def fee_{n}(total: int, express: bool) -> int:
    return ({fee} if total < {free} else 0) + (total // 10 if express else 0)
"""
EDITED = """def fee_{n}(total: int, express: bool) -> int:
    extra = total // 10 if express else 0
    return extra if total > {free} - 1 else extra + {fee}
"""


def module(shapes: list[str]) -> str:
    """Return a function of each shape. Each has its own constants, so that no proof serves for two."""
    return "\n\n".join(shape.format(n=n, free=100 + n, fee=5 + n) for n, shape in enumerate(shapes))


def pair(tools: Tools, old: str, new: str) -> Path:
    """Return a folder with old.py and new.py."""
    folder = tools.folder()
    (folder / "old.py").write_text(old, "utf-8")
    (folder / "new.py").write_text(new, "utf-8")
    return folder


def small_proofs(tools: Tools, count: int) -> Path:
    return pair(tools, module([OLD] * count), module([NEW] * count))


def commit(repo: Path, tag: str) -> None:
    git = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-C", str(repo)]
    for args in (["init", "-q"], ["add", "--all"], ["commit", "-qm", tag], ["tag", tag]):
        subprocess.run([*git, *args], check=True)


def pushes(tools: Tools, count: int) -> Path:
    """Return a repository in which `first` rewrites every function of `base`, and `second` one of them again."""
    repo = tools.folder()
    versions = {"base": [OLD] * count, "first": [NEW] * count, "second": [NEW] * (count - 1) + [EDITED]}
    for tag, shapes in versions.items():
        (repo / "fees.py").write_text(module(shapes))
        commit(repo, tag)
    return repo


def releases(tools: Tools) -> Path:
    """Return a repository with the package of each release's wheel, tagged with its version."""
    repo = tools.folder()
    for version in RELEASES:
        download = tools.folder()
        pip(tools.venv, "download", "--no-deps", "--only-binary=:all:", f"--dest={download}", f"{RELEASED}=={version}")
        shutil.rmtree(repo / RELEASED, ignore_errors=True)
        with zipfile.ZipFile(next(download.glob("*.whl"))) as wheel:
            wheel.extractall(repo, [name for name in wheel.namelist() if name.startswith(f"{RELEASED}/")])
        commit(repo, version)
    return repo


def traps(tools: Tools, benchmark: Path, count: int) -> list[tuple[str, Path]]:
    """Return the name and the folder of each in a seeded sample of the traps that are plain functions."""
    cases = []
    for file in sorted(benchmark.glob("traps/*.txtar")):
        head, *parts = re.split(r"^-- (\S+) --\n", file.read_text("utf-8"), flags=re.MULTILINE)
        if name := re.search(r"^name: (\w+)$", head, re.MULTILINE):
            cases.append((name[1], dict(zip(parts[::2], parts[1::2], strict=True))))
    random.Random(0).shuffle(cases)
    return [(name, pair(tools, files["old.py"], files["new.py"])) for name, files in cases[:count]]
