"""Each model of str and bytes, of formatting and of regexes, on typed arguments."""

import binascii
import codecs
import platform
import re

WORD = re.compile(r"(?P<first>a)|(b+)")

def alone_1(s: str): return s.lower()
def alone_2(s: str): return s.upper()
def alone_3(s: str): return s.swapcase()
def alone_4(s: str): return s.title()
def alone_5(s: str): return s.capitalize()
def alone_6(s: str): return s.casefold()
def alone_7(s: str): return s.strip()
def alone_8(s: str): return s.lstrip()
def alone_9(s: str): return s.rstrip()
def alone_10(s: str): return s.split()
def alone_11(s: str): return s.rsplit()
def alone_12(s: str): return s.splitlines()
def alone_13(s: str): return s.expandtabs()
def alone_14(s: str): return s.encode()
def alone_15(s: str): return s.isalnum(), s.isalpha(), s.isascii(), s.isdigit(), s.islower(), s.isspace(), s.istitle(), s.isupper(), s.isdecimal(), s.isidentifier(), s.isnumeric(), s.isprintable()
def alone_16(s: str): return len(s)
def alone_17(s: str): return ord(s)
def alone_18(s: str): return int(s)
def alone_19(s: str): return float(s)
def alone_20(s: str): return repr(s)
def alone_21(s: str): return ascii(s)
def alone_22(s: str): return str(s)
def alone_23(s: str): return list(s)
def alone_24(s: str): return tuple(s)
def alone_25(s: str): return sorted(s)
def alone_26(s: str): return re.escape(s)
def alone_27(s: str): return s.splitlines(True), s.encode("ascii")
def alone_28(s: str): return str(), s.find("a"), "," in s, s[::-1]
def alone_29(s: str): return list(reversed(s)), max(s, default="")
def alone_30(s: str): return s.split(",", 1), s.split(maxsplit=1)
def two_1(s: str, t: str): return s.startswith(t)
def two_2(s: str, t: str): return s.endswith(t)
def two_3(s: str, t: str): return s.removeprefix(t)
def two_4(s: str, t: str): return s.removesuffix(t)
def two_5(s: str, t: str): return s.find(t)
def two_6(s: str, t: str): return s.rfind(t)
def two_7(s: str, t: str): return s.index(t)
def two_8(s: str, t: str): return s.partition(t)
def two_9(s: str, t: str): return s.rpartition(t)
def two_10(s: str, t: str): return s.split(t)
def two_11(s: str, t: str): return s.rsplit(t)
def two_12(s: str, t: str): return s.strip(t)
def two_13(s: str, t: str): return s.lstrip(t)
def two_14(s: str, t: str): return s.rstrip(t)
def two_15(s: str, t: str): return s.count(t)
def two_16(s: str, t: str): return s.join(t)
def two_17(s: str, t: str): return s + t
def two_18(s: str, t: str): return s == t
def two_19(s: str, t: str): return s != t
def two_20(s: str, t: str): return s < t
def two_21(s: str, t: str): return s <= t
def two_22(s: str, t: str): return s > t
def two_23(s: str, t: str): return s >= t
def two_24(s: str, t: str): return s in t
def two_25(s: str, t: str): return s % t
def two_26(s: str, t: str): return s.startswith((t, "a")), s.endswith((t, "b"))
def two_27(s: str, t: str): return s.split(t, 1)
def two_28(s: str, t: str): return s.replace(t, "x")
def two_29(s: str, t: str): return s.join([t, s]), s.join((t, s, t)), s.join([t]), s.join([])
def two_30(s: str, t: str): return max(s, t), (s, t) < (t, s)
def two_31(s: str, t: str): return format(s, t)
def counted_1(s: str, t: str, n: int): return s.find(t, n), s.find("a", n)
def counted_2(s: str, t: str, n: int): return s.index(t, n)
def counted_3(s: str, t: str, n: int): return s.split(t, n)
def counted_4(s: str, t: str, n: int): return s.rsplit(t, n)
def counted_5(s: str, t: str, n: int): return s.replace(t, "xy", n)
def counted_6(s: str, t: str, n: int): return s.rjust(n % 9 - 2, t)
def counted_7(s: str, t: str, n: int): return s.ljust(n % 9 - 2, t)
def counted_8(s: str, t: str, n: int): return s.center(n % 9 - 2, t)
def counted_9(s: str, t: str, n: int): return s.zfill(n % 9 - 2), ("-" + s).zfill(5), s.rjust(3), s.ljust(3)
def counted_10(s: str, t: str, n: int): return s * (n % 5 - 1), (n % 3) * s
def counted_11(s: str, t: str, n: int): return s[n]
def counted_12(s: str, t: str, n: int): return s[n:], s[:n]
def counted_13(s: str, t: str, n: int): return int(s, n)
def counted_14(s: str, t: str, n: int): return s.expandtabs(n % 5)
def counted_15(s: str, t: str, n: int): return format(n, t)
def joined_1(s: str, parts: list[str], more: tuple[str, ...], mixed: list[int | str]): return s.join(parts)
def joined_2(s: str, parts: list[str], more: tuple[str, ...], mixed: list[int | str]): return s.join(p for p in parts if p)
def joined_3(s: str, parts: list[str], more: tuple[str, ...], mixed: list[int | str]): return s.join(mixed)
def joined_4(s: str, parts: list[str], more: tuple[str, ...], mixed: list[int | str]): return s.startswith(more), s.endswith(more)
def unknown_1(s: str, b: bytes, parts): return s.join(parts)
def unknown_2(s: str, b: bytes, parts): return b.join(parts)
def unknown_3(s: str, b: bytes, parts): return s.startswith(parts)
def octets_1(b: bytes, c: bytes, n: int): return b.startswith(c)
def octets_2(b: bytes, c: bytes, n: int): return b.endswith(c)
def octets_3(b: bytes, c: bytes, n: int): return b.removeprefix(c)
def octets_4(b: bytes, c: bytes, n: int): return b.removesuffix(c)
def octets_5(b: bytes, c: bytes, n: int): return b.find(c)
def octets_6(b: bytes, c: bytes, n: int): return b.rfind(c)
def octets_7(b: bytes, c: bytes, n: int): return b.index(c)
def octets_8(b: bytes, c: bytes, n: int): return b.partition(c)
def octets_9(b: bytes, c: bytes, n: int): return b.rpartition(c)
def octets_10(b: bytes, c: bytes, n: int): return b.split(c)
def octets_11(b: bytes, c: bytes, n: int): return b.rsplit(c)
def octets_12(b: bytes, c: bytes, n: int): return b.strip(c)
def octets_13(b: bytes, c: bytes, n: int): return b.count(c)
def octets_14(b: bytes, c: bytes, n: int): return b.lower(), b.title(), b.isalpha(), b.hex(), b.split(), b.splitlines(), repr(b), ascii(b)
def octets_15(b: bytes, c: bytes, n: int): return b.decode()
def octets_16(b: bytes, c: bytes, n: int): return b.decode("latin1"), b.replace(c, b"x")
def octets_17(b: bytes, c: bytes, n: int): return b + c, b < c, b <= c, b == c, c in b
def octets_18(b: bytes, c: bytes, n: int): return b[n]
def octets_19(b: bytes, c: bytes, n: int): return b[n:], list(b), bytes(b), bytes(), bytearray(b), bytearray()
def octets_20(b: bytes, c: bytes, n: int): return ord(b)
def octets_21(b: bytes, c: bytes, n: int): return int(b)
def octets_22(b: bytes, c: bytes, n: int): return n in b
def octets_23(b: bytes, c: bytes, n: int): return str(b)
def octets_24(b: bytes, c: bytes, n: int): return b == bytearray(c), b + bytearray(c)
def formatted_1(n: int, s: str, x: float, flag: bool): return f"{n} {s} {x} {flag} {None}"
def formatted_2(n: int, s: str, x: float, flag: bool): return f"{n!r}{s!r}{s!a}{x!s}"
def formatted_3(n: int, s: str, x: float, flag: bool): return f"{n:5}|{n:05}|{n:03d}|{n:d}|{n:0}"
def formatted_4(n: int, s: str, x: float, flag: bool): return f"{s:5}|{s:>4}|{s:*<4}|{s:0>3s}|{s:<<3}|{s:<}"
def formatted_5(n: int, s: str, x: float, flag: bool): return f"{flag:5}|{flag:d}|{flag!s:5}|{n!r:5}"
def formatted_6(n: int, s: str, x: float, flag: bool): return f"{x:.2f}|{n:x}|{s:^5}|{s:05}"
def formatted_7(n: int, s: str, x: float, flag: bool): return f"{s:{n % 6}}{s!r:>{n % 6}}"
def formatted_8(n: int, s: str, x: float, flag: bool): return "%s %r %a %d%%" % (s, s, s, n)
def formatted_9(n: int, s: str, x: float, flag: bool): return "%5s|%-5s|%5d|%-5d|%05d|%0d|%i" % (s, n, n, n, n, n, flag)
def formatted_10(n: int, s: str, x: float, flag: bool): return "%x %X %o %04x" % (n, n, n, n)
def formatted_11(n: int, s: str, x: float, flag: bool): return "%f %.2f %8.3e %g %-8g|%08.2f" % (x, x, x, x, x, x)
def formatted_12(n: int, s: str, x: float, flag: bool): return "%f %.1g" % (n, n)
def formatted_13(n: int, s: str, x: float, flag: bool): return "%d" % x
def formatted_14(n: int, s: str, x: float, flag: bool): return "%s" % flag, "%s" % ((n, s),), "%s" % [n]
def formatted_15(n: int, s: str, x: float, flag: bool): return "%s %s" % (n,)
def formatted_16(n: int, s: str, x: float, flag: bool): return "%s" % (n, s)
def formatted_17(n: int, s: str, x: float, flag: bool): return "a" % n
def formatted_18(n: int, s: str, x: float, flag: bool): return "%.2s|%05s|%c" % (s, s, n)
def formatted_19(n: int, s: str, x: float, flag: bool): return "{} {!r} {:4} {{}}".format(n, s, s)
def formatted_20(n: int, s: str, x: float, flag: bool): return "{1}{0}{name:>3}".format(n, s, name=flag)
def formatted_21(n: int, s: str, x: float, flag: bool): return "{0}{}".format(n, s)
def formatted_22(n: int, s: str, x: float, flag: bool): return "{}{}".format(n)
def formatted_23(n: int, s: str, x: float, flag: bool): return "{".format(n)
def formatted_24(n: int, s: str, x: float, flag: bool): return str((n, s)), repr((x,)), ascii((s,)), format((n,)), format(n)
def formatted_25(n: int, s: str, x: float, flag: bool): print(s); print(n); print(); print(n, s, x, sep="-", end=s)
def formatted_26(n: int, s: str, x: float, flag: bool): print(x); print(flag); print(s, end="")
def matched_1(s: str, p: str, n: int): m = re.match(p, s); return m and m.group()
def matched_2(s: str, p: str, n: int): m = re.search(p, s); return m and m.group()
def matched_3(s: str, p: str, n: int): m = re.fullmatch(p, s); return m and m.group()
def matched_4(s: str, p: str, n: int): return re.sub(p, "x", s, count=n % 3)
def matched_5(s: str, p: str, n: int): return re.sub("a", p, s)
def matched_6(s: str, p: str, n: int): return re.split(p, s, maxsplit=n % 3)
def matched_7(s: str, p: str, n: int): return re.compile(p).search(s, n % 4)
def matched_8(s: str, p: str, n: int): m = WORD.search(s); return m.groups(), m[0], m.group("first")
def matched_9(s: str, p: str, n: int): m = WORD.match(s); return m.group(n % 4), m.start(n % 3), m.end()
def matched_10(s: str, p: str, n: int): return WORD.fullmatch(s) is None, WORD.split(s), WORD.sub("-", s)
def in_hex_1(b: bytes): return binascii.hexlify(b), binascii.b2a_hex(b).decode()
def in_hex_2(b: bytes): return codecs.encode(b, "hex_codec").decode("ascii"), codecs.encode(b, "base64")
def steady(s: str): return platform.system() + s, platform.machine(), platform.release(), platform.python_implementation(), platform.python_version()
def marked_1(key): return {"a": "<", "b": ">"}[key] + "!"
def marked_2(key, default): return {"a": 1, "b": None}.get(key), {1: "a"}.get(key, default)
