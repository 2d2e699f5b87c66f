package edits_test

import "testing"

const registry = "T = []\ndef f(): return len(T), T\nclass R:\n def add(self, x): T.append(x)\n"

func TestWritesOnImportThroughMethodsCount(t *testing.T) {
	checkIdentical(t, false, []string{
		registry + "def g(): R().add(1)\ndef h(): g()\n«h()→»",
		registry + "def g(): R().add(«1→2»)\ng()",
		registry + " def twice(self): self.add(1); self.add(1)\ndef g(): R().twice()\n«g()→»",
		registry + " def __init__(self): self.add(1)\ndef g(): R()\n«g()→»",
		registry + " def __init__(self): self.fill()\n def fill(self): self.add(1)\n«r = R()→»",
		registry + " def __init__(self): fill(self)\ndef fill(r): r.add(1)\n«r = R()→»",
		registry + " def __init__(self): self[0] = 1\n __setitem__ = lambda self, k, v: self.add(v)\n«r = R()→»",
		registry + "class S(R):\n def __init__(self): super().add(1)\n«s = S()→»",
		registry + "class S(R): pass\ns = S()\n«s.add(1)→»",
		registry + " def __init__(self, x): self.x = x\n def go(self): self.add(self.x)\nr = R(«1→2»)\nr.go()",
		registry + "class S:\n def go(self): R().add(1)\n«S().go()→»",
		registry + "def make(): return R()\ndef g(): make().add(1)\n«g()→»",
		registry + "r = R()\ndef g(): r.add(1)\n«g()→»",
		registry + "r = R()\ndef g(x): x.add(«1→2»)\ng(r)",
		registry + "def g(): k = R; k().add(1)\n«g()→»",
		"T = []\ndef f(): return len(T)\ndef w(): T.append(1)\ndef g():\n for k in [w]: k()\n«g()→»",
		"T = []\ndef f(): return len(T)\ndef w(): T.append(1)\nK = [w]\ndef g(): K[0]()\n«g()→»",
	})
	checkIdentical(t, true, []string{
		registry + "def g(): R().add(1)\ndef h(): g()\nh()\ndef other(): pass\n«other()→»",
		registry + " def __init__(self, n): self.n = n\n«→r = R(1)»",
		registry + "«→class S(R): pass»",
	})
}

const field = "T = []\ndef f(): return len(T), T\nclass R:\n def __init__(self, n): self.n = n\n def go(self): T.append(self.n)\n"

func TestMakingAnInstanceCountsIfAnythingMayUseIt(t *testing.T) {
	checkIdentical(t, false, []string{
		field + "class M(type):\n def __init__(cls, *a): cls.a.go()\nclass A(metaclass=M):\n a = R(«1→2»)",
		field + "def d(cls): cls.a.go()\n@d\nclass A:\n a = R(«1→2»)",
		field + "class B:\n def __init_subclass__(cls): cls.a.go()\nclass A(B):\n a = R(«1→2»)",
		field + "class A:\n a = R(«1→2»)\n a.go()",
		field + "def init(self, n): self.n = n; self.go()\nR.__init__ = init\nr = R(«1→2»)",
		registry + " @logged\n def __init__(self, n): pass\nr = R(«1→2»)",
		"import enum\nT = []\ndef f(): return T\nclass C(enum.Enum):\n A = 0\n @classmethod\n def _missing_(cls, v): T.append(v); return cls.A\nD = C(«1→2»)",
		"T = []\ndef f(): return T\nclass M(type):\n def __instancecheck__(cls, v): T.append(v)\nclass R(metaclass=M): pass\nok = isinstance(«1→2», R)",
	})
	checkIdentical(t, true, []string{field + "class A:\n a = R(«1→2»)"})
}

func TestAWriterThatIsPutAwayCounts(t *testing.T) {
	const hooks = "T = []\ndef f(): return T\nH = []\ndef hook(g): H.append(g); return g\n"
	checkIdentical(t, false, []string{
		hooks + "@hook\ndef w(n): T.append(n)\nfor h in H: h(«1→2»)",
		hooks + "def w(n): T.append(n)\nH.append(w)\nfor h in H: h(«1→2»)",
		registry + "def init():\n global r\n r = R()\ninit()\nr.add(«1→2»)",
		registry + " def __iadd__(self, x): self.add(x); return self\nr = R()\nr += «1→2»",
	})
	checkIdentical(t, true, []string{hooks + "def w(n): T.append(n)\nH.append(w)\nfor h in H: h(1)\nprint(«1→2»)"})
}

