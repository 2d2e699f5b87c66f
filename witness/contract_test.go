package witness

import (
	"strings"
	"testing"

	"asbefore/internal/contract"
	"asbefore/internal/project/projecttest"
)

// searchAgainst prepares the search for a breach by a callable of m.py, with a part of the budget.
func searchAgainst(t *testing.T, text, name string) *Search {
	t.Helper()
	p := projecttest.Load(t, text)
	reader, err := contract.NewReader(p, contract.Options{})
	if err != nil {
		t.Fatal(err)
	}
	c, err := reader.Of(p.Module("m.py").Callable(name))
	if err != nil {
		t.Fatal(err)
	}
	s, err := New(t.Context(), Options{Python: p.Python, Old: p, New: p, Jobs: 1, Callables: 50 * mostAtFullEffort, Unsandboxed: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s.Against(c, reader)
}

func searchThrough(t *testing.T, s *Search) Outcome {
	if out := s.Quick(t.Context()); len(out.Witnesses) > 0 {
		return out
	}
	return s.Deep(t.Context(), nil)
}

func TestEachKindOfBreachGetsAWitness(t *testing.T) {
	eachPair(t, "broken.txtar", func(t *testing.T, text, name, kind string) {
		s := searchAgainst(t, text, name)
		out := searchThrough(t, s)
		t.Logf("%d %v %+v", s.inputs, s.statuses, out)
		if len(out.Witnesses) == 0 || out.Witnesses[0].Kind != kind {
			t.Fatalf("no %s witness: %+v", kind, out)
		}
		if w := out.Witnesses[0]; w.Outcome == "" || len(w.Path) == 0 || w.Violates[0].Kind != kind || w.Violates[0].Line == 0 {
			t.Errorf("the witness lacks a part: %+v", w)
		}
	})
}

func TestWhatBreaksNoContractGetsNoWitness(t *testing.T) {
	eachPair(t, "sound.txtar", func(t *testing.T, text, name, word string) {
		s := searchAgainst(t, text, name)
		out := searchThrough(t, s)
		t.Logf("%d %v %+v", s.inputs, s.statuses, out)
		if len(out.Witnesses) > 0 || !strings.Contains(strings.Join(out.Notes, "\n"), word) || word == "" && out.Agreed == 0 {
			t.Errorf("want no witness, and a note with %q: %+v", word, out)
		}
	})
}
