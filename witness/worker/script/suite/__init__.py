"""Run a project's tests, and changed copies of them, beside one revision.

This process starts the project's test runner and imports the test modules. Tests run in forks of it, so that one
which hangs, crashes or leaves a mess costs only itself.
"""

import importlib
import importlib.util
import os
import sys
import traceback
from collections.abc import Callable
from typing import Any

from .. import regexes
from . import doctests, forking, probes
from .cases import Case, Driver, Json, Problem
from .forms import forms_of
from .pruning import standalone, tolerate_imports
from .running import Runs


class Server:
    def __init__(self, driver: Driver, project: str) -> None:
        self.driver, self.project = driver, project
        self.cases: dict[str, Case] = {}
        self.runs = Runs(driver, project, self.cases)
        self.tree = forking.Tree(project)

    def collect(self, request: Json) -> Json:
        path = request["path"]
        if request["text"]:
            self.tree.write(path, request["text"])
        try:
            found = self._collect(path, request["tolerant"])
        except Problem as problem:
            return problem.reply(self.project)
        finally:
            self.tree.keep()
        self.cases |= {case.name: case for case in found}
        return {"tests": [case.name for case in found], "onImport": probes.statements(probes.take())}

    def _collect(self, path: str, tolerant: bool) -> list[Case]:
        try:
            return self.driver.collect(path)
        except Problem:
            if not tolerant:
                raise
        tolerate_imports(path)
        return self.driver.collect(path)

    def run(self, request: Json) -> Json:
        answers, learnt = forking.run_all(request["items"], request["seconds"], self.runs.batch)
        self.tree.restore()
        self._import(learnt.modules)
        if learnt.slow_set_up:
            self.runs.set_up(learnt.slow_set_up)
            self.tree.keep()
        return {"answers": answers, "onImport": probes.statements(probes.take())}

    def check(self, request: Json) -> Json:
        """Run whole files, each as the runner would if it were given only that."""
        answers = []
        for item in request["items"]:
            self.tree.write(item["path"], item["text"])
            answered, learnt = forking.run_all([item], 0, self.runs.whole_file)
            os.unlink(item["path"])
            self.tree.restore()
            self._import([name for name, file in learnt.modules.items() if self._is_safe_to_import(name, file)])
            answers += answered
        return {"answers": answers}

    def _is_safe_to_import(self, name: str, file: str) -> bool:
        """Tell whether a file that forgot an import would still fail, with the module loaded beforehand."""
        return not file.startswith(self.project) or "." not in name and file.endswith("__init__.py")

    def _import(self, modules: Any) -> None:
        """Load what a fork had to load, so that the next need not."""
        for name in modules:
            if "test" not in name.rpartition(".")[2]:
                try:
                    importlib.import_module(name)
                except BaseException:  # the test has made it, or set it up in some way
                    continue

    def forms(self, request: Json) -> Json:
        return {"forms": forms_of(self.cases[request["test"]], self.project)}

    def write(self, request: Json) -> Json:
        return standalone(self.cases[request["test"]], request["source"], request["name"], self.project)

    def doctests(self, request: Json) -> Json:
        return {"text": doctests.as_tests(request["text"], request["module"])}

    def samples(self, request: Json) -> Json:
        found = (text for pattern in request["patterns"] for text in regexes.samples(pattern, 8))
        return {"samples": [text for text in found if isinstance(text, str) and text.isascii()]}


def main(importer: Any, project: str, receive: Callable[[], Any], send: Callable[[Any], None]) -> None:
    start = receive()
    probes.install(project, start["probes"] or {}, start["opened"] or {})
    _prepare_environment(project, start)

    def serve(driver: Driver) -> None:
        server = Server(driver, project)
        send({"runner": driver.name, "folders": driver.folders, "onImport": probes.statements(probes.take())})
        while True:
            try:
                request = receive()
            except EOFError:
                os._exit(0)  # the runner's own ending may take long, and nobody is waiting for it
            try:
                send(getattr(server, request["do"])(request))
            except Exception:
                send({"crash": traceback.format_exc()})

    for name in start["supply"] or ():
        try:
            importer.load(name)
        except Exception:
            continue  # it may import once the runner has set it up
    try:
        _driver(start).start(start["arguments"] or [], start["settings"], serve)
    except Problem as problem:
        send(problem.reply(project))


def _prepare_environment(project: str, start: Json) -> None:
    """Let the programs that a test starts find the revision, and this environment's commands."""
    sys.path += [os.path.join(project, folder) for folder in (".", start["settingsFolder"] or ".")]
    sys.path[:] = dict.fromkeys(map(os.path.normpath, sys.path))
    os.environ["PYTHONPATH"] = os.pathsep.join(entry for entry in sys.path if entry.startswith(project))
    os.environ["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    os.environ.setdefault("MPLBACKEND", "agg")
    os.environ.setdefault("USER", "user")
    if start["settings"]:
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", start["settings"])


def _driver(start: Json) -> Any:
    has = importlib.util.find_spec
    pytest_can_set_up = not start["settings"] or start["hasConftest"] or has("pytest_django")
    name = ".under_pytest" if has("pytest") and pytest_can_set_up else ".under_unittest"
    return importlib.import_module(name, __name__)
