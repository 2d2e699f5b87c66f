#!/usr/bin/env python3
"""Compare the old version of each benchmark case with itself, and fail on any witness or caveat.

A case is a *.txtar file with a `name:` line and an `old.py`, or a row of a *.jsonl file with `id`, `repo`, `old`,
`path` and `name`. Fingerprints are off, so that the search runs although nothing changed.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Case = tuple[str, list[str]]  # a label, and the arguments of asbefore compare


def cases(paths: list[Path], repos: Path, scratch: Path) -> Iterator[Case]:
    for file in (file for path in paths for file in (sorted(path.rglob("*")) if path.is_dir() else [path])):
        if file.suffix == ".jsonl":
            for row in map(json.loads, file.read_text("utf-8").splitlines()):
                selector = f"{row['path']}::{row['name']}"
                yield row["id"], ["--repo", str(repos / row["repo"]), row["old"], row["old"], selector]
        elif file.suffix == ".txtar":
            head, *parts = re.split(r"^-- (\S+) --\n", file.read_text("utf-8"), flags=re.MULTILINE)
            (scratch / "subject.py").write_text(parts[parts.index("old.py") + 1], "utf-8")
            name = re.findall(r"^name: (.*)", head, flags=re.MULTILINE)[0]
            yield file.stem, [str(scratch), str(scratch), f"subject.py::{name}"]


def problems(results: list[dict[str, Any]]) -> list[str]:
    found = [witness["code"] for r in results for witness in r.get("witnesses", []) + r.get("caveats", [])]
    return [f"false alarm: {code!r}" for code in found] if results else ["no result"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path, help="case files, or folders of them")
    parser.add_argument("--tool", default="asbefore", help="the binary to run")
    parser.add_argument("--repos", type=Path, default=Path(), help="clones, as OWNER/NAME")
    parser.add_argument("--timeout", default="10s", help="for one callable")
    options = parser.parse_args()
    command = [options.tool, "compare", "--no-fingerprints", "--no-cache", "--format", "json"]
    command += ["--python", sys.executable]
    total = searched = failed = 0
    with tempfile.TemporaryDirectory() as scratch:
        for label, arguments in cases(options.paths, options.repos, Path(scratch)):
            run = subprocess.run([*command, "--timeout", options.timeout, *arguments], capture_output=True, text=True)
            results = json.loads(run.stdout)["results"] if run.stdout else []
            found, agreed = problems(results), sum(result.get("agreed", 0) for result in results)
            total, searched, failed = total + 1, searched + (agreed > 0), failed + bool(found)
            if found:
                print(f"FAIL {label}: {'; '.join(found)} {run.stderr.strip()}", flush=True)
            else:
                notes = "" if agreed else " ".join(note for result in results for note in result.get("notes", []))
                print(f"ok   {label}: {agreed} inputs agreed. {notes}".rstrip(), flush=True)
    print(f"{total} cases, {searched} with inputs that ran, {failed} failed")
    return int(failed > 0 or searched == 0)


if __name__ == "__main__":
    sys.exit(main())
