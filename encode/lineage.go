package encode

import (
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// This file says what is certain of an exception's class.

func (l *lowerer) builtinLineage(class string) []string {
	mro := l.python.Classes[class]
	if !slices.Contains(mro, "BaseException") {
		return nil
	}
	return mro[:len(mro)-1]
}

// lineage names an exception class and its ancestors. It is nil if they are not all known.
func (l *lowerer) lineage(class project.Value) []string {
	own, ok := class.(*project.Class)
	if !ok {
		return l.libraryLineage(project.ExternalName(class))
	}
	mro, certain := own.MRO()
	var lineage []string
	for _, ancestor := range mro {
		if c, ok := ancestor.(*project.Class); ok {
			certain = certain && c.Kind == project.PlainClass
			lineage = append(lineage, l.register(c))
		} else {
			certain = certain && l.python.Classes[builtinName(ancestor)] != nil
			lineage = append(lineage, l.builtinLineage(builtinName(ancestor))...)
		}
	}
	if !certain || !slices.Contains(lineage, "BaseException") {
		return nil
	}
	return lineage
}

// libraryLineage is lineage for a name in the standard library, which may be an alias, as socket.error is.
func (l *lowerer) libraryLineage(name string) (lineage []string) {
	if builtin, ok := strings.CutPrefix(name, "builtins."); ok || !l.python.IsStdlib(name) {
		return l.builtinLineage(map[bool]string{true: builtin}[ok])
	}
	type question string
	for _, ancestor := range python.Memo(l.python, question(name), func() []pyval.Value {
		answer, _ := l.python.Eval("probe.exception_lineage(a0)", pyval.Str(name)) // with no answer, nothing is known
		return answer.Items
	}) {
		if builtin, ok := strings.CutPrefix(string(ancestor.Text), "builtins."); ok {
			lineage = append(lineage, builtin)
		} else {
			lineage = append(lineage, l.register(project.External{Name: string(ancestor.Text)}))
		}
	}
	return lineage
}

// plainLineage is the lineage of a class whose constructor only keeps up to one argument.
func (l *lowerer) plainLineage(class project.Value) []string {
	lineage := l.lineage(class)
	own, isOwn := class.(*project.Class)
	if isOwn && (defines(own, "__init__", "__new__", "__setattr__", "args") || showsArguments(own)) ||
		!isOwn && lineage != nil && l.python.Classes[lineage[0]] == nil {
		return nil
	}
	for _, demanding := range []string{"UnicodeEncodeError", "UnicodeDecodeError", "UnicodeTranslateError", "BaseExceptionGroup"} {
		if slices.Contains(lineage, demanding) {
			return nil
		}
	}
	return lineage
}

// ownAncestors returns a class and the project's classes that it derives from.
func ownAncestors(class *project.Class) (classes []*project.Class) {
	mro, _ := class.MRO()
	for _, ancestor := range mro {
		if c, ok := ancestor.(*project.Class); ok {
			classes = append(classes, c)
		}
	}
	return classes
}

// showsArguments reports whether an exception class has code that may turn its message into data.
func showsArguments(class *project.Class) (found bool) {
	for _, c := range ownAncestors(class) {
		for _, stmt := range c.Node.Body() {
			stmt.Walk(func(n *pyast.Node) bool {
				found = found || n.Scope != nil && n.Scope.Kind == pyast.FunctionScope && !slices.Contains([]string{"__str__", "__repr__"}, n.Name())
				return n.Scope == nil
			})
		}
	}
	return found
}

// isPlainException reports whether issubclass and an except clause surely agree about a class.
func (l *lowerer) isPlainException(class project.Value) bool {
	own, isOwn := class.(*project.Class)
	return l.lineage(class) != nil && (!isOwn || !slices.ContainsFunc(ownAncestors(own), func(c *project.Class) bool { return len(c.Node.Keywords()) > 0 }))
}
