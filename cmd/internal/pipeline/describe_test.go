package pipeline

import (
	"testing"

	"asbefore/history/edits"
	"asbefore/internal/analysis/project/projecttest"
)

func TestTheSetUpImportsWhatAWitnessReads(t *testing.T) {
	const text = "import abc\nLIMIT = 3\ncount = 0\ndef f(text):\n    global count\n    count += 1\n"
	f := projecttest.Load(t, text).Module("m.py").Callable("f")
	for code, want := range map[string]string{
		`f('abc', "it's count")`: "from m import f",
		`f(f'{LIMIT}')`:          "from m import f, LIMIT",
		"f('')\ncount":           "# In the namespace of m.py:",
	} {
		if got := setup(&edits.Pair{Old: f, New: f}, code); got != want {
			t.Errorf("%s: got %q, want %q", code, got, want)
		}
	}
}

func TestTheSetUpImportsOnlyWhatAStatementCanSpell(t *testing.T) {
	for file, want := range map[string]string{
		"app/initial.py":      "from app.initial import f",
		"app/0001_initial.py": "# In the namespace of app/0001_initial.py:",
		"app/async.py":        "# In the namespace of app/async.py:",
	} {
		f := projecttest.Load(t, "-- app/__init__.py --\n-- "+file+" --\ndef f(): pass\n").Module(file).Callable("f")
		if got := setup(&edits.Pair{Old: f, New: f}, "f()"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
