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

// satisfiability says what is known of the calls that meet a callable's preconditions and assumptions.
type satisfiability int

const (
	someCall satisfiability = iota
	perhapsNoCall
	noCall
)

// MayBeVacuous reports whether Z3 could show no call that meets the conditions of the proof. A run must then show one.
func (a *Attempt) MayBeVacuous() bool { return a.calls == perhapsNoCall }

// checkVacuity finds out whether any call meets the attempt's conditions, and drops its best plan if surely none does.
func (a *Attempt) checkVacuity(ctx context.Context) error {
	p, subject := a.prover, cmp.Or(a.best, a.own)
	// A known product passed this check when it was found.
	if subject.encoding == nil || subject.vacuous || p.options.Known != nil {
		return nil
	}
	g, options := subject.goal, encode.Options{Until: ctx.Done(), Width: p.options.Width}
	p.narrow(&options, g)
	claims := contracts.Claims{Of: p.contractOf}
	if g.claim != nil {
		claims.Of = p.contractsWith(g.claim)
	}
	if c := claims.Of(g.pair.Old); len(options.Conditions) == 0 && (c == nil || len(c.Requires) == 0) {
		return nil
	}
	executable, err := p.options.Z3()
	if err != nil {
		return err
	}
	solver := z3.New(ctx, executable)
	defer solver.Close()
	solver.Rounding = true
	// A comparison covers the calls on which a precondition's value is not known.
	domain, err := contracts.LowerDomain(p.encoder, g.pair.Old, claims, options, g.claim == nil)
	switch {
	case a.best != nil && err == nil && hasExample(solver, domain):
	case align.Contradictory(solver, subject.machines[0].Entry().Assumed):
		a.calls, a.best = noCall, nil
	default:
		a.calls = perhapsNoCall
	}
	return nil
}

// hasExample reports whether some call surely meets the conditions. A model may be spurious, so it only suggests the
// arguments, and Z3 must then prove that they meet the conditions whatever the uninterpreted operations do.
func hasExample(solver *z3.Solver, domain *contracts.Domain) bool {
	small := newInputReader(domain.Inputs)
	wholes, areWhole := wholeDecimals(domain.Inputs)
	unfolded := unfoldings(domain.Met)
	reads := readsIn(term.And(domain.Met, unfolded))
	for _, reader := range []*inputReader{{}, small, withShortContainers(small, reads, 0),
		withShortContainers(small, reads, 1)} {
		if reader == nil {
			break
		}
		parts := slices.Concat(reader.wanted, reads, wholes)
		facts := slices.Concat(reader.facts, areWhole, []*term.Term{domain.Given, unfolded})
		nonlinear := align.Multiplies(domain.Met)
		met := append(slices.Clip(facts), domain.Met)
		model := solver.Check(z3.Query{Facts: met, Wanted: parts, Nonlinear: nonlinear})
		if model.Answer != z3.Possible {
			continue
		}
		for i, part := range parts {
			facts = append(facts, term.Eq(part, model.Values[i]))
		}
		broken := z3.Query{Facts: append(facts, term.Not(domain.Met)), Nonlinear: nonlinear}
		if solver.Check(broken).Answer == z3.Impossible {
			return true
		}
	}
	return false
}

// unfoldings states what the recursive definitions in a term give, two calls deep.
func unfoldings(t *term.Term) *term.Term {
	facts := term.True
	for range 2 {
		whole := term.And(t, facts)
		open := term.Open(whole)
		for _, call := range term.Subterms(whole) {
			if call.Op == term.OpCall && call.Func.Generated && call.Func.Body != nil && !open[call] {
				facts = term.And(facts, term.Eq(call, call.Unfolded()))
			}
		}
	}
	return facts
}

// withShortContainers adds to a reader that each container in an attribute or a global has at most so many items. It is
// nil if there is none.
func withShortContainers(small *inputReader, reads []*term.Term, most int64) *inputReader {
	short := &inputReader{facts: slices.Clip(small.facts), wanted: slices.Clip(small.wanted)}
	for _, read := range reads {
		if read.Op == term.OpLen && !slices.Contains(small.wanted, read) {
			short.facts = append(short.facts, term.Le(read, term.Int(most)))
			short.wanted = append(short.wanted, term.Unbox(term.TagInt, term.At(read.Args[0], term.Int(0))))
		}
	}
	if len(short.facts) == len(small.facts) {
		return nil
	}
	return short
}

// readsIn returns the ints and bools in a term that are parts of the arguments, and that a caller is free to choose.
func readsIn(t *term.Term) (reads []*term.Term) {
	free, open := map[*term.Term]bool{}, term.Open(t)
	for _, part := range term.Subterms(t) {
		takesApart := slices.Contains([]term.Op{term.OpVar, term.OpIs, term.OpUnbox, term.OpLen, term.OpAt}, part.Op) ||
			part.Field != "" && part.Op != term.OpEffect || part.Op == term.OpEq && part.Args[0].Sort == term.ValSort
		takesApart = takesApart || len(part.Args) == 2 && part.Op == term.OpPure &&
			part == encode.ItemsOnEntry(part.Args[1])
		free[part] = takesApart && !open[part] &&
			!slices.ContainsFunc(part.Args, func(arg *term.Term) bool { return !arg.IsConst() && !free[arg] })
		if free[part] && (part.Sort == term.IntSort || part.Sort == term.BoolSort) {
			reads = append(reads, part)
		}
	}
	return reads
}
