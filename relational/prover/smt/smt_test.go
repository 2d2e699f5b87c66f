package smt

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"asbefore/encode/ir"
	"asbefore/encode/ir/library"
	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/relational/product"
	"asbefore/relational/prover/backend"
)

var (
	world = term.Var("world", term.WorldSort)
	n     = term.Var("n", term.IntSort)
	i     = term.Var("i", term.IntSort)
	zero  = term.Int(0)
	one   = term.Int(1)
)

// machine returns one whose entry and loops are yet to be given their steps.
func machine(prefix string, loops ...*ir.Point) *ir.Machine {
	m := &ir.Machine{Func: &ir.Func{Inputs: []*term.Term{world, n}}, Points: append([]*ir.Point{{}}, loops...)}
	for range 2 {
		vars := []*term.Term{term.Var(prefix+"world", term.WorldSort), term.Var(prefix+"value", term.ValSort)}
		m.Points = append(m.Points, &ir.Point{Vars: vars})
	}
	for index, point := range m.Points {
		point.Index = index
	}
	return m
}

func ending(to *ir.Point, value *term.Term) ir.Edge {
	return ir.Edge{To: to, Args: []*term.Term{world, term.Box(term.TagInt, value)}}
}

// step has a point take its first edge where a test holds, and else its last.
func step(from *ir.Point, test *term.Term, edges ...ir.Edge) {
	from.Assumed, from.Edges = term.True, edges
	from.Next = term.Ite(test, term.Int(int64(edges[0].To.Index)), term.Int(int64(edges[len(edges)-1].To.Index)))
}

// countdown is the proof that returning 0 is the same as counting i down from max(n, 0), and returning that.
func countdown() *product.Product {
	old, next := machine("o"), machine("n", &ir.Point{Vars: []*term.Term{i}})
	done, loop, exit := old.Points[1], next.Points[1], next.Points[2]
	step(old.Entry(), term.True, ending(done, zero))
	step(next.Entry(), term.True, ir.Edge{To: loop, Args: []*term.Term{term.Ite(term.Lt(n, zero), zero, n)}})
	step(loop, term.Lt(zero, i), ir.Edge{To: loop, Args: []*term.Term{term.Sub(i, one)}}, ending(exit, i))
	waiting := &product.Node{Old: done, New: loop, Measure: []*term.Term{i}}
	waiting.Invariant = []*term.Term{
		term.Le(zero, i), term.Eq(done.Vars[0], world), term.Eq(done.Vars[1], term.Box(term.TagInt, zero)),
	}
	waiting.Move = &product.Move{New: true, Branches: []*product.Branch{
		{Old: done, New: loop, Node: waiting},
		{Old: done, New: exit},
	}}
	entry := &product.Node{Old: old.Entry(), New: next.Entry(), Measure: []*term.Term{zero}}
	entry.Move = &product.Move{Old: true, New: true, Branches: []*product.Branch{{Old: done, New: loop, Node: waiting}}}
	return &product.Product{Old: old, New: next, Nodes: []*product.Node{entry, waiting}}
}

// straight is the claim that returning one int is the same as returning another.
func straight(a, b *term.Term) *product.Product {
	old, next := machine("o"), machine("n")
	step(old.Entry(), term.True, ending(old.Points[1], a))
	step(next.Entry(), term.True, ending(next.Points[1], b))
	move := &product.Move{Old: true, New: true, Branches: []*product.Branch{{Old: old.Points[1], New: next.Points[1]}}}
	entries := &product.Node{Old: old.Entry(), New: next.Entry(), Move: move}
	return &product.Product{Old: old, New: next, Nodes: []*product.Node{entries}}
}

// unfolded claims that f(n) is 0 for an n below 0, or one more than f(inner).
func unfolded(inner func(k *term.Term) *term.Term) *product.Product {
	k := term.Var("k", term.IntSort)
	f := &term.Function{
		Name: "Spec_0123456789ab", Params: []*term.Term{k}, Sort: term.IntSort, Generated: true, Decreases: k,
	}
	f.Body = term.Ite(term.Lt(k, zero), zero, term.Add(term.Call(f, inner(k)), one))
	p := straight(term.Call(f, n), term.Subst{k: n}.Apply(f.Body))
	p.Nodes[0].Unfolded = []*term.Term{term.Call(f, n)}
	return p
}

func with(p *product.Product, edit func(p *product.Product, last *product.Node)) *product.Product {
	edit(p, p.Nodes[len(p.Nodes)-1])
	return p
}

func checkOne(t *testing.T, b *Backend, p *product.Product, limits backend.Limits) (backend.Outcome, error) {
	t.Helper()
	outcomes, err := b.Check(t.Context(), []backend.Goal{{Title: "m.py::f", Product: p}}, limits)
	return outcomes[0], err
}

