package release

import (
	"slices"
	"strings"

	"asbefore/history/release/surface"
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
		switch compiled, folder := a.new.hasWithoutSource(o.Module); {
		case compiled:
			a.doubts(o.Definition)
		case folder:
			a.compareMembers(o, surface.Definition{Kind: surface.Module, Origin: o.Name, Module: o.Module})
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
func (a *assessment) findAdditions(before surface.Definition, now *surface.Object) {
	for _, o := range now.Members {
		name := surface.LastPart(o.Name)
		old, existed := a.old.Member(before, name)
		switch {
		case before.Node == nil || !a.new.promises(o):
		case existed && before.Kind == surface.Module && project.IsPrivate(name) && !a.old.Lists(before.Module, name):
			a.adds(o, "")
		case existed && old.Kind == o.Kind:
			a.findAdditions(old, o)
		case !existed && !isConstructor(o) && (before.Kind != surface.Class || !a.old.provides(before, name)):
			a.adds(o, "")
		}
	}
}

func isConstructor(o *surface.Object) bool {
	return o.Parent.Kind == surface.Class && (surface.LastPart(o.Name) == "__init__" || surface.LastPart(o.Name) == "__new__")
}

// compare checks an old object against what the new version has under its name.
func (a *assessment) compare(o *surface.Object, now surface.Definition) {
	before := o.Definition
	was, is := a.old.nature(before), a.new.nature(now)
	switch {
	case before.Kind == surface.External:
	case now.Kind == surface.External:
		a.doubts(before)
	case (was == "" || is == "") && before.Kind != now.Kind && before.Kind != surface.Property && now.Kind != surface.Property:
		a.doubts(now)
	case was == "" || is == "":
		a.compareData(o, now)
	case was != is:
		a.breaks(o, now, objectChangedKind, "it was %s, and is now %s", was, is)
	case was == data:
		a.compareData(o, now)
	case before.Kind == surface.Module && (before.Node == nil || now.Node == nil):
		a.doubts(now)
	case before.Kind == surface.Module:
		a.compareMembers(o, now)
	case before.Kind == surface.Class && len(o.Members) == 0 && o.Parent.Kind == surface.Class:
	case before.Kind == surface.Class:
		a.compareConstructors(o, now)
		a.compareMembers(o, now, a.compareBases(o, now)...)
	default:
		a.compareFunctions(o, now)
	}
}

// place returns the new definition or, if that is outside the project, the old.
func place(now, before surface.Definition) surface.Definition {
	if now.Kind == surface.External {
		return before
	}
	return now
}

const data = "an attribute"

// nature says how an object is used, or gives "" if its source does not tell.
func (v *version) nature(d surface.Definition) string {
	noun := "function"
	if d.Kind == surface.Method || d.Value.Is(pyast.Lambda) && d.Node.In.Kind == pyast.ClassScope {
		noun = "method"
	}
	switch {
	case d.Kind == surface.Module || d.Kind == surface.Class:
		return "a " + string(d.Kind)
	case d.Kind == surface.Property || d.Instance && d.Value.Is(pyast.Constant) || d.Node.Is(pyast.AnnAssign) && d.Value == nil:
		return data
	case d.Node.Is(pyast.AsyncFunctionDef):
		return "an async " + noun
	case d.Node.Is(pyast.FunctionDef) && d.Kind == surface.Method && mayBeProperty(d.Node):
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
	return surface.Decorated(def, "reify", "lazy", "lazyval", "lazy_attribute", "cached_attribute", "cache_readonly")
}

// compareData checks two attributes or properties.
func (a *assessment) compareData(o *surface.Object, now surface.Definition) {
	writable := o.Writable || o.Instance || o.Node.Is(pyast.AnnAssign) && o.Value == nil
	switch {
	case now.Kind == surface.Property && !now.Writable && writable:
		a.breaks(o, now, attributeReadOnly, "it can no longer be assigned")
	case o.Kind == surface.Attribute && now.Kind == surface.Attribute:
		a.compareValues(o, now)
	}
}

// compareMembers checks what a module or class offered. What went with a lost ancestor is not reported again.
func (a *assessment) compareMembers(owner *surface.Object, now surface.Definition, lost ...surface.Definition) {
	for _, o := range owner.Members {
		if !a.old.promises(o) || isConstructor(o) {
			continue
		}
		name := surface.LastPart(o.Name)
		member, found := a.new.Member(now, name)
		switch {
		case found && now.Kind == surface.Module && a.old.Lists(owner.Module, name) && !a.new.Offers(now.Module, name):
			a.breaks(o, place(member, o.Definition), objectUnexported, "it is no longer in __all__")
			a.compare(o, member)
		case found && o.Kind == surface.Module && surface.IsPublic(o.Module) && member.Origin == o.Origin:
		case found:
			a.compare(o, member)
		case now.Kind == surface.Class && a.new.provides(now, name):
		case slices.ContainsFunc(lost, func(ancestor surface.Definition) bool { return o.Origin == ancestor.Origin+"."+name }):
		case a.mayRemain(o, now):
			a.doubts(o.Definition)
		default:
			a.breaks(o, o.Definition, objectRemoved, "the %s is gone", strings.Replace(string(o.Kind), string(surface.External), "name", 1))
		}
	}
}

// mayRemain reports whether a new module or class may have a member that its source does not bind.
func (a *assessment) mayRemain(o *surface.Object, owner surface.Definition) bool {
	name := surface.LastPart(o.Name)
	if owner.Kind == surface.Module {
		return owner.Node != nil && (a.new.Starred(owner) || a.new.Open(owner) && quotes(owner.Node, name))
	}
	_, hadHook := a.old.Member(o.Parent.Definition, "__getattr__")
	if _, hasHook := a.new.Member(owner, "__getattr__"); hasHook && !hadHook && !project.IsSpecial(name) {
		return true
	}
	overrode := project.IsDef(o.Node) && (surface.Decorated(o.Node, "override") || callsSuper(o.Node, name))
	return slices.ContainsFunc(a.new.Lineage(owner), func(ancestor surface.Definition) bool {
		if ancestor.Kind == surface.Class {
			return quotes(ancestor.Node, name) && isDynamic(ancestor.Node) || assignsOnClass(ancestor.Module, ancestor.Node, name)
		}
		return a.new.standard(ancestor) == nil && (overrode || !slices.ContainsFunc(a.old.Lineage(o.Parent.Definition), func(d surface.Definition) bool {
			return d.Kind == surface.External && surface.LastPart(d.Origin) == surface.LastPart(ancestor.Origin)
		}))
	})
}

// quotes reports whether a name is a string in some code, or the name of a keyword argument.
func quotes(tree *pyast.Node, name string) bool {
	return tree.Any(func(n *pyast.Node) bool {
		text, _ := project.StringLiteral(n)
		return text == name || n.Is(pyast.Keyword) && n.ArgName() == name
	})
}

func isDynamic(class *pyast.Node) bool {
	return class.Any(func(n *pyast.Node) bool {
		return slices.Contains([]string{"setattr", "__setattr__", "__getattr__", "__dict__", "__slots__"}, n.LastName()) || n.Binds() == "__getattr__"
	})
}

// assignsOnClass finds C.name = ... or cls.name = ... in the module of a class C.
func assignsOnClass(m *project.Module, class *pyast.Node, name string) bool {
	return slices.ContainsFunc(m.Attributes(name), func(n *pyast.Node) bool {
		return n.Ctx() == pyast.Store && slices.Contains([]string{class.Name(), "cls"}, n.Value().LastName())
	})
}

func callsSuper(def *pyast.Node, name string) bool {
	return def.Any(func(n *pyast.Node) bool {
		return n.Is(pyast.Attribute) && n.Attr() == name && n.Value().Is(pyast.Call) && n.Value().Func().LastName() == "super"
	})
}
