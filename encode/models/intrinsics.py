"""What models are built from. The encoder implements these; nothing here ever runs.

A model is plain Python that the encoder lowers in line, in place of the operations
that its decorator names. It applies when the arguments surely have the types of its
annotations, exactly: a bool is no int here. Of several, the first that applies wins:
the files are read in the order of modelOrder, in encode/models.go. Where none applies,
the operation is dynamic. All the files' defs, helpers included, share one namespace.
"""

from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

# Annotations that stand for a test on types.
Text = Any  # a str or a bytes, the same for every such parameter
Seq = Any  # a str, bytes, tuple, named tuple, list or bytearray
Mutable = Any  # a list or a bytearray
Same = Any  # a sequence of the same class as the first argument
Fixed = Any  # a short tuple of known length, or a short constant list
Sized = Any  # a Seq, dict, set or frozenset
Keyed = Any  # a dict, set or frozenset whose keys compare as values
Sets = Any  # such a set or frozenset, whose keys are comparable with the first argument's
Key = Any  # a value that compares as a value with the first argument's items or keys
Own = Any  # a container that is held by value
Frozen = Any  # a deeply immutable value of builtin types
Lazy = Any  # a generator that runs in line
Source = Any  # such a generator whose StopIteration is its own
View = Any  # d.keys(), d.values() or d.items()
Known = Any  # anything that can be iterated over without running unknown code
Word = Any  # a constant identifier
Codec = Any  # the name of a codec that Python has built in
Handler = Any  # the name of one of its ways to handle errors
Defaulting = Any  # a defaultdict or Counter that is held by value
Local = Any  # a list that no other code can see
Generic = Any  # a value of a type variable
Generics = Any  # a list or a tuple of those, or of tuples that have some
Pattern = Any  # a compiled regex of str
Match = Any


def model(*operations: str) -> Callable[[F], F]:
    """Mark an exact model. An operation is a function's name, ".method", or an expression over a0, a1, a2.

    Those are its arguments in order, as in "a1 in a0". A method's first argument is its receiver.
    """
    raise NotImplementedError


def pure(*operations: str, raises: str = "") -> Callable[[F], F]:
    """Mark the signature of a pure operation. `raises` is the one class that it can raise, or "any"."""
    raise NotImplementedError


def signature(*operations: str) -> Callable[[F], F]:
    """Mark the signature of a dynamic operation."""
    raise NotImplementedError


def items_of(container: Any) -> Any:
    """Return as a tuple what iteration gives, with text as code points."""


def keys_of(mapping: Any) -> Any:
    """Return a dict's keys as a tuple, which a loop unrolls if they are few and their number is known."""


def size(container: Any) -> Any:
    """Return the length."""


def at(items: Any, index: int) -> Any:
    """Return a tuple's item at an index that is in range."""


def cut(items: Any, start: int, stop: int) -> Any:
    """Return a tuple's slice, for bounds that are in range, or an empty one if they cross."""


def put(items: Any, index: int, item: Any) -> Any:
    """Return a tuple with one item replaced."""


def chain(*tuples: Any) -> Any:
    """Concatenate tuples."""


def like(example: Any, items: Any) -> Any:
    """Return a new sequence of the example's class."""


def new_bytearray(items: Any) -> Any:
    """Return a new bytearray."""


def refill(sequence: Any, items: Any) -> None:
    """Replace the items of a list or bytearray."""


def part(compound: Any, index: int) -> Any:
    """Return a bound of a range or slice, or the dict of a view."""


def make_range(start: int, stop: int, step: int) -> Any:
    """Return a range, for a step that is not 0."""


def has(container: Any, key: Any) -> Any:
    """Test for a key in a dict or set."""


def get(mapping: Any, key: Any) -> Any:
    """Return the value at a key that is present."""


def store(container: Any, key: Any, value: Any) -> None:
    """Put a key into a dict or set that is held by value."""


def copy_into(mapping: Any, other: Any) -> None:
    """Give an empty dict that is held by value the entries of another."""


def reordered(items: Any, value: Any) -> Any:
    """Give a value the type of the tuple whose items it holds."""


def throw(error: Any) -> NoReturn:
    """Raise an exception that exists already."""
    raise NotImplementedError


def thorough() -> Any:
    """Test, while lowering, whether this encoding prefers detail to brevity."""


def ordinary() -> Any:
    """Test, while lowering, whether unknown objects are ordinary, and this call is better taken for a loop."""


def callable_by_attribute() -> Any:
    """Test, while lowering, whether whatever has __call__ may be taken to be callable, and nothing else."""


