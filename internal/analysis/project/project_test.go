package project_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/project/projecttest"
)

func module(t *testing.T, text string) *project.Module {
	t.Helper()
	return projecttest.Load(t, text+"\n").Module("m.py")
}

func expect(t *testing.T, got any, want, text string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s, in:\n%s", got, want, text)
	}
}

func TestLayouts(t *testing.T) {
	want := map[string]string{
		"src/p/__init__.py": "src p", "src/p/a/b.py": "src p.a.b", "src/ns/q/__init__.py": "src ns.q",
		"code/png.py": "code png", "one.py": ". one", "r/__init__.py": ". r", "r/test/client.py": ". r.test.client",
		"tests/helper.py": "tests helper test", "r/test_a.py": ". r.test_a test", "setup.py": ". setup test",
	}
	var archive string
	for path := range want {
		archive += "-- " + path + " --\n"
	}
	p := projecttest.Load(t, archive)
	for path, place := range want {
		m := p.Module(path)
		expect(t, m.Root+" "+m.Name+map[bool]string{true: " test"}[m.IsTest], place, path)
	}
	if p.Import("p.a.b") != p.Module("src/p/a/b.py") || p.Import("code") != nil || p.Module("none.py") != nil {
		t.Error("an import found the wrong module")
	}
}

func TestCallables(t *testing.T) {
	m := module(t, `import functools, typing
K = 1
@typing.overload
def f(a): ...
def f(a=K, b=[]):
    def g(): pass
K = 2
class C:
    @property
    def x(self): pass
    @x.setter
    def x(self, v): pass
    @classmethod
    @functools.cache
    def c(cls): pass
    def w(self): pass
    w = staticmethod(w)`)
	var got []string
	for _, c := range m.Callables() {
		got = append(got, fmt.Sprint(c.Name, ":", c.Binding, len(c.Decorators)))
	}
	expect(t, got, "[<module>:0 0 f:0 0 f.<locals>.g:0 0 C.x:4 0 C.x.setter:5 0 C.c:2 1 C.w:1 1]", m.Text)
	expect(t, describe(m.Callable("f").Default("a")), "1", m.Text)
	expect(t, describe(m.Callable("f").Default("b")), "stable m.f(b)", m.Text)
}

func TestClasses(t *testing.T) {
	const imports = "from dataclasses import *\nfrom typing import *\nimport enum\n"
	for _, c := range [][2]string{
		{"class A: pass\nclass B(A): pass\nclass D(A): pass\nclass C(B, D): pass", "0 C B D A builtins.object"},
		{"class C(KeyError): pass",
			"0 C builtins.KeyError builtins.LookupError builtins.Exception builtins.BaseException builtins.object"},
		{"@dataclass\nclass A:\n a: int\n@dataclass\nclass C(A):\n b: str = ''\n k: ClassVar[int] = 1",
			"3 C A builtins.object a:int b:str"},
		{"@dataclass\nclass C:\n a: list = field(default_factory=list)", "3 C builtins.object a:list[Any]"},
		{"@dataclass\nclass C:\n a: list = field(default_factory=set)", "3 C builtins.object"},
		{"@dataclass\nclass C:\n a: int\n def __post_init__(self): pass", "3 C builtins.object a:int"},
		{"@dataclass(slots=True)\nclass C:\n def f(self): super().f()", "4 C builtins.object"},
		{"@dataclass\nclass C:\n a: int\n _: 'KW_ONLY'", "3 C builtins.object"},
		{"class C(NamedTuple):\n a: int", "2 C builtins.tuple builtins.object a:int"},
		{"class C(enum.Enum):\n A = 1\n B = 1\n D = 2", "1 C enum.Enum builtins.object A D"},
		{"class C(enum.Enum):\n A = f()", "4 C enum.Enum builtins.object"},
		{"import numpy\nclass C(numpy.ndarray): pass", "4"},
	} {
		text, want := c[0], c[1]
		class := module(t, imports+text).Global("C").(*project.Class)
		got := fmt.Sprint(class.Kind)
		order, _ := class.MRO()
		for _, entry := range order {
			got += " " + strings.TrimPrefix(describe(entry), "class ")
		}
		for _, field := range class.Fields {
			got += " " + field.Name + ":" + field.Type.String()
		}
		for _, member := range class.Members {
			got += " " + member.Name
		}
		expect(t, got, want, text)
	}
}

