package snippet

import "testing"

func TestAnOperationIsEnclosedBeforeItsAttribute(t *testing.T) {
	a, b := New(Str, "a) b"), New(Str, "'")
	for want, receiver := range map[string]*Node{
		`('a) b' + "'").upper()`: Source("$ + $", a, b),
		`'a) b'[1 + 1].upper()`:  Source("$[1 + 1]", a),
	} {
		c := NewCase(nil, New(Call, "", Source("$.upper", receiver)), true)
		if got := (&Scope{}).Print(c, func(string) bool { return false }).Value; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestNamesFromOneModuleShareAnImport(t *testing.T) {
	call := New(Call, "", New(Name, "datetime:timezone"), New(Name, "os:"), New(Name, "datetime:timedelta"))
	p := (&Scope{}).Print(NewCase(nil, call, true), func(string) bool { return false })
	if got := p.Text(p.Value); got != "from datetime import timezone, timedelta\nimport os\ntimezone(os, timedelta)" {
		t.Error(got)
	}
}
