package release

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"asbefore/history/release/surface"
	"asbefore/internal/analysis/likely"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// isPrivateParameter recognises an optional parameter that callers are not meant to pass.
func isPrivateParameter(p likely.Parameter) bool {
	return p.IsNamed() && p.Default != nil && project.IsPrivate(p.Name)
}

// matchParameter returns the place in a new signature of the old one's parameter, or -1.
func matchParameter(before, after likely.Signature, i int) int {
	p := before.Params[i]
	if p.IsVariadic() {
		return slices.IndexFunc(after.Params, func(q likely.Parameter) bool { return q.Kind == p.Kind })
	}
	if at := after.Index(p.Name); at >= 0 {
		return at
	}
	if !p.IsPositional() || i >= len(after.Params) {
		return -1
	}
	if q := after.Params[i]; q.IsPositional() && before.Index(q.Name) < 0 { // it was renamed
		return i
	}
	return -1
}

func (a *assessment) compareFunctions(o *surface.Object, now likely.Definition) {
	onClass := func(d likely.Definition) bool { return likely.Decorated(d.Node, "staticmethod", "classmethod") }
	if onClass(o.Definition) && !onClass(now) && now.Kind == likely.Method && !project.IsSpecial(o.ShortName()) {
		a.addBreakage(o, now, objectChangedKind, "it could be called on the class, and now needs an instance")
		return
	}
	known := len(a.breakages)
	a.compareSignatures(o, o.Signature(), now.Signature())
	if len(a.breakages) == known && a.unpaired[id(o.Definition)] {
		a.addUndecided(now)
	}
}

func (a *assessment) compareConstructors(class *surface.Object, now likely.Definition) {
	before, wasKnown := class.Constructor()
	after, isKnown := now.Constructor()
	switch {
	case wasKnown && isKnown:
		a.compareSignatures(constructorObject(class, before.At), before, after)
	case wasKnown && len(before.Params) > 0:
		a.addUndecided(before.At)
	case isKnown && !wasKnown:
		a.addUndecided(after.At)
	}
}

// constructorObject returns the member under which findings about a class's constructor are reported.
func constructorObject(class *surface.Object, at likely.Definition) *surface.Object {
	o := &surface.Object{Name: class.Name + ".__init__", Definition: at, Parent: class}
	if project.IsDef(at.Node) {
		o.Name = class.Name + "." + at.Node.Name()
	}
	o.Inherited = !strings.HasPrefix(at.Origin+".", class.Origin+".")
	if at.Kind == likely.Class {
		o.Origin += ".__init__"
	}
	return o
}

// compareSignatures reports each way in which a call that the old signature accepts fails, or means something else.
func (a *assessment) compareSignatures(o *surface.Object, before, after likely.Signature) {
	matched := map[int]bool{}
	var moved []string
	var move string // the first, in full
	for i, p := range before.Params {
		j := matchParameter(before, after, i)
		matched[j] = true
		switch {
		case isPrivateParameter(p) && (j < 0 || !after.Params[j].IsRequired()):
			matched[j] = j >= 0 && isPrivateParameter(after.Params[j])
		case j < 0 && !after.Absorbs(p):
			a.addBreakage(o, after.At, parameterRemoved, "parameter %s is gone", p)
		case j < 0:
		default:
			q := after.Params[j]
			if p.IsPositional() && q.IsPositional() && i != j {
				moved = append(moved, p.Name)
				move = cmp.Or(move, fmt.Sprintf("parameter %s moved from position %d to %d", p, i+1, j+1))
			} else if p.Kind == pyast.VarPositional && j > i {
				a.addUndecided(after.At) // what went to *args now fills a parameter
			}
			a.compareParameters(o, after.At, p, q)
		}
	}
	if len(moved) > 1 {
		move += "; " + strings.Join(moved[1:], ", ") + " moved too"
	}
	if move != "" {
		a.addBreakage(o, after.At, parameterMoved, "%s", move)
	}
	for j, q := range after.Params {
		switch {
		case matched[j] || isPrivateParameter(q):
		case q.IsRequired() && before.Has(pyast.VarPositional) && before.Has(pyast.VarKeyword):
			a.addUndecided(after.At) // the old one may have passed it on to something that required it
		case q.IsRequired():
			a.addBreakage(o, after.At, parameterAdded, "parameter %s is new, and required", q)
		case !q.IsVariadic() && !before.Absorbs(q) && !likely.IsOperator(o.ShortName()):
			added := *o
			added.Module = after.At.Module
			a.addAddition(&added, "("+q.String()+")")
		}
	}
}

func (a *assessment) compareParameters(o *surface.Object, at likely.Definition, p, q likely.Parameter) {
	switch {
	case p.IsVariadic():
		return
	case p.IsPositional() && !q.IsPositional():
		a.addBreakage(o, at, parameterKind, "parameter %s can no longer be passed by position", p)
	case p.IsNamed() && p.Name != q.Name && !project.IsPrivate(p.Name):
		a.addBreakage(o, at, parameterRenamed, "parameter %s is gone, and %s has its place", p, q)
	case p.IsNamed() && !q.IsNamed() && p.Name == q.Name:
		a.addBreakage(o, at, parameterKind, "parameter %s can no longer be passed by keyword", p)
	}
	switch {
	case p.Default == nil || p.IsNamed() && p.Name != q.Name && q.Default != nil:
	case q.Default == nil:
		a.addBreakage(o, at, parameterRequired, "parameter %s is now required", q)
	case !a.proved(at):
		before, after := a.old.valueOf(p.Module, p.Default), a.new.valueOf(q.Module, q.Default)
		switch compareForms(before.form, after.form) {
		case different:
			a.addBreakage(o, at, parameterDefault, "the default of %s %s", p, describeChange(before, after))
		case unknown:
			a.addUndecided(at)
		case same:
		}
	}
}
