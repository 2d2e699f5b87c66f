package edits_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"asbefore/history/edits"
	"asbefore/internal/analysis/project/projecttest"
	"asbefore/internal/result"
)

func checkLedger(t *testing.T, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		if _, all := read(t, c[0]); summary(all) != c[1] {
			var why []string
			for _, e := range all {
				why = append(why, e.Obstacles...)
			}
			t.Errorf("got %q %q, want %q, in:\n%s", summary(all), why, c[1], c[0])
		}
	}
}

func TestEditsOfCallables(t *testing.T) {
	checkLedger(t, [][2]string{
		{"def f(): pass", ""},
		{"def f(): pass «→# note»\ndef g(): pass", "<module>=layout"},
		{"def f(): pass «→# note»\ndef g(): return «1→2»", "f=layout g"},
		{"«→# note»\ndef g(): return «1→2»\ndef f(): return g()", "<module>=layout g"},
		{"def f():\n def g(): return «1→2»\n def h(): pass", "f"},
		{"class C:\n @property\n def x(self): pass\n @x.setter\n def x(self, v): return «1→2»", "C.x.setter"},
		{"«def f(): pass\ndef _g(): return 1→»\n", "f! _g!"},
		{"«def f(): pass→from n import f»\n-- n.py --\n«→def f(): pass»", "<module> n.py::<module>=added n.py::f"},
		{"class A:\n def f(self): pass\nclass B(A):\n pass\n «→def f(self): return 1»", "B.f"},
		{"class A:\n def f(self): pass\nclass B(A):\n pass\n «def f(self): return 1→»", "B.f"},
		{"class A:\n def f(self): pass\nclass B(A):\n pass\n «→def f(self): return super().f()»", "B.f!"},
		{"class A:\n def f(self): pass\nclass B(A):\n pass\n «→def f(self): pass»\n" +
			"class M(A):\n def f(self): return 1\nclass C(B, M): pass", "B.f!"},
		{"def f(): return «1→2»\n-- n.py --\ndef g(): «pass→(»", "f n.py::<module>!"},
	})
}

func TestAddedDefinitions(t *testing.T) {
	const class = "class C:\n def f(self): pass\n"
	checkLedger(t, [][2]string{
		{"def f(): pass\n«→import os\nK = 1\ndef g(): return K»", "<module>=added g=added"},
		{"def f(a): return abs(a)\n«→def abs(a): pass»", "abs!"},
		{"def f(): return globals()\n«→def g(): pass»", "<module>!"},
		{"def f(): pass\n«→def __getattr__(name): pass»", "__getattr__!"},
		{"def f(): pass\n«→def g(): pass»\n-- n.py --\nimport m\ndef h(): return dir(m)", "<module>!"},
		{"def f(): pass\n«→def g(): pass»\n-- n.py --\nimport m\ndef h(): return m.f()", "g=added"},
		{"def f(): pass\n«→def g(): pass»\n-- n.py --\ndef g(): return 1\nfrom m import *", "g!"},
		{"def f(): pass\n«→def g(): pass»\n-- n.py --\ntry: from m import g\nexcept ImportError: g = None", "g!"},
		{"A = 1\n«→B = 2»", "<module>!"},
		{"A = 1\n«→B = 2»\n-- n.py --\nfrom m import A", "<module>=added"},
		{"A = 1\n«→B = 2»\n-- n.py --\nfrom m import A\nload('m')", "<module>!"},
		{"__all__ = ['f'«→, 'g'»]\ndef f(): pass\n«→def g(): pass»", "<module>=added g=added"},
		{"__all__ = ['f'«→, 'g'»]\ndef f(): pass", "<module>!"},
		{"def f(): pass\n«→import re\n_K = re.compile('(')»", "<module>?"},
		{"def f(): pass\n«→_K = f()»", "<module>!"},
		{class + " «→def g(self): pass»", "C.g=added"},
		{class + " «→def __len__(self): return 0»", "C.__len__!"},
		{class + " «→def close(self): pass»\ndef h(o): return hasattr(o, 'close')", "<module>!"},
		{class + " «→def visit_x(self): pass»\n def visit(self, k): return getattr(self, 'visit_' + k)", "<module>!"},
		{class + " «→@property\n def x(self): pass»\n def g(self): self.x = 1", "C.x!"},
		{"import ast\nclass C(ast.NodeVisitor):\n pass\n «→def visit_Name(self, n): pass»", "C.visit_Name!"},
		{"class C(dict):\n pass\n «→def get(self, k): pass»", "C.get!"},
		{class + " «→limit = 1»", "<module>=added"},
		{class + " «→limit = 1»\nconfigure(C)", "<module>!"},
		{"import enum\nclass E(enum.Enum):\n A = 1\n «→B = 2»", "<module>!"},
	})
}

