"""Python's awkward corners: scopes, order of evaluation, exceptions, aliasing and laziness."""

import contextlib
import sys
import typing
from typing import Literal

COUNT = 0
LOG = []


def literal_split(s: Literal["a b", "c"]): return [part for part in s.split()], s.split(" ")[0]
def literal_join(sep: Literal[",", ";"], parts): return sep.join(parts)
def literal_join_mixed(sep: Literal[",", ";"], parts: list[str | None]): return sep.join(parts)
def literal_arithmetic(n: Literal[1, 2], s: Literal["ab"]): return -n, abs(n - 5), s[:n], s.upper(), s * n, max(n, 7)
def literal_default(n: Literal[1, 2] = 3): return n
def default_outside_the_annotation(x: float = 0, s: str = None): return x, s, x * 2
def starred_text(s: str, f): return f(*s)
def starred_text_among_others(s: str, b: bytes): return max("", "", *s), max(0, 0, *b)
def conversion_of_a_union(x: float | str): return f"{x!a}", ascii(x)
def has_attribute_of_a_builtin(s: str, xs: list[int], n: int): return hasattr(s, "decode"), hasattr(xs, "keys"), hasattr(n, "real"), hasattr(s, "lower")
def attribute_of_a_builtin_or(s: str, n: int): return getattr(s, "missing", 1), getattr(n, "real", None)
def attribute_named_like_a_keyword(a): return getattr(a, "class", None)
def percent_shows_each_item_at_once(xs: list[int]): return "%s %r" % (xs, xs.pop())
def percent_with_a_precision(xs: list[int]): return "%-9.7s %r%%" % (xs, xs.pop())
def percent_shows_numbers_last(xs: list[int]): return "%s %d" % (xs, xs.pop())
def percent_on_objects(a, b): return "%s %s" % (a, b())
def percent_flags(a, s: str): return "%05s|%-3r|%+.s|%3.1a|%100s" % (s, s, s, s, s), "%05s|%-3r|%.s|%3.1a%%" % (s, a, s, s)
def percent_of_a_bool(template: Literal["%s", "%d"], flag: bool): return template % flag, "%.9s" % flag
def lone_star_waits_for_keywords(xs: list[int], f): return f(*xs, k=xs.pop())
def star_among_others_does_not(xs: list[int], f): return f(0, *xs, k=xs.pop())
def keyword_for_a_builtin(s: str): return len(container=s)
def percent_alone(a): return "%s" % (a,)
def braces_show_last(xs: list[int]): return "{} {}".format(xs, xs.pop())
def f_string_shows_at_once(xs: list[int]): return f"{xs} {xs.pop()} {xs!r:{xs.pop() % 9}}"
def display_in_a_chain(x: int, ys: list[int]): return x in [0, 1, 2] != ys, x in [x] == [x]
def display_in_a_tested_chain(x: int): return 1 if x in [x] == [x] else 2
def chain_evaluates_once(a, b, c): return a() < b() <= c()
def short_circuits(a, b, c): return (a and b) or c, not (a or b)
def equal_across_types(a: int | bool, b: bool | float): return a == b, (a,) == (b,), [a] == [b], a in [b], {a: 1}.get(b)
def keys_that_collide(n: int): return {1: "a", True: "b", n: "c", 1.0: "d"}, len({n, True})
def walrus(x: int): return x + (x := 5) + x, [y := x, y + 1], [z := i for i in range(x)], z
def target_order(a, b, c): a[b()] = a.x = c(); a.y += b(); del a[c], a.z
def targets_left_to_right(xs: list[int]): i = 0; i, xs[i] = 1, 9; return i
def display_order(f): return {f(1): f(2), **{"a": f(3)}, f(4): 5}
def argument_order(f, a, b): return f(a(), *b, k=a(), **{"z": a()})
def lone_star_order(f, a, b): return f(*b, k=a())
def duplicate_keyword(f, d: dict[str, int]): return f(a=1, **d)
def cast_evaluates(a): return typing.cast(int, a())
def holds_itself(n: int): xs = [n]; xs.append(xs); return xs, len(xs[1])
def shared_rows(n: int): rows = [[0]] * 2; rows[0].append(n); return rows
def shared_in_a_tuple(n: int): xs = [n]; t = (xs, xs); t[0].append(1); return t, len(t[1])
def tuple_item_in_place(n: int): t = ([n],); t[0] += [1]
def bound_method_outlives_a_name(n: int): xs = []; add = xs.append; ys = xs; xs = None; add(n); return ys
def nested_alias(xs: list[int], rows: list[list[int]]): xs.append(1); return [len(row) for row in rows]
def nested_alias_changes(xs: list[int], rows: list[list[int]]): rows[0].append("a"); return xs[-1] * 2
def alias_in_a_dict(xs: list[int], d: dict[str, list[int]]): xs.clear(); return [sum(v) for v in d.values()]
def alias_in_a_pair(xs: list[int], p: tuple[list[int], int]): xs.append(None); return p[0][-1]
def optional_alias(xs: list[int] | None, ys: list[int] | int): xs.append(1); return ys[-1]
def four_aliases(a: list[int], b: list[int], c: list[int], d: list[int]): a.append(1); b.pop(); return len(c), d[:]
def callee_changes_it(xs: list[int], f): n = len(xs); f(xs); return n, xs[-1]
def callee_changes_a_local(f): xs = [1]; f(xs); return xs[-1], len(xs)
def view_follows(d: dict[str, int]): keys = d.keys(); d["new"] = 1; return list(keys)
def collected(*args: int, key: str = "k", **options: int): options[key] = len(args); return args, options
def mutable_default(n: int, seen=[]): seen.append(n); return len(seen)
def python_version(): return sys.version_info >= (3, 12), sys.maxsize > 5


