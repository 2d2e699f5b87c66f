package edits

import (
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// This file prints one form for some statements of a function that can be written in two, and act alike on any objects.
// They are the commonest of a linter's fixes, which then need no prover however long the function is.

// sequence prints statements. What an else holds comes after its if statement, where the first branch never gets there:
//
//	if done: return
//	else: work()
func (p *printer) sequence(nodes []*pyast.Node) {
	for _, n := range nodes {
		if IsGuard(n) {
			p.write("guard")
			p.node(n.Test())
			p.nodes(n.Body())
			p.sequence(n.OrElse())
		} else if target := chosenName(n); target != nil {
			p.write("choose")
			p.choice(n)
			p.node(target)
		} else {
			p.node(n)
		}
	}
}

// IsGuard reports whether a statement is an if whose first branch never comes to its end.
func IsGuard(n *pyast.Node) bool {
	return n.Is(pyast.If) && n.In.Kind == pyast.FunctionScope && endsInJump(n.Body())
}

func endsInJump(block []*pyast.Node) bool {
	if len(block) == 0 {
		return false
	}
	last := block[len(block)-1]
	if last.Is(pyast.If) {
		return endsInJump(last.Body()) && endsInJump(last.OrElse())
	}
	return last.Is(pyast.Return, pyast.Raise, pyast.Break, pyast.Continue)
}

// IsChoice reports whether a statement only gives one variable one of several values, in either form:
//
//	if wide: step = 2
//	else: step = 1
//
//	step = 2 if wide else 1
func IsChoice(n *pyast.Node) bool { return chosenName(n) != nil }

func chosenName(n *pyast.Node) *pyast.Node {
	isConditional := n.Is(pyast.If) || n.Is(pyast.Assign, pyast.AnnAssign) && n.Value().Is(pyast.IfExp)
	if !isConditional || n.In.Kind != pyast.FunctionScope {
		return nil
	}
	return assignedName(n)
}

// assignedName returns the one variable that a statement assigns on every path, if it does nothing else.
func assignedName(n *pyast.Node) *pyast.Node {
	if n.Is(pyast.Assign, pyast.AnnAssign) && n.Value() != nil {
		if targets := project.Targets(n); len(targets) == 1 && targets[0].Is(pyast.Name) {
			return targets[0]
		}
	}
	if !n.Is(pyast.If) || len(n.Body()) != 1 || len(n.OrElse()) != 1 {
		return nil
	}
	first, second := assignedName(n.Body()[0]), assignedName(n.OrElse()[0])
	if first == nil || second == nil || first.ID() != second.ID() {
		return nil
	}
	return first
}

// choice prints the tests and values of such a statement, or of a part of it.
func (p *printer) choice(n *pyast.Node) {
	switch n.Kind {
	case pyast.Assign, pyast.AnnAssign:
		p.choice(n.Value())
	case pyast.If:
		p.branches(n.Test(), n.Body()[0], n.OrElse()[0])
	case pyast.IfExp:
		p.branches(n.Test(), n.BodyExpr(), n.ElseExpr())
	default:
		p.node(n)
	}
}

func (p *printer) branches(test, yes, no *pyast.Node) {
	p.write("branch")
	p.node(test)
	p.choice(yes)
	p.choice(no)
}

// table prints dict(a=x) and {"a": x} alike, and reports whether the node is one of those.
func (p *printer) table(n *pyast.Node) bool {
	var keys []pyval.Value
	values := n.Values()
	switch {
	case n.Is(pyast.Dict):
		for _, key := range n.Keys() {
			if !key.Is(pyast.Constant) {
				return false
			}
			keys = append(keys, *key.Literal)
		}
	case len(n.Args()) > 0 || !project.IsExternal(p.module.Resolve(n.Func()), "builtins.dict") ||
		slices.ContainsFunc(n.Keywords(), func(keyword *pyast.Node) bool { return keyword.ArgName() == "" }):
		return false
	default:
		for _, keyword := range n.Keywords() {
			keys, values = append(keys, pyval.Str(keyword.ArgName())), append(values, keyword.Value())
		}
	}
	p.write("table", len(keys))
	for i, key := range keys {
		p.write(key)
		p.node(values[i])
	}
	return true
}

// conversions gives the number that the syntax tree has for each of !s, !r and !a.
var conversions = map[string]string{"builtins.str": "115", "builtins.repr": "114", "builtins.ascii": "97"}

// field prints f"{repr(x)}" and f"{x!r}" alike. With a format spec they differ in the order of evaluation.
func (p *printer) field(n *pyast.Node) {
	value, conversion := n.Value(), n.Conversion()
	spec := n.FormatSpec()
	isPlainCall := value.Is(pyast.Call) && len(value.Args()) == 1 && len(value.Keywords()) == 0 &&
		!value.FirstArg().Is(pyast.Starred)
	if isPlainCall && spec == nil && conversion == "-1" {
		if letter := conversions[project.ExternalName(p.module.Resolve(value.Func()))]; letter != "" {
			value, conversion = value.FirstArg(), letter
		}
	}
	p.write("field", conversion)
	p.node(value)
	p.node(spec)
}
