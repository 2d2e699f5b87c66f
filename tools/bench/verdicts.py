"""The peers' verdicts on the benchmark's pairs of files, for the table of docs/benchmarks.md."""

import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import workloads
from tools import Tools

PEERS = {"crosshair": "CrossHair", "hypothesis": "Hypothesis", "touchstone": "Touchstone"}


def cell(verdicts: Counter[str], differs: bool) -> str:
    right, wrong = ("refuted", "proved") if differs else ("proved", "refuted")
    return f"{verdicts[right]}, and {verdicts[wrong]} wrong" if verdicts[wrong] else str(verdicts[right])


def ask(tools: Tools, peer: str, limit: int, case: workloads.Case) -> str:
    return tools.ask(peer, case.folder, case.name, limit).verdict


def print_table(tools: Tools, benchmark: Path, limit: int) -> None:
    """Each peer uses one core, so each core takes a case."""
    for peer in PEERS:
        tools.install(peer)
    print(f"| Set | Cases | {' | '.join(PEERS.values())} |\n{'|---' * (2 + len(PEERS))}|", flush=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for folder in sorted({file.parent for file in benchmark.rglob("*.txtar")}):
            cases = workloads.cases(tools, folder)
            verdicts = [Counter(pool.map(partial(ask, tools, peer, limit), cases)) for peer in PEERS]
            cells = [cell(counts, differs=folder.name == "traps") for counts in verdicts]
            print(f"| {folder.name} | {len(cases)} | {' | '.join(cells)} |", flush=True)