def unbound(flag: bool):
    if flag:
        x = 1
    return x


def unbound_in_a_comprehension(flag: bool):
    if flag:
        x = 1
    return [x for _ in "a"]


def unbound_in_a_generator(flag: bool):
    if flag:
        x = 1
    return sum(x for _ in "a")


def unbound_in_a_closure(flag: bool):
    def get():
        return x

    if flag:
        x = 1
    return get()


def deleted_in_a_loop(n: int):
    x = 0
    for i in range(n % 4):
        del x
        if i:
            x = i
    return x


def comprehension_keeps_its_variable(x: int):
    ys = [x for x in range(3)]
    return x, ys, [x for x in [x]]


def late_binding(n: int):
    def get():
        return n

    first = get()
    n += 1
    return first, get()


def counter(n: int):
    def make():
        count = 0

        def step(by=1):
            nonlocal count
            count += by
            return count

        return step

    a, b = make(), make()
    return a(), a(n), b()


def generator_reads_late(n: int):
    xs = [1, 2]
    scaled = (x * n for x in xs)
    n, xs[0] = 10, 5
    xs = None
    return list(scaled)


def generator_is_used_up(xs: list[int]):
    it = iter(xs)
    return next(it, None), list(it), list(it)


def one_iterator_twice(xs: list[int]):
    it = iter(xs)
    return list(zip(it, it))


def iterator_made_early(a, f):
    pairs = enumerate(a)
    f()
    return [pair for pair in pairs]


def grows_while_iterated(xs: list[int], ys: list[int]):
    for x in xs:
        if len(ys) < 6:
            ys.append(x)
    return len(xs)


def shrinks_while_reversed(xs: list[int]):
    return [(x, xs and xs.pop(0), xs and xs.pop(0)) for x in reversed(xs)]


def dict_grows_while_iterated(d: dict[str, int], e: dict[str, int]):
    for key in d:
        e[key + "!"] = 1


def dict_values_change_while_iterated(d: dict[str, int]):
    out = []
    for key, value in d.items():
        for other in d:
            d[other] += value
        out.append(value)
    return out


def loop_else(xs: list[int]):
    for x in xs:
        while x > 0:
            x = x % 7 - 2
            if x == 1:
                break
        else:
            continue
        break
    else:
        return "none"
    return x


def finally_overrides(n: int):
    for i in range(3):
        try:
            if i == n:
                return 1 // i
        finally:
            if n < 2:
                continue
    return "end"


def finally_changes_the_result(n: int):
    xs = [n]
    try:
        return xs, n
    finally:
        xs.append(1)
        n += 1


def else_is_not_guarded(n: int):
    try:
        x = 6 // n
    except ZeroDivisionError:
        return "caught"
    else:
        return 1 // (x - 6)


def handler_unbinds(n: int):
    e = 1
    try:
        1 // n
    except ArithmeticError as e:
        pass
    return e


def bare_raise_after_an_inner_handler(d: dict[int, int], n: int):
    try:
        return d[n]
    except LookupError:
        try:
            1 // 0
        except ZeroDivisionError:
            pass
        raise


def bare_raise_with_nothing():
    raise


def _again():
    raise


def bare_raise_in_a_callee(n: int):
    try:
        return 1 // n
    except Exception:
        _again()


def exception_keeps_changes(n: int):
    try:
        try:
            raise KeyError(n)
        except KeyError as e:
            e.args += (1,)
            e.note = n
            raise
    except LookupError as outer:
        return outer.args, outer.note


def reads_its_own_message(n: int):
    try:
        raise ValueError(f"bad {n}")
    except ValueError as e:
        return str(e)


def cause_is_read(n: int):
    try:
        try:
            1 // n
        except ZeroDivisionError as e:
            raise KeyError(n) from e
    except KeyError as e:
        return type(e.__cause__)


def context_is_read(n: int):
    try:
        try:
            1 // n
        except ZeroDivisionError:
            raise KeyError(n)
    except KeyError as e:
        return type(e.__context__)


def raises_anything(a, b):
    raise a from b


def raises_with_a_bad_cause(n: int):
    raise ValueError from n


