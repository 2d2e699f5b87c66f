package edits_test

import (
	"testing"

	"asbefore/internal/analysis/project/projecttest"
)

func since(t *testing.T, minor int) bool { return projecttest.Python(t).Version[1] >= minor }

func TestAnnotationsAreEvaluatedOnImportBefore314(t *testing.T) {
	cases := [][2]string{
		{"from typing import Dict\ndef f(a: Dict[str«, int→»]): pass", "<module>? f=described"},
		{"import threading\ndef f(a«→: threading.Lock | None»): pass", "<module>? f=described"},
		{"def f(a«→: print()»): pass", "<module>! f=described"},
	}
	if since(t, 14) {
		for i := range cases {
			cases[i][1] = "f=described"
		}
	} else {
		checkLedger(t, [][2]string{{"«from decimal import Decimal→»\ndef f(a: Decimal): pass", "<module>?"}})
		checkOpen(t, []string{"def f():\n def g(a: «int→Missing»): pass"})
	}
	checkLedger(t, cases)
}

func TestLazyImports(t *testing.T) {
	const prints = "\n-- n.py --\na = 1\nprint(1)"
	if !since(t, 15) {
		checkNeedsNoProver(t, []string{"«__lazy_modules__ = ['n']\nimport n→import n\n" +
			"__lazy_modules__ = ['n']»" + prints})
		return
	}
	checkOpen(t, []string{
		"«→lazy »import n" + prints,
		"«→lazy »from n import a" + prints,
		"lazy import «n→o» as x\n-- n.py --\n-- o.py --",
		"lazy from n import «a→b» as x" + prints,
		"«→__lazy_modules__ = ['n']»\nimport n" + prints,
		"__lazy_modules__ = [«→'n'»]\nimport n" + prints,
		"import os\nif os.getenv('A'):\n «→lazy »import n" + prints,
	})
	checkLedger(t, [][2]string{
		{"«__lazy_modules__ = ['n']\nimport n→import n\n__lazy_modules__ = ['n']»" + prints, "<module>!"},
		{"_L = [«→'n'»]\n__lazy_modules__ = _L\nimport n" + prints, "<module>!"},
		{"import o\n«→import n»" + prints + "\n-- o.py --\nlazy import n", "<module>!"},
		{"import o\n«→import n»" + prints + "\n-- o.py --\n__lazy_modules__ = ['n']\nimport n", "<module>!"},
		{"import o\n«→from o import n as _n»" + prints + "\n-- o.py --\nlazy import n", "<module>!"},
		{"«→from o import *»" + prints + "\n-- o.py --\nlazy import n", "<module>!"},
		{"import o\n«→from o import *»" + prints + "\n-- o.py --\nlazy import n", "<module>!"},
		{"import o\n«→_x = o.n»" + prints + "\n-- o.py --\nlazy import n", "<module>!"},
		{"lazy import n\n«→_x = n»" + prints, "<module>!"},
		{"lazy import n\n«_x = n→»" + prints, "<module>!"},
		{"lazy import n\n«→def g(): return n.a»" + prints, "g=added"},
	})
}

func TestAHelperThatIsCalledThroughAVariableIsNotProvedByItsCallers(t *testing.T) {
	const helper = "def _h(n): return «n→0»\n-- b.py --\nimport os\nif os.getenv('A'):\n from m import _h as k\n" +
		"-- n.py --\n"
	cases := map[string]bool{
		"from m import _h\ndef g(n): return _h(n)":                                 true,
		"def g(n):\n from m import _h as k\n return k(n)":                          true,
		"import m\ndef g(n): return m._h(n)":                                       true,
		"import os\nif os.getenv('A'):\n from m import _h\ndef g(n): return _h(n)": false,
		"import b\ndef g(n): return b.k(n)":                                        false,
		"def g(n):\n from b import k\n return k(n)":                                false,
	}
	if since(t, 15) {
		cases["lazy from m import _h\ndef g(n): return _h(n)"] = false
	}
	for user, want := range cases {
		l, all := read(t, helper+user)
		if _, proves := l.Callers(all[0]); proves != want {
			t.Errorf("its callers prove it: %t, in:\n%s", proves, user)
		}
	}
}
