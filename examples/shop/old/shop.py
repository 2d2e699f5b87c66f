"""Prices for a small shop. All amounts are in cents."""


def shipping(total: int, express: bool) -> int:
    if express:
        cost = 1200
    else:
        if total >= 5000:
            cost = 0
        else:
            cost = 450
    return cost


def share(total: int, people: int) -> int:
    return total // people


def with_tax(cents: int) -> int:
    t = cents * 20 // 100
    return cents + t


def flags_set(options: int) -> int:
    count = 0
    for digit in bin(options):
        if digit == "1":
            count += 1
    return count


def apply_rule(total: int) -> int:
    return eval("total - total // 10")
