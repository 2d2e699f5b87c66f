#!/usr/bin/env python3
"""Verify the overlays of examples/contracts on the released code, and then on that code with one bug in each function.

pip fetches Black, Django and python-stdnum into a temporary folder. datetime.py is that of the interpreter,
which must be 3.11. Flags after `--` go to asbefore. It fails unless every function is proved,
and none with its bug.
"""

import argparse
import ast
import datetime
import json
import subprocess
import sys
import tempfile
import tomllib
import venv
from pathlib import Path
from typing import Any

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "contracts"
SOURCES = {
    "ranges": ("black==25.1.0", "black/ranges.py"),
    "base36": ("django==1.8", "django/utils/http.py"),
    "luhn": ("python-stdnum==2.2", "stdnum/luhn.py"),
    "datetime": ("", "calendar_helpers/datetime.py"),
}


def fetch(requirement: str, folder: Path, path: str, python: Path) -> None:
    """Put the project in a folder, and what it depends on in the environment of another interpreter."""
    venv.create(python.parents[1], symlinks=True)
    if requirement:
        pip: list[str | Path] = [sys.executable, "-m", "pip", "--python", python, "install", "--quiet"]
        pip += ["--disable-pip-version-check", "--root-user-action=ignore", "--only-binary=:all:"]
        subprocess.run([*pip, requirement], check=True)
        subprocess.run([*pip, "--platform=any", "--no-deps", "--target", folder, requirement], check=True)
        return
    # The last statement deletes the Python helpers in favour of the C module's.
    text = Path(datetime.__file__).read_text(encoding="utf-8")
    (folder / path).parent.mkdir(parents=True)
    (folder / path).with_name("__init__.py").touch()
    (folder / path).write_text(text[: text.rindex("try:\n    from _datetime import *")], encoding="utf-8")


def with_bug(text: str, name: str, bug: dict[str, str]) -> str:
    function = next(node for node in ast.parse(text).body if isinstance(node, ast.FunctionDef) and node.name == name)
    first = function.body[1] if ast.get_docstring(function) else function.body[0]
    lines = text.splitlines(keepends=True)
    before, after = lines[: first.lineno - 1], lines[function.end_lineno :]
    body = lines[first.lineno - 1 : function.end_lineno]
    if bug["replace"] not in "".join(body):
        sys.exit(f"{name} has no {bug['replace']!r}")
    return "".join([*before, "".join(body).replace(bug["replace"], bug["by"], 1), *after])


def verify(command: list[str], folder: Path, selectors: list[str]) -> dict[str, Any]:
    done = subprocess.run([*command, *selectors], cwd=folder, stdout=subprocess.PIPE, text=True, check=False)
    if not done.stdout:
        sys.exit(done.returncode)
    return {result["name"]: result for result in json.loads(done.stdout)["results"]}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", type=Path, required=True)
    parser.add_argument("--only", choices=SOURCES, action="append", help="one overlay; may be repeated")
    parser.add_argument("--no-bugs", action="store_true")
    parser.add_argument("flags", nargs="*")
    options = parser.parse_args()
    bugs, failed = tomllib.loads((EXAMPLES / "bugs.toml").read_text(encoding="utf-8")), False
    for overlay in options.only or SOURCES:
        requirement, path = SOURCES[overlay]
        command = [str(options.tool.resolve()), "verify", "--overlay", str(EXAMPLES / f"{overlay}.toml")]
        command += ["--format=json", "--no-cache", "--timeout=120s", *options.flags]
        with tempfile.TemporaryDirectory() as scratch:
            folder, python = Path(scratch, "project"), Path(scratch, "environment", "bin", "python")
            fetch(requirement, folder, path, python)
            command += ["--python", str(python)]
            results = verify([*command, "--no-exec"], folder, [f"{path}::{name}" for name in bugs[overlay]])
            text = (folder / path).read_text(encoding="utf-8")
            for name, bug in bugs[overlay].items():
                seeded = "not run"
                if not options.no_bugs:
                    (folder / path).write_text(with_bug(text, name, bug), encoding="utf-8")
                    seeded = verify(command, folder, [f"{path}::{name}"])[name]["verdict"]
                verdict = results[name]["verdict"]
                failed = failed or verdict != "proved" or seeded == "proved"
                why = "" if verdict == "proved" else results[name]["reason"]
                print(f"{name:28} {verdict:13} with its bug: {seeded:15} {why}", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
