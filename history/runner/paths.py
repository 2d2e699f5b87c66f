"""Say where this interpreter finds code. It runs outside the sandbox, with -S and without PYTHONPATH."""

import json
import os
import site
import sys
from collections.abc import Sequence
from importlib import machinery
from types import ModuleType

standard = list(sys.path)


def installed() -> list[str]:
    return [*standard, *site.getsitepackages(), *([site.getusersitepackages()] if site.ENABLE_USER_SITE else [])]


class NoCustomizing:
    """Keeps Python from running a sitecustomize.py that belongs to an editable install, which may be the project."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> None:
        if name in ("sitecustomize", "usercustomize"):
            found = machinery.PathFinder.find_spec(name)
            if found is not None and os.path.dirname(found.origin or "") not in installed():
                raise ModuleNotFoundError(name=name)


def mapped() -> dict[str, str]:
    """Return the modules that editable installs find by a table: those of setuptools, and of the editables library."""
    places: dict[str, str] = {}
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):
            places |= getattr(module, "MAPPING", {})
        elif name == "editables.redirector":
            places |= getattr(module.RedirectingFinder, "_redirections", {})
    return {name: place.removesuffix("/__init__.py").removesuffix(".py") for name, place in places.items()}


def libraries() -> list[str]:
    try:
        with open("/proc/self/maps", errors="surrogateescape") as maps:
            return sorted({line[line.index("/") :].rstrip("\n") for line in maps if "/" in line and ".so" in line})
    except OSError:
        return []  # a system with no /proc has no sandbox either


sys.meta_path.insert(0, NoCustomizing())
site.main()
paths = {
    "Executables": [sys.executable, getattr(sys, "_base_executable", sys.executable)],
    "Prefix": sys.prefix,
    "Bases": [sys.base_prefix, sys.base_exec_prefix],
    "Installed": installed(),
    "Imports": [entry for entry in sys.path if os.path.isabs(entry)],
    "Mapped": mapped(),
    "Libraries": libraries(),
    "Suffixes": machinery.EXTENSION_SUFFIXES,
}
print("\n" + json.dumps(paths))
