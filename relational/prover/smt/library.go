package smt

import (
	"fmt"
	"slices"

	"asbefore/encode/ir/library"
	"asbefore/encode/ir/term"
)

// lemmas proves entries of the library, each after all that it rests on.
type lemmas struct {
	*script
	// proved is false for an entry whose proof has begun and not ended.
	proved map[*library.Entry]bool
}

func newLemmas() *lemmas {
	const title = "The facts of arithmetic and of the library that the product uses."
	l := &lemmas{script: newScript(title), proved: map[*library.Entry]bool{}}
	l.printer.Native = true
	return l
}

// rely proves an entry unless it has been proved. The library is our own, so a circular argument in it panics.
func (l *lemmas) rely(entry *library.Entry) {
	switch done, begun := l.proved[entry]; {
	case begun && !done:
		panic("smt: the proof of " + entry.Name + " rests on itself")
	case !begun:
		l.proved[entry] = false
		l.prove(entry)
		l.proved[entry] = true
	}
}

// about proves and returns the facts of some entries, and of each function that they or some terms call.
// It leaves out one entry, whose own proof is being printed.
func (l *lemmas) about(entries []*library.Entry, terms []*term.Term, but *library.Entry) (facts []*term.Term) {
	entries = slices.Clone(entries)
	mention := func(terms []*term.Term) {
		for _, t := range term.Subterms(terms...) {
			if t.Op != term.OpCall || t.Func.Generated || t.Func.Sidecar {
				continue
			}
			if entry := library.Named(t.Name); entry != nil && entry != but && !slices.Contains(entries, entry) {
				entries = append(entries, entry)
			}
		}
	}
	mention(terms)
	for i := 0; i < len(entries); i++ { //nolint:intrange // the list grows
		l.rely(entries[i])
		mention(entries[i].Facts)
		facts = append(facts, entries[i].Axiom())
	}
	return facts
}

// prove shows an entry's facts for arbitrary arguments. Its induction hypothesis is those facts, wherever its measure
// is smaller.
func (l *lemmas) prove(entry *library.Entry) {
	proof := entry.Proof()
	smaller := func(args []*term.Term) *term.Term {
		if proof.Decreases == nil {
			return term.False
		}
		return term.Falls(term.Bind(entry.Params, args).Apply(proof.Decreases), proof.Decreases)
	}
	if f := entry.Func; f != nil {
		proof.Revealed = []*library.Entry{entry}
		for _, call := range callsOf(f.Name, f.Params, f.Body) {
			proof.Steps = append(proof.Steps, library.Step{When: term.True, Lemma: entry, Args: call.Args})
		}
		if reaches(f.Name, f.Body) {
			l.show(f.Name+" terminates", nil, l.text(descends(f.Body, func(call *term.Term) *term.Term {
				if call.Name != f.Name {
					return nil
				}
				return smaller(call.Args)
			})))
		}
	}
	var given, claims []*term.Term
	for _, step := range proof.Steps {
		switch when := step.When; step.Lemma {
		case nil:
			claims = append(claims, term.Implies(when, step.Claim))
		case entry:
			given = append(given, term.Implies(term.And(when, smaller(step.Args)), instance(entry, step.Args)))
		default:
			l.rely(step.Lemma)
			given = append(given, term.Implies(when, instance(step.Lemma, step.Args)))
		}
	}
	facts := l.known(entry, proof.Revealed, given, slices.Concat(claims, entry.Facts))
	for i, claim := range claims {
		l.show(fmt.Sprintf("step %d of %s", i+1, entry.Name), facts, l.text(claim))
		facts = append(facts, l.text(claim))
	}
	for i, fact := range entry.Facts {
		l.show(fmt.Sprintf("%s: %s", entry.Name, entry.FactsText[i]), facts, l.text(fact))
	}
}

func instance(entry *library.Entry, args []*term.Term) *term.Term {
	return term.And(term.Bind(entry.Params, args).All(entry.Facts)...)
}

// known returns what is given, the definition of each call of the revealed functions, and the facts of other functions.
func (l *lemmas) known(entry *library.Entry, revealed []*library.Entry, given, claims []*term.Term) []string {
	named := slices.Concat(given, claims)
	for _, function := range revealed {
		if function != entry {
			l.rely(function)
		}
		for _, call := range callsOf(function.Name, entry.Params, named...) {
			given = append(given, unfolding(call))
		}
	}
	facts := l.texts(slices.Concat(l.about(nil, slices.Concat(given, claims), entry), given))
	for _, t := range term.Subterms(slices.Concat(given, claims)...) {
		// This alone gives Mul its meaning. The library's own * and % are read as OpMul, and hide nothing.
		isRevealedMul := t.Op == term.OpCall && t.Name == "Mul" && slices.Contains(revealed, library.Named("Mul"))
		if t.Op == term.OpMul || isRevealedMul {
			facts = append(facts, l.meaning(t))
		}
	}
	return facts
}

// meaning equates a product with the solver's own.
func (l *lemmas) meaning(product *term.Term) string {
	return fmt.Sprintf("(= %s (* %s %s))", l.text(product), l.text(product.Args[0]), l.text(product.Args[1]))
}
