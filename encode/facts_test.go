package encode_test

import (
	"os/exec"
	"strings"
	"testing"
)

// runFacts gives the intrinsics their meaning in Python, and has facts.py speak of what CPython computes.
const runFacts = `
import itertools, sys, types

def library(_, name, *a):
    if name == "Join":
        return tuple(map(ord, "".join(map(chr, a[0])).join(a[1])))
    part = a[1] if name == "Find" else (a[1],)
    return next((i for i in range(a[2], len(a[0]) + 1) if a[0][i:i + len(part)] == part), -1)

def at(items, i):
    assert 0 <= i < len(items)
    return items[i]

def define(fact):
    assert fact is True

sys.modules["intrinsics"] = types.SimpleNamespace(
    at=at, define=define, library=library, size=len, cut=lambda s, i, j: s[i:j], same_items=lambda a, b: a == b,
    each=lambda i, j, test: all([test(k) for k in range(i, j)]), is_constant=lambda _: True,
    sum_each=lambda i, j, number: sum(map(number, range(i, j))),
    fits=lambda v, name: type(v).__name__ == name,
    items_of=lambda s: tuple(map(ord, s)) if type(s) is str else tuple(s),
    total=lambda _, code, *a: eval(code, {f"a{i}": v for i, v in enumerate(a)}),
)
sys.path.insert(0, "models")
from facts import *

for code in range(0x3100):
    assert is_blank("", code) == chr(code).isspace() == (chr(code).strip() == "") == (chr(code).split() == [])
assert not any(map(str.isspace, map(chr, range(0x3100, 0x110000))))

texts = ["".join(t) for n in range(4) for t in itertools.product(" a,\x85", repeat=n)]
texts += [chr(code) for code in range(256)] + ["aaaaa", "a,a,,a", "1a", "12", "1\xb2", " a  a a "]
count = 0
for text, spell in itertools.product(texts, [str, lambda s: s.encode("latin-1")]):
    s, others = spell(text), [spell(other) for other in ["", "a", ",", "aa", ", "]]
    for name, chars in itertools.product(["strip", "lstrip", "rstrip"], [None, *others]):
        about_stripped(getattr(s, name)(chars), name, s, chars)
    for name in "isalnum isalpha isascii isdigit islower isspace istitle isupper".split():
        about_text_test(getattr(s, name)(), name, s)
    for most in [-1, 0, 2]:
        about_words(tuple(s.split(None, most)), s, most)
        for sep in others[1:]:
            about_parts(tuple(s.split(sep, most)), s, sep, most)
        for sep in others if type(s) is str else ():
            about_joined(sep.join(s.split(None, most)), sep, tuple(s.split(None, most)))
        for old, new in itertools.product(others[:4], others[:4]):
            about_replaced(s.replace(old, new, most), "replace", s, old, new, most)
    count += 1
try:
    about_stripped(" a", "strip", " a", None)
except AssertionError:
    print(count, "agree, and a wrong result does not")
`

func TestTheFactsOfTextHoldInCPython(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), start(t).Executable, "-S", "-B", "-c", runFacts).CombinedOutput()
	if err != nil || !strings.HasSuffix(string(out), " agree, and a wrong result does not\n") {
		t.Fatalf("%v\n%s", err, out)
	}
}
