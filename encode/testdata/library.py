"""The models and signatures of the standard library's functions, on typed and untyped arguments."""

import collections
import functools
import io
import itertools
import json
import math
import operator
import os
import re
import socket
import threading
import warnings
from contextlib import suppress

LOCK = threading.RLock()
WORDS = re.compile("[ab]+")

def dicts_1(d: dict[str, int], e: dict[str, int], x): return dict(a=x, b=1), dict(), dict(d), dict(d, a=x), d.copy()
def dicts_2(d: dict[str, int], e: dict[str, int], x): return d | e, {**d, **e}, {"a": x, **d, "z": 1}
def dicts_3(d: dict[str, int], e: dict[str, int], x): d.update(e); d.update({"a": x}); return e
def dicts_4(d: dict[str, int], e: dict[str, int], x): d.clear(); d.update(e); return d.pop("a", x)
def dicts_5(d: dict[str, int], e: dict[str, int], x): return dict.fromkeys(d), dict.fromkeys("ab", x), dict([(k, x) for k in e])
def dicts_6(d: dict, x): return list(d), list(d.keys()), list(d.values()), [(v, k) for k, v in d.items()], d.copy()
def dicts_7(d: dict, x): return d.get(x, None), d.get(x, 1), d.setdefault(x, None)
def dicts_8(d: dict[str, int], g): return g(*[1, 2], **{"a": d, "b": 1}), g(c=1, **dict(a=2))
def sets_1(xs: list[int], s: str): seen = {1}; seen.update(xs); return sorted(seen), s in frozenset(["a", "b"]), sorted(set([s, "a"]))
def groups_1(pairs: list[tuple[str, int]]):
    grouped = {}
    for key, n in pairs:
        grouped.setdefault(key, []).append(n)
    return grouped, [sum(ns) for ns in grouped.values()]
def groups_2(xs: list[int], ys: list[int], s: str):
    rows = [[], [1]]
    for x in xs[:3]:
        rows[x % 2].append(s if x > 2 else x)
        ys.append(len(rows[0]))
    return [row[-1] * 2 for row in rows if row], xs
def groups_3(xs: list[int], g):
    rows = [[1], xs]
    rows[0].append(2)
    rows[1].append(3)
    g(rows[0])
    return rows[0][-1] + 1, len(xs)
def ordered_1(xs, key): return sorted(xs), sorted(xs, reverse=key)
def ordered_2(xs: list[str], key): return sorted(xs, key=len), sorted(xs, key=str.lower, reverse=True), sorted(xs, key=key)
def ordered_3(xs: list[tuple[str, int]], up: bool): return sorted(xs, key=operator.itemgetter(1), reverse=up), sorted(xs)
def ordered_4(xs: list, key):
    ys = list(xs)
    try:
        ys.sort(key=key)
    finally:
        xs.append(ys)
def ordered_5(xs: list[str], key): return max(xs, key=len, default=None), min(xs, key=lambda x: x[:1], default=0), max(xs, key=key)
def ordered_6(xs, key): return min(xs, key=operator.attrgetter("real"))
def ranges_1(a, b, c): return [i for i, _ in zip(range(a), "ab")], [i for i, _ in zip(range(a, b, c), "abc")]
def ranges_2(a: bool, n: int): return list(range(a, 3)), [i for i, _ in zip(itertools.count(n, 2), "abc", strict=False)]
def chains_1(xs: list[int], ys): return [x for x in itertools.chain(xs[:3], ys)]
def chains_2(rows: list[list[int]]): return list(itertools.chain.from_iterable(rows))
def folds_1(xs: list[int], x): return math.prod(xs), functools.reduce(operator.add, xs, x), functools.reduce(operator.mul, xs[:2], 1)
def negations_1(n: int, x: float, thing): return operator.neg(n), operator.neg(x), operator.neg(thing)
def steps_1(xs): it = iter(xs); return next(it), next(it, None)
def floats_1(x: float, n: int): return 2 * x, 0.1 + x, math.nan + x, round(x, None), round(number=x, ndigits=1)
def texts_1(s: str, t: str): return s.split(","), s.split(t, 2), s.count(t), s.rsplit(t, 1), s.rsplit(t, 2)
def texts_2(s: str, b: bytes): return s.encode("UTF8", "replace"), str(b, "ascii", "ignore"), b.decode(errors="replace"), bytes(s, "latin_1")
def regexes_1(s: str, x): return re.findall("a|b", s, re.I | re.M), [m[0] for m in re.finditer("a", s)], re.match("a", x, flags=re.I) is None
def regexes_2(s: str, x): return re.sub("a", "b", s, 1), WORDS.sub("", x, 0), WORDS.split(x, 0)
def regexes_3(s: str, x): return re.compile(x, 0).pattern
def spelled_1(x): print(x, sep=" ", end="", flush=False); warnings.warn("a", None, 1); return os.getenv("UNSET_NAME", None)
def spelled_2(x): return sum(x, 0), list(enumerate(x, 0))
def spelled_3(x):
    with open(os.devnull, "r", -1) as a, io.open(os.devnull, mode="rb") as b:
        return a.read(), b.read()
def errors_1(s: str, g):
    try:
        with suppress(socket.error, json.JSONDecodeError):
            return g(), json.loads(s)
    except (re.error, ValueError):
        return 1
def errors_2(g, kind):
    try:
        g()
    except (KeyError, kind):
        return 1
def matches_1(xs: list[int], t: tuple[str, ...]):
    match xs:
        case [a, _]: return a
    match t:
        case (a,): return a

