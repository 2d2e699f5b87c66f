package pipeline

import (
	"reflect"
	"testing"

	"asbefore/cmd/internal/workspace"
	"asbefore/internal/result"
)

var shop = []string{"../../../examples/shop/old", "../../../examples/shop/new"}

func runShop(t *testing.T, options workspace.Options) map[string]result.Result {
	t.Helper()
	options.Args = append(shop[:2:2], options.Args...)
	report, err := Compare(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	byName := map[string]result.Result{}
	for i, r := range report.Results {
		if i > 0 && r.Line < report.Results[i-1].Line {
			t.Errorf("%s is out of order", r.Name)
		}
		byName[r.Name] = r
	}
	return byName
}

func TestTheExample(t *testing.T) {
	got := runShop(t, workspace.Options{Args: []string{"shop.py::share", "shop.py::with_tax"}})
	if r := got["with_tax"]; r.Verdict != result.Proved || r.Proof.By != result.Identical || r.Domain != "cents: int" {
		t.Errorf("with_tax: %+v", r)
	}
	if r := got["share"]; r.Verdict != result.Counterexample || r.Witness.Setup != "from shop import share" || r.NewSource.Line != r.Line {
		t.Errorf("share: %+v", r)
	}
}

func TestTheNumberOfJobsChangesNoVerdict(t *testing.T) {
	verdicts := func(jobs int) map[string]result.Verdict {
		all := map[string]result.Verdict{}
		for name, r := range runShop(t, workspace.Options{Jobs: jobs}) {
			all[name] = r.Verdict
		}
		return all
	}
	if one, many := verdicts(1), verdicts(4); len(one) < 5 || !reflect.DeepEqual(one, many) {
		t.Errorf("one job: %v\nfour: %v", one, many)
	}
}

func TestAWitnessOutranksAProof(t *testing.T) {
	s := plannedSession(t, append(shop[:2:2], "shop.py::shipping", "shop.py::share"))
	if err := s.decide(t.Context()); err != nil {
		t.Fatal(err)
	}
	same, differs := s.byID["shop.py::shipping"], s.byID["shop.py::share"]
	differs.attempt = same.attempt // as a false proof would
	if s.judge(); same.Verdict != result.Proved || differs.Verdict != result.Counterexample || differs.Proof != nil {
		t.Errorf("got %s and %s", same.Verdict, differs.Verdict)
	}
}

// plannedSession returns a session whose tasks have had no jobs yet.
func plannedSession(t *testing.T, args []string) *session {
	t.Helper()
	options := workspace.Options{Args: args, Backends: []string{"smt"}, Unsandboxed: true}
	w, err := workspace.OpenRevisions(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Close)
	s := newSession(t.Context(), w)
	t.Cleanup(s.close)
	if err := s.plan(t.Context()); err != nil {
		t.Fatal(err)
	}
	return s
}
