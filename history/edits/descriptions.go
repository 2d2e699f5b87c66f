package edits

import (
	"slices"

	"asbefore/internal/analysis/calls"
	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/escape"
	"asbefore/internal/analysis/imports"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/reflection"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// "Descriptions" are docstrings and annotations. An edit of one is inert, unless code may read it or evaluating it may
// fail. Below, a kind is reflection.ReadsDocstrings or reflection.ReadsAnnotations.

// readsOnEscape reports whether code that gets an object may read its descriptions of one kind.
func (l *Ledger) readsOnEscape(kind reflection.Feature) bool {
	return slices.ContainsFunc([]*project.Project{l.new, l.old}, func(p *project.Project) bool {
		return reflection.Has(p, reflection.UsesLibraries) || reflection.Has(p, kind)
	})
}

// readsCallable reports whether code may read the descriptions of a function or a method of the new version.
func (l *Ledger) readsCallable(c *project.Callable, kind reflection.Feature) bool {
	if l.readsOnEscape(kind) && escape.Callable(c, l.inData) {
		return true
	}
	if c.Class == nil || !reflection.Has(l.new, kind) {
		return false
	}
	// Any instance leads to its special methods and properties, and to the members that code goes through.
	isImplicit := project.IsSpecial(c.Node.Binds()) || c.Binding >= project.Getter
	return isImplicit || reflection.AppliesToMembers(l.new, kind) || classes.IsBuiltByLibrary(c.Class)
}

// readsClass reports whether code may read the descriptions of a class of the new version.
func (l *Ledger) readsClass(class *project.Class, kind reflection.Feature) bool {
	switch {
	case reflection.Has(l.new, kind): // any instance leads to its class
		return true
	case kind == reflection.ReadsAnnotations && classes.IsProtocol(class) && class.Node.FirstDecorator() != nil:
		return true // they are the members that isinstance looks for
	}
	// A library may be given a class with fields within the annotations of another.
	return l.readsOnEscape(kind) && (escape.Class(class, l.inData) || classes.AnyRelative(class, classes.MayHaveFields))
}

// descriptionsRead names what differs in the descriptions of a callable and may be read, or returns "".
func (l *Ledger) descriptionsRead(pair *Pair) string {
	switch {
	case docstring(pair.Old.Node) != docstring(pair.New.Node) && l.readsCallable(pair.New, reflection.ReadsDocstrings):
		return "docstring"
	case !l.sameAnnotations(pair) && l.readsCallable(pair.New, reflection.ReadsAnnotations):
		return "annotations"
	}
	return ""
}

// compareDefDescriptions judges the descriptions of the defs that a new module already had.
func (c *comparison) compareDefDescriptions(m *project.Module) {
	for _, callable := range calls.Outermost(m) {
		pair := c.pairOf(callable)
		// If it no longer takes the same calls, its own edit is open, unless it is a helper that is only called.
		if pair.Old == nil || callable.Dead || Binds(pair) != "" {
			continue
		}
		if what := c.descriptionsRead(pair); what != "" {
			c.edit.names = append(c.edit.names, callable.Node.Binds())
			c.differs("code may read the %s of %s", what, callable.Name)
		}
	}
}

// checkSignatures judges the annotations, defaults and decorators that only the new module evaluates on import.
func (c *comparison) checkSignatures(m *project.Module) {
	evaluatedBefore := map[string]bool{}
	if old := c.edit.Old; old != nil && old.PostponesAnnotations() == m.PostponesAnnotations() {
		imports.EachInSignatures(old, func(n *pyast.Node, _ bool) { evaluatedBefore[c.printOnImport(old, n)] = true })
	}
	imports.EachInSignatures(m, func(n *pyast.Node, isAnnotation bool) {
		switch {
		case isAnnotation && !m.AnnotationMayFail(n):
		case !isAnnotation && imports.SurelyEvaluates(m, n):
		case evaluatedBefore[c.printOnImport(m, n)]:
		case isAnnotation && syntax.HasKind(n, pyast.Call, pyast.NamedExpr):
			c.differs("the annotation at line %d runs code", n.Line)
		default:
			c.mayFail("line %d", n.Line)
		}
	})
}

func (c *comparison) compareModuleDescriptions(old, new *project.Module) {
	mayBeRead := func(attribute string, kind reflection.Feature) bool {
		return slices.ContainsFunc(imports.OfName(new, attribute), isNotStar) ||
			escape.Module(new) && c.readsOnEscape(kind)
	}
	if docstring(old.Tree) != docstring(new.Tree) && mayBeRead("__doc__", reflection.ReadsDocstrings) {
		c.edit.names = append(c.edit.names, "__doc__")
		c.differs("code may read its docstring")
	}
	if c.annotationsIn(old, old.Statements()) == c.annotationsIn(new, new.Statements()) {
		return
	}
	if calls.UsesName(new, "__annotations__") || mayBeRead("__annotations__", reflection.ReadsAnnotations) {
		c.differs("code may read the annotations of its globals")
	}
}

func (c *comparison) compareClassDescriptions(old, new *project.Class) {
	sameAnnotations := c.annotationsIn(old.Module, old.Statements()) == c.annotationsIn(new.Module, new.Statements())
	var what string
	switch {
	case docstring(old.Node) != docstring(new.Node) && c.readsClass(new, reflection.ReadsDocstrings):
		what = "docstring"
	case !sameAnnotations && c.readsClass(new, reflection.ReadsAnnotations):
		what = "annotations"
	default:
		return
	}
	c.edit.names = append(c.edit.names, new.Node.Binds())
	c.differs("code may read the %s of %s", what, new.Name)
}

// annotationsIn prints the annotations of the variables of a module or a class.
func (l *Ledger) annotationsIn(m *project.Module, statements []project.Statement) string {
	p := l.newPrinter(m, nil)
	for _, stmt := range statements {
		if stmt.Node.Is(pyast.AnnAssign) {
			p.write(stmt.Binds)
			p.annotation(stmt.Node.Annotation())
		}
	}
	return p.text.String()
}

// isInReadAnnotation reports whether a global occurs in an annotation that code may read.
func (l *Ledger) isInReadAnnotation(old, new *project.Module, name string) bool {
	hasName := func(annotation *pyast.Node) bool {
		return annotation.Any(func(n *pyast.Node) bool { return n.ID() == name || syntax.StringHasWord(n, name) })
	}
	inCallable := func(c *project.Callable) bool {
		pair := l.pairOf(c)
		return pair.Old != nil && pair.New != nil && slices.ContainsFunc(syntax.Annotations(c.Node), hasName) &&
			l.readsCallable(pair.New, reflection.ReadsAnnotations)
	}
	inStatement := func(s project.Statement) bool { return hasName(s.Node.Annotation()) }
	inClass := func(class *project.Class) bool {
		return slices.ContainsFunc(class.Statements(), inStatement) &&
			(classes.IsBuiltByLibrary(class) || l.readsClass(class, reflection.ReadsAnnotations))
	}
	return slices.ContainsFunc(slices.Concat(calls.Outermost(old), calls.Outermost(new)), inCallable) ||
		slices.ContainsFunc(new.Classes(), inClass)
}
