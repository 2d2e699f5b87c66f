package encode

import (
	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// This file lowers a clause's tests of an exact class, as operands of "and" and "or".

// classTest splits type(x) is C, or the same with "is not". The name is nil for any other expression.
func (l *lowerer) classTest(n *pyast.Node, op pyast.Operator) (name *pyast.Node, class project.Value) {
	if l.symbolic == nil || !l.checks() || !n.Is(pyast.Compare) || len(n.Ops()) != 1 || n.FirstOp() != op {
		return nil, nil
	}
	call, named := n.Left(), n.FirstComparator()
	if !call.Is(pyast.Call) || len(call.Args()) != 1 || call.FirstKeyword() != nil || !call.FirstArg().Is(pyast.Name) ||
		!named.Is(pyast.Name, pyast.Attribute) || externalName(l.frame, call.Func()) != "builtins.type" {
		return nil, nil
	}
	return call.FirstArg(), l.frame.resolve(named)
}

func isExactly(class string, v *term.Term) *term.Term {
	return term.Pure(pyop.Other("is exactly "+class), term.BoolSort, v)
}

// byExactClass lowers the operands of "and" or "or" if they start with such a test. Otherwise it returns nil.
func (l *lowerer) byExactClass(all bool, operands []*pyast.Node) Value {
	if name, class := l.classTest(operands[0], pyast.Is); name != nil && len(operands) == 1 {
		return l.raisedExactly(l.expr(name), class)
	} else if name, class := l.classTest(operands[0], pyast.IsNot); name != nil && len(operands) > 1 && !all {
		return l.ofSubclass(name, class, operands[1:])
	}
	return nil
}

// raisedExactly tests whether an exception is of a class, and of none of its subclasses.
func (l *lowerer) raisedExactly(e Value, class project.Value) Value {
	lineage := l.lineage(class)
	if lineage == nil || l.st.dead || l.typeOf(e).Kind != types.Exception {
		return nil
	}
	name := l.classNames(lineage)[0]
	return Bool(term.OverLeaves(l.plain(e), func(e *term.Term) *term.Term {
		if e.Op == term.OpError {
			return term.Bool(e.Lineage()[0] == name)
		}
		return isExactly(name, e)
	}))
}

// ofSubclass lowers "type(x) is not C or ...", in the rest of which the instance x is known to be a C.
func (l *lowerer) ofSubclass(name *pyast.Node, named project.Value, rest []*pyast.Node) Value {
	class, _ := named.(*project.Class)
	instance, ok := l.expr(name).(Scalar)
	if !ok || class == nil || instance.Type.Kind != types.Instance || l.infer().Instance(class).Kind != types.Instance {
		return nil
	}
	l.noteClass(class)
	if !classes.MayBe(instance.Type.Class, func(c *project.Class) bool { return c == class }) {
		return nil
	}
	return l.choose(isExactly(l.key(class), instance.Term), func() Value {
		l.assign(name, l.withType(instance.Term, l.infer().Instance(class)))
		holds := l.shortCircuit(false, rest)
		if !l.st.dead {
			l.assign(name, instance)
		}
		return holds
	}, func() Value { return Bool(term.True) })
}
