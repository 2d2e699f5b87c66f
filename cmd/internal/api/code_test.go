package api

import (
	"strings"
	"testing"

	"asbefore/internal/analysis/likely"
	"asbefore/internal/analysis/project/projecttest"
)

// recorded returns the interface file of a whole project in txtar form, after checking that it reads back the same.
func recorded(t *testing.T, archive string) (string, []*module) {
	t.Helper()
	p := projecttest.Load(t, archive)
	modules, err := readCode(p, modulesIn(p, "."))
	if err != nil {
		t.Fatal(err)
	}
	d := newDocument()
	d.Paths = []string{"."}
	d.record(modules)
	again := parsed(t, d.text())
	if drift := compare(again.modules(), modules); drift.Mismatches() > 0 || again.userLine > 0 {
		t.Errorf("it reads back with %+v, and added text at line %d:\n%s", drift, again.userLine, d.text())
	}
	if again.text() != d.text() {
		t.Errorf("it is written again as\n%s\nand not\n%s", again.text(), d.text())
	}
	return d.text(), modules
}

func parsed(t *testing.T, text string) *document {
	t.Helper()
	d, err := parseDocument(projecttest.Python(t), text)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return d
}

func TestStubs(t *testing.T) {
	for _, c := range []struct{ name, code, stub string }{
		{"parameters",
			"async def f(a, b = ( 1, ), /, c : \"X\"=2, *, d, **e: int)->None: pass\ndef g(*a, b=0x10): pass",
			"async def f(a, b=(1,), /, c: 'X' = 2, *, d, **e: int) -> None: ...\n\ndef g(*a, b=16): ..."},
		{"comments in a default", "def f(a=[1,  # one\n  2], b=lambda x: (y := x), *c: *T): pass",
			"def f(a=[1, 2], b=lambda x: (y := x), *c: *T): ..."},
		{"privates and constants", "N = 1\ndef _f(): pass\nclass C:\n  k = 1\n  def _g(s): pass\n" +
			"  def h(s, __x): pass", "class C:\n    def h(s, __x): ..."},
		{"__all__", "__all__ = ['_f']\ndef _f(): pass\ndef g(): pass", "def _f(): ..."},
		{"overloads", "from typing import overload\n@overload\ndef f(a: int): 'Not kept.'\n@overload\n" +
			"def f(a: str): ...\ndef f(a): 'Kept.'",
			"@overload\ndef f(a: int): ...\n@overload\ndef f(a: str): ...\ndef f(a):\n    \"\"\"Kept.\"\"\""},
		{"properties",
			"class C:\n  @property\n  def x(s): pass\n  @x.setter\n  def x(s, v): pass\n  y = property(_get)",
			"class C:\n    y = property(...)\n\n    @property\n    def x(s): ...\n\n    @x.setter\n" +
				"    def x(s, v): ..."},
		{"aliases", "def f(): pass\ng = f\nclass C:\n  def __add__(s, o): pass\n  __radd__ = __add__",
			"from m import f as g\n\nclass C:\n    def __add__(s, o): ...\n\n    def __radd__(s, o): ...\n\n" +
				"def f(): ..."},
		{"a private base",
			"class _B:\n  n: int\n  def f(s): pass\nclass C(_B, metaclass=M): pass\nclass D(C):\n  class E: pass",
			"class C(_B, metaclass=M):\n    n: int\n\n    def f(s): ...\n\nclass D(C):\n    class E: ..."},
		{"a dataclass", "from dataclasses import dataclass\n@dataclass(frozen=True)\nclass C:\n  z: int\n" +
			"  _y: str = ''\n  a: object = len\n  k = 1",
			"@dataclass(frozen=True)\nclass C:\n    z: int\n    _y: str = ''\n    a: object = len"},
		{"an enum", "import enum\nclass E(enum.Enum):\n  Z = 1, 2\n  A = enum.auto()",
			"class E(enum.Enum):\n    Z = (1, 2)\n    A = enum.auto()"},
		{"a named tuple", "import collections\nP = collections.namedtuple(\"P\", \"x y\")",
			"P = collections.namedtuple('P', 'x y')"},
		{"text that looks like markup",
			"def é(a='''\n```\n# <b>''', b=f'''\n```{1}'''):\n  '''\n  ``` \"\"\" \\\\ \\x1b[0m --> \"\n  more'''",
			"def é(a='\\n```\\n# <b>', b=f'\\n```{1}'):\n    \"\"\"``` \\\"\\\"\\\" \\\\ \\x1b[0m --> \\\"\"\"\""},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, modules := recorded(t, c.code+"\n")
			if got := strings.Join(modules[0].stub(), "\n"); got != c.stub {
				t.Errorf("got\n%s\nwant\n%s", got, c.stub)
			}
		})
	}
}

