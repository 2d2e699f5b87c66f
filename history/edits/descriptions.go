package edits

import (
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// Docstrings and annotations describe code. They are inert unless something may read them, or evaluating them may fail.

// mayBeDescribed reports whether code that gets an object may read its descriptions of one kind.
func (l *Ledger) mayBeDescribed(kind trait) bool {
	return slices.ContainsFunc([]*project.Project{l.new, l.old}, func(p *project.Project) bool {
		return l.hasTrait(p, usesLibraries) || l.hasTrait(p, kind)
	})
}

// isRead reports whether something may read the descriptions of a new function or class.
func (l *Ledger) isRead(v project.Value, kind trait) bool {
	if l.mayBeDescribed(kind) && l.escapes(v) {
		return true
	}
	// Any instance leads to its class, to what Python calls on it, and to the members that code goes through.
	c, isCallable := v.(*project.Callable)
	if isCallable && c.Class == nil {
		return false
	}
	named := isCallable && !project.IsSpecial(c.Node.Binds()) && c.Binding < project.Getter
	return l.hasTrait(l.new, kind) && (!named || l.readsMembers(kind) || hasOutsideBuilder(c.Class))
}

// descriptionsRead names what differs in the descriptions of a callable and may be read, or returns "".
func (l *Ledger) descriptionsRead(pair *Pair) string {
	switch {
	case docstring(pair.Old.Node) != docstring(pair.New.Node) && l.isRead(pair.New, readsDocstrings):
		return "docstring"
	case !l.sameAnnotations(pair) && l.isRead(pair.New, readsAnnotations):
		return "annotations"
	}
	return ""
}

// checkSignatures judges what the defs of a new module evaluate on import, and the descriptions of those that it had.
func (c *comparison) checkSignatures(m *project.Module) {
	for _, callable := range outermost(m) {
		pair := c.pairOf(callable)
		if pair.Old == nil || callable.Dead || Binds(pair) != "" { // its own edit is then open, unless it is only called
			continue
		}
		if what := c.descriptionsRead(pair); what != "" {
			c.edit.names = append(c.edit.names, callable.Node.Binds())
			c.differs("code may read the %s of %s", what, callable.Name)
		}
	}
	evaluated := map[string]bool{}
	if old := c.edit.Old; old != nil && old.PostponesAnnotations() == m.PostponesAnnotations() {
		eachEvaluated(old, func(n *pyast.Node, _ bool) { evaluated[c.printOnImport(old, n)] = true })
	}
	eachEvaluated(m, func(n *pyast.Node, isAnnotation bool) {
		switch {
		case isAnnotation && !m.AnnotationMayFail(n) || !isAnnotation && surelyEvaluates(m, n) || evaluated[c.printOnImport(m, n)]:
		case isAnnotation && n.Any(func(part *pyast.Node) bool { return part.Is(pyast.Call, pyast.NamedExpr) }):
			c.differs("the annotation at line %d runs code", n.Line)
		default:
			c.mayFail("line %d", n.Line)
		}
	})
}

// eachEvaluated visits the annotations, defaults and decorators in the code that runs on import.
func eachEvaluated(m *project.Module, visit func(n *pyast.Node, isAnnotation bool)) {
	var statements []project.Statement
	for _, class := range m.Classes() {
		statements = append(statements, class.Statements()...)
	}
	for _, stmt := range append(statements, m.Statements()...) {
		stmt.Node.Walk(func(n *pyast.Node) bool {
			annotations := n.List(pyast.FieldAnnotation)
			if project.IsDef(n) {
				annotations = annotationsOf(n)
				for _, part := range slices.Concat(n.Decorators(), n.Signature().Defaults(), n.Signature().KwDefaults()) {
					if part != nil {
						visit(part, false)
					}
				}
			}
			for _, annotation := range annotations {
				if annotation != nil {
					visit(annotation, true)
				}
			}
			return n.Scope == nil && !stmt.Script
		})
	}
}

func (c *comparison) compareModuleDescriptions(old, new *project.Module) {
	isImported := func(name string) bool {
		return slices.ContainsFunc(c.importsOf(new, name), func(site project.Site) bool { return site.Node.Name() == name })
	}
	if docstring(old.Tree) != docstring(new.Tree) && (isImported("__doc__") || c.escapes(new) && c.mayBeDescribed(readsDocstrings)) {
		c.edit.names = append(c.edit.names, "__doc__")
		c.differs("code may read its docstring")
	}
	if c.annotationsIn(old, old.Statements()) != c.annotationsIn(new, new.Statements()) &&
		(usesName(new, "__annotations__") || isImported("__annotations__") || c.escapes(new) && c.mayBeDescribed(readsAnnotations)) {
		c.differs("code may read the annotations of its globals")
	}
}

func (c *comparison) compareClassDescriptions(old, new *project.Class) {
	var what string
	switch {
	case docstring(old.Node) != docstring(new.Node) && c.classIsRead(new, readsDocstrings):
		what = "docstring"
	case c.annotationsIn(old.Module, old.Statements()) != c.annotationsIn(new.Module, new.Statements()) && c.classIsRead(new, readsAnnotations):
		what = "annotations"
	default:
		return
	}
	c.edit.names = append(c.edit.names, new.Node.Binds())
	c.differs("code may read the %s of %s", what, new.Name)
}

// classIsRead also counts a class with fields, which a library may be given within another's annotations, and the
// annotations of a protocol, which are its members.
func (l *Ledger) classIsRead(class *project.Class, kind trait) bool {
	return l.isRead(class, kind) || l.mayBeDescribed(kind) && slices.ContainsFunc(family(class), hasFields) ||
		kind == readsAnnotations && isProtocol(class) && class.Node.FirstDecorator() != nil
}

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

// describesWith reports whether a global that changed is named in annotations that may be read.
func (c *comparison) describesWith(before, after *project.Module, name string) bool {
	names := func(annotation *pyast.Node) bool {
		return annotation.Any(func(n *pyast.Node) bool { return n.ID() == name || spellsWord(n, name) })
	}
	for _, m := range []*project.Module{before, after} {
		for _, callable := range outermost(m) {
			if pair := c.pairOf(callable); pair.Old != nil && pair.New != nil &&
				slices.ContainsFunc(annotationsOf(callable.Node), names) && c.isRead(pair.New, readsAnnotations) {
				return true
			}
		}
	}
	return slices.ContainsFunc(after.Classes(), func(class *project.Class) bool {
		return slices.ContainsFunc(class.Statements(), func(s project.Statement) bool { return names(s.Node.Annotation()) }) &&
			(hasOutsideBuilder(class) || c.classIsRead(class, readsAnnotations))
	})
}

func spellsWord(n *pyast.Node, word string) bool {
	text, _ := project.StringLiteral(n)
	return strings.Contains(text, word) && regexp.MustCompile(`\b`+regexp.QuoteMeta(word)+`\b`).MatchString(text)
}

// usedDocstrings returns, with their margins, the docstrings that a module reads as __doc__, self.__doc__, or f.__doc__
// for its own f.
func usedDocstrings(m *project.Module) (texts []string) {
	if m == nil || !strings.Contains(m.Text, "__doc__") {
		return nil
	}
	m.Tree.Walk(func(n *pyast.Node) bool {
		owner := m.Tree
		if n.LastName() != "__doc__" || n.Ctx() != pyast.Load && !m.Parent(n).Is(pyast.AugAssign) {
			return true
		}
		switch v := m.Resolve(n.Value()).(type) {
		case *project.Callable:
			owner = v.Node
		case *project.Class:
			owner = v.Node
		}
		owners := []*pyast.Node{owner}
		if receiver := n.Value(); receiver != nil && owner == m.Tree {
			owners = nil
			for _, class := range m.Classes() {
				if receiver.Any(func(part *pyast.Node) bool { return part.Is(pyast.Name) && project.IsReceiver(part) }) {
					owners = append(owners, class.Node)
				}
			}
		}
		for _, owner := range owners {
			if isDocstring(owner, owner.FirstOfBody()) {
				texts = append(texts, owner.FirstOfBody().Value().Literal.String())
			}
		}
		return true
	})
	return texts
}
