package usage

import (
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/assume"
	"asbefore/internal/python/pyast"
)

// ConventionsOf guesses those that an edit relies on, from what one version of a def has more often than
// the other.
func ConventionsOf(old, next *pyast.Node) assume.Conventions {
	gained := func(has func(*pyast.Node) bool) int { return count(next, has) - count(old, has) }
	compares := func(ops ...pyast.Operator) func(*pyast.Node) bool {
		return func(n *pyast.Node) bool {
			return slices.ContainsFunc(n.Ops(), func(op pyast.Operator) bool { return slices.Contains(ops, op) })
		}
	}
	c := assume.Conventions{
		Mirrored: gained(compares(pyast.Lt, pyast.LtE)) != 0 || gained(compares(pyast.Gt, pyast.GtE)) != 0,
		Negated:  gained(compares(pyast.NotEq))*gained(compares(pyast.Eq)) < 0,
		FromZero: gained(func(n *pyast.Node) bool { return n.Is(pyast.Slice) && n.Lower() == nil }) != 0,
		Iterated: gained(func(n *pyast.Node) bool { return n.Is(pyast.YieldFrom) }) != 0,
		Callable: gained(func(n *pyast.Node) bool { s, _ := project.StringLiteral(n); return s == "__call__" }) != 0,
	}
	changed := slices.Concat(expressionsOnlyIn(old, next), expressionsOnlyIn(next, old))
	c.Members = gained(searchesDisplay)*gained(compares(pyast.Eq, pyast.NotEq)) < 0
	c.Negated = c.Negated || c.Members && gained(compares(pyast.NotEq)) != 0
	c.Gets, c.Sized = map[*pyast.Node]bool{}, map[*pyast.Node]bool{}
	isGet := func(n *pyast.Node) bool { return methodOnValue(n) == "get" }
	tradesGet := gained(isGet)*gained(compares(pyast.In, pyast.NotIn)) < 0
	var measured []string
	for _, n := range changed {
		c.Gets[n] = tradesGet && isGet(n)
		if n.Func().ID() == "len" && len(n.Args()) == 1 {
			measured = append(measured, spelling(n.FirstArg()))
		}
	}
	if gained(func(n *pyast.Node) bool { return n.Func().ID() == "len" }) != 0 {
		for _, n := range changed {
			c.Sized[n] = slices.Contains(measured, spelling(n))
		}
	}
	c.Printed = slices.ContainsFunc(changed, func(n *pyast.Node) bool { return n.ID() == "print" })
	c.Paths = map[*pyast.Node]bool{}
	movesPaths := gained(func(n *pyast.Node) bool { return olderPathNames[n.ID()] }) != 0
	for _, n := range changed {
		if method := methodOnValue(n); method != "" && movesPaths {
			c.Paths[n] = gained(func(other *pyast.Node) bool { return methodOnValue(other) == method }) != 0
		}
	}
	loops := gained(func(n *pyast.Node) bool { return n.Is(pyast.For, pyast.While, pyast.Comprehension) })
	if loops < 0 {
		c.Consumers = ofKinds(expressionsOnlyIn(next, old), pyast.Call)
	} else if loops > 0 {
		c.Consumers = ofKinds(expressionsOnlyIn(old, next), pyast.Call)
	}
	if gained(expectsFailure) == 0 { // or else the edit is about the reads that raise
		moved := slices.Concat(expressionsOnlyIn(old, next), movedIn(old, next))
		c.Reads = ofKinds(moved, pyast.Attribute, pyast.Subscript)
	}
	return c
}

func searchesDisplay(n *pyast.Node) bool {
	return n.FirstOp().IsMembership() && n.FirstComparator().Is(pyast.Tuple, pyast.List)
}

var olderPathNames = pyast.Names("os open exists isfile isdir islink")

// methodOnValue returns the name of the method that a node calls, or "". Those of os and os.path do not count.
func methodOnValue(n *pyast.Node) string {
	if !n.Is(pyast.Call) || !n.Func().Is(pyast.Attribute) {
		return ""
	}
	if owner := n.Func().Value(); owner.ID() == "os" || owner.Is(pyast.Attribute) && owner.Value().ID() == "os" {
		return ""
	}
	return n.Func().Attr()
}

func ofKinds(nodes []*pyast.Node, kinds ...pyast.Kind) map[*pyast.Node]bool {
	chosen := map[*pyast.Node]bool{}
	for _, n := range nodes {
		chosen[n] = n.Is(kinds...)
	}
	return chosen
}

func count(def *pyast.Node, has func(*pyast.Node) bool) (n int) {
	for _, node := range syntax.Nodes(def) {
		if has(node) {
			n++
		}
	}
	return n
}

var probes = pyast.Names("hasattr getattr suppress")

func expectsFailure(n *pyast.Node) bool {
	return n.Is(pyast.ExceptHandler) || n.Is(pyast.Call) && probes[n.Func().LastName()]
}

// movedIn returns the nodes of those statements of a def that another has too, but in another order.
func movedIn(def, other *pyast.Node) (nodes []*pyast.Node) {
	own, others := sharedStatements(def, other), sharedStatements(other, def)
	if len(own) != len(others) {
		return nil
	}
	for i, statement := range own {
		if spellAll(statement) != spellAll(others[i]) {
			nodes = append(nodes, statement...)
		}
	}
	return nodes
}

func sharedStatements(def, other *pyast.Node) [][]*pyast.Node {
	shared := spellingsIn(other)
	return slices.DeleteFunc(ownNodesOfStatements(def), func(own []*pyast.Node) bool { return !shared[spellAll(own)] })
}
