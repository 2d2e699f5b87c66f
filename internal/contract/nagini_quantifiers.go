package contract

import (
	"maps"
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pytoken"
)

// This file translates Nagini's quantifiers. One over all ints becomes one over a range, outside which its guard is
// false.

// order says that one side is at most the other, or below it.
type order struct {
	low, high *pyast.Node
	strict    bool
}

// quantified splits a quantifier into its domains, its variables and its body, less the triggers.
func quantified(call *pyast.Node) (domains []*pyast.Node, names []string, body *pyast.Node) {
	args := call.Args()
	if len(args) < 2 || !args[len(args)-1].Is(pyast.Lambda) {
		return nil, nil, nil
	}
	lambda := args[len(args)-1]
	if body = lambda.FirstOfBody(); body.Is(pyast.Tuple) && len(body.Elts()) == 2 {
		body = body.Elts()[0]
	}
	return args[:len(args)-1], paramNames(lambda), body
}

func (t *translator) quantifier(call *pyast.Node, exists bool) string {
	domains, names, body := quantified(call)
	if body == nil || len(domains) != len(names) {
		return t.refuse(call, "a quantifier takes a domain for each variable, and then a lambda")
	}
	for _, name := range names {
		isUsed := func(value string) bool { return slices.Contains(pytoken.BareNames(value), name) }
		if t.values[name] != "" || slices.ContainsFunc(slices.Collect(maps.Values(t.values)), isUsed) {
			return t.refuse(call, "the variable of this quantifier hides another; rename it")
		}
	}
	orders, unbound := t.guards(body, exists)
	loops := ""
	for i, name := range names {
		domain := t.operand(domains[i])
		if project.IsExternal(t.module.AsGlobal(domains[i]), "builtins.int") {
			later := slices.Concat(names[i:], unbound)
			from, to := t.limit(name, orders, later, false), t.limit(name, orders, later, true)
			if domain = "range(" + from + ", " + to + ")"; from == "" || to == "" {
				return t.refuse(call, "a quantifier over int is read only if its guard bounds "+name+" on both sides")
			}
		} else if t.isType(domains[i]) {
			return t.refuse(call, "a quantifier over a type is read only for int")
		}
		loops += " for " + name + " in " + domain
	}
	return map[bool]string{false: "all", true: "any"}[exists] + "((" + t.claim(body) + ")" + loops + ")"
}

func (t *translator) isType(n *pyast.Node) bool {
	if n.Is(pyast.Subscript) {
		n = n.Value()
	}
	if n.Is(pyast.Name) && !project.IsGlobal(n.In, n.ID()) {
		return false
	}
	switch t.module.AsGlobal(n).(type) {
	case *project.Class, project.External:
		return true
	}
	return false
}

// guards returns the orders without which a body is trivial: false if some value must meet it, and else true.
// Those of an inner quantifier of the same kind count too, and then its variables are unbound.
func (t *translator) guards(body *pyast.Node, exists bool) (orders []order, unbound []string) {
	word := ""
	if body.Is(pyast.Call) {
		word = naginiName(t.module, body.Func())
	}
	switch {
	case word == "Forall" && !exists, word == "Exists" && exists:
		if _, names, inner := quantified(body); inner != nil {
			orders, unbound = t.guards(inner, exists)
			hides := func(n *pyast.Node) bool { return n.Is(pyast.Name) && isBoundOutside(n, body, names) }
			if !body.Any(hides) {
				return orders, append(unbound, names...)
			}
		}
		return nil, nil
	case exists:
		return ordersIn(body), nil
	case word == "Implies" && len(body.Args()) == 2:
		return ordersIn(body.FirstArg()), nil
	}
	return nil, nil
}

// isBoundOutside reports whether a name that a quantifier binds also has a meaning around it, as a lambda's parameter.
func isBoundOutside(n, call *pyast.Node, names []string) bool {
	return slices.Contains(names, n.ID()) && call.Func().Any(func(outer *pyast.Node) bool {
		return outer.Is(pyast.Name) && outer.In.Owner(n.ID()).Node.Is(pyast.Lambda)
	})
}

// ordersIn returns the comparisons that a test starts with, all of which must hold for it to be true. It stops at any
// other test, on which the later ones may rely.
func ordersIn(test *pyast.Node) (orders []order) {
	for _, part := range conjuncts(test) {
		if !part.Is(pyast.Compare) {
			break
		}
		left := part.Left()
		for i, right := range part.Comparators() {
			switch op := part.Ops()[i]; op {
			case pyast.Lt, pyast.LtE:
				orders = append(orders, order{left, right, op == pyast.Lt})
			case pyast.Gt, pyast.GtE:
				orders = append(orders, order{right, left, op == pyast.Gt})
			default:
				return orders
			}
			left = right
		}
	}
	return orders
}

func conjuncts(test *pyast.Node) (parts []*pyast.Node) {
	if !test.Is(pyast.BoolOp) || test.Op() != pyast.And {
		return []*pyast.Node{test}
	}
	for _, part := range test.Values() {
		parts = append(parts, conjuncts(part)...)
	}
	return parts
}

// mayRaise reports whether an expression does more than add, multiply and take lengths.
func (t *translator) mayRaise(n *pyast.Node) bool {
	return n.Any(func(part *pyast.Node) bool {
		if part.Is(pyast.Call) {
			word := naginiName(t.module, part.Func())
			return part.Func().ID() != "len" && word != "Result" && word != "Old"
		}
		return part.Is(pyast.Subscript) ||
			part.Is(pyast.BinOp) && !slices.Contains([]pyast.Operator{pyast.Add, pyast.Sub, pyast.Mult}, part.Op())
	})
}

// limit returns the start of a variable's range, or its stop, in terms of no unbound variable. It is "" if the orders
// give none. By way of another variable, the range may be wider than it need be.
func (t *translator) limit(name string, orders []order, unbound []string, upper bool) string {
	isUnbound := func(n *pyast.Node) bool { return n.Is(pyast.Name) && slices.Contains(unbound, n.ID()) }
	isOfOthers := func(o order) bool { return o.low.ID() != name && o.high.ID() != name }
	for i, o := range orders {
		own, other := o.high, o.low
		if upper {
			own, other = other, own
		}
		switch {
		case own.ID() != name:
		case t.mayRaise(other) && slices.ContainsFunc(orders[:i], isOfOthers): // they may be what keeps it from raising
		case !other.Any(isUnbound) && o.strict == upper:
			return t.value(other)
		case !other.Any(isUnbound):
			return t.operand(other) + " + 1"
		case other.Is(pyast.Name):
			rest := slices.Clone(orders)
			rest[i] = order{} // which is of others
			if found := t.limit(other.ID(), rest, unbound, upper); found != "" {
				return found
			}
		}
	}
	return ""
}