func TestDescriptions(t *testing.T) {
	checkLedger(t, [][2]string{
		{"def f(a«→: int»): '«a→b»'", "f=described"},
		{"'«a→b»'\nclass C:\n '«a→b»'\n x: «int→str»", "<module>=described"},
		{"def f():\n '''«  a  →a»\n\n   b«  →»\n '''", "<module>=layout"},
		{"def f(): '«a →a»'\nK = f.__doc__", "<module>! f=layout"},
		{"import click\ndef f(): '«a→b»'", "f=described"},
		{"import click\ndef f(): '«a→b»'\nmain = click.command()(f)", "<module>!"},
		{"import typer\napp = typer.Typer()\n@app.command()\ndef f(a: «int→str»): pass", "<module>!"},
		{"import fire\nclass C:\n def f(self): '«a→b»'\ndef main(): fire.Fire(C())", "<module>!"},
		{"from typing import Dict\ndef f(a«→: Dict[str, list[int | None]]»): pass", "f=described"},
		{"from dataclasses import dataclass\n@dataclass\nclass P:\n x: «int→float»", "<module>!"},
		{"from __future__ import annotations\nimport typing\n«from decimal import Decimal→»\ndef f(a: Decimal): pass",
			"<module>"},
		{"from __future__ import annotations\nimport typing\n«from decimal import Decimal→»\n" +
			"def f(a: Decimal): pass\nK = typing.get_type_hints(f)", "<module>!"},
	})
}

func TestNamesOfAModule(t *testing.T) {
	checkLedger(t, [][2]string{
		{"K = «1→2»\ndef f(): return K", "<module>!"},
		{"K = «3600→60 * 60»", "<module>"},
		{"_K = «1→2»\ndef f(): return _K\ndef g(): pass", "<module>+f"},
		{"_K = «1→2»", "<module>!"},
		{"«_K = 1→»\ndef f(): pass", "<module>"},
		{"«_K = []→»\ndef f(): _K.append(1)", "<module>!"},
		{"_K = «1→2»\n-- n.py --\nfrom m import _K", "<module>!"},
		{"«import os→»\ndef f(): pass", "<module>"},
		{"«import os→»\ndef f(): return os.sep", "<module>+f"},
		{"«import os→»\ndef f(): pass\n-- n.py --\nfrom m import os", "<module>!"},
		{"from «urllib.parse→shlex» import quote\ndef f(a): return quote(a)", "<module>+f"},
		{"from n import a«, b→»\n-- n.py --\na = b = 1", "<module>!"},
		{"«def a(): pass\ndef b(): pass→def b(): pass\ndef a(): pass»", "<module>?"},
		{"«def a(): pass\ndef b(): pass→def b(): pass\ndef a(): pass»\ndef c(): return globals()", "<module>!"},
		{"if __name__ == '__main__': print(«1→2»)", "<module>!"},
		{"«def f(): pass→»\nif __name__ == '__main__': f()\n«→def f(): pass»", "<module>!"},
		{"-- tool«→/__init__».py --\nif __name__ == '__main__': print(1)", "tool/__init__.py::<module>!"},
		{"import sys\n«if sys.version_info < (3,): str = unicode→»", "<module>"},
		{"class C:\n _k = «1→2»", "<module>!"},
	})
}

func TestImports(t *testing.T) {
	const silent, prints = "\n-- n.py --\na = 1", "\n-- n.py --\na = 1\nprint(1)\n-- o.py --\nprint(2)"
	checkLedger(t, [][2]string{
		{"«→from n import a»\ndef f(): pass" + silent, "<module>=added"},
		{"«→from n import a»\ndef f(): pass" + prints, "<module>!"},
		{"import n\n«→from n import a»\ndef f(): pass" + prints, "<module>?"},
		{"import «n, o→o, n»" + prints, "<module>!"},
		{"import «os, re→re, os»", "<module>"},
		{"«→import jsno»\ndef f(): pass", "<module>!"},
		{"«→from n import g»\ndef f(): pass\n-- n.py --\nfrom m import f\ndef g(): pass", "<module>?"},
		{"«import xml.dom→»\ndef f(): pass\n-- n.py --\nimport m, xml\ndef g(): return xml.dom", "<module>!"},
		{"-- p/__init__.py --\n«from . import a as _a→»\n-- p/a.py --\nA = 1", "p/__init__.py::<module>!"},
	})
}

