package quantifiers

import "asbefore/encode/ir/term"

// EachKey states that a condition holds for each key of a table. Only a table that is not built here is quantified
// over, since a test for a key in any other does not stay one term.
func (b *Builder) EachKey(key, table, cond *term.Term) *term.Term {
	switch {
	case table == term.NoKeys:
		return term.True
	case table.Op == term.OpPut:
		return term.And(term.Subst{key: table.Args[1]}.Apply(cond), b.EachKey(key, table.Args[0], cond))
	}
	has := term.Has(table, key)
	return b.Forall(key, term.Implies(has, cond), has)
}

// DefineKeys assumes a fact of any value at all. A prover tries it on whatever is looked for in one of the tables that
// it tests, and on the keys that were put in some others.
func (b *Builder) DefineKeys(key, fact *term.Term, built ...*term.Term) {
	for _, t := range term.Subterms(fact) {
		if t.Op == term.OpHas && t.Args[1] == key {
			b.Define(b.Forall(key, fact, t))
		}
	}
	for _, table := range built {
		for ; table.Op == term.OpPut; table = table.Args[0] {
			b.Define(term.Subst{key: table.Args[1]}.Apply(fact))
		}
	}
}
