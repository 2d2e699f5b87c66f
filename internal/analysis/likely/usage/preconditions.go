package usage

import (
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// Operand is a parameter, or an attribute of one, as it is spelt and with its type.
type Operand struct {
	Text string
	Type project.Type
}

// Present returns, for each operand that may be None, the condition that it is not.
func Present(operands []Operand) (all []string) {
	for _, o := range operands {
		if o.Type.Kind == project.Union && o.is(project.None) {
			all = append(all, o.Text+" is not None")
		}
	}
	return all
}

func (o Operand) is(kinds ...project.TypeKind) bool {
	isOfKind := func(t project.Type) bool { return slices.Contains(kinds, t.Kind) }
	return isOfKind(o.Type) || o.Type.Kind == project.Union && slices.ContainsFunc(o.Type.Args, isOfKind)
}

func (o Operand) isNumber() bool { return o.is(project.Int, project.Float) }

func (o Operand) isSequence() bool {
	return o.is(project.List, project.VarTuple, project.Str, project.Bytes)
}

func (o Operand) holdsNumbers() bool {
	return o.Type.Kind != project.Union && o.isSequence() && len(o.Type.Args) == 1 &&
		Operand{Type: o.Type.Args[0]}.isNumber()
}

// NotNegative returns the conditions that no number among the operands, or in one, is below zero.
func NotNegative(operands []Operand) []string { return signs(operands, " >= 0") }

func signs(operands []Operand, test string) (all []string) {
	for _, o := range operands {
		if o.isNumber() {
			all = append(all, o.Text+test)
		} else if o.holdsNumbers() {
			item := "x"
			for slices.ContainsFunc(operands, func(o Operand) bool { return syntax.FirstPart(o.Text) == item }) {
				item += "_"
			}
			all = append(all, "all("+item+test+" for "+item+" in "+o.Text+")")
		}
	}
	return all
}

// Preconditions returns the conditions that functions commonly put on such operands, the weakest first.
func Preconditions(operands []Operand) []string {
	var filled, related []string
	for i, a := range operands {
		if a.isSequence() || a.is(project.Dict, project.Set) {
			filled = append(filled, "len("+a.Text+") > 0")
		}
		for j, b := range operands {
			switch {
			case i != j && a.isNumber() && b.isNumber():
				related = append(related, a.Text+" <= "+b.Text)
			case a.is(project.Int) && b.isSequence():
				related = append(related, "0 <= "+a.Text+" <= len("+b.Text+")")
			case i < j && a.isSequence() && b.isSequence():
				related = append(related, "len("+a.Text+") == len("+b.Text+")")
			}
		}
	}
	return slices.Concat(NotNegative(operands), filled, signs(operands, " > 0"), related)
}

// Guards returns the conditions under which a statement would not raise, as far as they speak only of the operands.
// The statement is the innermost of a function at some line.
func Guards(c *project.Callable, line int, operands []Operand) (all []string) {
	m := c.Module
	operandOf := func(n *pyast.Node) Operand {
		at := slices.IndexFunc(operands, func(o Operand) bool { return o.Text == m.SourceOf(n) })
		if at < 0 {
			return Operand{}
		}
		return operands[at]
	}
	add := func(text string, parts ...*pyast.Node) {
		if !slices.ContainsFunc(parts, func(part *pyast.Node) bool { return !isKnownOnEntry(c, part) }) {
			all = append(all, text)
		}
	}
	c.Node.Walk(func(n *pyast.Node) bool {
		switch {
		case n.Line != line:
		case n.Is(pyast.Assert):
			add(m.SourceOf(n.Test()), n.Test())
		case n.Is(pyast.Raise) && m.Parent(n).Is(pyast.If):
			if test := m.Parent(n).Test(); slices.Contains(m.Parent(n).Body(), n) {
				add(negation(m, test), test)
			} else {
				add(m.SourceOf(test), test)
			}
		case n.Is(pyast.BinOp, pyast.AugAssign) && slices.Contains(divisions, n.Op()):
			divisor := n.Right()
			if n.Is(pyast.AugAssign) {
				divisor = n.Value()
			}
			add(asOperand(m, divisor)+" != 0", divisor)
		case n.Is(pyast.Subscript) && !n.Slice().Is(pyast.Slice):
			whole, key := operandOf(n.Value()), asOperand(m, n.Slice())
			switch {
			case whole.is(project.Dict):
				add(key+" in "+whole.Text, n.Slice())
			case whole.isSequence() && n.Slice().Is(pyast.Constant):
				add("len(" + whole.Text + ") > " + key)
			case whole.isSequence() && !n.Slice().Is(pyast.UnaryOp):
				add("0 <= "+key+" < len("+whole.Text+")", n.Slice())
			}
		case n.Is(pyast.Call) && len(n.Args()) == 1 && (n.Func().Attr() == "index" || n.Func().Attr() == "remove"):
			add(asOperand(m, n.FirstArg())+" in "+m.SourceOf(n.Func().Value()), n.FirstArg(), n.Func().Value())
		}
		return true
	})
	return all
}

var divisions = []pyast.Operator{pyast.Div, pyast.FloorDiv, pyast.Mod}

// isKnownOnEntry reports whether an expression reads a parameter, and no other variable of the function.
func isKnownOnEntry(c *project.Callable, n *pyast.Node) bool {
	scope, count := c.Node.Scope, len(c.Node.Params())
	reads := func(names []string) bool {
		return n.Any(func(part *pyast.Node) bool {
			return part.Is(pyast.Name) && part.In.Owner(part.ID()) == scope && slices.Contains(names, part.ID())
		})
	}
	return (n.Is(pyast.Constant) || reads(scope.Locals[:count])) && !reads(scope.Locals[count:]) &&
		!syntax.HasKind(n, pyast.NamedExpr) && n.Line == n.EndLine
}

// asOperand spells an expression so that it can stand in a comparison.
func asOperand(m *project.Module, n *pyast.Node) string {
	if n.Is(pyast.BoolOp, pyast.Compare, pyast.IfExp, pyast.Lambda, pyast.Tuple) || n.Op() == pyast.Not {
		return "(" + m.SourceOf(n) + ")"
	}
	return m.SourceOf(n)
}

var opposites = map[pyast.Operator]string{
	pyast.Lt: ">=", pyast.LtE: ">", pyast.Gt: "<=", pyast.GtE: "<", pyast.Eq: "!=", pyast.NotEq: "==",
	pyast.In: "not in", pyast.NotIn: "in", pyast.Is: "is not", pyast.IsNot: "is",
}

func negation(m *project.Module, test *pyast.Node) string {
	switch {
	case test.Is(pyast.UnaryOp) && test.Op() == pyast.Not:
		return m.SourceOf(test.Operand())
	case test.Is(pyast.Compare) && len(test.Ops()) == 1:
		return asOperand(m, test.Left()) + " " + opposites[test.FirstOp()] + " " + asOperand(m, test.FirstComparator())
	case test.Is(pyast.BoolOp) && test.Op() == pyast.Or:
		var parts []string
		for _, part := range test.Values() {
			parts = append(parts, Conjunct(negation(m, part)))
		}
		return strings.Join(parts, " and ")
	}
	return "not " + asOperand(m, test)
}

// Conjunct spells a condition so that it can stand beside `and`.
func Conjunct(condition string) string {
	if strings.Contains(condition, " or ") || strings.Contains(condition, " else ") {
		return "(" + condition + ")"
	}
	return condition
}
