package edits_test

import (
	"os/exec"
	"regexp"
	"testing"

	"asbefore/history/edits"
	"asbefore/internal/project"
	"asbefore/internal/project/projecttest"
	"asbefore/relational"
)

var edit = regexp.MustCompile(`(?s)«(.*?)→(.*?)»`)

// compare reads both revisions from one text, in which «a→b» is a in the old one and b in the new.
func compare(t testing.TB, text string) (c *edits.Ledger, old, new *project.Project) {
	t.Helper()
	old, new = projecttest.Load(t, edit.ReplaceAllString(text, "$1")+"\n"), projecttest.Load(t, edit.ReplaceAllString(text, "$2")+"\n")
	c, err := edits.Compare(old, new)
	if err != nil {
		t.Fatal(err)
	}
	return c, old, new
}

// checkIdentical asks about f or C.f, in m.py.
func checkIdentical(t *testing.T, want bool, cases []string) {
	t.Helper()
	for _, text := range cases {
		c, old, _ := compare(t, text)
		callable := old.Module("m.py").Callable("f")
		if callable == nil {
			callable = old.Module("m.py").Callable("C.f")
		}
		if callable == nil {
			t.Fatalf("no f (%v) in:\n%s", old.Module("m.py").Err, text)
		}
		if got := c.Identical(c.PairOf(callable)); got != want {
			t.Errorf("identical is %v, reaching %v, in:\n%s", got, c.ReachOf(callable), text)
		}
		if !want && hasProduct(t, c, c.PairOf(callable)) {
			t.Errorf("the encoding misses the change in:\n%s", text)
		}
	}
}

// hasProduct reports whether the prover, which sees a callable through its encoding, would take the versions for equal.
func hasProduct(t *testing.T, c *edits.Ledger, pair *edits.Pair) bool {
	t.Helper()
	prover, err := relational.New(relational.Options{Python: projecttest.Python(t), Ledger: c, Z3: func() (string, error) { return exec.LookPath("z3") }})
	if err != nil {
		t.Fatal(err)
	}
	attempt, err := prover.Prepare(t.Context(), pair)
	if err != nil {
		t.Fatal(err)
	}
	return attempt.NeedsDafny()
}

