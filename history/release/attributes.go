package release

import (
	"slices"
	"strings"

	"asbefore/history/release/surface"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

func (a *assessment) compareValues(o *surface.Object, now surface.Definition) {
	if o.Value == nil || now.Value == nil || versionName.MatchString(surface.LastPart(o.Name)) || isField(o.Definition) ||
		o.Parent.Kind == surface.Module && project.IsSpecial(surface.LastPart(o.Name)) {
		return
	}
	before, after := a.old.formOf(o.Module, o.Value, 0), a.new.formOf(now.Module, now.Value, 0)
	found := relate(before, after)
	switch plain := a.old.settled(o.Definition) && a.new.settled(now) && !setOnClass(o.Definition) && !setOnClass(now); {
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

// attribute is a variable's name or, for an instance, a name after a dot.
type attribute struct {
	name     string
	instance bool
}

// settled reports whether the code around an attribute's assignment leaves it alone, so that its value is the one written.
func (v *version) settled(d surface.Definition) bool {
	around := d.Node.In.Node
	stores := v.stores.Get(around, func() map[attribute]int { return storesIn(d.Module, around) })
	return stores[attribute{surface.LastPart(d.Origin), d.Instance}] <= 1
}

// storesIn counts how often the own code of a module, class or def assigns each attribute. To change one in place counts twice.
func storesIn(m *project.Module, around *pyast.Node) map[attribute]int {
	stores := map[attribute]int{}
	around.Walk(func(n *pyast.Node) bool {
		if key := (attribute{n.LastName(), n.Is(pyast.Attribute)}); key.name != "" {
			holder := m.Parent(n)
			if n.Ctx() == pyast.Store && (!holder.Is(pyast.AnnAssign) || holder.Value() != nil) {
				stores[key]++
			}
			if call := m.Parent(holder); holder.Is(pyast.Subscript, pyast.Attribute) && holder.Value() == n &&
				(holder.Ctx() != pyast.Load || call.Is(pyast.Call) && m.Parent(call).Is(pyast.Expr)) {
				stores[key] += 2
			}
		}
		return n == around || !project.IsDef(n) && !n.Is(pyast.ClassDef)
	})
	return stores
}

// setOnClass reports whether its module assigns a class attribute again, on cls or by the class's name.
func setOnClass(d surface.Definition) bool {
	class := d.Node.In.Node
	return class.Is(pyast.ClassDef) && assignsOnClass(d.Module, class, surface.LastPart(d.Origin))
}