func TestSettingsOfALibraryCountInAnyModule(t *testing.T) {
	checkIdentical(t, false, []string{
		"import decimal, n\ndef f(): return decimal.Decimal(1) / 3\n-- n.py --\nimport decimal\ndecimal.getcontext().prec = «5→6»",
		"import random\n«import n→»\ndef f(): return random.random()\n-- n.py --\nimport random\nrandom.seed(1)",
		"import random, n\ndef f(): return random.random()\n-- n.py --\nimport random, o\nrandom.seed(o.K)\n-- o.py --\nK = «1→2»",
		"import random\ndef setup(): random.seed(«1→2»)\nsetup()\ndef f(): return random.random()",
		"import random\ndef setup(): random.seed(1)\n«setup()→»\ndef f(): return random.random()",
		"import decimal\nc = decimal.getcontext()\nc.prec = «5→6»\ndef f(): return decimal.Decimal(1) / 3",
		"import os, n\ndef f(): return os.environ['A']\n-- n.py --\nimport os\nos.environ['A'] = '«a→b»'",
		"import random, n\ndef f(): return random.random()\n-- n.py --\nfrom random import seed as sow\nsow(«1→2»)",
		"import random\nimport «a, b→b, a»\ndef f(): return random.random()\n-- a.py --\nimport random\nrandom.seed(1)\n-- b.py --\nimport random\nrandom.seed(2)",
		"def setup():\n import random\n random.seed(«1→2»)\nsetup()\ndef f():\n import random\n return random.random()",
		"import os, n\nos.environ['A'] = '«a→b»'\ndef f(): return n.g()\n-- n.py --\nimport os\ndef g(): return os.getenv('A')",
		"import os\n«→import n»\nA = os.getenv('A')\n«import n→»\ndef f(): return A\n-- n.py --\nimport os\nos.environ['A'] = 'a'",
		"import logging, n\ndef f(): logging.info('a')\n-- n.py --\nimport logging\nlogging.getLogger().setLevel(«10→30»)",
		"import numpy, n\ndef f(a): return numpy.log(a)\n-- n.py --\nimport numpy as np\nnp.seterr(all='«warn→raise»')",
		"import numpy, n\ndef f(a): return numpy.log(a)\n-- n.py --\nimport numpy\nnumpy.options['a'] = «1→2»",
	})
	checkIdentical(t, true, []string{
		"import random\ndef f(): return random.random()\n-- script.py --\nimport random\nrandom.seed(«1→2»)",
		"import random\ndef setup(): random.seed(«1→2»)\ndef f(): return random.random()",
		"import os, n\ndef f(a): return os.fspath(a)\n-- n.py --\nimport os\ndef env(k): return os.environ.get(k)\nK = env('«A→B»')",
		"import numpy, n\ndef f(a): return numpy.log(a)\n-- n.py --\nimport numpy\nK = numpy.zeros(«1→2»)",
	})
}

func TestPartsGivenToALibraryMayChange(t *testing.T) {
	checkIdentical(t, false, []string{
		"import heapq\nT = {'q': []}\ndef g(): heapq.heappush(T['q'], «1→2»)\ng()\ndef f(): return T['q'][0]",
		"import heapq\nT = {'q': []}\ndef g():\n q = T['q']\n heapq.heappush(q, «1→2»)\ng()\ndef f(): return T['q'][0]",
		"import bisect\nT = {'q': []}\nbisect.insort(T['q'], «1→2»)\ndef f(): return T['q'][0]",
		"import bisect\nT = [[]]\ndef g():\n for q in T: bisect.insort(q, «1→2»)\ng()\ndef f(): return T[0][0]",
		"T = {'q': []}\ndef put(q): q.append(«1→2»)\ndef g():\n q = T['q']\n put(q)\ng()\ndef f(): return T['q'][0]",
		"T = {'q': []}\ndef put(q): q.append(«1→2»)\ndef g(): put(q=T['q'])\ng()\ndef f(): return T['q'][0]",
		"T = {'q': []}\nw = make(q=T['q'])\nw.put(«1→2»)\ndef f(): return T['q'][0]",
		"T = {'q': [0]}\ndef g(): (T.get('q') or []).append(«1→2»)\ng()\ndef f(): return T['q'][1]",
		"import functools\nT = {'q': []}\nfunctools.partial(list.append, T['q'])(«1→2»)\ndef f(): return T['q'][0]",
		"T = {'q': []}\ndef g(o): o.put(T['q'], «1→2»)\ng(make())\ndef f(): return T['q'][0]",
	})
	checkIdentical(t, true, []string{
		"import json\nT = {'q': []}\ndef g(): return json.dumps(T['q'], indent=«1→2»), len(T['q'])\ng()\ndef f(): return T['q'][0]",
	})
}

func TestComputedStoresThroughContainersCount(t *testing.T) {
	checkIdentical(t, false, []string{
		"class C:\n def g(self): return 1\ndef f(): return C().g()\nfor c in [C]:\n for k in ['g']: setattr(c, k, lambda self: «1→2»)",
		"class C:\n def g(self): return 1\ndef f(): return C().g()\nK = [C]\ndef p(k): setattr(K[0], k, lambda self: «1→2»)\np('g')",
		"class C:\n def g(self): return 1\ndef f(): return C().g()\ndef p(all, k): setattr(all[0], k, lambda self: «1→2»)\np([C], 'g')",
	})
}
