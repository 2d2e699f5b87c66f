package classes_test

import (
	"testing"

	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/project/projecttest"
)

func TestWhatHoldsOfAClassHoldsOfItsWholeFamily(t *testing.T) {
	isTrue := func(c *project.Class) bool { return classes.IsOrdinary(c, "__bool__") }
	setsX := func(c *project.Class) bool { return classes.AlwaysSets(c, "x") }
	keepsArgument := func(c *project.Class) bool {
		return classes.LineageOf(c.Module.Project.Python, c).OnlyKeepsArgument()
	}
	const record = "from dataclasses import dataclass\n@dataclass(frozen=True)\nclass C:\n x: int\n"
	for _, c := range []struct {
		holds            func(*project.Class) bool
		source, spoiling string
	}{
		{isTrue, "class C: pass\n", "class D(C):\n def __bool__(self): return False"},
		{isTrue, "class C: pass\n", "D = type('D', (C,), {})"},
		{isTrue, "import dataclasses\nclass C: pass\n", "D = dataclasses.make_dataclass('D', [], bases=(C,))"},
		{isTrue, "class C: pass\n", "def f(c, other): c.__class__ = other"},
		{classes.IsRecord, record, " def __eq__(self, other): return True"},
		{classes.IsRecord, record, "def f(c): object.__setattr__(c, 'x', 1)"},
		{classes.IsPlainEnum, "import enum\nclass C(enum.Enum):\n A = 1\n", " def __bool__(self): return False"},
		{setsX, "class C:\n def __init__(self): self.x = 1\n", "class D(C): pass"},
		{keepsArgument, "class C(KeyError):\n pass\n", " def code(self): return self.args[0]"},
	} {
		for source, want := range map[string]bool{c.source: true, c.source + c.spoiling: false} {
			if got := c.holds(projecttest.Load(t, source).Module("m.py").Classes()[0]); got != want {
				t.Errorf("got %t for:\n%s", got, source)
			}
		}
	}
}
