package library

import (
	"slices"
	"strings"

	"asbefore/internal/term"
)

// Statement is what a user's lemma says of all values of its parameters. It only guides the search: a prover checks it against the lemma.
type Statement struct {
	Params []*term.Term
	Fact   *term.Term
}

// Arguments converts values to the sorts of the parameters.
func (s *Statement) Arguments(values []*term.Term) []*term.Term {
	args := slices.Clone(values)
	for i, param := range s.Params {
		args[i] = term.Unbox(map[term.Sort]term.Tag{term.IntSort: term.TagInt, term.BoolSort: term.TagBool}[param.Sort], values[i])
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
	p := parser{vars: map[string]*term.Term{}, functions: map[string]*term.Function{}}
	for _, entry := range Entries() {
		p.functions[entry.Name] = entry.Func
	}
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
	if slices.ContainsFunc(term.Subterms(s.Fact), func(t *term.Term) bool { return !t.WellSorted() || t.Func == euclidDiv }) {
		return nil
	}
	return s
}

// quantifier reads what follows "forall". Without a trigger, it gives a copy for each call that could be one.
func (p *parser) quantifier() *term.Term {
	var bound, trigger []*term.Term
	for more := true; more; more = p.take(",") {
		name, sort := p.next(), "int"
		if p.take(":") {
			sort = p.next()
		}
		bound = append(bound, p.declare(name, sort))
	}
	if p.take("{:trigger") {
		trigger = p.list("}")
	}
	within := term.True
	if p.take("|") {
		within = p.binary(0)
	}
	p.take("::")
	body := term.Implies(within, p.binary(0))
	if trigger != nil {
		return term.Forall(bound, body, trigger...)
	}
	var copies []*term.Term
	for _, t := range term.Subterms(body) {
		plain := func(arg *term.Term) bool {
			return slices.Contains(bound, arg) || !slices.ContainsFunc(term.Vars(arg), func(v *term.Term) bool { return slices.Contains(bound, v) })
		}
		if t.Op == term.OpCall && !slices.ContainsFunc(bound, func(v *term.Term) bool { return !slices.Contains(t.Args, v) }) &&
			!slices.ContainsFunc(t.Args, func(arg *term.Term) bool { return !plain(arg) }) {
			copies = append(copies, term.Forall(bound, body, t))
		}
	}
	if copies == nil {
		panic("library: a quantifier has no trigger")
	}
	return term.And(copies...)
}

// pythonOperator applies one of the functions by which sidecars name Python's //, % and **, or returns nil.
func (p *parser) pythonOperator(name string, args []*term.Term) *term.Term {
	switch {
	case name == "PyPow":
		return term.Call(p.functions["Pow"], args...)
	case name != "PyFloorDiv" && name != "PyMod":
		return nil
	case args[1].IsConst() && args[1].Int.Sign() > 0:
		return apply(map[string]string{"PyFloorDiv": "/", "PyMod": "%"}[name], args[0], args[1])
	case name == "PyMod":
		return term.Sub(args[0], term.Mul(term.Call(p.functions["FloorDiv"], args...), args[1]))
	}
	return term.Call(p.functions["FloorDiv"], args...)
}
