package changes

import (
	"slices"
	"strings"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// This file follows the code that writes state back to whatever runs it on import.

// mostWriters bounds the functions followed backwards from one variable. Past it, the variable reaches everything.
const mostWriters = 300

// enclosing returns the outermost def whose body holds a node, or else the statement that runs it on import.
func enclosing(site project.Site) (def *project.Callable, stmt *pyast.Node) {
	m := site.Module
	for n := site.Node; m.Parent(n) != nil; n = m.Parent(n) {
		if parent := m.Parent(n); project.IsDef(parent) && isInBody(parent, n) {
			def = m.Defined(parent).(*project.Callable)
		}
		if def == nil && m.RunsOnImport(n) {
			return nil, n
		}
	}
	return def, nil
}

// isInBody reports whether a child of a def is one of its statements.
func isInBody(def, child *pyast.Node) bool {
	return !slices.ContainsFunc(def.Fields, func(f pyast.Field) bool { return f.Name != "body" && slices.Contains(f.Nodes, child) })
}

// writer notes a place that writes the state being described. A statement that runs on import becomes part of the
// description. A function is linked, and so is whatever calls it on import, or gives it a function to keep.
func (s *scan) writer(site project.Site, seen map[*project.Callable]bool) {
	def, stmt := enclosing(site)
	if def == nil {
		def = changesDefault(site)
	}
	if def != nil {
		s.writers = append(s.writers, s.changes.unit(runs, def, ""))
		s.link(results, def, "") // what it stores may run
		s.callersOf(def, seen)
	}
	s.onImport(site.Module, stmt)
	// The object may now go by another name.
	if def == nil && stmt.Is("Assign", "AnnAssign", "For") && site.Node.Word("ctx") == "Load" {
		for _, alias := range s.changes.boundBy(site.Module, stmt) {
			s.link(variable, project.Variable{Module: site.Module, Name: alias}, "")
		}
	}
}

func (s *scan) onImport(m *project.Module, stmt *pyast.Node) {
	if stmt == nil {
		return
	}
	part := s.changes.importRuns.Get(project.Site{Module: m, Node: stmt}, func() *scan {
		part := s.changes.newScan(m, stmt)
		part.node(stmt)
		part.position(stmt)
		return part
	})
	s.write(s.changes.key(m), s.quote(part))
	if m != s.module {
		s.registrars = append(s.registrars, m)
	}
	s.addOnce(part)
}

func (s *scan) callersOf(def *project.Callable, seen map[*project.Callable]bool) {
	if seen[def] {
		return
	}
	if seen[def] = true; len(seen) > mostWriters {
		s.traits |= writersUnknown
		s.link(everything, nil, "")
		return
	}
	for _, call := range s.changes.calls.Get(def, func() []call { return s.callsOf(def) }) {
		switch caller := call.caller; {
		case caller == nil:
			s.onImport(call.module, call.stmt)
			s.aliasUses(call.module, call.stmt)
		case def.Class == nil:
			s.addOnce(call.gives)
			s.callersOf(caller, seen)
		default:
			if s.addOnce(call.gives); call.namesMethod {
				s.usesOnImport(caller.Module, caller.Name)
			}
		}
	}
}

// call is a place that may call a def: in a function, or else in a statement that runs on import.
type call struct {
	caller      *project.Callable
	gives       *scan // the functions and instances that the caller passes
	namesMethod bool  // the def is a method, and the caller is a function that has its name

	module *project.Module
	stmt   *pyast.Node
}

func (s *scan) callsOf(def *project.Callable) (calls []call) {
	name, _, _ := strings.Cut(def.Name, ".")
	for _, use := range s.usesOf(def, name) {
		n := use.Module.Parent(use.Node)
		for n.Is("Attribute") {
			n = use.Module.Parent(n)
		}
		switch caller, stmt := enclosing(use); {
		case caller != nil && (n.Is("Call") || project.IsDef(n)):
			calls = append(calls, call{
				caller: caller, gives: s.changes.passedBy(caller, n),
				namesMethod: def.Class != nil && caller.Class == nil && callsMethod(caller.Node, def.Node.Word("name")),
			})
		case stmt != nil && !isAnnotation(use):
			if def.Node.Word("name") != "__set_name__" { // no other call in a class's body is given the class
				stmt = innermost(use, stmt)
			}
			calls = append(calls, call{module: use.Module, stmt: stmt})
		}
	}
	return calls
}

// passedBy links what a function gives away in a call, or by decorating a nested def.
func (c *Changes) passedBy(caller *project.Callable, n *pyast.Node) *scan {
	m := caller.Module
	return c.passed.Get(project.Site{Module: m, Node: n}, func() *scan {
		s := c.newScan(m, nil)
		if project.IsDef(n) || project.IsDef(m.Parent(n)) && !isInBody(m.Parent(n), n) {
			s.link(results, caller, "") // it decorates a nested def
		}
		for _, argument := range slices.Concat(n.List("keywords"), n.List("args")) {
			if n.Is("Call") {
				s.given(project.Site{Module: m, Node: argument})
			}
		}
		return s
	})
}

// innermost narrows a class statement to the statement of its body that holds a node, if one does.
func innermost(site project.Site, stmt *pyast.Node) *pyast.Node {
	for n := site.Node; n != stmt && stmt.Is("ClassDef"); n = site.Module.Parent(n) {
		if slices.Contains(stmt.List("body"), n) {
			return innermost(site, n)
		}
	}
	return stmt
}

// usesOf returns the uses of the global that leads to a def. For a method, they include those of the classes that inherit
// it or have its class as their metaclass, since defining or calling any of them may run it.
func (s *scan) usesOf(def *project.Callable, name string) []project.Site {
	uses := def.Module.Uses(name) // it has no room to spare, so appending copies it
	if def.Class == nil {
		return uses
	}
	seen := map[project.Site]bool{}
	for i := 0; i < len(uses); i++ {
		m, class := uses[i].Module, uses[i].Module.Parent(uses[i].Node)
		if class.Is("keyword", "Subscript") {
			class = m.Parent(class)
		}
		if site := (project.Site{Module: m, Node: class}); class.Is("ClassDef") && class.In.Kind == pyast.ModuleScope && !seen[site] {
			seen[site], uses = true, append(uses, m.Uses(class.Binds())...)
		}
	}
	return uses
}

func isAnnotation(site project.Site) bool {
	for n := site.Node; site.Module.Parent(n) != nil; n = site.Module.Parent(n) {
		if parent := site.Module.Parent(n); parent.Child("annotation") == n || parent.Child("returns") == n {
			return true
		}
	}
	return false
}
