package syntax

import (
	"strings"
	"unicode"

	"asbefore/internal/python/pyast"
)

// IsDocstring reports whether a statement is the docstring of a module, class or def.
func IsDocstring(owner, stmt *pyast.Node) bool {
	if !stmt.Is(pyast.Expr) || !owner.Is(pyast.Module, pyast.ClassDef, pyast.FunctionDef, pyast.AsyncFunctionDef) {
		return false
	}
	_, isText := Text(stmt.Value())
	return isText && owner.FirstOfBody() == stmt
}

// Docstring returns the docstring of a module, class or def. It leaves out the indentation and the trailing spaces,
// which formatters change. Python itself drops the indentation from 3.13 on.
func Docstring(owner *pyast.Node) (text string, found bool) {
	if !IsDocstring(owner, owner.FirstOfBody()) {
		return "", false
	}
	written, _ := Text(owner.FirstOfBody().Value())
	first, rest, _ := strings.Cut(string(written), "\n")
	lines, indent := strings.Split(rest, "\n"), len(rest)
	for i, line := range lines {
		lines[i] = strings.TrimRightFunc(line, unicode.IsSpace)
		if lines[i] != "" {
			indent = min(indent, len(line)-len(strings.TrimLeft(line, " ")))
		}
	}
	for i, line := range lines {
		lines[i] = line[min(indent, len(line)):]
	}
	return strings.TrimSpace(strings.TrimSpace(first) + "\n" + strings.Join(lines, "\n")), true
}

// Annotations returns the annotations of a def's parameters and of its result. One that is absent is nil.
func Annotations(def *pyast.Node) (all []*pyast.Node) {
	for _, param := range def.Params() {
		all = append(all, param.Annotation)
	}
	return append(all, def.Returns())
}
