package contracts

import (
	"fmt"
	"maps"
	"slices"

	"asbefore/encode"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/types"
	"asbefore/internal/contract"
	"asbefore/internal/python/pyast"
)

// activation is one call of a function that has a contract. It implements encode.Activation.
type activation struct {
	*contract.Contract
	c    *checker
	args map[string]encode.Value
	// olds make a fresh copy of what each old(...) was on entry.
	olds map[*contract.Expr]func() encode.Value
	// binding means that its loops' clauses are obligations, and not only hints.
	binding bool
	// innermost is the loop with clauses whose body is being lowered, or nil.
	innermost *loop
	// start is the count of steps on entry, or nil if they are not counted.
	start *term.Term
}

// reader gives the value of a name in a clause, or nil if it is not bound.
type reader = func(name string) encode.Value

func (a *activation) argument(name string) encode.Value { return a.args[name] }

func (c *checker) activate(own *contract.Contract, args map[string]encode.Value) *activation {
	for _, name := range slices.Sorted(maps.Keys(args)) {
		c.l.KeepAlive(args[name])
	}
	return &activation{Contract: own, c: c, args: args, olds: map[*contract.Expr]func() encode.Value{}}
}

// saveOldValues computes each old(...) of the contract, now.
func (a *activation) saveOldValues() {
	clauses := slices.Clone(a.Ensures)
	a.Callable.Node.Walk(func(n *pyast.Node) bool {
		if claimed := a.loopClauses(n); claimed != nil {
			clauses = append(append(clauses, claimed.Invariants...), claimed.Decreases)
		}
		for _, proof := range slices.Concat(a.Before[n], a.After[n]) {
			clauses = append(clauses, proof.Args)
		}
		return true
	})
	for _, clause := range slices.DeleteFunc(clauses,
		func(clause *contract.Expr) bool { return clause == nil || clause.RunOnly }) {
		for _, old := range clause.Olds {
			if a.olds[old] = a.snapshot(old); isOnlyIdentified(clause, old) {
				a.olds[old] = a.keep(old, a.olds[old])
			}
		}
	}
}

// isOnlyIdentified reports whether a clause does nothing with an old value but test it with "is".
func isOnlyIdentified(clause, old *contract.Expr) bool {
	name, tests := contract.OldName(slices.Index(clause.Olds, old)), 0
	clause.Lambda.Walk(func(n *pyast.Node) bool {
		if n.ID() == name {
			tests--
		}
		if len(n.Ops()) == 1 && n.FirstOp().IsIdentity() &&
			(n.Left().ID() == name || n.FirstComparator().ID() == name) {
			tests++
		}
		return true
	})
	return tests == 0
}

// keep is snapshot for an instance of which only the identity matters. Any other value gets the copy.
func (a *activation) keep(old *contract.Expr, copied func() encode.Value) func() encode.Value {
	l := a.c.l
	s := l.Symbolically(func() encode.Value { return a.evaluate(old, a.argument) })
	if s.Value.Type.Member(types.Instance) == nil {
		return copied
	}
	return func() encode.Value {
		l.Assume(s.Assumed)
		l.When(term.Not(s.Returns), func() { l.GiveUp("needs old(" + old.Text + "), which may raise") })
		return s.Value
	}
}

func (a *activation) snapshot(old *contract.Expr) func() encode.Value {
	l := a.c.l
	if whole := a.args[old.Lambda.BodyExpr().ID()]; whole != nil {
		if restore := l.SnapshotDict(whole); restore != nil {
			return restore
		}
	}
	s, thaw := l.Frozen(func() encode.Value { return a.evaluate(old, a.argument) },
		"needs a copy of an object that is not modelled")
	return func() encode.Value {
		l.Assume(s.Assumed)
		why := "needs old(" + old.Text + "), which may raise or is not modelled"
		l.When(term.Not(s.Returns), func() { l.GiveUp(why) })
		return thaw()
	}
}

// evaluate lowers an expression of the contract. It must be called within Lowering.Symbolically.
func (a *activation) evaluate(e *contract.Expr, read reader) encode.Value {
	args := map[string]encode.Value{}
	for _, name := range e.Names {
		if v := a.lookUp(e, name, read); v != nil {
			args[name] = v
			a.c.l.KeepAlive(v)
		}
	}
	return a.c.run(a.Contract, e.Lambda, args)
}

func (a *activation) lookUp(e *contract.Expr, name string, read reader) encode.Value {
	for i, old := range e.Olds {
		if name == contract.OldName(i) {
			return a.olds[old]()
		}
	}
	if name == contract.Steps {
		return a.stepsSoFar()
	}
	if name == contract.Ghost {
		return ghost{a.c, a.Contract}
	}
	return read(name)
}

// run lowers a clause or a spec function. Its globals are the spec functions, then those of the callable's module.
func (c *checker) run(owner *contract.Contract, def *pyast.Node, args map[string]encode.Value) encode.Value {
	c.clauses++
	defer func() { c.clauses-- }()
	return c.l.RunBeside(owner.Callable, def, args, func(name string) encode.Callee {
		if spec := owner.SpecNamed(name); spec != nil {
			return specFunction{c, spec, owner}
		}
		if name == contract.Ghost {
			return ghost{c, owner}
		}
		return nil
	})
}

// holds lowers a clause as code that returns if it is true, and raises if it is false.
func (a *activation) holds(e *contract.Expr, read reader) encode.Symbolic {
	l := a.c.l
	return l.Symbolically(func() encode.Value {
		if !e.RunOnly {
			l.RaiseUnless(l.Truth(a.evaluate(e, read)))
		}
		return encode.None
	})
}

// ghost is the function that applies a sidecar's predicate: ghost("Sorted", xs).
type ghost struct {
	c     *checker
	owner *contract.Contract
}

func (g ghost) Call(args []encode.Argument) encode.Value {
	if !g.c.hasSidecarsOf(g.owner) {
		g.c.l.GiveUp("applies a predicate of another module's sidecar")
		return encode.Never
	}
	values, _ := encode.PlainValues(args)
	name, _ := encode.StringOf(values[0])
	given := g.c.sidecarArguments(values[1:])
	return encode.Bool(term.Call(g.c.predicate(name, len(given)), given...))
}

// hasSidecarsOf reports whether a contract's predicates are those that the provers will be given.
func (c *checker) hasSidecarsOf(owner *contract.Contract) bool {
	sameText := func(a, b contract.Sidecar) bool { return a.Text == b.Text }
	return maps.EqualFunc(owner.Sidecars, c.contractOf(c.subject.Pair.Old).Sidecars, sameText) &&
		maps.EqualFunc(owner.Sidecars, c.contractOf(c.subject.Pair.New).Sidecars, sameText)
}

// predicate returns the one function that stands for a sidecar's predicate in this encoding.
func (c *checker) predicate(name string, arity int) *term.Function {
	for _, f := range c.predicates {
		if f.Name == name && len(f.Params) == arity {
			return f
		}
	}
	f := &term.Function{Name: name, Sort: term.BoolSort, Sidecar: true}
	for i := range arity {
		f.Params = append(f.Params, term.Var(fmt.Sprint("any_a", i), term.ValSort))
	}
	c.predicates = append(c.predicates, f)
	return f
}

func (c *checker) sidecarArguments(values []encode.Value) []*term.Term {
	terms := make([]*term.Term, len(values))
	for i, v := range values {
		frozen, ok := c.l.Freeze(v)
		if !ok {
			c.l.GiveUp("gives a sidecar an object that is not a plain value")
		}
		terms[i] = frozen.Term
	}
	return terms
}
