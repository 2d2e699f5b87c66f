package release

import (
	"slices"
	"strings"

	"asbefore/history/release/surface"
	"asbefore/internal/analysis/likely"
	"asbefore/internal/analysis/project"
)

func (a *assessment) compareValues(o *surface.Object, now likely.Definition) {
	if o.Value == nil || now.Value == nil || versionName.MatchString(likely.LastPart(o.Name)) || o.IsField() ||
		o.Parent.Kind == likely.Module && project.IsSpecial(likely.LastPart(o.Name)) {
		return
	}
	before, after := a.old.formOf(o.Module, o.Value, 0), a.new.formOf(now.Module, now.Value, 0)
	found := relate(before, after)
	switch plain := o.KeepsValue() && now.KeepsValue() && !o.IsSetOnClass() && !now.IsSetOnClass(); {
	case found == same || isType(before) || isType(after):
	case (o.Instance || now.Instance) && (!plain || !before.isKnown() || !after.isKnown()): // the constructor's verdict speaks for it
	case found == unknown || !plain:
		a.doubts(now)
	case grew(before, after):
		a.adds(o, "[...]")
	default:
		a.breaks(o, now, attributeValue, "its value %s", change(o.Module, o.Value, now.Module, now.Value, before, after))
	}
}

// isType recognises a type alias or a type variable.
func isType(f form) bool {
	if f.sort == opaque && !strings.HasPrefix(f.head, "call ") && len(f.parts) > 0 {
		return slices.ContainsFunc(f.parts, isType) || strings.HasPrefix(f.head, "Subscript") && f.parts[0].sort == named
	}
	return strings.HasPrefix(strings.TrimPrefix(f.head, "call "), "typing")
}
