package changes

import (
	"cmp"
	"slices"

	"asbefore/internal/project"
)

// kind says what a unit stands for.
type kind int

const (
	runs       kind = iota // a callable may be called
	exposed                // and its function object is passed around
	results                // what a callable may give: the functions and instances that it makes
	variable               // a global, or a parameter's default
	defined                // a class statement, without its members
	member                 // what one class binds to a name
	unlisted               // a private member that one side lacks: it is reached only if code reflects
	inherited              // what a class, its ancestors or its subclasses bind to a name
	shown                  // likewise, read without being called
	known                  // an instance of a class meets operators: its special methods
	built                  // and the class may be called
	loose                  // and the instance goes where it is not followed: if code hands anything out, it is handed
	handed                 // unknown code has the instance: all its methods
	attribute              // an attribute of an unknown object is called
	inspected              // or read
	stored                 // what the project stores under an attribute name
	namespace              // any global of a module
	effects                // what importing a module does besides defining things
	settings               // what a module does on import to a library, such as seeding random
	everything             // anything in an edited file
)

// trait is something that code does which widens what else it may reach.
type trait uint

const (
	readsDocs trait = 1 << iota // the first four are in the order of the aspects
	readsAnnotations
	readsNames
	readsLocals
	readsMessages
	readsCaller    // it reads the variables of the functions that called it
	makesFunctions // it lets a nested def out
	usesThirdParty
	hands    // it passes an object to unknown code
	reflects // it looks attributes up by computed names
)

// links are the ways onward from a piece of code.
type links struct {
	edges   []*unit
	writers []*unit // code that may have written the state which it reads
	traits  trait
}

func (l *links) add(more links) {
	l.edges, l.writers, l.traits = append(l.edges, more.edges...), append(l.writers, more.writers...), l.traits|more.traits
}

// unitID identifies a unit by one side's form of its subject.
type unitID struct {
	kind    kind
	subject project.Value
	name    string
}

// unit is a node of the graph. It stands for the same thing in both revisions.
type unit struct {
	kind kind
	both [2]project.Value // its subject on each side; both are nil for a unit that has only a name
	name string

	expanded bool
	changed  bool
	hidden   trait // the aspects in which it differs
	links

	walk  *walk // the last one to come here, so a walk must be read before the next starts
	route route
}

func (c *Changes) unit(kind kind, subject project.Value, name string) *unit {
	if v, ok := subject.(project.Variable); ok {
		subject = project.Variable{Module: v.Module, Name: v.Name}
	}
	u := c.units[unitID{kind, subject, name}]
	if u != nil {
		return u
	}
	u = &unit{kind: kind, name: name}
	if subject != nil {
		u.both = c.both(subject)
	}
	c.units[unitID{kind, subject, name}] = u
	for _, form := range u.both {
		if id := (unitID{kind, form, name}); form != nil && c.units[id] == nil && c.both(form) == u.both {
			c.units[id] = u
		}
	}
	return u
}

func (s *scan) link(kind kind, subject project.Value, name string) {
	if u := s.changes.unit(kind, subject, name); !slices.Contains(s.edges, u) {
		s.edges = append(s.edges, u)
	}
}

// expand reads a unit on both sides, and compares them.
func (c *Changes) expand(u *unit) *unit {
	if u.expanded {
		return u
	}
	u.expanded = true
	var scans [2]*scan
	for side := range scans {
		scans[side] = c.describe(u, side)
		u.add(scans[side].links)
	}
	u.changed = scans[0].text.String() != scans[1].text.String()
	for aspect := range aspects {
		if scans[0].hidden[aspect] != scans[1].hidden[aspect] {
			u.hidden |= 1 << aspect
		}
	}
	return u
}

// walk is the outcome of following the graph from a root.
type walk struct {
	changes *Changes
	traits  trait
	order   []*unit
}

// route says how a unit was first reached.
type route int

const (
	direct route = iota + 1
	throughChanged
	asWriter
)

