package edits

import (
	"slices"
	"strings"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// This file describes what is stored in attributes.

// storedUnder describes what a class's methods assign to an attribute of their instance.
func (s *scan) storedUnder(class *project.Class, name string) {
	for _, site := range s.ledger.stores(class.Module.Project, name) {
		if site.Module == class.Module && ownerOfField(site) == class {
			s.store(site)
		}
	}
}

// stores returns the places that assign an attribute of that name, or put something in the container that it holds.
func (c *Ledger) stores(p *project.Project, name string) []project.Site {
	return c.storesOf.Get(nameIn{p, name}, func() (sites []project.Site) {
		for _, m := range p.Accessing(name) {
			for _, n := range m.Attributes(name) {
				if storedValue(m, n) != nil {
					sites = append(sites, project.Site{Module: m, Node: n})
				}
			}
		}
		return sites
	})
}

// ownerOfField returns the class whose method stores on its own instance here, or nil.
func ownerOfField(site project.Site) *project.Class {
	owner := site.Node.Child("value")
	if !project.IsReceiver(owner) || isReassigned(owner) || project.GivesClass(owner) {
		return nil
	}
	if class := site.Module.Defined(owner.In.Owner(owner.Word("id")).Node.In.Node).(*project.Class); class.Kind != project.OpaqueClass {
		return class
	}
	return nil
}

// isOnModule reports whether an attribute surely belongs to a module, as in os.environ.
func isOnModule(site project.Site) bool {
	owner := site.Module.Resolve(site.Node.Child("value"))
	_, ours := owner.(*project.Module)
	return ours || project.ExternalName(owner) != "" && !strings.Contains(project.ExternalName(owner), ".")
}

// storedValue returns what is assigned to an attribute, or put in the container that it holds, or nil.
func storedValue(m *project.Module, n *pyast.Node) *pyast.Node {
	parent := m.Parent(n)
	if parent.Is("Attribute") && mutations[parent.Word("attr")] && m.Parent(parent).Is("Call") {
		return m.Parent(parent)
	}
	if n.Word("ctx") == "Load" && (!parent.Is("Subscript") || parent.Word("ctx") == "Load") {
		return nil
	}
	for parent.Is("Subscript", "Tuple", "List") {
		parent = m.Parent(parent)
	}
	if parent.Is("Assign", "AnnAssign", "AugAssign") {
		return parent.Child("value")
	}
	return n
}

func (s *scan) store(site project.Site) {
	def, stmt := enclosing(site)
	owner := site.Node.Child("value")
	switch v := site.Module.Resolve(owner); {
	case def == nil:
		s.onImport(site.Module, stmt)
	case site.Node.LastName() == "__class__" && v == nil: // any object may be of any class, as it is
	case attributeTraits[site.Node.LastName()]&(readsNames|readsDocs) != 0 && v == nil: // a decorator copies a name
	case v != nil || project.GivesClass(owner): // the object outlives the call
		s.writer(site, trail{})
	default:
		value := storedValue(site.Module, site.Node)
		s.given(project.Site{Module: site.Module, Node: value})
		if value.Is("Attribute") && value != site.Node && s.ledger.isCalled(site.Module.Project, site.Node.LastName()) { // it may be a bound method
			part := s.ledger.newScan(site.Module, nil)
			part.member(value.Child("value"), value.LastName(), attribute)
			s.add(part.links)
		}
	}
}

// isCalled reports whether the project calls an attribute of that name.
func (c *Ledger) isCalled(p *project.Project, name string) bool {
	return c.calledIn.Get(nameIn{p, name}, func() bool {
		return slices.ContainsFunc(p.Mentioning(name), func(m *project.Module) bool {
			return slices.ContainsFunc(m.Attributes(name), func(n *pyast.Node) bool { return m.Parent(n).Child("func") == n })
		})
	})
}
