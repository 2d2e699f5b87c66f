package release

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"asbefore/history/release/surface"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// signature is what a caller can pass: the receiver of a method is not in it.
type signature struct {
	at     surface.Definition
	params []parameter
}

type parameter struct {
	pyast.Param
	module *project.Module // in which its default is written
}

func (p parameter) isPositional() bool { return p.Kind <= pyast.Positional }
func (p parameter) isNamed() bool      { return p.Kind == pyast.Positional || p.Kind == pyast.KeywordOnly }
func (p parameter) isVariadic() bool {
	return p.Kind == pyast.VarPositional || p.Kind == pyast.VarKeyword
}
func (p parameter) isRequired() bool { return p.Default == nil && !p.isVariadic() }

// isPrivate recognises an optional parameter that callers are not meant to pass.
func (p parameter) isPrivate() bool {
	return p.isNamed() && p.Default != nil && project.IsPrivate(p.Name)
}

func (p parameter) String() string { return p.Kind.Stars() + p.Name }

// isOperator recognises the special methods that Python calls with operands alone, and never by keyword.
func isOperator(name string) bool {
	return project.IsSpecial(name) && !slices.Contains([]string{"__init__", "__new__", "__call__", "__init_subclass__"}, name)
}

func signatureOf(d surface.Definition) signature {
	s, def := signature{at: d}, cmp.Or(d.Value, d.Node)
	if !def.Is(pyast.FunctionDef, pyast.AsyncFunctionDef, pyast.Lambda) {
		return s
	}
	name := def.Name()
	for i, p := range def.Params() {
		if i == 0 && p.Kind <= pyast.Positional && takesReceiver(d) {
			continue
		}
		// A name such as __x is the older way to write a positional-only parameter. In a class it arrives mangled.
		if p.Kind == pyast.Positional && (isOperator(name) || project.IsPrivate(p.Name) && strings.Contains(p.Name, "__")) {
			p.Kind = pyast.PositionalOnly
		}
		s.params = append(s.params, parameter{p, d.Module})
	}
	return s
}

func takesReceiver(d surface.Definition) bool {
	inClass := d.Kind == surface.Method || d.Kind == surface.Attribute && d.Node.In.Kind == pyast.ClassScope
	return inClass && (!surface.Decorated(d.Node, "staticmethod") || d.Node.Name() == "__new__")
}

func (s signature) has(kind pyast.ParamKind) bool {
	return slices.ContainsFunc(s.params, func(p parameter) bool { return p.Kind == kind })
}

func (s signature) index(name string) int {
	return slices.IndexFunc(s.params, func(p parameter) bool { return p.Name == name && !p.isVariadic() })
}

// swallows reports whether *args and **kwargs accept a parameter that is gone, in every way that it could be passed.
func (s signature) swallows(p parameter) bool {
	return !p.isVariadic() && (!p.isPositional() || s.has(pyast.VarPositional)) && (!p.isNamed() || s.has(pyast.VarKeyword))
}

// successor returns the place in a new signature of the old one's parameter, or -1.
func successor(before, after signature, i int) int {
	p := before.params[i]
	if p.isVariadic() {
		return slices.IndexFunc(after.params, func(q parameter) bool { return q.Kind == p.Kind })
	}
	if at := after.index(p.Name); at >= 0 {
		return at
	}
	if p.isPositional() && i < len(after.params) && after.params[i].isPositional() && before.index(after.params[i].Name) < 0 {
		return i
	}
	return -1
}

func (a *assessment) compareFunctions(o *surface.Object, now surface.Definition) {
	onClass := func(d surface.Definition) bool { return surface.Decorated(d.Node, "staticmethod", "classmethod") }
	if onClass(o.Definition) && !onClass(now) && now.Kind == surface.Method && !project.IsSpecial(surface.LastPart(o.Name)) {
		a.breaks(o, now, objectChangedKind, "it could be called on the class, and now needs an instance")
		return
	}
	known := len(a.breakages)
	if a.compareSignatures(o, signatureOf(o.Definition), signatureOf(now)); len(a.breakages) == known && a.unpaired[id(o.Definition)] {
		a.doubts(now)
	}
}

// compareSignatures reports each way in which a call that the old signature accepts fails, or means something else.
func (a *assessment) compareSignatures(o *surface.Object, before, after signature) {
	matched := map[int]bool{}
	var moved []string
	var move string // the first, in full
	for i, p := range before.params {
		j := successor(before, after, i)
		matched[j] = true
		switch {
		case p.isPrivate() && (j < 0 || !after.params[j].isRequired()):
			matched[j] = j >= 0 && after.params[j].isPrivate()
		case j < 0 && !after.swallows(p):
			a.breaks(o, after.at, parameterRemoved, "parameter %s is gone", p)
		case j < 0:
		default:
			q := after.params[j]
			if p.isPositional() && q.isPositional() && i != j {
				moved, move = append(moved, p.Name), cmp.Or(move, fmt.Sprintf("parameter %s moved from position %d to %d", p, i+1, j+1))
			} else if p.Kind == pyast.VarPositional && j > i {
				a.doubts(after.at) // what went to *args now fills a parameter
			}
			a.compareParameters(o, after.at, p, q)
		}
	}
	if len(moved) > 1 {
		move += "; " + strings.Join(moved[1:], ", ") + " moved too"
	}
	if move != "" {
		a.breaks(o, after.at, parameterMoved, "%s", move)
	}
	for j, q := range after.params {
		switch {
		case matched[j] || q.isPrivate():
		case q.isRequired() && before.has(pyast.VarPositional) && before.has(pyast.VarKeyword):
			a.doubts(after.at) // the old one may have passed it on to something that required it
		case q.isRequired():
			a.breaks(o, after.at, parameterAdded, "parameter %s is new, and required", q)
		case !q.isVariadic() && !before.swallows(q) && !isOperator(surface.LastPart(o.Name)):
			added := *o
			added.Module = after.at.Module
			a.adds(&added, "("+q.String()+")")
		}
	}
}

func (a *assessment) compareParameters(o *surface.Object, at surface.Definition, p, q parameter) {
	switch {
	case p.isVariadic():
		return
	case p.isPositional() && !q.isPositional():
		a.breaks(o, at, parameterKind, "parameter %s can no longer be passed by position", p)
	case p.isNamed() && p.Name != q.Name && !project.IsPrivate(p.Name):
		a.breaks(o, at, parameterRenamed, "parameter %s is gone, and %s has its place", p, q)
	case p.isNamed() && !q.isNamed() && p.Name == q.Name:
		a.breaks(o, at, parameterKind, "parameter %s can no longer be passed by keyword", p)
	}
	switch {
	case p.Default == nil || p.isNamed() && p.Name != q.Name && q.Default != nil:
	case q.Default == nil:
		a.breaks(o, at, parameterRequired, "parameter %s is now required", q)
	case !a.proved(at):
		before, after := a.old.formOf(p.module, p.Default, 0), a.new.formOf(q.module, q.Default, 0)
		switch relate(before, after) {
		case different:
			a.breaks(o, at, parameterDefault, "the default of %s %s", p, change(p.module, p.Default, q.module, q.Default, before, after))
		case unknown:
			a.doubts(at)
		case same:
		}
	}
}
