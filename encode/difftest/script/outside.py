"""What lies outside the callable: objects that record their use, printed text, and whoever resumes a generator."""

import random
from collections.abc import Callable, Generator, Iterator
from typing import Any

from .describe import Description, Mock
from .names import SkipError

MOST_EVENTS = 2000
MOST_RESUMPTIONS = 25
ERRORS = (ValueError, KeyError, AttributeError, TypeError, StopIteration, KeyboardInterrupt)
OPERATORS = "add sub mul matmul truediv floordiv mod pow lshift rshift and or xor".split()
ANSWERED = "call getitem setitem delitem contains eq ne lt le gt ge neg pos invert abs enter exit".split()


class Outside:
    """A log of events. Each answer is drawn in turn, so two runs get the same answers while they act alike."""

    def __init__(self, seed: int, plain: Callable[[random.Random], Any], *, logs_formatting: bool) -> None:
        self.events: list[str] = []
        self.random = random.Random(seed)
        self.logs_formatting = logs_formatting
        self._plain = plain
        self._made = self._resumed = 0

    def note(self, event: str) -> None:
        if len(self.events) > MOST_EVENTS:
            raise SkipError("the call has too many effects")
        self.events.append(event)

    def write(self, text: str) -> int:
        """Stand in for standard output."""
        text.encode()
        if self.events and self.events[-1].startswith("print "):
            self.events[-1] += text
        elif text:
            self.note("print " + text)
        return len(text)

    def flush(self) -> None:
        pass

    def recorder(self) -> "Recorder":
        self._made += 1
        return Recorder(self, self._made)

    def answer(self, who: "Recorder", what: str, *args: object) -> Any:
        description = Description()
        self.note(f"{who._label}.{what}({', '.join(map(description.of, args))})")
        draw = self.random.random()
        if draw < 0.06:
            raise self.random.choice(ERRORS)(7)
        if draw < 0.2:  # outside code may change what it is given
            for arg in args:
                if type(arg) is list:
                    arg.append(self._plain(self.random))
        return self.recorder() if draw < 0.6 or what == "__getattr__" and draw < 0.8 else self._plain(self.random)

    def suspend(self, how: str, value: object) -> Any:
        """Take what a generator yields, and return or raise what it is resumed with."""
        self.note(f"{how} {Description().of(value)}")
        self._resumed += 1
        draw = self.random.random()
        if self._resumed > 2 * MOST_RESUMPTIONS:
            raise SkipError("the generator does not stop")
        if draw < 0.04 or self._resumed > MOST_RESUMPTIONS:
            raise GeneratorExit
        if draw < 0.08:
            raise ValueError(7)
        return self._plain(self.random) if draw < 0.2 else None

    def drive(self, resumable: Any, how: str = "yield") -> Any:
        """Run a generator or a coroutine to its end."""
        resume, given = resumable.send, None
        while True:
            try:
                value = resume(given)
            except StopIteration as stop:
                return stop.value
            resume, given = self._resumption(how, value, resumable.send, resumable.throw)

    def drive_async(self, generator: Any) -> None:
        resume, given = generator.asend, None
        while True:
            try:
                value = self.drive(resume(given), "await")
            except StopAsyncIteration:
                return
            resume, given = self._resumption("yield", value, generator.asend, generator.athrow)

    def _resumption(self, how: str, value: object, send: Any, throw: Any) -> tuple[Any, Any]:
        try:
            return send, self.suspend(how, value)
        except (GeneratorExit, ValueError) as error:
            return throw, error


class Recorder(Mock):
    """An object that supports nearly everything, and logs it."""

    _outside: Outside
    _number: int
    _truth: float

    def __init__(self, outside: Outside, number: int) -> None:
        vars(self).update(_outside=outside, _number=number, _label=f"<object {number}>", _truth=outside.random.random())

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self._outside.answer(self, "__getattr__", name)

    def __hash__(self) -> int:
        return self._number

    def __bool__(self) -> bool:
        # Whether CPython tests one value twice in a row depends on its optimiser, so a repetition is no event.
        if self._outside.events[-1:] != [event := f"bool({self._label})"]:
            self._outside.note(event)
        if self._truth < 0.04:
            raise ValueError(7)
        return self._truth > 0.4

    def _number_for(self, what: str) -> int:
        self._outside.answer(self, what)
        return self._outside.random.randrange(4)

    def __len__(self) -> int:
        return self._number_for("__len__")

    def __index__(self) -> int:
        return self._number_for("__index__")

    def __iter__(self) -> Iterator[Any]:
        steps = range(self._number_for("__iter__"))
        return map(lambda _: self._outside.answer(self, "__next__"), steps)

    def __await__(self) -> Generator[Any, Any, Any]:
        return self._outside.answer(self, "resumed", (yield self))

    def __aiter__(self) -> "Recorder":
        self._outside.answer(self, "__aiter__")
        return self

    async def __anext__(self) -> Any:
        if self._number_for("__anext__") == 0:
            raise StopAsyncIteration
        return await self

    async def __aenter__(self) -> Any:
        return self._outside.answer(self, "__aenter__")

    async def __aexit__(self, *args: object) -> Any:
        return self._outside.answer(self, "__aexit__", *args[:2])

    def _shown(self, how: str) -> str:
        if self._outside.logs_formatting:
            self._outside.note(f"{how}({self._label})")
        return f"{how}{self._number}"

    def __str__(self) -> str:
        return self._shown("str")

    def __repr__(self) -> str:
        return self._shown("repr")

    def __format__(self, spec: str) -> str:
        return self._shown("format" + spec)


def _answering(name: str) -> Callable[..., Any]:
    def method(self: Recorder, /, *args: object, **keywords: object) -> Any:
        given = args[:2] if name == "__exit__" else args  # a traceback does not count
        return self._outside.answer(self, name, *given, *keywords.items())

    return method


for _name in [*ANSWERED, "setattr", "delattr", *(form + name for name in OPERATORS for form in ("", "r", "i"))]:
    setattr(Recorder, f"__{_name}__", _answering(f"__{_name}__"))
