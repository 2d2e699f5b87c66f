"""Make imports find the revision, and never an installed copy of it."""

import os
import sys
from collections.abc import Sequence
from importlib import machinery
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


def own(top: str, root: str) -> None:
    """Resolve a top-level name within the root alone, even if it is missing there or is loaded already."""

    class Finder:
        @staticmethod
        def find_spec(
            name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
        ) -> machinery.ModuleSpec | None:
            if name.partition(".")[0] != top:
                return None
            spec = machinery.PathFinder.find_spec(name, [root] if path is None else path)
            if spec is None:
                raise ModuleNotFoundError(f"No module named {name!r}", name=name)
            if spec.submodule_search_locations is not None:
                # A namespace package would otherwise take in the installed portions too.
                spec.submodule_search_locations = list(spec.submodule_search_locations)
            return spec

    for name in [name for name in sys.modules if name.partition(".")[0] == top]:
        del sys.modules[name]
    sys.meta_path.insert(0, Finder)