func TestAnnotations(t *testing.T) {
	const before = `import typing as t
from typing import Optional, NewType, Literal, TYPE_CHECKING
if TYPE_CHECKING:
    from n import N
Id = NewType("Id", int)
Tree = t.Union[int, t.List["Tree"]]
Pair = tuple[Id, str]
class P(t.Protocol): pass
`
	for _, c := range [][2]string{
		{"Optional[Id]", "int | None"},
		{"'list[N] | None'", "list[N] | None"},
		{"Pair", "tuple[int, str]"},
		{"t.Dict", "dict[Any, Any]"},
		{"t.Tuple[int, ...]", "tuple[int, ...]"},
		{"tuple[()]", "tuple[()]"},
		{"Literal['a', 'b', None]", "Literal['a', 'b'] | None"},
		{"t.Annotated[bytes, 1]", "bytes"},
		{"t.Iterable[str]", "Iterable[str]"},
		{"Missing", "Any"},
		{"'not a type'", "Any"},
		{"float", "float"},
	} {
		annotation, want := c[0], c[1]
		m := module(t, before+"def f(a: "+annotation+"): pass\n-- n.py --\nclass N: pass")
		expect(t, m.Annotation(m.Callable("f").Node.Params()[0].Annotation), want, annotation)
	}
	m := module(t, before+"def f(a: Tree, b: P): pass")
	params := m.Callable("f").Node.Params()
	expect(t, []project.TypeKind{m.Annotation(params[0].Annotation).Kind, m.Annotation(params[1].Annotation).Kind},
		fmt.Sprint([]project.TypeKind{project.Union, project.Any}), m.Text)
}

func TestPureImports(t *testing.T) {
	for _, c := range [][2]string{
		{"import math", "true"},
		{"from math import nothing", "false"},
		{"import numpy", "false"},
		{"from n import g\n-- n.py --\nimport re\nR = re.compile('a')\ndef g(): print(1)", "true"},
		{"from n import h\n-- n.py --\ndef g(): pass", "false"},
		{"import n\n-- n.py --\nimport o\n-- o.py --\nprint(1)", "false"},
	} {
		text, want := c[0], c[1]
		m := module(t, "def f():\n "+text)
		stmt := m.Callable("f").Node.FirstOfBody()
		_, pure := m.Imported(stmt, stmt.FirstAlias())
		expect(t, pure, want, text)
	}
}

func TestShadows(t *testing.T) {
	for _, c := range [][2]string{
		{"o.x = 1", "true"},
		{"o.x, y = z", "true"},
		{"del o.x", "true"},
		{"(o. # note\n x) = 1", "true"},
		{"setattr(o, k, 1)", "true"},
		{"o.__dict__.update(d)", "true"},
		{"vars(o)['x'] = 1", "true"},
		{"object.__setattr__(o, 'x', 1)", "true"},
		{"class D(C):\n def g(self, k): setattr(self, k, 1)", "true"},
		{"class D:\n def g(self, k): setattr(self, k, 1)", "false"},
		{"class D(C):\n def __setstate__(self, d): vars(self).update(d)", "false"},
		{"class D(C):\n def __setstate__(self, d): self.x = d", "true"},
		{"class D(C): pass\no = D()\no.x = 1", "true"},
		{"class D: pass\no = D()\no.x = 1", "false"},
		{"exec(s)", "true"},
		{"y = o.x", "false"},
		{"setattr(o, 'y', 1)", "false"},
		{"o.__dict__.get(k)", "false"},
		{"pass\n-- test_m.py --\no.x = 1", "false"},
	} {
		text, want := c[0], c[1]
		expect(t, module(t, "class C: pass\n"+text).Classes()[0].Shadows("x"), want, text)
	}
	for _, c := range [][2]string{
		{"def g(o, k): setattr(o, k, 1)", "false"},
		{"def g(o, k): setattr(o, k, 1)\nk = '_x'", "true"},
		{"def g(k): setattr(C(), k, 1)", "true"},
	} {
		text, want := c[0], c[1]
		expect(t, module(t, "class C: pass\n"+text).Classes()[0].Shadows("_x"), want, text)
	}
}

func TestSubclassesFromManyGoroutines(t *testing.T) {
	m := module(t, "class A: pass\n-- n.py --\nfrom m import A as B\nclass C(B): pass\n"+
		"-- o.py --\nimport n\nclass D(n.C): pass\nclass A: pass\nclass E(A): pass")
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			var names []string
			for _, class := range m.Global("A").(*project.Class).Subclasses() {
				names = append(names, class.Name)
			}
			expect(t, names, "[C D]", m.Text)
		})
	}
	group.Wait()
}
