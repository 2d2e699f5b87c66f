package edits

import (
	"fmt"
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// outline is one version of the code that a module or a class body runs on import, with a key for each def.
type outline struct {
	module *project.Module
	class  *project.Class // nil for the module itself
	steps  []step
	// meanings has, for each name, the text of the steps that bind it. It leaves out a def that is an edit of its own.
	meanings map[string]string
	script   string // the code under `if __name__ == "__main__"`
}

// step is a statement, or one name of an import.
type step struct {
	node  *pyast.Node
	text  string
	binds []string
	// runs means that it may do more than bind its names, and ordered that its place among such steps matters.
	runs, ordered bool
}

func (l *Ledger) outline(m *project.Module, class *project.Class) *outline {
	o := &outline{module: m, class: class, meanings: map[string]string{}}
	statements := m.Statements()
	if class != nil {
		statements = class.Statements()
	}
	for _, stmt := range statements {
		if o.script != "" && !stmt.Script { // it comes too late for the script
			o.script += fmt.Sprintln("then", stmt.Binds)
		}
		switch n := stmt.Node; {
		case stmt.Script:
			o.script += l.printOnImport(m, n.Body()...)
		case n.Is(pyast.Expr) && class != nil && class.Kind == project.OpaqueClass && !isDocstring(class.Node, n) && n.Value().Is(pyast.Constant):
			o.steps = append(o.steps, step{node: n, text: spelling(n), ordered: true}) // a library may take it for a field's docstring
		case n.Is(pyast.Pass) || n.Is(pyast.Expr) && n.Value().Is(pyast.Constant) || isOverload(m, n):
		case n.Is(pyast.Import, pyast.ImportFrom) && class == nil && !m.MayBeLazy(n) && n.FirstAlias().Name() != "*":
			for _, alias := range n.Aliases() {
				v, _ := m.Imported(n, alias)
				variable, uncertain := v.(project.Variable) // so it matters when its value is taken
				o.steps = append(o.steps, step{node: alias, text: l.meaning(v), binds: []string{alias.Binds()}, ordered: uncertain && !variable.Stable})
			}
		default:
			o.steps = append(o.steps, l.stepOf(o, stmt))
		}
	}
	o.steps = slices.DeleteFunc(o.steps, func(s step) bool { return s.text == "" })
	bindings := map[string]int{}
	for _, s := range o.steps {
		for _, name := range s.binds {
			if text := s.text + "\n"; !s.node.Is(pyast.Alias) || o.meanings[name] != text { // `import a.b` after `import a`
				o.meanings[name] += text
				bindings[name]++
			}
		}
	}
	for i, s := range o.steps {
		rebinds := slices.ContainsFunc(s.binds, func(name string) bool { return bindings[name] > 1 })
		o.steps[i].ordered = s.ordered || s.runs || rebinds
	}
	return o
}

// isQuiet reports whether a statement only defines things. Deriving a class does more, if the project lists subclasses.
func (l *Ledger) isQuiet(m *project.Module, stmt *pyast.Node) bool {
	holdsObject := func(member *pyast.Node) bool { return readsState(m, member.Value()) } // it may have a __set_name__
	return m.OnlyDefines(stmt) && (stmt.FirstBase() == nil || !l.hasTrait(m.Project, listsSubclasses)) &&
		(!stmt.Is(pyast.ClassDef) || !slices.ContainsFunc(stmt.Body(), holdsObject))
}

func isOverload(m *project.Module, def *pyast.Node) bool {
	return slices.ContainsFunc(def.Decorators(), func(d *pyast.Node) bool {
		return project.IsExternal(m.Resolve(d), "typing.overload")
	})
}

func (l *Ledger) stepOf(o *outline, stmt project.Statement) step {
	m, n := o.module, stmt.Node
	s := step{node: n, binds: stmt.Binds, runs: m.MayBeLazy(n) || !l.isQuiet(m, n)}
	switch {
	case n.Is(pyast.ClassDef) || project.IsDef(n) && isListed(m, n):
		return l.definitionStep(o, s)
	case n.Is(pyast.ImportFrom) && o.class == nil && !m.MayBeLazy(n): // a star, whose modules are compared with the other loads
		s.text, s.runs = l.printOnImport(m, n), false
		return s
	}
	targets := slices.Concat(n.Targets(), n.List(pyast.FieldTarget))
	if v := certainValue(m, n.Value()); v != nil && len(targets) == 1 && targets[0].Is(pyast.Name) && !n.Is(pyast.AugAssign) {
		s.text = l.meaning(v)
	} else if s.text = l.printOnImport(m, n); o.class == nil && len(s.binds) == 1 && len(targets) == 1 {
		s.text = l.definitionOf(project.Variable{Module: m, Name: s.binds[0]}, n)
	}
	s.ordered = readsState(m, n.Value())
	s.runs = s.runs || s.ordered && n.Value().Any(func(part *pyast.Node) bool { return part.Is(pyast.Call) })
	if o.class != nil && hasFields(o.class) {
		p := l.newPrinter(m, n)
		p.annotation(n.Annotation())
		s.text, s.ordered = s.text+p.text.String(), true
	} else if n.Is(pyast.AnnAssign) && n.Value() == nil && !s.runs {
		s.text = ""
	}
	return s
}

// definitionStep prints what running a def or class statement does, which is apart from what is in its body.
func (l *Ledger) definitionStep(o *outline, s step) step {
	m, n := o.module, s.node
	s.text = l.meaning(m.Defined(n))
	if n.Is(pyast.ClassDef) {
		s.ordered = o.class != nil && hasFields(o.class)
		return s
	}
	pair := l.pairOf(m.Defined(n).(*project.Callable))
	if pair.Old == nil || pair.New == nil {
		if s.binds = nil; !s.runs {
			s.text = ""
		}
	}
	for _, param := range n.Params() {
		if param.Default != nil && certainValue(m, param.Default) == nil && (s.runs || readsState(m, param.Default)) && s.text != "" {
			s.text, s.ordered = s.text+l.printOnImport(m, param.Default), true
		}
	}
	s.ordered = s.ordered || s.binds != nil && o.class != nil && o.class.Kind == project.OpaqueClass
	return s
}

// hasFields reports whether the order and the annotations of a class's variables may decide what the class does.
func hasFields(class *project.Class) bool { return class.Kind != project.PlainClass }

// meaning prints a value so that its text is the same, whether a module defines it or imports it from where it moved.
func (l *Ledger) meaning(v project.Value) string {
	if table, ok := v.(project.Table); ok {
		v = table.Variable
	}
	variable, ok := v.(project.Variable)
	if variable = (project.Variable{Module: variable.Module, Name: variable.Name}); !ok || l.moved()[variable] == nil {
		return "value " + l.key(v)
	}
	var statements []*pyast.Node
	for _, stmt := range variable.Module.Statements() {
		if slices.Contains(stmt.Binds, variable.Name) {
			statements = append(statements, stmt.Node)
		}
	}
	return l.definitionOf(variable, statements...)
}

func (l *Ledger) definitionOf(v project.Variable, statements ...*pyast.Node) string {
	return "value " + l.key(v) + " made by " + l.printOnImport(v.Module, statements...)
}

// certainValue returns the constant, function, class or module that an expression surely gives, or nil.
func certainValue(m *project.Module, n *pyast.Node) project.Value {
	if n == nil {
		return nil
	}
	if constant, ok := m.Constant(n); ok {
		return constant
	}
	switch v := m.Resolve(n).(type) {
	case project.Variable, project.Table:
		return nil
	default:
		return v
	}
}

// readsState reports whether an expression reads something whose value may depend on what has run so far.
func readsState(m *project.Module, n *pyast.Node) bool {
	return n.Any(func(part *pyast.Node) bool {
		if !part.Is(pyast.Name) || part.Ctx() != pyast.Load || project.Deferred(part.In) {
			return false
		}
		switch v := m.Resolve(part).(type) {
		case project.Variable:
			return !v.Sentinel
		case project.Table:
			return true
		}
		return false
	})
}
