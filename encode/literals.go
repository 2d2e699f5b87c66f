package encode

import (
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/contract"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// A precondition "name == literal" lets the proof of a contract compute with the literal.

const assumeLiterals = "a global that a precondition equates with a literal has the literal's types"

// equations calls a function for each name that a contract's preconditions equate with a literal.
func equations(c *contract.Contract, equate func(name *pyast.Node, literal pyval.Value)) {
	for _, clause := range c.Requires {
		parts := []*pyast.Node{clause.Lambda.BodyExpr()}
		if parts[0].Is(pyast.BoolOp) && parts[0].Op() == pyast.And {
			parts = parts[0].Values()
		}
		for _, n := range parts {
			if !n.Is(pyast.Compare) || !slices.Equal(n.Ops(), []pyast.Operator{pyast.Eq}) || !n.Left().Is(pyast.Name) {
				continue
			}
			if literal, ok := c.Callable.Module.Literal(n.FirstComparator()); ok {
				equate(n.Left(), literal)
			}
		}
	}
}

// fixGlobals takes for tables the lists that are built on import, where the precondition spells them out.
func (l *lowerer) fixGlobals(c *contract.Contract) {
	l.checking.tables = map[project.Variable]pyval.Value{}
	equations(c, func(name *pyast.Node, literal pyval.Value) {
		if !project.IsGlobal(name.In, name.ID()) || literal.Kind != pyval.KindList {
			return
		}
		if global, ok := c.Callable.Module.Global(name.ID()).(project.Variable); ok && global.Stable && global.Module.FilledOnlyOnImport(global.Name) {
			l.checking.tables[global] = literal
			l.reliesOn(assumeLiterals)
		}
	})
}

// fixArguments replaces each argument by the literal of its own type that it equals.
func (l *lowerer) fixArguments(own *activation) {
	equations(own.Contract, func(name *pyast.Node, literal pyval.Value) {
		given := own.args[name.ID()]
		if t := types.OfConstant(literal); given != nil && !l.st.dead && t.Is(types.Int, types.Str, types.Bytes) && l.typeOf(given).Kind == t.Kind {
			own.args[name.ID()] = l.constant(literal)
			l.store(l.frame.scope, name.ID(), own.args[name.ID()])
		}
	})
}
