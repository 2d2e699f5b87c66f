package encode

import (
	"cmp"
	"slices"

	"asbefore/internal/contract"
	"asbefore/internal/project"
	"asbefore/internal/pyast"
	"asbefore/internal/pyval"
	"asbefore/internal/term"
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

// runs are the items of a short constant sequence of ints, in runs that count up. Provers do better with those than with a display.
type runs []run

type run struct {
	start, first, last *term.Term // its position, and its items
}

// runsOf returns nil for any other sequence.
func runsOf(items *term.Term) (all runs) {
	const mostItems = 128
	if !items.IsConst() || len(items.Args) > mostItems {
		return nil
	}
	for i, item := range items.Args {
		switch last := len(all) - 1; {
		case item.Op != term.OpBox || item.Tag != term.TagInt:
			return nil
		case last >= 0 && term.Add(all[last].last, term.Int(1)) == item.Args[0]:
			all[last].last = item.Args[0]
		default:
			all = append(all, run{term.Int(int64(i)), item.Args[0], item.Args[0]})
		}
	}
	return all
}

// at returns the item at a position, which must be in range.
func (all runs) at(i *term.Term) (item *term.Term) {
	for _, r := range all {
		here := term.Add(r.first, term.Sub(i, r.start))
		item = term.Ite(term.Le(r.start, i), here, cmp.Or(item, here))
	}
	return item
}

// indexOf returns the first position of a value, or -1.
func (all runs) indexOf(v *term.Term) *term.Term {
	sought, found := term.Unbox(term.TagInt, v), term.Int(-1)
	for _, r := range slices.Backward(all) {
		found = term.Ite(term.And(term.Le(r.first, sought), term.Le(sought, r.last)), term.Add(r.start, term.Sub(sought, r.first)), found)
	}
	return term.Ite(term.Is(term.TagInt, v), found, term.Int(-1))
}

// spreadProduct multiplies by each constant that a factor chooses between, which keeps the product linear.
func spreadProduct(a, b *term.Term) *term.Term {
	chooses := func(t *term.Term) bool { return t.Op == term.OpIte && (t.Args[1].IsConst() || t.Args[2].IsConst()) }
	switch {
	case a.IsConst() || b.IsConst():
	case chooses(a):
		return term.Ite(a.Args[0], spreadProduct(a.Args[1], b), spreadProduct(a.Args[2], b))
	case chooses(b):
		return spreadProduct(b, a)
	}
	return term.Mul(a, b)
}