func TestNothingThatTheSearchSaysIsTakenOnTrust(t *testing.T) {
	type edit = func(*product.Product, *product.Node)
	forged := func(change edit) *product.Product { return with(countdown(), change) }
	square := term.Mul(n, n)
	oneIfNegative := term.Ite(term.Lt(square, zero), one, zero)
	sidecar := &term.Function{Name: "Sorted", Params: []*term.Term{n}, Sort: term.BoolSort, Sidecar: true}
	oneIfSorted := term.Ite(term.Call(sidecar, n), one, zero)
	b := find(t)
	for name, c := range map[string]struct {
		product *product.Product
		fails   string
	}{
		"a loop":      {countdown(), ""},
		"a recursion": {unfolded(func(k *term.Term) *term.Term { return term.Sub(k, one) }), ""},
		"a lemma": {with(straight(oneIfNegative, zero), func(_ *product.Product, last *product.Node) {
			last.Lemmas = []*library.Entry{library.Named("MulUnits")}
		}), ""},
		"another value": {straight(n, term.Ite(term.Eq(n, term.Int(1000)), zero, n)), "the versions agree"},
		"another world": {forged(func(p *product.Product, _ *product.Node) {
			p.New.Points[1].Edges[1].Args[0] = term.Effect(pyop.Parse("a0()"), world)
		}), "the versions agree"},
		"a raise for a return": {with(straight(n, n), func(p *product.Product, last *product.Node) {
			step(p.New.Entry(), term.True, ending(p.New.Raise(), n))
			last.Move.Branches[0].New = p.New.Raise()
		}), "a return never meets a raise"},
		"a false start": {forged(func(p *product.Product, _ *product.Node) {
			p.Nodes[0].Invariant = []*term.Term{term.Lt(n, zero)}
		}), "its first node has an invariant"},
		"a false invariant": {forged(func(_ *product.Product, last *product.Node) {
			last.Invariant[0] = term.Eq(i, zero)
		}), "the invariant holds"},
		"a weak invariant": {forged(func(_ *product.Product, last *product.Node) {
			last.Invariant = last.Invariant[1:]
		}), "the versions agree"},
		"a way left out": {forged(func(_ *product.Product, last *product.Node) {
			last.Move.Branches = last.Move.Branches[:1]
		}), "not listed"},
		"a rising measure": {forged(func(_ *product.Product, last *product.Node) {
			last.Measure[0] = term.Neg(i)
		}), "the measure is smaller"},
		"a measure with no floor": {forged(func(_ *product.Product, last *product.Node) {
			last.Measure[0] = term.Sub(i, n)
		}), "the measure is smaller"},
		"no measure": {forged(func(p *product.Product, last *product.Node) {
			p.Nodes[0].Measure, last.Measure = nil, nil
		}), "the measure is smaller"},
		"no step": {with(straight(zero, one), func(_ *product.Product, last *product.Node) {
			last.Move = &product.Move{Branches: []*product.Branch{{Old: last.Old, New: last.New, Node: last}}}
		}), "the measure is smaller"},
		"false arithmetic": {with(straight(n, zero), func(_ *product.Product, last *product.Node) {
			last.Arithmetic = []*term.Term{term.Eq(n, zero)}
		}), "a fact of quotients"},
		"a hint": {with(straight(n, zero), func(_ *product.Product, last *product.Node) {
			last.Hints = []*term.Term{term.Eq(n, zero)}
		}), "the versions agree"},
		"an endless recursion": {unfolded(func(k *term.Term) *term.Term { return k }), "terminates"},
		"a false lemma": {with(straight(square, n), func(_ *product.Product, last *product.Node) {
			k := term.Var("any_k", term.IntSort)
			last.Lemmas = []*library.Entry{{
				Name: "Liar", Params: []*term.Term{k},
				Facts: []*term.Term{term.Eq(term.Mul(k, k), k)}, FactsText: []string{"k * k == k"},
			}}
		}), "Liar: k * k == k"},
		"a sidecar's lemma": {with(straight(oneIfSorted, one), func(p *product.Product, last *product.Node) {
			p.Sidecars = map[string]product.Sidecar{"dfy": {
				Path: "m.proofs.dfy",
				Text: "predicate Sorted(n: int) { true }\nlemma All(n: int) ensures Sorted(n) { }",
			}}
			last.Uses = []product.Use{{Lemma: "All", When: term.True, Args: []*term.Term{term.Box(term.TagInt, n)}}}
		}), "the versions agree"},
		"two worlds of one name": {forged(func(p *product.Product, last *product.Node) {
			p.New.Entry().Edges[0].Args[0], p.New.Points[1].Edges[1].Args[1] = zero, term.None
			a, b := term.Instant("a"), term.Instant("b")
			either := term.Ite(term.Eq(i, zero), a, term.Effect(pyop.Parse("a0()"), world))
			last.Invariant = []*term.Term{term.Eq(i, zero), term.Not(term.Eq(either, b))}
		}), "printed alike"},
		"an edge without arguments": {forged(func(p *product.Product, _ *product.Node) {
			p.New.Entry().Edges[0].Args = nil
		}), "does not fit the variables"},
		"an edge with an argument too many": {forged(func(p *product.Product, _ *product.Node) {
			edge := &p.Old.Entry().Edges[0] // a spare one would be taken for the new machine's i
			edge.Args = append(edge.Args, zero)
			p.New.Entry().Edges[0].Args[0] = term.Int(-1)
		}), "does not fit the variables"},
		"a stray variable": {with(straight(n, n), func(_ *product.Product, last *product.Node) {
			last.Hints = []*term.Term{term.Eq(i, zero)}
		}), "not in scope"},
	} {
		got, err := checkOne(t, b, c.product, backend.Limits{PerGoal: time.Minute})
		isAsWanted := got.Proved == (c.fails == "") && strings.Contains(got.Why, c.fails)
		if err != nil || !isAsWanted || got.Proved && len(got.Provers) != 2 {
			t.Errorf("%s: got %+v, %v; want a failure of %q", name, got, err, c.fails)
		}
	}
}

