"""Time asbefore beside its peers, and write the table of docs/benchmarks.md, which gives the method.

A missed target is no failure. The exit status is 1 if a row was not run.
"""

import argparse
import os
import platform
import re
import sys
import tempfile
from pathlib import Path

import commands
import verdicts
from rows import ROWS, TABLE, Figure, Plan, Row
from tools import NotRun, Tools

ROOT = Path(__file__).resolve().parents[2]
PLACE = re.compile(r"(?<=<!-- make bench -->\n).*(?=<!-- end -->)", re.DOTALL)
HEAD = ["| Work | Beside | asbefore | The other | Ratio | Target, at most | Median of |", "|---" * 7 + "|"]


def line(row: Row, found: Figure | NotRun) -> str:
    if isinstance(found, NotRun):
        cells = ["", "", "not run", f"{row.target:.3g}", str(found).replace("|", r"\|")]
    else:
        ratio = found.ours / found.theirs
        target = f"{row.target:.3g}: {'met' if ratio <= row.target else 'missed'}"
        cells = [f"{found.ours:.2f} s", f"{found.theirs:.2f} s", f"{ratio:.3g}", target, found.sample]
    return f"| {' | '.join([row.work, row.beside, *cells])} |"


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be above zero")
    return int(text)


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/bench", description=__doc__)
    parser.add_argument("benchmark", nargs="?", type=Path, help="the folder that holds traps/, for the witness row")
    parser.add_argument("--row", action="append", choices=ROWS, help="print only this row, and leave the page alone")
    parser.add_argument("--commands", action="store_true", help="print only the commands' times")
    parser.add_argument("--verdicts", action="store_true", help="time nothing, and print the peers' verdicts")
    parser.add_argument("--tool", type=Path, default=ROOT / "asbefore", help="the binary to time")
    parser.add_argument("--peers", type=Path, default=ROOT / ".tools/peers", help="where the peers are installed")
    parser.add_argument("--page", type=Path, default=ROOT / "docs/benchmarks.md", help="the page with the table")
    parser.add_argument("--rounds", type=positive, default=5, help="how often to time each short row")
    parser.add_argument("--slips", type=positive, default=7, help="in how many functions to make slips")
    parser.add_argument("--traps", type=positive, default=20, help="how many traps to draw")
    parser.add_argument("--limit", type=positive, default=10, help="the seconds that each tool has for a trap")
    options = parser.parse_args()
    if not options.tool.is_file():
        parser.error(f"there is no {options.tool}; run `make build`")
    if options.verdicts and not options.benchmark:
        parser.error("--verdicts needs the benchmark's folder")
    if options.benchmark and not any(options.benchmark.glob("traps/*.txtar")):
        parser.error(f"{options.benchmark} has no traps/*.txtar")
    if not (options.page.is_file() and PLACE.search(options.page.read_text("utf-8"))):
        parser.error(f"{options.page} has no lines <!-- make bench --> and <!-- end --> to write between")
    return options


def print_times(tools: Tools, options: argparse.Namespace) -> bool:
    """Return whether every row was run."""
    machine = (
        f"Measured on {platform.system()} with {os.cpu_count()} {platform.machine()} cores, at a load of "
        f"{os.getloadavg()[0]:.1f} before the run, with CPython {platform.python_version()}, "
        f"{options.traps} traps and {options.limit} s for each."
    )
    lines, complete = list(HEAD), True
    print(*HEAD, sep="\n", flush=True)
    plan = Plan(tools, options.benchmark, options.rounds, options.slips, options.traps, options.limit)
    for row in (ROWS[name] for name in options.row or TABLE):
        try:
            lines.append(line(row, row.measure(plan)))
        except NotRun as reason:
            lines.append(line(row, reason))
            complete = False
        print(lines[-1], flush=True)
    print(f"\n{machine}")
    if not options.row:
        lines += ["", machine, "", "Each command, run once in the same way:", ""]
        complete &= commands.add_table(tools, lines)
        table = "\n".join(["", *lines, "", ""])
        options.page.write_text(PLACE.sub(lambda _: table, options.page.read_text("utf-8")), "utf-8")
    return complete


def main() -> int:
    options = read_options()
    with tempfile.TemporaryDirectory(prefix="asbefore-bench-") as scratch:
        tools = Tools(options.tool.resolve(), options.peers.resolve(), Path(scratch))
        if options.verdicts:
            verdicts.print_table(tools, options.benchmark, options.limit)
            return 0
        if options.commands:
            return int(not commands.add_table(tools, []))
        return int(not print_times(tools, options))


if __name__ == "__main__":
    sys.exit(main())
