package sieve

import (
	"bufio"
	"regexp"
	"slices"
	"strings"
)

// symbol is a declared function or constant.
type symbol struct {
	// names means that it is a constant that stands for a value, not for one of Boogie's types.
	names bool
	// arises is the number of the last check in which a term with it could arise, and mentioned that of the last check
	// whose text had it.
	arises, mentioned int
}

// axiom is one conjunct of what Dafny asserts before a check.
type axiom struct {
	text string
	// triggers are the sets of symbols, any one of which makes the axiom matter.
	triggers [][]*symbol
	// yields are the symbols of its instances, and mentions those of its text.
	yields, mentions []*symbol
	needed           int // by the check of this number
}

// statement is a command that was held back: a declaration, or some axioms.
type statement struct {
	text     string
	declares *symbol
	axioms   []*axiom
}

// theory is what Dafny has sent since the last reset.
type theory struct {
	symbols map[string]*symbol
	read    map[string]*statement // by text, since the same comes before each check
	held    []*statement
	checks  int
}

func newTheory() *theory {
	return &theory{symbols: map[string]*symbol{}, read: map[string]*statement{}}
}

func (t *theory) clear() { t.held = t.held[:0] }

func (t *theory) add(command []byte) {
	s := t.read[string(command)]
	if s == nil {
		e := parse(string(command))
		s = &statement{text: e.text}
		if e.head() == "assert" {
			s.axioms = t.conjuncts(e.item(1))
		} else {
			name := e.item(1).text
			if t.symbols[name] == nil {
				t.symbols[name] = new(symbol)
			}
			s.declares = t.symbols[name]
			s.declares.names = len(e.item(2).items) == 0 && e.item(3).text != "T@T"
		}
		t.read[e.text] = s
	}
	t.held = append(t.held, s)
}

func (t *theory) conjuncts(e expr) (all []*axiom) {
	if e.head() == "and" {
		for _, part := range e.items[1:] {
			all = append(all, t.conjuncts(part)...)
		}
		return all
	}
	a := &axiom{text: e.text, triggers: t.triggers(e), mentions: t.within(nil, e, true)}
	if e.head() != "distinct" { // which lists every constant, and makes no term of any
		a.yields = t.within(nil, e, false)
	}
	return []*axiom{a}
}

// within adds the symbols of an expression to some.
func (t *theory) within(found []*symbol, e expr, withPatterns bool) []*symbol {
	if e.items == nil {
		if s := t.symbols[e.text]; s != nil && !slices.Contains(found, s) {
			found = append(found, s)
		}
	}
	for _, item := range e.items {
		if item.text == ":pattern" && !withPatterns {
			break
		}
		found = t.within(found, item, withPatterns)
	}
	return found
}

// triggers gives a quantifier's patterns. A fact without one matters once any value that it names does.
func (t *theory) triggers(e expr) (sets [][]*symbol) {
	switch {
	case e.head() == "=>" && len(e.items) == 3 && len(t.within(nil, e.item(1), true)) <= 1:
		return t.triggers(e.item(2)) // Dafny guards a function's axioms by its place in the order of functions
	case e.head() == "forall":
		body := e.item(2)
		for i, item := range body.items {
			if item.text == ":pattern" {
				sets = append(sets, t.within(nil, body.item(i+1), true))
			}
		}
		if sets == nil {
			sets = t.covers(body, e.item(1).items)
		}
	default:
		for _, s := range t.within(nil, e, true) {
			if s.names {
				sets = append(sets, []*symbol{s})
			}
		}
	}
	if sets == nil {
		return [][]*symbol{nil}
	}
	return sets
}

// covers returns the symbols of each call that has all the bound variables. Z3 chooses a missing pattern among those.
func (t *theory) covers(e expr, bound []expr) (sets [][]*symbol) {
	if slices.ContainsFunc(bound, func(variable expr) bool { return !has(e, variable.head()) }) {
		return nil
	}
	if t.symbols[e.head()] != nil {
		sets = append(sets, t.within(nil, e, true))
	}
	for _, item := range e.items {
		sets = append(sets, t.covers(item, bound)...)
	}
	return sets
}

func has(e expr, atom string) bool {
	return e.text == atom || slices.ContainsFunc(e.items, func(item expr) bool { return has(item, atom) })
}

// write sends what a check needs of the theory, in Dafny's order, and then the check.
func (t *theory) write(out *bufio.Writer, check []string) {
	t.checks++
	for _, command := range check {
		for _, s := range t.within(nil, parse(command), true) {
			s.arises, s.mentioned = t.checks, t.checks
		}
	}
	for grows := !onlyReads(strings.Join(check, "")); grows; {
		grows = t.spread()
	}
	for _, s := range t.held {
		if s.declares != nil && s.declares.mentioned == t.checks {
			_, _ = out.WriteString(s.text + "\n") // an error comes back when out is flushed
		}
		for _, a := range s.axioms {
			if a.needed == t.checks {
				_, _ = out.WriteString("(assert " + a.text + ")\n")
			}
		}
	}
	for _, command := range check {
		_, _ = out.WriteString(command + "\n")
	}
}

// readsAssertion matches an assertion, within a check, that a function reads no more than it may.
var readsAssertion = regexp.MustCompile(`\(or %lbl%@\d+ \|b\$reqreads#[\d@]+\|\) :lblneg `)

// onlyReads reports whether that is all that a check asserts, as it is for most functions. Ours read no heap, so no
// axiom is needed.
func onlyReads(check string) bool {
	assertions := strings.Count(check, ":lblneg ")
	return assertions > 0 && assertions == len(readsAssertion.FindAllStringIndex(check, -1))
}

// spread marks the axioms that have come to matter, and reports whether there were any.
func (t *theory) spread() (grew bool) {
	absent := func(s *symbol) bool { return s.arises != t.checks }
	fires := func(trigger []*symbol) bool { return !slices.ContainsFunc(trigger, absent) }
	for _, held := range t.held {
		for _, a := range held.axioms {
			if a.needed == t.checks || !slices.ContainsFunc(a.triggers, fires) {
				continue
			}
			a.needed, grew = t.checks, true
			for _, s := range a.yields {
				s.arises = t.checks
			}
			for _, s := range a.mentions {
				s.mentioned = t.checks
			}
		}
	}
	return grew
}