func TestATitleStaysInItsComment(t *testing.T) {
	for _, title := range []string{"f\n(assert false)", "f\r(assert false)", "f\u2028(assert false)"} {
		text := find(t).Print(backend.Goal{Title: title, Product: straight(n, zero)}).Files[productFile]
		if !regexp.MustCompile(`(?m)^; f\\\w+\(assert false\)$`).MatchString(text) {
			t.Errorf("%q is not quoted in:\n%s", title, text)
		}
	}
}

// faked returns the back end with a shell command in place of one solver.
func faked(t *testing.T, which kind, command string, both bool) *Backend {
	t.Helper()
	path := filepath.Join(t.TempDir(), which.name)
	text := fmt.Sprintf("#!/bin/sh\n[ \"$1\" = --version ] && echo %s version 9.9 && exit\n%s\n", which.title, command)
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		t.Fatal(err)
	}
	options := Options{Z3: path, Both: both}
	if which.name == cvc5.name {
		options.Z3, options.CVC5 = "", path
	}
	b, err := Find(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestASolverThatFailsGivesNoProof(t *testing.T) {
	const agrees = "echo unsat; echo unsat; "
	for command, want := range map[string]string{
		"echo unknown":                "within its budget",
		"echo unsat":                  "answered only 1 of 2",
		"echo unsat; kill -9 $$":      "stopped (signal: killed)",
		agrees + "exit 1":             "stopped (exit status 1)",
		agrees + "echo unsat":         `says "unsat"`,
		"echo '(error x)'; " + agrees: `says "(error x)"`,
		agrees + "exec sleep 60":      "did not finish within 1s",
	} {
		limits := backend.Limits{PerGoal: time.Minute}
		if strings.Contains(command, "sleep") {
			limits.PerGoal = time.Second
		}
		for _, which := range []kind{z3, cvc5} {
			got, err := checkOne(t, faked(t, which, command, true), straight(n, n), limits)
			shouldTimeOut := limits.PerGoal == time.Second
			if err != nil || got.Proved || !strings.Contains(got.Why, want) || got.TimedOut != shouldTimeOut {
				t.Errorf("%s as %s: got %+v, %v", command, which.name, got, err)
			}
		}
	}
	got, err := checkOne(t, faked(t, cvc5, "echo unknown", false), straight(n, n), backend.Limits{PerGoal: time.Minute})
	if err != nil || !got.Proved || len(got.Provers) != 1 || got.Provers[0].Name != "z3" {
		t.Errorf("unless both are demanded, Z3 should prove it alone: got %+v, %v", got, err)
	}
}

func TestTheBudgetIsACountOfResources(t *testing.T) {
	b := find(t)
	b.z3.options = regexp.MustCompile(`rlimit=\d+`).ReplaceAllString(b.z3.options, "rlimit=30")
	got, err := checkOne(t, b, countdown(), backend.Limits{PerGoal: time.Minute})
	if err != nil || got.Proved || got.TimedOut || !strings.Contains(got.Why, "within its budget") {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestADisagreementIsAnErrorWithItsQuerySaved(t *testing.T) {
	for _, liar := range []kind{z3, cvc5} {
		out := t.TempDir()
		lying := faked(t, liar, "echo unsat; echo unsat", false)
		got, err := checkOne(t, lying, straight(n, zero), backend.Limits{PerGoal: time.Minute, Out: out})
		saved, _ := filepath.Glob(filepath.Join(out, "*.smt2"))
		if got.Proved || err == nil || len(saved) != 1 ||
			!strings.Contains(err.Error(), "internal error") ||
			!strings.Contains(err.Error(), "obligation 2 of "+saved[0]) {
			t.Fatalf("with a lying %s: got %+v, %v, and the files %q", liar.name, got, err, saved)
		}
		text, _ := os.ReadFile(saved[0])
		if !strings.Contains(string(text), "Obligation 2: from the entries, the versions agree") ||
			!strings.Contains(string(text), `then "sat"`) {
			t.Errorf("the saved file is:\n%s", text)
		}
	}
}
