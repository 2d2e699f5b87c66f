package encode

import (
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/contract"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// A precondition "name == literal" lets the proof of a contract compute with the literal.

const assumeLiterals = "a global that a precondition equates with a literal has the literal's types"

// equations calls a function for each name that a contract's preconditions equate with a literal.
func equations(c *contract.Contract, equate func(name *pyast.Node, literal pyval.Value)) {
	for _, clause := range c.Requires {
		parts := []*pyast.Node{clause.Lambda.Child("body")}
		if parts[0].Is("BoolOp") && parts[0].Word("op") == "And" {
			parts = parts[0].List("values")
		}
		for _, n := range parts {
			if !n.Is("Compare") || !slices.Equal(n.Words("ops"), []string{"Eq"}) || !n.Child("left").Is("Name") {
				continue
			}
			if literal, ok := c.Callable.Module.Literal(n.Child("comparators")); ok {
				equate(n.Child("left"), literal)
			}
		}
	}
}

// fixGlobals takes for tables the lists that are built on import, where the precondition spells them out.
func (l *lowerer) fixGlobals(c *contract.Contract) {
	l.checking.tables = map[project.Variable]pyval.Value{}
	equations(c, func(name *pyast.Node, literal pyval.Value) {
		if !project.IsGlobal(name.In, name.Word("id")) || literal.Kind != pyval.KindList {
			return
		}
		if global, ok := c.Callable.Module.Global(name.Word("id")).(project.Variable); ok && global.Stable && global.Module.SettledOnImport(global.Name) {
			l.checking.tables[global], l.uses[assumeLiterals] = literal, true
		}
	})
}

// fixArguments replaces each argument by the literal of its own type that it equals.
func (l *lowerer) fixArguments(own *activation) {
	equations(own.Contract, func(name *pyast.Node, literal pyval.Value) {
		given := own.args[name.Word("id")]
		if t := constantType(literal); given != nil && !l.st.dead && t.is(kInt, kStr, kBytes) && l.typeOf(given).kind == t.kind {
			own.args[name.Word("id")] = l.constant(literal)
			l.store(l.frame.scope, name.Word("id"), own.args[name.Word("id")])
		}
	})
}
