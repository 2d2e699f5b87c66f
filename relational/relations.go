package relational

import (
	"context"
	"slices"

	"asbefore/encode"
	"asbefore/history/edits"
	"asbefore/relational/relate"
	"asbefore/relational/z3"
)

// A method may agree with its old version only in the states that its class can reach, or on a state that is held in
// another form. It is then proved under a relation between the two states, together with the class's other methods.

// relate looks for the products of a method and its fellows under a relation.
func (a *Attempt) relate(ctx context.Context) error {
	p, own := a.prover, a.own.goal
	state := p.encoder.RepresentationOf(own.pair.Old)
	isOwn := func(method *edits.Pair) bool { return *method == own.pair }
	if state == nil || !slices.ContainsFunc(state.Methods, isOwn) || len(state.Methods) >= mostGoals ||
		own.effort == FirstTry && !state.Changed() || slices.ContainsFunc(state.Methods, p.hasContracts) {
		return nil
	}
	for ; state != nil && a.best == nil; state = state.Owning() {
		if relation := p.relationOf(ctx, state); relation != nil {
			if _, err := a.planAll(ctx, goal{pair: own.pair, effort: Thorough, relation: relation}); err != nil {
				return err
			}
		}
	}
	return nil
}

// relationOf returns the relation that a class's methods seem to keep, or nil.
func (p *Prover) relationOf(ctx context.Context, state *encode.Representation) *encode.Relation {
	if known, ok := p.relations.Load(state); ok {
		return known.(*encode.Relation)
	}
	found := p.findRelation(ctx, state)
	if ctx.Err() != nil {
		return nil
	}
	known, _ := p.relations.LoadOrStore(state, found)
	return known.(*encode.Relation)
}

func (p *Prover) findRelation(ctx context.Context, state *encode.Representation) *encode.Relation {
	executable, err := p.options.Z3()
	if err != nil { // the search for the callable's own product reports that
		return nil
	}
	options := relationEncodings(&encode.Relation{Representation: state, Probe: true})[0]
	options.Until = ctx.Done()
	var methods []*encode.Encoding
	for _, pair := range state.Methods {
		encoding, err := p.encoder.Lower(pair, options)
		if err != nil {
			return nil
		}
		methods = append(methods, encoding)
	}
	solver := z3.New(ctx, executable)
	defer solver.Close()
	solver.PerQuery = budgets[FirstTry].query
	return relate.Find(solver, state, methods)
}

// relationEncodings are those in which no statement is left opaque, since it might use the state.
func relationEncodings(relation *encode.Relation) []encode.Options {
	return []encode.Options{
		{Relation: relation, Results: true, Inline: encode.InlineAll, Cases: true},
		{Relation: relation, Results: true},
	}
}

// Relates reports whether the attempt's proof is under a relation that takes in a method too.
func (a *Attempt) Relates(method *edits.Pair) bool {
	return a.best != nil && a.best.goal.relation != nil && a.best.goal.relation.Covers(method)
}

// fellowsOf returns the proofs that one under a relation rests on.
func fellowsOf(g goal) (needs []need) {
	if g.relation != nil {
		for _, method := range g.relation.Methods {
			needs = append(needs, need{method.New.String(),
				goal{pair: *method, effort: g.effort, relation: g.relation}})
		}
	}
	return needs
}
