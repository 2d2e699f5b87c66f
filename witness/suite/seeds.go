package suite

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"asbefore/internal/python/pyast"
	"asbefore/internal/result"
)

// This file makes the first variants of a test: the test without its assertions, and its slices.

// variant is a def that runs in place of a test's own.
type variant struct {
	test    *test
	source  string
	parent  *variant // nil for a test that is not mutated
	seconds float64
	ran     []int
	// shows holds the sorts of difference that it has, and parts says that the versions take other paths in it.
	shows map[string]bool
	parts bool
	picks int
	swept bool

	program *program // once it is parsed
	domain  *int     // that of its unmutated ancestor, once it is known
}

func (v *variant) item(mode string) item { return v.with(v.source, mode) }

// with returns a run of other source in the variant's place.
func (v *variant) with(source, mode string) item {
	return item{Test: v.test.name, Source: source, Mode: mode, Seconds: min(0.4+20*v.seconds, testLimit)}
}

func (v *variant) root() *variant {
	for v.parent != nil {
		v = v.parent
	}
	return v
}

func (s *Suite) programOf(v *variant) *program {
	if v.program == nil {
		v.program = s.parse(v.source)
	}
	return v.program
}

// nextTests takes from an edit's queue the tests that are most unlike those observed so far.
func (s *Suite) nextTests(e *Edit, count int) (tests []*test) {
	e.waiting = slices.DeleteFunc(e.waiting, func(one *test) bool { return one.opened })
	for range min(count, len(e.waiting)) {
		sample := e.waiting[:min(len(e.waiting), 2000)]
		weights := make([]float64, len(sample))
		for i, one := range sample {
			weights[i] = s.promise(e, one)
		}
		best := slices.Index(weights, slices.Max(weights))
		one := sample[best]
		tests, e.waiting = append(tests, one), slices.Delete(e.waiting, best, best+1)
		for _, key := range likenesses(e, one) {
			s.tried[key]++
		}
	}
	return tests
}

func likenesses(e *Edit, one *test) []string {
	return []string{e.id() + one.function(), e.id() + one.file(), fmt.Sprint(e.id(), one.first.Path)}
}

// promise favours a test that runs changed code and is quick, unless others like it have been observed.
func (s *Suite) promise(e *Edit, one *test) float64 {
	weight := 0.02
	for _, number := range one.first.Ran {
		if s.probes.byNumber[number].edit == e && isChanged(number) {
			weight = max(weight, 1) + 0.1
		} else if s.probes.byNumber[number].edit == e {
			weight = max(weight, 0.2)
		}
	}
	if one.first.Status != passed || one.tree.tests == newSide && e.Name != result.ModuleEdit {
		weight *= 1.5
	}
	for i, key := range likenesses(e, one) {
		weight /= 1 + float64(s.tried[key])*[]float64{1, 0.05, 0.3}[i]
	}
	return weight / (one.first.Seconds + 0.02)
}

func (s *Suite) formsOf(ctx context.Context, one *test) ([]string, error) {
	if one.forms == nil {
		t := one.tree
		if found, err := t.collect(ctx, t.tests, one.file()); err != nil || !slices.Contains(found.Tests, one.name) {
			return nil, err
		}
		r, err := t.ask(ctx, t.tests, map[string]any{"do": "forms", "test": one.name})
		if err != nil {
			return nil, err
		}
		one.forms = r.Forms
	}
	return one.forms, nil
}

// openTest observes a test in the fullest form that works, and adds its slices to the corpus.
func (s *Suite) openTest(ctx context.Context, one *test) error {
	one.opened = true
	forms, err := s.formsOf(ctx, one)
	if err != nil || len(forms) == 0 || s.sources[one.file()+forms[0]] && !one.failing {
		return err
	}
	s.sources[one.file()+forms[0]] = true
	// Stand-ins for the project's own parts hold only for the code that they were written for.
	if one.first.Status != passed && !one.failing && standsIn(forms[len(forms)-1]) {
		return nil
	}
	var items []item
	for _, form := range forms {
		items = append(items, item{Test: one.name, Source: form, Mode: observing, Seconds: testLimit})
	}
	if one.first.Status == hung {
		items = items[len(items)-1:]
	}
	pairs, err := one.tree.compare(ctx, 0, items...)
	if err != nil {
		return err
	}
	fewest := slices.MinFunc(pairs, func(a, b pair) int {
		return trouble(a[one.tree.tests]) - trouble(b[one.tree.tests])
	})
	whole := &variant{test: one, source: items[slices.Index(pairs, fewest)].Source, seconds: fewest[oldSide].Seconds}
	if s.programOf(whole) == nil {
		return nil
	}
	s.donors.add(whole)
	var variants []*variant
	for _, source := range whole.program.slices(fewest) {
		variants = append(variants, &variant{test: one, source: source, seconds: whole.seconds})
	}
	if err := s.try(ctx, 0, variants); err != nil {
		return err
	}
	isCovered := slices.ContainsFunc(variants, func(v *variant) bool { return slices.ContainsFunc(v.ran, isChanged) })
	return s.judge(ctx, whole, fewest, !isCovered)
}

