"""Make imports find the revision, and never an installed copy of it."""

import os
import sys
from collections.abc import Sequence
from importlib import machinery, util
from types import ModuleType


def cache_bytecode(folder: str, cache: str) -> None:
    """Keep the compiled form of modules from a read-only folder in the cache, for the next process."""

    def cached(path: str) -> str:
        return cache + path if path.endswith(".pyc") else path

    class Loader(machinery.SourceFileLoader):
        def get_data(self, path: str) -> bytes:
            return super().get_data(cached(path))

        def set_data(self, path: str, data: object, *, _mode: int = 0o666) -> None:
            super().set_data(cached(path), data, _mode=_mode)  # type: ignore[arg-type]

    make_finder = machinery.FileFinder.path_hook(
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES), (Loader, machinery.SOURCE_SUFFIXES)
    )

    def hook(path: str) -> machinery.FileFinder:
        if not (path + os.sep).startswith(folder + os.sep):
            raise ImportError(path)
        return make_finder(path)  # type: ignore[return-value]

    sys.path_hooks.insert(0, hook)
    sys.path_importer_cache.clear()


def forget_editable_installs() -> None:
    """Undo what their .pth files did as Python started, since that points into the user's own folders."""
    sys.meta_path[:] = [
        finder
        for finder in sys.meta_path
        if not getattr(finder, "__module__", "").startswith(("__editable__", "editables."))
    ]
    for name, module in list(sys.modules.items()):
        spec = getattr(module, "__dict__", {}).get("__spec__")  # plain getattr would trigger a lazy module
        if isinstance(getattr(spec, "loader", None), machinery.NamespaceLoader):
            del sys.modules[name]


class Editable:
    """Finds the modules that editable installs name one by one, each in the revision or among the staged files."""

    def __init__(self, mapped: dict[str, str], project: str, root: str) -> None:
        self.mapped, self.project, self.root = mapped, project, root
        sys.meta_path.insert(0, self)

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> machinery.ModuleSpec | None:
        if name.partition(".")[0] in sys.stdlib_module_names:
            return None
        if name not in self.mapped:
            if not any(inner.startswith(name + ".") for inner in self.mapped):
                return None
            return machinery.PathFinder.find_spec(name, path) or _namespace(name, [])  # a parent of a mapped module
        own = machinery.PathFinder.find_spec(name, [self.root]) if path is None else None
        if own is not None and own.origin is not None:
            return own
        stem = self.mapped[name]
        for file in [stem + "/__init__.py", *(stem + suffix for suffix in machinery.all_suffixes())]:
            if os.path.isfile(file):
                return util.spec_from_file_location(name, file)
        if os.path.isdir(stem):
            portions = machinery.PathFinder.find_spec(name, path)
            return _namespace(name, [stem, *(portions and portions.submodule_search_locations or ())])
        # The change may have moved it.
        moved = machinery.PathFinder.find_spec(name, [at for at in path or sys.path if at.startswith(self.project)])
        if moved is None:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return moved


def _namespace(name: str, folders: list[str]) -> machinery.ModuleSpec:
    spec = machinery.ModuleSpec(name, None, is_package=True)
    spec.submodule_search_locations = folders
    return spec


class Owner:
    """Resolves the project's names within the revision alone, even those that are missing there."""

    def __init__(self, project: str, root: str, provided: dict[str, list[str]]) -> None:
        self.project, self.root = project, root
        self.roots = {name: [within(project, root) for root in roots] for name, roots in provided.items()}
        self.usual = set(sys.path)
        self.claimed: set[str] = set()
        sys.meta_path.insert(0, self)

    def claim(self, top: str) -> None:
        """Take a top-level name, even if something else is loaded under it."""
        if top not in self.claimed:
            self.claimed.add(top)
            self.roots.setdefault(top, [])
            for name in [name for name in sys.modules if name.partition(".")[0] == top]:
                del sys.modules[name]

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> machinery.ModuleSpec | None:
        if name.partition(".")[0] not in self.roots:
            return None
        if path is None:
            # A script may have put a folder of the project on the path.
            added = [entry for entry in sys.path if entry not in self.usual]
            places, installed = [*added, self.root, *self.roots[name]], sys.path
        else:
            places = installed = list(path)
        if name in self.roots:
            places = [place for place in dict.fromkeys(places) if self.holds(place)]
        spec = machinery.PathFinder.find_spec(name, places)
        if spec is None and name in self.roots:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        if spec is not None and spec.origin is None and spec.submodule_search_locations is not None:
            # Other distributions may share a namespace package.
            portions = [os.path.join(place, name.rpartition(".")[2]) for place in installed if not self.holds(place)]
            shared = [
                at for at in portions if os.path.isdir(at) and not os.path.exists(os.path.join(at, "__init__.py"))
            ]
            spec.submodule_search_locations = list(dict.fromkeys([*spec.submodule_search_locations, *shared]))
        return spec

    def holds(self, path: str) -> bool:
        return (os.path.abspath(path) + os.sep).startswith(self.project + os.sep)


def within(project: str, folder: str) -> str:
    return os.path.normpath(os.path.join(project, folder))
