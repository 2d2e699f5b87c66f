package lean

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"asbefore/encode/ir/term"
)

// namedQuantifier is a quantifier as a predicate of its operands, so that its copies are plainly equal and grind can be
// given its trigger.
type namedQuantifier struct {
	name string
	// params stand for the operands, and bound for the variables.
	params, bound []*term.Term
	body          string
	trigger       []string
}

// operands returns what a term's text is made from. For a quantifier, those are its largest parts that it does not
// bind.
func operands(t *term.Term) (parts []*term.Term) {
	if t.Op != term.OpForall {
		return t.Args
	}
	open := term.Open(t)
	isClosed := func(part *term.Term) bool { return !open[part] }
	isNoOperand := func(arg *term.Term) bool { return open[arg] || arg.IsConst() }
	for _, within := range append(slices.DeleteFunc(term.Subterms(t.Args...), isClosed), t) {
		parts = distinct(parts, slices.DeleteFunc(slices.Clone(within.Args), isNoOperand))
	}
	return parts
}

func named(q *term.Term) (e namedQuantifier) {
	bound, body, trigger := q.Quantified()
	inner := scope{names: map[*term.Term]string{}}
	standIns := func(letter string, terms []*term.Term) (vars []*term.Term) {
		for i, t := range terms {
			vars = append(vars, term.Var(fmt.Sprint(letter, i), t.Sort))
			inner.names[t] = variable(vars[i])
		}
		return vars
	}
	e.params, e.bound = standIns("x", operands(q)), standIns("k", bound)
	e.body = inner.expression(body)
	inner.flat = true
	_, e.trigger = inner.lets(trigger...)
	content := fmt.Append(nil, parameters(e.params), parameters(e.bound), e.body, e.trigger)
	e.name = fmt.Sprintf("Every.q_%.12x", sha256.Sum256(content))
	return e
}

func (e namedQuantifier) definition() string {
	return fmt.Sprintf("def %s%s : Bool :=\n  %s", e.name, parameters(e.params), holdsForAll(e.bound, e.body))
}

func holdsForAll(vars []*term.Term, body string) string {
	return fmt.Sprintf("(truth (∀%s, %s = true))", parameters(vars), body)
}

// rules tell grind what follows if the quantifier holds, and if it does not. A trigger that grind cannot take is
// dropped.
func (e namedQuantifier) rules() string {
	pattern := strings.Join(append([]string{e.call()}, e.trigger...), ", ")
	return fmt.Sprintf(`theorem %[1]s.each%[2]s%[3]s (all : %[4]s = true) : %[5]s = true := Plain.of_truth.mp all%[6]s
#guard_msgs (drop all) in grind_pattern %[1]s.each => %[7]s where guard %[4]s = true
theorem %[1]s.fails%[2]s (some : %[4]s = false) : ¬∀%[3]s, %[5]s = true := Plain.of_untruth some
#guard_msgs (drop all) in grind_pattern %[1]s.fails => %[4]s where guard %[4]s = false`,
		e.name, parameters(e.params), parameters(e.bound), e.call(), e.body, arguments(e.bound), pattern)
}

func (e namedQuantifier) call() string { return "(" + e.name + arguments(e.params) + ")" }
