package release

import (
	"cmp"
	"slices"
	"strings"

	"asbefore/history/release/surface"
	"asbefore/internal/analysis/project"
)

// standard returns what the standard library says of a base class, or nil if it is not from there.
func (v *version) standard(base surface.Definition) *project.StandardClass {
	names := []string{base.Origin}
	if module, name, _ := strings.Cut(base.Origin, "."); module == "typing" || module == "typing_extensions" {
		if name == "NamedTuple" {
			name = "Tuple"
		}
		names = []string{"builtins." + strings.ToLower(name), "collections.abc." + strings.TrimPrefix(name, "Abstract"),
			"collections." + name, "collections." + strings.ToLower(name), "contextlib.Abstract" + name, "typing." + name}
	}
	for _, name := range names {
		if class := v.project.StandardClass(name); class != nil {
			return class
		}
	}
	return nil
}

var orderings = []string{"__lt__", "__le__", "__gt__", "__ge__"}

// provides reports whether a class gets a member from the standard library, by a base or a decorator.
// The comparisons that object has do not count.
func (v *version) provides(class surface.Definition, name string) bool {
	ordering := slices.Contains(orderings, name)
	if !ordering && name != "__eq__" && slices.Contains(v.project.StandardClass("builtins.object").Attributes, name) {
		return true
	}
	return slices.ContainsFunc(v.Lineage(class), func(ancestor surface.Definition) bool {
		if ancestor.Kind == surface.Class {
			if ordering {
				return surface.Decorated(ancestor.Node, "total_ordering") || option(ancestor.Node, "order") == "True"
			}
			return name == "__eq__" && surface.IsRecord(ancestor.Node)
		}
		base := v.standard(ancestor)
		return base != nil && slices.Contains(base.Attributes, name) && (!ordering && name != "__eq__" || !isMarker(base.Ancestors[0]) &&
			!slices.Contains(base.Ancestors, "builtins.BaseException"))
	})
}

// isMarker recognises the bases for which nobody tests an instance.
func isMarker(name string) bool {
	return slices.Contains([]string{"builtins.object", "abc.ABC", "typing.Protocol", "typing.Generic", "enum.ReprEnum"}, name)
}

// compareBases reports each ancestor that users can name, and that a class has lost. Of a line of them it
// reports only the nearest, and returns them all.
func (a *assessment) compareBases(o *surface.Object, now surface.Definition) (lost []surface.Definition) {
	lineage := a.new.Lineage(now)
	var kept []string
	for _, ancestor := range lineage[1:] {
		if base := a.new.standard(ancestor); base != nil {
			kept = append(kept, base.Ancestors...)
		}
	}
	for _, ancestor := range a.old.Lineage(o.Definition)[1:] {
		name := a.lostBase(ancestor, lineage, kept)
		if name == "" {
			continue
		}
		implied := slices.ContainsFunc(lost, func(d surface.Definition) bool { return slices.Contains(a.old.Lineage(d), ancestor) })
		if lost = append(lost, ancestor); implied {
			continue
		}
		if a.mayHide(lineage, a.old.Lineage(o.Definition)) || ancestor.Origin == "" {
			a.doubts(now)
			continue
		}
		// Subclasses that lose it by way of one class are one finding.
		shared := *o
		for _, heir := range a.old.Lineage(o.Definition) {
			if heir.Kind == surface.Class && slices.Contains(a.old.Bases(heir), ancestor) {
				shared.Origin, shared.Inherited = heir.Origin, heir != o.Definition
				break
			}
		}
		a.breaks(&shared, now, baseRemoved, "it no longer derives from %s", name)
	}
	return lost
}

// lostBase returns the name of an old ancestor that a new lineage lacks, or "".
func (a *assessment) lostBase(ancestor surface.Definition, lineage []surface.Definition, kept []string) string {
	if base := a.old.standard(ancestor); base != nil {
		name := base.Ancestors[0]
		if name == "typing.Generic" && !slices.ContainsFunc(lineage, a.new.isGeneric) {
			return name
		}
		if isMarker(name) || slices.Contains(kept, name) {
			return ""
		}
		return strings.TrimPrefix(name, "builtins.")
	}
	if ancestor.Kind == surface.External {
		if slices.ContainsFunc(lineage[1:], func(d surface.Definition) bool {
			return surface.LastPart(d.Origin) == surface.LastPart(ancestor.Origin)
		}) {
			return ""
		}
		return cmp.Or(ancestor.Origin, "a computed base")
	}
	names := a.old.classes[ancestor.Origin]
	if len(names) == 0 || slices.ContainsFunc(names, func(o *surface.Object) bool {
		now, found := a.new.counterpart(o)
		return found && slices.ContainsFunc(lineage, func(d surface.Definition) bool { return d.Origin == now.Origin }) ||
			!found && slices.ContainsFunc(lineage[1:], func(d surface.Definition) bool { return surface.LastPart(d.Origin) == surface.LastPart(o.Origin) })
	}) {
		return ""
	}
	return names[0].Name
}

// isGeneric reports whether a class lets its heirs be subscripted.
func (v *version) isGeneric(class surface.Definition) bool {
	if class.Kind == surface.Class {
		_, hook := v.Member(class, "__class_getitem__")
		return hook || class.Node.FirstTypeParam() != nil
	}
	base := v.standard(class)
	return base == nil || slices.Contains(base.Attributes, "__class_getitem__")
}

// mayHide reports whether a new lineage has gained a base whose own ancestors are unknown.
func (a *assessment) mayHide(lineage, before []surface.Definition) bool {
	return slices.ContainsFunc(lineage, func(d surface.Definition) bool {
		return d.Kind == surface.External && a.new.standard(d) == nil &&
			(d.Origin == "" || !slices.ContainsFunc(before, func(old surface.Definition) bool { return old.Origin == d.Origin }))
	})
}
