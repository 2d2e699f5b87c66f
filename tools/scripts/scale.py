#!/usr/bin/env python3
"""Run `compare` on generated repositories of one size and of ten times that size, and print what each run cost.

Time is the CPU time of asbefore and all that it starts. Memory is the peak of the largest of those processes.
It fails if ten times the size takes more than twelve times either.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

FACTOR, MOST_RATIO = 10, 12

Commit = dict[str, str]  # the files that it writes


class Case(NamedTuple):
    """Commits, of which the first and the last are compared, and how many results that must give."""

    commits: list[Commit]
    results: int


def function(name: str, result: str, body: str = "") -> str:
    return f"def {name}(x: int) -> int:\n{body}    return {result}\n\n\n"


def files(size: int) -> Case:
    """One line changes, in a package whose other modules call each other in one long chain."""
    package = {"p/__init__.py": "", "p/m0.py": function("f0", "x"), "p/edited.py": function("g", "x + x")}
    for i in range(1, size):
        package[f"p/m{i}.py"] = f"from p import m{i - 1}\n\n\n" + function(f"f{i}", f"m{i - 1}.f{i - 1}(x) + 1")
    return Case([package, {"p/edited.py": function("g", "2 * x")}], 1)


def callables(size: int) -> Case:
    """Every function of one module changes."""
    texts = ("".join(function(f"f{i}", f"{twice} + {i}") for i in range(size)) for twice in ("x + x", "2 * x"))
    return Case([{"m.py": text} for text in texts], size)


def length(size: int) -> Case:
    """The last line of one function changes."""
    body = "".join(f"    x = x + {i}\n" for i in range(size))
    return Case([{"m.py": function("f", twice, body)} for twice in ("x + x", "2 * x")], 1)


def history(size: int) -> Case:
    """The merge base lies this many commits back."""
    between = [{"notes.txt": str(i)} for i in range(size)]
    return Case([{"m.py": function("f", "x + x")}, *between, {"m.py": function("f", "2 * x")}], 1)


DIMENSIONS: dict[str, tuple[Callable[[int], Case], int]] = {
    "Files": (files, 100),
    "Changed callables": (callables, 10),
    "Lines in a function": (length, 100),
    "Commits": (history, 500),
}


def commit_all(folder: str, commits: list[Commit]) -> None:
    """Make a repository in which branch `old` is the first commit, and `new` the last."""
    stream = []
    for i, commit in enumerate(commits):
        stream.append(f"commit refs/heads/{'new' if i else 'old'}\n")
        stream.append(f"committer scale <scale@example.com> {i + 1} +0000\ndata 0\n")
        stream.append("from refs/heads/old\n" * (i == 1))
        stream.extend(f"M 644 inline {name}\ndata {len(text)}\n{text}\n" for name, text in commit.items())
    subprocess.run(["git", "init", "--quiet", "--bare", folder], check=True)
    subprocess.run(["git", "-C", folder, "fast-import", "--quiet"], input="".join(stream), text=True, check=True)


def measure(tool: str, case: Case) -> tuple[float, float]:
    """Return seconds and megabytes. A run that does not prove every change ends the benchmark."""
    with tempfile.TemporaryDirectory() as folder:
        commit_all(folder, case.commits)
        report = Path(folder, "report.json")
        flags = ["--repo", folder, "--backend=smt", "--no-exec", "--no-cache", "--timeout=5m", "--save", str(report)]
        process = subprocess.Popen([tool, "compare", "old...new", *flags], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0 or len(json.loads(report.read_bytes())["results"]) != case.results:
            sys.exit(f"expected {case.results} proved results; asbefore ended with status {process.returncode}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", default="asbefore")
    parser.add_argument("--times", type=int, default=1, help="multiply every size")
    parser.add_argument("--only", choices=DIMENSIONS)
    args = parser.parse_args()
    print("| What grows | Sizes | CPU seconds | Ratio | Peak MB | Ratio |\n|---|---|---|---|---|---|")
    worst = 0.0
    for name in [args.only] if args.only else DIMENSIONS:
        make, size = DIMENSIONS[name]
        sizes = size * args.times, size * args.times * FACTOR
        (time, memory), (more_time, more_memory) = (measure(args.tool, make(n)) for n in sizes)
        worst = max(worst, more_time / time, more_memory / memory)
        print(f"| {name} | {sizes[0]:,}, {sizes[1]:,} | {time:.2f}, {more_time:.2f} | {more_time / time:.1f} ", end="")
        print(f"| {memory:.0f}, {more_memory:.0f} | {more_memory / memory:.1f} |", flush=True)
    return int(worst > MOST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
