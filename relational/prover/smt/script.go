package smt

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"asbefore/encode/ir/term"
)

// script is a file of queries. It holds if the answer to each is unsat.
type script struct {
	printer *Printer
	body    strings.Builder
	// labels say what each query shows.
	labels []string
	// collections means that some term is a sequence or a map, and so calls for the axioms.
	collections bool
}

func newScript(title string) *script {
	s := &script{printer: NewPrinter()}
	s.comment(title)
	return s
}

// comment quotes text from the user's code so that it stays within one line.
func (s *script) comment(text string) {
	fmt.Fprintf(&s.body, "\n; %s\n", strings.Trim(strconv.QuoteToASCII(text), `"`))
}

// text prints a term.
func (s *script) text(t *term.Term) string {
	s.collections = s.collections || slices.ContainsFunc(term.Subterms(t), func(part *term.Term) bool {
		return part.Sort == term.SeqSort || part.Sort == term.MapSort
	})
	return s.printer.Name(t)
}

func (s *script) texts(terms []*term.Term) []string {
	all := make([]string, len(terms))
	for i, t := range terms {
		all[i] = s.text(t)
	}
	return all
}

// show adds the query that a claim follows from some facts.
func (s *script) show(label string, facts []string, claim string) {
	s.labels = append(s.labels, label)
	s.comment(fmt.Sprintf("Obligation %d: %s", len(s.labels), label))
	s.body.WriteString(s.printer.Declarations() + "(push 1)\n")
	for _, fact := range facts {
		if fact != "true" {
			fmt.Fprintf(&s.body, "(assert %s)\n", fact)
		}
	}
	fmt.Fprintf(&s.body, "(assert (not %s))\n(check-sat)\n(pop 1)\n", claim)
}

// file is a printed script.
type file struct {
	name, text string
	labels     []string
}

func (s *script) file(name string) file {
	prelude := Prelude
	if !s.collections { // without quantifiers, a solver can also answer sat
		prelude = Signature()
	}
	const layout = "; The answer to each of the %d queries must be unsat.\n(set-logic ALL)\n%s%s"
	text := fmt.Sprintf(layout, len(s.labels), prelude, &s.body)
	return file{name, text, s.labels}
}

// joined applies "and" or "or", whose unit is given.
func joined(operator, unit string, parts []string) string {
	parts = slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == unit })
	switch len(parts) {
	case 0:
		return unit
	case 1:
		return parts[0]
	}
	return "(" + operator + " " + strings.Join(parts, " ") + ")"
}

func all(parts ...string) string   { return joined("and", "true", parts) }
func anyOf(parts ...string) string { return joined("or", "false", parts) }
