package edits

import (
	"cmp"
	"slices"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// This file finds the functions and instances that code hands on or keeps, to be run later.

// given links the functions and instances that an expression may hold, following the variables of its function.
func (s *scan) given(site project.Site) {
	part := s.ledger.newScan(site.Module, site.Node)
	sources := []*pyast.Node{site.Node}
	for i := 0; i < len(sources); i++ {
		part.node(sources[i])
		sources[i].Walk(func(n *pyast.Node) bool {
			if n.Is("Name") && n.In != nil && n.Word("ctx") == "Load" && !project.IsGlobal(n.In, n.Word("id")) {
				for _, source := range sourcesOf(n) {
					if !slices.Contains(sources, source) {
						sources = append(sources, source)
					}
				}
			}
			return true
		})
	}
	found := s.ledger.newScan(site.Module, nil)
	found.products(part.links, sources...)
	s.add(found.links)
}

// sourcesOf returns the defaults, assigned values and defs that give a local variable its values.
func sourcesOf(name *pyast.Node) (sources []*pyast.Node) {
	id := name.Word("id")
	def := name.In.Owner(id).Node
	if project.IsDef(def) {
		for _, param := range def.Params() {
			if param.Name == id && param.Default != nil {
				sources = append(sources, param.Default)
			}
		}
	}
	def.Walk(func(n *pyast.Node) bool {
		if n.Is("Assign", "AnnAssign", "NamedExpr") && n.Child("value") != nil && assigns(n, id) {
			sources = append(sources, n.Child("value"))
		} else if n != def && n.Scope != nil && n.Binds() == id {
			sources = append(sources, n)
		}
		return true
	})
	return sources
}

func assigns(assignment *pyast.Node, name string) bool {
	target := cmp.Or(assignment.Child("target"), assignment.Child("targets"))
	if target.Is("Name") && len(assignment.List("targets")) < 2 {
		return target.Word("id") == name
	}
	return slices.Contains(project.BoundBy(assignment), name)
}

// products links the functions and instances that code with these links may make or pass on, but not the code itself.
func (s *scan) products(l links, code ...*pyast.Node) {
	for _, u := range l.edges {
		switch u.kind {
		case exposed, spelled:
			s.edges = append(s.edges, u)
		case loose:
			s.link(known, u.subject(), "")
		case shown:
			s.link(inherited, u.subject(), u.name)
		case runs:
			s.link(results, u.subject(), "")
		}
	}
	for _, root := range code {
		root.Walk(func(n *pyast.Node) bool {
			closure := n.Is("Lambda", "GeneratorExp") && !s.isConsumed(n) || project.IsDef(n) && project.Deferred(n.In)
			if closure {
				if def, _ := enclosing(project.Site{Module: s.module, Node: n}); def != nil {
					s.link(runs, def, "") // the closure's code is part of it
				}
			}
			return true
		})
	}
}

// isConsumed recognises a lambda or generator expression that a builtin runs and drops.
func (s *scan) isConsumed(n *pyast.Node) bool {
	if n.Is("Lambda") {
		return s.isPassedByPosition(n, 0)
	}
	parent := s.module.Parent(n)
	return parent.Is("Call") && consumers[parent.Child("func").LastName()] || parent.Is("For", "comprehension", "Starred")
}

var consumers = pyast.Names("list tuple set frozenset dict sorted sum min max any all next join extend update bytes bytearray")
