"""Observe what importing a module did outside its own namespace."""

import logging
import os
import re
import sys
import types

from . import syntax
from .namespace import Notes
from .values import MAPPINGS, SEQUENCES, Place, is_a

# For each channel: what it is called, and a snippet that shows it for the statement AGAIN.
CHANNELS = {
    "stdout": ("what importing prints", "import importlib, sys\nAGAIN\nNone"),
    "stderr": (
        "what importing prints to standard error",
        "import contextlib, importlib, io, sys\nwith contextlib.redirect_stderr(io.StringIO()) as printed:\n"
        "    AGAIN\nprinted.getvalue()",
    ),
    "warning": (
        "the warnings that importing gives",
        "import importlib, sys, warnings\nwith warnings.catch_warnings(record=True) as caught:\n"
        '    warnings.simplefilter("always")\n    AGAIN\n[(w.category.__name__, str(w.message)) for w in caught]',
    ),
    "log": (
        "what importing logs",
        "import importlib, logging.handlers, sys\n"
        "logging.root.addHandler(kept := logging.handlers.BufferingHandler(999))\n"
        "AGAIN\n[(record.levelname, record.getMessage()) for record in kept.buffer]",
    ),
}

# Settings of the process, by a name that code which changes them is likely to have.
SETTINGS = {
    "random": "import random\nrandom.random()",
    "setrecursionlimit": "import sys\nsys.getrecursionlimit()",
    "setdefaulttimeout": "import socket\nsocket.getdefaulttimeout()",
    "getcontext": "import decimal\ndecimal.getcontext().prec, decimal.getcontext().rounding",
    "setlocale": "import locale\nlocale.setlocale(locale.LC_ALL)",
    "excepthook": "import sys\nsys.excepthook is sys.__excepthook__",
}


def observe(name: str, module: types.ModuleType, notes: Notes) -> None:
    source = notes.recorder.source(module)
    names = syntax.names(source)
    _output(name, notes)
    for event in notes.recorder.events:
        if event.channel == "environ" and name in event.importing:
            _setting(notes, "the environment", f"import os\nos.environ.get({event.text!r})")
    for word, code in SETTINGS.items():
        if word in names:
            _setting(notes, code.partition("\n")[2], code)
    for entry in sys.path if {"sys", "path"} <= names else ():
        if entry not in notes.recorder.path and (last := os.path.basename(notes.recorder.clean(str(entry))).strip(".")):
            _setting(notes, "sys.path", f"import os, sys\n{last!r} in [os.path.basename(entry) for entry in sys.path]")
    if any("logg" in mentioned.lower() for mentioned in names):
        _loggers(name, source, notes)
    _other_modules(module, notes)


def _output(name: str, notes: Notes) -> None:
    """A snippet runs after its module was imported, so it has to import it again."""
    top = name.partition(".")[0]

    def afresh(test: str) -> str:
        forget = f"[sys.modules.pop(name) for name in list(sys.modules) if name.split('.')[0] {test}]"
        return f"{forget}; importlib.import_module({name!r})"

    ways = [f"importlib.reload(sys.modules[{name!r}])", afresh(f"== {top!r}")]
    for channel, (subject, code) in CHANNELS.items():
        codes = [code.replace("AGAIN", way) for way in ways]
        # The output may come from another top-level module, which must then be imported again too.
        events = [event for event in notes.recorder.events if event.channel == channel]
        tops = {top, *(module.partition(".")[0] for event in events for module in event.importing)} - {"__main__"}
        if tops != {top}:
            codes.append(code.replace("AGAIN", afresh(f"in {sorted(tops)!r}")))
        own = notes.recorder.text(channel, during=name)
        notes.add(Place("", "", subject), "effect", notes.recorder.text(channel), Code=codes, Share=own)


def _setting(notes: Notes, subject: str, code: str) -> None:
    statement, _, expression = code.partition("\n")
    scope: dict[str, object] = {}
    exec(statement, scope)
    notes.add(Place("", "", subject), "setting", repr(eval(expression, scope)), Key=code, Code=[code])


def _loggers(name: str, source: bytes, notes: Notes) -> None:
    loggers = {"": logging.root} | logging.root.manager.loggerDict
    for key, logger in loggers.items():
        ours = not key or f"{name}.".startswith(key + ".") or key in syntax.strings(source)
        if ours and isinstance(logger, logging.Logger):
            at = f"logging.getLogger({key!r})" if key else "logging.root"
            settings = [f"{at}.level", f"{at}.propagate", f"len({at}.filters)"]
            settings.append(f"[(h.level, h.formatter and h.formatter._fmt) for h in {at}.handlers]")
            for setting in settings:
                _setting(notes, "the configuration of logging", "import logging\n" + setting)


def _other_modules(module: types.ModuleType, notes: Notes) -> None:
    """Observe the tables and objects in which the module may have registered something."""
    held = list(vars(module).values())
    near = {id(value) for value in held}
    near |= {id(sys.modules.get(value.__module__)) for value in held if is_a(value, (type, types.FunctionType))}
    for name, other in notes.recorder.loaded().items():
        if other is module or "._" in "." + name:
            continue
        source = notes.recorder.source(other).decode(errors="replace")
        assigned = set(re.findall(r"^([A-Za-z]\w*) *[:=]", source, re.MULTILINE))
        for key, value in list(vars(other).items()):
            mutable = is_a(value, (*MAPPINGS, *SEQUENCES, set)) or notes.owns(type(value)) and not is_a(value, type)
            if key in assigned and mutable and not is_a(value, tuple):
                file = os.path.relpath(notes.recorder.file(other), notes.recorder.project)
                notes.common = {"File": file, "Near": id(other) in near or id(value) in near}
                notes.value(Place(name, key, key), value)
    notes.common = {}
