package dafny

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

const (
	// maxBatch caps the declarations of one run, since each of them slows the check of every other.
	maxBatch = 120
	// minBatch is the fewest that repay the start of another process.
	minBatch = 30
	// siftedShare divides the resources for a first try through the sieve. A goal that fails there goes to plain
	// Dafny with all of them, and alone, since Z3's search can take an unlucky turn on any change to its input.
	siftedShare = 5
)

// Verify returns an outcome for each goal, which is the name of a lemma. One
// goal's failure, crash or deadline does not cost another its proof. An error
// means that Dafny cannot be run at all, or that ctx ended.
func (d *Dafny) Verify(ctx context.Context, decls []Decl, goals []string, limits Limits) (map[string]Outcome, error) {
	v := &verification{dafny: d, limits: limits.withDefaults(), outcomes: map[string]Outcome{}}
	p := indexDecls(decls)
	var admitted []*decl
	for i, name := range goals {
		if slices.Contains(goals[:i], name) {
			continue
		}
		if refusal := admit(name, p[name]); refusal != nil {
			v.record(name, *refusal)
		} else {
			p[name].probe = newProbe(p[name])
			admitted = append(admitted, p[name])
		}
	}
	runs := batches(admitted, v.limits.Jobs)
	if d.RunsOnMono() {
		whole := v.limits
		v.limits.sifted, v.limits.Resources = true, max(whole.Resources/siftedShare, 1)
		if err := v.verifyAll(ctx, runs); err != nil {
			return nil, err
		}
		v.limits = whole
		admitted = slices.DeleteFunc(admitted, func(goal *decl) bool { _, done := v.outcomes[goal.Name]; return done })
		runs = slices.Collect(slices.Chunk(admitted, 1))
	}
	if err := v.verifyAll(ctx, runs); err != nil {
		return nil, err
	}
	return v.outcomes, nil
}

func (v *verification) verifyAll(ctx context.Context, runs [][]*decl) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(v.limits.Jobs)
	for _, batch := range runs {
		group.Go(func() error { return v.verify(ctx, batch) })
	}
	return group.Wait()
}

// admit returns an outcome if the goal may not be given to Dafny.
func admit(name string, goal *decl) *Outcome {
	for _, d := range closure(goal) {
		if d.refusal != "" {
			return refused(d.Name, d.Name+" "+d.refusal)
		}
	}
	if goal == nil || !goal.isLemma() || goal.tokens.firstOf(0, "ensures") == len(goal.tokens) ||
		goal.tokens.body(goal.tokens.firstOf(0, clauseWords...)) < 0 {
		return refused(name, "no lemma "+name+" claims anything")
	}
	return nil
}

func refused(culprit, why string) *Outcome {
	return &Outcome{Why: "the product is refused: " + why, Failed: culprit, Malformed: true}
}

// needs returns all that is printed for some goals.
func needs(goals ...*decl) []*decl {
	roots := slices.Clone(goals)
	for _, goal := range goals {
		roots = append(roots, goal.probe)
	}
	return closure(roots...)
}

// batches groups goals in order, so that each worker has a share and none has too much.
func batches(goals []*decl, jobs int) [][]*decl {
	var all [][]*decl
	for len(goals) > 0 {
		limit := min(max(len(needs(goals...))/max(jobs-len(all), 1), minBatch), maxBatch)
		size := 1
		for size < len(goals) && len(needs(goals[:size]...)) < limit && len(needs(goals[:size+1]...)) <= maxBatch {
			size++
		}
		all, goals = append(all, goals[:size]), goals[size:]
	}
	return all
}

type verification struct {
	dafny  *Dafny
	limits Limits

	selfTest    sync.Once
	selfTestErr error

	mu       sync.Mutex
	outcomes map[string]Outcome
}

