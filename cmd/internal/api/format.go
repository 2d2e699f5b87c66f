package api

import (
	"fmt"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python"
	"asbefore/internal/python/pyast"
	"asbefore/reports"
)

// formatter turns one Python text, a module or a stub, into the statements of a stub.
type formatter struct {
	py    *python.Interpreter
	lines []string
	err   error // the first failure, which starts with its line
}

func newFormatter(py *python.Interpreter, text string) *formatter {
	return &formatter{py: py, lines: strings.SplitAfter(text, "\n")}
}

// written returns a node as it stands in the text.
func (s *formatter) written(n *pyast.Node) string {
	text := strings.Join(s.lines[n.Line-1:n.EndLine], "")
	return text[n.Col : len(text)-len(s.lines[n.EndLine-1])+n.EndCol]
}

// within formats a node in a statement where it can stand, on one line and without control characters.
func (s *formatter) within(before string, n *pyast.Node, after string) string {
	source := s.written(n)
	if n.Is(pyast.Tuple) {
		source = "(" + source + ")"
	}
	text, err := unparse(s.py, before+source+after)
	if err != nil && s.err == nil {
		s.err = &python.SyntaxError{Line: n.Line, Problem: err.Error()}
	}
	return reports.Line(strings.TrimSuffix(strings.TrimPrefix(text, before), after))
}

type unparseKey string

// unparse asks the interpreter once for each source, since most annotations and defaults recur.
func unparse(py *python.Interpreter, source string) (string, error) {
	return python.Memo(py, unparseKey(source), func() func() (string, error) {
		text, err := py.Unparse(source)
		return func() (string, error) { return text, err }
	})()
}

// expression formats an expression, or an argument such as metaclass=ABCMeta.
func (s *formatter) expression(n *pyast.Node) string { return s.within("f(", n, ")") }

func (s *formatter) expressions(nodes []*pyast.Node) (texts []string) {
	for _, n := range nodes {
		texts = append(texts, s.expression(n))
	}
	return texts
}

var keywords = map[pyast.Kind]string{
	pyast.FunctionDef: "def ", pyast.AsyncFunctionDef: "async def ", pyast.ClassDef: "class ",
}

// definition returns the statement for a def or class, under the name by which users know it.
func (s *formatter) definition(n *pyast.Node, name string) statement {
	f := statement{decorators: s.expressions(n.Decorators()), summary: summary(n)}
	f.open, f.isDef = keywords[n.Kind]+name, project.IsDef(n)
	var generic []string
	for _, param := range n.TypeParams() {
		generic = append(generic, s.within("type A[", param, "] = B"))
	}
	if len(generic) > 0 {
		f.open += "[" + strings.Join(generic, ", ") + "]"
	}
	if n.Is(pyast.ClassDef) {
		f.items = s.expressions(slices.Concat(n.Bases(), n.Keywords()))
		return f
	}
	f.items = s.parameters(n)
	if returns := n.Returns(); returns != nil {
		f.end = " -> " + s.expression(returns)
	}
	return f
}

func (s *formatter) parameters(def *pyast.Node) (items []string) {
	params := def.Params()
	for i, p := range params {
		if p.Kind == pyast.KeywordOnly && (i == 0 || params[i-1].Kind < pyast.VarPositional) {
			items = append(items, "*")
		}
		name := p.Kind.Stars() + unmangled(p.Name, def.In)
		items = append(items, s.declaration(name, p.Annotation, p.Default, p.Annotation != nil))
		if p.Kind == pyast.PositionalOnly && (i == len(params)-1 || params[i+1].Kind != pyast.PositionalOnly) {
			items = append(items, "/")
		}
	}
	return items
}

// declaration formats a parameter or a field. Its annotation and its value may be nil.
func (s *formatter) declaration(name string, annotation, value *pyast.Node, spaced bool) string {
	if annotation != nil {
		name += ": " + s.expression(annotation)
	}
	switch {
	case value == nil:
		return name
	case spaced:
		return name + " = " + s.expression(value)
	}
	return name + "=" + s.expression(value)
}

// unmangled returns __name for the _Class__name that the compiler makes of it in a class.
func unmangled(name string, in *pyast.Scope) string {
	if in.Kind == pyast.ClassScope {
		if rest, found := strings.CutPrefix(name, "_"+strings.TrimLeft(in.Node.Name(), "_")+"__"); found {
			return "__" + rest
		}
	}
	return name
}

// docstring returns the text that a statement is, if it is a string.
func docstring(stmt *pyast.Node) (string, bool) {
	if !stmt.Is(pyast.Expr) {
		return "", false
	}
	return project.StringLiteral(stmt.Value())
}

// summary returns the first line of a module's, class's or def's docstring that is not blank.
func summary(n *pyast.Node) string {
	text, _ := docstring(n.FirstOfBody())
	first, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.Join(strings.Fields(first), " ")
}

// role returns the kind of a def, and the name of its entry.
func role(def *pyast.Node, name string, inClass bool) (kind, string) {
	if !inClass {
		return kindFunction, name
	}
	for _, decorator := range def.Decorators() {
		switch last := decorator.LastName(); {
		case last == "setter" || last == "deleter":
			return kindProperty, fmt.Sprintf("%s.%s", name, last)
		case last == "getter" || strings.HasSuffix(last, "property"):
			return kindProperty, name
		}
	}
	return kindMethod, name
}
