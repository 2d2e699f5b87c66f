package witness

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
)

var allCosts = flag.Bool("all-costs", false, "count every function of growth.txtar, and not only a few")

var fewCosts = []string{"from_linear_to_quadratic_lookup", "three_passes_for_one", "a_search_that_stops_early"}

func TestOnlyAHigherOrderOfStepsGetsACaveat(t *testing.T) {
	text, err := os.ReadFile("testdata/growth.txtar")
	if err != nil {
		t.Fatal(err)
	}
	_, module, _ := strings.Cut(string(text), "-- m.py --\n")
	searcher := searchFor(t, module, "_rank").searcher
	searcher.options.Callables = mostKept // the least budget is enough
	old, next := searcher.options.Old.Module("m.py"), searcher.options.New.Module("m.py")
	for _, callable := range old.Callables()[1:] {
		if callable.Private() || !*allCosts && !slices.Contains(fewCosts, callable.Name) {
			continue
		}
		s := searcher.For(callable, next.Callable(callable.Name))
		out := s.Initial(t.Context())
		got := "no caveat"
		if g := out.Growth; g != nil {
			got = "from_" + g.Old.Order + "_to_" + strings.Fields(g.New.Order)[0]
			t.Logf("%s\n%v: %v, now %v", g.Code, g.Sizes, g.Old.Counts, g.New.Counts)
		}
		wanted := strings.HasPrefix(callable.Name, "from_")
		if wanted != (out.Growth != nil) || wanted && !strings.HasPrefix(callable.Name, got) {
			t.Errorf("%s got %s: %+v", callable.Name, got, out)
		}
		if g := out.Growth; g != nil && callable.Node.Scope.Generator && !strings.Contains(g.Code, "\nlist(") {
			t.Errorf("this takes no step when it is pasted:\n%s", g.Code)
		}
		if len(out.Witnesses) > 0 && !wanted || out.Crash != "" || !s.mayGrow() {
			t.Errorf("%s was not counted: %+v", callable.Name, out)
		}
	}
}

func TestAnEditThatCannotChangeTheOrderIsNotCounted(t *testing.T) {
	const text = "def f(xs: list[int], cap: int):\n-    return [x for x in xs\n-        if x < cap]\n" +
		"+    return [x for x in xs\n+        if cap > x]\n"
	s := searchFor(t, text, "f")
	if out := s.Initial(t.Context()); out.Agreed == 0 || s.mayGrow() {
		t.Errorf("it was counted, or never ran: %+v", out)
	}
}
