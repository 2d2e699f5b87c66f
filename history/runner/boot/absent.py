"""Notice code that looks for a file which the revision has and its copy lacks, such as an object of Git LFS.

Such code often has a fallback, so it runs without an error, and shows nothing about the revision. Each look raises
the audit event "asbefore.absent" with the file's name.
"""

import functools
import os
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any


class Files:
    """The absent files and folders, by their names in the revision."""

    def __init__(self, project: str, names: list[str]) -> None:
        self.prefix = project + os.sep
        self.sought: set[str] = set()
        # A folder that holds only absent files is missing from the copy too.
        self.by_missing_path = {self._outermost_missing(name): name for name in names}
        self.by_folder = {os.path.dirname(path): name for path, name in self.by_missing_path.items()}
        if names:
            sys.addaudithook(self._audit)
            sys.meta_path.append(self)
            for function in (os.stat, os.lstat, os.access):  # these raise no audit event
                self._wrap(function)

    def _outermost_missing(self, name: str) -> str:
        while not os.path.isdir(self.prefix + os.path.dirname(name)):
            name = os.path.dirname(name)
        return name

    def _wrap(self, function: Callable[..., Any]) -> None:
        @functools.wraps(function)
        def wrapper(path: object, *args: object, **kwargs: object) -> Any:
            self._look_for(path)
            return function(path, *args, **kwargs)

        setattr(os, function.__name__, wrapper)
        for supported in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks, os.supports_effective_ids):
            if function in supported:
                supported.add(wrapper)

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event in ("open", "sqlite3.connect", "ctypes.dlopen"):
            self._look_for(args[0])
        elif event in ("os.listdir", "os.scandir"):
            # The import system lists every folder on its path, whatever it is asked for.
            caller = str(sys._getframe(1).f_globals.get("__name__"))
            if not caller.startswith(("importlib._bootstrap", "_frozen_importlib", "importlib.metadata")):
                self._look_for(args[0] or ".")
                for name in self._names(args[0] or "."):
                    self._record(self.by_folder.get(name))

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None) -> None:
        """Be asked last, about a module that nothing else has found."""
        if name.partition(".")[0] not in sys.stdlib_module_names:
            for folder in path or sys.path:
                for suffix in ("", ".py"):
                    self._look_for(os.path.join(folder, name.rpartition(".")[2] + suffix))

    def _names(self, path: object) -> list[str]:
        """Return what a path may be called in the revision. The project's root is ""."""
        if not isinstance(path, (str, bytes, os.PathLike)):
            return []
        given = os.fsdecode(path)
        # A call runs in a folder of its own, which stands for the project's root.
        places = (os.path.abspath(given), os.path.normpath(os.path.join(self.prefix, given)))
        return [place[len(self.prefix) :] for place in places if (place + os.sep).startswith(self.prefix)]

    def _look_for(self, path: object) -> None:
        for name in self._names(path):
            while name:
                self._record(self.by_missing_path.get(name))
                name = os.path.dirname(name)

    def _record(self, name: str | None) -> None:
        if name:
            self.sought.add(name)
            sys.audit("asbefore.absent", name)