def itemwise() -> Any:
    """Test, while lowering, whether this is for a contract, whose proof can use what each item of a sequence is."""


def wants_facts() -> Any:
    """Test, while lowering, whether to state what facts.py has."""


def checked() -> Any:
    """Test, while lowering, whether this is for a body that is checked against its contract."""


def all_between(items: Any, least: int, most: int) -> Any:
    """Test whether each of a tuple's ints lies in a closed range, by a quantifier."""


def strided(items: Any, start: int, stop: int, step: int) -> Any:
    """Return items[start:stop:step] item by item, for start >= 0, a stop in range and a constant step > 0."""


def replaces_loop() -> Any:
    """Test, while lowering, whether a search may stand where the other version has a loop, in a thorough encoding."""


def takes_over_loop() -> Any:
    """Test, while lowering, whether a changed call may stand for the other version's loop, in a thorough encoding."""


def other_has(name: str) -> Any:
    """Test, while lowering, whether the other version has a name or a keyword more often, in a thorough encoding."""


def new_defaulting(factory: Any) -> Any:
    """Return an empty defaultdict or, for None, Counter. It is given up if other code gets hold of it."""


def factory_of(mapping: Any) -> Any:
    """Return what new_defaulting was given."""


def codec_name(codec: str) -> Any:
    """Return the usual spelling of a Codec."""


def drop(container: Any, key: Any) -> None:
    """Take a key that is present out of a dict or set that is held by value."""


def combine(sign: str, left: Any, right: Any) -> Any:
    """Return the union, intersection or difference of sets."""


def new_set() -> Any:
    """Return an empty set."""


def same_items(left: Any, right: Any) -> Any:
    """Compare two tuples of values that compare as values."""


def library(example: Any, name: str, *args: Any) -> Any:
    """Call a function of library.dfy, whose result has the example's type."""


def total(example: Any, expression: str, *args: Any) -> Any:
    """Do a pure operation that cannot raise, whose result has the example's type."""


def fails(expression: str, *args: Any) -> Any:
    """Test whether a pure operation raises, without doing it."""


def dynamic(expression: str, *args: Any) -> Any:
    """Do a dynamic operation."""


def output(expression: str, *args: Any) -> None:
    """Do an operation that has an effect, but runs no code that could change an argument."""


def typed(example: Any, value: Any) -> Any:
    """Give a value the example's type, which the standard library documents."""


def assume(condition: Any) -> None:
    """State what the types guarantee."""


def define(condition: Any) -> None:
    """State what a pure operation gives. Unlike what assume states, that is kept under a quantifier."""


def each(start: int, stop: int, test: Callable[[int], Any]) -> Any:
    """Test each index of a range, by a quantifier. The test must not raise."""


def sum_each(start: int, stop: int, number: Callable[[int], Any]) -> Any:
    """Add up an int for each index of a range."""


def gather(keys: Any, *value: Any) -> Any:
    """Return a set of a tuple's items or, given a value, a dict."""


def as_builtin(value: Any) -> Any:
    """Return a Sequence or an Iterable as a tuple, a Mapping as a new dict, and anything else as it is."""


def as_sequence(items: Any) -> Any:
    """Return a Sequence of a tuple's items."""


def compares_objects() -> None:
    """Take == on values of a type variable for a pure operation."""


def each_member(left: Any, right: Any, is_in: bool) -> Any:
    """Test by a quantifier whether each member of a set is in another, or whether none is."""


def same_entries(left: Any, right: Any) -> Any:
    """Compare two dicts, by a quantifier."""


def count_equal(items: Any, item: Any) -> Any:
    """Count an item in a tuple, as a sum."""


def permutes(ordered: Any, items: Any) -> None:
    """State that a tuple has the items of another, in some order."""


def ascends(items: Any) -> None:
    """State that a tuple's items ascend, if they are ints."""


def fits(value: Any, annotation: str, first: Any = None) -> Any:
    """Test, while lowering, whether a value surely fits an annotation."""


def is_constant(value: Any) -> Any:
    """Test, while lowering, whether a value is a constant."""


def unchanged(left: Any, right: Any) -> Any:
    """Test, while lowering, whether two values are surely the same."""


def view_name(view: Any) -> Any:
    """Return "keys", "values" or "items"."""


def float_code(number: float) -> Any:
    """Return the int that numbers a float."""


def from_code(code: int) -> Any:
    """Invert float_code."""


def digit_limit() -> Any:
    """Return the least int that has too many digits to print."""


def version() -> Any:
    """Return the interpreter's minor version."""


def decline() -> NoReturn:
    """Give up: the operation that the project's code asked for is dynamic."""
    raise NotImplementedError
