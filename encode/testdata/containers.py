"""Each model of sequences, dicts, sets and iteration, on typed arguments."""


SIZES = {"a": 1, "b": 2}
STEPS = [1, 2, 3]
VOWELS = {"a", "e"}

def read_1(xs: list[int], ys: list[int], i: int, j: int | None): return xs[i]
def read_2(xs: list[int], ys: list[int], i: int, j: int | None): return xs[i:j], xs[j:], xs[:i], xs[:], xs[True:]
def read_3(xs: list[int], ys: list[int], i: int, j: int | None): return xs[j::i]
def read_4(xs: list[int], ys: list[int], i: int, j: int | None): return xs[::-1], xs[i:j:-1], xs[i::1]
def read_5(xs: list[int], ys: list[int], i: int, j: int | None): return xs + ys, xs * (i % 4 - 1), 2 * xs, [i] * 3
def read_6(xs: list[int], ys: list[int], i: int, j: int | None): return xs == ys, xs != ys, xs is ys, xs < ys
def read_7(xs: list[int], ys: list[int], i: int, j: int | None): return i in xs, j in xs, xs.count(i), len(xs)
def read_8(xs: list[int], ys: list[int], i: int, j: int | None): return xs.index(i)
def read_9(xs: list[int], ys: list[int], i: int, j: int | None): return xs.copy(), list(xs), tuple(xs), list(), tuple()
def read_10(xs: list[int], ys: list[int], i: int, j: int | None): return sorted(xs), sorted(xs, reverse=i > 0)
def read_11(xs: list[int], ys: list[int], i: int, j: int | None): return sum(xs), sum(xs, i), any(xs), all(xs)
def read_12(xs: list[int], ys: list[int], i: int, j: int | None): return max(xs), min(xs)
def read_13(xs: list[int], ys: list[int], i: int, j: int | None): return max(xs, default=j), min(xs, default=j)
def read_14(xs: list[int], ys: list[int], i: int, j: int | None): a, *b, c = xs; return a, b, c
def read_15(xs: list[int], ys: list[int], i: int, j: int | None): a, b = xs; return b, a
def read_16(xs: list[int], ys: list[int], i: int, j: int | None): return [*xs, i, *ys], (*xs, j)
def changed_1(xs: list[int], ys: list[int], i: int, j: int | None): xs.append(i); return ys
def changed_2(xs: list[int], ys: list[int], i: int, j: int | None): xs.extend(ys); return ys
def changed_3(xs: list[int], ys: list[int], i: int, j: int | None): xs.extend(xs); return ys
def changed_4(xs: list[int], ys: list[int], i: int, j: int | None): xs.insert(i,j); return ys
def changed_5(xs: list[int], ys: list[int], i: int, j: int | None): xs.remove(i); return ys
def changed_6(xs: list[int], ys: list[int], i: int, j: int | None): xs.clear(); return ys
def changed_7(xs: list[int], ys: list[int], i: int, j: int | None): xs.reverse(); return ys
def changed_8(xs: list[int], ys: list[int], i: int, j: int | None): xs.sort(); return ys
def changed_9(xs: list[int], ys: list[int], i: int, j: int | None): xs.sort(reverse=True); return ys
def changed_10(xs: list[int], ys: list[int], i: int, j: int | None): xs.extend(range(i%4)); return ys
def changed_11(xs: list[int], ys: list[int], i: int, j: int | None): return xs.pop(), ys
def changed_12(xs: list[int], ys: list[int], i: int, j: int | None): return xs.pop(i), len(ys)
def changed_13(xs: list[int], ys: list[int], i: int, j: int | None): xs[i] = j; return ys[0]
def changed_14(xs: list[int], ys: list[int], i: int, j: int | None): xs[i:j] = ys; return ys
def changed_15(xs: list[int], ys: list[int], i: int, j: int | None): xs[j:i] = (1, 2); return xs
def changed_16(xs: list[int], ys: list[int], i: int, j: int | None): del xs[i]; return ys[:]
def changed_17(xs: list[int], ys: list[int], i: int, j: int | None): del xs[i:j]; return ys[:]
def changed_18(xs: list[int], ys: list[int], i: int, j: int | None): xs += ys; return xs is ys
def changed_19(xs: list[int], ys: list[int], i: int, j: int | None): xs *= 2; return ys[:]
def changed_20(xs: list[int], ys: list[int], i: int, j: int | None): xs[i] += 1; return sum(ys)
def changed_21(xs: list[int], ys: list[int], i: int, j: int | None): xs[0], xs[i] = xs[i], ys[0]; return None
def changed_22(xs: list[int], ys: list[int], i: int, j: int | None): xs.extend(y for y in ys[:3] if 6 // y); return None
def tuples_1(t: tuple[int, ...], p: tuple[int, str], i: int): return t[i]
def tuples_2(t: tuple[int, ...], p: tuple[int, str], i: int): return p[i]
def tuples_3(t: tuple[int, ...], p: tuple[int, str], i: int): return t[i:], p[:i], t + p, p + p, p * 2
def tuples_4(t: tuple[int, ...], p: tuple[int, str], i: int): return t == p, p == (i, "a"), p < (i, "b"), i in t, i in p
def tuples_5(t: tuple[int, ...], p: tuple[int, str], i: int): return t.index(i), t.count(i)
def tuples_6(t: tuple[int, ...], p: tuple[int, str], i: int): return [x for x in p], list(reversed(p))
def buffer_1(b: bytearray, c: bytearray, data: bytes, i: int): b.append(i); return bytes(c)
def buffer_2(b: bytearray, c: bytearray, data: bytes, i: int): b.extend(data); return bytes(c)
def buffer_3(b: bytearray, c: bytearray, data: bytes, i: int): b.clear(); return bytes(c)
def buffer_4(b: bytearray, c: bytearray, data: bytes, i: int): b.reverse(); return bytes(c)
def buffer_5(b: bytearray, c: bytearray, data: bytes, i: int): b += data; return c[i]
def buffer_6(b: bytearray, c: bytearray, data: bytes, i: int): b[i] = i * 60; return c.copy()
def buffer_7(b: bytearray, c: bytearray, data: bytes, i: int): return b.pop(i), b + c, b == c, b[1:]
def buffer_8(b: bytearray, c: bytearray, data: bytes, i: int): del b[i]; del c[:1]; return list(b)
def table_1(d: dict[str, int], e: dict[str, int], k: str): return d[k]
def table_2(d: dict[str, int], e: dict[str, int], k: str): return k in d, k in d.keys(), len(d), d.get(k), d.get(k, 5), not d
def table_3(d: dict[str, int], e: dict[str, int], k: str): d[k] = 1; return list(e.items())
def table_4(d: dict[str, int], e: dict[str, int], k: str): return d.setdefault(k, 4), d.setdefault("z"), len(e)
def table_5(d: dict[str, int], e: dict[str, int], k: str): del d[k]; return list(e)
def table_6(d: dict[str, int], e: dict[str, int], k: str): return d.pop(k), len(e)
def table_7(d: dict[str, int], e: dict[str, int], k: str): return d.pop(k, None), list(e.values())
def table_8(d: dict[str, int], e: dict[str, int], k: str): d.update(e); return d
def table_9(d: dict[str, int], e: dict[str, int], k: str): made = dict(); made.update(d); made[k] = 0; return made
def table_10(d: dict[str, int], e: dict[str, int], k: str): return dict((v, key) for key, v in d.items())
def table_11(d: dict[str, int], e: dict[str, int], k: str): return {key: v for key, v in d.items() if v}, sorted(d), max(d.values(), default=0)
def table_12(d: dict[str, int], e: dict[str, int], k: str): return {k: 1, "a": 2, **d}
def table_13(d: dict[str, int], e: dict[str, int], k: str): d[k] += 1; return e
def table_14(d: dict[str, int], e: dict[str, int], k: str): return SIZES[k]
def table_15(d: dict[str, int], e: dict[str, int], k: str): return SIZES.get(k), k in VOWELS, [n for n in STEPS], len(SIZES), list(SIZES)
def table_16(d: dict[str, int], e: dict[str, int], k: str): return d == e, dict(d), d.copy()
def members_1(s: set[int], f: frozenset[int], xs: list[int], i: int): return i in s, i in f, len(s), len(f), sorted(s), list(f)
def members_2(s: set[int], f: frozenset[int], xs: list[int], i: int): made = set(); made.add(i); made.add(1); made.discard(2); return len(made), 1 in made
def members_3(s: set[int], f: frozenset[int], xs: list[int], i: int): made = set(xs); made.remove(i); return made
def members_4(s: set[int], f: frozenset[int], xs: list[int], i: int): made = set(xs); made.discard(i); return len(made), i in made
def members_5(s: set[int], f: frozenset[int], xs: list[int], i: int): return s & f, len(s & set(xs))
def members_6(s: set[int], f: frozenset[int], xs: list[int], i: int): return s | f, len(s | set(xs))
def members_7(s: set[int], f: frozenset[int], xs: list[int], i: int): return s - f, len(s - set(xs))
def members_8(s: set[int], f: frozenset[int], xs: list[int], i: int): return s.intersection(f), s.union(f), s.difference(f)
def members_9(s: set[int], f: frozenset[int], xs: list[int], i: int): return s.isdisjoint(f), s <= f, s >= f, s.issubset(f), f.issuperset(s), s == f, s != set(xs), s < f
def members_10(s: set[int], f: frozenset[int], xs: list[int], i: int): s.add(i); return len(s)
def members_11(s: set[int], f: frozenset[int], xs: list[int], i: int): return [x for x in s], list({x % 3 for x in xs})
def members_12(s: set[int], f: frozenset[int], xs: list[int], i: int): return {i, 1, True}, {1, 2, 3}
def ranges_1(a: int, b: int, c: int): return list(range(a % 7 - 1))
def ranges_2(a: int, b: int, c: int): return list(range(a % 9 - 4, b % 9 - 4, c % 7 - 3))
def ranges_3(a: int, b: int, c: int): return list(reversed(range(a % 9 - 4, b % 9 - 4, c % 7 - 3)))
def ranges_4(a: int, b: int, c: int): return a in range(b), a in range(-3, b, c), 2 in range(a, b, -2)
def ranges_5(a: int, b: int, c: int): return range(a, b)
def lazy_1(xs: list[int], s: str, n: int): return list(enumerate(xs)), list(enumerate(s, n))
def lazy_2(xs: list[int], s: str, n: int): return list(zip(xs, s)), list(zip(s, range(n, 3))), list(zip(xs, range(3, n, -2)))
def lazy_3(xs: list[int], s: str, n: int): return list(zip(xs, s, reversed(xs)))
def lazy_4(xs: list[int], s: str, n: int): return list(map(abs, xs)), list(map(lambda x: 6 // x, xs))
def lazy_5(xs: list[int], s: str, n: int): return list(filter(None, xs)), list(filter(lambda x: x > n, xs))
def lazy_6(xs: list[int], s: str, n: int): return next(x for x in xs if x > n)
def lazy_7(xs: list[int], s: str, n: int): return next(iter(xs), None), next((c for c in s), "none")
def lazy_8(xs: list[int], s: str, n: int): return any(x > n for x in xs), all(c != " " for c in s)
def lazy_9(xs: list[int], s: str, n: int): return list(zip(xs, s, strict=True)), list(zip(s, range(n % 3), strict=n > 0))
def lazy_10(xs: list[int], s: str, n: int): return list(map(max, xs, range(n % 4))), list(map(str.upper, s))
def lazy_11(xs: list[int], s: str, n: int): a, b = (6 // x for x in xs); return b, a
def lazy_12(xs: list[int], s: str, n: int): return bytes(x + 1 for x in xs), frozenset(xs)
def lazy_13(xs: list[int], s: str, n: int): return frozenset(c for c in s)
def update_1(d: dict[str, int], e: dict[str, int], s: str): d.update(a=1, b=len(d)); d |= e; return d
def update_2(d: dict[str, int], e: dict[str, int], s: str): d.update((c, len(d)) for c in s); d.update(); return d
def update_3(d: dict[str, int], e: dict[str, int], s: str): return len(s) in d.values(), len(d.items()), not e.keys()
def untyped_0(a, b): return list(zip(a, b, strict=True))
def untyped_1(a, b): return list(a)
def untyped_2(a, b): return tuple(x for x in a)
def untyped_3(a, b): return list(enumerate(a))
def untyped_4(a, b): return list(zip(a, b))
def untyped_5(a, b): return list(zip([1, 2], a, b))
def untyped_6(a, b): return list(map(b, a))
def untyped_7(a, b): return list(filter(b, a))
def untyped_8(a, b): return any(a), all(b)
def untyped_9(a, b): return sum(a)
def untyped_10(a, b): return max(a, b), min(a, b)
def untyped_11(a, b): return max(a), min(b, default=0)
def untyped_12(a, b): return getattr(a, "real", b), hasattr(b, "upper")
def untyped_13(a, b): x, y = a; return y
def untyped_14(a, b): x, *y = a; return x, y
def untyped_15(a, b): return [*a, *b]
