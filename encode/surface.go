package encode

import (
	"slices"

	"asbefore/history/edits"
	"asbefore/internal/analysis/flow"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// Summarises reports whether a proof of the pair would let callers treat its two versions as one function. For that,
// both must accept just the same calls.
func Summarises(c *edits.Ledger, pair *edits.Pair) bool {
	if pair.Old == nil || pair.New == nil || pair.Old.Name == project.ModuleCode {
		return false
	}
	old, next := pair.Old.Node, pair.New.Node
	return slices.EqualFunc(old.Params(), next.Params(), func(a, b pyast.Param) bool {
		if a.Name != b.Name || a.Kind != b.Kind || (a.Default == nil) != (b.Default == nil) {
			return false
		}
		return a.Default == nil || sameDefault(c, pair, a, b)
	})
}

func versions(pair *edits.Pair) []*project.Callable { return []*project.Callable{pair.Old, pair.New} }

func sameDefault(c *edits.Ledger, pair *edits.Pair, old, next pyast.Param) bool {
	if next.Default == nil {
		return false
	}
	a, b := pair.Old.Default(old.Name), pair.New.Default(next.Name)
	x, xConst := a.(project.Const)
	y, yConst := b.(project.Const)
	if xConst || yConst {
		return xConst && yConst && x.String() == y.String()
	}
	return samePrint(c, pair, old.Default, next.Default) && (isTuple(a) && isTuple(b) || c.Key(a) == c.Key(b))
}

func isTuple(v project.Value) bool {
	_, ok := v.(project.Tuple)
	return ok
}

func sameDecorators(c *edits.Ledger, pair *edits.Pair) bool {
	return slices.EqualFunc(pair.Old.Decorators, pair.New.Decorators, func(a, b *pyast.Node) bool {
		return samePrint(c, pair, a, b)
	})
}

func samePrint(c *edits.Ledger, pair *edits.Pair, old, next *pyast.Node) bool {
	a, aOuter := c.Print(pair.Old.Module, old)
	b, bOuter := c.Print(pair.New.Module, next)
	return a == b && slices.EqualFunc(aOuter, bOuter, func(x, y flow.Variable) bool { return x.Name == y.Name })
}
