package relational

import (
	"context"
	"slices"
	"strings"

	"asbefore/encode"
	"asbefore/internal/assume"
	"asbefore/internal/result"
)

// Where a claim has no product, a weaker one may: one for guessed types, or with something taken on trust.

// weaken looks for the product of the weakest claim. If there is one, it drops each concession that is not needed.
func (a *Attempt) weaken(ctx context.Context) error {
	g := a.own.goal
	if g.asked = true; len(a.guesses) > 0 {
		g.guesses = &a.guesses
	}
	if g.guesses == nil && a.own.missingTrust == 0 {
		return nil
	}
	if isHard := g.effort == FirstTry && a.own.failure != nil && a.own.failure.Exhausted; isHard {
		g.only = 1 // a long function often has a short change
	}
	var err error
	g.trust = encode.TrustAll | encode.TrustOrdinary
	a.weakest, err = a.planAll(ctx, g)
	usesOrdinary := a.weakest.encoding != nil && a.weakest.encoding.Trusted&encode.TrustOrdinary != 0
	hasOthers := g.guesses != nil || a.own.missingTrust&encode.TrustAll != 0
	if a.best == nil && err == nil && usesOrdinary && hasOthers && g.effort == Thorough { // more detail can hinder
		g.trust = encode.TrustAll
		_, err = a.planAll(ctx, g)
	}
	if a.best == nil {
		return err
	}
	g.trust = a.trusted()
	if g.effort == FirstTry { // a second try looks further for fewer conditions
		g.only = a.best.number
	}
	adopted := a.prover.adoptedTrust()
	without := func(trust encode.Trust) func(*goal) { return func(g *goal) { g.trust &^= trust &^ adopted } }
	for _, drop := range []func(*goal){
		without(encode.TrustOrdinary),
		without(encode.TrustMessages),
		without(encode.TrustUsers),
		without(encode.TrustReads),
		without(encode.TrustConventions),
		without(encode.TrustPrinting),
		without(encode.TrustGenerators),
		without(encode.TrustObjects | encode.TrustPercent),
		without(encode.TrustValues),
		func(g *goal) { g.guesses = nil },
		without(encode.TrustAnnotations),
	} {
		stronger := g
		drop(&stronger)
		isUnconditional := stronger.trust == 0 && stronger.guesses == nil // which has failed already
		if stronger == g || isUnconditional || ctx.Err() != nil {
			continue
		}
		made, err := a.planAll(ctx, stronger)
		if err != nil {
			return err
		}
		if made == a.best {
			g = stronger
			g.trust = a.trusted()
		}
	}
	return nil
}

// adoptable gives the trust that each of the named conditions stands for.
var adoptable = map[string]encode.Trust{
	assume.OrdinaryObjects:     encode.TrustObjects,
	assume.NoTupleAfterPercent: encode.TrustPercent,
	assume.NoStopIteration:     encode.TrustGenerators,
	assume.PrintingSucceeds:    encode.TrustPrinting,
}

func (p *Prover) adoptedTrust() (trust encode.Trust) {
	for _, condition := range p.assumptions.Adopted {
		trust |= adoptable[condition]
	}
	return trust
}

// RestsOnAdopted reports whether the products need a condition that the project has adopted. A witness may break that.
func (a *Attempt) RestsOnAdopted() bool { return a.trusted()&a.prover.adoptedTrust() != 0 }

func (a *Attempt) trusted() (trust encode.Trust) {
	for _, p := range a.complete() {
		trust |= p.encoding.Trusted
	}
	return trust
}

// premises returns what the attempt's products assume, and the conditions under which they hold.
// The proof of a contract lists its conditions among the assumptions.
func (a *Attempt) premises() (assumptions []string, conditions []encode.Concession) {
	for _, p := range a.complete() {
		assumptions = append(assumptions, p.encoding.Assumptions...)
		conditions = append(conditions, p.encoding.Conditions...)
		if p.product.Rounding {
			assumptions = append(assumptions, roundingAssumes(p.machines)...)
		}
	}
	if a.own.goal.claim != nil {
		assumptions, conditions = append(assumptions, textsOf(conditions)...), nil
	}
	conditions = slices.DeleteFunc(conditions, func(c encode.Concession) bool {
		isAdopted := slices.Contains(a.prover.assumptions.Adopted, c.Text)
		if isAdopted {
			assumptions = append(assumptions, c.Text)
		}
		return isAdopted
	})
	slices.Sort(assumptions)
	slices.SortFunc(conditions, encode.Concession.Compare)
	return slices.Compact(assumptions), slices.Compact(conditions)
}

func textsOf(conditions []encode.Concession) (texts []string) {
	for _, condition := range conditions {
		texts = append(texts, condition.Text)
	}
	return texts
}

// inWords is textsOf, with the types of expressions in one sentence.
func inWords(conditions []encode.Concession) (words []string) {
	var values []string
	for _, condition := range conditions {
		if condition.OfValue {
			values = append(values, condition.Text)
		} else {
			words = append(words, condition.Text)
		}
	}
	if len(values) > 0 {
		words = slices.Insert(words, 0, "in the changed lines, "+strings.Join(values, " and "))
	}
	return words
}

// condition says what the products hold under: types, as --assume takes them, and then the rest in words.
func (a *Attempt) condition() string {
	text, _ := a.conditionAndKind()
	return text
}

func (a *Attempt) conditionAndKind() (string, result.ConditionKind) {
	if a.best == nil {
		return "", ""
	}
	_, conditions := a.premises()
	var guessed []guess
	if a.best.goal.guesses != nil {
		guessed = *a.best.goal.guesses
	}
	var types []string
	for _, input := range a.best.encoding.Inputs {
		isType := func(c encode.Concession) bool { return c.Param == input.Name }
		if at := slices.IndexFunc(conditions, isType); at >= 0 {
			types = append(types, conditions[at].Text)
			conditions = slices.Delete(conditions, at, at+1)
		} else if at := slices.IndexFunc(guessed, func(g guess) bool { return g.name == input.Name }); at >= 0 {
			types = append(types, input.Name+": "+guessed[at].typ.String())
		}
	}
	words := inWords(conditions)
	switch {
	case len(types) > 0:
		return strings.Join(slices.Insert(words, 0, strings.Join(types, ", ")), "; "), result.GuessedTypes
	case len(words) > 0:
		return strings.Join(words, "; "), result.InWords
	}
	return "", ""
}
