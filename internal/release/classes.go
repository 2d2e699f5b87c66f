package release

import (
	"cmp"
	"slices"
	"strings"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
	"asbefore/internal/surface"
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
			return name == "__eq__" && surface.Decorated(ancestor.Node, recordDecorators...)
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
		if slices.ContainsFunc(lineage[1:], func(d surface.Definition) bool { return lastPart(d.Origin) == lastPart(ancestor.Origin) }) {
			return ""
		}
		return cmp.Or(ancestor.Origin, "a computed base")
	}
	names := a.old.classes[ancestor.Origin]
	if len(names) == 0 || slices.ContainsFunc(names, func(o *surface.Object) bool {
		now, found := a.new.counterpart(o)
		return found && slices.ContainsFunc(lineage, func(d surface.Definition) bool { return d.Origin == now.Origin }) ||
			!found && slices.ContainsFunc(lineage[1:], func(d surface.Definition) bool { return lastPart(d.Origin) == lastPart(o.Origin) })
	}) {
		return ""
	}
	return names[0].Name
}

// isGeneric reports whether a class lets its heirs be subscripted.
func (v *version) isGeneric(class surface.Definition) bool {
	if class.Kind == surface.Class {
		_, hook := v.Member(class, "__class_getitem__")
		return hook || class.Node.Child("type_params") != nil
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

func (a *assessment) compareConstructors(class *surface.Object, now surface.Definition) {
	before, wasKnown := a.old.constructor(class.Definition)
	after, isKnown := a.new.constructor(now)
	switch {
	case wasKnown && isKnown:
		o := &surface.Object{Name: class.Name + ".__init__", Definition: before.at, Parent: class}
		if project.IsDef(before.at.Node) {
			o.Name = class.Name + "." + before.at.Node.Word("name")
		}
		o.Inherited = !strings.HasPrefix(before.at.Origin+".", class.Origin+".")
		if before.at.Kind == surface.Class {
			o.Origin += ".__init__"
		}
		a.compareSignatures(o, before, after)
	case wasKnown && len(before.params) > 0:
		a.doubts(before.at)
	case isKnown && !wasKnown:
		a.doubts(after.at)
	}
}

var recordDecorators = []string{"dataclass", "define", "frozen", "mutable", "s", "attrs"}

// constructor returns the parameters with which a class is called, if its source shows them.
func (v *version) constructor(class surface.Definition) (signature, bool) {
	for _, ancestor := range v.Lineage(class) {
		if ancestor.Kind == surface.External {
			if base := v.standard(ancestor); base == nil || !isMarker(base.Ancestors[0]) && !strings.HasPrefix(base.Ancestors[0], "collections.abc.") {
				return signature{}, false
			}
			continue
		}
		for _, name := range []string{"__init__", "__new__"} {
			if d, found := v.Member(ancestor, name); found && d.Origin == ancestor.Origin+"."+name {
				return signatureOf(d), project.IsDef(d.Node)
			}
		}
		isTuple := slices.ContainsFunc(v.Bases(ancestor), func(d surface.Definition) bool { return lastPart(d.Origin) == "NamedTuple" })
		if isTuple || surface.Decorated(ancestor.Node, "dataclass") && option(ancestor.Node, "init") != "False" {
			return signature{at: ancestor, params: v.fields(ancestor)}, true
		} else if surface.Decorated(ancestor.Node, recordDecorators[1:]...) {
			return signature{}, false
		}
	}
	return signature{at: class}, true
}

// option returns the constant that a class's decorator is given under a keyword, as Python writes it, or "".
func option(class *pyast.Node, name string) string {
	for _, decorator := range class.List("decorator_list") {
		if value := keyword(decorator, name); value.Is("Constant") {
			return value.Value.String()
		}
	}
	return ""
}

func keyword(call *pyast.Node, name string) *pyast.Node {
	for _, k := range call.List("keywords") {
		if k.Word("arg") == name {
			return k.Child("value")
		}
	}
	return nil
}

// fields returns the parameters of the constructor that a dataclass or named tuple is given.
func (v *version) fields(class surface.Definition) (params []parameter) {
	for _, ancestor := range slices.Backward(v.Lineage(class)) {
		if ancestor != class && (ancestor.Kind != surface.Class || !surface.Decorated(ancestor.Node, "dataclass")) {
			continue
		}
		byKeyword := option(ancestor.Node, "kw_only") == "True"
		for _, stmt := range ancestor.Node.List("body") {
			if !stmt.Is("AnnAssign") || annotates(stmt, "ClassVar") {
				continue
			} else if annotates(stmt, "KW_ONLY") {
				byKeyword = true
				continue
			}
			field, taken := fieldOf(ancestor.Module, stmt, byKeyword)
			at := slices.IndexFunc(params, func(p parameter) bool { return p.Name == field.Name })
			switch {
			case !taken:
				params = slices.DeleteFunc(params, func(p parameter) bool { return p.Name == field.Name })
			case at >= 0:
				params[at] = field
			default:
				params = append(params, field)
			}
		}
	}
	slices.SortStableFunc(params, func(a, b parameter) int { return int(a.Kind - b.Kind) })
	return params
}

func annotates(stmt *pyast.Node, marker string) bool {
	return has(stmt.Child("annotation"), func(n *pyast.Node) bool {
		text, _ := project.StringLiteral(n)
		return surface.LastName(n) == marker || strings.Contains(text, marker)
	})
}

// fieldOf reads one field, and reports whether the constructor takes it.
func fieldOf(m *project.Module, stmt *pyast.Node, byKeyword bool) (field parameter, taken bool) {
	value := stmt.Child("value")
	field, taken = parameter{pyast.Param{Name: stmt.Child("target").Word("id"), Kind: pyast.Positional, Default: value}, m}, true
	if value.Is("Call") && surface.LastName(value.Child("func")) == "field" {
		if field.Default = keyword(value, "default"); keyword(value, "default_factory") != nil {
			field.Default = value
		}
		if flag := keyword(value, "kw_only"); flag.Is("Constant") {
			byKeyword = flag.Value.String() == "True"
		}
		flag := keyword(value, "init")
		taken = !flag.Is("Constant") || flag.Value.String() != "False"
	}
	if byKeyword {
		field.Kind = pyast.KeywordOnly
	}
	return field, taken
}

// isField reports whether an attribute's value is a default of its class's constructor, and so is compared there.
func isField(d surface.Definition) bool {
	class := d.Node.In.Node
	return d.Node.Is("AnnAssign") && class.Is("ClassDef") && !annotates(d.Node, "ClassVar") && (surface.Decorated(class, "dataclass") ||
		slices.ContainsFunc(class.List("bases"), func(base *pyast.Node) bool { return surface.LastName(base) == "NamedTuple" }))
}
