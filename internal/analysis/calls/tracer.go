package calls

import (
	"regexp"
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// Tracer finds the modules on which some code depends, by following its names to their definitions.
// It passes through each module that only re-exports a name, a constant or a type, and guesses nothing from the name
// of a method. It is for one goroutine.
type Tracer struct {
	// Modules are those reached so far.
	Modules map[*project.Module]bool

	onCallable func(*project.Callable)
	seen       map[tracedItem]bool
}

// NewTracer returns a tracer that tells onCallable of each function that it reaches, once.
func NewTracer(onCallable func(*project.Callable)) *Tracer {
	return &Tracer{Modules: map[*project.Module]bool{}, onCallable: onCallable, seen: map[tracedItem]bool{}}
}

var nameSeparator = regexp.MustCompile(`[^\pL\pN_]+`)

// tracedItem is a global of a module, or a piece of its code.
type tracedItem struct {
	module *project.Module
	name   string
	node   *pyast.Node
}

func (t *Tracer) isNew(at tracedItem) bool {
	was := t.seen[at]
	t.seen[at], t.Modules[at.module] = true, true
	return !was && at.module.Err == nil
}

// Code follows each name in a piece of a module, and each word of its strings.
func (t *Tracer) Code(m *project.Module, code *pyast.Node) {
	code.Walk(func(n *pyast.Node) bool {
		if n.Is(pyast.FunctionDef, pyast.AsyncFunctionDef, pyast.ClassDef) && !t.definition(m, n) {
			return false
		}
		switch text, isText := project.StringLiteral(n); {
		case isText: // it may be an annotation
			for _, word := range nameSeparator.Split(text, -1) {
				t.global(m, word)
			}
		case n.Is(pyast.Alias):
			t.imports(m, n, n.Name())
		default:
			t.Reference(m, n)
		}
		return !n.Is(pyast.Expr) || !n.Value().Is(pyast.Constant)
	})
}

// Reference follows a global name, or an attribute of a module, and returns what it means.
func (t *Tracer) Reference(m *project.Module, n *pyast.Node) project.Value {
	if n.Is(pyast.Name) && project.IsGlobal(n.In, n.ID()) {
		t.global(m, n.ID())
		return m.Global(n.ID())
	}
	if n.Is(pyast.Attribute) {
		if owner, ok := t.Reference(m, n.Value()).(*project.Module); ok {
			t.global(owner, n.Attr())
			value, _ := project.Attr(owner, n.Attr())
			return value
		}
	}
	return nil
}

// definition announces a def, or follows a class's subclasses. It reports whether it was met for the first time.
func (t *Tracer) definition(m *project.Module, n *pyast.Node) bool {
	if !t.isNew(tracedItem{module: m, node: n}) {
		return false
	}
	switch defined := m.Defined(n).(type) {
	case *project.Class:
		for _, sub := range defined.Subclasses() {
			t.Code(sub.Module, sub.Node)
		}
	case *project.Callable:
		t.onCallable(defined)
	}
	return true
}

// global follows each statement that may bind a global, even one that only type checkers read.
func (t *Tracer) global(m *project.Module, name string) {
	if !t.isNew(tracedItem{module: m, name: name}) || name == "" || m.Tree == nil {
		return
	}
	for _, statement := range m.Tree.Body() {
		statement.Walk(func(n *pyast.Node) bool {
			switch {
			case n.Is(pyast.Alias) && n.Name() == "*":
				t.imports(m, n, name)
			case n.Binds() != name:
			case n.Is(pyast.Alias):
				t.imports(m, n, n.Name())
			default:
				t.Code(m, statement)
			}
			return n.Scope == nil
		})
	}
}

func (t *Tracer) imports(m *project.Module, alias *pyast.Node, name string) {
	for _, loaded := range m.Loads(m.Parent(alias), alias) {
		source, ok := loaded.(*project.Module)
		if ok && (alias.Name() != "*" || slices.Contains(source.Names(), name)) {
			t.global(source, name)
		}
	}
}
