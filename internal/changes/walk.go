package changes

import (
	"cmp"
	"slices"

	"asbefore/internal/project"
)

// walk is the outcome of following the graph from a root.
type walk struct {
	changes *Changes
	scope
	traits trait
	order  []*unit
	queues [asWriter + 1][]step

	// waiting holds the units, and doubted the guesses, that something later in the walk may open up.
	waiting []*unit
	doubted []doubt
	// wide records that it met code which can see any module, or its callers' variables.
	wide bool
}

// step is a unit to visit, and the one that led to it: nil for the root.
type step struct{ to, from *unit }

// doubt is a guess, and the unit that made it.
type doubt struct {
	guess
	from *unit
}

// scope says how far a walk goes.
type scope struct {
	// evidence limits guesses to the classes that the walk meets in some other way.
	evidence bool
	// examples lets it guess the classes of example folders.
	examples bool
	// reflection lets it go on from code that can see any module, or its callers' variables.
	reflection bool
	// firstChange ends it at the first unit that differs.
	firstChange bool
}

// route says how a unit was first reached.
type route int

const (
	direct route = iota + 1
	throughChanged
	asWriter
)

// walk follows the graph from code in a module, or in any if that is nil. In a large project, guesses by attribute name
// lead nearly everywhere. So reflection on the whole project counts only if there is evidence for each guess on the way to it.
func (c *Changes) walk(root links, from *project.Module, firstChange bool) *walk {
	s := scope{examples: from == nil || from.IsExample(), firstChange: firstChange}
	w := c.follow(root, s)
	if !w.wide {
		return w
	}
	s.reflection = c.follow(root, scope{evidence: true}).wide
	return c.follow(root, s)
}

// follow goes through the graph, the plainest routes first.
func (c *Changes) follow(root links, s scope) *walk {
	w := &walk{changes: c, scope: s}
	w.enqueue(root, nil, direct)
	for by := direct; by <= asWriter; by++ {
		for w.release(by); len(w.queues[by]) > 0; w.release(by) {
			for len(w.queues[by]) > 0 {
				next := w.queues[by][0]
				if w.queues[by] = w.queues[by][1:]; w.visit(next.to, next.from, by) && s.firstChange {
					w.wide = false // whatever else it may reach, it has found a change
					return w
				}
			}
		}
	}
	return w
}

// visit enters a unit unless the walk has been there, and reports whether it found a change.
func (w *walk) visit(u, from *unit, by route) bool {
	if w.wide = w.wide || u.kind == everything; u.walk == w || u.kind == everything && !w.reflection {
		return false
	}
	u.walk, u.from, u.route, w.order = w, from, by, append(w.order, u)
	if w.changes.expand(u).changed && u.kind == runs {
		by = max(by, throughChanged)
	}
	w.enqueue(u.links, u, by)
	if u.kind == loose || u.kind == unlisted {
		w.waiting = append(w.waiting, u)
	}
	return u.changed
}

func (w *walk) enqueue(l links, from *unit, by route) {
	w.traits, w.wide = w.traits|l.traits, w.wide || l.traits&readsCaller != 0
	for _, next := range l.edges {
		if next.walk != w {
			w.queues[by] = append(w.queues[by], step{next, from})
		}
	}
	for _, g := range l.guesses {
		if w.evidence || !w.examples && moduleOf(g.class.subject()).IsExample() {
			w.doubted = append(w.doubted, doubt{g, from})
		} else if g.to.walk != w {
			w.queues[by] = append(w.queues[by], step{g.to, from})
		}
	}
	for _, writer := range l.writers {
		w.queues[asWriter] = append(w.queues[asWriter], step{writer, from})
	}
}

// release queues the units that the traits and classes seen so far open up.
func (w *walk) release(by route) {
	w.waiting = slices.DeleteFunc(w.waiting, func(u *unit) bool {
		switch {
		case u.kind == loose && w.traits&(hands|reflects) != 0:
			w.queues[by] = append(w.queues[by], step{w.changes.unit(handed, u.subject(), ""), u})
		case u.kind == unlisted && w.traits&reflects != 0:
			w.queues[by] = append(w.queues[by], step{w.changes.unit(member, u.subject(), u.name), u})
		default:
			return false
		}
		return true
	})
	w.doubted = slices.DeleteFunc(w.doubted, func(g doubt) bool {
		if g.class.walk == w {
			w.queues[by] = append(w.queues[by], step{g.to, g.from})
		}
		return g.class.walk == w
	})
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
			item.Via = u.way()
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

// way names the units through which the current walk came to this one.
func (u *unit) way() (names []string) {
	for at := u.from; at != nil; at = at.from {
		names = append(names, at.label()+remarks[at.kind])
	}
	slices.Reverse(names)
	return slices.Compact(names)
}

// remarks say why a walk goes on from a unit, where its name does not.
var remarks = map[kind]string{
	results: " (what it makes)", known: " (special methods)", built: " (called)", loose: " (passed on)", handed: " (all methods)",
	stored: " (as stored)", field: " (as stored)", namespace: " (any global)", effects: " (imported)",
}

func (u *unit) label() string {
	subject := u.subject()
	switch {
	case u.kind == data:
		return "data files"
	case u.kind == everything:
		return "any edited file"
	case subject == nil:
		return "attribute " + u.name
	case u.kind == member || u.kind == unlisted || u.kind == inherited || u.kind == shown || u.kind == field:
		return moduleOf(subject).Path + "::" + nameOf(subject) + "." + u.name
	}
	return moduleOf(subject).Path + "::" + cmp.Or(nameOf(subject), project.ModuleCode)
}
