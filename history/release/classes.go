package release

import (
	"cmp"
	"slices"
	"strings"

	"asbefore/history/release/surface"
	"asbefore/internal/analysis/likely"
)

// compareBases reports the ancestors that users can name, and that a class has lost. It does not report the
// ancestors of those again, but returns them all.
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
		derivesFromIt := func(d likely.Definition) bool { return slices.Contains(d.MRO(), ancestor) }
		implied := slices.ContainsFunc(lost, derivesFromIt)
		lost = append(lost, ancestor)
		if implied {
			continue
		}
		if hasNewUnknownBase(mro, o.MRO()) || ancestor.Origin == "" {
			a.addUndecided(now)
			continue
		}
		// Subclasses that lose it by way of one class are one finding.
		shared := *o
		for _, subclass := range o.MRO() {
			if subclass.Kind == likely.Class && slices.Contains(subclass.Bases(), ancestor) {
				shared.Origin, shared.Inherited = subclass.Origin, subclass != o.Definition
				break
			}
		}
		a.addBreakage(&shared, now, baseRemoved, "it no longer derives from %s", name)
	}
	return lost
}

// lostBase returns the name of an old ancestor that a new MRO lacks, or "".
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
		if hasName(mro[1:], ancestor.OriginName()) {
			return ""
		}
		return cmp.Or(ancestor.Origin, "a computed base")
	}
	names := a.old.classes[ancestor.Origin]
	isKept := func(o *surface.Object) bool {
		if now, found := a.new.counterpart(o); found {
			return hasOrigin(mro, now.Origin)
		}
		return hasName(mro[1:], o.OriginName())
	}
	if len(names) == 0 || slices.ContainsFunc(names, isKept) {
		return ""
	}
	return names[0].Name
}

func hasName(classes []likely.Definition, name string) bool {
	return slices.ContainsFunc(classes, func(d likely.Definition) bool { return d.OriginName() == name })
}

func hasOrigin(classes []likely.Definition, origin string) bool {
	return slices.ContainsFunc(classes, func(d likely.Definition) bool { return d.Origin == origin })
}

// hasNewUnknownBase reports whether a new MRO has gained a base whose own ancestors are unknown.
func hasNewUnknownBase(mro, before []likely.Definition) bool {
	return slices.ContainsFunc(mro, func(d likely.Definition) bool {
		isUnknown := d.Kind == likely.External && d.StandardClass() == nil
		return isUnknown && (d.Origin == "" || !hasOrigin(before, d.Origin))
	})
}
