package release

import (
	"slices"

	"asbefore/history/release/surface"
	"asbefore/internal/analysis/likely"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// compareValues checks what two attributes are assigned.
func (a *assessment) compareValues(o *surface.Object, now likely.Definition) {
	name := o.ShortName()
	isMetadata := versionName.MatchString(name) || o.Parent.Kind == likely.Module && project.IsSpecial(name)
	if o.Value == nil || now.Value == nil || isMetadata || o.IsField() { // a field is compared as a default
		return
	}
	before, after := a.old.valueOf(o.Module, o.Value), a.new.valueOf(now.Module, now.Value)
	found := compareForms(before.form, after.form)
	asWritten := o.KeepsValue() && now.KeepsValue() && !o.IsSetOnClass() && !now.IsSetOnClass()
	isFixed := asWritten && before.isKnown() && after.isKnown()
	switch {
	case found == same || isType(before.form) || isType(after.form):
	case (o.Instance || now.Instance) && !isFixed: // the constructor's verdict covers it
	case found == unknown || !asWritten:
		a.addUndecided(now)
	case onlyGainedItems(before.form, after.form):
		a.addAddition(o, "[...]")
	default:
		a.addBreakage(o, now, attributeValue, "its value %s", describeChange(before, after))
	}
}

// isType recognises a type alias or a type variable.
func isType(f form) bool {
	if f.kind == opaque && !f.isCall() && len(f.parts) > 0 {
		isGeneric := f.syntax == pyast.Subscript && f.parts[0].kind == named // list[int]
		return isGeneric || slices.ContainsFunc(f.parts, isType)
	}
	return f.fromTyping
}