func (c *Changes) walk(root links) *walk { return c.walkUntil(root, false) }

// walkUntil follows the graph, the plainest routes first, to its end or to the first change.
func (c *Changes) walkUntil(root links, firstChange bool) *walk {
	w := &walk{changes: c}
	var queues [asWriter + 1][]*unit
	follow := func(l links, by route) {
		w.traits |= l.traits
		for _, next := range l.edges {
			if next.walk != w {
				queues[by] = append(queues[by], next)
			}
		}
		queues[asWriter] = append(queues[asWriter], l.writers...)
	}
	follow(root, direct)
	var waiting []*unit
	for by := direct; by <= asWriter; by++ {
		for len(queues[by]) > 0 {
			u := queues[by][0]
			queues[by] = queues[by][1:]
			if u.walk != w {
				u.walk, u.route, w.order = w, by, append(w.order, u)
				if c.expand(u).changed && firstChange {
					return w
				}
				if u.changed && u.kind == runs {
					follow(u.links, max(by, throughChanged))
				} else {
					follow(u.links, by)
				}
				if u.kind == loose || u.kind == unlisted {
					waiting = append(waiting, u)
				}
			}
			if len(queues[by]) == 0 {
				queues[by], waiting = w.release(waiting)
			}
		}
	}
	return w
}

// release returns the units that the traits seen so far open up, and those that still wait.
func (w *walk) release(waiting []*unit) (next, rest []*unit) {
	for _, u := range waiting {
		switch {
		case u.kind == loose && w.traits&(hands|reflects) != 0:
			next = append(next, w.changes.unit(handed, u.subject(), ""))
		case u.kind == unlisted && w.traits&reflects != 0:
			next = append(next, w.changes.unit(member, u.subject(), u.name))
		default:
			rest = append(rest, u)
		}
	}
	return next, rest
}

// subject returns the unit's subject in the new revision, or else the old.
func (u *unit) subject() project.Value { return cmp.Or(u.both[1], u.both[0]) }

// changed lists what the walk found to differ.
func (w *walk) changed() (list []Changed) {
	for _, u := range w.order {
		target := w.differs(u)
		if target == nil {
			continue
		}
		item := Changed{Name: target.label(), Direct: u.route == direct, Writer: u.route == asWriter}
		item.Inspected = target.hidden&w.visible(true) != 0
		if callable, ok := target.subject().(*project.Callable); ok {
			item.Pair = w.changes.pairOf(callable)
		}
		if !slices.ContainsFunc(list, func(other Changed) bool { return other.Name == item.Name && other.Pair == item.Pair }) {
			list = append(list, item)
		}
	}
	slices.SortStableFunc(list, func(a, b Changed) int { return cmp.Compare(a.Name, b.Name) })
	return list
}

// differs returns the unit to report if u differs in a way that the walked code can see, or else nil.
func (w *walk) differs(u *unit) *unit {
	visible := w.traits & readsLocals
	switch u.kind {
	case runs:
		if u.traits&makesFunctions != 0 {
			visible = w.visible(true)
		}
	case exposed:
		visible = w.visible(u.name == "")
		if u = w.changes.expand(u.edges[0]); u.changed {
			return nil // its one edge is to the callable, which is reported as it runs
		}
	case defined, variable, member:
		visible = w.traits
	}
	if u.changed || u.hidden&visible != 0 {
		return u
	}
	return nil
}

// visible returns the aspects that may be read of a function object. If it is passed on, another library may read any.
func (w *walk) visible(passedOn bool) trait {
	if passedOn && w.traits&usesThirdParty != 0 {
		return w.traits | readsDocs | readsAnnotations | readsNames
	}
	return w.traits
}

func (u *unit) label() string {
	subject := u.subject()
	switch {
	case subject == nil:
		return "attribute " + u.name
	case u.kind == member:
		return moduleOf(subject).Path + "::" + nameOf(subject) + "." + u.name
	}
	return moduleOf(subject).Path + "::" + cmp.Or(nameOf(subject), project.ModuleCode)
}
