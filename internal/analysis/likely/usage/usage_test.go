package usage

import (
	"slices"
	"strings"
	"testing"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/project/projecttest"
)

// spell writes a type with only the likeliest of each set of alternatives.
func spell(t *Type) string {
	var args []string
	for _, arg := range t.Args {
		args = append(args, spell(arg))
	}
	switch {
	case t.Kind == Any || t.Kind == Hashable || t.Kind == OneOf && len(args) == 0:
		return "?"
	case t.Kind == OneOf:
		return spell(slices.MaxFunc(t.Args, func(a, b *Type) int { return int(100 * (a.Weight - b.Weight)) }))
	case t.Kind == Instance:
		return t.Class.String()
	case t.Kind == Annotated:
		return t.Callee.Name + "." + t.Names[0]
	}
	kinds := map[Kind]string{
		List: "list", Dict: "dict", Tuple: "tuple", Record: "record", Object: "object", AsyncFunction: "async",
	}
	return kinds[t.Kind] + "(" + strings.Join(slices.Concat(t.Names, args), ", ") + ")"
}

func TestAParameterIsGuessedFromItsUses(t *testing.T) {
	const maybeRebound = "def other():\n    global Box\n    Box = None\n"
	for source, want := range map[string]string{
		"def f(x): pass":             "?",
		"def f(size): pass":          "builtins:int",
		"def f(x): return x.strip()": "builtins:str",
		"def f(x): return x(**{y.name: 0 for y in get_type_hints(x)})":   "builtins:type",
		"def f(x): return x.__mro__":                                     "builtins:type",
		"def f(x): return x.year":                                        "datetime:datetime",
		"def f(x): return x.age - 1":                                     "object(age, builtins:int)",
		"def f(x): return [row['a'] * 2 for row in x]":                   "list(record(a, builtins:int))",
		"def f(x): return [v / 2 for k, v in x.items()]":                 "dict(?, builtins:int)",
		"def f(x):\n    a, b = x\n    return b.lower()":                  "tuple(?, builtins:str)",
		"async def f(x): return range(await x())":                        "async(builtins:int)",
		"def f(x): return g(x)\ndef g(y): return y.zfill":                "builtins:str",
		"def f(x): return g(y=x)\ndef g(y: bytes): pass":                 "g.y",
		"class Box: pass\ndef f(x): isinstance(x, Box)":                  "m:Box",
		"class Box: pass\ndef f(x): isinstance(x, Box)\n" + maybeRebound: "m:Box",
	} {
		p := projecttest.Load(t, source)
		f := p.Module("m.py").Callable("f")
		if got := spell(Among(p, p.Paths()).Params(f)[f.Node.Params()[0].Name]); got != want {
			t.Errorf("%s\ngot %s, want %s", source, got, want)
		}
	}
}

func TestAConstructorsParameterIsGuessedFromTheOtherMethods(t *testing.T) {
	p := projecttest.Load(t, "class C:\n    def __init__(self, x): self.y = x\n    def f(self): self.y.strip()\n")
	if got := spell(Among(p, p.Paths()).Params(p.Module("m.py").Callable("C.__init__"))["x"]); got != "builtins:str" {
		t.Errorf("got %s", got)
	}
}

func TestTheCallGraphKeepsToTheImportedModules(t *testing.T) {
	p := projecttest.Load(t, `from lib import Box
def rebind():
    global Box
    Box = None
def f(): return Box().open()
def g(): return f()
def unrelated(f): return f()
-- lib.py --
class Box:
    def __init__(self): pass
    def open(self): return key()
def key(): pass
-- user.py --
import m
def h(): return m.g()
-- unloaded.py --
import m
def k(): return m.f()
`)
	names := func(callables []*project.Callable) (all []string) {
		for _, c := range callables {
			all = append(all, c.Name)
		}
		return all
	}
	program, f := Among(p, []string{"m.py", "lib.py", "user.py"}), p.Module("m.py").Callable("f")
	if got := names(program.Callees(f)); !slices.Equal(got, []string{"Box.__init__", "Box.open", "key"}) {
		t.Errorf("callees: %v", got)
	}
	if got := names(program.Callers(f)); !slices.Equal(got, []string{"g", "h"}) {
		t.Errorf("callers: %v", got)
	}
}

func TestAnAnnotationIsGuessedFromTheBestSource(t *testing.T) {
	for source, want := range map[string]string{
		"def f(x=1):\n    ':param str x: a text'": "str from the docstring",
		"def f(x=1): return x.strip()":            "int from its default",
		"def f(x): pass\nf(b'')":                  "bytes from a call",
		"def f(x): return x < 0.5":                "float from how it is used",
		"def f(x): return x":                      "",
	} {
		f, got := projecttest.Load(t, source).Module("m.py").Callable("f"), ""
		if annotation, ok := AnnotationOf(f, 0, f); ok {
			got = annotation.Assume().String() + " from " + annotation.Source
		}
		if got != want {
			t.Errorf("%s\ngot %q, want %q", source, got, want)
		}
	}
}
