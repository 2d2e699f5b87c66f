"""Write the code that is compared."""

import random
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tools import Tools

PAIRS = Path(__file__).resolve().parents[2] / "tools/mutants/testdata"
LOOPS = """all-in-range binary-search chunk-bytes collatz-steps count-vowels dot-product drop-repeats factorial
    first-gap flatten-rows is-palindrome leading-spaces longest-name luhn-sum page-count partition-stock query-string
    retry-call running-totals word-counts"""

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


class Case(NamedTuple):
    """A callable, and the folder with its old.py and new.py."""

    name: str
    folder: Path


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


def git(repo: Path, *arguments: str) -> None:
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"]
    subprocess.run(["git", *identity, *arguments], cwd=repo, check=True)


def commit(repo: Path, tag: str) -> None:
    for arguments in (["init", "-q"], ["add", "--all"], ["commit", "--allow-empty", "-qm", tag], ["tag", tag]):
        git(repo, *arguments)


def pushes(tools: Tools, count: int) -> Path:
    """Return a repository in which `first` rewrites every function of `base`, and `second` one of them again."""
    repo = tools.folder()
    versions = {"base": [OLD] * count, "first": [NEW] * count, "second": [NEW] * (count - 1) + [EDITED]}
    for tag, shapes in versions.items():
        (repo / "fees.py").write_text(module(shapes))
        commit(repo, tag)
    return repo


def cases(tools: Tools, folder: Path, only: Sequence[str] = ()) -> list[Case]:
    """Return the pairs in a folder of *.txtar files, or only some, in a seeded order."""
    found = []
    for file in [folder / f"{stem}.txtar" for stem in only] or sorted(folder.glob("*.txtar")):
        head, *parts = re.split(r"^-- (\S+) --\n", file.read_text("utf-8"), flags=re.MULTILINE)
        files = dict(zip(parts[::2], parts[1::2], strict=True))
        name = re.findall(r"^name: (\S+)$", head, re.MULTILINE)[0]
        found.append(Case(name, pair(tools, files["old.py"], files["new.py"])))
    random.Random(0).shuffle(found)
    return found


def loop_proofs(tools: Tools) -> tuple[Path, int]:
    """Return a folder whose old/ and new/ hold some of this repository's pairs of loops, and how many those are."""
    folder, found = tools.folder(), cases(tools, PAIRS, LOOPS.split())
    for side in ("old", "new"):
        (folder / side).mkdir()
        for case in found:
            shutil.copy(case.folder / f"{side}.py", folder / side / f"{case.name}.py")
    return folder, len(found)