def catches_anything(a, n: int):
    try:
        return 1 // (n % 2)
    except (ZeroDivisionError, a):
        return "caught"


def catches_a_nested_tuple(n: int):
    try:
        return 1 // (n % 2)
    except (KeyError, (ZeroDivisionError,)):
        return "caught"


def os_errors(n: int):
    try:
        raise OSError(n % 3, "text")
    except FileNotFoundError:
        return "missing"
    except IOError as e:
        return e.errno


def exits(n: int | str):
    raise SystemExit(n)


def asserts(n: int, a):
    assert n > 0, a()
    assert n > 1, f"{a} is small"


def message_made_first(a):
    message = "bad %s" % a
    raise TypeError(message)


def managers(a, b, n: int):
    for i in range(2):
        with a as x, b as (y, z):
            if n == i:
                continue
            if n > 3:
                return x
            6 // (n + 1)
    return y


def known_managers(a, n: int):
    with contextlib.closing(a) as b, contextlib.suppress(KeyError, ZeroDivisionError):
        return b(1 // n)
    return "suppressed"


def suppresses_a_nested_tuple(n: int):
    with contextlib.suppress((KeyError, (ZeroDivisionError,))):
        return 1 // (n % 2)


def matches(x: int | str | bool | None, y: float):
    match x, y:
        case None, _:
            return "none"
        case True | "a", 0:
            return "flag"
        case 1, z if z > 0:
            return z
        case int() as n, _:
            return n
        case _, _, _:
            return "never"
    return x


def matches_an_object(a):
    match a:
        case 1 | "a":
            return 1
        case str() | list():
            return 2
        case other if other:
            return other


def counts(n: int):
    global COUNT
    COUNT += n
    LOG.append(COUNT)
    return _count()


def _count():
    return COUNT


def imports_late(n: int):
    import os.path
    from math import gcd as divisor

    return os.path.basename("a/b"), divisor(n, 6)


def _evens(xs):
    for x in xs:
        if x % 2 == 0:
            yield x
    yield from (0, 2)


def _stops(xs):
    yield next(iter(xs))


def runs_a_generator(xs: list[int]): return [x for x in _evens(xs)], next(_evens(xs))
def stop_leaves_a_generator(xs: list[int]): return list(_stops(xs))
def stop_leaves_an_expression(xs: list[int]): return list(next(iter(xs)) for _ in "a")
def stop_leaves_a_comprehension(xs: list[int]): return [next(iter(xs)) for _ in "a"]
def stop_ends_a_map(xs: list[list[int]]): return list(map(lambda row: next(iter(row)), xs))


def generates(xs: list[int], a):
    try:
        for x in xs:
            got = yield x
            if got:
                xs.append(len(xs)) if len(xs) < 5 else None
        result = yield from a
        yield from _evens(xs)
    except ValueError:
        yield "thrown"
    finally:
        xs.clear()
    return result


async def _fetch(a):
    return await a


async def awaits(a, b):
    async with a as x:
        async for item in b:
            x = await _fetch(item)
    return x, [item async for item in b]


async def generates_slowly(a, n: int):
    for i in range(n % 3):
        yield await a, i


def _binds(a, b=2, /, c=3, *rest, d, e=5, **more):
    return a, b, c, rest, d, e, more


def binds(n: int): return _binds(n, d=1), _binds(1, 2, 3, n, d=4, a=5), _binds(*(n, 1), c=0, d=2)
def binds_twice(n: int): return _binds(1, 2, 3, c=n, d=1)
def binds_too_little(n: int): return _binds(n)
def recurses(n: int): return 1 if n % 5 == 0 else 2 * recurses(n % 5 - 1)


def matches_a_mapping(d: dict[str, int], thing):
    match d:
        case {"a": 0, "b": n} | {"b": 0, "a": n}:
            return n
        case {"a": n, **rest}:
            return n, rest
    for subject in (thing, {1: thing, "k": [thing, 2]}):
        match subject:
            case {"k": [first, *_, last], 1: _}:
                return first, last
            case {}:
                return "another mapping"


def matches_any_sequence(thing, xs: list[int], n: int | str | tuple[int, int]):
    match thing:
        case []:
            return 0
        case [only] | [_, only, _]:
            return only
        case [*_, 1, last]:
            return last
    match xs:
        case [0, *rest] | [*rest, 0]:
            return rest
        case [*_, 1, _]:
            return 1
    match n:
        case [a, b]:
            return b, a


class Matched(typing.NamedTuple):
    x: int
    y: int


class MatchedByHand:
    __match_args__ = ("b", "a")

    def __init__(self, a: int):
        self.a, self.b = a, a + 1


def matches_by_position(p: Matched, q: MatchedByHand, n: int):
    match p:
        case Matched(0, y) | Matched(y, y=0):
            return y
    match q:
        case MatchedByHand(1, a):
            return a
        case MatchedByHand(_, _, _) if n:
            return "too many"
