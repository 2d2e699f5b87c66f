package classes

import (
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// Lineage is an exception class, and then each class that it derives from but object. Each is a *project.Class or a
// project.External. It is nil for any other value, and for a class whose ancestors are not all known.
type Lineage []project.Value

// Has reports whether any of some builtin classes is in the lineage.
func (l Lineage) Has(builtins ...string) bool {
	return slices.ContainsFunc(l, func(c project.Value) bool {
		return slices.Contains(builtins, project.BuiltinName(c))
	})
}

// BuiltinLineage returns the lineage of a builtin, such as "KeyError".
func BuiltinLineage(py *python.Interpreter, name string) (lineage Lineage) {
	mro := py.Classes[name]
	if !slices.Contains(mro, "BaseException") {
		return nil
	}
	for _, ancestor := range mro[:len(mro)-1] {
		lineage = append(lineage, project.External{Name: "builtins." + ancestor})
	}
	return lineage
}

// LineageOf returns the lineage of a class of the project or of the standard library.
func LineageOf(py *python.Interpreter, class project.Value) (lineage Lineage) {
	own, isOwn := class.(*project.Class)
	if !isOwn {
		return libraryLineage(py, class)
	}
	mro, certain := own.MRO()
	for _, ancestor := range mro {
		if c, ok := ancestor.(*project.Class); ok {
			certain = certain && c.Kind == project.PlainClass
			lineage = append(lineage, c)
			continue
		}
		name := project.BuiltinName(ancestor)
		certain = certain && py.Classes[name] != nil
		lineage = append(lineage, BuiltinLineage(py, name)...)
	}
	if !certain || !lineage.Has("BaseException") {
		return nil
	}
	return lineage
}

type lineageKey struct{ name string }

// libraryLineage asks CPython about a name in the standard library, which may be an alias, as socket.error is.
func libraryLineage(py *python.Interpreter, class project.Value) Lineage {
	name := project.ExternalName(class)
	if builtin := project.BuiltinName(class); builtin != "" || !py.IsStdlib(name) {
		return BuiltinLineage(py, builtin)
	}
	return python.Memo(py, lineageKey{name}, func() (lineage Lineage) {
		answer, _ := py.Eval("probe.exception_lineage(a0)", pyval.Str(name)) // with no answer, nothing is known
		for _, ancestor := range answer.Items {
			lineage = append(lineage, project.External{Name: string(ancestor.Text)})
		}
		return lineage
	})
}

// OnlyKeepsArgument reports whether making the exception from one argument, or none, does nothing but store it.
func (l Lineage) OnlyKeepsArgument() bool {
	if l == nil || l.Has("UnicodeEncodeError", "UnicodeDecodeError", "UnicodeTranslateError", "BaseExceptionGroup") {
		return false
	}
	if own, isOwn := l[0].(*project.Class); isOwn {
		return !Defines(own, "__init__", "__new__", "__setattr__", "args") && !mayReadArguments(own)
	}
	return project.BuiltinName(l[0]) != ""
}

// mayReadArguments reports whether an exception class has a method that may turn its message into data.
func mayReadArguments(class *project.Class) (found bool) {
	for _, c := range Ancestors(class) {
		for _, stmt := range c.Node.Body() {
			stmt.Walk(func(n *pyast.Node) bool {
				isFunction := n.Scope != nil && n.Scope.Kind == pyast.FunctionScope
				found = found || isFunction && n.Name() != "__str__" && n.Name() != "__repr__"
				return n.Scope == nil
			})
		}
	}
	return found
}

// MatchesLikeIsinstance reports whether isinstance and an except clause surely agree about the class. They may not
// if it has a metaclass, since an except clause ignores __instancecheck__.
func (l Lineage) MatchesLikeIsinstance() bool {
	return l != nil && !slices.ContainsFunc(l, func(ancestor project.Value) bool {
		c, isOwn := ancestor.(*project.Class)
		return isOwn && len(c.Node.Keywords()) > 0
	})
}
