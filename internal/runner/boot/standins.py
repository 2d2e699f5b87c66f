"""Import a module from a bare checkout, supplying what a build, an install or an older Python would have.

Each failure is matched with a remedy, and the import starts again. A stand-in for an absent package only gets the
import through: any later use of it raises the audit event "asbefore.standin", so that the script can tell.
"""

import importlib
import os
import re
import sys
import tempfile
import traceback
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

MOST_REMEDIES = 12
VERSION_FILE = re.compile(r"(?:^|[._])version_*$|__about__$")
VERSION_TEXT = "version = __version__ = VERSION = '0'\nversion_tuple = __version_tuple__ = (0,)\n"

# Names that later Pythons removed: the module, its attributes, and what they meant.
ABSTRACT = (
    "Awaitable ByteString Callable Collection Container Coroutine Generator Hashable ItemsView Iterable Iterator "
    "KeysView Mapping MappingView MutableMapping MutableSequence MutableSet Reversible Sequence Set Sized ValuesView"
)
REMOVED = {
    **{("collections", name): ("collections.abc", name) for name in ABSTRACT.split()},
    ("base64", "decodestring"): ("base64", "decodebytes"),
    ("base64", "encodestring"): ("base64", "encodebytes"),
    ("configparser", "SafeConfigParser"): ("configparser", "ConfigParser"),
    ("fractions", "gcd"): ("math", "gcd"),
    ("time", "clock"): ("time", "perf_counter"),
}

# The distribution to install, where it is not named after its module.
DISTRIBUTIONS = {
    "PIL": "pillow",
    "attr": "attrs",
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python",
    "dateutil": "python-dateutil",
    "distutils": "setuptools",
    "pkg_resources": "setuptools",
    "sklearn": "scikit-learn",
    "yaml": "PyYAML",
}

# The names of absent decorators that may be taken to do nothing.
HARMLESS: set[str] = set()


class Failure(Exception):
    """The module does not import. The message gives the cause and the remedy."""


class Absent(type):
    """Any attribute of a package that is not installed. It can be subclassed, subscripted and called."""

    def __getattr__(cls, name: str) -> Any:
        if name.startswith("__") or "absent" not in vars(cls):
            raise AttributeError(name)
        return _absent(name)

    def __call__(cls, *args: object, **kwargs: object) -> Any:
        if cls.__name__ in HARMLESS:
            return lambda function: function
        return _absent(cls.__name__)

    def __getitem__(cls, key: object) -> Any:
        return _absent(cls.__name__)

    def __instancecheck__(cls, instance: object) -> bool:
        return False


def _absent(name: str) -> Absent:
    sys.audit("asbefore.standin")
    return Absent(name, (Exception,), {"absent": True})


def _module_attribute(name: str) -> Absent:
    if name.startswith("__"):
        raise AttributeError(name)
    return _absent(name)


class Supplier:
    """A finder and loader for the modules that were supplied."""

    def __init__(self) -> None:
        self.versions: set[str] = set()
        self.packages: set[str] = set()

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name in self.versions or name.partition(".")[0] in self.packages:
            return ModuleSpec(name, self, is_package=name not in self.versions)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ in self.versions:
            exec(VERSION_TEXT, vars(module))
        else:
            vars(module)["__getattr__"] = _module_attribute


def import_module(name: str, project: str, optional: bool) -> tuple[ModuleType, list[str]]:
    """Return the module, and a description of each thing that was supplied."""
    supplier = Supplier()
    sys.meta_path.insert(0, supplier)
    supplied: list[str] = []
    while True:
        try:
            return _import_alone(name), supplied
        except BaseException as error:
            if optional and isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
                return ModuleType(name), supplied
            remedy = _supply(error, name, supplier) if len(supplied) < MOST_REMEDIES else None
            if remedy is None or remedy in supplied:
                raise Failure(_explain(error, project, supplier)) from None
            supplied.append(remedy)
        _forget(project)


def _import_alone(name: str) -> ModuleType:
    """Import without letting the module fork, since each copy would go on to answer for this process."""
    importing = True

    def refuse_fork(event: str, args: object) -> None:
        if importing and event in ("os.fork", "os.forkpty"):
            raise PermissionError("an import may not fork")

    sys.addaudithook(refuse_fork)
    try:
        return importlib.import_module(name)
    finally:
        importing = False


def _forget(project: str) -> None:
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(project + os.sep):
            del sys.modules[name]
    importlib.invalidate_caches()


def _supply(error: BaseException, importing: str, supplier: Supplier) -> str | None:
    if type(error).__name__ in ("PackageNotFoundError", "DistributionNotFound"):
        return _supply_metadata(str(error.args[0]))
    if isinstance(error, ModuleNotFoundError) and error.name:
        return _supply_module(error.name, importing, supplier)
    if found := re.match(r"cannot import name '(\w+)' from (?:partially initialized module )?'([\w.]+)'", str(error)):
        attribute, module = found.groups()
    elif found := re.match(r"module '([\w.]+)' has no attribute '(\w+)'", str(error)):
        module, attribute = found.groups()
    else:
        return None
    if module.partition(".")[0] in sys.stdlib_module_names:
        return _supply_removed(module, attribute)
    return _supply_module(f"{module}.{attribute}", importing, supplier)


def _supply_module(name: str, importing: str, supplier: Supplier) -> str | None:
    if VERSION_FILE.search(name) and name != importing:
        supplier.versions.add(name)
        return f"the generated module {name}, with version 0"
    if "." in name or name == importing.partition(".")[0]:
        return None
    supplier.packages.add(name)
    return f"a stand-in for {name}, and no input that uses it counts (install {DISTRIBUTIONS.get(name, name)})"


def _supply_metadata(requirement: str) -> str:
    name = re.split(r"[^\w.-]", requirement)[0]
    site = tempfile.mkdtemp()
    folder = os.path.join(site, re.sub(r"[-.]", "_", name) + "-0.dist-info")
    os.mkdir(folder)
    with open(os.path.join(folder, "METADATA"), "w") as file:
        file.write(f"Metadata-Version: 2.1\nName: {name}\nVersion: 0\n")
    sys.path.append(site)
    if "pkg_resources" in sys.modules:
        sys.modules["pkg_resources"].working_set.add_entry(site)
    return f"package metadata for {name}, with version 0"


def _supply_removed(module: str, attribute: str) -> str:
    if (module, attribute) in REMOVED:
        home, name = REMOVED[module, attribute]
        if hasattr(importlib.import_module(home), name):
            setattr(sys.modules[module], attribute, getattr(sys.modules[home], name))
            return f"{home}.{name} for {module}.{attribute}, which this Python has removed"
    stand_in: Callable[..., object] = _absent(attribute)
    setattr(sys.modules[module], attribute, stand_in)
    return f"a stand-in for {module}.{attribute}, which this Python lacks, and no input that uses it counts"


def _explain(error: BaseException, project: str, supplier: Supplier) -> str:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith(project)]
    where = f" at {os.path.relpath(frames[-1].filename, project)}:{frames[-1].lineno}" if frames else ""
    message = str(error).replace(project + os.sep, "").partition("\n")[0][:200]
    cause = f"{type(error).__name__}{where}" + (f" ({message})" if message else "")
    if not supplier.packages:
        return f"{cause}; if it imports in another environment, name that one with --python"
    missing = " ".join(sorted(DISTRIBUTIONS.get(name, name) for name in supplier.packages))
    return f"{cause}; install {missing} for this interpreter"
