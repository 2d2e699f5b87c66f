package edits_test

import (
	"testing"

	"asbefore/history/edits"
	"asbefore/internal/analysis/project"
)

func TestHarmlessEditsNeedNoProver(t *testing.T) {
	checkNeedsNoProver(t, []string{
		"def f(a«→: int»)«→ -> int»:\n «→'doc'»\n «x→y»«→: int» = a  «→# note»\n return («x→y»)",
		"def f(«a→b», /, *«c→d»): return «a→b», «c→d», sorted(«c→d», key=lambda «x→y»: «x→y»)",
		"import functools, contextlib\n@functools.lru_cache(None)\n@contextlib.contextmanager\n" +
			"def f(a«→: int»):\n '«a→b»'\n yield a",
		"import functools\ndef d(g):\n @functools.wraps(g)\n def w(*a): return g(*a)\n return w\n@d\n" +
			"def f(a«→: int»): '«a→b»'",
		"class C«(object)→»:\n '«a→b»'\n @property\n def f(«self→me»)«→ -> int»: return «self→me».x",
		"«import math→from math import isqrt»\ndef f(a): return «math.→»isqrt(a)",
		"def f(a):\n if a: return 1\n «else: →»return 2",
		"def f(a):\n for x in a:\n  if x: continue\n  «el→»if a.y: raise x\n  «else: →»a.go()",
		"def f(a):\n «if a: x = 1\n elif a.y: x = 2\n else: x = 3→x: int = 1 if a else 2 if a.y else 3»\n return x",
		"def f(a): return «dict(x=a, y=1)→{'x': a, 'y': 1}»",
		"def f(a): return «f'<{repr(a)}>'→f'<{a!r}>'»",
		"«→K = 60 * 60»\ndef f(a): return a * «3600→K»",
		"«→from typing import cast»\ndef f(a): return «a→cast(int, a)»",
		"class C(dict):\n def f(self): return super(«C, self→»).copy()",
		"def «_a→_b»(x): return x + 1\ndef f(): return «_a→_b»(1)",
		"«def g(): return 1→from n import g»\ndef f(): return g()\n-- n.py --\n«→def g(): return 1»",
		"from «_a→_b» import g\ndef f(): return g()\n-- «_a→_b».py --\ndef g(): return 1",
		"import sys\n«if sys.version_info < (3,): str = unicode→»\ndef f(a): return str(a)",
		"«→\ufeff»def f(é):«\n →\r\n\t»return é",
	})
}

