package dafny

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"asbefore/encode/ir/term"
)

// Dafny takes each copy of a quantifier for a new one, and must then derive one from another.
// So a quantifier becomes a predicate of its operands, and its copies are plainly equal.

// isNamed reports whether a term is printed as such a predicate. One that calls the function being defined is not,
// since the recursion would be mutual.
func (p *Program) isNamed(t *term.Term) bool {
	return t.Op == term.OpForall && !t.Calls(func(f *term.Function) bool { return f == p.defining })
}

// operands returns what the text of a term is made from. For a named quantifier, those are its largest parts that it
// does not bind.
func (p *Program) operands(t *term.Term) []*term.Term {
	if !p.isNamed(t) {
		return t.Args
	}
	open := term.Open(t)
	_, parts := above(t.Args, func(part *term.Term) bool { return !open[part] })
	return slices.DeleteFunc(parts, (*term.Term).IsConst)
}

// named declares the predicate for a quantifier, and returns its name.
func (p *Program) named(q *term.Term) string {
	bound, body, trigger := q.Quantified()
	names := map[*term.Term]string{}
	declare := func(vars []*term.Term, letter string) string {
		parts := make([]string, len(vars))
		for i, v := range vars {
			names[v] = fmt.Sprint(letter, i)
			parts[i] = names[v] + ": " + sorts[v.Sort]
		}
		return strings.Join(parts, ", ")
	}
	params, binders := declare(p.operands(q), "x"), declare(bound, "k")
	lets, texts := p.lets(layout{given: names, quantified: true}, body)
	parts, _ := above(trigger, func(t *term.Term) bool { return names[t] != "" })
	for _, t := range parts {
		names[t] = p.text(t, names, true)
	}
	text := fmt.Sprintf("(%s)\n{ forall %s {:trigger %s} ::\n  %s }",
		params, binders, triggerOf(trigger, names), strings.Join(append(lets, texts[0]), "\n  "))
	name := fmt.Sprintf("Every_%.6x", sha256.Sum256([]byte(text)))
	p.add("Py", name, "predicate "+name+text)
	return name
}

// inPlace prints an item or a division by a constant without the function that otherwise stands for it, and an equation
// of two ints as that. It gives "" for any other term. From Dafny 4.10 on, a quantifier is of no use if its body
// reaches its trigger only through a call.
func inPlace(t *term.Term, names map[*term.Term]string) string {
	if a, b := t.Equated(); a != nil && names[a] != "" && names[b] != "" {
		return fmt.Sprintf("(%s == %s)", names[a], names[b])
	}
	switch t.Op {
	case term.OpAt:
		return fmt.Sprintf("(if 0 <= %[2]s < |%[1]s| then %[1]s[%[2]s] else Val.None)",
			names[t.Args[0]], names[t.Args[1]])
	case term.OpDiv:
		return fmt.Sprintf("(%s / %s)", names[t.Args[0]], t.Int)
	case term.OpMod:
		return fmt.Sprintf("(%s %% %s)", names[t.Args[0]], t.Int)
	}
	return ""
}

// quantifier prints one in line, given the text of its parts.
func quantifier(q *term.Term, names map[*term.Term]string) string {
	vars, body, trigger := q.Quantified()
	return fmt.Sprintf("(forall %s {:trigger %s} :: %s)", parameters(vars), triggerOf(trigger, names), names[body])
}

func triggerOf(trigger []*term.Term, names map[*term.Term]string) string {
	parts := make([]string, len(trigger))
	for i, part := range trigger {
		parts[i] = names[part]
		if part.Op == term.OpAt { // the axioms of sequences name items this way
			parts[i] = names[part.Args[0]] + "[" + names[part.Args[1]] + "]"
		}
	}
	return strings.Join(parts, ", ")
}
