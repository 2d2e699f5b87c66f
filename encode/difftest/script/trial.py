"""One input, run either by calling the function or by performing what its IR asks for."""

import inspect
import random
import re
import sys
import types
import warnings
from typing import Any

from . import inputs
from .describe import Description
from .handles import Handles
from .names import Names, SkipError
from .operations import Operations
from .outside import Outside

BEYOND_A_WORD = re.compile(r"convert to C|cannot fit|too long|too many digits|greater than max|less than min")


class Trial:
    """The methods without an underscore answer the requests of those names."""

    def __init__(self, names: Names, seed: int) -> None:
        self.names, self.params = names, names.subject["Params"]
        self.function: Any = names.function
        random.seed(seed)
        self.outside = Outside(seed, inputs.plain, logs_formatting=names.subject["LogsFormatting"])
        sys.stdout = sys.stderr = self.outside
        warnings.simplefilter("ignore")
        hints = list(inputs.constants(self.function.__code__))
        source = inputs.Inputs(random.Random(~seed * 31), hints, self.outside.recorder)
        self.values = source.arguments(self.params, self._defaults())
        for param, value in zip(self.params, self.values, strict=True):
            if param["Passed"] == "**":  # a key with a parameter's name would not reach **kwargs
                for other in self.params:
                    value.pop(other["Name"], None)
        self.outside.events.clear()
        self.limit = ""

    def _defaults(self) -> dict[str, Any]:
        positional = [param["Name"] for param in self.params if not param["Passed"]]
        last = zip(reversed(positional), reversed(self.function.__defaults__ or ()), strict=False)
        return dict(last) | (self.function.__kwdefaults__ or {})

    def call(self, _request: Any) -> Any:
        shown = Description()
        call = ", ".join(f"{p['Name']}={shown.of(value)}" for p, value in zip(self.params, self.values, strict=True))
        raised = False
        sys.settrace(self._trace)
        try:
            result = self._finished(inputs.call(self.function, self.params, self.values))
        except BaseException as error:
            raised, result = True, error
        sys.settrace(None)
        if raised:
            self._check(result)
        if self.limit:
            raise SkipError(self.limit)
        return {"Call": call, "Outcome": self._outcome(raised, result)}

    def _finished(self, result: Any) -> Any:
        if inspect.isasyncgenfunction(self.function):
            return self.outside.drive_async(result)
        if inspect.iscoroutinefunction(self.function):
            return self.outside.drive(result, "await")
        return self.outside.drive(result) if inspect.isgeneratorfunction(self.function) else result

    def _trace(self, frame: types.FrameType, event: str, arg: Any) -> Any:
        frame.f_trace_lines = False
        if event == "exception":
            self._check(arg[1])
        return self._trace

    def _check(self, error: BaseException) -> None:
        """Record an exception that puts the input outside what is modelled, even if the callable catches it."""
        if isinstance(error, SkipError):
            self.limit = str(error)
        elif isinstance(error, (MemoryError, RecursionError)):
            self.limit = "memory or the stack ran out"
        elif type(error) is OverflowError and BEYOND_A_WORD.search(str(error)):
            self.limit = "a size or an index exceeds a machine word"

    def begin(self, _request: Any) -> Any:
        self.handles, self.operations = Handles(self.names), Operations(self.names, self.outside)
        self.on_entry: dict[int, Any] = {}
        self._remember(self.values)
        given = [dict(v) if p["Passed"] == "**" else v for p, v in zip(self.params, self.values, strict=True)]
        return {"Value": self.handles.encode(tuple(given))}

    def _remember(self, value: Any) -> None:
        """Copy the contents of the arguments, since the IR may later ask what they held when the call began."""
        kind = type(value)
        if kind not in (list, bytearray, tuple, dict, set) or id(value) in self.on_entry:
            return
        contents: Any
        if kind is dict:
            contents, items = dict(value), list(value.values())
        elif kind is set:
            contents, items = dict.fromkeys(value), []
        else:
            contents, items = tuple(value), list(value)
        self.on_entry[id(value)] = contents, value  # holding the value keeps its id from being reused
        for item in items:
            self._remember(item)

    def apply(self, request: Any) -> Any:
        args = [self.handles.decode(arg) for arg in request.get("Args", ())]
        if request.get("OnEntry"):
            args = [self.on_entry.get(id(arg), (arg,))[0] for arg in args]
        try:
            result = self.operations.perform(request["Expression"], args)
        except BaseException as error:
            if isinstance(error, SkipError):
                raise
            return {"Raised": True, "Value": self.handles.encode(error)}
        encode = self.handles.encode_table if request.get("Table") else self.handles.encode
        return {"Value": encode(result)}

    def finish(self, request: Any) -> Any:
        outcome = self._outcome(request.get("Raises", False), self.handles.decode(request["Args"][0]))
        return {"Outcome": outcome, "Doubt": self.operations.doubt}

    def _outcome(self, raised: bool, result: Any) -> dict[str, str]:
        events = ascii("; ".join(self.outside.events))[1:-1]
        shown = Description(drain=True)
        own = [(p["Name"], v) for p, v in zip(self.params, self.values, strict=True) if p["Passed"] != "**"]
        arguments = ", ".join(f"{name}={shown.of(value)}" for name, value in own)
        ending = f"{'raises' if raised else 'returns'} {shown.of(result)}"
        shown.drain = False
        variables = [
            f"{name}={shown.of(value)}"
            for name, value in sorted(vars(self.names.module).items())
            if not name.startswith("__") and not isinstance(value, (type, types.FunctionType, types.ModuleType))
            if type(value).__module__ != "typing" and type(value).__name__ != "lazy_import"
        ]
        effects = re.sub(r" at 0x\w+", "", events)
        return {"Result": ending, "Arguments": arguments, "Effects": effects, "Globals": ", ".join(variables)}
