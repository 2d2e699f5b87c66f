from typing import List

import deal
from nagini_contracts.contracts import *


def largest(xs: List[int]) -> int:
    Requires(list_pred(xs) and len(xs) > 0)
    Ensures(Forall(int, lambda i: Implies(0 <= i and i < len(xs), xs[i] <= Result())))
    best, k = xs[0], 1
    while k < len(xs):
        Invariant(1 <= k and k <= len(xs))
        Invariant(Forall(int, lambda i: Implies(0 <= i and i < k, xs[i] <= best)))
        if xs[k] > best:
            best = xs[k]
        k += 1
    return best


@require("n > 0")
@ensure("0 <= result < n")
def before(n):
    return n - 1


@deal.raises(ValueError)
@deal.reason(ValueError, lambda n: n < 0)
@deal.post(lambda result: result >= 0)
def checked(n: int) -> int:
    if n < 0:
        raise ValueError("negative")
    return n
