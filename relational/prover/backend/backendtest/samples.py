"""Functions that between them use each exact operation of the IR and each function of the library.

Run as a script, it prints what CPython makes of the CALLS.
"""

import json


def quotients(a: int, b: int) -> tuple[int, ...]:
    return a // b, a % b, a // 4, a % 4, a // -3, a * b - 2 * a + 1


def powers(a: int, b: int) -> tuple[int, ...]:
    return a ** (b % 4), a.bit_length(), a & b


def order(a: int, flag: bool, x: float) -> tuple[object, ...]:
    return a < 3 and flag, not flag, x < 1.5, x, None if a == -2 else a


def unboxed(v: int | str | bytes | None) -> object:
    if isinstance(v, int):
        return v + 1
    if isinstance(v, str):
        return v + "é"
    return 0 if v is None else len(v)


def pieces(s: str, i: int) -> tuple[str, ...]:
    return s[i], s[:i], s[i:] + "!"


def reversal(s: str) -> tuple[str, bool]:
    return s[::-1], s == "ab"


def searches(s: str, part: str) -> tuple[int, int]:
    return s.find(part), s.rfind(part)


def spelling(n: int, s: str) -> tuple[str, ...]:
    return str(n), s * (n % 3)


def joined(a: str, b: str, n: int) -> str:
    parts = [a]
    for _ in range(n):
        parts.append(b)
    return "-".join(parts)


def updated(n: int, i: int) -> tuple[object, ...]:
    row = [0] * n
    row[i] = 7
    return tuple(row), 7 in row


def counted(a: int, b: int, key: int) -> tuple[int, bool]:
    seen = {a: 1}
    for k in range(b):
        seen[k] = seen.get(k, 0) + 10
    return seen.get(key, -1), 5 in seen


def collatz(n: int) -> int:
    steps = 0
    while n > 1:
        n, steps = n // 2 if n % 2 == 0 else 3 * n + 1, steps + 1
    return steps


CALLS = """
quotients(7, 2); quotients(-7, 2); quotients(7, -2); quotients(-2**70 - 1, -5); quotients(1, 0)
powers(-6, 3); powers(5, -2)
order(-2, True, -0.0); order(3, False, 1.5)
unboxed(-1); unboxed("a"); unboxed(b"xy"); unboxed(None)
pieces("a𝔟c", 1); pieces("abc", -1); pieces("ab", 2)
reversal("ab"); reversal("")
searches("aba", "a"); searches("a", "b")
spelling(-12, "x"); spelling(8, "ab")
joined("a", "b", 2)
updated(3, -1); updated(1, 1)
counted(1, 2, 1); counted(5, 1, 2)
collatz(5)
"""


if __name__ == "__main__":
    from wire import to_wire

    for call in CALLS.strip().replace("\n", "; ").split("; "):
        name, _, rest = call.partition("(")
        args = eval(f"({rest[:-1]},)")
        made = {"Call": call, "Name": name, "Args": to_wire(args)}
        try:
            result = globals()[name](*args)
        except Exception as error:
            made["Raised"] = type(error).__name__
        else:
            made["Result"] = to_wire(result)
        print(json.dumps(made))