func TestHarmlessEditsAreIdentical(t *testing.T) {
	checkIdentical(t, true, []string{
		"def f(a«→: int»)«→ -> int»:\n «→'doc'»\n «x→y»«→: int» = a  «→# note»\n return («x→y»)",
		"def f(«a→b», /, *«c→d»): return «a→b», «c→d», sorted(«c→d», key=lambda «x→y»: «x→y»)",
		"import functools, contextlib\n@functools.lru_cache(None)\n@contextlib.contextmanager\ndef f(a«→: int»):\n '«a→b»'\n yield a",
		"import functools\ndef d(g):\n @functools.wraps(g)\n def w(*a): return g(*a)\n return w\n@d\ndef f(a«→: int»): '«a→b»'",
		"class C«(object)→»:\n '«a→b»'\n @property\n def f(«self→me»)«→ -> int»: return «self→me».x",
		"from dataclasses import dataclass\n@dataclass\nclass P:\n x: «int→float»\ndef f(): return P(1)",
		"«import math→from math import isqrt»\ndef f(a): return «math.→»isqrt(a)",
		"«→K = 60 * 60»\ndef f(a): return a * «3600→K»",
		"«→from typing import cast»\ndef f(a): return «a→cast(int, a)»",
		"class C(dict):\n def f(self): return super(«C, self→»).copy()",
		"«→import os»\nK = «1→2»\ndef g(): return «1→2»\ndef f(): return 1\n«→def h(): pass»",
		"def «_a→_b»(x): return x + 1\ndef f(): return «_a→_b»(1)",
		"«def g(): return 1→from n import g»\ndef f(): return g()\n-- n.py --\n«→def g(): return 1»",
		"from «a→b» import g\ndef f(): return g()\n-- «a→b».py --\ndef g(): return 1",
		"class C:\n def f(self): return self.x\n def g(self): return «1→self._h()»\n «→def _h(self): pass»",
		"class C:\n def __init__(self): self.x = «1→2»\n def f(self): return self.x",
		"class C:\n def f(self): return self.g()\n def g(self): pass\nclass D:\n def g(self): return «1→2»",
		"class P:\n def g(self): return «1→2»\ndef f(): return P()",
		"class P:\n def split(self): return «1→2»\ndef f(s: str): return s.split()",
		"import logging\nlog = logging.getLogger('a')\ndef g(): log.info(«1→2»)\ndef f(): log.info(1)",
		"import sys\n«if sys.version_info < (3,): str = unicode→»\ndef f(a): return str(a)",
		"class C:\n def f(self): return self[0], len(self), list(self), self is None\n def __repr__(self): return '«a→b»'",
		"class C(dict):\n def f(self): return super().pop(1)\n def __repr__(self): return '«a→b»'",
		"class P:\n def read(self): return «1→2»\ndef f(a): return hasattr(a, 'read')",
		"class M: pass\nK = M()\ndef g(d): return d.get(«1→2», K) is K\ndef f(a): return a is K",
		"import os\ndef g(): os.environ['A'] = '«a→b»'\nclass C:\n def f(self): return self.environ",
		"class C:\n def f(self): return self.g()\n-- examples/a.py --\nfrom m import C\nclass D(C):\n def g(self): return «1→2»",
		"class A:\n def g(self): pass\nclass C(A):\n def f(self): super().g()\nclass D(C):\n def g(self): return «1→2»",
		"class P:\n def pop(self): return «1→2»\ndef put(o, k): setattr(o, k, 1)\nclass C:\n def __init__(self): self._d = []\n def f(self): self._d.pop()",
		"from mypy_extensions import trait\n@trait\nclass C:\n def f(self): return len(self)\n def g(self): return «1→2»",
		"import n\ndef f(): return n.K\n-- n.py --\nK = 1\n-- o.py --\nlocal = make()\ndef g(k): setattr(local.n, k, «1→2»)",
		"def f(a): return open(a).read()\ndef g(): return open('NEWS.md')\n-- NEWS.md --\n«a→b»",
		"def f(): return 'see NEWS.md', 'NEWS.md'\n-- NEWS.md --\n«a→b»",
		"def f(): return f()\nif __name__ == '__main__': print(«1→2»)",
		"«→\ufeff»def f(é):«\n →\r\n\t»return é",
		"class C:\n def f(self): return list(self)\n def __iter__(self): yield\n def __getitem__(self, k): return «0→1»",
	})
}

func TestEditsToTheCallableCount(t *testing.T) {
	checkIdentical(t, false, []string{
		"def f(«a→b»): return «a→b»",
		"def f(a, b): return «a - b→b - a»",
		"def f(): return «1→1.0»",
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
		"import functools\n@functools.singledispatch\ndef f(a): pass\n@f.register\ndef _(a: «int→str»): return 1\n@f.register\ndef _(a: list): return 2",
		"«→from __future__ import annotations»\ndef f(a: int): return f.__annotations__",
		"def f():\n def g(a: «int→Missing»): pass",
		"def f(): pass\nf = «staticmethod→classmethod»(f)",
		"import os\nif os.getenv('A'):\n def f(): return «1→2»\nelse:\n def f(): return 3",
		"def f(a=1): return a\n«→f.__defaults__ = (2,)»",
		"K = 1\n«→K = 2»\ndef f(a=K): return a\nK = 2",
		"«import sys→from sys import stdout»\ndef f(): return «sys.→»stdout",
		"import xml«.dom→»\ndef f(): return xml.dom",
		"class C(dict):\n def f(self): return super(«dict, self→»).__repr__()",
		"class C:\n «→@staticmethod»\n def f(self): return self",
		"class C:\n @property\n def x(self): pass\n @x.setter\n def x(self, v): self.y = «1→2»\n def f(self): self.x = 1",
		"class C:\n @property\n def x(self): pass\n «@x.setter\n def x(self, v): pass→»\n def f(self): self.x = 1",
	})
}

