"""Drive pytest, with the project's plugins and configuration, one file and one test at a time."""

import contextlib
import importlib
import io
import itertools
import os
import time
from collections.abc import Callable, Generator
from typing import Any, TypeVar, cast

from .cases import Case, Ending, Problem, Serve

pytest: Any = importlib.import_module("pytest")
runner: Any = importlib.import_module("_pytest.runner")
Function = TypeVar("Function", bound=Callable[..., Any])

# Options of pytest and its usual plugins that measure, distribute, stop early or wait for a person.
OVERRIDES = {
    **{"maxfail": 0, "usepdb": False, "trace": False, "lf": False, "stepwise": False, "no_cov": True},
    **{"cov_source": [], "numprocesses": 0, "dist": "no", "tx": [], "timeout": 0, "reruns": 0},
    **{"benchmark_disable": True, "doctestmodules": False, "doctestglob": [], "pyargs": False},
}


def hook(**options: bool) -> Callable[[Function], Function]:
    return cast(Callable[[Function], Function], pytest.hookimpl(**options))


class Pytest:
    name = "pytest"

    def __init__(self, arguments: list[str], serve: Serve) -> None:
        self.arguments, self.serve = arguments, serve
        self.folders: list[str] = []
        self.session: Any = None
        self.items: list[Any] = []
        self.directories: dict[str, Any] = {}
        self.failures: list[str] = []
        self.ending = Ending()

    @hook(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(
        self, early_config: Any, parser: Any, args: list[str]
    ) -> Generator[None, Any, None]:
        """Leave out the options that the project's configuration has for plugins which are not installed."""
        vars(early_config.known_args_namespace).update(no_cov=True, cov_source=[])
        yield
        unknown = set(parser.parse_known_and_unknown_args(args)[1]) - set(self.arguments)
        lacking = {word for word in unknown if word.startswith("-")}
        args[:] = [
            word
            for before, word in itertools.pairwise(["", *args])
            if word not in lacking and (word.startswith("-") or before not in lacking or "=" in before)
        ]

    @hook(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: Any) -> Generator[None, Any, None]:
        vars(config.option).update({key: value for key, value in OVERRIDES.items() if key in vars(config.option)})
        yield

    @hook(tryfirst=True)
    def pytest_collection(self) -> bool:
        return True

    @hook(tryfirst=True)
    def pytest_runtestloop(self, session: Any) -> bool:
        self.session = session
        paths = (os.path.relpath(str(argument).partition("::")[0]) for argument in session.config.args)
        self.folders = [path for path in paths if os.path.exists(path)]
        self.serve(self)
        return True

    @hook(hookwrapper=True, optionalhook=True)
    def pytest_collect_directory(self, path: Any) -> Generator[None, Any, None]:
        """Give a folder the same node each time, since its conftest's fixtures belong to the first."""
        outcome = yield
        if outcome.excinfo is None:
            outcome.force_result(self.directories.setdefault(str(path), outcome.get_result()))

    @hook(hookwrapper=True)
    def pytest_collection_finish(self, session: Any) -> Generator[None, Any, None]:
        """Keep the conftests of the folders that have not been collected yet."""
        pending = getattr(session._fixturemanager, "_pending_conftests", {})
        kept = dict(pending)
        yield
        pending.update(kept)

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self.failures.append(str(report.longrepr))

    def collect(self, path: str) -> list[Case]:
        self.failures.clear()
        try:
            items = list(self.session.perform_collect([path]))
        except (Exception, SystemExit) as error:
            raise Problem(self.failures[-1] if self.failures else f"{type(error).__name__}: {error}") from None
        finally:
            self.session.items = self.items
        if self.failures and not items:
            raise Problem(self.failures[-1])
        self.items += items  # pytest-django sets up the databases that these ask for
        return [_case(item, path) for item in items]

    @hook(tryfirst=True)
    def pytest_runtest_protocol(self, item: Any, nextitem: Any) -> bool:
        item.repr_failure = item._repr_failure_py = lambda *_, **__: ""  # which takes longer than most tests
        for report in runner.runtestprotocol(item, log=False, nextitem=nextitem):
            if report.when == "setup":
                self.ending.set_up = report.duration
            if self.ending.status == "passed" and not report.passed:
                self.ending.status = "broken" if report.failed and report.when == "setup" else report.outcome
        item._report_sections.clear()
        return True

    @hook(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: Any) -> Generator[None, Any, None]:
        yield
        if call.excinfo is not None and not self.ending.error:
            self.ending.error = call.excinfo.type.__qualname__

    @hook(tryfirst=True, optionalhook=True)
    def pytest_runtest_logreport(self, report: Any) -> None:
        """Only a subtest is reported to this hook."""
        if report.failed:
            self.ending.status, self.ending.error = "failed", self.ending.error or "AssertionError"

    def run(self, case: Case, following: Case | None) -> Ending:
        self.ending, started = Ending(), time.monotonic()
        kept = self.session if following is None else case.handle.parent if following is case else following.handle
        case.handle.ihook.pytest_runtest_protocol(item=case.handle, nextitem=kept)
        self.ending.set_up = min(self.ending.set_up, time.monotonic() - started)  # a test may have set the clock
        return self.ending


def _case(item: Any, path: str) -> Case:
    case = Case(path + "::" + item.nodeid.partition("::")[2], item)
    if isinstance(item, pytest.Function):
        case.module, case.cls = item.module, item.cls
        name = item.originalname or item.name
        case.callable = getattr(item.cls or item.module, name, None)
        definitions = {name: found[-1] for name, found in item._fixtureinfo.name2fixturedefs.items()}
        for name, value in getattr(getattr(item, "callspec", None), "params", {}).items():
            function = getattr(definitions.pop(name, None), "func", None)
            if function is None or function.__module__.startswith("_pytest"):  # and not a fixture's own parameter
                case.parameters[name] = value
        case.fixtures = {name: found.func for name, found in definitions.items() if found.scope == "function"}
    return case


def start(arguments: list[str], settings: str, serve: Serve) -> None:
    said = io.StringIO()
    with contextlib.redirect_stderr(said):
        try:
            plugin = Pytest(arguments, serve)
            status = pytest.main(["--assert=plain", "--tb=short", "-qq", *arguments], plugins=[plugin])
        except (Exception, SystemExit) as error:
            raise Problem(f"{type(error).__name__}: {error}") from None
    raise Problem(said.getvalue() or f"pytest ended with status {int(status)}")
