"""Infer the types of this Python's standard library, and check them while some of its own tests run.

The tests run under a tracer, in bubblewrap with no network. The status is 1 if a certain type is contradicted.
"""

import argparse
import ast
import collections
import json
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]

LIBRARY = Path(sysconfig.get_path("stdlib"))
LEFT_OUT = {"test", "tests", "idle_test"}
# Of modules that are written in Python, and that need no network, terminal or display.
TESTS = """abc argparse ast base64 bdb bisect bz2 calendar cmd code codecs codeop collections colorsys configparser
contextlib contextlib_async copy csv dataclasses datetime dbm_dumb decimal difflib dis doctest email enum filecmp
fileinput fnmatch fractions functools getopt gettext glob graphlib gzip heapq hmac htmlparser http_cookiejar
http_cookies inspect ipaddress json linecache locale mailbox mimetypes modulefinder netrc ntpath operator optparse
pathlib pickle pickletools pkgutil plistlib posixpath pprint pstats pyclbr queue quopri random re reprlib sax sched
shelve shlex statistics string strptime symtable tarfile tempfile textwrap timeit tokenize tomllib traceback typing
urlparse userdict userlist userstring warnings wave weakref wsgiref xml_etree minidom zipfile zoneinfo""".split()


def infer(tool: str, scratch: Path, likely: bool) -> Iterator[Json]:
    """Yield the functions, each with the line at which its code starts. Each top-level name is a project by itself."""
    command = [tool, "infer", ".", "--format=json", "--jobs=1", f"--python={sys.executable}", f"--certain={not likely}"]
    for name in sorted(sys.stdlib_module_names):
        files = [file for file in (LIBRARY / f"{name}.py", *(LIBRARY / name).rglob("*.py")) if file.exists()]
        paths = [file.relative_to(LIBRARY) for file in files]
        starts = {str(path): first_lines(LIBRARY / path) for path in paths if LEFT_OUT.isdisjoint(path.parts)}
        if not any(starts.values()):
            continue
        project = scratch / "library" / name
        for path in starts:
            (project / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(LIBRARY / path, project / path)
        done = subprocess.run(command, cwd=project, capture_output=True, text=True)
        if done.returncode not in (0, 2) and "there is no function" not in done.stderr:
            sys.exit(f"infer failed on {name}: {done.stderr}")
        for f in json.loads(done.stdout)["functions"] if done.stdout else []:
            yield f | {"start": starts[f["path"]][f["line"]]}


def first_lines(file: Path) -> dict[int, int]:
    nodes = ast.walk(ast.parse(file.read_bytes()))
    defs = (n for n in nodes if isinstance(n, (ast.FunctionDef, ast.AsyncFunctionDef)))
    return {n.lineno: (n.decorator_list[0] if n.decorator_list else n).lineno for n in defs}


def observe(test: str, scratch: Path, seconds: float) -> Json:
    """Return what the tracer saw of one module of tests."""
    work, tracer = scratch / test, Path(__file__).resolve().with_name("tracer.py")
    work.mkdir()
    sandbox = "bwrap --unshare-all --die-with-parent --new-session --ro-bind / / --dev /dev --proc /proc --clearenv"
    folder = ["--bind", work, work, "--chdir", work, "--setenv", "TMPDIR", work, "--setenv", "HOME", work]
    python = [sys.executable, "-I", "-X", "frozen_modules=off", tracer, scratch / "claims", test, seconds]
    command = [str(word) for word in (*sandbox.split(), *folder, *python)]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if not (work / "seen.json").exists():
        sys.exit(f"the tracer of test_{test} left no result:\n{done.stderr[-2000:]}")
    seen: Json = json.loads((work / "seen.json").read_text("utf-8"))
    return seen


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tool", default="asbefore", help="the binary")
    parser.add_argument("--seconds", type=float, default=1.0, help="of CPU, after which a module of tests is stopped")
    parser.add_argument("--likely", action="store_true", help="also count how often likely types are contradicted")
    parser.add_argument("tests", nargs="*", default=TESTS, help="modules of tests, without test_")
    args = parser.parse_args()
    if not (LIBRARY / "test" / "test_textwrap.py").exists():
        sys.exit(f"{sys.executable} lacks its tests; run this with a Python that has them")
    observed: set[int] = set()
    contradicted: dict[int, str] = {}
    with tempfile.TemporaryDirectory(prefix="asbefore-types-") as folder:
        functions = list(infer(str(Path(shutil.which(args.tool) or args.tool).resolve()), Path(folder), args.likely))
        claims = write_claims(functions, Path(folder, "claims"))
        for test in args.tests:
            seen = observe(test, Path(folder), args.seconds)
            observed.update(seen["observed"])
            contradicted |= {number: f"{held}, in test_{test}" for number, held in seen["contradicted"]}
    report(functions, claims, observed, contradicted)
    return int(not observed or any(claims[number]["basis"] == "certain" for number in contradicted))


def write_claims(functions: list[Json], folder: Path) -> list[Json]:
    """Number each type of a place, and write those of each file where the tracer looks for them."""
    claims: list[Json] = []
    files: dict[str, dict[int, list[Json]]] = collections.defaultdict(lambda: collections.defaultdict(list))
    for f in functions:
        for place in f["places"]:
            for basis, spelt in ("certain", place.get("certain")), (place.get("basis"), place.get("likely")):
                if spelt:
                    where = f"{f['path']}::{f['name']}"
                    claims.append(place | {"number": len(claims), "basis": basis, "type": spelt, "where": where})
                    files[f["path"]][f["start"]].append(claims[-1])
    for path, by_line in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(json.dumps(by_line), "utf-8")
    return claims


def report(functions: list[Json], claims: list[Json], observed: set[int], contradicted: dict[int, str]) -> None:
    for number, held in sorted(contradicted.items()):
        c = claims[number]
        print(f"{c['basis']}: {c['where']}: {c['name']} is {c['type']}, but held {held}")
    places = collections.Counter(place["kind"] for f in functions for place in f["places"])
    print(f"Python {sys.version.split()[0]}: {len(functions)} functions")
    rows = [(f"certain {kind}s", "certain", [kind]) for kind in places] + [("certain", "certain", list(places))]
    rows += [(basis, basis, list(places)) for basis in sorted({c["basis"] for c in claims} - {"certain"})]
    for label, basis, kinds in rows:
        numbers = {c["number"] for c in claims if c["basis"] == basis and c["kind"] in kinds}
        total = sum(places[kind] for kind in kinds)
        print(
            f"{label}: {len(numbers)} of {total} places ({len(numbers) / total:.1%}),",
            f"{len(numbers & observed)} observed, {len(numbers & contradicted.keys())} contradicted",
        )


if __name__ == "__main__":
    sys.exit(main())