func TestEditsToACallableCount(t *testing.T) {
	checkOpen(t, []string{
		"def f(«a→b»): return «a→b»",
		"def f(a, b): return «a - b→b - a»",
		"def f(): return «1→1.0»",
		"def f(a):\n if a: a.go()\n «else: →»return 2",
		"def f(a):\n if a:\n  if a.y: return 1\n «else: →»return 2",
		"def f(a):\n for x in a:\n  if x: return\n «else: a.go()→ a.go()»",
		"def f(a):\n x = y = 0\n «if a: x = 1\n else: y = 2→x = 1 if a else 2»\n return x",
		"def f(a):\n «if a: x = 1\n else: x = 2→x = 2 if a else 1»\n return x",
		"def f(a): return «dict(x=a, y=1)→{'y': 1, 'x': a}»",
		"def f(a, dict): return «dict(x=a)→{'x': a}»",
		"def f(a): return «dict(x=a)→{b'x': a}»",
		"def f(a): return «f'{str(a)}'→f'{a}'»",
		"def f(a, repr): return «f'{repr(a)}'→f'{a!r}'»",
		"def f(): return «1→True»",
		"def f(): return «0.0→-0.0»",
		"«→async »def f(): pass",
		"def f(a«=1→»): pass",
		"def f():\n return 1\n «→yield»",
		"x = 1\ndef f():\n «→x: int»\n return x",
		"def f():\n «→global x»\n x = 1",
		"def f():\n x = 1\n def g():\n  «→nonlocal x»\n  x = 2\n g()\n return x",
		"def f():\n «x→y» = 1\n return locals()",
		"def f():\n «x→y» = 1\n return eval('x')",
		"import sys\ndef g(): return sys._getframe(1).f_locals\ndef f():\n «x→y» = 1\n return g()",
		"def f(): return lambda «x→y»: «x→y»",
		"def f():\n def «g→h»(): pass\n return «g→h»",
		"def f():\n '«a→b»'\n return f.__doc__",
		"def f():\n def g(): '«a→b»'\n return g.__doc__",
		"'«a→b»'\ndef f(): return __doc__",
		"class C:\n '«a→b»'\n def f(self): return self.__doc__",
		"class C:\n def g(self): '«a→b»'\n def f(self): return self.g.__doc__",
		"import typing\ndef g(a: «int→str»): pass\ndef f(): return typing.get_type_hints(g)",
		"import click\n@click.command()\ndef f(): '«a→b»'",
		"import click\ndef g(): '«a→b»'\ndef f(): return click.command()(g)",
		"def d(g): return lambda: g.__annotations__\n@d\ndef f(a: «int→str»): pass",
		"import functools\n@functools.singledispatch\ndef f(a): pass\n@f.register\ndef _(a: «int→str»): return 1\n" +
			"@f.register\ndef _(a: list): return 2",
		"«→from __future__ import annotations»\ndef f(a: int): return f.__annotations__",
		"def f(): pass\nf = «staticmethod→classmethod»(f)",
		"import os\nif os.getenv('A'):\n def f(): return «1→2»\nelse:\n def f(): return 3",
		"def f(a=1): return a\n«→f.__defaults__ = (2,)»",
		"K = 1\n«→K = 2»\ndef f(a=K): return a\nK = 2",
		"«import sys→from sys import stdout»\ndef f(): return «sys.→»stdout",
		"import xml«.dom→»\ndef f(): return xml.dom",
		"class C(dict):\n def f(self): return super(«dict, self→»).__repr__()",
		"class C:\n «→@staticmethod»\n def f(self): return self",
		"class C:\n @property\n def x(self): pass\n @x.setter\n def x(self, v): self.y = «1→2»\n" +
			" def f(self): self.x = 1",
		"class C:\n @property\n def x(self): pass\n «@x.setter\n def x(self, v): pass→»\n def f(self): self.x = 1",
	})
}

func TestPrintNumbersOuterVariables(t *testing.T) {
	c, old, new := compare(t, "def f(a, b): return («x + a→y + b» for «x→y» in «b→a»)")
	var prints, names [2]string
	for side, p := range []*project.Project{old, new} {
		m := p.Module("m.py")
		text, outer := c.Print(m, m.Callable("f").Node.FirstOfBody().Value())
		prints[side], names[side] = text, outer[0].Name+outer[1].Name
	}
	if prints[0] != prints[1] || names != [2]string{"ab", "ba"} {
		t.Errorf("got %v and:\n%s\n%s", names, prints[0], prints[1])
	}
}

func TestPrintShowsADefInAnotherBranch(t *testing.T) {
	c, old, new := compare(t, "if g():\n def f(): return «1→2»\nelse:\n def f(): pass")
	before, _ := c.Print(old.Module("m.py"), old.Module("m.py").Callable("f").Decorators[0])
	after, _ := c.Print(new.Module("m.py"), new.Module("m.py").Callable("f").Decorators[0])
	if before == after {
		t.Error("the edit to the first def is not in the fingerprint")
	}
}

func TestBinds(t *testing.T) {
	for params, want := range map[string]bool{
		"a«→, b=1»": true, "«a→b», /": true, "*, «a, b→b, a»": true, "«*, →»a": true, "*«a→b», **«c→d»": true,
		"a«→, *b, **c»": true,
		"«a→b»":         false, "a«→, b»": false, "a«=1→»": false, "«a, b→b, a»": false, "«→*, »a": false,
		"a«→, /»": false, "«→a=1, »*b": false, "«→a=1, »**b": false, "a«, *b→»": false, "a, «/, →»**b": false,
	} {
		c, old, _ := compare(t, "def f("+params+"): pass")
		if problem := edits.Binds(c.PairOf(old.Module("m.py").Callable("f"))); (problem == "") != want {
			t.Errorf("f(%s) gave %q", params, problem)
		}
	}
}
