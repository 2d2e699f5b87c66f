package changes

import (
	"slices"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// This file follows the code that writes state back to whatever runs it on import.

// mostWriters bounds the functions, classes and globals followed backwards from one variable. Past it, the variable reaches everything.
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
func (s *scan) writer(site project.Site, seen trail) {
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

// writerOnImport notes a place that may write the state, but only as far as it runs on import.
func (s *scan) writerOnImport(site project.Site, seen trail) {
	def, stmt := enclosing(site)
	if s.onImport(site.Module, stmt); def != nil {
		h := s.changes.holderOf(def)
		h.given = false
		s.backFrom(h, seen)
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

// callersOf notes what may run a def on import. It links too the functions that its callers give it to keep.
func (s *scan) callersOf(def *project.Callable, seen trail) {
	s.backFrom(s.changes.holderOf(def), seen)
}

// holder is a global by which code can come to run a def: the def itself, its class, or anything made from those.
type holder struct {
	module *project.Module
	name   string
	// given means that the arguments of a call of it may be what the def keeps.
	given bool
	// named means that a class is told to it when its body binds it, as __set_name__ is.
	named bool
	// awaits means that it is a class, and that making an instance or a subclass does not run the def.
	awaits bool
}

// trail holds what has been followed back from one piece of state.
type trail map[holder]bool

func (c *Changes) holderOf(def *project.Callable) holder {
	return holder{module: def.Module, name: topName(def.Name), given: true, named: def.Node.Word("name") == "__set_name__", awaits: c.awaitsCall(def)}
}

func (s *scan) backFrom(h holder, seen trail) {
	if seen[h] {
		return
	}
	if seen[h] = true; len(seen) > mostWriters {
		s.traits |= writersUnknown
		s.link(everything, nil, "")
		return
	}
	for _, u := range s.changes.holderUses.Get(h, func() []holderUse { return s.changes.usesOf(h) }) {
		if s.onImport(u.module, u.stmt); u.gives != nil {
			s.addOnce(u.gives)
		}
		for _, next := range u.next {
			s.backFrom(next, seen)
		}
	}
}

// holderUse is a place that may call a holder or pass it on: in a function, or else in a statement that runs on import.
type holderUse struct {
	module *project.Module
	stmt   *pyast.Node // nil in a function, and where it cannot run the def
	gives  *scan       // the functions and instances that a function passes to it
	next   []holder    // the function, or the globals that the statement binds
}

func (c *Changes) usesOf(h holder) (uses []holderUse) {
	for _, use := range h.module.Uses(h.name) {
		if use.Node.Is("Name") && use.Node.Word("ctx") != "Load" || isAnnotation(use) || c.isOnlyTested(use) {
			continue
		}
		if caller, stmt := enclosing(use); caller != nil {
			uses = append(uses, c.useInFunction(h, use, caller))
		} else if stmt != nil {
			uses = append(uses, c.useOnImport(h, use, stmt))
		}
	}
	return uses
}

func (c *Changes) useInFunction(h holder, use project.Site, caller *project.Callable) (found holderUse) {
	n := use.Module.Parent(use.Node)
	for n.Is("Attribute") {
		n = use.Module.Parent(n)
	}
	if h.given && (n.Is("Call") || project.IsDef(n)) {
		found.gives = c.passedBy(caller, n)
	}
	next := c.holderOf(caller)
	_, isClass := h.module.Global(h.name).(*project.Class)
	next.given = found.gives != nil && !isClass
	found.next = []holder{next}
	return found
}

func (c *Changes) useOnImport(h holder, use project.Site, stmt *pyast.Node) holderUse {
	found := holderUse{module: use.Module, stmt: stmt}
	if !h.named {
		found.stmt = innermost(use, stmt)
	}
	makes := onlyMakes(use, found.stmt)
	for _, name := range c.boundBy(use.Module, stmt) {
		next := holder{}
		if makes && found.stmt == stmt && stmt.Is("ClassDef") || slices.Contains(stmt.List("keywords"), use.Module.Parent(use.Node)) {
			next, next.awaits = h, h.awaits && makes // a subclass, or a class that has it as its metaclass
		}
		next.module, next.name = use.Module, name
		found.next = append(found.next, next)
	}
	if makes && h.awaits && len(found.stmt.List("decorator_list")) == 0 {
		found.stmt = nil
	}
	return found
}

// isOnlyTested recognises a class in isinstance, issubclass or except.
func (c *Changes) isOnlyTested(site project.Site) bool {
	parent := site.Module.Parent(site.Node)
	return parent != nil && !parent.Is("Attribute", "ClassDef") && parent.Child("func").LastName() != "super" && c.newScan(site.Module, nil).role(site.Node) == tested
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

func isAnnotation(site project.Site) bool {
	for n := site.Node; site.Module.Parent(n) != nil; n = site.Module.Parent(n) {
		if parent := site.Module.Parent(n); parent.Child("annotation") == n || parent.Child("returns") == n {
			return true
		}
	}
	return false
}
