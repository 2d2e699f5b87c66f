package library

import (
	"slices"
	"strings"

	"asbefore/encode/ir/term"
)

// Statement is what a user's lemma says of all values of its parameters. It only guides the search: a prover checks it
// against the lemma.
type Statement struct {
	Params []*term.Term
	Fact   *term.Term
}

// Arguments converts values to the sorts of the parameters.
func (s *Statement) Arguments(values []*term.Term) []*term.Term {
	args := slices.Clone(values)
	for i, param := range s.Params {
		tag := map[term.Sort]term.Tag{term.IntSort: term.TagInt, term.BoolSort: term.TagBool}[param.Sort]
		args[i] = term.Unbox(tag, values[i])
	}
	return args
}

// ReadStatement reads a lemma about ints and bools, from its "name: type" parameters and its clauses.
// It returns nil if they use more of Dafny than arithmetic, the library's functions, PyFloorDiv, PyMod and PyPow.
func ReadStatement(params, requires, ensures []string) (s *Statement) {
	defer func() {
		if recover() != nil { // the parser is made for the library, in which a mistake is a bug
			s = nil
		}
	}()
	p := newParser()
	s = &Statement{}
	for _, param := range params {
		name, sort, _ := strings.Cut(strings.ReplaceAll(param, " ", ""), ":")
		if sort != "int" && sort != "bool" {
			return nil
		}
		s.Params = append(s.Params, p.declare(name, sort))
	}
	all := func(clauses []string) *term.Term {
		whole := term.True
		for _, clause := range clauses {
			whole = term.And(whole, p.start(clause).until(""))
		}
		return whole
	}
	s.Fact = term.Implies(all(requires), all(ensures))
	isUnusable := func(t *term.Term) bool { return !t.WellSorted() || t.Func == euclidDiv }
	if slices.ContainsFunc(term.Subterms(s.Fact), isUnusable) {
		return nil
	}
	return s
}
