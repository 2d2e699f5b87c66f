"""Run the text of a reproducing test, with the little of pytest that it may use, since pytest may not be installed."""

import contextlib
import io
import os
import sys
import tempfile
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any


@contextlib.contextmanager
def raises(expected: type[BaseException]) -> Iterator[SimpleNamespace]:
    caught = SimpleNamespace()
    try:
        yield caught
    except expected as error:
        caught.type = type(error)
    else:
        raise AssertionError


def passes(text: str) -> list[bool]:
    """Say whether the test passes, and whether it does so again in the same process."""
    modules: dict[str, Any] = sys.modules
    modules["pytest"] = SimpleNamespace(raises=raises)
    scope: dict[str, Any] = {"__name__": "test_witness"}
    exec(compile(text, "<witness>", "exec"), scope)
    return [_passes(scope["test_behaves_as_before"]) for _ in range(2)]


def _passes(test: Any) -> bool:
    stdout = io.StringIO()
    fixtures = {
        "capsys": SimpleNamespace(readouterr=lambda: SimpleNamespace(out=stdout.getvalue())),
        "monkeypatch": SimpleNamespace(chdir=os.chdir),
        "tmp_path": tempfile.mkdtemp(),
    }
    code = getattr(test, "__wrapped__", test).__code__
    try:
        with contextlib.redirect_stdout(stdout):
            test(**{name: fixtures[name] for name in code.co_varnames[: code.co_argcount]})
    except (Exception, SystemExit):
        return False
    return True
