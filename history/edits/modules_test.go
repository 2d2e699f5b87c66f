package edits_test

import (
	"os"
	"strings"
	"testing"
)

func TestEditsOutsideFunctionsCount(t *testing.T) {
	const registry = "R = {}\ndef add(g):\n R[g.__name__] = g\n return g\ndef f(a): return R[a]()\n"
	checkOpen(t, []string{
		"from n import K\ndef f(): return K\n-- n.py --\nK = «1→2»",
		"from n import *\ndef f(a): return abs(a)\n-- n.py --\n«→def abs(a): pass»",
		"import n\ndef f(): return n.k\n-- n.py --\nk = «1→(»",
		"def «_a→_b»(): pass\ndef f(): return _a()",
		"class C:\n def f(self): return self.g()\n def g(self): pass\n" +
			"-- n.py --\nfrom m import C as B\nclass D(B):\n pass\n «→def g(self): return 1»",
		"class C:\n def f(self): return self._a()\n def «_a→_b»(self): pass",
		"class A:\n k = «1→2»\nclass C(A):\n def f(self): return self.k",
		"class A: pass\nclass B: pass\nclass E(«A→B»): pass\ndef f(): return isinstance(E(), A)",
		"class E(«KeyError→ValueError»): pass\ndef f(): raise E",
		"class C:\n def f(self, o): return self == o\n «→def __eq__(self, o): return True»",
		"class C:\n def f(self): self.x = 1\n «→__slots__ = ()»",
		"class C:\n def f(self, a): return getattr(self, a)()\n «→def _g(self): pass»",
		"class A: pass\nclass C:\n def f(self): return isinstance(self, A)\nclass D(C«→, A»): pass",
		"class P:\n def «read→write»(self): pass\ndef f(a): return hasattr(a, 'read')",
		"def f(): return open('data/a.txt').read()\n-- data/a.txt --\n«a→b»",
		"from n import NAMES\ndef g(a): return open(a)\ndef f(): return g(NAMES[0])\n" +
			"-- n.py --\nNAMES = ['a' + '.txt']\n-- a.txt --\n«a→b»",
		"import pathlib\nclass C:\n def __init__(self): self.p = 'a.txt'\n" +
			" def f(self): return pathlib.Path(self.p).read_text()\n-- a.txt --\n«a→b»",
		"import pkgutil\ndef f(a): return pkgutil.get_data('p', a)\n-- p/__init__.py --\n-- p/a.dat --\n«a→b»",
		"import enum\nclass E(enum.Enum):\n A = «1→2»\ndef f(): return E.A",
		"from typing import NamedTuple\nclass P(NamedTuple):\n «x→y»: int\n «y→x»: int\ndef f(): return P(1, 2).x",
		"from dataclasses import dataclass\n@dataclass\nclass A:\n x: int = «1→2»\nclass P(A): pass\n" +
			"def f(): return P()",
		"import abc\nclass P(abc.ABC):\n «→@abc.abstractmethod»\n def g(self): pass\ndef f(): return P()",
		"import typing\n@typing.runtime_checkable\nclass P(typing.Protocol):\n def «g→h»(self): pass\n" +
			"def f(a): return isinstance(a, P)",
		"import abc\nclass P(abc.ABC): pass\n«→P.register(int)»\ndef f(a): return isinstance(a, P)",
		"import decimal\ndecimal.getcontext().prec = «5→6»\ndef f(): return decimal.Decimal(1) / 3",
		registry + "«→@add»\ndef g(): pass",
		"class C:\n k = 0\n @classmethod\n def set(cls, k): cls.k = k\n def f(self): return self.k\nC.set(«1→2»)",
		"class C:\n def f(self): return self.g()\nsetattr(C, 'g', lambda self: «1→2»)",
		"import types\nk = types.SimpleNamespace()\nk.x = «1→2»\ndef f(): return k.x",
		"def g(): pass\ng.x = «1→2»\ndef f(): return g.x",
		"import collections\nP = collections.namedtuple('P', '«a b→b a»')\ndef f(): return P(1, 2).a",
		"R = []\nclass M(type):\n def __init__(c, *a): R.append(c)\nclass B(metaclass=M): pass\n«→class D(B): pass»\n" +
			"def f(): return len(R)",
		"R = []\nclass B:\n def __init_subclass__(c): R.append(c)\nclass D(B): pass\n«→class E(D): pass»\n" +
			"def f(): return len(R)",
		"K = 1\nclass C:\n a = K\n «K = 2→»\n b = K\n def f(self): return self.b",
		"def f(): return g()\n-- n.py --\nimport sys\nsys.modules['m'].g = lambda: «1→2»",
		"A = []\nB = «A→[]»\ndef f(): return A is B",
		"R = {'a': []}\ndef row(): return R['a']\nrow().append(«1→2»)\ndef f(): return len(R['a'])",
		"R = []\nput = R.append\nput(«1→2»)\ndef f(): return R[0]",
		"A = []\nB = A\nB.append(«1→2»)\ndef f(): return A[0]",
		"R = []\nR.append(«1→2»)\nR.append(«2→1»)\ndef f(): return R[0]",
		"R = []\n«K = len(R)→»\nR.append(1)\n«→K = len(R)»\ndef f(): return K",
		"R = [1]\ndef f(): return R[0]\n-- n.py --\nfrom m import R\n«→R.clear()»",
		"K = «1→2»\ndef g(): return K\nL = g()\nK = 3\ndef f(): return L",
		"exec('K = «1→2»')\ndef f(): return K",
		"def g(): pass\ndef f(): return g()\n-- n.py --\nimport m\n«→m.g = print»",
		"def f(a): return len(a)\n-- n.py --\nimport builtins\nbuiltins.len = «id→hash»",
		"import time\ndef f(): return time.time()\n-- n.py --\nimport time\ntime.time = lambda: «1→2»",
		"class C:\n def f(self): return self.g()\n-- n.py --\nfrom m import C\nC.g = lambda self: «1→2»",
		"class C:\n def f(self): return len(self)\nC.__len__ = lambda self: «1→2»",
		"class C:\n def f(self): return self.a\nfor k in 'ab': setattr(C, k, «1→2»)",
		"class C:\n all = []\n def __init_subclass__(cls): C.all.append(cls)\n def f(self): return len(C.all)\n" +
			"«→class D(C): pass»",
		"class C:\n def f(self): return len(C.__subclasses__())\n«→class D(C): pass»",
		"import enum\nT = []\ndef f(): return T\n" +
			"class C(enum.Enum):\n A = 0\n @classmethod\n def _missing_(cls, v): T.append(v); return cls.A\n" +
			"D = C(«1→2»)",
		"T = []\ndef f(): return T\nclass M(type):\n def __instancecheck__(cls, v): T.append(v)\n" +
			"class R(metaclass=M): pass\nok = isinstance(«1→2», R)",
		"import decimal, n\ndef f(): return decimal.Decimal(1) / 3\n" +
			"-- n.py --\nimport decimal\ndecimal.getcontext().prec = «5→6»",
		"import random\n«import n→»\ndef f(): return random.random()\n-- n.py --\nimport random\nrandom.seed(1)",
		"import random, n\ndef f(): return random.random()\n-- n.py --\nimport random, o\nrandom.seed(o.K)\n" +
			"-- o.py --\nK = «1→2»",
		"import random\ndef setup(): random.seed(1)\n«setup()→»\ndef f(): return random.random()",
		"import decimal\nc = decimal.getcontext()\nc.prec = «5→6»\ndef f(): return decimal.Decimal(1) / 3",
		"import os, n\ndef f(): return os.environ['A']\n-- n.py --\nimport os\nos.environ['A'] = '«a→b»'",
		"import random, n\ndef f(): return random.random()\n-- n.py --\nfrom random import seed as sow\nsow(«1→2»)",
		"import random\nimport «a, b→b, a»\ndef f(): return random.random()\n" +
			"-- a.py --\nimport random\nrandom.seed(1)\n-- b.py --\nimport random\nrandom.seed(2)",
		"import os, n\nos.environ['A'] = '«a→b»'\ndef f(): return n.g()\n" +
			"-- n.py --\nimport os\ndef g(): return os.getenv('A')",
		"import os\n«→import n»\nA = os.getenv('A')\n«import n→»\ndef f(): return A\n" +
			"-- n.py --\nimport os\nos.environ['A'] = 'a'",
		"import logging, n\ndef f(): logging.info('a')\n" +
			"-- n.py --\nimport logging\nlogging.getLogger().setLevel(«10→30»)",
		"import numpy, n\ndef f(a): return numpy.log(a)\n-- n.py --\nimport numpy as np\nnp.seterr(all='«warn→raise»')",
		"import numpy, n\ndef f(a): return numpy.log(a)\n-- n.py --\nimport numpy\nnumpy.options['a'] = «1→2»",
	})
}

func TestChangesThatAreEasyToOverlookCount(t *testing.T) {
	text, err := os.ReadFile("testdata/overlooked.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, one := range strings.Split(string(text), "\n=== ")[1:] {
		name, files, _ := strings.Cut(one, "\n")
		t.Run(name, func(t *testing.T) { checkOpen(t, []string{files}) })
	}
}
