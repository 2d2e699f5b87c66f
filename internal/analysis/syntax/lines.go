package syntax

import "asbefore/internal/python/pyast"

// FirstLine returns the line at which a statement starts, with its decorators.
func FirstLine(statement *pyast.Node) int {
	if first := statement.FirstDecorator(); first != nil {
		return first.Line
	}
	return statement.Line
}