func standsIn(source string) bool {
	return strings.Contains(source, "patch") || strings.Contains(source, "mock")
}

// trouble counts the statements of a form that raised.
func trouble(a *answer) (count int) {
	if a.Status != passed || len(a.Observations) == 0 {
		return 1000
	}
	for _, o := range a.Observations {
		if o.Outcome.Raises != "" {
			count++
		}
	}
	return count
}

const (
	leastToSlice = 7 // statements
	mostSlices   = 12
	mostAfter    = 3 // statements after the one that a slice is about
)

// slices returns short defs, each of a statement that ran changed code, what it needs, and what then uses its result.
func (p *program) slices(run pair) (sources []string) {
	body := p.def.Body()
	if len(body) < leastToSlice {
		return nil
	}
	changed := map[string][]int{}
	for _, a := range run {
		var since []int
		for _, o := range a.Observations {
			if since = append(since, o.Changed...); o.Kind == ofStatement {
				changed[o.Place], since = append(changed[o.Place], since...), nil
			}
		}
	}
	alike, ranks := map[string]int{}, map[string]int{}
	for i, statement := range body {
		if ran := slices.Compact(slices.Sorted(slices.Values(changed[place(statement)]))); len(ran) > 0 {
			source := p.withBody(p.lines(p.slice(i)...))
			ranks[source] = alike[fmt.Sprint(ran)]
			alike[fmt.Sprint(ran)]++
		}
	}
	sources = slices.Sorted(maps.Keys(ranks))
	slices.SortStableFunc(sources, func(a, b string) int { return ranks[a] - ranks[b] })
	return sources[:min(len(sources), mostSlices)]
}

func (p *program) slice(focus int) []*pyast.Node {
	body, variables := p.def.Body(), p.variables()
	own := func(n *pyast.Node) []string {
		return slices.DeleteFunc(sortedKeys(namesIn(n)), func(name string) bool {
			return !slices.Contains(variables, name) && !strings.HasPrefix(name, "self.")
		})
	}
	last, touched := focus, own(body[focus])
	isTouched := func(name string) bool { return slices.Contains(touched, name) }
	for last+1 < len(body) && last < focus+mostAfter && slices.ContainsFunc(own(body[last+1]), isTouched) &&
		(body[last].Is(pyast.Assign) || !body[last+1].Is(pyast.Assign) && !body[focus].Is(pyast.Expr) ||
			isRead(body[last+1])) {
		last++
		touched = append(touched, own(body[last])...)
	}
	kept := slices.Clone(body[focus : last+1])
	for _, statement := range slices.Backward(body[:focus]) {
		names := own(statement)
		assigned := ""
		if statement.Is(pyast.Assign) && len(statement.Targets()) == 1 {
			assigned = statement.FirstTarget().ID()
		}
		if assigned != "" && !isTouched(assigned) || !slices.ContainsFunc(names, isTouched) || isRead(statement) {
			continue
		}
		kept, touched = append([]*pyast.Node{statement}, kept...), append(touched, names...)
		if assigned != "" && !namesIn(statement.Value())[assigned] { // its earlier values do not matter
			touched = slices.DeleteFunc(touched, func(name string) bool { return name == assigned })
		}
	}
	return kept
}

// isRead reports whether a statement only looks at something.
func isRead(n *pyast.Node) bool {
	if !n.Is(pyast.Expr) {
		return false
	}
	return !n.Value().Is(pyast.Call, pyast.Await) || n.Value().Is(pyast.Call) && readers[n.Value().Func().ID()]
}

var readers = pyast.Names("len str repr list tuple sorted set dict type bool int float")
