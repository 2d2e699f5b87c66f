package release

import (
	"cmp"
	"slices"
	"strings"

	"asbefore/history/release/surface"
	"asbefore/internal/analysis/likely"
)

// compareBases reports each ancestor that users can name, and that a class has lost. Of a line of them it
// reports only the nearest, and returns them all.
func (a *assessment) compareBases(o *surface.Object, now likely.Definition) (lost []likely.Definition) {
	mro := now.MRO()
	var kept []string
	for _, ancestor := range mro[1:] {
		if base := ancestor.StandardClass(); base != nil {
			kept = append(kept, base.Ancestors...)
		}
	}
	for _, ancestor := range o.MRO()[1:] {
		name := a.lostBase(ancestor, mro, kept)
		if name == "" {
			continue
		}
		implied := slices.ContainsFunc(lost, func(d likely.Definition) bool { return slices.Contains(d.MRO(), ancestor) })
		if lost = append(lost, ancestor); implied {
			continue
		}
		if a.mayHide(mro, o.MRO()) || ancestor.Origin == "" {
			a.doubts(now)
			continue
		}
		// Subclasses that lose it by way of one class are one finding.
		shared := *o
		for _, heir := range o.MRO() {
			if heir.Kind == likely.Class && slices.Contains(heir.Bases(), ancestor) {
				shared.Origin, shared.Inherited = heir.Origin, heir != o.Definition
				break
			}
		}
		a.breaks(&shared, now, baseRemoved, "it no longer derives from %s", name)
	}
	return lost
}

// lostBase returns the name of an old ancestor that a new mro lacks, or "".
func (a *assessment) lostBase(ancestor likely.Definition, mro []likely.Definition, kept []string) string {
	if base := ancestor.StandardClass(); base != nil {
		name := base.Ancestors[0]
		if name == "typing.Generic" && !slices.ContainsFunc(mro, likely.Definition.IsGeneric) {
			return name
		}
		if likely.IsMarkerBase(name) || slices.Contains(kept, name) {
			return ""
		}
		return strings.TrimPrefix(name, "builtins.")
	}
	if ancestor.Kind == likely.External {
		if slices.ContainsFunc(mro[1:], func(d likely.Definition) bool {
			return d.Name() == ancestor.Name()
		}) {
			return ""
		}
		return cmp.Or(ancestor.Origin, "a computed base")
	}
	names := a.old.classes[ancestor.Origin]
	if len(names) == 0 || slices.ContainsFunc(names, func(o *surface.Object) bool {
		now, found := a.new.counterpart(o)
		return found && slices.ContainsFunc(mro, func(d likely.Definition) bool { return d.Origin == now.Origin }) ||
			!found && slices.ContainsFunc(mro[1:], func(d likely.Definition) bool { return d.Name() == likely.LastPart(o.Origin) })
	}) {
		return ""
	}
	return names[0].Name
}

// mayHide reports whether a new mro has gained a base whose own ancestors are unknown.
func (a *assessment) mayHide(mro, before []likely.Definition) bool {
	return slices.ContainsFunc(mro, func(d likely.Definition) bool {
		return d.Kind == likely.External && d.StandardClass() == nil &&
			(d.Origin == "" || !slices.ContainsFunc(before, func(old likely.Definition) bool { return old.Origin == d.Origin }))
	})
}
