"""Each cost clause holds, and half of it does not. Those that start with "0 +" are exact, so that one step less fails.

A function whose name starts with "unknown" does something that has no price, and so has no proof.
"""

#@ cost len(xs)
def total(xs: list[int]) -> int:
    t = 0
    for x in xs:
        t += x
    return t

#@ requires n >= 0
#@ cost n
def countdown(n: int) -> None:
    while n > 0:
        n -= 1

#@ cost len(xs)
def find(xs: list[int], key: int) -> int:
    for i, x in enumerate(xs):
        if x == key:
            return i
    return -1

#@ cost len(xs) * (len(ys) + 1)
def pairs(xs: list[int], ys: list[int]) -> int:
    count = 0
    for x in xs:
        for y in ys:
            if x == y:
                count += 1
    return count

#@ cost len(xs) * (len(ys) + 1)
def common(xs: list[int], ys: list[int]) -> int:
    count = 0
    for x in xs:
        if x in ys:
            count += 1
    return count

#@ cost len(xs) * len(xs)
def has_duplicates(xs: list[int]) -> bool:
    for i in range(len(xs)):
        #@ invariant steps() <= i * len(xs)
        for j in range(i):
            #@ invariant steps() <= i * len(xs) + 1 + j and j <= i
            if xs[i] == xs[j]:
                return True
    return False

#@ cost len(xs) * len(xs)
def unique(xs: list[int]) -> list[int]:
    out: list[int] = []
    for x in xs:
        #@ invariant len(out) <= loop_index() and steps() <= loop_index() * len(xs)
        if x not in out:
            out.append(x)
    return out

#@ cost len(xs)
def unique_fast(xs: list[int]) -> list[int]:
    seen: set[int] = set()
    out: list[int] = []
    for x in xs:
        if x not in seen:
            seen.add(x)
            out.append(x)
    return out

#@ ensures len(result) == len(xs)
#@ cost 2 * len(xs)
def centred(xs: list[int]) -> list[int]:
    t = sum(xs)
    return [len(xs) * x - t for x in xs]

#@ requires n >= 0
#@ cost n
def factorial(n: int) -> int:
    return 1 if n == 0 else n * factorial(n - 1)

#@ requires 0 <= lo <= hi <= len(xs)
#@ cost 2 * (hi - lo)
#@ decreases hi - lo
def halves(xs: list[int], lo: int, hi: int) -> int:
    if hi == lo:
        return 0
    mid = (lo + hi) // 2
    return halves(xs, lo, mid) + xs[mid] + halves(xs, mid + 1, hi)

#@ cost 0 + len(xs) * (len(xs) + 1) // 2
def sliced(xs: list[int]) -> int:
    return xs[0] + sliced(xs[1:]) if xs else 0

#@ cost len(xs) + len(ys) + 2
def both(xs: list[int], ys: list[int]) -> int:
    return total(xs) + total(ys)

def square(x: int) -> int:
    return x * x

#@ cost 2 * len(xs)
def squares(xs: list[int]) -> int:
    return sum(square(x) for x in xs)

#@ cost 2 * len(xs)
def some_squares(xs: list[int]) -> int:
    t = 0
    for x in xs:
        if x > 0:
            t += square(x)
    return t

#@ requires n >= 0
#@ cost n.bit_length()
def halvings(n: int) -> int:
    k = 0
    while n > 0:
        #@ invariant n >= 0 and steps() <= old(n).bit_length() - n.bit_length()
        n //= 2
        k += 1
    return k

#@ cost len(xs)
def search(xs: list[int], key: int) -> int:
    lo, hi = 0, len(xs)
    while lo < hi:
        #@ invariant 0 <= lo <= hi <= len(xs) and steps() <= len(xs) - (hi - lo)
        mid = (lo + hi) // 2
        if xs[mid] < key:
            lo = mid + 1
        else:
            hi = mid
    return lo

#@ requires n >= 0
#@ cost n * (n + 1)
def grid(n: int) -> list[int]:
    return [i * j for i in range(n) for j in range(n)]

#@ cost 2 * len(s)
def spaces(s: str) -> int:
    n = 0
    for c in s:
        if c == " ":
            n += 1
    return n

#@ cost len(xs) * (len(ys) + 2)
def each_total(xs: list[int], ys: list[int]) -> int:
    t = 0
    for x in xs:
        t += x * total(ys)
    return t

#@ ensures raised(ValueError) <==> not xs
#@ cost len(xs)
def largest(xs: list[int]) -> int:
    if not xs:
        raise ValueError(f"no items in {len(xs)}" + "!")
    return max(xs)

def each(xs):
    for x in xs:
        yield x

class Box:
    def __init__(self, xs: list[int]):
        self.size = sum(xs)

#@ cost 0 + len(xs) + len(ys)
def joined(xs: list[int], ys: list[int]):
    return xs + ys

#@ cost 0 + max(len(s) - 1, 0)
def rest(s: str):
    return s[1:]

#@ cost 0 + len(ys)
def extended(ys: list[int]):
    zs = [1]
    zs += ys
    return zs

#@ cost 0 + len(s) + 1
def longer(s: str):
    s += "a"
    return s

#@ cost 0 + len(d)
def among_values(d: dict[int, int], n: int):
    return n in d or n in range(9) or n in d.values()

#@ cost 0 + min(len(xs), len(ys))
def equal(xs: list[int], ys: list[int]):
    return xs == ys

#@ cost 0 + 2 * len(xs)
def listed_sum(xs: list[int]):
    return sum([x for x in xs])

#@ cost 0 + len(xs)
def ordered(xs: list[int]):
    return sorted(xs, reverse=True)

#@ cost 0 + max(n + 1, 0) // 2
def evens(n: int):
    return list(range(0, n, 2))

#@ cost 0 + len(xs)
def shifted(xs: list[int]):
    return xs.pop(0) if xs else 0

#@ cost 0 + len(xs)
def missing(xs: list[int], n: int):
    try:
        return xs.index(n)
    except ValueError:
        return -1

#@ cost 0 + 2 + 2 * len(s)
def twice(s: str):
    return "".join([s, s])

#@ cost 0 + 1 + 2 * len(xs)
def drained(xs: list[int]):
    return [x for x in each(xs)]

#@ cost 0 + 1 + len(xs)
def constructed(xs: list[int]):
    return Box(xs).size

#@ cost 0 + len(xs) * (1 + len(ys))
def hidden_in_an_item(xs: list[int], ys: list[int]):
    return [sum(ys) for x in xs]

#@ cost 0 + len(xs)
def by_another_name(xs: list[int]):
    add = sum
    return add(xs)

#@ cost 1000 * len(xs)
def unknown_key(xs: list[int]):
    return sorted(xs, key=abs)

#@ cost 1000 * len(xs)
def unknown_iterator(xs: list[int]):
    return list(enumerate(xs))

#@ cost 1000 * len(xs)
def unknown_star(xs: list[int]):
    return [*xs]

#@ cost 1000 * len(xs)
def unknown_deletion(xs: list[int]):
    if xs:
        del xs[0]

#@ cost 1000 * (len(xs) + len(ys))
def unknown_store(xs: list[int], ys: list[int]):
    xs[:] = ys

#@ cost 1000 * len(xs)
def unknown_union(xs: list[int]):
    return set(xs) | {1}
