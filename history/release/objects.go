package release

import (
	"slices"
	"strings"

	"asbefore/history/release/surface"
	"asbefore/internal/analysis/likely"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// The kinds of breakage.
const (
	objectRemoved     = "object-removed"
	objectUnexported  = "object-unexported"
	objectChangedKind = "object-changed-kind"
	attributeReadOnly = "attribute-made-read-only"
	attributeValue    = "attribute-changed-value"
	baseRemoved       = "base-removed"
	parameterRemoved  = "parameter-removed"
	parameterRenamed  = "parameter-renamed"
	parameterMoved    = "parameter-moved"
	parameterKind     = "parameter-changed-kind"
	parameterAdded    = "parameter-added-required"
	parameterRequired = "parameter-made-required"
	parameterDefault  = "parameter-changed-default"
)

func (a *assessment) compareModules() {
	gone, added := map[string]bool{}, map[string]bool{} // each name with a dot, as its submodules' names start
	for _, o := range a.old.modules {
		if now := a.new.module(o); now != nil {
			a.compare(o, now.Definition)
			a.findAdditions(o.Definition, now)
			continue
		}
		switch folder := a.new.folderFor(o.Module); {
		case a.new.hasCompiled(o.Module):
			a.doubts(o.Definition)
		case folder != nil:
			a.compareMembers(o, likely.ModuleOf(folder))
		case !startsWithOne(o.Name, gone):
			gone[o.Name+"."] = true
			a.breaks(o, o.Definition, objectRemoved, "the module is gone")
		}
	}
	for _, o := range a.new.modules {
		if a.old.module(o) == nil && !startsWithOne(o.Name, added) {
			added[o.Name+"."] = true
			a.adds(o, "")
		}
	}
}

// findAdditions records the members of a new object that users could not reach on the old one.
func (a *assessment) findAdditions(before likely.Definition, now *surface.Object) {
	for _, o := range now.Members {
		name := likely.LastPart(o.Name)
		old, existed := before.Member(name)
		switch {
		case before.Node == nil || !a.new.promises(o):
		case existed && before.Kind == likely.Module && project.IsPrivate(name) && !a.old.Lists(before.Module, name):
			a.adds(o, "")
		case existed && old.Kind == o.Kind:
			a.findAdditions(old, o)
		case !existed && !isConstructor(o) && (before.Kind != likely.Class || !before.GetsFromStandardLibrary(name)):
			a.adds(o, "")
		}
	}
}

func isConstructor(o *surface.Object) bool {
	return o.Parent.Kind == likely.Class && (likely.LastPart(o.Name) == "__init__" || likely.LastPart(o.Name) == "__new__")
}

// compare checks an old object against what the new version has under its name.
func (a *assessment) compare(o *surface.Object, now likely.Definition) {
	before := o.Definition
	was, is := a.old.nature(before), a.new.nature(now)
	switch {
	case before.Kind == likely.External:
	case now.Kind == likely.External:
		a.doubts(before)
	case (was == "" || is == "") && before.Kind != now.Kind && before.Kind != likely.Property && now.Kind != likely.Property:
		a.doubts(now)
	case was == "" || is == "":
		a.compareData(o, now)
	case was != is:
		a.breaks(o, now, objectChangedKind, "it was %s, and is now %s", was, is)
	case was == data:
		a.compareData(o, now)
	case before.Kind == likely.Module && (before.Node == nil || now.Node == nil):
		a.doubts(now)
	case before.Kind == likely.Module:
		a.compareMembers(o, now)
	case before.Kind == likely.Class && len(o.Members) == 0 && o.Parent.Kind == likely.Class:
	case before.Kind == likely.Class:
		a.compareConstructors(o, now)
		a.compareMembers(o, now, a.compareBases(o, now)...)
	default:
		a.compareFunctions(o, now)
	}
}

// place returns the new definition or, if that is outside the project, the old.
func place(now, before likely.Definition) likely.Definition {
	if now.Kind == likely.External {
		return before
	}
	return now
}

const data = "an attribute"

// nature says how an object is used, or gives "" if its source does not tell.
func (v *version) nature(d likely.Definition) string {
	noun := "function"
	if d.Kind == likely.Method || d.Value.Is(pyast.Lambda) && d.Node.In.Kind == pyast.ClassScope {
		noun = "method"
	}
	switch {
	case d.Kind == likely.Module || d.Kind == likely.Class:
		return "a " + string(d.Kind)
	case d.Kind == likely.Property || d.Instance && d.Value.Is(pyast.Constant) || d.Node.Is(pyast.AnnAssign) && d.Value == nil:
		return data
	case d.Node.Is(pyast.AsyncFunctionDef):
		return "an async " + noun
	case d.Node.Is(pyast.FunctionDef) && d.Kind == likely.Method && mayBeProperty(d.Node):
		return ""
	case d.Node.Is(pyast.FunctionDef) || d.Value.Is(pyast.Lambda) && !d.Instance:
		return "a " + noun
	case d.Value != nil && v.formOf(d.Module, d.Value, 0).isData():
		return data
	}
	return ""
}

// mayBeProperty reports whether a method has a decorator that is named like those that make a lazy attribute.
func mayBeProperty(def *pyast.Node) bool {
	return likely.Decorated(def, "reify", "lazy", "lazyval", "lazy_attribute", "cached_attribute", "cache_readonly")
}

// compareData checks two attributes or properties.
func (a *assessment) compareData(o *surface.Object, now likely.Definition) {
	writable := o.Writable || o.Instance || o.Node.Is(pyast.AnnAssign) && o.Value == nil
	switch {
	case now.Kind == likely.Property && !now.Writable && writable:
		a.breaks(o, now, attributeReadOnly, "it can no longer be assigned")
	case o.Kind == likely.Attribute && now.Kind == likely.Attribute:
		a.compareValues(o, now)
	}
}

// compareMembers checks what a module or class offered. What went with a lost ancestor is not reported again.
func (a *assessment) compareMembers(owner *surface.Object, now likely.Definition, lost ...likely.Definition) {
	for _, o := range owner.Members {
		if !a.old.promises(o) || isConstructor(o) {
			continue
		}
		name := likely.LastPart(o.Name)
		member, found := now.Member(name)
		switch {
		case found && now.Kind == likely.Module && a.old.Lists(owner.Module, name) && !a.new.Offers(now.Module, name):
			a.breaks(o, place(member, o.Definition), objectUnexported, "it is no longer in __all__")
			a.compare(o, member)
		case found && o.Kind == likely.Module && surface.IsPublic(o.Module) && member.Origin == o.Origin:
		case found:
			a.compare(o, member)
		case now.Kind == likely.Class && now.GetsFromStandardLibrary(name):
		case slices.ContainsFunc(lost, func(ancestor likely.Definition) bool { return o.Origin == ancestor.Origin+"."+name }):
		case a.mayRemain(o, now):
			a.doubts(o.Definition)
		default:
			a.breaks(o, o.Definition, objectRemoved, "the %s is gone", strings.Replace(string(o.Kind), string(likely.External), "name", 1))
		}
	}
}

// mayRemain reports whether a new module or class may have a member that its source does not bind.
func (a *assessment) mayRemain(o *surface.Object, owner likely.Definition) bool {
	name := likely.LastPart(o.Name)
	if owner.Kind == likely.Module {
		return owner.MayGainAtRunTime(name)
	}
	_, hadHook := o.Parent.Member("__getattr__")
	if _, hasHook := owner.Member("__getattr__"); hasHook && !hadHook && !project.IsSpecial(name) {
		return true
	}
	overrode := project.IsDef(o.Node) && (likely.Decorated(o.Node, "override") || callsSuper(o.Node, name))
	return slices.ContainsFunc(owner.MRO(), func(ancestor likely.Definition) bool {
		if ancestor.Kind == likely.Class {
			return ancestor.MayGainAtRunTime(name)
		}
		return ancestor.StandardClass() == nil && (overrode || !slices.ContainsFunc(o.Parent.MRO(), func(d likely.Definition) bool {
			return d.Kind == likely.External && d.Name() == ancestor.Name()
		}))
	})
}

func callsSuper(def *pyast.Node, name string) bool {
	return def.Any(func(n *pyast.Node) bool {
		return n.Is(pyast.Attribute) && n.Attr() == name && n.Value().Is(pyast.Call) && n.Value().Func().LastName() == "super"
	})
}
