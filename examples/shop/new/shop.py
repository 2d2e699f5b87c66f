"""Prices for a small shop. All amounts are in cents."""


def shipping(total: int, express: bool) -> int:
    if express:
        return 1200
    return 450 if total < 5000 else 0


def share(total: int, people: int) -> int:
    return int(total / people)


def with_tax(cents: int) -> int:
    """Add 20% tax, rounded down."""
    tax = cents * 20 // 100
    return cents + tax


def flags_set(options: int) -> int:
    return options.bit_count()


def apply_rule(total: int) -> int:
    return eval("-(total // 10) + total")
