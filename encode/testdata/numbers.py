"""Each model of int, bool and float, on typed arguments."""

import math

def ints_1(a: int, b: int): return a + b
def ints_2(a: int, b: int): return a - b
def ints_3(a: int, b: int): return a * b
def ints_4(a: int, b: int): return a // b
def ints_5(a: int, b: int): return a % b
def ints_6(a: int, b: int): return a / b
def ints_7(a: int, b: int): return a & b
def ints_8(a: int, b: int): return a | b
def ints_9(a: int, b: int): return a ^ b
def ints_10(a: int, b: int): return a == b
def ints_11(a: int, b: int): return a != b
def ints_12(a: int, b: int): return a < b
def ints_13(a: int, b: int): return a <= b
def ints_14(a: int, b: int): return a > b
def ints_15(a: int, b: int): return a >= b
def ints_16(a: int, b: int): return a ** (b % 7 - 3)
def ints_17(a: int, b: int): return a << b % 9 - 1
def ints_18(a: int, b: int): return a >> b % 70 - 1
def ints_19(a: int, b: int): return divmod(a, b)
def ints_20(a: int, b: int): return pow(a, b % 5)
def ints_21(a: int, b: int): return math.gcd(a, b), math.lcm(a, b)
def ints_22(a: int, b: int): return max(a, b, 2), min(a, b, 2)
def ints_23(a: int, b: int): return a < b <= 3
def constants_1(a: int): return a // 4, a % 4, a // -3, a % -3, -a // 2 // 3, (a % 12 + 5) % 4
def constants_2(a: int): return a & 0xf0, a & -4, a | 5, a ^ -6, ~a, a << 3, a >> 2
def constants_3(a: int): return a ** 0, a ** 3, a ** 6, 2 ** (a % 9)
def constants_4(a: int): return a ** -1
def constants_5(a: int): return a // 0
def constants_6(a: int): return a == 1.0, a < 2.5
def integer_1(a: int): return abs(a), int(a), round(a), math.floor(a), math.ceil(a), math.trunc(a), int(), bool(), bool(a)
def integer_2(a: int): return float(a)
def integer_3(a: int): return float(), float(3)
def integer_4(a: int): return bin(a), oct(a), hex(a)
def integer_5(a: int): return a.bit_length(), a.bit_count()
def integer_6(a: int): return math.factorial(a % 12 - 1)
def integer_7(a: int): return math.isqrt(a)
def integer_8(a: int): return chr(a)
def integer_9(a: int): return str(a), repr(a)
def integer_10(a: int): return ascii(a)
def integer_11(a: int): return callable(a), type(a), isinstance(a, (str, int))
def flags_1(a: bool, b: bool, n: int): return a + b, a + n
def flags_2(a: bool, b: bool, n: int): return a - b, a - n
def flags_3(a: bool, b: bool, n: int): return a * b, a * n
def flags_4(a: bool, b: bool, n: int): return a // b, a // n
def flags_5(a: bool, b: bool, n: int): return a % b, a % n
def flags_6(a: bool, b: bool, n: int): return a / b, a / n
def flags_7(a: bool, b: bool, n: int): return a & b, a & n
def flags_8(a: bool, b: bool, n: int): return a | b, a | n
def flags_9(a: bool, b: bool, n: int): return a ^ b, a ^ n
def flags_10(a: bool, b: bool, n: int): return a == b, a == n
def flags_11(a: bool, b: bool, n: int): return a < b, a < n
def flags_12(a: bool, b: bool, n: int): return a >= b, a >= n
def flags_13(a: bool, b: bool, n: int): return a << b, a ** b, -a, +a
def flags_14(a: bool, b: bool, n: int): return abs(a), int(a), float(a), round(a), math.floor(a), str(a)
def flags_15(a: bool, b: bool, n: int): return max(a, n), min(a, b), isinstance(a, int), a is b
def floats_1(x: float, y: float): return x + y
def floats_2(x: float, y: float): return x - y
def floats_3(x: float, y: float): return x * y
def floats_4(x: float, y: float): return x / y
def floats_5(x: float, y: float): return x // y
def floats_6(x: float, y: float): return x % y
def floats_7(x: float, y: float): return x == y
def floats_8(x: float, y: float): return x != y
def floats_9(x: float, y: float): return x < y
def floats_10(x: float, y: float): return x <= y
def floats_11(x: float, y: float): return x > y
def floats_12(x: float, y: float): return x >= y
def floats_13(x: float, y: float): return max(x, y), min(x, y)
def floats_14(x: float, y: float): return math.log(x, y)
def floats_15(x: float, y: float): return math.pow(x, y)
def floats_16(x: float, y: float): return math.copysign(x, y)
def floats_17(x: float, y: float): return math.atan2(x, y)
def floats_18(x: float, y: float): return math.hypot(x, y)
def floats_19(x: float, y: float): return math.fmod(x, y)
def real_1(x: float): return abs(x), math.fabs(x), -x, +x, not x, float(x)
def real_2(x: float): return math.isnan(x), math.isinf(x), math.isfinite(x), x.is_integer()
def real_3(x: float): return int(x)
def real_4(x: float): return round(x)
def real_5(x: float): return math.floor(x)
def real_6(x: float): return math.ceil(x)
def real_7(x: float): return math.trunc(x)
def real_8(x: float): return str(x)
def real_9(x: float): return repr(x)
def real_10(x: float): return ascii(x)
def real_11(x: float): return math.sqrt(x)
def real_12(x: float): return math.exp(x)
def real_13(x: float): return math.log(x)
def real_14(x: float): return math.log2(x)
def real_15(x: float): return math.log10(x)
def real_16(x: float): return math.sin(x)
def real_17(x: float): return math.cos(x)
def real_18(x: float): return math.tan(x)
def real_19(x: float): return math.radians(x)
def real_20(x: float): return math.degrees(x)
def real_21(x: float): return x == 0, x < 1, x >= 9007199254740993, x != True
def mixed_1(x: float, n: int): return x + n, n + x
def mixed_2(x: float, n: int): return x - n, n - x
def mixed_3(x: float, n: int): return x * n, n * x
def mixed_4(x: float, n: int): return x / n, n / x
def mixed_5(x: float, n: int): return x // n, n // x
def mixed_6(x: float, n: int): return x % n, n % x
def mixed_7(x: float, n: int): return x == n, n == x
def mixed_8(x: float, n: int): return x != n, n != x
def mixed_9(x: float, n: int): return x < n, n < x
def mixed_10(x: float, n: int): return x <= n, n <= x
def mixed_11(x: float, n: int): return x > n, n > x
def mixed_12(x: float, n: int): return x >= n, n >= x
def mixed_13(x: float, n: int): return x ** n
def mixed_14(x: float, n: int): return round(x, n)
def mixed_15(x: float, n: int): return math.sqrt(n), math.log(n, x)
def mixed_16(x: float, n: int): return sum([x, n, x]), sum((n, n), x)
def either_1(a: int | float | bool, b: int | float | None): return a + b
def either_2(a: int | float | bool, b: int | float | None): return a / b
def either_3(a: int | float | bool, b: int | float | None): return a // b
def either_4(a: int | float | bool, b: int | float | None): return a == b
def either_5(a: int | float | bool, b: int | float | None): return a != b
def either_6(a: int | float | bool, b: int | float | None): return a < b
def either_7(a: int | float | bool, b: int | float | None): return abs(a), float(a), -a, not b
def either_8(a: int | float | bool, b: int | float | None): return int(a), str(b)
def either_9(a: int | float | bool, b: int | float | None): return max(a, b)
def either_10(a: int | float | bool, b: int | float | None): return a in (1, 2), b in (None, 0)
