"""Set limits, import one module of a revision, and hand it to the script."""

import contextlib
import gc
import importlib
import json
import os
import random
import resource
import sys
from collections.abc import Callable, Iterator
from typing import Any

from . import absent, contracts, loading, metadata, standins

MOST_MEMORY = 4 << 30
MOST_FILE_SIZE = 64 << 20


def main(project: str, staged: str, cache: str, scratch: str, sandbox: str) -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    encode, decode = json.JSONEncoder().encode, json.loads

    def receive() -> Any:
        line = requests.readline()
        if not line:
            raise EOFError
        return decode(line)

    def send(reply: Any) -> None:
        replies.write(encode(reply).encode() + b"\n")
        replies.flush()

    wanted = receive()
    root = loading.within(project, wanted["Root"])
    others = [loading.within(project, folder) for folder in wanted["Roots"]]
    areas = ["/", project, staged]  # in the order of our caller's constants
    imports = [loading.within(areas[entry["In"]], entry["Path"]) for entry in wanted["Imports"]]
    mapped = {name: loading.within(areas[entry["In"]], entry["Path"]) for name, entry in wanted["Mapped"].items()}
    loading.cache_bytecode(project, cache)
    loading.cache_bytecode(staged, cache)
    script = importlib.import_module("asbefore_" + (wanted["Script"] or "script"))
    gc.freeze()
    gc.enable()
    sys.path[:] = dict.fromkeys([root, *imports, *others])
    sys.argv[:] = ["python"]
    loading.forget_editable_installs()
    # Set here and not by our caller, so that the settings cannot steer the sandbox or the start of Python.
    os.environ.update(wanted["Variables"] or {})
    _limit()
    _silence()
    if sandbox != "bubblewrap":
        metadata.confine(project, cache, scratch)
    send({})  # the interpreter has started: any later failure may be the project's
    receive()

    def lacks(kind: str, name: str) -> bool:
        send({"Lacks": [kind, name]})
        return bool(receive())

    loading.Editable(mapped, project, root)
    withheld = [loading.within(project, stem) for stem in wanted["Withheld"] or ()]
    owner = loading.Owner(project, root, wanted["Provided"])
    importer = standins.Importer(owner, lacks, withheld, absent.Files(project, wanted["Absent"] or []))
    os.chdir(project)
    if wanted["Script"]:
        with _seeded(wanted["HashSeed"]):
            send({})
            script.main(importer, project, receive, send)
        return
    if wanted["Unguarded"]:
        standins.HARMLESS.update(contracts.CALLED)
        importer.supplier.nagini_names = wanted["NaginiNames"].split()
    try:
        with _seeded(wanted["HashSeed"]), _traced(project, wanted["Traced"]) as entered:
            module = importer.load(wanted["Name"], wanted["Optional"])
    except standins.Failure as failure:
        send({"Problem": str(failure)})
        return
    if wanted["Verifying"]:
        contracts.reclaim_classes()
    os.chdir(scratch)
    send(importer.report() | {"Alike": _loaded_alike(wanted["Name"]), "Entered": entered})
    script.main(module, project, receive, send)


def _loaded_alike(name: str) -> list[str]:
    """Return the modules that importing a module's top package loads, if the module is among them.

    Importing any one of them has just the same effect.
    """
    package = name.partition(".")[0]
    order = list(sys.modules)  # Python moves a module to the end when its import finishes
    loaded = order[: order.index(package) + 1] if package in order else []
    return [other for other in loaded if other.partition(".")[0] == package] if name in loaded else []


@contextlib.contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """Give both revisions the same random numbers while they are imported."""
    random.seed(seed)
    real = os.urandom
    draw: Callable[[int], bytes] = random.Random(seed).randbytes
    os.urandom = vars(random)["_urandom"] = lambda size, /: draw(size)
    try:
        yield
    finally:
        draw = os.urandom = vars(random)["_urandom"] = real


@contextlib.contextmanager
def _traced(project: str, wanted: bool) -> Iterator[list[dict[str, object]]]:
    """Give a list that, at the end, holds the project's functions that were entered meanwhile."""
    entered: list[dict[str, object]] = []
    places: set[tuple[str, int]] = set()

    def note(frame: Any, *_: object) -> None:
        if frame.f_code.co_name != "<module>":
            places.add((frame.f_code.co_filename, frame.f_code.co_firstlineno))

    if not wanted:
        yield entered
        return
    import threading

    sys.settrace(note)
    threading.settrace(note)
    yield entered
    sys.settrace(None)
    inside = project + os.sep
    entered += [{"Path": file.removeprefix(inside), "Line": line} for file, line in places if file.startswith(inside)]


def _limit() -> None:
    limits = {resource.RLIMIT_AS: MOST_MEMORY, resource.RLIMIT_FSIZE: MOST_FILE_SIZE, resource.RLIMIT_CORE: 0}
    for kind, most in limits.items():
        try:
            resource.setrlimit(kind, (most, most))
        except ValueError:
            pass  # the limit is lower already, or this system has no such limit


def _silence() -> None:
    """Point the standard streams at /dev/null, so that the project cannot disturb our requests and replies."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    os.close(nowhere)
