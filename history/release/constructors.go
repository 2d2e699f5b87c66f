package release

import (
	"slices"
	"strings"

	"asbefore/history/release/surface"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

func (a *assessment) compareConstructors(class *surface.Object, now surface.Definition) {
	before, wasKnown := a.old.constructor(class.Definition)
	after, isKnown := a.new.constructor(now)
	switch {
	case wasKnown && isKnown:
		o := &surface.Object{Name: class.Name + ".__init__", Definition: before.at, Parent: class}
		if project.IsDef(before.at.Node) {
			o.Name = class.Name + "." + before.at.Node.Name()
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
		isTuple := slices.ContainsFunc(v.Bases(ancestor), func(d surface.Definition) bool { return surface.LastPart(d.Origin) == "NamedTuple" })
		if isTuple || surface.Decorated(ancestor.Node, "dataclass") && option(ancestor.Node, "init") != "False" {
			return signature{at: ancestor, params: v.fields(ancestor)}, true
		} else if surface.IsRecord(ancestor.Node) && !surface.Decorated(ancestor.Node, "dataclass") {
			return signature{}, false
		}
	}
	return signature{at: class}, true
}

// option returns the constant that a class's decorator is given under a keyword, as Python writes it, or "".
func option(class *pyast.Node, name string) string {
	for _, decorator := range class.Decorators() {
		if value := keyword(decorator, name); value.Is(pyast.Constant) {
			return value.Literal.String()
		}
	}
	return ""
}

func keyword(call *pyast.Node, name string) *pyast.Node {
	for _, k := range call.Keywords() {
		if k.ArgName() == name {
			return k.Value()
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
		for _, stmt := range ancestor.Node.Body() {
			if !stmt.Is(pyast.AnnAssign) || annotates(stmt, "ClassVar") {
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
	return stmt.Annotation().Any(func(n *pyast.Node) bool {
		text, _ := project.StringLiteral(n)
		return n.LastName() == marker || strings.Contains(text, marker)
	})
}

// fieldOf reads one field, and reports whether the constructor takes it.
func fieldOf(m *project.Module, stmt *pyast.Node, byKeyword bool) (field parameter, taken bool) {
	value := stmt.Value()
	field, taken = parameter{pyast.Param{Name: stmt.Target().ID(), Kind: pyast.Positional, Default: value}, m}, true
	if value.Is(pyast.Call) && value.Func().LastName() == "field" {
		if field.Default = keyword(value, "default"); keyword(value, "default_factory") != nil {
			field.Default = value
		}
		if flag := keyword(value, "kw_only"); flag.Is(pyast.Constant) {
			byKeyword = flag.Literal.String() == "True"
		}
		flag := keyword(value, "init")
		taken = !flag.Is(pyast.Constant) || flag.Literal.String() != "False"
	}
	if byKeyword {
		field.Kind = pyast.KeywordOnly
	}
	return field, taken
}

// isField reports whether an attribute's value is a default of its class's constructor, and so is compared there.
func isField(d surface.Definition) bool {
	class := d.Node.In.Node
	return d.Node.Is(pyast.AnnAssign) && class.Is(pyast.ClassDef) && !annotates(d.Node, "ClassVar") && (surface.Decorated(class, "dataclass") ||
		slices.ContainsFunc(class.Bases(), func(base *pyast.Node) bool { return base.LastName() == "NamedTuple" }))
}
