package encode

import (
	"fmt"
	"strings"
	"unicode"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/effects"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// This file tells the text that is only an exception's message from the text that is data.

func unknownMessage(cause string, details ...*term.Term) *term.Term {
	return term.Pure(pyop.Message.Then("(%s)", literal(cause).Term), term.ValSort, details...)
}

// wordingOf names what CPython's messages may depend on, where one model serves several operations and classes.
func (l *operations) wordingOf(def *pyast.Node, op pyop.Op, bound map[string]Value) string {
	wording := " in " + def.Name() + " " + op.String()
	for _, param := range def.Params() {
		wording += fmt.Sprint(" ", l.typeOf(bound[param.Name]).Kind)
	}
	return wording
}

// takesMessage reports whether text given to an exception is prose. A KeyError's may be the key.
func takesMessage(lineage classes.Lineage, arg *pyast.Node) bool {
	if lineage.Has("SystemExit", "StopIteration", "StopAsyncIteration") {
		return false
	}
	prose := !lineage.Has("KeyError")
	arg.Walk(func(n *pyast.Node) bool {
		words, _ := project.StringLiteral(n)
		prose = prose || strings.Contains(words, " ") && strings.ContainsFunc(words, unicode.IsLetter)
		formatsLiteral := n.Is(pyast.Call) && n.Func().Value().Is(pyast.Constant) // "no {}".format(key)
		return formatsLiteral || !n.Is(pyast.Call, pyast.Subscript, pyast.FormattedValue)
	})
	return prose
}

// messageExpr evaluates an exception's message, in which showing an object counts as no effect.
func (l *lowerer) messageExpr(n *pyast.Node) Value {
	outer := l.message
	l.message = !l.messages && l.formats(n)
	v := l.evaluate(n)
	l.message = outer
	return v
}

// formats reports whether an expression builds text from its parts.
func (l *lowerer) formats(n *pyast.Node) bool {
	switch n.Kind {
	case pyast.JoinedStr:
		return true
	case pyast.Constant:
		_, isText := project.StringLiteral(n)
		return isText
	case pyast.BinOp:
		return n.Op() == pyast.Mod && n.Left().Is(pyast.Constant) ||
			n.Op() == pyast.Add && l.formats(n.Left()) && (l.formats(n.Right()) || n.Right().Is(pyast.Name))
	case pyast.Call:
		callee := n.Func()
		name := externalName(l.frame, callee)
		formatsLiteral := callee.Attr() == "format" && callee.Value().Is(pyast.Constant)
		return formatsLiteral || name == "builtins.str" || name == "builtins.repr"
	}
	return false
}

// preparesMessage recognises `msg = ...` before `raise Error(msg)`, where msg has no other use.
func (l *lowerer) preparesMessage(assign, raise *pyast.Node) bool {
	if l.meter != nil { // the assignment must pay for its text
		return false
	}
	if l.inModel() || !assign.Is(pyast.Assign) || len(assign.Targets()) != 1 || !assign.Targets()[0].Is(pyast.Name) {
		return false
	}
	name := assign.Targets()[0].ID()
	isMessage := func(n *pyast.Node) bool {
		if !n.Is(pyast.Raise) || !n.Exc().Is(pyast.Call) || !n.Exc().Func().Is(pyast.Name, pyast.Attribute) {
			return false
		}
		call := n.Exc()
		args, lineage := call.Args(), l.lineage(l.frame.module.Resolve(call.Func()))
		isOnlyArgument := len(args) == 1 && len(call.Keywords()) == 0 && args[0].ID() == name
		return isOnlyArgument && lineage.OnlyKeepsArgument() && takesMessage(lineage, args[0])
	}
	only := isMessage(raise) && assign.In.Owner(name) == assign.In
	assign.In.Node.Walk(func(n *pyast.Node) bool {
		isRead := n.ID() == name && n.Ctx() != pyast.Store || n.Is(pyast.AugAssign) && syntax.Assigns(n, name)
		only = only && !isRead
		return only && !isMessage(n)
	})
	return only
}

// MessageUse returns what the code that a side holds does with messages.
func (s *Side) MessageUse() effects.MessageUse {
	return effects.MessageUseIn(append([]*project.Callable{s.Callable}, s.Inlined...)...)
}
