package pipeline

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"asbefore/cmd/internal/workspace"
	"asbefore/internal/result"
	"asbefore/relational"
	"asbefore/reports"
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
	if r := got["share"]; r.Verdict != result.Counterexample || r.Witness.Setup != "from shop import share" ||
		r.NewSource.Line != r.Line {
		t.Errorf("share: %+v", r)
	}
}

func TestTheNumberOfJobsChangesNoVerdict(t *testing.T) {
	verdicts := func(jobs int) map[string]result.Verdict {
		all := map[string]result.Verdict{}
		for name, r := range runShop(t, workspace.Options{Jobs: jobs, Timeout: 2 * time.Minute}) {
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
	s.judge()
	if same.Verdict != result.Proved || differs.Verdict != result.Counterexample || differs.Proof != nil {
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

func TestAPanicInAJobIsANoteInEveryFormat(t *testing.T) {
	s := plannedSession(t, append(shop[:2:2], "shop.py::shipping"))
	s.NoExec = true
	s.prover = func() (*relational.Prover, error) { panic("no such block") }
	if err := s.decide(t.Context()); err != nil {
		t.Fatal(err)
	}
	report, err := s.conclude(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if got := standings(report); got != "shop.py::shipping:internal-error" {
		t.Errorf("got %s", got)
	}
	report.Results = nil // the note must show even where the task has no result
	for _, format := range reports.Formats {
		var out strings.Builder
		if err := format.Write(&out, report, reports.Style{}); err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(out.String(), "internal error at") || !strings.Contains(out.String(), "no such block") {
			t.Errorf("%s lacks the note:\n%s", format.Name, out.String())
		}
	}
}
