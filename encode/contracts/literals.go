package contracts

import (
	"iter"
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/contract"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// A precondition "name == literal" lets the proof of a contract compute with the literal.

// equations yields each name that a contract's preconditions equate with a literal.
func equations(c *contract.Contract) iter.Seq2[*pyast.Node, pyval.Value] {
	return func(yield func(*pyast.Node, pyval.Value) bool) {
		for _, clause := range c.Requires {
			for _, n := range conjuncts(clause.Lambda.BodyExpr()) {
				if !slices.Equal(n.Ops(), []pyast.Operator{pyast.Eq}) || !n.Left().Is(pyast.Name) {
					continue
				}
				if literal, ok := c.Callable.Module.Literal(n.FirstComparator()); ok && !yield(n.Left(), literal) {
					return
				}
			}
		}
	}
}

func conjuncts(n *pyast.Node) []*pyast.Node {
	if n.Is(pyast.BoolOp) && n.Op() == pyast.And {
		return n.Values()
	}
	return []*pyast.Node{n}
}

// fixGlobals takes for constants the lists that are built on import, where the precondition spells them out.
func (c *checker) fixGlobals(own *contract.Contract) {
	for name, literal := range equations(own) {
		if !project.IsGlobal(name.In, name.ID()) || literal.Kind != pyval.KindList {
			continue
		}
		global, ok := own.Callable.Module.Global(name.ID()).(project.Variable)
		if ok && global.Stable && global.Module.FilledOnlyOnImport(global.Name) {
			c.globals[global] = literal
			c.l.ReliesOn(assumeLiterals)
		}
	}
}

func (c *checker) ValueOf(global project.Variable) (pyval.Value, bool) {
	literal, fixed := c.globals[global]
	return literal, fixed
}

// fixArguments replaces each argument by the literal of its own type that it equals.
func (c *checker) fixArguments(own *activation) {
	for name, literal := range equations(own.Contract) {
		given, t := own.args[name.ID()], types.OfConstant(literal)
		if given != nil && t.Is(types.Int, types.Str, types.Bytes) && c.l.TypeOf(given).Kind == t.Kind {
			own.args[name.ID()] = c.l.AssignConstant(name.ID(), literal)
		}
	}
}
