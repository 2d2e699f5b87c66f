"""Drive unittest, and Django's runner on top of it, where pytest cannot be used."""

import importlib
import inspect
import os
import sys
import time
import traceback
import unittest
from collections.abc import Iterator
from typing import Any

from .cases import Case, Ending, Problem, Serve


class Unittest:
    def __init__(self, folders: list[str], django: Any) -> None:
        self.name = "django" if django else "unittest"
        self.folders, self.django = folders, django
        self.result = unittest.TestResult()  # it remembers which class and module are set up

    def collect(self, path: str) -> list[Case]:
        try:
            module = importlib.import_module(_importable(path))
            tests = list(_flattened(unittest.defaultTestLoader.loadTestsFromModule(module)))
            if self.django and any(getattr(test, "databases", None) for test in tests):
                self.django, django = None, self.django
                django.setup_databases()
        except unittest.SkipTest:
            return []
        except (Exception, SystemExit):
            raise Problem(traceback.format_exc()) from None
        cases = [
            Case(f"{path}::{type(test).__name__}::{name}", name, module, type(test), getattr(type(test), name))
            for test in tests
            if hasattr(type(test), name := test.id().rpartition(".")[2])
        ]
        for name, function in vars(module).items():
            if name.startswith("test") and inspect.isfunction(function) and not function.__code__.co_argcount:
                cases.append(Case(f"{path}::{name}", name, module, None, function))
        return cases

    def run(self, case: Case, following: Case | None) -> Ending:
        result: Any = self.result
        ending = Ending()

        def record(test: unittest.TestCase, error: Any) -> None:
            ending.status = "failed" if isinstance(test, unittest.TestCase) else "broken"
            ending.error = ending.error or error[0].__qualname__

        result.addError = result.addFailure = record
        result.addSubTest = lambda test, _, error: record(test, error) if error else None
        result.addSkip = result.addExpectedFailure = lambda *_: setattr(ending, "status", "skipped")
        result._testRunEntered = True  # so that the suite leaves the class set up
        test = case.cls(case.handle) if case.cls else unittest.FunctionTestCase(case.callable)
        started = time.monotonic()
        unittest.TestSuite([test]).run(result)
        if following is None:
            result._testRunEntered = False
            unittest.TestSuite().run(result)
            self.result = unittest.TestResult()
        if not result.testsRun and time.monotonic() > started and ending.status == "passed" and following:
            ending.status = "broken"  # its class failed to set up earlier
        result.testsRun = 0
        return ending


def _flattened(suite: Any) -> Iterator[unittest.TestCase]:
    for test in suite:
        yield from _flattened(test) if isinstance(test, unittest.TestSuite) else [test]


def _importable(path: str) -> str:
    """Return a file's module name, and put the folder that the name starts from on the path."""
    root = os.path.dirname(os.path.abspath(path))
    while os.path.exists(os.path.join(root, "__init__.py")) and root != os.getcwd():
        root = os.path.dirname(root)
    if root not in sys.path:
        sys.path.insert(0, root)
    importlib.invalidate_caches()
    return os.path.relpath(path, root).removesuffix(".py").removesuffix("/__init__").replace(os.sep, ".")


def _django_runner() -> Any:
    importlib.import_module("django").setup()
    settings = importlib.import_module("django.conf").settings
    django = importlib.import_module("django.test.utils").get_runner(settings)(verbosity=0, interactive=False)
    django.setup_test_environment()
    return django


def start(arguments: list[str], settings: str, serve: Serve) -> None:
    try:
        django = _django_runner() if settings else None
    except (Exception, SystemExit):
        raise Problem(traceback.format_exc()) from None
    serve(Unittest([os.path.normpath(path) for path in arguments if os.path.exists(path)], django))
