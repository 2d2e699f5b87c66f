package likely_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"asbefore/internal/analysis/likely"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/project/projecttest"
)

// global returns what a name likely means in m.py.
func global(t *testing.T, text, name string) likely.Definition {
	t.Helper()
	d, _ := likely.ModuleOf(projecttest.Load(t, text+"\n").Module("m.py")).Member(name)
	return d
}

func TestItReadsOnWhereTheCertainAnswerStops(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"try: from fast import x\nexcept ImportError: from n import x\n-- n.py --\ndef x(): pass", "function n.x"},
		{"try: from fast import x\nexcept ImportError: x = None", "external fast.x"},
		{"if ready():\n class x: pass\nelse: x = None", "class m.x"},
		{"import sys\nif sys.platform == 'plan9':\n def x(): pass", "function m.x"},
		{"def x(): pass\nx = wrap(x)", "function m.x"},
		{"first, *x = items()", "attribute m.x"},
	} {
		d := global(t, c.text, "x")
		if got := fmt.Sprint(d.Kind, " ", d.Origin); got != c.want {
			t.Errorf("x is %s, want %s, in:\n%s", got, c.want, c.text)
		}
		m := d.Module.Project.Module("m.py")
		if _, uncertain := m.Global("x").(project.Variable); !uncertain {
			t.Errorf("x is taken for certain in:\n%s", c.text)
		}
	}
}

func TestAnImportCycleReadsAlikeInAnyOrder(t *testing.T) {
	const cycle = "-- a.py --\nfrom b import *\nx = 1\n-- b.py --\nfrom a import *\ny = 1\n"
	for _, order := range [][]string{{"a.py", "b.py"}, {"b.py", "a.py"}} {
		p := projecttest.Load(t, cycle)
		for _, file := range order {
			names := slices.Sorted(maps.Keys(likely.ModuleOf(p.Module(file)).Namespace().Bindings))
			if !slices.Equal(names, []string{"x", "y"}) {
				t.Errorf("in the order %v, %s has %v", order, file, names)
			}
		}
	}
}

func TestBothAnalysesGiveOneMROToManyGoroutines(t *testing.T) {
	class := global(t, "class A: pass\nclass B(A): pass\nclass D(A): pass\nclass C(B, D): pass", "C")
	certain, _ := class.Module.Global("C").(*project.Class).MRO()
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			mro := class.MRO()
			same := func(d likely.Definition, v project.Value) bool { return d.Node == v.(*project.Class).Node }
			if !slices.EqualFunc(mro, certain[:len(certain)-1], same) { // the last is object
				t.Errorf("got %v", mro)
			}
		})
	}
	group.Wait()
}

func TestAGeneratedConstructorTakesTheFields(t *testing.T) {
	const head = "from dataclasses import *\nfrom typing import ClassVar as Shared\n@dataclass\nclass C:\n a: int\n "
	for field, want := range map[string]string{
		"b: int = field(init=False)": "a",
		"b: Shared[int] = 0":         "a",
		"b: 'ClassVar[int]' = 0":     "a",
		"b: 'NoClassVariable' = 0":   "a b",
		"_: 'KW_ONLY'\n b: int":      "a b=",
	} {
		signature, known := global(t, head+field, "C").Constructor()
		var names []string
		for _, p := range signature.Params {
			name := p.Name
			if !p.IsPositional() {
				name += "="
			}
			names = append(names, name)
		}
		if got := strings.Join(names, " "); got != want || !known {
			t.Errorf("%s: got %q, want %q", field, got, want)
		}
	}
}
