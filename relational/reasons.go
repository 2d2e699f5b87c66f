package relational

import (
	"fmt"
	"slices"
	"strings"

	"asbefore/encode/ir"
	"asbefore/internal/result"
	"asbefore/relational/prover/backend"
)

// This file says, for a result, why a plan is no proof.

const contradictory = "the precondition is contradictory: no call meets it"

// why says what kept a plan from being a proof.
func (p *plan) why(missing []need) string {
	switch {
	case p.unsupported != nil:
		return "cannot encode " + p.unsupported.Error()
	case p.incomparable != nil:
		return "the versions may not take the same calls: " + p.incomparable.Why
	case p.goal.claim != nil:
		return p.whyUnmet(missing)
	case p.failure != nil:
		return p.failure.String()
	case p.outcome().Why != "":
		return p.refusal()
	case len(namesOf(missing)) > 0:
		return "it rests on what is not proved: " + abridge(namesOf(missing))
	case len(missing) > 0:
		return "it may call itself with arguments outside those that are assumed"
	case p.product != nil:
		return "a product was found, but no back end has checked it"
	}
	return "the time ran out before a product was found"
}

// stop returns the places that why names, or nil.
func (p *plan) stop() *result.Stop {
	at := func(pos ir.Pos, what string) *result.Operation {
		return &result.Operation{Path: pos.Path, Line: pos.Line, What: what}
	}
	switch f := p.failure; {
	case p.unsupported != nil:
		return &result.Stop{Unsupported: at(p.unsupported.Pos, p.unsupported.Construct)}
	case f == nil || f.Exhausted || p.incomparable != nil || p.goal.claim != nil:
		return nil
	case f.Endless:
		return &result.Stop{New: at(f.New, "loop"), Missing: "nothing shows that it ends"}
	default:
		return &result.Stop{Old: at(f.Old, f.OldDoes), New: at(f.New, f.NewDoes), Missing: f.Missing}
	}
}

// code returns the machine-readable counterpart of why.
func (a *Attempt) code(p *plan) result.Code {
	outcomes := make([]backend.Outcome, 0, len(a.plans))
	for _, checked := range a.complete() {
		outcomes = append(outcomes, checked.outcome())
	}
	switch {
	case slices.ContainsFunc(outcomes, func(o backend.Outcome) bool { return o.Malformed }):
		return result.CodeInternal
	case p.stopped:
		return result.CodeTimeout
	case p.unsupported != nil:
		return result.CodeUnsupported
	case p.incomparable != nil:
		return result.CodeSignature
	case p != a.best:
		return result.CodeNoProduct
	case slices.ContainsFunc(outcomes, func(o backend.Outcome) bool { return o.Why != "" }):
		return result.CodeRefused
	}
	return result.CodeTimeout
}

// namesOf returns the sorted names of some needs, without the callable itself.
func namesOf(needs []need) (names []string) {
	for _, need := range needs {
		if need.name != "" {
			names = append(names, need.name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func abridge(names []string) string {
	const most = 3
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// describeLimits lists, in parentheses, the limits that a plan ran into. It is "" if there were none.
func (a *Attempt) describeLimits(p *plan) string {
	var limits []string
	if p.encoding != nil {
		limits = slices.Concat(p.encoding.Old.Limits, p.encoding.New.Limits)
	}
	if a.tooManyGoals {
		limits = append(limits, fmt.Sprintf("a proof rests on at most %d others", mostGoals-1))
	}
	if len(limits) == 0 {
		return ""
	}
	slices.Sort(limits)
	return " (" + strings.Join(slices.Compact(limits), "; ") + ")"
}

// notes returns what else helps to understand why a plan is no proof.
func (a *Attempt) notes(p *plan, missing []need) (notes []string) {
	if p.failure != nil {
		notes = append(notes, p.failure.Loops...)
	}
	if advice := a.advice(p); advice != "" {
		notes = append(notes, advice)
	}
	if p.note != "" && p.product == nil {
		notes = append(notes, p.note)
	}
	for _, need := range missing {
		other := a.plans[need.goal]
		if other == nil || need.name == "" {
			continue
		}
		if need.goal.claim == nil || other.outcome().Why != "" {
			notes = append(notes, need.name+" is not proved: "+other.why(nil))
		}
	}
	return notes
}

// whyUnmet says what kept the plan for a contract from being a proof.
func (p *plan) whyUnmet(missing []need) string {
	switch {
	case p.vacuous && len(p.goal.claim.Requires)+len(p.options.Conditions) == 0:
		return "the contracts of its callees leave no way for it to end, so one of them is broken or contradictory"
	case p.vacuous:
		return contradictory
	case p.outcome().Malformed || p.outcome().InSidecar:
		return p.refusal()
	case len(p.unmet) > 0:
		first, more := p.unmet[0], ""
		if len(p.unmet) > 1 {
			more = fmt.Sprintf(" (and %d more)", len(p.unmet)-1)
		}
		if first.Clause == "" {
			return fmt.Sprintf("line %d: %s%s", first.Line, first.Why, more)
		}
		return fmt.Sprintf("line %d: %s `%s`: %s%s", first.Line, first.Kind, first.Clause, first.Why, more)
	case p.failure != nil:
		return p.failure.String()
	case p.outcome().Why != "":
		return p.refusal()
	case len(missing) > 0:
		return "it rests on a contract that is not proved: " + abridge(namesOf(missing))
	}
	return "the time ran out before a proof was found"
}

// refusal says why a back end did not prove the plan's product.
func (p *plan) refusal() string {
	if p.outcome().Malformed {
		return "internal error: " + p.outcome().Checker() + " refused the product: " + p.outcome().Why +
			"; please report it"
	}
	return "Z3 found a product, but " + p.outcome().Checker() + " did not verify it: " + p.outcome().Why
}