class Base:
    def __init__(self, size: int, name="a"): self.size, self.names = size, list()
    def grow(self, n: int): self.names.append(n); self.names.append(self.size); return len(self.names)

class Derived(Base):
    def grow(self, n: int): return super().grow(n) + super(Derived, self).grow(1), Base(name=n, size=1).size
def tools_1(xs: list[int], s: str, n: int): return list(itertools.islice(xs, n)), list(itertools.takewhile(bool, xs))
def tools_2(xs: list[int], s: str, n: int): return list(itertools.accumulate(xs)), list(itertools.pairwise(s))
def tools_3(xs: list[int], s: str, n: int): return list(itertools.starmap(operator.eq, itertools.product(xs, s[:2])))
def tools_4(xs: list[int], s: str, n: int): return functools.reduce(operator.sub, xs), operator.ne(s, n)
def tools_5(a, b): return operator.and_(a, b), operator.or_(a, b), operator.xor(a, b)
def tools_6(a, b): return list(itertools.islice(a, 1)), list(itertools.takewhile(b, a))
def counts_1(s: str): c = collections.Counter(s); c["a"] += c["b"]; return dict(c), len(c), c.pop("c", 0)
def counts_2(s: str): c = collections.Counter(s); del c["a"]; c.update({"b": 1}); return c, c.copy()
def groups_1(s: str): d = collections.defaultdict(list); d[s].append(len(d)); d["a"]; return {**d}, d.get("b"), d.pop("c")
def groups_2(s: str): d = collections.defaultdict(int); d[s] += 1; return list(d.items()), type(d).__name__
def locked_1(s: str):
    with LOCK as taken: return taken, int(s)
def octets_1(b: bytes): return int.from_bytes(b), int.from_bytes(b, "little"), int.from_bytes(b * 3, byteorder="big")
def octets_2(b: bytes, signed: bool): return int.from_bytes(b, "big", signed=signed), int.from_bytes(b[:2] + b"\xf0", "little", signed=True)
def ceilings_1(n: int, m: int): return -(-n // m), -n % m, (-2 * n) // m
def patterns_1(t: tuple[int, ...]):
    match t:
        case (0, *rest): return rest
        case (a, 1 | 2): return a
        case (a, *_, b): return a, b
def patterns_2(xs: list[str], n: int, s: str):
    match xs:
        case [first, *others]: others.append(first); return others, xs
    match n, s, n:
        case (1, *rest): return rest
def patterns_3(thing):
    match thing:
        case int(n): return n
        case str(s): return s
        case float(real=1.0, nothing=_): return 1
        case float(real=r, imag=0.0): return r


def unknown_calls_1(thing): return callable(thing)
def unknown_calls_2(thing): made = [1]; made.extend(thing); return made
def paths_1(s: str, t: str): return os.path.join(s, t, "a"), os.path.join(s), os.path.split(s + "/" + t)
def paths_2(s: str, t: str): return os.path.dirname(s), os.path.basename(s), os.path.splitext(s + "." + t)
def defaults_1(n: int): return json.dumps([n], indent=None, sort_keys=n), os.path.relpath("a/b", "a")
def members_1(a: set[int], b: set[int], n: int): return n in a | b, n in a & b, n in a - b, n in (a | b) - (a & b)
def members_2(a: set[int], b: set[int]): return a ^ b, a.symmetric_difference(b)
def members_3(a: set[int], b: set[int]): a |= b; return a
def members_4(a: set[int], xs: list[int]): return a.isdisjoint(xs), a.issuperset(xs), a.issubset(xs)
def extremes_1(s: str, t: str): return max(s, t, key=len), min(s, t, "a", key=len), min(s, t, key=None)
def tools_7(xs: list[int], n: int): return list(itertools.islice(xs, n, None)), list(itertools.repeat(xs, n % 3))
def tools_8(xs: list[int], a): return list(itertools.dropwhile(bool, xs)), list(itertools.dropwhile(a, xs))
def tools_9(xs: list[int], a): return list(itertools.filterfalse(None, xs)), list(itertools.filterfalse(a, xs))
def tools_10(xs: list[int], a): return list(itertools.compress(xs, a)), next(itertools.repeat(a))
def tools_11(xs: list[int], s: str): return list(itertools.zip_longest(xs, s)), list(itertools.zip_longest(s, xs, fillvalue=0))
def tools_12(s: str): return list(itertools.combinations(s, 2)), list(itertools.product(s[:2], repeat=2)), list(itertools.product(range(2), repeat=2))
def tools_13(xs: list[int], n: int): return list(itertools.accumulate(xs, initial=n)), list(itertools.accumulate(xs, max)), list(itertools.accumulate(xs, None))
def tools_14(a, b): return operator.lt(a, b), operator.le(a, b), operator.gt(a, b), operator.ge(a, b), operator.getitem(a, b)
def tools_15(xs: list[int], n: int): return functools.partial(max, n)(0), operator.itemgetter(1, 0)(xs)
def octets_3(n: int): return (n % 70000).to_bytes(2, "little"), n.to_bytes(3, "big"), n.to_bytes()
def compared_1(thing, s: str, n: int): return n < thing, s >= thing, s == thing, None != thing
def joined_1(s: str, t: str): return s.join([t, s, "a", t, t])
def bases_1(n: int): return f"{n:x} {n:08b} {n:4o} {n:03X} {n:0x} {n:#x} {n:_b}", bin(n), oct(n), hex(n), bytes([n % 300, 1])
