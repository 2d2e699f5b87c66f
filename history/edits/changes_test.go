package edits_test

import (
	"strings"
	"testing"

	"asbefore/history/edits"
	"asbefore/internal/project"
)

func summary(s edits.Selection) string {
	var parts []string
	for _, p := range s.Pairs {
		switch {
		case p.New == nil:
			parts = append(parts, "gone:"+p.Old.Name)
		case p.Old != nil && p.Old.String() != p.New.String():
			parts = append(parts, p.Old.String()+">"+p.New.String())
		default:
			parts = append(parts, p.New.Name)
		}
	}
	for _, c := range s.Added {
		parts = append(parts, "+"+c.Name)
	}
	for _, c := range s.Removed {
		parts = append(parts, "-"+c.Name)
	}
	for _, m := range s.Broken {
		parts = append(parts, "!"+m.Path)
	}
	return strings.Join(parts, " ")
}

func TestSelect(t *testing.T) {
	for _, c := range []struct{ text, selectors, want string }{
		{"def f(): pass", "", ""},
		{"def f(): pass", "m.py::f", "f"},
		{"«→# note»\nif False:\n class C:\n  def f(self): pass", "", ""},
		{"def f(): pass «→# note»\ndef g(): pass", "", "f"},
		{"def g(): return «1→2»\ndef f(): return g()\ndef h(): pass", "", "g f"},
		{"K = «1→2»\ndef f(): return K", "", "<module> f"},
		{"«→import os\nK = 1\ndef g(): pass»\n", "", "+g"},
		{"«→print(1)»\n", "", "<module>"},
		{"«def f(): pass\ndef _g(): return 1→»\n", "", "gone:f -_g"},
		{"def _g(«a→b»): pass", "", "+_g -_g"},
		{"def _g(«a→b»): pass", "m.py::_g", "_g"},
		{"def f():\n def g(): return «1→2»\n def h(): pass", "", "f f.<locals>.g"},
		{"class C:\n @property\n def x(self): pass\n @x.setter\n def x(self, v): return «1→2»", "", "C.x.setter"},
		{"class C:\n def f(self): pass\n def g(self): pass", "m.py::C", "C.f C.g"},
		{"«def f(): pass→from n import f»\n-- n.py --\n«→def f(): pass»", "", "m.py::f>n.py::f"},
		{"-- «→src/»p/a.py --\ndef f(): return «1→2»", "", "p/a.py::f>src/p/a.py::f"},
		{"x = 1\n-- tests/a.py --\ndef f(): return «1→2»\n-- setup.py --\nx = «1→2»", "", ""},
		{"x = 1\n-- tests/a.py --\ndef f(): return «1→2»", "tests", "f"},
		{"def f(): return «1→2»\n-- n.py --\ndef g(): «pass→(»", "", "f !n.py"},
		{"def f(): return open('a.txt')\ndef g(): pass\n-- a.txt --\n«a→b»", "", "f"},
		{"class C:\n def «_a→_b»(self): return 1\n def f(self): return self.«_a→_b»()", "", "m.py::C._a>m.py::C._b C.f"},
		{"def f(): «pass→(»", "m.py::f", "!m.py"},
	} {
		compared, _, _ := compare(t, c.text)
		selection, err := compared.Select(strings.Fields(c.selectors))
		if got := summary(selection); got != c.want || err != nil {
			t.Errorf("selected %q, %v; want %q, in:\n%s", got, err, c.want, c.text)
		}
	}
}

func TestAMissNamesTheNearest(t *testing.T) {
	c, _, _ := compare(t, "-- src/shop.py --\nclass Cart:\n def total(self): pass")
	for selector, want := range map[string]string{
		"shop.py": `"src/shop.py"?`, "src/shop.py::total": `"Cart.total"?`, "src/shop.py::Cart.totl": `"Cart.total"?`, "x": "give a path",
	} {
		if _, err := c.Select([]string{selector}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", selector, err, want)
		}
	}
}

func TestBinds(t *testing.T) {
	for params, want := range map[string]bool{
		"a«→, b=1»": true, "«a→b», /": true, "*, «a, b→b, a»": true, "«*, →»a": true, "*«a→b», **«c→d»": true, "a«→, *b, **c»": true,
		"«a→b»": false, "a«→, b»": false, "a«=1→»": false, "«a, b→b, a»": false, "«→*, »a": false, "a«→, /»": false,
		"«→a=1, »*b": false, "«→a=1, »**b": false, "a«, *b→»": false, "a, «/, →»**b": false,
	} {
		c, old, _ := compare(t, "def f("+params+"): pass")
		if problem := edits.Binds(c.PairOf(old.Module("m.py").Callable("f"))); (problem == "") != want {
			t.Errorf("f(%s) gave %q", params, problem)
		}
	}
}

func TestReach(t *testing.T) {
	c, old, _ := compare(t, `S = []
def h(): return «1→2»
def g(): return h() + «1→2»
def w(): S.append(«1→2»)
T = []
def v(): T.append(h)
class C:
 def __init__(self): self.x = «1→2»
 def __len__(self): return «1→2»
 def m(self): return «1→2»
 «→def _new(self): pass»`)
	m := old.Module("m.py")
	class := []*project.Class{m.Global("C").(*project.Class)}
	for want, mentions := range map[string]edits.Mentions{
		"g h(indirect)":        {Values: []project.Value{m.Global("g")}},
		"h":                    {Values: []project.Value{m.Global("T")}},
		"w(writer)":            {Values: []project.Value{m.Global("S")}},
		"C.m":                  {Attributes: []string{"m", "other"}},
		"C.__len__":            {Instances: class},
		"C.__len__ C.m":        {Handed: class},
		"C.__init__ C.__len__": {Values: []project.Value{class[0]}},
		"C.m h":                {Attributes: []string{"m"}, Code: []edits.Code{{Module: m, Node: m.Callable("g").Node.Child("body")}}},
	} {
		var names []string
		for _, changed := range c.Reach(mentions) {
			name := strings.TrimPrefix(changed.Name, "m.py::")
			if changed.Writer {
				name += "(writer)"
			} else if !changed.Direct {
				name += "(indirect)"
			}
			names = append(names, name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("reached %q, want %q", got, want)
		}
	}
}

func TestPrintNumbersOuterVariables(t *testing.T) {
	c, old, new := compare(t, "def f(a, b): return («x + a→y + b» for «x→y» in «b→a»)")
	var prints, names [2]string
	for side, p := range []*project.Project{old, new} {
		m := p.Module("m.py")
		text, outer := c.Print(m, m.Callable("f").Node.Child("body").Child("value"))
		prints[side], names[side] = text, outer[0].Name+outer[1].Name
	}
	if prints[0] != prints[1] || names != [2]string{"ab", "ba"} {
		t.Errorf("got %v and:\n%s\n%s", names, prints[0], prints[1])
	}
}

func TestReadsMessages(t *testing.T) {
	for handler, want := range map[string]bool{
		"raise": false, "raise KeyError(f'{e}') from e": false, "return e.errno": false,
		"return str(e)": true, "return e": true, "raise SystemExit(str(e))": true, "return sys.exc_info()": true,
	} {
		c, old, _ := compare(t, "import sys\ndef f(g):\n try: g()\n except OSError as e: "+handler)
		if got := c.ReadsMessages(edits.Mentions{Values: []project.Value{old.Module("m.py").Global("f")}}); got != want {
			t.Errorf("%s gave %v", handler, got)
		}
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
