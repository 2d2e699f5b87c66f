package types_test

import (
	"slices"
	"testing"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/project/projecttest"
	"asbefore/internal/analysis/types"
)

// doubting grants no premise.
type doubting struct{ types.Trusting }

func (doubting) Kept(types.Parameter) bool              { return false }
func (doubting) UsersLeave(*project.Class, string) bool { return false }

func TestAFieldHasTheTypeOfAllThatIsStoredInIt(t *testing.T) {
	const plain, data = "class C:\n def __init__(self, n: int, xs: list[int]): ", "from dataclasses import dataclass\n"
	const box = data + "@dataclass\nclass C:\n x: int\n"
	for _, c := range []struct{ source, name, trusted, doubted string }{
		{plain + "self._x = 0", "_x", "int", "int"},
		{plain + "self._x = 0\n def f(self): self._x = None", "_x", "int | None", "int | None"},
		{plain + "self._x = 0\n def f(self, v): self._x = v", "_x", "object", "object"},
		{plain + "self._x, self._y = [], n", "_x", "list[object]", "list[object]"},
		{plain + "self._x = n", "_x", "int", "object"},
		{plain + "n += 0.5; self._x = n", "_x", "object", "object"},
		{plain + "self._x = xs", "_x", "object", "object"},
		{plain + "self.x = 0", "x", "int", "object"},
		{plain + "self.x: int | str = 0", "x", "int", "int | str"},
		{plain + "self.x = None", "x", "object", "object"},
		{box + "# setattr, __dict__ and vars() are only mentioned", "x", "int", "object"},
		{box + "def f(c): setattr(c, 'x', None)", "x", "object", "object"},
		{plain + "self._x = 0\nput = setattr", "_x", "object", "object"},
		{box + "from builtins import setattr as put", "x", "object", "object"},
		{box + "def f(c): vars (c)['x'] = None", "x", "object", "object"},
	} {
		class := projecttest.Load(t, c.source).Module("m.py").Classes()[0]
		for premises, want := range map[types.Premises]string{types.Trusting{}: c.trusted, doubting{}: c.doubted} {
			if got := (types.Inference{Premises: premises}).Field(class, c.name, types.Later); got.String() != want {
				t.Errorf("under %T, %s is %s, and not %s, in:\n%s", premises, c.name, got, want, c.source)
			}
		}
	}
}

func TestAJoinHoldsBothItsOperands(t *testing.T) {
	all := []*types.Type{types.NeverType, types.NoneType, types.BoolType, types.IntType, types.UnknownType}
	for _, part := range slices.Clone(all) {
		all = append(all, types.Of(types.List, part), types.Of(types.Tuple, part),
			types.Of(types.FixedTuple, part, part))
	}
	for _, a := range all {
		for _, b := range all {
			joined := types.Join(a, b)
			if !a.Within(joined) || !b.Within(joined) || !joined.Equal(types.Join(b, a)) {
				t.Errorf("%s and %s join to %s", a, b, joined)
			}
		}
	}
}

func TestAnAnnotationSurvivesTheWayToATypeAndBack(t *testing.T) {
	for _, text := range []string{"int | None", "dict[str, list[bytes]]", "tuple[int, ...]", "bytearray", "C | None"} {
		m := projecttest.Load(t, "class C: pass\ndef f(x: "+text+"): pass").Module("m.py")
		declared := m.Annotation(m.Callable("f").Node.Params()[0].Annotation)
		if got := (types.Inference{Premises: types.Trusting{}}).Annotated(declared).Annotation(); got.String() != text {
			t.Errorf("%s came back as %s", text, got)
		}
	}
}
