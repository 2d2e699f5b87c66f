"""Import a module from a bare checkout, supplying what a build, an install or an older Python would have.

Each failure is matched with a remedy, and the import starts again. Our caller, who has both revisions, says whether
it is the environment that lacks the name. A stand-in for an absent package only gets the import through: any later
use of it raises the audit event "asbefore.standin", so that the script can tell.
"""

import importlib
import os
import re
import signal
import sys
import tempfile
import traceback
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from . import absent, contracts, variables
from .loading import Owner

MOST_REMEDIES = 12
MOST_SECONDS = 600  # only for a process whose caller was killed outright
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

    def __init__(self, cause: str, advice: str, error: str, blame: str, way_in: str) -> None:
        super().__init__(f"{cause}; {advice}")
        self.reply = {"Problem": str(self), "Cause": cause, "Error": error, "Blame": blame, "WayIn": way_in}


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

    def __init__(self, withheld: list[str], supplied: list[str]) -> None:
        self.withheld, self.supplied = withheld, supplied
        self.versions: set[str] = set()
        self.packages: set[str] = set()
        self.nagini_names: list[str] = []

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name in self.versions or name.partition(".")[0] in self.packages:
            return ModuleSpec(name, self, is_package=name not in self.versions)  # type: ignore[arg-type]
        # This does not wait for the import to fail, or code with a fallback in Python would be tested on that.
        last = os.sep + name.rpartition(".")[2]
        if any(os.path.normpath(str(at)) + last == stem for stem in self.withheld for at in path or sys.path):
            remedy = f"a stand-in for the extension {name}, and no input that uses it counts"
            if remedy not in self.supplied:
                self.supplied.append(remedy)
            return ModuleSpec(name, self)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ in self.versions:
            exec(VERSION_TEXT, vars(module))
        else:
            vars(module)["__getattr__"] = _module_attribute
            if HARMLESS:
                vars(module).update(contracts.members(module.__name__, self.nagini_names))


