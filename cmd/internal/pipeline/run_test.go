package pipeline

import (
	"context"
	"errors"
	"reflect"
	"testing"

	"asbefore/internal/result"
)

var shop = []string{"../../../examples/shop/old", "../../../examples/shop/new"}

func runShop(t *testing.T, options Options) map[string]result.Result {
	t.Helper()
	options.Args = append(shop[:2:2], options.Args...)
	report, err := Run(t.Context(), options)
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
	got := runShop(t, Options{Args: []string{"shop.py::share", "shop.py::with_tax"}})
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
		for name, r := range runShop(t, Options{Jobs: jobs}) {
			all[name] = r.Verdict
		}
		return all
	}
	if one, many := verdicts(1), verdicts(4); len(one) < 5 || !reflect.DeepEqual(one, many) {
		t.Errorf("one job: %v\nfour: %v", one, many)
	}
}

func TestAPanicCostsOnlyItsTask(t *testing.T) {
	s := &session{Options: Options{}.withDefaults()}
	tasks := []*task{{}, {}}
	err := s.each(t.Context(), "stage", tasks, func(_ context.Context, current *task) error {
		if current.Verdict = result.Proved; current == tasks[0] {
			panic("broken invariant")
		}
		return nil
	})
	if err != nil || tasks[0].Verdict != result.Unsupported || tasks[1].Verdict != result.Proved {
		t.Errorf("got %v, %s and %s", err, tasks[0].Verdict, tasks[1].Verdict)
	}
}

func TestStagesShareOneTimeLimit(t *testing.T) {
	s := &session{Options: Options{}.withDefaults()}
	err := s.each(t.Context(), "stage", []*task{{spent: DefaultTimeout}}, func(ctx context.Context, _ *task) error { return ctx.Err() })
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestAWitnessOutranksAProofThatIsUnderWay(t *testing.T) {
	s, err := open(t.Context(), Options{Args: append(shop[:2:2], "shop.py::shipping", "shop.py::share"), Backends: []string{"smt"}, Unsandboxed: true})
	if err != nil {
		t.Fatal(err)
	}
	defer s.close()
	tasks := s.tasks()
	same, differs := tasks[0], tasks[1]
	aim := func(_ context.Context, t *task) error { t.search = s.searcher.For(t.pair.Old, t.pair.New); return nil }
	if err := errors.Join(s.search(t.Context(), "", tasks, aim), s.each(t.Context(), "", tasks[:1], s.prepare)); err != nil {
		t.Fatal(err)
	}
	differs.attempt = same.attempt // as a false proof would
	if err := s.prove(t.Context(), tasks[:1]); err != nil || same.Verdict != result.Proved {
		t.Fatalf("alone: %s, %v", same.Verdict, err)
	}
	if err := s.prove(t.Context(), tasks); err != nil || differs.Verdict != result.Counterexample || differs.Proof != nil {
		t.Errorf("beside a witness: %s, %v", differs.Verdict, err)
	}
}

func TestWorkThatIgnoresItsContextIsLeftBehind(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := interruptible(ctx, func() (any, error) { cancel(); <-t.Context().Done(); return nil, nil })
	if !errors.Is(err, errOverstayed) {
		t.Errorf("got %v", err)
	}
}
