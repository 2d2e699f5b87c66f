package api

import (
	"slices"
	"strings"

	"asbefore/history/release/surface"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// flavour says what the assignments in a class's body mean to its users.
type flavour int

const (
	plain       flavour = iota // an annotation declares an attribute, whose value is a detail
	record                     // the annotations and their values are the constructor's signature
	model                      // likewise, but passed only by keyword
	enumeration                // the values are the members
)

var (
	enumBases  = []string{"Enum", "IntEnum", "StrEnum", "Flag", "IntFlag"}
	classCalls = append([]string{"namedtuple", "NamedTuple", "TypedDict", "NewType", "make_dataclass"}, enumBases...)
)

// flavourOf judges a class by its own decorators and by the names of its ancestors from outside the project.
func flavourOf(lineage []surface.Definition) flavour {
	if surface.IsRecord(lineage[0].Node) {
		return record
	}
	for _, ancestor := range lineage {
		switch name := surface.LastPart(ancestor.Origin); {
		case ancestor.Kind != surface.External:
		case name == "NamedTuple":
			return record
		case name == "BaseModel" || name == "BaseSettings":
			return model
		case slices.Contains(enumBases, name):
			return enumeration
		}
	}
	return plain
}

// field spells a statement of a class's body, or returns "" if it is no part of the interface.
func (f flavour) field(s *speller, stmt *pyast.Node) string {
	name, annotation, value := assigned(stmt), stmt.Annotation(), stmt.Value()
	called := calledName(value)
	switch {
	case name == "" || project.IsSpecial(name) || project.IsPrivate(name) && (f != record || annotation == nil):
		return ""
	case strings.HasSuffix(strings.ToLower(called), "property"):
		return s.declaration(name, annotation, nil, true) + " = " + called + "(...)"
	case f == enumeration, f != plain && (annotation != nil || slices.Contains([]string{"field", "ib", "attrib"}, called)):
		return s.declaration(name, annotation, value, true)
	case annotation != nil:
		return s.declaration(name, annotation, nil, true)
	}
	return ""
}

// calledName returns the last name of what a call calls, or "".
func calledName(n *pyast.Node) string {
	if !n.Is(pyast.Call) {
		return ""
	}
	if n = n.Func(); n.Is(pyast.Subscript) {
		n = n.Value()
	}
	return n.LastName()
}

// makesClass reports whether an expression is a call such as namedtuple("Point", "x y").
func makesClass(n *pyast.Node) bool { return slices.Contains(classCalls, calledName(n)) }

// declares reports whether one of some class bodies annotates a name.
func declares(classes []surface.Definition, name string) bool {
	return slices.ContainsFunc(classes, func(class surface.Definition) bool {
		return slices.ContainsFunc(class.Node.Body(), func(stmt *pyast.Node) bool { return stmt.Is(pyast.AnnAssign) && assigned(stmt) == name })
	})
}