func TestWhatIsReachedCounts(t *testing.T) {
	checkIdentical(t, false, []string{
		"def h(): return «1→2»\ndef g(): return h()\ndef f(): return g()",
		"from n import K\ndef f(): return K\n-- n.py --\nK = «1→2»",
		"from n import *\ndef f(a): return abs(a)\n-- n.py --\n«→def abs(a): pass»",
		"def f():\n import n\n return n.g()\n-- n.py --\ndef g(): return «1→2»",
		"import n\ndef f(): return n.k\n-- n.py --\ndef __getattr__(name): return «1→2»",
		"import n\ndef f(): return n.k\n-- n.py --\nk = «1→(»",
		"import importlib\ndef f(a): return importlib.import_module(a).g()\n-- n.py --\ndef g(): return «1→2»",
		"def g(): return «1→2»\ndef f(a): return globals()[a]()",
		"def g(): return «1→2»\nold = g\ndef g(): return old()\ndef f(): return g()",
		"def «_a→_b»(): pass\ndef f(): return _a()",
		"def «_a→_b»(): pass\ndef f(): return «_a→_b».__name__",
		"def f(a): return a.g()\n-- n.py --\nclass D:\n def g(self): return «1→2»",
		"def f(a): return '{0.g}'.format(a)\nclass D:\n @property\n def g(self): return «1→2»",
		"class C:\n def f(self): return self.g()\n def g(self): pass\n-- n.py --\nfrom m import C as B\nclass D(B):\n pass\n «→def g(self): return 1»",
		"class C:\n def f(self): return self._a()\n def «_a→_b»(self): pass",
		"class A:\n k = «1→2»\nclass C(A):\n def f(self): return self.k",
		"class A: pass\nclass B: pass\nclass E(«A→B»): pass\ndef f(): return isinstance(E(), A)",
		"class E(«KeyError→ValueError»): pass\ndef f(): raise E",
		"class C:\n def f(self, o): return self == o\n «→def __eq__(self, o): return True»",
		"class C:\n def f(self): self.x = 1\n «→__slots__ = ()»",
		"class C:\n def f(self): return type(self)()\n def __init__(self): self.x = «1→2»",
		"class C:\n @classmethod\n def f(cls): return cls()\n def __init__(self): self.x = «1→2»",
		"class C:\n def f(self, a): return getattr(self, a)()\n «→def _g(self): pass»",
		"class P:\n def __len__(self): return «1→2»\ndef f(p: list[P]): return [len(x) for x in p]",
		"class P:\n def __len__(self): return «1→2»\nclass C:\n def __init__(self):\n  p = P()\n  self.p = p\n def f(self): return len(self.p)",
		"def g(): return «1→2»\nclass C:\n def __init__(self): self.h = g\n def f(self): return self.h()",
		"class C:\n def __init__(self): self.h = lambda: «1→2»\n def f(self): return self.h()",
		"class C:\n def __init__(self): self.h = self.g\n def g(self): return «1→2»\n def f(self): return self.h()",
		"import json\nclass W:\n def write(self, s): print(«1→2»)\ndef f(): json.dump(1, W())",
		"import json\nclass W:\n def write(self, s): print(«1→2»)\nclass C:\n def __init__(self): self.w = W()\n def f(self): json.dump(1, self.w)",
		"import json\nclass W:\n def write(self, s): print(«1→2»)\ndef g(): return «W()→[W()][0]»\ndef h(): return g()\ndef f(): json.dump(1, (lambda k: k())(h))",
		"import json\nclass W:\n def write(self, s): print(«1→2»)\ndef k(w): json.dump(1, w)\ndef g(w): «k(w)→k([w][0])»\ndef f(): [g][0](W())",
		"def h(): '«a→b»'\ndef g(): return «h→[h][0]»\ndef f(): return next(map(lambda k: k(), [g])).__doc__",
		"class C(dict):\n def f(self): return self[0]\n def __missing__(self, k): return «1→2»",
		"class C:\n def f(self): return not self\n def __len__(self): return «0→1»",
		"class C:\n def f(self): return 1 in self\n def __iter__(self): return self\n def __next__(self): return «0→1»",
		"class C:\n def f(self): self[0] += 1\n def __getitem__(self, k): return «0→1»",
		"class C:\n def f(self): return list(self)\n def __getitem__(self, k): return [«0→1»][k]",
		"class C:\n def f(self): return reversed(self)\n def __iter__(self): yield\n def __getitem__(self, k): return «0→1»",
		"class C:\n def f(self): return str(self)\n def __repr__(self): return '«a→b»'",
		"import functools\n@functools.total_ordering\nclass C:\n def f(self): return self >= 1\n def __lt__(self, o): return «True→False»",
		"class A: pass\nclass C:\n def f(self): return isinstance(self, A)\nclass D(C«→, A»): pass",
		"class P:\n def «read→write»(self): pass\ndef f(a): return hasattr(a, 'read')",
		"class P:\n @property\n def read(self): return «1→self.no»\ndef f(a): return hasattr(a, 'read')",
		"from examples.a import g\ndef f(): return g()\n-- examples/a.py --\ndef g(): return «1→2»",
		"class C:\n def f(self): return super().g()\nclass M:\n def g(self): return «1→2»\nclass D(C, M): pass",
		"class A:\n def __init__(self): self.x = «1→2»\nB = A if input() else dict\nclass C:\n def f(self): B.__init__(self)",
		"class P:\n def pop(self): return «1→2»\ndef put(o, k): setattr(o, k, P())\nclass C:\n def __init__(self):\n  self._d = []\n  put(self, '_d')\n def f(self): self._d.pop()",
		"class P:\n def g(self): return «1→2»\nclass C:\n def __init__(self, p): self.h = p.g\n def f(self): return self.h()",
		"def g(): return «1→2»\ndef h(s): exec(s)\ndef f(a): return eval(a)",
		"def f(): return open('data/a.txt').read()\n-- data/a.txt --\n«a→b»",
		"from n import NAMES\ndef g(a): return open(a)\ndef f(): return g(NAMES[0])\n-- n.py --\nNAMES = ['a' + '.txt']\n-- a.txt --\n«a→b»",
		"import pathlib\nclass C:\n def __init__(self): self.p = 'a.txt'\n def f(self): return pathlib.Path(self.p).read_text()\n-- a.txt --\n«a→b»",
		"import pkgutil\ndef f(a): return pkgutil.get_data('p', a)\n-- p/__init__.py --\n-- p/a.dat --\n«a→b»",
		"import ast\nclass C(ast.NodeVisitor):\n def f(self, n): self.visit(n)\n def visit_Name(self, n): print(«1→2»)",
		"class M(type):\n def __call__(cls): return «1→2»\nclass P(metaclass=M): pass\ndef f(): return P()",
		"class M(type):\n def __instancecheck__(cls, o): return «True→False»\nclass P(metaclass=M): pass\ndef f(a): return isinstance(a, P)",
		"class D:\n def __get__(self, o, t): return «1→2»\nclass C:\n x = D()\n def f(self): return self.x",
		"import enum\nclass E(enum.Enum):\n A = «1→2»\ndef f(): return E.A",
		"from typing import NamedTuple\nclass P(NamedTuple):\n «x→y»: int\n «y→x»: int\ndef f(): return P(1, 2).x",
		"from dataclasses import dataclass\n@dataclass\nclass A:\n x: int = «1→2»\nclass P(A): pass\ndef f(): return P()",
		"import abc\nclass P(abc.ABC):\n «→@abc.abstractmethod»\n def g(self): pass\ndef f(): return P()",
		"import typing\n@typing.runtime_checkable\nclass P(typing.Protocol):\n def «g→h»(self): pass\ndef f(a): return isinstance(a, P)",
		"import abc\nclass P(abc.ABC): pass\n«→P.register(int)»\ndef f(a): return isinstance(a, P)",
		"import decimal\ndecimal.getcontext().prec = «5→6»\ndef f(): return decimal.Decimal(1) / 3",
	})
}

