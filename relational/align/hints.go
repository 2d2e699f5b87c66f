package align

import (
	"fmt"
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
)

// Two sequences with the same items are equal, but a solver applies that law (extensionality) only to pairs that some
// equation names. A hint is such an equation, neither assumed nor to be proved. It pairs sequences, one from each side,
// that are the same operand of the same operation.

const (
	mostHints  = 40
	considered = "consider" // an uninterpreted predicate, which brings its argument before the solver
)

// hintsFor returns the equations between sequences that may matter on a path.
func hintsFor(p *path) (hints []*term.Term) {
	old, places := sequenceOperands(p.terms[oldSide], p.results(oldSide))
	next, _ := sequenceOperands(p.terms[newSide], p.results(newSide))
	knowsItems := p.isOver() && slices.ContainsFunc(p.from.invariant.candidates, isQuantifier)
	for _, place := range places {
		for _, a := range old[place] {
			for _, b := range next[place] {
				matched := slices.Contains(next[place], a) && slices.Contains(old[place], b)
				hint := term.Eq(a, b)
				mayHelp := isBuilt(a) || isBuilt(b) || knowsItems
				if !matched && mayHelp && !hint.IsConst() && !slices.Contains(hints, hint) {
					hints = append(hints, hint)
				}
			}
		}
	}
	return hints[:min(len(hints), mostHints)]
}

// results returns what a side has at the end of a path. For one that had ended before, that is what the invariant says
// of its outcome.
func (p *path) results(side int) []*term.Term {
	results, inv := slices.Clone(p.args[side]), p.from.invariant
	for _, claim := range inv.candidates {
		if sides, ok := inv.sides[claim]; ok && p.from.points[side].IsEnd() && slices.Contains(p.args[side], sides[0]) {
			results = append(results, sides[1])
		}
	}
	return results
}

func isBuilt(t *term.Term) bool {
	return slices.Contains([]term.Op{term.OpConcat, term.OpSlice, term.OpUpdate, term.OpCall}, t.Op)
}

// sequenceOperands returns the sequences that terms hand to operations, by place, and the places in order.
func sequenceOperands(computed, results []*term.Term) (map[string][]*term.Term, []string) {
	found, seen := map[string][]*term.Term{}, map[string]map[*term.Term]bool{}
	var places []string
	var expose func(place string, t *term.Term)
	expose = func(place string, t *term.Term) {
		if seen[place] == nil {
			seen[place] = map[*term.Term]bool{}
		}
		if seen[place][t] {
			return
		}
		seen[place][t] = true
		switch {
		case t.Op == term.OpBox && len(t.Args) > 0:
			expose(place+" "+t.Tag.String(), t.Args[0])
		case t.Op == term.OpIte && t.Sort == term.ValSort:
			expose(place, t.Args[1])
			expose(place, t.Args[2])
		case t.Sort == term.SeqSort:
			if found[place] == nil {
				places = append(places, place)
			}
			found[place] = append(found[place], t)
		}
	}
	for _, result := range results {
		expose("result", result)
	}
	for _, t := range term.Subterms(slices.Concat(computed, results)...) {
		for i, arg := range t.Args {
			switch t.Op {
			case term.OpPure, term.OpFails, term.OpEffect, term.OpCall, term.OpError:
				expose(fmt.Sprint(t.Name, i), arg)
			case term.OpDisplay, term.OpUpdate, term.OpPut, term.OpHas, term.OpGet:
				if arg.Sort == term.ValSort {
					expose("item", arg)
				}
			}
		}
	}
	return found, places
}

// consider returns facts that constrain nothing, but make the solver split on the hints.
func consider(hints []*term.Term) []*term.Term {
	facts := make([]*term.Term, len(hints))
	for i, hint := range hints {
		facts[i] = term.Pure(pyop.Other(considered), term.BoolSort, hint)
	}
	return slices.Clip(facts)
}

// comparisons returns the hints for some facts, given the calls that they name and those calls' definitions.
func (s *search) comparisons(facts, defined, calls []*term.Term) []*term.Term {
	if s.forContract {
		return contractHints(facts, defined)
	}
	return sameFunctionHints(generatedCalls(defined), calls)
}

// sameFunctionHints returns hints that compare the sequences which calls of one function take, one from each list.
func sameFunctionHints(these, those []*term.Term) (hints []*term.Term) {
	for _, a := range these {
		for _, b := range those {
			if a.Func != b.Func || a.Args[0].Sort != term.SeqSort {
				continue
			}
			if hint := term.Eq(a.Args[0], b.Args[0]); !hint.IsConst() && !slices.Contains(hints, hint) {
				hints = append(hints, hint)
			}
		}
	}
	return hints
}

// contractHints returns hints that compare the sequences which one machine hands to the same function.
// One of each pair stands in the facts, and the other there or in the definitions.
func contractHints(facts, defined []*term.Term) (hints []*term.Term) {
	isOther := func(t *term.Term) bool { return t.Op != term.OpCall && t.Op != term.OpPure || t.Field != "" }
	named := len(slices.DeleteFunc(closed(facts), isOther))
	calls := slices.DeleteFunc(closed(slices.Concat(facts, defined)), isOther)
	for i, a := range calls {
		for _, b := range calls[:min(i, named)] {
			if a.Name != b.Name || len(a.Args) != len(b.Args) {
				continue
			}
			for k, arg := range a.Args {
				x, y := payloadOf(arg), payloadOf(b.Args[k])
				if x.Sort != term.SeqSort || y.Sort != term.SeqSort {
					continue
				}
				if hint := term.Eq(x, y); !hint.IsConst() && !slices.Contains(hints, hint) && len(hints) < mostHints {
					hints = append(hints, hint)
				}
			}
		}
	}
	return hints
}

func payloadOf(t *term.Term) *term.Term {
	if t.Op == term.OpBox && t != term.None {
		return t.Args[0]
	}
	return t
}