func TestRaises(t *testing.T) {
	const around = `
import json
from other import Remote
class Bad(ValueError): pass
def _check(): _again(); raise Bad()
def _again(): _check()
def _error() -> Bad: pass
def public(): raise KeyError
class C:
  def _own(self): raise IndexError
  def f(self, e):
`
	for body, want := range map[string]string{
		"raise IOError('x') from None":                        "OSError",
		"raise Remote; raise json.JSONDecodeError()":          "json.JSONDecodeError other.Remote",
		"raise e; raise self.error; raise e.Kind().args":      "",
		"raise _error(); raise KeyError().with_traceback(e)":  "Bad KeyError",
		"_check(); self._own(); public()":                     "Bad IndexError",
		"def g(): raise KeyError":                             "",
		"try: raise Bad\nexcept ValueError: raise KeyError":   "KeyError",
		"try: raise ValueError\nexcept Bad: pass":             "ValueError",
		"try: _check(); raise Remote\nexcept Exception: pass": "",
		"try: raise SystemExit\nexcept Exception: pass":       "SystemExit",
		"try: _check()\nexcept: raise":                        "Bad",
		"try: e()\nexcept (Bad, KeyError) as x: raise x":      "Bad KeyError",
		"try: e()\nexcept Bad: pass\nelse: raise Bad":         "Bad",
	} {
		m := projecttest.Load(t, around+"    "+strings.ReplaceAll(body, "\n", "\n    ")+"\n").Module("m.py")
		if got := strings.Join(likely.Raises(m, m.Callable("C.f").Node), " "); got != want {
			t.Errorf("got %q, want %q, for\n%s", got, want, body)
		}
	}
}

func TestEachDefinitionIsWrittenOutOnce(t *testing.T) {
	text, _ := recorded(t, `-- p/__init__.py --
from ._impl import hidden
from .a import shown
from ._compiled import quick as quick
from . import _money as money
-- p/_impl.py --
def hidden(x): pass
-- p/_money.py --
def cents(): pass
-- p/a.py --
from __future__ import annotations
from . import hidden as hidden
def shown():
    import os.path
-- tests/test_a.py --
import p.a
-- examples/demo.py --
import p.a
`)
	want := strings.ReplaceAll(`## Module 'p'

- Imports: 'p._compiled', 'p._impl', 'p._money', 'p.a'
- Imported by: 'p.a'

'''python asbefore
from p._compiled import quick
from p.a import shown

def hidden(x): ...
'''

## Module 'p.a'

- Imports: 'os.path', 'p'
- Imported by: 'p'

'''python asbefore
from p import hidden

def shown(): ...
'''

## Module 'p.money'

- Imported by: 'p'

'''python asbefore
def cents(): ...
'''
`, "'", "`")
	if !strings.Contains(text, want) {
		t.Errorf("got\n%s\nwant\n%s", text, want)
	}
}

func TestTheCodesLayoutDoesNotShow(t *testing.T) {
	want, _ := recorded(t, "import a, b\ndef f(x: int = 1, y='é'):\n    '''Dö it.'''\ndef g(): pass\n")
	for _, code := range []string{
		"\ufeffimport b\r\nimport a\r\ndef g(): pass\r\ndef f(\r\n\tx:int=(1),\r\n\ty=\"é\",\r\n):\r\n\t'''\r\n" +
			"\tDö  it.\r\n\tMore.'''\r\n",
		"# coding: latin-1\nimport a, b\ndef f(x: int = 1, y='\xe9'): 'D\xf6 it.'\n\x0c\ndef g(): return 2\n",
	} {
		if got, _ := recorded(t, code); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestAModulesNameStaysText(t *testing.T) {
	text, _ := recorded(t, "import m\n-- a`b\x1b<i>.py --\nimport m\ndef f(): pass\n")
	if want := "`a\\x60b\\x1b<i>`"; strings.Count(text, want) != 2 {
		t.Errorf("want %s as a heading and as an importer in\n%s", want, text)
	}
}
