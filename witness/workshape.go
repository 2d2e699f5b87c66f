package witness

import (
	"fmt"
	"maps"
	"strings"

	"asbefore/internal/analysis/calls"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
	"asbefore/internal/steps"
)

// This file tells from syntax whether an edit could raise the order of a callable's steps. Counting is for those only.

func (s *Search) mayGrow() bool {
	if s.verifying != nil || s.old == nil || s.new == nil || s.gen == nil || s.stopped {
		return false
	}
	repeats := func(c *project.Callable) bool { return c == s.new || c.Node.Any(passesOverItems) }
	return !maps.Equal(workShape(s.old), workShape(s.new)) &&
		(s.new.Node.Any(passesOverItems) || calls.NamesCallee(s.new, s.new.Node, repeats))
}

func isRepetition(n *pyast.Node) bool {
	return n.Is(pyast.For, pyast.AsyncFor, pyast.While) ||
		n.Is(pyast.ListComp, pyast.SetComp, pyast.DictComp, pyast.GeneratorExp)
}

// costly holds the last names of the functions and methods that have a price, and free those that have none.
var costly, free = func() (costly, free map[string]bool) {
	costly, free = map[string]bool{}, map[string]bool{}
	for name, price := range steps.Prices {
		name, _, _ = strings.Cut(name[strings.LastIndexByte(name, '.')+1:], "/")
		costly[name] = costly[name] || price != ""
		free[name] = !costly[name]
	}
	return costly, free
}()

func passesOverItems(n *pyast.Node) bool {
	return isRepetition(n) || n.Is(pyast.Slice) || n.FirstOp().IsMembership() ||
		n.Is(pyast.Call) && costly[n.Func().LastName()]
}

// workShape counts the parts of a callable on which the order of its steps may depend, each with its depth in loops.
func workShape(c *project.Callable) map[string]int {
	shape := map[string]int{}
	var visit func(from *pyast.Node, depth int)
	visit = func(from *pyast.Node, depth int) {
		from.Walk(func(n *pyast.Node) bool {
			if n != from && isRepetition(n) {
				visit(n, depth+1)
				return false
			}
			if part := partOfWork(c, n, depth > 0); part != "" {
				shape[fmt.Sprint(depth, " ", part)]++
			}
			return !n.Is(pyast.Raise)
		})
	}
	visit(c.Node, 0)
	for _, decorator := range c.Decorators { // such as a cache
		shape["@"+decorator.LastName()]++
	}
	return shape
}

func partOfWork(c *project.Callable, n *pyast.Node, inLoop bool) string {
	switch {
	case n.Is(pyast.Call) && !free[n.Func().LastName()]:
		return "call " + n.Func().LastName()
	case n.Is(pyast.For, pyast.While, pyast.Comprehension) || n.FirstOp().IsMembership():
		return n.Kind.String() + " " + strings.TrimSpace(c.Module.Lines(headLine(n), headLine(n))[0])
	case n.Is(pyast.List, pyast.Set, pyast.Dict, pyast.Slice, pyast.ListComp, pyast.SetComp, pyast.DictComp),
		inLoop && n.Is(pyast.Break, pyast.Return):
		return n.Kind.String()
	case inLoop && n.Is(pyast.BinOp, pyast.AugAssign):
		return n.Kind.String() + n.Op().String()
	}
	return ""
}

func headLine(n *pyast.Node) int {
	if n.Is(pyast.Comprehension) {
		return n.Iter().Line
	}
	return n.Line
}
