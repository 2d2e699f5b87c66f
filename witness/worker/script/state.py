"""Notice and undo a candidate's changes to the project's modules, so that the next starts as in a fresh process."""

import collections
import copy
import sys
import types
from collections.abc import Callable
from typing import Any

from .facts import CONTAINERS, Facts, imported
from .target import Target, is_lazy

MOST_CONTAINERS = 300
MOST_SIZE = 1000
MOST_DEPTH = 3


class ProjectState:
    """The target's module, and those globals of other modules that the target may use."""

    def __init__(self, target: Target) -> None:
        watched = collections.defaultdict(list)
        for module, _, name in (reference.partition(":") for reference in target.watched):
            if module in sys.modules:
                watched[sys.modules[module]].append(name)
        self.modules = [ModuleState(target, target.module), *(ModuleState(target, *item) for item in watched.items())]

    def facts(self) -> tuple[Facts, bool]:
        """Return the facts of all that is no longer as it was imported, and whether there is any such thing."""
        facts, touched = Facts(self.modules[0].target, self.modules[0].owners), False
        for module in self.modules:
            changed = module.changed()
            module.describe(changed, facts)
            touched |= bool(changed)
        return facts, touched

    def restore(self, changed: bool) -> None:
        for module in self.modules:
            module.restore(changed)


class ModuleState:
    def __init__(self, target: Target, module: types.ModuleType, only: list[str] | None = None) -> None:
        self.scope = vars(module)
        self.whole = only is None
        self.prefix = "" if self.whole else imported(f"{module.__name__}:") + "."
        self.globals = {name: value for name, value in self.scope.items() if only is None or name in only}
        self.lazy = [name for name, value in self.globals.items() if is_lazy(value)]
        self.target = target
        self.saved: dict[int, tuple[str, Any, Any]] = {}  # the name that leads to a container, itself, and a copy
        self.classes: list[tuple[str, type, dict[str, Any]]] = []
        self.caches: list[Callable[[], None]] = []
        self.owners: dict[int, tuple[str, bool]] = {}
        queue = collections.deque((name, value, 0) for name, value in self.globals.items() if name[:2] != "__")
        while queue and len(self.saved) < MOST_CONTAINERS:
            name, value, depth = queue.popleft()
            if id(value) not in self.saved and depth <= MOST_DEPTH:
                queue.extend((*child, depth + 1) for child in self._save(name, value, depth))

    def _save(self, name: str, value: Any, depth: int) -> list[tuple[str, Any]]:
        """Save one object, and return what it holds. A name of "" is state that no caller can see."""
        cls = type(value)
        if cls.__name__ == "_lru_cache_wrapper":
            self.caches.append(value.cache_clear)
        elif cls is types.FunctionType and value.__module__ == self.target.module.__name__:
            closed = [cell.cell_contents for cell in value.__closure__ or () if cell != types.CellType()]
            held = [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values(), *closed]
            return [("", item) for item in held + ([vars(value)] if vars(value) else [])]
        elif issubclass(cls, type) and depth == 0 and value.__module__ == self.target.module.__name__:
            self.classes.append((name, value, dict(vars(value))))
            members = [(key, item) for key, item in vars(value).items() if not key.endswith("_") or callable(item)]
            return [(f"{name}.{key}", item) for key, item in members]
        elif issubclass(cls, CONTAINERS) and not self.target.owns(cls) and len(value) <= MOST_SIZE:
            self.saved[id(value)] = (name, value, copy.copy(value))
            if depth == 0:
                self.owners[id(value)] = (name, name[:1] == "_")
            return [(name, item) for item in (value.values() if isinstance(value, dict) else value)]
        elif not issubclass(cls, type) and cls.__dictoffset__ and self.target.owns(cls):
            return [(name, object.__getattribute__(value, "__dict__"))]
        return []

    def changed(self) -> list[str]:
        """Return the globals and class attributes that are no longer as they were imported."""
        names = [name for name, now, before in self.saved.values() if not _same(now, before)]
        scope = self.scope
        for name in self.lazy:  # an import that has now run is no change, and cannot be undone
            if is_lazy(self.globals[name]) and name in scope:
                self.globals[name] = scope[name]
        names += [name for name, before in self.globals.items() if scope.get(name, self) is not before]
        for name, cls, before in self.classes:
            if not _same(vars(cls), before):
                names += [f"{name}.{key}" for key, item in vars(cls).items() if before.get(key, self) is not item]
        return names

    def describe(self, names: list[str], facts: Facts) -> None:
        for name in sorted(set(names)):
            first, _, attribute = name.partition(".")
            if name and first in self.scope and "__" not in name:
                value = vars(self.scope[first]).get(attribute) if attribute else self.scope[first]
                facts.add("private" if "._" in "." + name else "global", self.prefix + name, value)

    def restore(self, changed: bool) -> None:
        if self.whole and (changed or len(self.scope) != len(self.globals)):
            for name in self.scope.keys() - self.globals.keys():
                if sys.modules.get(f"{self.target.module.__name__}.{name}", self) is not self.scope[name]:
                    del self.scope[name]  # all but a submodule, which is imported only once
        for clear in self.caches:
            clear()
        if not changed:
            return
        self.scope.update(self.globals)
        for _, now, before in self.saved.values():
            if not _same(now, before):
                now.clear()
                (now.update if isinstance(now, (dict, set)) else now.extend)(before)
        for _, cls, before in self.classes:
            for key in [key for key, item in vars(cls).items() if before.get(key, self) is not item]:
                if key in before:
                    type.__setattr__(cls, key, before[key])
                else:
                    type.__delattr__(cls, key)


def _same(now: Any, before: Any) -> bool:
    try:
        return bool(now == before)  # quick, since items that are still the same object are not compared
    except Exception:
        return False
