#!/usr/bin/env python3
"""Time a guard against its original: `sanitized_lines` of Black 25.1.0, which pip fetches into a temporary folder.

Each round times the original and each guard in turn, by the process's CPU time. The best round of each counts.
It fails if the default guard takes more than three times as long as the original on 32 ranges.
"""

import argparse
import importlib
import platform
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path

OVERLAY = Path(__file__).resolve().with_suffix(".toml")
MODES = {"default": [], "postconditions": ["--postconditions"]}
JUDGED_SIZE, MOST_RATIO = 32, 3.0

Ranges = list[tuple[int, int]]
Subject = Callable[[Ranges, str], Ranges]


def fetch(folder: Path) -> None:
    """Install the pure Python wheel. The compiled one has no source for a guard to recognise."""
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--target", str(folder)]
    subprocess.run([*pip, "--only-binary", ":all:", "--platform", "any", "black==25.1.0"], check=True)


def subjects(tool: str, overlay: Path, folder: Path) -> dict[str, Subject]:
    selector = f"{folder}/black/ranges.py::sanitized_lines"
    command = [tool, "guard", selector, "--overlay", str(overlay), "--no-verify", "--python", sys.executable]
    for mode, flags in MODES.items():
        subprocess.run([*command, *flags, "--out", str(folder / f"guard_{mode}.py")], check=True)
    sys.path.insert(0, str(folder))
    modules = {"original": "black.ranges"} | {mode: f"guard_{mode}" for mode in MODES}
    return {name: importlib.import_module(module).sanitized_lines for name, module in modules.items()}


def arguments(size: int) -> tuple[Ranges, str]:
    """Return ranges over as many lines. In turn, one is kept, one cut at each end, one empty and one outside."""
    shapes = [((n, n + 1), (-n, size + n), (n + 1, n), (size + n, size + n))[n % 4] for n in range(1, size + 1)]
    return shapes, "x = 1\n" * size


def measure(functions: dict[str, Subject], size: int, rounds: int) -> dict[str, float]:
    """Return the seconds of one call of each."""
    lines, source = arguments(size)
    if any(function(lines, source) != functions["original"](lines, source) for function in functions.values()):
        raise SystemExit("a guard and its original disagree")
    calls = max(50_000 // (size + 4), 1)
    best = dict.fromkeys(functions, float("inf"))
    for _ in range(rounds):
        for name, function in functions.items():
            names = {"f": function, "lines": lines, "source": source}
            spent = timeit.timeit("f(lines, source)", timer=time.process_time, number=calls, globals=names)
            best[name] = min(best[name], spent / calls)
    return best


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tool", default="asbefore", help="the binary to run")
    parser.add_argument("--overlay", type=Path, default=OVERLAY, help="the contract of sanitized_lines")
    parser.add_argument("--rounds", type=int, default=31, help="how often to time each")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        fetch(Path(scratch))
        functions = subjects(options.tool, options.overlay, Path(scratch))
        times = {size: measure(functions, size, options.rounds) for size in (1, 8, JUDGED_SIZE, 256)}
    print(f"Python {platform.python_version()}, {platform.machine()}; best of {options.rounds}, in CPU time")
    print(f"{'ranges':>6}", *(f"{name:>20}" for name in functions))
    for size, best in times.items():
        print(f"{size:>6}", *(f"{spent * 1e6:10.2f} µs {spent / best['original']:5.2f}x" for spent in best.values()))
    return int(times[JUDGED_SIZE]["default"] > MOST_RATIO * times[JUDGED_SIZE]["original"])


if __name__ == "__main__":
    sys.exit(main())
