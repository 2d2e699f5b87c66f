package config

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"asbefore/internal/result"
	"asbefore/internal/tomlplace"
)

const usual = `# Our project.
[project]
name = "shop"   # not ours to check

[tool.asbefore]
include = ["src"]
ignore = [
	"src/*/_vendor",  # theirs
]
timeout = "30s"
jobs = 1_0
fail-on = "counterexample"

[[tool.asbefore.allow]]
name = "src/größe.py::f"
reason = 'meant'  # see the changelog
old = "a"
new = "b"

[tool.ruff]
timeot = 3`

func parse(t *testing.T, text string) Settings {
	t.Helper()
	settings, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return settings
}

func asSaved(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }

func TestSettingsAreReadHoweverTheyAreSpelt(t *testing.T) {
	want := Settings{
		Include: []Pattern{"src"}, Ignore: []Pattern{"src/*/_vendor"}, Timeout: "30s", Jobs: 10,
		FailOn: "counterexample",
		Allow:  []Allowance{{"src/größe.py::f", "meant", "a", "b"}},
	}
	const inline = `tool.asbefore = { include = ["src"], ignore = ["src/*/_vendor"], timeout = "30s",` +
		` jobs = 0xa, "fail-on" = "counterexample",` +
		` allow = [{ name = "src/größe.py::f", reason = "meant", old = "a", new = "b" }] }`
	for _, text := range []string{usual, asSaved(usual), inline} {
		if got := parse(t, text); !reflect.DeepEqual(got, want) || got.Timeout.Value() != 30*time.Second {
			t.Errorf("got %+v from:\n%s", got, text)
		}
	}
	if got := parse(t, "[project\nname = 'broken, and nothing to do with us'"); !reflect.DeepEqual(got, Settings{}) {
		t.Errorf("got %+v", got)
	}
}

// TOML's keys have case, so these are other tools' tables, whose values nothing here has checked.
func TestATableInAnotherCaseGivesNoSettings(t *testing.T) {
	for _, header := range []string{"[tool.Asbefore]", "[Tool.asbefore]"} {
		if got := parse(t, "# asbefore\n"+header+"\njobs = -1\nfail-on = 'sometimes'"); !reflect.DeepEqual(got,
			Settings{}) {
			t.Errorf("%s gives %+v", header, got)
		}
	}
}

func TestAMistakeNamesItsLineAndItsRemedy(t *testing.T) {
	for _, c := range [][3]string{
		{"fail-on", "fail_on", `line 12: there is no setting "fail_on"; did you mean "fail-on"?`},
		{"include", "Include", `line 6: there is no setting "Include"; did you mean "include"?`},
		{"jobs", "dafny", `line 11: there is no setting "dafny"; the settings are include, `},
		{"asbefore.allow", "asbefore.alow", `line 14: there is no setting "alow"; did you mean "allow"?`},
		{"[[tool.asbefore.allow]]", "[tool.asbefore.allow]", "line 14: allow has the wrong value"},
		{"reason", "reasn", `line 16: an allowance has no key "reasn"; did you mean "reason"?`},
		{"old = \"a\"\n", "", "line 14: this allowance lacks a key"},
		{"'meant'", "' '", "line 16: allow.reason has the wrong value"},
		{`"30s"`, "30", `line 10: timeout has the wrong value; it takes a time above zero, such as "30s"`},
		{"1_0", "0", "line 11: jobs has the wrong value"},
		{`["src"]`, `"src"`, "line 6: include has the wrong value; it takes a list"},
		{`["src"]`, `["src/[a"]`, "line 6: include has the wrong value"},
		{`["src"]`, `[{ path = "src" }]`, "line 6: include has the wrong value"},
		{`"counterexample"`, `"always"`, `line 12: fail-on has the wrong value; it takes one of "unproved", `},
		{`"30s"`, `"30s`, "line 10: "},
	} {
		text := strings.Replace(usual, c[0], c[1], 1)
		for _, text := range []string{text, asSaved(text)} {
			if _, err := Parse([]byte(text)); err == nil || !strings.HasPrefix(err.Error(), c[2]) {
				t.Errorf("with %s for %s: %v", c[1], c[0], err)
			}
		}
	}
}

