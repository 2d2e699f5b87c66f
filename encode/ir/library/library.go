// Package library holds the functions that models need beyond the term language, and facts about them.
//
// They are written once, in library.dfy. Dafny gets that text and checks it with
// every product that uses it. The interpreter and the solver get the same
// definitions and facts as terms, read from the same text.
package library

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"asbefore/encode/ir/term"
)

//go:embed library.dfy
var source string

// Entry is one function or lemma.
type Entry struct {
	Name   string
	Text   string // its Dafny declaration
	Params []*term.Term
	// Func is set for a function.
	Func *term.Function
	// Facts hold for all values of Params.
	Facts []*term.Term
	// When is the set of terms whose presence calls for the facts. It is empty for a lemma that only serves others.
	When []*term.Term

	// WhenText and FactsText are When and Facts as Dafny.
	WhenText  string
	FactsText []string
}

// Entries returns the whole library, in order.
var Entries = sync.OnceValue(func() []*Entry {
	var entries []*Entry
	functions := map[string]*term.Function{}
	for _, block := range strings.Split(source, "\n\n")[1:] {
		entries = append(entries, parseEntry(block, functions))
	}
	return entries
})

// Call applies the library function of this name.
func Call(name string, args ...*term.Term) *term.Term { return term.Call(Named(name).Func, args...) }

// For returns the entries whose facts can bear on the given terms.
func For(roots ...*term.Term) []*Entry {
	used := map[string]bool{}
	note := func(terms []*term.Term) {
		for _, t := range term.Subterms(terms...) {
			switch t.Op {
			case term.OpCall:
				used[t.Name] = true
			case term.OpMul:
				used["Mul"] = true
			}
		}
	}
	note(roots)
	var chosen []*Entry
	for _, entry := range slices.Backward(Entries()) { // facts mention only what stands before them
		if len(entry.When) > 0 && used[entry.When[0].Name] {
			chosen = append(chosen, entry)
			note(entry.Facts)
		}
	}
	slices.Reverse(chosen)
	return chosen
}

// Axioms returns, as quantified terms, the facts that can bear on the given terms.
func Axioms(roots ...*term.Term) (axioms []*term.Term) {
	for _, entry := range For(roots...) {
		axioms = append(axioms, entry.Axiom())
	}
	return axioms
}

// Axiom returns the entry's facts as one quantified term.
func (e *Entry) Axiom() *term.Term { return term.Forall(e.Params, term.And(e.Facts...), e.When...) }

// Named returns the entry of this name, or nil.
func Named(name string) *Entry {
	if at := slices.IndexFunc(Entries(), func(entry *Entry) bool { return entry.Name == name }); at >= 0 {
		return Entries()[at]
	}
	return nil
}