// record makes an outcome final, unless the goal is to get a second try without the sieve.
func (v *verification) record(goal string, outcome Outcome) {
	if outcome.exhausted && v.limits.sifted {
		return
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.outcomes[goal] = outcome
	v.limits.Done(goal)
}

// verify decides a batch. What one run leaves open goes into smaller ones.
func (v *verification) verify(ctx context.Context, goals []*decl) error {
	if len(goals) == 0 {
		return nil
	}
	printed := needs(goals...)
	text, owners := render(printed)
	t, err := v.dafny.run(ctx, text, len(goals), v.limits)
	// On a busy machine Mono now and then fails to start a thread. A batch runs again anyway, in parts.
	if err == nil && len(goals) == 1 && t.crashed(v.dafny.dialect, printed, owners) {
		t, err = v.dafny.run(ctx, text, len(goals), v.limits)
	}
	if err != nil {
		return err
	}
	if v.limits.Out != "" {
		if err := v.dafny.keep(v.limits.Out, text, t); err != nil {
			return unusable(fmt.Errorf("cannot keep the product: %w", err), "give --out a folder that can be written")
		}
	}
	if noSolver.MatchString(t.output) {
		return errNoSolver
	}
	if t.crashed(v.dafny.dialect, printed, owners) {
		v.selfTest.Do(func() { v.selfTestErr = v.dafny.selfTest(ctx, v.limits) })
		if v.selfTestErr != nil {
			return v.selfTestErr
		}
	}
	decided, again := v.read(t, goals, printed, owners)
	for goal, outcome := range decided {
		v.record(goal.Name, outcome)
	}
	for _, batch := range again {
		if err := v.verify(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

// selfTest fails if Dafny crashes even on a trivial lemma. A crash is then the installation's fault, not a goal's.
func (d *Dafny) selfTest(ctx context.Context, limits Limits) error {
	printed := closure(indexDecls([]Decl{TrivialLemma})[TrivialLemma.Name])
	text, owners := render(printed)
	limits.sifted, limits.Resources = false, defaultResources
	t, err := d.run(ctx, text, 1, limits)
	if err != nil || !t.crashed(d.dialect, printed, owners) {
		return err
	}
	return unusable(fmt.Errorf("%s crashes on a trivial lemma, with status %d", d.Executable, t.status), Remedy)
}

// read returns the outcomes that a run decides, and the batches to run next, each smaller than this one.
func (v *verification) read(t transcript, goals, printed []*decl, owners map[int]*decl) (map[*decl]Outcome, [][]*decl) {
	decided, suspected := map[*decl]Outcome{}, []*decl(nil)
	if e := readLog(v.dafny.dialect, t, printed); e != nil {
		decided = e.judge(goals, printed)
	} else if offenders := rejected(t, owners); len(offenders) > 0 {
		decided = blame(goals, offenders)
	} else if !t.overran || len(goals) == 1 {
		suspected = suspects(v.dafny.dialect, t, printed)
	}
	touched, others := partition(goals, func(goal *decl) bool {
		return slices.ContainsFunc(needs(goal), func(d *decl) bool { return slices.Contains(suspected, d) })
	})
	switch {
	case len(decided) > 0:
		_, open := partition(goals, func(goal *decl) bool { _, done := decided[goal]; return done })
		return decided, [][]*decl{open}
	case len(goals) == 1:
		return map[*decl]Outcome{goals[0]: v.incomplete(t, suspected)}, nil
	case t.stalled && len(touched) > 0 && (len(touched) == 1 || len(suspected) == 1):
		// The stalled goal has used its time. After a crash the culprit is less clear, so those goals run again.
		for _, goal := range touched {
			decided[goal] = v.incomplete(t, suspected)
		}
		return decided, [][]*decl{others}
	case len(touched) > 0 && len(others) > 0:
		return nil, [][]*decl{others, touched}
	}
	return nil, [][]*decl{goals[:len(goals)/2], goals[len(goals)/2:]}
}

// blame gives each goal that needs an offender that offender's outcome.
func blame(goals []*decl, offenders map[*decl]Outcome) map[*decl]Outcome {
	decided := map[*decl]Outcome{}
	for _, goal := range goals {
		for _, d := range slices.Backward(needs(goal)) {
			if outcome, found := offenders[d]; found {
				decided[goal] = outcome
			}
		}
	}
	return decided
}

// incomplete is the outcome of a goal whose run left no complete log.
func (v *verification) incomplete(t transcript, suspected []*decl) Outcome {
	var outcome Outcome
	if len(suspected) == 1 {
		outcome.Failed = suspected[0].Name
	}
	if t.stalled || t.overran {
		outcome.Why = fmt.Sprintf("Dafny did not finish within %s", v.limits.PerGoal)
		outcome.TimedOut, outcome.Seconds = true, v.limits.PerGoal.Seconds()
		return outcome
	}
	outcome.Why = fmt.Sprintf("Dafny stopped with status %d and no complete log", t.status)
	for line := range strings.Lines(t.output) {
		if unchecked.MatchString(line) {
			outcome.Why += fmt.Sprintf(": %.120s", strings.TrimSpace(line))
			break
		}
	}
	return outcome
}

func partition(decls []*decl, test func(*decl) bool) (yes, no []*decl) {
	for _, d := range decls {
		if test(d) {
			yes = append(yes, d)
		} else {
			no = append(no, d)
		}
	}
	return yes, no
}
