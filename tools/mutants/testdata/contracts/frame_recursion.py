#@ requires n >= 0
#@ modifies xs
#@ ensures len(xs) == old(len(xs)) + n
def pad(xs: list[int], n: int) -> None:
    if n > 0:
        xs.append(0)
        pad(xs, n - 1)
