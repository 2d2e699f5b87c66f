package classes

import (
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// valueHooks are the names through which a record or an enum would stop acting as its value.
var valueHooks = []string{
	"__new__", "__init__", "__eq__", "__ne__", "__hash__", "__bool__", "__len__", "__iter__", "__getitem__",
	"__contains__", "__lt__", "__le__", "__gt__", "__ge__", "__getattribute__", "_replace", "_missing_",
}

// displayHooks are the special names that a record or an enum may define and still act as its value.
var displayHooks = pyast.Names("__str__ __repr__ __doc__")

// IsPlainEnum reports whether a class is an enum whose members act only as the standard library makes them.
func IsPlainEnum(class *project.Class) bool {
	return class.Kind == project.Enum && len(class.Members) > 0 && DerivesOnlyFrom(class, "enum.Enum") &&
		actsAsValue(class)
}

// IsRecord reports whether a class is a named tuple or a frozen dataclass that is no more than its fields.
func IsRecord(class *project.Class) bool {
	immutable := class.Kind == project.NamedTuple || class.Frozen && DerivesOnlyFrom(class)
	return immutable && len(class.Fields) > 0 && len(class.Subclasses()) == 0 && actsAsValue(class)
}

type valueKey struct{ class *project.Class }

// actsAsValue reports whether the project overrides and patches nothing of a record or an enum.
func actsAsValue(class *project.Class) bool {
	overrides := func(name string) bool {
		return project.IsSpecial(name) && !displayHooks[name] || slices.Contains(valueHooks, name)
	}
	isOwn := func(base project.Value) bool { return project.ExternalName(base) == "" }
	isPatched := func(name string) bool { return len(class.Patches(name)) > 0 }
	return project.Memo(class.Module.Project, valueKey{class}, func() bool {
		if slices.ContainsFunc(class.Node.Scope.Locals, overrides) || isOpen(class) {
			return false
		}
		if slices.ContainsFunc(class.Bases, isOwn) {
			return false
		}
		names := slices.Clone(valueHooks)
		for _, field := range class.Fields {
			names = append(names, field.Name)
		}
		return !slices.ContainsFunc(names, isPatched) && (class.Kind != project.Dataclass || !hasIdentity(class))
	})
}

// hiddenState are the names through which a frozen dataclass can keep more than its fields.
var hiddenState = pyast.Names("cached_property __dict__ vars __setattr__")

// hasIdentity reports whether two instances of a frozen dataclass with equal fields can be told apart, now or later.
func hasIdentity(class *project.Class) bool {
	if class.Node.Any(func(n *pyast.Node) bool { return n.ArgName() == "eq" || hiddenState[n.LastName()] }) {
		return true
	}
	for _, m := range class.Module.Project.Mentioning("__setattr__") {
		for _, n := range m.Attributes("__setattr__") { // object.__setattr__(point, "x", 0)
			args := m.Parent(n).Args()
			if len(args) != 3 || project.IsReceiver(args[0]) {
				continue
			}
			if name, literal := project.StringLiteral(args[1]); !literal || FieldIndex(class, name) >= 0 {
				return true
			}
		}
	}
	return false
}

// MatchedFields returns the attributes that a pattern such as Point(x, y) reads, if they are a record's fields. The
// class may be nil.
func MatchedFields(class *project.Class) (names []string) {
	if class == nil || class.Node.Scope.Has("__match_args__") || len(class.Patches("__match_args__")) > 0 ||
		class.Node.Any(func(n *pyast.Node) bool { return n.ArgName() == "match_args" }) {
		return nil
	}
	for _, field := range class.Fields {
		names = append(names, field.Name)
	}
	return names
}

// DeclaredFields returns the fields of a dataclass or a named tuple, with the meaning that their annotations have
// after import. By then a quoted one can name the class itself, or a later one.
func DeclaredFields(class *project.Class) []project.Field {
	fields := slices.Clone(class.Fields)
	for _, c := range slices.Backward(Ancestors(class)) {
		c.Node.Walk(func(n *pyast.Node) bool {
			if !n.Is(pyast.AnnAssign) || n.In != c.Node.Scope || c.Kind == project.PlainClass {
				return true
			}
			if at := FieldIndex(class, n.Target().ID()); at >= 0 {
				fields[at].Type = c.Module.Annotation(n.Annotation())
			}
			return true
		})
	}
	return fields
}
