package relational

import (
	"regexp"
	"slices"
	"strings"

	"asbefore/history/edits"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// guess is a type that a parameter probably has, and where that idea came from.
type guess struct {
	name   string
	typ    project.Type
	source string
}

var kindsByName = map[pyval.Kind]project.TypeKind{
	pyval.KindBool: project.Bool, pyval.KindInt: project.Int, pyval.KindFloat: project.Float, pyval.KindStr: project.Str, pyval.KindBytes: project.Bytes,
}

// guesses returns a type for each parameter that has none, and for which there is a hint.
func (p *Prover) guesses(pair *edits.Pair) (all []guess) {
	for i, param := range pair.Old.Node.Params() {
		assumed := slices.ContainsFunc(p.assumptions, func(a assumption) bool {
			return slices.ContainsFunc(a.typed, func(typed pyast.Param) bool { return typed.Name == param.Name })
		})
		if assumed || param.Annotation != nil || param.Kind.Stars() != "" || i == 0 && pair.Old.Class != nil {
			continue
		}
		for _, g := range []guess{
			{param.Name, newAnnotation(pair.New, param.Name), "the new version's annotation"},
			{param.Name, documentedType(pair.Old, param.Name), "the docstring"},
			{param.Name, literalType(param.Default), "its default"},
			{param.Name, passedType(pair.Old, param.Name, i), "a call"},
			{param.Name, usedType(pair.Old, param.Name), "how it is used"},
		} {
			if g.typ.Kind != project.Any && g.typ.Kind != project.Instance {
				all = append(all, g)
				break
			}
		}
	}
	return all
}

func newAnnotation(callable *project.Callable, name string) project.Type {
	for _, param := range callable.Node.Params() {
		if param.Name == name {
			return callable.Module.Annotation(param.Annotation)
		}
	}
	return project.Type{}
}

// documentedType reads the forms of Sphinx, Google and NumPy docstrings.
func documentedType(callable *project.Callable, name string) project.Type {
	first := callable.Node.FirstOfBody()
	if !first.Is(pyast.Expr) {
		return project.Type{}
	}
	doc, _ := project.StringLiteral(first.Value())
	const types = `(bool|int|float|str|bytes)`
	name = regexp.QuoteMeta(name)
	m := regexp.MustCompile(`(?m):param ` + types + ` ` + name + `:|(?::type |^\s*)` + name + `(?: \(| ?: )` + types + `(?:\)|,|\s*$)`).FindStringSubmatch(doc)
	if m == nil {
		return project.Type{}
	}
	return project.Type{Kind: kindsByName[pyval.Kind(m[1]+m[2])]}
}

func literalType(n *pyast.Node) project.Type {
	if n.Is(pyast.Constant) {
		return project.Type{Kind: kindsByName[n.Literal.Kind]}
	}
	return project.Type{}
}

// passedType is the type of a literal that some call in the module passes.
func passedType(callable *project.Callable, name string, index int) (t project.Type) {
	callable.Module.Tree.Walk(func(n *pyast.Node) bool {
		if !n.Is(pyast.Call) || callable.Class != nil || n.Func().ID() != callable.Name {
			return t.Kind == project.Any
		}
		if args := n.Args(); index < len(args) && t.Kind == project.Any {
			t = literalType(args[index])
		}
		for _, keyword := range n.Keywords() {
			if keyword.ArgName() == name && t.Kind == project.Any {
				t = literalType(keyword.Value())
			}
		}
		return true
	})
	return t
}

var strMethods = strings.Fields("startswith endswith strip lstrip rstrip lower upper split partition encode isdigit splitlines zfill")

// usedType is str for a parameter that gets a method of str, and the type of a literal that it is compared or computed with.
func usedType(callable *project.Callable, name string) (t project.Type) {
	callable.Node.Walk(func(n *pyast.Node) bool {
		switch {
		case t.Kind != project.Any:
		case n.Is(pyast.Attribute) && n.Value().ID() == name && slices.Contains(strMethods, n.Attr()):
			t.Kind = project.Str
		case n.Is(pyast.Compare) && n.Left().ID() == name && !n.FirstOp().IsMembership():
			t = literalType(n.FirstComparator())
		case n.Is(pyast.BinOp) && n.Left().ID() == name:
			t = literalType(n.Right())
		}
		return true
	})
	return t
}
