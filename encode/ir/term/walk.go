package term

import (
	"slices"
)

// Subterms returns the distinct terms within the roots, each after its arguments.
func Subterms(roots ...*Term) []*Term {
	seen := map[*Term]bool{}
	var order []*Term
	var visit func(*Term)
	visit = func(t *Term) {
		if !seen[t] {
			seen[t] = true
			for _, arg := range t.Args {
				visit(arg)
			}
			order = append(order, t)
		}
	}
	for _, root := range roots {
		visit(root)
	}
	return order
}

// Calls reports whether the term has a call of a function that passes a test.
func (t *Term) Calls(test func(*Function) bool) bool {
	return slices.ContainsFunc(Subterms(t), func(part *Term) bool { return part.Op == OpCall && test(part.Func) })
}

// Vars returns the free variables of the roots. A bound variable's name must be used for nothing else.
func Vars(roots ...*Term) []*Term {
	var vars, bound []*Term
	for _, t := range Subterms(roots...) {
		switch t.Op {
		case OpVar:
			vars = append(vars, t)
		case OpForall:
			own, _, _ := t.Quantified()
			bound = append(bound, own...)
		}
	}
	return slices.DeleteFunc(vars, func(v *Term) bool { return slices.Contains(bound, v) })
}

// Open returns the subterms of the roots that have a variable which a quantifier around them binds.
func Open(roots ...*Term) map[*Term]bool {
	all, free, open := Subterms(roots...), map[*Term][]*Term{}, map[*Term]bool{}
	for _, t := range all {
		if t.Op == OpForall {
			vars, _, _ := t.Quantified()
			for _, v := range vars {
				free[v] = []*Term{v}
			}
		}
	}
	for _, t := range all {
		for _, arg := range t.Args {
			for _, v := range free[arg] {
				binds := t.Op == OpForall && slices.Contains(t.Args[:t.Int.Int64()], v)
				if !binds && !slices.Contains(free[t], v) {
					free[t] = append(free[t], v)
				}
			}
		}
		open[t] = len(free[t]) > 0
	}
	return open
}
