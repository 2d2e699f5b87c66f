package edits

import (
	"cmp"
	"fmt"
	"slices"

	"asbefore/internal/project"
)

// walk is the outcome of following the graph from a root.
type walk struct {
	ledger *Ledger
	scope
	traits trait
	order  []*unit
	queues [throughChanged + 1][]step

	// waiting holds the units, and doubted the guesses, that something later in the walk may open up.
	waiting []*unit
	doubted []doubt
	// wide records that it met code which can see any module, or its callers' variables.
	wide bool
}

// step is a unit to visit, and the one that led to it: nil for the root.
type step struct{ to, from *unit }

// doubt is a guess, and the route to the code that made it.
type doubt struct {
	guess
	by route
}

// scope says how far a walk goes.
type scope struct {
	// from is the module whose import comes before the code, or nil for any.
	from *project.Module
	// evidence limits guesses to the classes that the walk meets in some other way.
	evidence bool
	// examples lets it guess the classes of example folders.
	examples bool
	// reflection lets it go on from code that can see any module, or its callers' variables.
	reflection bool
	// firstChange ends it at the first unit that differs.
	firstChange bool
}

// route says how a unit is reached. Of several, the least counts.
type route int

const (
	direct route = iota + 1
	asWriter
	throughChanged
)

// walk follows the graph from code in a module, or in any if that is nil. In a large project, guesses by attribute name
// lead nearly everywhere. So reflection on the whole project counts only if there is evidence for each guess on the way to it.
func (c *Ledger) walk(root links, from *project.Module, firstChange bool) *walk {
	s := scope{from: from, examples: from == nil || from.IsExample(), firstChange: firstChange}
	w := c.follow(root, s)
	if !w.wide {
		return w
	}
	s.reflection = c.follow(root, scope{from: from, evidence: true}).wide
	return c.follow(root, s)
}

// follow goes through the graph, the plainest routes first.
func (c *Ledger) follow(root links, s scope) *walk {
	w := &walk{ledger: c, scope: s}
	defer func() { w.queues, w.doubted = [len(w.queues)][]step{}, nil }() // its units hold on to it
	w.enqueue(root, nil, direct)
	for w.release(); w.plainest() != 0; w.release() {
		for by := w.plainest(); len(w.queues[by]) > 0; {
			next := w.queues[by][0]
			if w.queues[by] = w.queues[by][1:]; w.visit(next.to, next.from, by) && s.firstChange {
				w.wide = false // whatever else it may reach, it has found a change
				return w
			}
		}
	}
	return w
}

// plainest returns the least route that has a step left to take, or 0.
func (w *walk) plainest() route {
	return route(max(0, slices.IndexFunc(w.queues[:], func(queue []step) bool { return len(queue) > 0 })))
}

// push queues a step, unless the walk has been there by as plain a route.
func (w *walk) push(to, from *unit, by route) {
	if to.kind == setups {
		if w.from != nil && !w.ledger.mayLoad(w.from, moduleOf(to.subject())) {
			return
		}
		by = direct // the proof of a callable on the way may come from a module that does not load it
	}
	if (to.walk != w || to.route > by) && (w.examples || !to.example || namesIt(from)) {
		w.queues[by] = append(w.queues[by], step{to, from})
	}
}

// namesIt reports whether a unit's edges come from names in its code, and not from a search for subclasses or attributes.
// Examples use the project as outside code does, so only a name leads to them.
func namesIt(u *unit) bool {
	return u == nil || u.example || slices.Contains([]kind{runs, extended, variable, defined, member, effects, settings, setups}, u.kind)
}

// visit enters a unit unless the walk has been there by as plain a route, and reports whether it found a change.
func (w *walk) visit(u, from *unit, by route) bool {
	if w.wide = w.wide || u.kind == everything; u.walk == w && u.route <= by || u.kind == everything && !w.reflection {
		return false
	}
	if u.walk != w {
		u.from, w.order = from, append(w.order, u)
	}
	u.walk, u.route = w, by
	if w.ledger.expand(u).changed && u.kind == runs {
		by = throughChanged
	}
	w.enqueue(u.links, u, by)
	if opens[u.kind] != 0 {
		w.waiting = append(w.waiting, u)
	}
	return u.changed
}

func (w *walk) enqueue(l links, from *unit, by route) {
	w.traits, w.wide = w.traits|l.traits, w.wide || l.traits&readsCaller != 0
	for _, next := range l.edges {
		w.push(next, from, by)
	}
	for _, g := range l.guesses {
		if w.evidence || !w.examples && g.class.example {
			w.doubted = append(w.doubted, doubt{g, by})
		} else {
			w.push(g.to, from, by)
		}
	}
	for _, writer := range l.writers {
		w.push(writer, from, max(by, asWriter))
	}
}

