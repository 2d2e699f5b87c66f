package project_test

import (
	"fmt"
	"strings"
	"testing"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/project/projecttest"
)

func describe(v project.Value) string {
	switch v := v.(type) {
	case project.Const:
		return v.String()
	case project.Table:
		return "table " + v.String()
	case project.Tuple:
		var items []string
		for _, item := range v.Items {
			items = append(items, describe(item))
		}
		return "(" + strings.Join(items, ", ") + ")"
	case *project.Callable:
		return "def " + v.String()
	case *project.Class:
		return "class " + v.Name
	case *project.Module:
		return "module " + v.Name
	case *project.Member:
		return v.Class.Name + "." + v.Name + "=" + describe(v.Value)
	case project.External:
		return v.Name
	case project.Variable:
		switch {
		case v.Sentinel:
			return "sentinel"
		case v.Stable:
			return "stable " + v.Module.Name + "." + v.Name
		}
		return "variable"
	}
	return fmt.Sprint(v)
}

// Each case gives a project, and what x means in m.py after import.
func TestGlobals(t *testing.T) {
	for _, c := range [][2]string{
		{"a = 2\nx = a ** 10 - 1", "1023"},
		{"x = 1\nx += 2", "3"},
		{"x = 1\ndef run(code): exec('exec code in here')", "1"},
		{"x = 1\ndef run(): exec('global x; x = 2')", "variable"},
		{"x = 1\ndef run(): exec('x = 2.5  # not global')", "1"},
		{"x = 1\ndef run(d): exec('d[0] = 2')", "variable"},
		{"x = 1\nexec('x = 2')", "variable"},
		{"import sys\nx = sys.version_info[0]\ndef swap(name): setattr(sys, name, 0)", "3"},
		{"import sys\nx = sys.version_info[0]\ndef swap(name): setattr(sys, name, 0)\nNAME = 'version_info'",
			"stable m.x"},
		{"from n import builtins\nx = len\nfor item in builtins: pass\ndef put(o): o.len = 0", "builtins.len"},
		{"import builtins\nx = len\nkept = [builtins]\ndef put(o): o.len = 0", "stable m.x"},
		{"a, x = 1, 'b'.upper()", "'B'"},
		{"import string\nx = string.digits[:3] + f'{1}'", "'0121'"},
		{"import re\nx = re.compile('a', re.I | re.X)", "re.compile('a', 98)"},
		{"x = tuple(i * i for i in range(4) if i)", "(1, 4, 9)"},
		{"x = frozenset('ba')", "frozenset(['a', 'b'])"},
		{"x = tuple({'a', 'b'})", "stable m.x"},
		{"x = 10 ** 10 ** 10", "stable m.x"},
		{"x = 'a' * 10 ** 12", "stable m.x"},
		{"x = tuple(range(10 ** 12))", "stable m.x"},
		{"x = 1 // 0", "stable m.x"},
		{"def len(a): return 0\nx = len('abc')", "stable m.x"},
		{"x = len('abc')\ndef len(a): return 0", "3"},
		{"x = (int, IOError)", "(builtins.int, builtins.OSError)"},
		{"x = object()", "sentinel"},
		{"x = y = object()", "stable m.x"},
		{"x = 1\ndel x", "variable"},

		{"x = {c: i for i, c in enumerate('ab')}\ndef f(k): return x.get(k) or x[k] or k in x",
			"table {'a': 0, 'b': 1}"},
		{"a = [1]\nx = tuple(a)", "(1,)"},
		{"a = [1]\na.append(2)\nx = tuple(a)", "stable m.x"},
		{"x = [1]\ndef f(): x.append(2)", "stable m.x"},
		{"x = [1]\ndef f(): x[0] += 1", "stable m.x"},
		{"x = [1]\ndef f(): return x", "stable m.x"},
		{"x = [1]\ndef f(a=x): pass", "stable m.x"},
		{"x = y = [1]", "stable m.x"},
		{"x = [[1]]", "stable m.x"},
		{"x = [1]\ndef f(k): return globals()[k]", "stable m.x"},
		{"x = [1]\n-- n.py --\nfrom m import x as y\ny.clear()", "stable m.x"},
		{"x = [1]\n-- n.py --\nfrom m import *\n-- o.py --\nimport n\nn.x.clear()", "stable m.x"},
		{"x = [1]\n-- n.py --\ndef f():\n from m import x\n x.pop()", "stable m.x"},
		{"x = [1]\n-- n.py --\nx = []\nx.clear()\n-- test_m.py --\nimport m\nm.x.clear()", "table [1]"},

		{"import sys\nif sys.version_info[0] < 3: x = 1\nelse: x = 2", "2"},
		{"import sys\nx = 1 if sys.version_info >= (3, 8) else 2", "1"},
		{"from typing import TYPE_CHECKING\nx = 1\nif TYPE_CHECKING: x = 2", "1"},
		{"x = 1\nif __name__ == '__main__': x = 2", "1"},
		{"import os\nif os.getenv('A'): x = 1\nelse: x = 2", "stable m.x"},
		{"import os\nif os.getenv('A'): x = 1", "variable"},
		{"try:\n from math import isqrt as x\nexcept ImportError:\n x = None", "math.isqrt"},
		{"try:\n from itertools import izip as x\nexcept ImportError:\n x = zip", "builtins.zip"},
		{"try:\n import numpy as x\nexcept ImportError:\n x = None", "stable m.x"},
		{"try:\n x = unicode\nexcept NameError:\n x = str", "builtins.str"},
		{"x = 0\nfor i in (1, 2): x = i", "stable m.x"},
		{"x = 0\ntry: f()\nexcept E as x: pass", "variable"},
		{"x = 0\n[(x := i) for i in (1, 2)]", "variable"},

		{"from n import y as x\n-- n.py --\nfrom o import *\n-- o.py --\ndef y(): pass", "def o.py::y"},
		{"x = 1\nfrom n import *\n-- n.py --\n__all__ = ['y']\nx = y = 2", "1"},
		{"x = 1\nfrom numpy import *", "stable m.x"},
		{"from math import *\nx = pow", "math.pow"},
		{"from n import x\n-- n.py --\nfrom m import x", "stable m.x"},
		{"from p import q as x\n-- src/p/__init__.py --\n-- src/p/q.py --", "module p.q"},
		{"import ns.q\nx = ns.q.y\n-- ns/q.py --\ny = 5", "5"},
		{"import os\nx = os.path.join", "os.path.join"},
		{"from sys import stdout as x", "stable m.x"},
		{"import xml\nx = xml.dom", "stable m.x"},
		{"from n import x\n-- n.py --\ndef __getattr__(name): return 1", "stable m.x"},
		{"from n import x\n-- n.py --\ndef (", "stable m.x"},

		{"x = 1\ndef f():\n global x\n x = 2", "variable"},
		{"x = 1\ndef f(): globals()['x'] = 2", "variable"},
		{"x = 1\ndef f(): globals()['y'] = 2", "1"},
		{"x = 1\nglobals().update(a)", "variable"},
		{"x = 1\nexec(a)", "variable"},
		{"x = 1\nexec(a, {})", "1"},
		{"x = 1\n-- n.py --\nimport m as k\nk.x = 2", "variable"},
		{"x = 1\n-- n.py --\nimport m\nsetattr(m, a, 2)", "variable"},
		{"x = 1\n-- n.py --\nimport m, o\no.patch(m)\n-- o.py --\ndef patch(k): k.x = 2", "variable"},
		{"x = 1\n-- o.py --\ndef patch(k): k.x = 2", "1"},
		{"x = 1\n-- n.py --\nimport m, o\no.patch(m)\n-- o.py --\ndef patch(k): setattr(k, a, 2)", "variable"},
		{"x = 1\n-- n.py --\nimport m\nprint(m)\n-- o.py --\ndef patch(k): setattr(k, a, 2)", "1"},
		{"import sys\nx = 1\nme = sys.modules[__name__]\nme.x = 2", "variable"},
		{"x = len\n-- n.py --\nimport builtins\nbuiltins.len = 2", "stable m.x"},
		{"import time\nx = time.sleep\n-- n.py --\nimport time\ntime.sleep = 2", "stable m.x"},

		{"import enum\nclass E(enum.Enum):\n A = enum.auto()\n B = 1\nx = E.B", "E.A=1"},
		{"class A: k = 1\nclass B(A): pass\nx = B.k", "1"},
		{"class A: k = 1\nA.k = 2\nx = A.k", "stable m.x"},
		{"class A:\n k = 1\n def f(self): type(self).k = 2\nx = A.k", "stable m.x"},
		{"class A(metaclass=M): k = 1\nx = A.k", "stable m.x"},
		{"class A: get = 1\nclass B(dict, A): pass\nx = B.get", "stable m.x"},
	} {
		if got := describe(projecttest.Load(t, c[0]+"\n").Module("m.py").Global("x")); got != c[1] {
			t.Errorf("x is %s, want %s, in:\n%s", got, c[1], c[0])
		}
	}
}
