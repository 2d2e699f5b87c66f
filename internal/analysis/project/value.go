package project

import (
	"slices"
	"strings"

	"asbefore/internal/python/pyval"
)

// Value is what a name means: a Const, Tuple, Table, *Callable, *Class, *Module, *Member, External or Variable.
// All but a Variable are certain, and never rebound.
type Value interface{ isValue() }

// Const is a deeply immutable value of a builtin type.
type Const struct{ pyval.Value }

// Tuple is a tuple that holds something other than constants, such as classes.
type Tuple struct{ Items []Value }

// Table is a list, set or dict of constants that no code of the project changes, rebinds or keeps.
type Table struct {
	pyval.Value
	Variable
}

// Member is a member of an enum.
type Member struct {
	Class *Class
	Name  string
	Value Value
}

// External is something outside the project, by its dotted name: "builtins.len", "math", "os.path.join".
type External struct{ Name string }

// Variable is any other value, named by where it is defined: a global "x", a class attribute "C.x",
// or a parameter's default "f(x)".
type Variable struct {
	Module   *Module
	Name     string
	Stable   bool // surely bound, and never rebound after import
	Sentinel bool // made by object()
}

func (Const) isValue()     {}
func (Tuple) isValue()     {}
func (Table) isValue()     {}
func (*Member) isValue()   {}
func (External) isValue()  {}
func (Variable) isValue()  {}
func (*Callable) isValue() {}
func (*Class) isValue()    {}
func (*Module) isValue()   {}

// Attr returns an attribute of a module, class or enum member, if it is certain and stable.
// A class gives no property or class method, since reading one binds it; use Class.Lookup.
// For an External, which knows no project, use Module.Attr.
func Attr(v Value, name string) (Value, bool) {
	var m *Module
	switch v := v.(type) {
	case *Module:
		m = v
	case *Class:
		m = v.Module
	case *Member:
		m = v.Class.Module
	case External:
		return externalAttr(v, name)
	default:
		return nil, false
	}
	return m.Attr(v, name)
}

// Attr is the package's Attr, and also knows the standard library's constants and the project's patches to it.
func (m *Module) Attr(v Value, name string) (Value, bool) {
	attr := locked(m.Project, func() Value { return m.attr(v, name) })
	return attr, attr != nil
}

func (m *Module) attr(owner Value, name string) Value {
	if v := m.Project.attr(owner, name); !m.mayBeUnloaded(owner, v, name) {
		return v
	}
	return nil
}

func (p *Project) attr(v Value, name string) Value {
	switch v := v.(type) {
	case *Module:
		return stable(v.attribute(name))
	case *Class:
		return v.attribute(name)
	case *Member:
		if own, certain := v.Class.lookup(name); !certain || own != nil {
			return nil
		}
		switch name {
		case "name":
			return Const{pyval.Str(v.Name)}
		case "value":
			return v.Value
		}
	case External:
		return p.outsideAttr(v, name)
	}
	return nil
}

// stable returns the value, or nil for a variable that may be rebound.
func stable(v Value) Value {
	if variable, ok := v.(Variable); ok && !variable.Stable {
		return nil
	}
	return v
}

// certain returns the value, or nil for a variable or a table.
func certain(v Value) Value {
	switch v.(type) {
	case Variable, Table:
		return nil
	}
	return v
}

// IsExternal reports whether a value is one of the named things outside the project.
func IsExternal(v Value, names ...string) bool {
	external, ok := v.(External)
	return ok && slices.Contains(names, external.Name)
}

// ExternalName returns the name of an External, or "".
func ExternalName(v Value) string {
	external, _ := v.(External)
	return external.Name
}

// BuiltinName returns the name of a builtin, or "".
func BuiltinName(v Value) string {
	name, ok := strings.CutPrefix(ExternalName(v), "builtins.")
	if !ok {
		return ""
	}
	return name
}