class Importer:
    """Imports modules of the revision."""

    def __init__(
        self, owner: Owner, lacks: Callable[[str, str], bool], withheld: list[str], absent_files: absent.Files
    ) -> None:
        self.absent_files = absent_files
        self.owner, self.project, self.lacks = owner, owner.project, lacks
        self.supplied: list[str] = []  # a description of each stand-in
        self.restarted: Callable[[], None] = lambda: None
        self.supplier = Supplier(withheld, self.supplied)
        sys.meta_path.insert(0, self.supplier)

    def report(self) -> dict[str, list[str]]:
        """Say how this process differs from one in a complete checkout."""
        return {"Supplied": self.supplied, "Missed": sorted(self.absent_files.sought)}

    def load(self, name: str, optional: bool = False) -> ModuleType:
        self.owner.claim(name.partition(".")[0])
        while True:
            unset: list[str] = []
            try:
                with variables.recording_unset(unset, self.project):
                    return _import_without_fork(name)
            except BaseException as error:
                if optional and isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
                    return ModuleType(name)
                remedy = self._supply(error, name)
                if remedy is None or remedy in self.supplied or len(self.supplied) == MOST_REMEDIES:
                    blame = "environment" if remedy else self.blame(error)
                    advice = self._advice(error, blame, variables.to_blame(error, unset))
                    cause, way_in = self._cause(error), _closes_cycle(error)
                    raise Failure(cause, advice, type(error).__qualname__, blame, way_in) from None
                self.supplied.append(remedy)
            _forget(self.project)
            self.absent_files.sought.clear()
            self.restarted()

    def _supply(self, error: BaseException, importing: str) -> str | None:
        if type(error).__name__ in ("PackageNotFoundError", "DistributionNotFound"):
            name = re.split(r"[^\w.-]", str(error.args[0]))[0]
            is_lacking = self._raised_in_library(error) or self.lacks("metadata", name)
            return _supply_metadata(name) if is_lacking else None
        if HARMLESS and (decorator := contracts.supply_decorator(error)):
            return decorator
        module, attribute = _missing(error)
        if attribute and module.partition(".")[0] in sys.stdlib_module_names:
            removed = (module, attribute) in REMOVED or self.lacks("attribute", f"{module}.{attribute}")
            return _supply_removed(module, attribute) if removed and module in sys.modules else None
        name = f"{module}.{attribute}" if attribute else module
        if not name or f"{importing}.".startswith(name + "."):
            return None
        if VERSION_FILE.search(name) and (self._raised_in_library(error) or self.lacks("generated", name)):
            self.supplier.versions.add(name)
            return f"the generated module {name}, with version 0"
        if "." in name or name in self.owner.roots:
            return None
        if not self._raised_in_library(error) and not self._lacks_package(name):
            return None
        self.supplier.packages.add(name)
        if HARMLESS and name in ("icontract", "deal", "nagini_contracts"):
            return f"a stand-in for {name}, which checks nothing itself"
        return f"a stand-in for {name}, and no input that uses it counts (install {DISTRIBUTIONS.get(name, name)})"

    def _lacks_package(self, name: str) -> bool:
        return self.lacks("package", name) or name in DISTRIBUTIONS and self.lacks("package", DISTRIBUTIONS[name])

    def _raised_in_library(self, error: BaseException) -> bool:
        """Tell whether it was an installed library that asked for what is missing, as it was being imported."""
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.name == "<module>"]
        return bool(frames) and not self.owner.holds(frames[-1].filename)

    def blame(self, error: BaseException) -> str:
        """Return "code" if the error would also arise in a complete environment, outside the sandbox.

        Return "environment" if it would not, and "" if it may be either.
        """
        module, attribute = _missing(error)
        top = module.partition(".")[0]
        frames = self._frames(error)
        if isinstance(error, SyntaxError):
            return "environment" if self.lacks("upgrade", "python") else "code"
        if isinstance(error, NameError):
            return "code"
        if module in self.supplier.versions:
            return "environment"
        if top in self.owner.roots:
            return "environment" if self.lacks("extension", f"{module}.{attribute}".rstrip(".")) else "code"
        if top in sys.stdlib_module_names:
            other_system = module == top and not attribute
            return "environment" if other_system or self.lacks("upgrade", "python") else "code"
        if top:
            is_whole = module == top and not attribute
            not_installed = is_whole and (self._lacks_package(top) or self.lacks("unknown", top))
            return "environment" if not_installed or self.lacks("upgrade", DISTRIBUTIONS.get(top, top)) else "code"
        last_line = (frames[-1].line or "") if frames else ""
        hit_sandbox = isinstance(error, (OSError, MemoryError)) and not isinstance(error, FileNotFoundError)
        read_fake_version = self.supplied and "version" in last_line.lower()
        if hit_sandbox or read_fake_version or any("a stand-in" in remedy for remedy in self.supplied):
            return "environment"
        mistake = isinstance(error, (TypeError, AttributeError, re.error)) and not self._raised_in_library(error)
        # An explicit raise may be a check of the environment.
        return "code" if mistake and frames and not last_line.startswith("raise") else ""

    def _frames(self, error: BaseException) -> list[traceback.FrameSummary]:
        return [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith(self.project)]

    def _cause(self, error: BaseException) -> str:
        frames = self._frames(error)
        where = f" at {os.path.relpath(frames[-1].filename, self.project)}:{frames[-1].lineno}" if frames else ""
        message = str(error).replace(self.project + os.sep, "").partition("\n")[0][:200]
        return f"{type(error).__name__}{where}" + (f" ({message})" if message else "")

    def _advice(self, error: BaseException, blame: str, unset: list[str]) -> str:
        if unset:
            return f"if it needs the environment variable {' or '.join(unset)}, set it in [tool.asbefore.env]"
        if blame == "code" and isinstance(error, ModuleNotFoundError):
            return "correct the name, or declare the dependency"
        if blame == "code" or not self.supplier.packages:
            return "if it imports in another environment, name that one with --python"
        missing = " ".join(sorted(DISTRIBUTIONS.get(name, name) for name in self.supplier.packages))
        return f"install {missing} for this interpreter"


def _missing(error: BaseException) -> tuple[str, str]:
    """Return the module that an error says is missing, or the module and its attribute."""
    if isinstance(error, ModuleNotFoundError):
        return error.name or "", ""
    if found := re.match(r"cannot import name '(\w+)' from (?:partially initialized module )?'([\w.]+)'", str(error)):
        return found[2], found[1]
    if found := re.match(r"(?:partially initialized )?module '([\w.]+)' has no attribute '(\w+)'", str(error)):
        return found[1], found[2]
    return "", ""


def _closes_cycle(error: BaseException) -> str:
    """Return the module that needed one which was still being imported, if that is what went wrong."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__) if frame.f_code.co_name == "<module>"]
    return str(frames[-1].f_globals.get("__name__")) if frames and "partially initialized" in str(error) else ""


def _import_without_fork(name: str) -> ModuleType:
    """Import without letting the module fork, since each copy would go on to answer for this process."""
    importing = True

    def refuse_fork(event: str, args: object) -> None:
        if importing and event in ("os.fork", "os.forkpty"):
            raise PermissionError("an import may not fork")

    sys.addaudithook(refuse_fork)
    signal.alarm(MOST_SECONDS)
    try:
        return importlib.import_module(name)
    finally:
        importing = False
        signal.alarm(0)


def _forget(project: str) -> None:
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(project + os.sep):
            del sys.modules[name]
    importlib.invalidate_caches()


def _supply_metadata(name: str) -> str:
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
