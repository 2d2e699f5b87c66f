package api

import (
	"slices"

	"asbefore/internal/analysis/likely"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// formatField formats a statement of a class's body, or returns "" if it is no part of the interface.
func formatField(s *formatter, style likely.Style, stmt *pyast.Node) string {
	name, annotation, value := assigned(stmt), stmt.Annotation(), stmt.Value()
	called := likely.CalledName(value)
	isParameter := style == likely.Record && annotation != nil // so users see it even if it is private
	isDeclared := annotation != nil || called == "field" || called == "ib" || called == "attrib"
	switch {
	case name == "" || project.IsSpecial(name) || project.IsPrivate(name) && !isParameter:
		return ""
	case likely.IsPropertyName(called):
		return s.declaration(name, annotation, nil, true) + " = " + called + "(...)"
	case style == likely.Enum, style != likely.Plain && isDeclared:
		return s.declaration(name, annotation, value, true)
	case annotation != nil:
		return s.declaration(name, annotation, nil, true)
	}
	return ""
}

// declares reports whether one of some class bodies annotates a name.
func declares(classes []likely.Definition, name string) bool {
	return slices.ContainsFunc(classes, func(class likely.Definition) bool {
		return slices.ContainsFunc(class.Node.Body(), func(stmt *pyast.Node) bool {
			return stmt.Is(pyast.AnnAssign) && assigned(stmt) == name
		})
	})
}