func TestWritersOfStateCount(t *testing.T) {
	registry := "R = {}\ndef add(g):\n R[g.__name__] = g\n return g\ndef f(a): return R[a]()\n"
	checkIdentical(t, false, []string{
		registry + "@add\ndef g(): return «1→2»",
		registry + "«→@add»\ndef g(): pass",
		registry + "def g(): return «1→2»\ndef setup(): add(g)",
		registry + "def setup():\n @add\n def g(): return «1→2»",
		"R = []\ndef g():\n r = R\n r += [«1→2»]\ndef f(): return R[0]",
		"class A: pass\ndef p(c, k): setattr(c, k, «1→2»)\ndef q(c): p(c, 'x')\nq(A)\ndef f(): return A.x",
		"class C:\n k = 0\n @classmethod\n def set(cls, k): cls.k = k\n def f(self): return self.k\nC.set(«1→2»)",
		"class C:\n def f(self): return self.g()\nsetattr(C, 'g', lambda self: «1→2»)",
		"class R:\n def __init__(self): self.all = {}\n def add(self, g): self.all[0] = g\nr = R()\n@r.add\ndef g(): return «1→2»\ndef f(): return r.all[0]()",
		"class K:\n def __init__(self): self.x = «1→2»\nk = K()\ndef f(): return k.x",
		"import types\nk = types.SimpleNamespace()\nk.x = «1→2»\ndef f(): return k.x",
		"class M:\n def put(self, v): self.v = v\nK = M()\ndef g(k): k.put(«1→2»)\ng(K)\ndef f(a): return a is K or vars(K)",
		registry + "class C:\n @add\n def g(): return «1→2»",
		"def g(): pass\ng.x = «1→2»\ndef f(): return g.x",
		"import collections\nP = collections.namedtuple('P', '«a b→b a»')\ndef f(): return P(1, 2).a",
		"R = []\nclass M(type):\n def __init__(c, *a): R.append(c)\nclass B(metaclass=M): pass\n«→class D(B): pass»\ndef f(): return len(R)",
		"R = []\nclass B:\n def __init_subclass__(c): R.append(c)\nclass D(B): pass\n«→class E(D): pass»\ndef f(): return len(R)",
		"def d(c):\n c.k = «1→2»\n return c\n@d\nclass C:\n def f(self): return self.k",
		"K = 1\nclass C:\n a = K\n «K = 2→»\n b = K\n def f(self): return self.b",
		"def f(): return g()\n-- n.py --\nimport sys\nsys.modules['m'].g = lambda: «1→2»",
		"A = []\nB = «A→[]»\ndef f(): return A is B",
		"A = B = []\ndef g(): B.append(«1→2»)\ng()\ndef f(): return A[0]",
		"R = {'a': []}\ndef put(row): row.append(«1→2»)\nput(R['a'])\ndef f(): return len(R['a'])",
		"R = {'a': []}\ndef row(): return R['a']\nrow().append(«1→2»)\ndef f(): return len(R['a'])",
		"R = []\nput = R.append\nput(«1→2»)\ndef f(): return R[0]",
		"A = []\nB = A\nB.append(«1→2»)\ndef f(): return A[0]",
		"def make():\n class K:\n  def g(self): return «1→2»\n return K\nclass C(make()):\n def f(self): return self.g()",
		registry + "-- n.py --\nimport m\n@m.add\ndef g(): return «1→2»",
		"R = []\ndef add(x): R.append(x)\ndef setup(): add(«1→2»)\nsetup()\ndef f(): return R[0]",
		"R = []\nR.append(«1→2»)\nR.append(«2→1»)\ndef f(): return R[0]",
		"R = []\n«K = len(R)→»\nR.append(1)\n«→K = len(R)»\ndef f(): return K",
		"R = {'a': []}\ndef g():\n row = R['a']\n row.append(«1→2»)\ndef f(): return len(R['a'])",
		"R = [1]\ndef f(): return R[0]\n-- n.py --\nfrom m import R\n«→R.clear()»",
		"K = «1→2»\ndef g(): return K\nL = g()\nK = 3\ndef f(): return L",
		"K = 0\ndef g():\n global K\n K = «1→2»\ndef f(): return K",
		"exec('K = «1→2»')\ndef f(): return K",
		"def g(): pass\ndef f(): return g()\n-- n.py --\nimport m\n«→m.g = print»",
		"def f(a): return len(a)\n-- n.py --\nimport builtins\nbuiltins.len = «id→hash»",
		"import time\ndef f(): return time.time()\n-- n.py --\nimport time\ntime.time = lambda: «1→2»",
		"class C:\n def f(self): return self.g()\n-- n.py --\nfrom m import C\nC.g = lambda self: «1→2»",
		"class C:\n def f(self): return len(self)\nC.__len__ = lambda self: «1→2»",
		"class C:\n def f(self): return self.a\nfor k in 'ab': setattr(C, k, «1→2»)",
		"class C:\n all = []\n def __init_subclass__(cls): C.all.append(cls)\n def f(self): return len(C.all)\n«→class D(C): pass»",
		"class C:\n def f(self): return len(C.__subclasses__())\n«→class D(C): pass»",
	})
}
