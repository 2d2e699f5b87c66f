"""Models of int and float, beyond the operators on ints. Float arithmetic is pure, and a back end has its laws."""

from typing import Any

from intrinsics import (
    at, decline, fits, float_code, from_code, is_constant, items_of, library, like, model, size, total,
)
from pure import checked_exponential, checked_float, float_power, int_ratio


@model("abs")
def magnitude(n: int | bool, /) -> Any:
    return -n if n < 0 else +n


@model(".bit_length")
def bit_length(n: int, /) -> Any:
    return library(0, "BitLength", -n if n < 0 else n)


@model("int.from_bytes")
def from_octets(octets: bytes, /, byteorder: str = "big", *, signed: bool = False) -> Any:
    if not is_constant(byteorder) or byteorder not in ("big", "little"):
        decline()
    n, items = size(octets), items_of(octets)
    if n > 8:
        return total(0, "int.from_bytes(a0, a1, signed=a2)", octets, byteorder, signed)
    first, step = (0, 1) if byteorder == "big" else (n - 1, -1)
    value = -1 if signed and n > 0 and at(items, first) >= 128 else 0
    for i in (0, 1, 2, 3, 4, 5, 6, 7):
        if i >= n:
            return value
        value = value * 256 + at(items, first + i * step)
    return value


@model(".to_bytes")
def to_octets(n: int, /, length: int = 1, byteorder: str = "big") -> Any:
    if not is_constant((length, byteorder)) or byteorder not in ("big", "little") or not 1 <= length <= 8:
        decline()
    if not 0 <= n < 256**length:
        raise OverflowError(n < 0)
    octets = b""
    for i in (0, 1, 2, 3, 4, 5, 6, 7):
        if i < length:
            octet = like(b"", (n // 256**i % 256,))
            octets = octet + octets if byteorder == "big" else octets + octet
    return octets


@model(".bit_count")
def count_of_ones(n: int, /) -> Any:
    return bin(n).count("1")


@model("abs", "math.fabs")
def float_magnitude(x: float, /) -> Any:
    return from_code(-float_code(x) - 1 if float_code(x) < 0 else float_code(x))


@model("math.isnan")
def is_nan(x: float, /) -> Any:
    return x != x


@model("math.isinf")
def is_infinite(x: float, /) -> Any:
    return float_code(abs(x)) == float_code(1e999)


@model("math.isfinite")
def is_finite(x: float, /) -> Any:
    return float_code(abs(x)) < float_code(1e999)


@model("divmod")
def quotient_and_remainder(a: int, b: int, /) -> Any:
    return a // b, a % b


@model("pow")
def int_power(a: int, b: int, /) -> Any:
    return a**b


@model("int", "round", "math.floor", "math.ceil", "math.trunc")
def whole(n: int | bool, /) -> Any:
    return +n


@model("int")
def zero() -> Any:
    return 0


@model("float")
def to_float(x: float | int | bool = 0.0, /) -> Any:
    if fits(x, "float"):
        return x
    if not is_constant(x) and -(1 << 64) < x < 1 << 64:
        return total(0.0, "float(a0)", +x)
    return checked_float(+x)  # type: ignore[arg-type]  # a union may still hold a float


def to_whole(expression: str, x: float) -> Any:
    if x != x:
        raise ValueError
    if is_infinite(x):
        raise OverflowError
    return total(0, expression, x)


@model("int", "math.trunc")
def float_truncated(x: float, /) -> Any:
    return to_whole("int(a0)", x)


@model("math.floor")
def float_floor(x: float, /) -> Any:
    return to_whole("math.floor(a0)", x)


@model("math.ceil")
def float_ceiling(x: float, /) -> Any:
    return to_whole("math.ceil(a0)", x)


@model("round")
def float_rounded(x: float, /) -> Any:
    return to_whole("round(a0)", x)


@model("math.sqrt")
def square_root(x: float | int, /) -> Any:
    if float(x) < 0:
        raise ValueError(x)
    return total(0.0, "math.sqrt(a0)", float(x))


@model("math.log")
def logarithm(x: float | int, /) -> Any:
    if x <= 0:
        raise ValueError(x)
    return total(0.0, "math.log(a0)", x)


def periodic(expression: str, x: float) -> Any:
    if is_infinite(x):
        raise ValueError(x)
    return total(0.0, expression, x)


@model("math.sin")
def sine(x: float | int, /) -> Any:
    return periodic("math.sin(a0)", float(x))


@model("math.cos")
def cosine(x: float | int, /) -> Any:
    return periodic("math.cos(a0)", float(x))


@model("math.exp")
def exponential(x: float | int, /) -> Any:
    return checked_exponential(float(x))


def commuted(expression: str, a: Any, b: Any) -> Any:
    """Put a constant second. Of two NaNs, the order decides which comes out."""
    x, y = float(a), float(b)
    return total(0.0, expression, y, x) if is_constant(x) and x == x else total(0.0, expression, x, y)


@model("a0 + a1")
def float_sum(a: float | int, b: float | int) -> Any:
    return commuted("a0 + a1", a, b)


@model("a0 - a1")
def float_difference(a: float | int, b: float | int) -> Any:
    return total(0.0, "a0 - a1", float(a), float(b))


@model("a0 * a1")
def float_product(a: float | int, b: float | int) -> Any:
    return commuted("a0 * a1", a, b)


@model("a0 / a1")
def ratio(a: int, b: int) -> Any:
    if b == 0:
        raise ZeroDivisionError
    return int_ratio(a, b)


def divided(expression: str, a: Any, b: Any) -> Any:
    x, y = float(a), float(b)
    if y == 0:
        raise ZeroDivisionError(expression)
    return total(0.0, expression, x, y)


@model("a0 / a1")
def float_ratio(a: float | int, b: float | int) -> Any:
    return divided("a0 / a1", a, b)


@model("a0 // a1")
def float_quotient(a: float | int, b: float | int) -> Any:
    return divided("a0 // a1", a, b)


@model("a0 % a1")
def float_remainder(a: float | int, b: float | int) -> Any:
    return divided("a0 % a1", a, b)


def negative_power(a: int, b: int) -> Any:
    return float_power(float(a), b)
