package likely

import (
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// Style says what the assignments in a class's body mean to its users.
type Style int

// The styles of class.
const (
	Plain  Style = iota // an annotation declares an attribute, whose value is a detail
	Record              // the annotations and their values are the constructor's signature
	Model               // likewise, but passed only by keyword, as in pydantic
	Enum                // the values are the members
)

var (
	enumBases      = pyast.Names("Enum IntEnum StrEnum Flag IntFlag")
	classFactories = pyast.Names("namedtuple NamedTuple TypedDict NewType make_dataclass")
)

// Style judges a class by its own decorators, and by the names of its ancestors from outside the project.
func (d Definition) Style() Style {
	if hasRecordDecorator(d.Node) {
		return Record
	}
	for _, ancestor := range d.MRO() {
		switch name := ancestor.OriginName(); {
		case ancestor.Kind != External:
		case name == "NamedTuple":
			return Record
		case name == "BaseModel" || name == "BaseSettings":
			return Model
		case enumBases[name]:
			return Enum
		}
	}
	return Plain
}

// hasRecordDecorator reports whether dataclasses or attrs makes a class's constructor and comparisons from its fields.
func hasRecordDecorator(class *pyast.Node) bool {
	return Decorated(class, "dataclass", "define", "frozen", "mutable", "s", "attrs")
}

// MakesClass reports whether an expression is a call such as namedtuple("Point", "x y").
func MakesClass(n *pyast.Node) bool {
	name := CalledName(n)
	return classFactories[name] || enumBases[name]
}

// IsEnumMember reports whether an attribute is in the body of a class that derives from one named like an enum.
func (d Definition) IsEnumMember() bool {
	class := d.Node.In.Node
	if !class.Is(pyast.ClassDef) {
		return false
	}
	return slices.ContainsFunc(ClassOf(d.Module, class).MRO()[1:], func(ancestor Definition) bool {
		return strings.HasSuffix(ancestor.Origin, "Enum") || strings.HasSuffix(ancestor.Origin, "Flag")
	})
}

// IsField reports whether an attribute is a field of a dataclass or named tuple, so that its value is a default of
// the constructor.
func (d Definition) IsField() bool {
	class := d.Node.In.Node
	if !d.Node.Is(pyast.AnnAssign) || !class.Is(pyast.ClassDef) {
		return false
	}
	hasFields := Decorated(class, "dataclass") || ClassOf(d.Module, class).isNamedTuple()
	return hasFields && d.Module.FieldMarker(d.Node.Annotation()) != project.ClassVar
}

func (d Definition) isNamedTuple() bool {
	return slices.ContainsFunc(d.Bases(), func(base Definition) bool { return base.OriginName() == "NamedTuple" })
}

// Constructor returns the parameters with which a class is called, if its source shows them.
func (d Definition) Constructor() (s Signature, known bool) {
	for _, ancestor := range d.MRO() {
		if ancestor.Kind == External {
			if !ancestor.addsNoConstructor() {
				return Signature{}, false
			}
			continue
		}
		for _, name := range []string{"__init__", "__new__"} {
			if own, found := ancestor.Member(name); found && own.Origin == ancestor.Origin+"."+name {
				return own.Signature(), project.IsDef(own.Node)
			}
		}
		isDataclass := Decorated(ancestor.Node, "dataclass")
		if ancestor.isNamedTuple() || isDataclass && option(ancestor.Node, "init") != "False" {
			return Signature{At: ancestor, Params: ancestor.fields()}, true
		}
		if !isDataclass && hasRecordDecorator(ancestor.Node) { // attrs has rules of its own
			return Signature{}, false
		}
	}
	return Signature{At: d}, true
}

// addsNoConstructor reports whether an External is a standard base that leaves construction to other classes.
func (d Definition) addsNoConstructor() bool {
	base := d.StandardClass()
	return base != nil && (IsMarkerBase(base.Ancestors[0]) || strings.HasPrefix(base.Ancestors[0], "collections.abc."))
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

// fields returns the parameters of the constructor that a dataclass or named tuple is given.
func (d Definition) fields() (params []Parameter) {
	for _, ancestor := range slices.Backward(d.MRO()) {
		if ancestor == d || ancestor.Kind == Class && Decorated(ancestor.Node, "dataclass") {
			params = ancestor.addOwnFields(params)
		}
	}
	slices.SortStableFunc(params, func(a, b Parameter) int { return int(a.Kind - b.Kind) })
	return params
}

// addOwnFields adds the fields in a class's body to those that it inherits. One that it redefines keeps its place.
func (d Definition) addOwnFields(params []Parameter) []Parameter {
	byKeyword := option(d.Node, "kw_only") == "True"
	for _, stmt := range d.Node.Body() {
		marker := d.Module.FieldMarker(stmt.Annotation())
		byKeyword = byKeyword || marker == project.KeywordOnly
		if !stmt.Is(pyast.AnnAssign) || marker == project.ClassVar || marker == project.KeywordOnly {
			continue
		}
		field, inConstructor := fieldOf(d.Module, stmt, byKeyword)
		sameName := func(p Parameter) bool { return p.Name == field.Name }
		switch at := slices.IndexFunc(params, sameName); {
		case !inConstructor:
			params = slices.DeleteFunc(params, sameName)
		case at >= 0:
			params[at] = field
		default:
			params = append(params, field)
		}
	}
	return params
}

// fieldOf reads one annotated statement, with the options of its call of field, if it has one.
func fieldOf(m *project.Module, stmt *pyast.Node, byKeyword bool) (field Parameter, inConstructor bool) {
	value := stmt.Value()
	field = Parameter{pyast.Param{Name: stmt.Target().ID(), Kind: pyast.Positional, Default: value}, m}
	inConstructor = true
	if CalledName(value) == "field" {
		if keyword(value, "default_factory") == nil {
			field.Default = keyword(value, "default")
		}
		if flag := keyword(value, "kw_only"); flag.Is(pyast.Constant) {
			byKeyword = flag.Literal.String() == "True"
		}
		if flag := keyword(value, "init"); flag.Is(pyast.Constant) {
			inConstructor = flag.Literal.String() != "False"
		}
	}
	if byKeyword {
		field.Kind = pyast.KeywordOnly
	}
	return field, inConstructor
}
