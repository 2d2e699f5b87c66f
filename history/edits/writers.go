package edits

import (
	"slices"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// This file describes a piece of state by the code that writes it.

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
		s.writers = append(s.writers, s.ledger.unit(runs, def, ""))
		s.link(results, def, "") // what it stores may run
		s.callersOf(def, seen)
	}
	s.onImport(site.Module, stmt)
	// The object may now go by another name.
	if def == nil && stmt.Is("Assign", "AnnAssign", "For") && site.Node.Word("ctx") == "Load" {
		for _, alias := range s.ledger.boundBy(site.Module, stmt) {
			s.link(variable, project.Variable{Module: site.Module, Name: alias}, "")
		}
	}
}

// writerOnImport notes a place that may write the state, but only as far as it runs on import.
func (s *scan) writerOnImport(site project.Site, seen trail) {
	def, stmt := enclosing(site)
	if s.onImport(site.Module, stmt); def != nil {
		h := s.ledger.holderOf(def)
		h.given = false
		s.backFrom(h, seen)
	} else if stmt.Is("Assign", "AnnAssign", "For", "With") {
		for _, alias := range s.ledger.boundBy(site.Module, stmt) {
			s.backFrom(holder{module: site.Module, name: alias}, seen)
		}
	}
}

func (s *scan) onImport(m *project.Module, stmt *pyast.Node) {
	if stmt == nil {
		return
	}
	part := s.ledger.importRuns.Get(project.Site{Module: m, Node: stmt}, func() *scan {
		part := s.ledger.newScan(m, stmt)
		part.node(stmt)
		part.position(stmt)
		return part
	})
	s.write(s.ledger.key(m), s.quote(part))
	s.statements = append(s.statements, project.Site{Module: m, Node: stmt})
	if m != s.module {
		s.registrars = append(s.registrars, m)
	}
	s.addOnce(part)
}

// callersOf notes what may run a def on import. It links too the functions that its callers give it to keep.
func (s *scan) callersOf(def *project.Callable, seen trail) {
	s.backFrom(s.ledger.holderOf(def), seen)
}

// passedBy links what a function gives away in a call, or by decorating a nested def.
func (c *Ledger) passedBy(caller *project.Callable, n *pyast.Node) *scan {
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
