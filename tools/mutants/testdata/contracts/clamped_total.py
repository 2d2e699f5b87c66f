#@ requires low <= high
#@ ensures low <= result <= high
#@ ensures low <= n <= high ==> result == n
def clamp(n: int, low: int, high: int) -> int:
    if n < low:
        return low
    return min(n, high)


def doubled(n: int) -> int:
    """
    pre: n >= 0
    post: _ == 2 * n
    """
    total = 0
    for _ in range(n):
        total += 2
    return total