func TestModulesThatComeGoOrMove(t *testing.T) {
	const p = "-- p/__init__.py --\n"
	checkLedger(t, [][2]string{
		{p + "-- p/«a→b».py --\ndef f(): pass", "p/a.py::<module>!"},
		{p + "-- p/«_a→_b».py --\ndef f(): pass\n-- p/c.py --\nfrom .«_a→_b» import f\ndef g(): return f()",
			"p/_a.py::<module> p/c.py::<module>"},
		{p + "-- p/«_a→_b».py --\ndef f(): pass\n-- p/c.py --\nfrom ._a import f\ndef g(): return f()",
			"p/_a.py::<module>!"},
		{"-- «→src/»p/__init__.py --\ndef f(): return «1→2»", "src/p/__init__.py::<module> src/p/__init__.py::f"},
		{"-- «→src/»p/__init__.py --\ndef f(): return __file__", "src/p/__init__.py::<module>! src/p/__init__.py::f"},
		{p + "«→-- p/a.py --\ndef f(): pass»", "p/__init__.py::<module>=layout p/a.py::<module>=added"},
		{p + "import django\n«→-- p/a.py --\ndef f(): pass»", "p/__init__.py::<module>=layout p/a.py::<module>!"},
		{p + "import pkgutil\nK = list(pkgutil.iter_modules(__path__))\n«→-- p/a.py --\ndef f(): pass»",
			"p/__init__.py::<module>=layout p/a.py::<module>!"},
		{"import json\n«→-- json.py --\nA = 1»", "json.py::<module>! <module>=layout"},
	})
}

func TestOtherFiles(t *testing.T) {
	file := func(name string) string { return "x = 1\n-- p/__init__.py --\n-- " + name + " --\n«a→b»" }
	checkLedger(t, [][2]string{
		{file("README.md"), "README.md=docs"},
		{"open('README.md')\n" + file("README.md"), "README.md!"},
		{file("docs/index.rst"), "docs/index.rst=docs"},
		{"open(f'docs/{x}')\n" + file("docs/index.rst"), "docs/index.rst!"},
		{file("p/README.md"), "p/README.md!"},
		{file("prompt.md"), "prompt.md!"},
		{file(".github/workflows/ci.yml"), ".github/workflows/ci.yml=tool"},
		{file("tests/test_a.py"), "tests/test_a.py=test"},
		{file("p/tests/data.txt"), "p/tests/data.txt=test"},
		{"import tests.a\n" + file("tests/a.py"), "tests/a.py::<module>!"},
		{file("p/test_utils.py"), "p/test_utils.py::<module>!"},
		{file("setup.py"), "setup.py!"},
		{file("requirements.txt"), "requirements.txt!"},
		{file("requirements-dev.txt"), "requirements-dev.txt=tool"},
		{"x = 1\n-- pyproject.toml --\n[project]\nname = 'p'\n«→[tool.ruff]\nline-length = 99»", "pyproject.toml=tool"},
		{"x = 1\n-- pyproject.toml --\n[project]\ndependencies = ['a==«1→2»']", "pyproject.toml!"},
		{"import tomllib\n-- pyproject.toml --\n«→[tool.asbefore]\njobs = 1»", "pyproject.toml=tool"},
		{"x = 1\n-- pyproject.toml --\n[tool.mine]\nlimit = «1→2»", "pyproject.toml!"},
		{"x = 1\n-- m-«1→2».dist-info/METADATA --\nVersion: «1→2»\nRequires-Dist: a",
			"m-1.dist-info/METADATA=tool m-2.dist-info/METADATA=tool"},
		{"x = 1\n-- m-«1→2».dist-info/METADATA --\nRequires-Dist: a>«1→2»",
			"m-1.dist-info/METADATA=tool m-2.dist-info/METADATA!"},
		{"x = 1\n-- setup.cfg --\n[options]\nzip_safe = 0\n[flake8]\nmax = «1→2»", "setup.cfg=tool"},
		{"x = 1\n-- setup.cfg --\n[options]\nzip_safe = «0→1»\n[flake8]\nmax = 1", "setup.cfg!"},
	})
	if _, all := read(t, "x = 1\n-- tests/a.py --\ndef f(): return «1→2»", "tests"); summary(all) != "tests/a.py::f" {
		t.Errorf("a selected test gave %q", summary(all))
	}
}

