package project

import (
	"maps"
	"path"
	"slices"
	"strings"

	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// environment is the outcome of executing a module's top level abstractly.
type environment struct {
	started, done bool

	globals    variables
	statements []Statement
	reads      map[*pyast.Node]read   // for the names that are read on import
	live       map[*pyast.Node]bool   // the statements that may run on import
	bodies     map[*pyast.Node]*frame // of class statements
	typing     map[string]*pyast.Node // names bound only for type checkers
	// epoch counts the points at which other code may have run, such as calls. A global that is bound in two epochs
	// is in changed, since that code may have seen the earlier value:
	//
	//	limit = 1
	//	setup()
	//	limit = 2
	epoch      int
	changed    map[string]bool
	hidBuiltin map[string]bool // likewise, where the earlier value was a builtin

	lazyImports map[*pyast.Node]bool // the plain import statements that may be lazy
	lazyNames   map[string]bool      // the globals for which ImportsOnRead holds
}

// read is the binding that a name had when it was read: nil if it had none.
type read struct {
	binding *binding
	class   *pyast.Node // the class statement, if it is a variable of a class body
}

// evaluation is the remembered value of a binding.
type evaluation struct {
	evaluated bool
	value     Value        // nil if unknown
	container *pyval.Value // the list, set or dict of constants that the binding made
	shared    bool         // the same object was assigned to several targets
	checked   bool         // container has been dropped if any code may change it
}

// run executes the module, and reports false if it is already under way, in an import cycle.
func (m *Module) run() bool {
	if m.started {
		return m.done
	}
	m.environment = environment{
		started: true, reads: map[*pyast.Node]read{}, live: map[*pyast.Node]bool{},
		bodies: map[*pyast.Node]*frame{}, typing: map[string]*pyast.Node{},
		changed: map[string]bool{}, hidBuiltin: map[string]bool{},
		lazyImports: map[*pyast.Node]bool{}, lazyNames: map[string]bool{},
	}
	top := &frame{module: m, vars: variables{}}
	if !top.block(m.tree.Body()) || m.Err != nil {
		top.vars = variables{"*": {maybe: true}}
	}
	m.globals, m.statements, m.done = top.vars, top.statements, true
	return true
}

// Statements returns what runs when the module is imported, in order.
func (m *Module) Statements() []Statement {
	return locked(m.Project, func() []Statement { m.run(); return m.statements })
}

// Names returns the globals that may be bound after import, sorted.
func (m *Module) Names() []string {
	return locked(m.Project, func() []string { m.run(); return slices.Sorted(maps.Keys(m.globals)) })
}

// ChangesDuringImport reports whether code that ran during import may have seen an earlier value of a global.
func (m *Module) ChangesDuringImport(name string) bool {
	return locked(m.Project, func() bool { m.run(); return m.changed[name] || m.hidBuiltin[name] })
}

// Global returns what a global or builtin name means in a function that is called after import.
func (m *Module) Global(name string) Value {
	return locked(m.Project, func() Value { return m.global(name) })
}

func (m *Module) global(name string) Value {
	if !m.run() {
		return Variable{Module: m, Name: name}
	}
	return m.globalValue(name, m.globals.get(name))
}

// attribute returns what a name means as an attribute of the module.
func (m *Module) attribute(name string) Value {
	unknown := Variable{Module: m, Name: name}
	sub := m.Submodule(name)
	if !m.run() {
		if sub != nil && !m.tree.Scope.Has(name) {
			return sub
		}
		return unknown
	}
	b := m.globals[name]
	switch {
	case b == nil && sub != nil && len(m.rebinders(name)) == 0:
		return sub
	case b == nil && name != "__name__":
		return unknown
	case sub != nil && (!b.node.Is(pyast.Alias) || !slices.Contains(m.Loads(m.parents[b.node], b.node), Value(sub))):
		return unknown // importing the submodule would overwrite it
	}
	return m.global(name)
}

// globalValue returns the value of a global under one of its bindings.
func (m *Module) globalValue(name string, b *binding) Value {
	variable := Variable{Module: m, Name: name}
	switch {
	case len(m.rebinders(name)) > 0 || b != nil && b.maybe:
		return variable
	case b == nil:
		if v := m.implicit(name); v != nil {
			return v
		}
		return variable
	}
	if v := m.valueOf(b); v != nil {
		return v
	}
	variable.Stable = m.globals[name] == b
	variable.Sentinel = variable.Stable && !b.shared && b.node.Is(pyast.Call) && len(b.node.Fields) == 1 &&
		IsExternal(m.resolve(b.node.Func()), "builtins.object")
	if b.container != nil && !b.checked {
		b.checked = true
		if b.shared || !m.onlyRead(name) {
			b.container = nil
		}
	}
	if b.container != nil {
		return Table{*b.container, variable}
	}
	return variable
}

// implicit returns the value of a name that the module does not bind, or nil.
func (m *Module) implicit(name string) Value {
	if name == "__name__" {
		return Const{pyval.Str(m.Name)}
	}
	beside := path.Join(path.Dir(m.Path), name)
	if m.IsPackage() && (m.Project.files[beside+".py"] != nil || m.Project.folders[beside]) {
		return nil // importing the submodule binds it here
	}
	return m.Project.builtin(name)
}

// valueOf returns a binding's value, or nil. A binding that depends on itself, through an import cycle, is unknown.
func (m *Module) valueOf(b *binding) Value {
	if b.evaluated || b.node == nil {
		return b.value
	}
	b.evaluated = true
	switch {
	case b.node.Is(pyast.Alias):
		b.value = m.imported(b.node, b.name)
	case IsDef(b.node):
		b.value = m.callable(b.node)
	case b.node.Is(pyast.ClassDef):
		b.value = m.class(b.node)
	default:
		b.value, b.container = m.evaluate(b.node)
	}
	return b.value
}

// Resolve returns what a name, or a chain of attributes on one, means where it stands: on import,
// the value at that moment. It is nil for a function's variable and for an attribute that is not certain.
func (m *Module) Resolve(n *pyast.Node) Value {
	return locked(m.Project, func() Value { m.run(); return m.resolve(n) })
}

// MayBeBuiltin reports whether a Name, though its meaning is not certain, may be the builtin of that name.
func (m *Module) MayBeBuiltin(n *pyast.Node) bool {
	return locked(m.Project, func() bool {
		m.run()
		_, unknown := m.resolve(n).(Variable)
		b := m.globals[n.ID()]
		return unknown && m.Project.Python.IsBuiltin(n.ID()) && (b == nil || b.maybe || b.node == nil)
	})
}

func (m *Module) resolve(n *pyast.Node) Value {
	switch {
	case n.Is(pyast.Attribute):
		return m.attr(m.resolve(n.Value()), n.Attr())
	case !n.Is(pyast.Name):
		return nil
	}
	name := n.ID()
	r, onImport := m.reads[n]
	switch {
	case r.class != nil:
		if v := certain(m.valueOf(r.binding)); v != nil && !r.binding.maybe {
			return v
		}
		return Variable{Module: m, Name: m.qualify(r.class) + "." + name}
	case onImport:
		return m.globalValue(name, r.binding)
	case n.In != nil && !IsGlobal(n.In, name):
		return nil
	}
	return m.global(name)
}

// MayBeUnloaded reports whether a node is an attribute that only some other module's import provides, as
// urllib.parse is after `import urllib`.
func (m *Module) MayBeUnloaded(n *pyast.Node) bool {
	return n.Is(pyast.Attribute) && locked(m.Project, func() bool {
		m.run()
		owner := m.resolve(n.Value())
		return owner != nil && m.mayBeUnloaded(owner, m.Project.attr(owner, n.Attr()), n.Attr())
	})
}

// mayBeUnloaded reports whether an attribute is a submodule that neither its package nor this module imports.
func (m *Module) mayBeUnloaded(owner, attr Value, name string) bool {
	if pack, ok := owner.(*Module); ok {
		sub, ok := attr.(*Module)
		return ok && sub == pack.Submodule(name) && !m.importsSubmodule(sub) && !pack.importsSubmodule(sub)
	}
	full := ExternalName(attr)
	return strings.Contains(full, ".") && m.Project.outside(full).kind == stdlibSubmodule && !m.importsSubmodule(attr)
}
