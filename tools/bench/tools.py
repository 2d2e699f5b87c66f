"""Install, start and time asbefore and its peers."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

PEERS = {
    "crosshair": "crosshair-tool==0.0.109",
    "hypothesis": "hypothesis==6.170.15",
    "griffe": "griffe==2.4.1",
    "pre-commit": "pre-commit==4.3.0",
    "ruff": "ruff==0.17.8",
    "touchstone": "touchstone-prover==1.60.0",
}


class NotRun(Exception):
    """A row has no figure, for the reason given."""


@dataclass(frozen=True)
class Run:
    seconds: float
    status: int
    output: str
    errors: str

    def last_line(self) -> str:
        return (self.errors.strip() or self.output.strip()).rpartition("\n")[2]


@dataclass(frozen=True)
class Answer:
    """What a peer said, and how long it took."""

    verdict: str
    seconds: float


def timed(folder: Path, *command: str | Path) -> Run:
    started = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    return Run(time.perf_counter() - started, done.returncode, done.stdout, done.stderr)


@cache
def pip(venv: Path, command: str, *args: str) -> None:
    """Run pip in an environment, which is made if need be."""
    try:
        if not (venv / "bin/pip").exists():
            subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        subprocess.run([venv / "bin/pip", command, "--quiet", "--disable-pip-version-check", *args], check=True)
    except subprocess.CalledProcessError as error:
        raise NotRun(f"pip could not {command} {args[-1]}") from error


@dataclass(frozen=True)
class Tools:
    asbefore: Path
    venv: Path
    scratch: Path

    @property
    def python(self) -> Path:
        """The interpreter of the peers, which asbefore uses too."""
        pip(self.venv, "check")
        return self.venv / "bin/python"

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def empty_cache(self, python: Path | None = None) -> Path:
        """Return a new cache that holds no verdict, only what `doctor --prepare` puts there."""
        folder = self.folder()
        shutil.copytree(prepared(self, python or self.python), folder, dirs_exist_ok=True)
        return folder

    def install(self, peer: str) -> None:
        pip(self.venv, "install", PEERS[peer])

    def compare(
        self, folder: Path, *args: str, cache: Path | None = None, python: Path | None = None
    ) -> tuple[float, list[str]]:
        """Return the seconds and the verdicts of a comparison. Its cache is empty unless one is given."""
        flags: list[str | Path] = ["--python", python or self.python, "--cache-dir", cache or self.empty_cache(python)]
        run = timed(folder, self.asbefore, "compare", *args, "--format=json", *flags)
        if run.status not in (0, 1, 2):
            raise NotRun(run.last_line())
        return run.seconds, [result["verdict"] for result in json.loads(run.output)["results"]]

    def prove(self, folder: Path, count: int, *args: str, cache: Path | None = None) -> float:
        """Return the seconds of a comparison that must prove so many callables."""
        seconds, verdicts = self.compare(folder, *args, cache=cache)
        if verdicts != ["proved"] * count:
            raise NotRun(f"asbefore proved {verdicts.count('proved')} of {len(verdicts)} callables, not {count}")
        return seconds

    def ask(self, peer: str, folder: Path, name: str, limit: int) -> Answer:
        """Ask a peer about old.py and new.py. It is told the limit, and stopped half as late again."""
        command = (self.python, Path(__file__).resolve().with_name("ask_peer.py"), peer, name, str(limit))
        os.environ["HYPOTHESIS_STORAGE_DIRECTORY"] = str(self.venv / "hypothesis")  # it keeps its Unicode tables there
        started = time.monotonic()
        try:
            said = subprocess.run(command, cwd=folder, capture_output=True, timeout=1.5 * limit).stdout
        except subprocess.TimeoutExpired as stopped:
            said = stopped.stdout or b""
        seconds = time.monotonic() - started
        if b"\n@witness\n" in said:
            return Answer("refuted", seconds)
        return Answer("proved" if b"\n@proved\n" in said else "undecided", seconds)

    def lemma(self) -> float:
        """Return the seconds that Dafny takes over one lemma."""
        folder = self.folder()
        (folder / "one.dfy").write_text("lemma Double(n: int) ensures n + n == 2 * n {}\n")
        run = timed(folder, "dafny", *dafny_arguments(), "one.dfy")
        if "1 verified, 0 errors" not in run.output:
            raise NotRun(f"Dafny did not prove its lemma: {run.last_line()}")
        return run.seconds


@cache
def prepared(tools: Tools, python: Path) -> Path:
    folder = tools.folder()
    run = timed(tools.scratch, tools.asbefore, "doctor", "--prepare", "--python", python, "--cache-dir", folder)
    if run.status != 0:
        print(run.output + run.errors, file=sys.stderr)
    return folder


@cache
def dafny_arguments() -> list[str]:
    try:
        said = timed(Path.cwd(), "dafny", "/version").output
    except FileNotFoundError as error:
        raise NotRun("Dafny is not installed") from error
    return ["/nologo", "/compile:0"] if "Dafny 2." in said else ["verify"]
