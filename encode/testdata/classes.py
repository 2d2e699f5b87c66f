"""Records, enums, instances and exception classes."""

import abc
import dataclasses
import enum
from dataclasses import dataclass
from typing import NamedTuple


class Point(NamedTuple):
    x: int
    y: float = 2.0

    def moved(self, by: int): return self._replace(x=self.x + by)
    def holds(self, n: int): return n in self, self == (n, n), self[:1], len(self)
    def unpacked(self): x, y = self; return "%s %s" % self, x, y, self + (1,)


class Odd(NamedTuple):
    count: int
    index: str


def field_hides_a_method(odd: Odd): return odd.count, odd.index, odd._replace(index="a")
def builds_a_point(n: int): return Point(n), Point(y=n, x=1), Point(n) == Point(n, 2), bool(Point(0, 0))
def builds_it_wrongly(n: int): return Point(n, x=1)
def replaces_wrongly(p: Point): return p._replace(z=1)


@dataclass(frozen=True)
class Money:
    amount: int
    tags: list[str]
    unit: str = "EUR"

    @property
    def double(self): return 2 * self.amount
    def tagged(self, tag: str): self.tags.append(tag); return dataclasses.replace(self, amount=self.double), len(self.tags)
    def assigns(self): self.amount = 1


@dataclass
class Settings:
    items: list[int]
    size: int = 1
    _secret: int = 0
    LIMIT: int = 3

    def defaults_are_not_constants(self): return self.size, self._secret, self.LIMIT
    def shares(self, xs: list[int]): xs.append(1); return len(self.items)
    def rebinds(self, xs: list[int]): self.items = xs; self.items.append(self.size); return xs[-1]


@dataclass(frozen=True)
class Loose:
    _level: int = 0
    names: tuple[str, ...] = dataclasses.field(default_factory=tuple)

    def level(self): return self._level, self.names


@dataclass(frozen=True, kw_only=True)
class Keyed:
    a: int
    b: int = 0


def keyword_only_fields(n: int): return Keyed(n, 1)


class Colour(enum.Enum):
    NONE = 0
    RED = 1
    CRIMSON = 1
    BLUE = "b"

    def describe(self): return self.name, self.value, bool(self), self is Colour.CRIMSON, self == 1


class Level(enum.IntEnum):
    LOW = 0
    HIGH = 1


def colours(c: Colour | None, d: Colour): return c == d, c in (Colour.RED, None), {Colour.RED: 1}.get(d), f"{d}"
def levels(level: Level): return level == 0, bool(level), level is Level.LOW, level + 1, isinstance(level, int)
def shown_in_a_union(x: float | Colour): return f"{x!s}", str(x), "%s." % (x,)


class Account:
    RATE = 2
    kind = "plain"

    def __init__(self, owner: str, balance: int = 0):
        self.owner = owner
        self.balance = balance
        self.__hidden = [owner]
        if balance > 2:
            self.rich = True

    def pay(self, other: "Account", n: int):
        self.balance -= n
        other.balance += n * self.RATE
        return self.balance, other.balance, self.kind

    def renames(self, other: "Account"):
        before = other.owner
        self.owner = "new"
        self.extra = before
        return before, other.owner, other.extra

    def maybe(self): return self.rich
    def hidden(self): self.__hidden.append(self.__fee()); return hasattr(self, "rich"), getattr(self, "rich", None)
    def __fee(self): return self.fee()
    def fee(self): return 1
    def forgets(self): del self.owner; return self.owner
    def tests(self, other): return bool(self), isinstance(self, Account), isinstance(self, Savings), self is other

    @classmethod
    def opened(cls, owner: str): return cls(owner, cls.RATE)
    @staticmethod
    def valid(n: int): return n > 0
    @property
    def debt(self): return -self.balance
    @debt.setter
    def debt(self, n: int): self.balance = -n
    def borrows(self, n: int): self.debt += n; return self.valid(self.debt)


class Savings(Account):
    RATE = 3

    def fee(self): return super().fee() + 1


class Bag:
    _size = 0

    def __init__(self, size: int):
        self.__dict__.update(_size=size)

    def size(self): return self._size
    def __len__(self): return self._size % 2
    def empty(self): return not self


class Slim:
    __slots__ = ("a",)

    def __init__(self, a: int):
        self.a = a

    def grows(self): self.a += 1; self.b = 1


class Refused(KeyError, ValueError):
    pass


class Detailed(Refused):
    def __init__(self, code):
        super().__init__(code, code)
        self.code = code


def raises_its_own(n: int):
    try:
        if n > 0:
            raise Refused(n)
        raise Detailed(n) if n else Refused
    except Detailed as e:
        return e.code
    except ValueError:
        if n > 2:
            raise


@dataclass
class Sloppy:
    size: int = None
    name: str = dataclasses.field(default=None)

    def defaults_are_in_the_domain(self): return self.size is None, self.name is None


class SloppyTuple(NamedTuple):
    size: int = None

    def default_is_in_the_domain(self): return self.size is None


@dataclass(frozen=True, eq=False)
class Token:
    kind: int

    def is_itself(self): return self == self, self == Token(self.kind), self is Token(self.kind)


class Virtual(metaclass=abc.ABCMeta):
    pass


Virtual.register(int)


def registered(n: int, s: str): return isinstance(n, Virtual), isinstance(s, Virtual)
def beside_a_dict_1(tally: "Tally", d: dict[str, int], key: str):
    d[key] = 1
    return tally.count
class Tally:
    def __init__(self, count: int): self.count = count