func TestUTF16IsRefused(t *testing.T) {
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		for _, mark := range []unicode.BOMPolicy{unicode.UseBOM, unicode.IgnoreBOM} {
			encoder := unicode.UTF16(order, mark).NewEncoder()
			settings, _ := encoder.Bytes([]byte(usual))
			none, _ := encoder.Bytes([]byte("[project]\n"))
			_, unread := Parse(settings)
			_, unwritten := Record(none, Allowance{"a.py::f", "meant", "a", "b"})
			if !errors.Is(unread, tomlplace.ErrEncoding) || !errors.Is(unwritten, tomlplace.ErrEncoding) {
				t.Errorf("%.8q: %v, and %v", settings, unread, unwritten)
			}
		}
	}
}

func TestRecordingChangesNoOtherByte(t *testing.T) {
	const reason, quoted = "a \"b\" \\ \n]\x1b é", `"a \"b\" \\ \U0000000A]\U0000001B é"`
	added := "[[tool.asbefore.allow]]\nname = \"m.py::g\"\nreason = " + quoted + "\nold = \"c\"\nnew = \"d\"\n"
	renewed := strings.NewReplacer("'meant'", quoted, `old = "a"`, `old = "c"`, `new = "b"`, `new = "d"`).Replace(usual)
	for _, c := range [][3]string{
		{"", "m.py::g", added},
		{usual, "m.py::g", usual + "\n\n" + added},
		{usual + "\n", "m.py::g", usual + "\n\n" + added},
		{asSaved(usual), "m.py::g", asSaved(usual + "\n\n" + added)},
		{usual, "src/größe.py::f", renewed},
		{asSaved(usual), "src/größe.py::f", asSaved(renewed)},
		{usual + "\n" + strings.Replace(added, `"c"`, `"x"`, 1), "m.py::g", usual + "\n" + added},
	} {
		if got, err := Record([]byte(c[0]), Allowance{c[1], reason, "c", "d"}); string(got) != c[2] {
			t.Errorf("got %v and:\n%s\nwant:\n%s", err, got, c[2])
		}
	}
	for _, text := range []string{"[tool.asbefore]\nallow = []\n", "[project\n"} {
		if got, err := Record([]byte(text), Allowance{"m.py::g", "r", "c", "d"}); err == nil {
			t.Errorf("got:\n%s", got)
		}
	}
}

func TestPatterns(t *testing.T) {
	for pattern, want := range map[Pattern]bool{
		".": true, "src": true, "./src/": true, "src/shop/cart.py": true, "**/cart.py": true, "src/*": true,
		"**::Cart": true, "src::Cart.t*": true,
		"sr": false, "shop": false, "*.py": false, "src::Car": false, "src::total": false,
		"src/shop/cart.py::Cart.total.setter": false,
	} {
		if pattern.Matches("src/shop/cart.py", "Cart.total") != want {
			t.Errorf("%s should give %t", pattern, want)
		}
	}
}

func TestAlteredSettings(t *testing.T) {
	old := parse(t, usual)
	if got := Altered(old, parse(t, asSaved(strings.Replace(usual, "1_0", "10 # ten", 1)))); got != nil {
		t.Errorf("got %+v", got)
	}
	got := Altered(old,
		parse(t, strings.NewReplacer(`timeout = "30s"`, `assume = ["False"]`, `new = "b"`, `new = "c"`).Replace(usual)))
	want := []result.Setting{
		{Key: "assume", New: `["False"]`}, {Key: "timeout", Old: `"30s"`},
		{Key: "allow src/größe.py::f", Old: `{ reason = "meant", old = "a", new = "b" }`,
			New: `{ reason = "meant", old = "a", new = "c" }`},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}
