package edits

import (
	"maps"
	"slices"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// describe gives one side of a unit: the text to compare, and the ways onward.
func (c *Ledger) describe(u *unit, side int, brief bool) *scan {
	subject := u.both[side]
	s := c.newScan(moduleOf(subject), nil)
	s.brief = brief
	switch subject := subject.(type) {
	case *project.Callable:
		if u.kind == runs && subject.Name != project.ModuleCode {
			return c.scanOf(subject)
		}
		s.callable(u, subject)
	case *project.Class:
		s.class(u.kind, subject, u.name)
	case project.Variable:
		s.global(subject)
	case *project.Module:
		s.moduleUnit(u.kind, u.name)
	case nil:
		if u.subject() == nil {
			s.byName(u.kind, c.sides()[side], u.name)
		}
	}
	s.loadOrder(side)
	return s
}

func (s *scan) callable(u *unit, callable *project.Callable) {
	switch u.kind {
	case runs:
		s.topLevel(u)
	case exposed:
		s.link(runs, callable, "")
	case extended:
		s.extensions(callable)
	case results:
		s.products(s.ledger.scanOf(callable).links, callable.Node)
	}
}

// byName describes a unit that concerns the whole project.
func (s *scan) byName(kind kind, p *project.Project, name string) {
	switch kind {
	case attribute, inspected, probed:
		s.anyMember(kind, p, name)
	case stored, injected:
		for _, site := range s.ledger.stores(p, name) {
			if ownerOfField(site) == nil && isOnModule(site) == (kind == injected) {
				s.store(site)
			}
		}
	case data:
		s.dataFiles(p, name)
	case everything:
		for _, file := range s.ledger.edited[slices.Index([]*project.Project{s.ledger.old, s.ledger.new}, p)] {
			if !p.IsTest(file) {
				s.link(namespace, p.Module(file), "")
				s.traits |= reflects
				for _, class := range p.Module(file).Classes() { // __subclasses__ lists them in this order
					s.write(s.ledger.key(class))
				}
			}
		}
	}
}

// anyMember links what an attribute of an unknown object may be.
func (s *scan) anyMember(how kind, p *project.Project, name string) {
	s.link(stored, nil, name)
	s.link(injected, nil, name)
	s.suppliers(p, name)
	if how == inspected {
		s.traits |= attributeTraits[name]
	}
	for _, m := range p.Defining(name) {
		for _, class := range m.Classes() {
			if s.ledger.members(class)[name] == nil || name == "__doc__" {
				continue
			}
			s.guessing(class, func(part *scan) {
				if how == probed && s.ledger.isMethod(class, name) {
					part.link(present, class, name)
				} else if part.link(member, class, name); how == inspected {
					part.showMember(class, name)
				}
			})
		}
	}
	for _, site := range s.ledger.stores(p, name) {
		if class := ownerOfField(site); class != nil && how != probed {
			s.guessing(class, func(part *scan) { part.link(field, class, name) })
		}
	}
}

// isMethod reports whether a class binds a name only by defs with no decorator, so that reading it runs nothing.
func (c *Ledger) isMethod(class *project.Class, name string) bool {
	statements := c.members(class)[name]
	return len(statements) > 0 && !slices.ContainsFunc(statements, func(n *pyast.Node) bool { return !project.IsDef(n) || n.Child("decorator_list") != nil })
}

// guessing notes the links that hold if an unknown object is an instance of a class.
func (s *scan) guessing(class *project.Class, link func(part *scan)) {
	part := &scan{ledger: s.ledger}
	link(part)
	for _, to := range part.edges {
		s.guesses = append(s.guesses, guess{s.ledger.unit(defined, class, ""), to})
	}
}

// members returns the statements of a class body, by the names that they bind or declare.
func (c *Ledger) members(class *project.Class) map[string][]*pyast.Node {
	members := c.scopeMemo[class]
	if members != nil {
		return members
	}
	members = map[string][]*pyast.Node{}
	statements := class.Statements()
	if project.Deferred(class.Node.In) {
		for _, stmt := range class.Node.List("body") {
			statements = append(statements, project.Statement{Node: stmt, Binds: project.BoundBy(stmt)})
		}
	}
	for _, stmt := range statements {
		if len(stmt.Binds) == 0 {
			members[""] = append(members[""], stmt.Node)
		}
		for _, name := range stmt.Binds {
			members[name] = append(members[name], stmt.Node)
		}
	}
	c.scopeMemo[class] = members
	return members
}

// family returns the classes whose members an instance of a class may have: its subclasses, and the ancestors of all.
func (c *Ledger) family(class *project.Class) []*project.Class {
	if family := c.families[class]; family != nil {
		return family
	}
	family := append([]*project.Class{class}, class.Subclasses()...)
	for i := 0; i < len(family); i++ {
		for _, base := range family[i].Bases {
			if parent, ok := base.(*project.Class); ok && !slices.Contains(family, parent) {
				family = append(family, parent)
			}
		}
	}
	c.families[class] = family
	return family
}

func (s *scan) class(kind kind, class *project.Class, name string) {
	switch kind {
	case defined:
		s.classStatement(class)
	case member:
		s.classMember(class, name)
	case field:
		s.storedUnder(class, name)
	case present:
		s.write(s.ledger.isMethod(class, name))
		s.link(defined, class, "")
	case inherited, shown:
		s.membersOf(s.ledger.family(class), name, kind == shown)
		s.unknownBases(s.ledger.family(class), name)
		if kind == inherited {
			s.outsideMember(class, name, false)
		}
	case overridden:
		s.membersOf(slices.DeleteFunc(slices.Clone(s.ledger.family(class)), func(relative *project.Class) bool {
			order, _ := relative.MRO()
			return relative == class || slices.Contains(order, project.Value(class)) // it comes no later than the class
		}), name, true)
		s.unknownBases(s.ledger.family(class), name)
		s.link(stored, nil, name)
		s.outsideMember(class, name, true)
	case related:
		s.relatives(class)
	case lent:
		s.lentField(class, name)
	case built:
		s.link(known, class, "")
		for _, constructor := range []string{"__new__", "__init__", "__post_init__", "_missing_"} {
			s.link(inherited, class, constructor)
		}
	case loose:
		s.link(known, class, "")
	case known, handed:
		s.instances(kind, class)
	}
}

// membersOf links what each of the classes binds to a name, or stores under it.
func (s *scan) membersOf(classes []*project.Class, name string, show bool) {
	for _, class := range classes {
		if len(class.Module.Attributes(name)) > 0 {
			s.link(field, class, name)
		}
		if s.ledger.members(class)[name] != nil {
			s.link(member, class, name)
			if show {
				s.showMember(class, name)
			}
		}
	}
}

// unknownBases links what a base that is not known defines, which can only be found by its name.
func (s *scan) unknownBases(classes []*project.Class, name string) {
	for _, class := range classes {
		if !project.IsSpecial(name) && slices.ContainsFunc(class.Bases, func(base project.Value) bool { _, unknown := base.(project.Variable); return unknown }) {
			s.link(inspected, nil, name)
		}
	}
}

var attributeHooks = []string{"__getattr__", "__getattribute__", "__setattr__", "__delattr__"}

// classData holds the special attributes that are no methods.
var classData = pyast.Names("__class__ __dict__ __doc__ __module__ __name__ __qualname__ __slots__")

var constructors = pyast.Names("__init__ __new__ __post_init__ __init_subclass__")

// instances links the members that operators, or for a handed instance any code, may use.
func (s *scan) instances(kind kind, class *project.Class) {
	if kind == handed {
		s.link(known, class, "")
	}
	for _, relative := range s.sharedFamily(class) {
		s.link(defined, relative, "")
		if callsBack(relative) && kind == known {
			s.link(handed, class, "")
		}
		for _, name := range slices.Sorted(maps.Keys(s.ledger.members(relative))) {
			if name == "" || constructors[name] && (kind == known || name != "__new__") || kind == known && !project.IsSpecial(name) {
				continue
			}
			if kind == handed && project.IsPrivate(name) && !callsBack(relative) && s.ledger.isOneSided(relative, name) {
				s.link(unlisted, relative, name)
				continue
			}
			s.link(member, relative, name)
			if kind == handed {
				s.showMember(relative, name)
			}
		}
	}
}

// isOneSided reports whether a class's counterpart lacks a member.
func (c *Ledger) isOneSided(class *project.Class, name string) bool {
	other, ok := c.both(class)[1-c.side(class.Module)].(*project.Class)
	return ok && c.members(other)[name] == nil
}

// callsBack reports whether an outside base, metaclass or decorator may call a class's ordinary methods.
func callsBack(class *project.Class) bool {
	return class.Kind == project.OpaqueClass && !project.Deferred(class.Node.In) || slices.ContainsFunc(class.Bases, func(base project.Value) bool {
		top := topName(project.ExternalName(base))
		_, ours := base.(*project.Class)
		return !ours && top != "builtins" && top != "typing" && top != "abc" && top != "enum"
	})
}

// showMember notes that a method's function object may be looked at.
func (s *scan) showMember(class *project.Class, name string) {
	for _, stmt := range s.ledger.members(class)[name] {
		if project.IsDef(stmt) && !isOverload(stmt) {
			s.link(exposed, class.Module.Defined(stmt), "shown")
		}
	}
}

func isOverload(def *pyast.Node) bool {
	return slices.ContainsFunc(def.List("decorator_list"), func(d *pyast.Node) bool { return d.LastName() == "overload" })
}
