package project_test

import (
	"fmt"
	"strings"
	"testing"

	"asbefore/internal/analysis/project/projecttest"
)

func TestCallersAreFoundAndHiddenOnesAdmitted(t *testing.T) {
	const method = "class A:\n def _go(self): pass\n"
	for _, c := range []struct {
		name, text, sites string
		all               bool
	}{
		{"_f", "def _f(): pass\ndef g(_f): _f()\nh = _f\n-- n.py --\nfrom m import _f as k\nimport m\nk()\nm._f()",
			"m.py:3 n.py:4 n.py:3", true},
		{"_f", "def _f(): pass\n-- tests/test_m.py --\nfrom m import _f\n_f()", "", true},
		{"_f", "def _f():\n '_f'\n raise ValueError('_f is sad')", "", true},
		{"_f", "def _f(): pass\nHOOK = 'm._f'", "", false},
		{"_f", "def _f(): pass\ndef g(k): globals()[k]()", "", false},
		{"_f", "def _f(): pass\ndef g(k): globals()['do_' + k]()", "", true},
		{"_f", "def _f(): pass\n-- n.py --\nimport m\ndef g(k): getattr(m, k)()", "", false},
		{"_f", "def _f(): pass\n-- n.py --\nimport m\nk = m\ndef g(n): getattr(k, n)()", "", false},
		{"_f", "def _f(): pass\n-- n.py --\nimport m\ndef g(o, n): getattr(o, n)  # of m, too", "", true},
		{"_f", "def _f(): pass\ndef g(a): eval('a + 1')", "", true},
		{"_f", "def _f(): pass\ndef g(a): eval('a.run')", "", false},
		{"_f", "import functools\n@functools.cache\ndef _f(): pass", "", true},
		{"_f", "import app\n@app.route\ndef _f(): pass", "", false},
		{"g.<locals>.f", "def g():\n def f(): pass\n return f\ndef h(f): f()", "m.py:3", true},
		{"A._go", method + " def f(self): self._go()\nclass B:\n def f(self, x):\n  self._go()\n  x._go()",
			"m.py:3 m.py:7", true},
		{"A._go", method + " run = _go", "m.py:3", true},
		{"A._go", method + " def f(self, k): getattr(self, k)()", "", false},
		{"A._go", method + " def f(self, k):\n  name = f'_do_{k}'\n  getattr(self, name)()", "", true},
		{"A._go", method + "-- n.py --\ndef f(x, k): getattr(x, '_g%s' % k)()", "", false},
		{"A._go", method + "-- n.py --\ndef f(x, k): getattr(x, k)()", "", true},
		{"A._go", "import lib\nclass A(lib.Base):\n def _go(self): pass", "", false},
		{"A.__eq__", "class A:\n def __eq__(self, other): pass", "", false},
		{"A.__init__", "class A:\n def __init__(self): pass\n @classmethod\n def new(cls) -> 'A': return cls()\n" +
			"class B(A):\n def __init__(self): super().__init__()\nclass C(A): pass\nB()\nC()\nisinstance(1, A)",
			"m.py:6 m.py:4 m.py:9", true},
	} {
		sites, all := projecttest.Load(t, c.text+"\n").Module("m.py").Callable(c.name).Callers()
		var places []string
		for _, site := range sites {
			places = append(places, fmt.Sprint(site.Module.Path, ":", site.Node.Line))
		}
		if got := strings.Join(places, " "); got != c.sites || all != c.all {
			t.Errorf("got %q and %t, want %q and %t, for %s in:\n%s", got, all, c.sites, c.all, c.name, c.text)
		}
	}
}

func TestAFunctionShowsItsLocalsToACalleeThatClimbsFrames(t *testing.T) {
	m := projecttest.Load(t, "from n import fill as fmt, own\ndef say(s): print(fmt(s))\n"+
		"def direct(a): fmt('{a}')\ndef indirect(a): say('{a}')\ndef plain(a): own()\n"+
		"-- n.py --\nimport sys, inspect\n"+
		"def fill(s): return s.format(**sys._getframe(1).f_locals)\n"+
		"def own(): return inspect.currentframe().f_locals\n").Module("m.py")
	for name, want := range map[string]bool{"direct": true, "indirect": true, "plain": false} {
		if got := m.ShowsLocals(m.Callable(name).Node); got != want {
			t.Errorf("%s shows its locals: %t", name, got)
		}
	}
}
