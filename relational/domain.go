package relational

import (
	"cmp"
	"context"
	"slices"

	"asbefore/encode"
	"asbefore/encode/contracts"
	"asbefore/encode/ir/term"
	"asbefore/relational/align"
	"asbefore/relational/z3"
)

// Anything can be proved of no calls, and Z3 does not see every contradiction. So a proof under conditions counts only
// once some call is known to meet them.

// population says what is known of the calls that meet a callable's preconditions and assumptions.
type population int

const (
	someCall population = iota
	perhapsNoCall
	noCall
)

// MayBeVacuous reports whether Z3 could show no call that meets the conditions of the proof. A run must then show one.
func (a *Attempt) MayBeVacuous() bool { return a.calls == perhapsNoCall }

// survey finds out whether the attempt speaks of any call, and drops its best plan if it surely does not.
func (a *Attempt) survey(ctx context.Context) error {
	p, surveyed := a.prover, cmp.Or(a.best, a.own)
	// A known product was surveyed when it was found.
	if surveyed.encoding == nil || surveyed.vacuous || p.options.Known != nil {
		return nil
	}
	g, options := surveyed.goal, encode.Options{Until: ctx.Done()}
	p.narrow(&options, g)
	if c := p.contractOf(g.pair.Old); len(options.Conditions) == 0 && (c == nil || len(c.Requires) == 0) {
		return nil
	}
	executable, err := p.options.Z3()
	if err != nil {
		return err
	}
	solver := z3.New(ctx, executable)
	defer solver.Close()
	// A comparison covers the calls on which a precondition's value is not known.
	claims := contracts.Claims{Of: p.contractOf}
	domain, err := contracts.LowerDomain(p.encoder, g.pair.Old, claims, options, g.claim == nil)
	switch {
	case a.best != nil && err == nil && hasExample(solver, domain):
	case align.Contradictory(solver, surveyed.machines[0].Entry().Assumed):
		a.calls, a.best = noCall, nil
	default:
		a.calls = perhapsNoCall
	}
	return nil
}

// hasExample takes arguments from a model, which may be spurious, and then has Z3 prove that they meet the conditions.
// That proof holds whatever the operations that are not modelled may do.
func hasExample(solver *z3.Solver, domain *contracts.Domain) bool {
	small := newInputReader(domain.Inputs)
	for _, reader := range []*inputReader{{}, small} {
		watched := slices.Concat(reader.watch, readsIn(domain.Met))
		facts := append(slices.Clip(reader.facts), domain.Given)
		nonlinear := align.Multiplies(domain.Met)
		met := append(slices.Clip(facts), domain.Met)
		model := solver.Check(z3.Query{Facts: met, Watch: watched, Nonlinear: nonlinear})
		if model.Answer != z3.Possible {
			continue
		}
		for i, part := range watched {
			facts = append(facts, term.Eq(part, model.Values[i]))
		}
		broken := z3.Query{Facts: append(facts, term.Not(domain.Met)), Nonlinear: nonlinear}
		if solver.Check(broken).Answer == z3.Impossible {
			return true
		}
	}
	return false
}

// readsIn returns the ints and bools in a term that are parts of the arguments, and that a caller is free to choose.
func readsIn(t *term.Term) (reads []*term.Term) {
	free, open := map[*term.Term]bool{}, term.Open(t)
	for _, part := range term.Subterms(t) {
		takesApart := slices.Contains([]term.Op{term.OpVar, term.OpIs, term.OpUnbox, term.OpLen, term.OpAt}, part.Op) ||
			part.Field != "" && part.Op != term.OpEffect
		free[part] = takesApart && !open[part] &&
			!slices.ContainsFunc(part.Args, func(arg *term.Term) bool { return !arg.IsConst() && !free[arg] })
		if free[part] && (part.Sort == term.IntSort || part.Sort == term.BoolSort) {
			reads = append(reads, part)
		}
	}
	return reads
}
