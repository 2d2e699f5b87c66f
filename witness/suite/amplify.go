package suite

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
	"asbefore/witness/inputs"
	"asbefore/witness/snippet"
)

// This file shares time among the edits, and keeps the variants that are worth changing further.

const (
	testsAtOnce     = 3
	parentsAtOnce   = 4
	trialsAtOnce    = 12 // of each parent
	batchTime       = 400 * time.Millisecond
	mostStale       = 2500 // trials that show nothing new, after which an edit is left alone
	mostHinted      = 12   // variants of one edit
	mostCorpus      = 600
	afterAFinding   = 4 // an edit that has one gets this part of the time that the others do
	mostFollowUps   = 2 // of one sort of difference
	mostOfAttribute = 6 // follow-ups of one attribute, that the tests show as they are
	mostUnsteady    = 5 // tests of one file, with one sort of difference
)

// Observe compares a few of the tests that reach each edit, for up to some time, and carves their calls.
func (s *Suite) Observe(ctx context.Context, limit time.Duration) {
	end := time.Now().Add(limit)
	for _, e := range s.Edits {
		if time.Now().After(end) || e.Wanted && !s.isExplained(e) && !s.absorb(ctx, s.observeMore(ctx, e)) {
			return
		}
	}
}

func (s *Suite) observeMore(ctx context.Context, e *Edit) error {
	for _, one := range s.nextTests(e, testsAtOnce) {
		if err := s.openTest(ctx, one); err != nil {
			return err
		}
	}
	if len(e.corpus) == 0 || e.hinted >= mostHinted {
		return nil
	}
	return s.hint(ctx, e, e.corpus[len(e.corpus)-1])
}

// Amplify observes more tests and changes them, until each edit has had its share of time, or all have had the limit.
func (s *Suite) Amplify(ctx context.Context, share, limit time.Duration) {
	used := func(e *Edit) time.Duration {
		if isUpgrade(e) {
			return e.spent / EditsInUpgrades
		} else if e.hasFinding() && len(s.Edits) < manyEdits {
			return e.spent * afterAFinding
		}
		return e.spent
	}
	for end := time.Now().Add(limit); time.Now().Before(end); {
		open := slices.DeleteFunc(slices.Clone(s.Edits), func(e *Edit) bool {
			return !e.Wanted || e.adopted || used(e) > share || s.isExplained(e) ||
				len(e.waiting) == 0 && (len(e.corpus) == 0 || e.stale > mostStale)
		})
		if len(open) == 0 {
			return
		}
		e, started := slices.MinFunc(open, func(a, b *Edit) int { return cmp.Compare(used(a), used(b)) }), time.Now()
		goesOn := s.absorb(ctx, s.observeMore(ctx, e))
		if goesOn && len(e.corpus) > 0 {
			goesOn = s.absorb(ctx, s.sweepMore(ctx, e))
		}
		// Mutation gets as long as those took, and a batch at least.
		for until := time.Now().Add(time.Since(started)); goesOn && len(e.corpus) > 0; {
			if goesOn = s.absorb(ctx, s.mutateMore(ctx, e)); time.Now().After(until) {
				break
			}
		}
		if e.spent += time.Since(started) + time.Millisecond; !goesOn {
			return
		}
	}
}

// IsSettled reports whether an edit of a small change breaks one of the project's own tests. Its author must mend that
// first, so nothing else about it is worth the wait.
func (s *Suite) IsSettled(e *Edit) bool {
	return e.hasFailing() && len(s.Edits) < manyEdits && !isUpgrade(e)
}

// isExplained reports whether an edit is settled, or is one short change with a finding, which is then all that there
// is to find.
func (s *Suite) isExplained(e *Edit) bool {
	const short = 2 // changed statements, of both versions
	return s.IsSettled(e) || e.hasFinding() && len(s.Edits) < manyEdits && !isUpgrade(e) &&
		(len(e.changed) <= short || len(s.Edits) == 1 && e.Versions[oldSide] == nil)
}

// manyEdits is how many make a release, in which a finding is no sign that an edit has no other.
const manyEdits = 6

func (s *Suite) mutateMore(ctx context.Context, e *Edit) error {
	gen, err := s.generator(ctx, e)
	if err != nil {
		return err
	}
	weights := make([]float64, len(e.corpus))
	for i, v := range e.corpus {
		weights[i] = s.energy(e, v)
	}
	var variants []*variant
	for range parentsAtOnce {
		parent := e.corpus[gen.Weighted(len(weights), func(i int) float64 { return weights[i] })]
		if parent.picks++; s.programOf(parent) == nil ||
			len(variants) > 0 && parent.test.tree != variants[0].test.tree {
			continue
		}
		m := s.newMutator(e, parent)
		for range trialsAtOnce {
			variants = append(variants, parent.child(m.mutate()))
		}
	}
	e.stale += parentsAtOnce * trialsAtOnce
	return s.try(ctx, batchTime, variants)
}