func TestALogFormatMayShowTheNameOfAFunction(t *testing.T) {
	const (
		renamed   = "import logging\ndef «_a→_b»(): logging.info('x')\ndef f(): «_a→_b»()\n"
		nested    = "import logging\ndef f():\n def «a→b»(): logging.info('x')\n «a→b»()\n"
		extracted = "import logging\n«→def _a(): logging.info('x')»\ndef f(): «logging.info('x')→_a()»\n"
		inlined   = "import logging\n«def _a(): logging.info('x')→»\ndef f(): «_a()→logging.info('x')»\n"
		plain     = "logging.basicConfig(format='%(message)s')"
		named     = "logging.basicConfig(format='%(funcName)s')"
	)
	checkLedger(t, [][2]string{
		{renamed + plain, "<module> _b f"},
		{renamed + named, "<module> _b! f"},
		{renamed + "-- logging.ini --\nformat = {funcName}", "<module> _b! f"},
		{"import sys\ndef «_a→_b»(): return sys._getframe().f_code.co_name\ndef f(): return «_a→_b»()",
			"<module> _b! f"},
		{"import logging\ndef «_a→_b»(x): return len(x.strip())\ndef f(x): return «_a→_b»(x)\n" + named,
			"<module> _b f"},
		{nested + plain, "f"},
		{nested + named, "f!"},
		{extracted + plain, "_a=added f"},
		{extracted + named, "<module>! f"},
	})
	for format, want := range map[string]bool{plain: true, named: false} {
		for _, text := range []string{renamed, inlined} {
			l, all := read(t, text+format)
			helper := all[slices.IndexFunc(all, func(e *edits.Edit) bool { return strings.HasPrefix(e.Name, "_") })]
			if _, suffice := l.Callers(helper); suffice != want {
				t.Errorf("proofs of its callers suffice: %t, in:\n%s", suffice, text+format)
			}
		}
	}
}

func TestCallersOfAHelper(t *testing.T) {
	const helper = "def _h(): return «1→2»\ndef f(): return _h()\n"
	for text, want := range map[string]string{
		helper:                                   "f",
		helper + "K = _h()":                      "unknown",
		helper + "def g(k): return globals()[k]": "unknown",
		helper + "__all__ = ['_h']":              "unknown",
		"def h(): return «1→2»":                  "unknown",
		"«def _h(): pass→»\ndef f(): _h()":       "unknown",
		"class C:\n def _h(self): return «1→2»\n def f(self): return self._h()": "C.f",
		"class _C:\n def h(self): return «1→2»\n def f(self): return self.h()":  "unknown",
	} {
		l, all := read(t, text)
		got := "unknown"
		if callers, known := l.Callers(all[len(all)-1]); known {
			got = callers[0].New.Name
		}
		if got != want {
			t.Errorf("got %s, want %s, in:\n%s", got, want, text)
		}
	}
}

func TestFingerprintsDependOnTheirOwnEditAlone(t *testing.T) {
	of := func(text, id string) [2]string {
		_, all := read(t, text)
		for _, e := range all {
			if e.Name == id {
				return e.Fingerprints
			}
		}
		t.Fatalf("no %s in:\n%s", id, text)
		return [2]string{}
	}
	f := of("def g(): return 1\ndef f():\n x = g()\n return x + «1→2»", "f")
	if other := of("def g(): return «1→3»\ndef f():\n 'doc'\n y = g()  # note\n return y + «1→2»", "f"); other != f {
		t.Errorf("another edit, a comment or a local name changed %v to %v", f, other)
	}
	if other := of("def g(): return 1\ndef f():\n x = g()\n return x + «1→3»", "f"); other[0] != f[0] ||
		other[1] == f[1] {
		t.Errorf("another new version gave %v beside %v", other, f)
	}
	module := of("K = «1→2»\ndef f(): pass", result.ModuleEdit)
	if other := of("import os\nK = «1→2»\ndef f(): return «1→2»", result.ModuleEdit); other != module {
		t.Errorf("other statements changed %v to %v", module, other)
	}
	if other := of("K = «1→2»\n«→print(1)»\ndef f(): pass", result.ModuleEdit); other == module {
		t.Error("one more statement left the fingerprints as they were")
	}
}

func TestAMissNamesTheNearest(t *testing.T) {
	l, _, _ := compare(t, "-- src/shop.py --\nclass Cart:\n def total(self): pass")
	for selector, want := range map[string]string{
		"shop.py": `"src/shop.py"?`, "src/shop.py::total": `"Cart.total"?`, "src/shop.py::Cart.totl": `"Cart.total"?`,
		"x": "give a path",
	} {
		if _, _, err := l.Named(edits.Selectors{selector}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", selector, err, want)
		}
	}
}

func TestAnEditOfABodyParsesNoOtherFile(t *testing.T) {
	var text strings.Builder
	text.WriteString("def counted(): return «1→2»\n")
	for i := range 30 {
		fmt.Fprintf(&text, "-- other%d.py --\nfrom m import counted\ndef counted%d(): return counted()\n", i, i)
	}
	before := projecttest.Python(t).Parses()
	if _, all := read(t, text.String()); summary(all) != "counted" {
		t.Fatalf("got %q", summary(all))
	}
	if parses := projecttest.Python(t).Parses() - before; parses > 2 {
		t.Errorf("%d parses, for two versions of one file", parses)
	}
}

func TestWithNoTimeLeftAFileIsOneOpenEdit(t *testing.T) {
	l, _, _ := compare(t, "def f(): pass «→# note»")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if all, err := l.Read(ctx, nil); err != nil || summary(all) != "<module>!" {
		t.Errorf("got %q, %v", summary(all), err)
	}
}
