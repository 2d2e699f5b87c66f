package release

import (
	"slices"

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
			a.addUndecided(o.Definition)
		case folder != nil:
			a.compareMembers(o, likely.ModuleOf(folder))
		case !startsWithOne(o.Name, gone):
			gone[o.Name+"."] = true
			a.addBreakage(o, o.Definition, objectRemoved, "the module is gone")
		}
	}
	for _, o := range a.new.modules {
		if a.old.module(o) == nil && !startsWithOne(o.Name, added) {
			added[o.Name+"."] = true
			a.addAddition(o, "")
		}
	}
}

// findAdditions records the members of a new object that users could not reach on the old one.
func (a *assessment) findAdditions(before likely.Definition, now *surface.Object) {
	for _, o := range now.Members {
		name := o.ShortName()
		old, existed := before.Member(name)
		switch {
		case before.Node == nil || !a.new.promises(o):
		case existed && before.Kind == likely.Module && project.IsPrivate(name) && !a.old.Lists(before.Module, name):
			a.addAddition(o, "")
		case existed && old.Kind == o.Kind:
			a.findAdditions(old, o)
		case !existed && !isConstructor(o) && (before.Kind != likely.Class || !before.GetsFromStandardLibrary(name)):
			a.addAddition(o, "")
		}
	}
}

func isConstructor(o *surface.Object) bool {
	return o.Parent.Kind == likely.Class && (o.ShortName() == "__init__" || o.ShortName() == "__new__")
}

// compare checks an old object against what the new version has under its name.
func (a *assessment) compare(o *surface.Object, now likely.Definition) {
	before := o.Definition
	was, is := a.old.describeKind(before), a.new.describeKind(now)
	hasProperty := before.Kind == likely.Property || now.Kind == likely.Property
	switch {
	case before.Kind == likely.External:
	case now.Kind == likely.External:
		a.addUndecided(before)
	case (was == "" || is == "") && before.Kind != now.Kind && !hasProperty:
		a.addUndecided(now)
	case was == "" || is == "":
		a.compareData(o, now)
	case was != is:
		a.addBreakage(o, now, objectChangedKind, "it was %s, and is now %s", was, is)
	case was == anAttribute:
		a.compareData(o, now)
	case before.Kind == likely.Module && (before.Node == nil || now.Node == nil):
		a.addUndecided(now)
	case before.Kind == likely.Module:
		a.compareMembers(o, now)
	case before.Kind == likely.Class && len(o.Members) == 0 && o.Parent.Kind == likely.Class:
		// It is only the value of an attribute, and is compared under its own name.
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

const anAttribute = "an attribute"

// describeKind says how an object is used, or gives "" if its source does not tell.
func (v *version) describeKind(d likely.Definition) string {
	noun := "function"
	if d.Kind == likely.Method || d.Value.Is(pyast.Lambda) && d.Node.In.Kind == pyast.ClassScope {
		noun = "method"
	}
	onlyAnnotated := d.Node.Is(pyast.AnnAssign) && d.Value == nil
	switch {
	case d.Kind == likely.Module || d.Kind == likely.Class:
		return "a " + string(d.Kind)
	case d.Kind == likely.Property || d.Instance && d.Value.Is(pyast.Constant) || onlyAnnotated:
		return anAttribute
	case d.Node.Is(pyast.AsyncFunctionDef):
		return "an async " + noun
	case d.Node.Is(pyast.FunctionDef) && d.Kind == likely.Method && mayBeProperty(d.Node):
		return ""
	case d.Node.Is(pyast.FunctionDef) || d.Value.Is(pyast.Lambda) && !d.Instance:
		return "a " + noun
	case d.Value != nil && v.formOf(d.Module, d.Value, 0).isData():
		return anAttribute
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
		a.addBreakage(o, now, attributeReadOnly, "it can no longer be assigned")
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
		name := o.ShortName()
		member, found := now.Member(name)
		wasListed := now.Kind == likely.Module && a.old.Lists(owner.Module, name)
		definedIt := func(ancestor likely.Definition) bool { return o.Origin == ancestor.Origin+"."+name }
		switch {
		case found && wasListed && !a.new.Offers(now.Module, name):
			a.addBreakage(o, place(member, o.Definition), objectUnexported, "it is no longer in __all__")
			a.compare(o, member)
		case found && o.Kind == likely.Module && surface.IsPublic(o.Module) && member.Origin == o.Origin:
			// A public module is compared under its own name.
		case found:
			a.compare(o, member)
		case now.Kind == likely.Class && now.GetsFromStandardLibrary(name):
		case slices.ContainsFunc(lost, definedIt):
		case a.mayRemain(o, now):
			a.addUndecided(o.Definition)
		default:
			a.addBreakage(o, o.Definition, objectRemoved, "the %s is gone", nounFor(o.Kind))
		}
	}
}

// nounFor returns what a report calls a kind of object.
func nounFor(kind likely.Kind) string {
	if kind == likely.External {
		return "name"
	}
	return string(kind)
}

// mayRemain reports whether a new module or class may have a member that its source does not bind.
func (a *assessment) mayRemain(o *surface.Object, owner likely.Definition) bool {
	name := o.ShortName()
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
		// A third-party base may have the member if the old class overrode it, or if the base is new.
		wasBase := slices.ContainsFunc(o.Parent.MRO(), func(d likely.Definition) bool {
			return d.Kind == likely.External && d.OriginName() == ancestor.OriginName()
		})
		return ancestor.StandardClass() == nil && (overrode || !wasBase)
	})
}

func callsSuper(def *pyast.Node, name string) bool {
	return def.Any(func(n *pyast.Node) bool {
		return n.Attr() == name && likely.CalledName(n.Value()) == "super"
	})
}