func (v *variant) child(source string) *variant {
	return &variant{test: v.test, source: source, parent: v, seconds: v.seconds}
}

// energy favours a variant that is short and quick, that runs a changed statement which few others do, and that is
// close to showing a difference that it lacks.
func (s *Suite) energy(e *Edit, v *variant) float64 {
	weight := 1.0
	for _, number := range v.ran {
		if one := s.probes.byNumber[number]; one.edit == e && isChanged(number) {
			weight = max(weight, 4*math.Sqrt(float64(e.runs+1)/float64(one.runs+1)))
		}
	}
	if len(v.shows) == 0 && v.parts {
		weight *= 2
	}
	if v.parent == nil {
		weight *= 2
	}
	return weight / (v.seconds + 0.003) / float64(2+v.picks) / float64(300+len(v.source))
}

// try runs variants of one tree that have not run yet, for up to some time.
func (s *Suite) try(ctx context.Context, within time.Duration, variants []*variant) error {
	var items []item
	variants = slices.DeleteFunc(slices.Clone(variants), func(v *variant) bool {
		key := "variant " + v.test.file() + v.source
		isKnown := s.sources[key]
		if s.sources[key] = true; !isKnown {
			items = append(items, v.item(observing))
		}
		return isKnown
	})
	if len(items) == 0 {
		return nil
	}
	pairs, err := variants[0].test.tree.compare(ctx, within, items...)
	for i := 0; i < len(pairs) && err == nil; i++ {
		err = s.judge(ctx, variants[i], pairs[i], variants[i].parent == nil)
	}
	return err
}

// judge counts a run, keeps its variant if it did something new or is a seed, and follows up its differences.
func (s *Suite) judge(ctx context.Context, v *variant, run pair, isSeed bool) error {
	if run[oldSide].Status == passed && run[newSide].Status == hung && !run[oldSide].Unfair {
		return s.reportHang(ctx, v, run)
	}
	if !run.ran() {
		return nil
	}
	if v.parent != nil {
		s.summary.Variants++
	}
	found := differences(run)
	v.ran, v.seconds, v.parts = run.probes(), run[oldSide].Seconds, run[oldSide].Path != run[newSide].Path
	v.shows = map[string]bool{}
	for _, d := range found {
		v.shows[d.shape] = true
	}
	s.probes.recordLines(run[newSide].Ran)
	s.probes.countRun(v.ran)
	if len(found) == 0 && !slices.ContainsFunc(run[oldSide].Observations, isIncidental) {
		for _, e := range s.probes.editsIn(v.ran, true) {
			e.Agreed++
		}
	}
	s.keep(v, run, isSeed)
	for _, d := range found {
		// A difference that a mutation brings about is told apart from one that the test had already.
		isInherited := v.parent != nil && v.parent.shows[d.shape]
		key := fmt.Sprint(d.sort, v.parent == nil, isInherited, v.test.failing)
		// One that does not repeat counts against its test, and at length against its file, but not against its sort.
		ofTest, ofFile := "unsteady "+v.test.function()+d.shape, "unsteady "+v.test.file()+d.shape
		isUnsteady := s.tried[ofTest] > 0 || s.tried[ofFile] >= mostUnsteady
		isCommon := (v.parent == nil || isInherited) && d.isOfAttribute() && s.tried[d.shape] >= mostOfAttribute
		isKnown := s.tried[key] >= mostFollowUps || isCommon
		if isKnown || isUnsteady || d.Outcome.Incidental && v.parent != nil {
			continue
		}
		switch steady, err := s.followUp(ctx, v, run, d); {
		case err != nil:
			return err
		case steady:
			s.tried[key]++
			s.tried[d.shape]++
		default:
			s.tried[ofTest]++
			s.tried[ofFile]++
		}
	}
	return nil
}

func isIncidental(o observation) bool { return o.Outcome.Incidental }

// newIn returns the edits in which a run took a step from one probe to another that no run had taken.
func (s *Suite) newIn(run pair) []*Edit {
	var ends []int
	for side, a := range run {
		for _, arc := range a.Arcs {
			if key := arc<<1 | int64(side); !s.arcs[key] {
				s.arcs[key], ends = true, append(ends, statementAt(arc>>arcBits), statementAt(arc))
			}
		}
	}
	return s.probes.editsIn(ends, false)
}