// opens gives, for the kinds of unit that wait, the traits that open up what is behind them.
var opens = [everything + 1]trait{loose: hands | reflects, spelled: opensFiles, unlisted: reflects}

// behind returns the unit that a waiting one leads to.
func (c *Ledger) behind(u *unit) *unit {
	switch u.kind {
	case loose:
		return c.unit(handed, u.subject(), "")
	case spelled:
		return c.unit(data, nil, u.name)
	}
	return c.unit(member, u.subject(), u.name)
}

// release queues the units that the traits and classes seen so far open up. An instance and the code that hands it on
// may lie behind different changed callables, whose own proofs see only one of them, so its methods count as direct.
func (w *walk) release() {
	w.waiting = slices.DeleteFunc(w.waiting, func(u *unit) bool {
		opened := w.traits&opens[u.kind] != 0
		if opened {
			w.push(w.ledger.behind(u), u, direct)
		}
		return opened
	})
	w.doubted = slices.DeleteFunc(w.doubted, func(g doubt) bool {
		if g.class.walk == w {
			w.push(g.to, g.class, g.by)
		}
		return g.class.walk == w
	})
}

// subject returns the unit's subject in the new revision, or else the old.
func (u *unit) subject() project.Value { return cmp.Or(u.both[1], u.both[0]) }

// changed lists what the walk found to differ.
func (w *walk) changed() (list []Changed) {
	type identity struct {
		name string
		pair *Pair
	}
	places := map[identity]int{}
	for _, u := range w.order {
		target, inspected := w.inspected(u)
		if !target.changed && !inspected || u.kind == exposed && !inspected {
			continue
		}
		item := Changed{Name: target.label(), Direct: u.route == direct, Writer: u.route == asWriter, Inspected: inspected}
		if target.kind == runs {
			item.Pair = w.ledger.pairOf(target.subject().(*project.Callable))
		}
		at, listed := places[identity{item.Name, item.Pair}]
		if !listed {
			places[identity{item.Name, item.Pair}] = len(list)
			item.Via, item.Limit = u.way(), u.limit()
			list = append(list, item)
			continue
		}
		list[at].Direct, list[at].Inspected = list[at].Direct || item.Direct, list[at].Inspected || inspected
		list[at].Writer = (list[at].Writer || item.Writer) && !list[at].Direct
	}
	slices.SortStableFunc(list, func(a, b Changed) int { return cmp.Compare(a.Name, b.Name) })
	return list
}

// inspected returns the unit to report for u, and whether the walked code can see an aspect in which that differs.
func (w *walk) inspected(u *unit) (*unit, bool) {
	visible := w.traits & (readsLocals | readsMessages)
	switch u.kind {
	case runs:
		if u.traits&makesFunctions != 0 {
			visible = w.visible(true)
		} else if u.changed { // only a callee or a traceback shows its variables: Reach reports the one, and the other does not count
			visible = 0
		}
	case exposed:
		visible, u = w.visible(u.name == ""), w.ledger.expand(u.edges[0]) // its one edge is to the callable
	case defined, variable, member:
		visible = w.traits
	}
	return u, u.hidden&visible != 0
}

// visible returns the aspects that may be read of a function object. If it is passed on, another library may read any.
func (w *walk) visible(passedOn bool) trait {
	if passedOn && w.traits&usesThirdParty != 0 {
		return w.traits | readsDocs | readsAnnotations | readsNames
	}
	return w.traits
}

// limit names a limit that the current walk met at this unit, or on its way there.
func (u *unit) limit() string {
	for _, form := range u.both {
		if v, ok := form.(project.Variable); ok && v.Module.PastLimits(v.Name) {
			return project.EvaluatorLimits
		}
	}
	for at := u; at != nil; at = at.from {
		if at.traits&writersUnknown != 0 {
			return fmt.Sprintf("at most %d functions, classes and globals are followed back from the code that writes a variable", mostWriters)
		}
	}
	return ""
}

// way names the units through which the current walk came to this one.
func (u *unit) way() (names []string) {
	for at := u.from; at != nil; at = at.from {
		if at.step == "" {
			at.step = at.label() + remarks[at.kind]
		}
		names = append(names, at.step)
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
	case u.kind == data || u.kind == spelled:
		return cmp.Or(u.name, "the packages' data files")
	case u.kind == everything:
		return "any edited file"
	case u.kind == extended:
		return "what extends " + subject.(*project.Callable).String()
	case subject == nil:
		return "attribute " + u.name
	case u.kind == member || u.kind == unlisted || u.kind == inherited || u.kind == shown || u.kind == field || u.kind == lent || u.kind == present:
		return moduleOf(subject).Path + "::" + nameOf(subject) + "." + u.name
	}
	return moduleOf(subject).Path + "::" + cmp.Or(nameOf(subject), project.ModuleCode)
}
