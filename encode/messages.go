package encode

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// This file tells the text that is only an exception's message from the text that is data.

func unknownMessage(cause string, details ...*term.Term) *term.Term {
	return term.Pure("_message("+literal(cause).term.String()+")", term.ValSort, details...)
}

// wordingOf names what CPython's messages may depend on, where several operations and classes share a model.
func (l *lowerer) wordingOf(def *pyast.Node, operation string, bound map[string]value) string {
	wording := " in " + def.Word("name") + " " + operation
	for _, param := range def.Params() {
		wording += fmt.Sprint(" ", l.typeOf(bound[param.Name]).kind)
	}
	return wording
}

// takesMessage reports whether text given to an exception is prose. A KeyError's may be the key.
func takesMessage(lineage []string, arg *pyast.Node) bool {
	if slices.ContainsFunc(lineage, func(c string) bool { return c == "SystemExit" || strings.HasPrefix(c, "Stop") }) {
		return false
	}
	prose := !slices.Contains(lineage, "KeyError")
	arg.Walk(func(n *pyast.Node) bool {
		words, _ := project.StringLiteral(n)
		prose = prose || strings.Contains(words, " ") && strings.ContainsFunc(words, unicode.IsLetter)
		return !n.Is("Call", "Subscript", "FormattedValue") || n.Is("Call") && n.Child("func").Child("value").Is("Constant")
	})
	return prose
}

// messageExpr evaluates an exception's message, in which showing an object counts as no effect.
func (l *lowerer) messageExpr(n *pyast.Node) value {
	outer := l.message
	l.message = !l.messages && l.formats(n)
	v := l.evaluate(n)
	l.message = outer
	return v
}

// formats reports whether an expression builds text from its parts.
func (l *lowerer) formats(n *pyast.Node) bool {
	switch n.Kind {
	case "JoinedStr":
		return true
	case "Constant":
		_, isText := project.StringLiteral(n)
		return isText
	case "BinOp":
		return n.Word("op") == "Mod" && n.Child("left").Is("Constant") ||
			n.Word("op") == "Add" && l.formats(n.Child("left")) && (l.formats(n.Child("right")) || n.Child("right").Is("Name"))
	case "Call":
		callee := n.Child("func")
		name := externalName(l.frame, callee)
		return name == "builtins.str" || name == "builtins.repr" || callee.Word("attr") == "format" && callee.Child("value").Is("Constant")
	}
	return false
}

// preparesMessage recognises `msg = ...` before `raise Error(msg)`, where msg has no other use.
func (l *lowerer) preparesMessage(assign, raise *pyast.Node) bool {
	if l.inModel() || !assign.Is("Assign") || len(assign.List("targets")) != 1 || !assign.List("targets")[0].Is("Name") {
		return false
	}
	name := assign.List("targets")[0].Word("id")
	isMessage := func(n *pyast.Node) bool {
		if !n.Is("Raise") || !n.Child("exc").Is("Call") || !n.Child("exc").Child("func").Is("Name", "Attribute") {
			return false
		}
		call := n.Child("exc")
		args, lineage := call.List("args"), l.plainLineage(l.frame.module.Resolve(call.Child("func")))
		return lineage != nil && len(args) == 1 && len(call.List("keywords")) == 0 && args[0].Word("id") == name && takesMessage(lineage, args[0])
	}
	only := isMessage(raise) && assign.In.Owner(name) == assign.In
	assign.In.Node.Walk(func(n *pyast.Node) bool {
		only = only && (n.Word("id") != name || n.Word("ctx") == "Store") && (!n.Is("AugAssign") || !assigns(n, name))
		return only && !isMessage(n)
	})
	return only
}