// keep adds a seed to the corpus of each edit that it enters, and another variant where it did something new.
func (s *Suite) keep(v *variant, run pair, isSeed bool) {
	if v.parent != nil && slices.ContainsFunc(run[oldSide].Observations, isIncidental) {
		return
	}
	entered := s.newIn(run)
	if isSeed {
		entered = s.probes.editsIn(v.ran, false)
	} else if len(entered) == 0 {
		return
	}
	for _, e := range v.test.tree.reachedBy(&answer{Ran: v.ran}) {
		isEntered := slices.Contains(entered, e)
		if len(e.corpus) < mostCorpus && (isEntered || v.parent == nil && e.reached < testsAtOnce) {
			e.corpus, e.stale = append(e.corpus, v), 0
		}
	}
}

// hint traces a variant. It carves the calls of the edit, and tries the values that its comparisons ask for.
func (s *Suite) hint(ctx context.Context, e *Edit, v *variant) error {
	if s.sources["hinted "+e.id()+v.source] || s.programOf(v) == nil {
		return nil
	}
	s.sources["hinted "+e.id()+v.source] = true
	e.hinted++
	traced := v.item(observing)
	traced.Trace, traced.Seconds = tracingHints, testLimit
	pairs, err := v.test.tree.compare(ctx, 0, traced)
	if err != nil {
		return err
	}
	if v.parent == nil {
		s.noteCarved(pairs[0][oldSide])
	}
	gen, err := s.generator(ctx, e)
	if err != nil {
		return err
	}
	nodes, literals := v.program.literals()
	var variants []*variant
	for _, changed := range gen.Boundaries(literals, append(pairs[0][newSide].Pairs, pairs[0][oldSide].Pairs...), 30) {
		for i, literal := range changed {
			if literal != literals[i] {
				variants = append(variants,
					v.child(v.program.with(v.program.replace(nodes[i], inputs.Literal(literal)))))
			}
		}
	}
	return s.try(ctx, batchTime, variants)
}

func (s *Suite) noteCarved(a *answer) {
	for _, carved := range a.Carved {
		e := s.probes.byNumber[carved.Entry].edit
		// It may be a reader, or a nested def.
		if e.Versions[oldSide] == nil || s.probes.byNumber[carved.Entry].node[oldSide] != nil {
			continue
		}
		if carved.Snippet != "" && !slices.Contains(e.Carved, carved.Snippet) {
			e.Carved = append(e.Carved, carved.Snippet)
		}
		for name, seen := range carved.Types {
			if !slices.Contains(e.Types[name], seen) {
				e.Types[name] = append(e.Types[name], seen)
			}
		}
	}
}

func (p *program) literals() (nodes []*pyast.Node, values []*snippet.Node) {
	for _, n := range p.expressions {
		if value := inputs.Scalar(n.Literal); value != nil {
			nodes, values = append(nodes, n), append(values, value)
		}
	}
	return nodes, values
}

// generator returns an edit's source of literals, which knows the constants in and around the changed code.
func (s *Suite) generator(ctx context.Context, e *Edit) (*inputs.Generator, error) {
	if e.gen != nil {
		return e.gen, nil
	}
	e.gen = inputs.NewGenerator(1)
	e.gen.SmallNumbers = true
	var texts [sides]map[string]*snippet.Node
	for side := range sides {
		texts[side] = map[string]*snippet.Node{}
		for _, root := range e.code(side) {
			root.Walk(func(n *pyast.Node) bool {
				if value := inputs.Scalar(n.Literal); value != nil && len(value.Text) < mostConstant {
					texts[side][string(value.Kind)+value.Text] = value
				}
				isDocstring := n.Is(pyast.Expr) && n.Value().Is(pyast.Constant)
				return !isDocstring && !n.Is(pyast.Raise) && (e.Versions[side] != nil || !project.IsDef(n))
			})
		}
	}
	var patterns []string
	for side, own := range texts {
		for _, key := range sortedKeys(own) {
			tier := inputs.Own
			if texts[1-side][key] == nil {
				tier = inputs.Changed
			}
			if e.gen.Constant(tier, own[key]); own[key].Is(snippet.Str) && (tier == inputs.Changed || len(own) < 40) {
				patterns = append(patterns, own[key].Text)
			}
		}
	}
	if len(patterns) == 0 {
		return e.gen, nil
	}
	r, err := e.corpus[0].test.tree.ask(ctx, oldSide, map[string]any{"do": "samples", "patterns": patterns})
	if err != nil {
		return nil, err
	}
	for _, sample := range r.Samples {
		e.gen.Constant(inputs.Reached, snippet.New(snippet.Str, sample))
	}
	return e.gen, nil
}

const mostConstant = 400

// code returns the syntax of one version of an edit.
func (e *Edit) code(side int) []*pyast.Node {
	switch {
	case e.Versions[side] != nil:
		return []*pyast.Node{e.Versions[side].Node}
	case e.Modules[side] != nil && e.Modules[side].Tree != nil:
		return []*pyast.Node{e.Modules[side].Tree}
	}
	return nil
}
