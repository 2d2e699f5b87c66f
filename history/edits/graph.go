package edits

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"asbefore/internal/project"
)

// kind says what a unit stands for.
type kind int

const (
	runs       kind = iota // a callable may be called
	exposed                // and its function object is passed around
	extended               // what other code does to a function: it patches it, or registers more with it
	results                // what a callable may give: the functions and instances that it makes
	variable               // a global, or a parameter's default
	defined                // a class statement, without its members
	member                 // what one class binds to a name
	unlisted               // a private member that one side lacks: it is reached only if code reflects
	inherited              // what a class, its ancestors or its subclasses bind to a name
	overridden             // what super() finds under a name
	shown                  // likewise, read without being called
	related                // the statements of a class, its ancestors and its subclasses
	known                  // an instance of a class meets operators: its special methods
	built                  // and the class may be called
	loose                  // and the instance goes where it is not followed: if code hands anything out, it is handed
	handed                 // unknown code has the instance: all its methods
	lent                   // unknown code has what an instance keeps under a name
	attribute              // an attribute of an unknown object is called
	inspected              // or read
	probed                 // or only tested for
	present                // that a class has a method of that name
	injected               // what the project stores under a name on a module
	stored                 // what the project stores under an attribute name, on an object of unknown class
	field                  // what the methods of one class store under a name, on their own instance
	namespace              // any global of a module
	effects                // what importing a module does besides defining things
	settings               // what is done on import to a library that a module uses, such as seeding random
	setups                 // the statements of one module that do so: they count only for code that loads it
	spelled                // a string names a data file
	data                   // a file that is not Python
	everything             // anything in an edited file
)

// trait is something that code does which widens what else it may reach.
type trait uint

const (
	readsDocs trait = 1 << iota // the first five are in the order of the aspects
	readsAnnotations
	readsNames
	readsLocals
	readsMessages
	readsCaller    // it reads the variables of the functions that called it
	makesFunctions // it lets a nested def out
	usesThirdParty
	opensFiles
	writersUnknown // it is state whose writers are too many to follow
	hands          // it passes an object to unknown code
	reflects       // it looks attributes up by computed names
)

// links are the ways onward from a piece of code.
type links struct {
	edges   []*unit
	guesses []guess
	writers []*unit // code that may have written the state which it reads
	traits  trait
}

// guess is an edge that is taken only if an unknown object is an instance of some class.
type guess struct {
	class *unit // of the kind defined
	to    *unit
}

func (l *links) add(more links) {
	l.edges, l.writers, l.traits = append(l.edges, more.edges...), append(l.writers, more.writers...), l.traits|more.traits
	l.guesses = append(l.guesses, more.guesses...)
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
	// example means that its subject lies in a folder of examples.
	example bool
	step    string // its name on a way, once it has been on one

	expanded bool
	changed  bool
	size     int       // of both its texts, in full
	digests  [2]string // of its brief texts, if they differ
	hidden   trait     // the aspects in which it differs
	links

	stillness stillness
	place     int // on the stack of the search that settles its stillness

	walk  *walk // the last one to come here, so a walk must be read before the next starts
	from  *unit
	route route
}

func (c *Ledger) unit(kind kind, subject project.Value, name string) *unit {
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
		u.example = u.subject() != nil && moduleOf(u.subject()).IsExample()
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
	s.linkTo(s.ledger.unit(kind, subject, name))
}

// fewEdges is how many edges are quicker to search than to index.
const fewEdges = 32

func (s *scan) linkTo(u *unit) {
	if len(s.edges) > fewEdges && s.linked == nil {
		s.linked = map[*unit]bool{}
	}
	for ; s.linked != nil && s.indexed < len(s.edges); s.indexed++ {
		s.linked[s.edges[s.indexed]] = true
	}
	if !s.linked[u] && (s.linked != nil || !slices.Contains(s.edges, u)) {
		s.edges = append(s.edges, u)
	}
}

// addOnce takes the links of a remembered part.
func (s *scan) addOnce(part *scan) {
	if s.added[part] {
		return
	}
	if s.added == nil {
		s.added = map[*scan]bool{}
	}
	s.added[part] = true
	s.add(part.links)
}

// distinct keeps the first of equal items, in a slice of just their size.
func distinct[T comparable](items []T) []T {
	seen := map[T]bool{}
	return slices.Clone(slices.DeleteFunc(items, func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	}))
}

// expand reads a unit on both sides, and compares them.
func (c *Ledger) expand(u *unit) *unit {
	if c.stopped.Load() {
		panic("the comparison has stopped")
	}
	if u.expanded {
		return u
	}
	u.expanded = true
	var scans [2]*scan
	for side := range scans {
		scans[side] = c.describe(u, side, true)
		u.add(scans[side].links)
	}
	u.edges, u.guesses, u.writers = distinct(u.edges), distinct(u.guesses), distinct(u.writers)
	u.changed = scans[0].text.String() != scans[1].text.String()
	for side, s := range scans {
		if u.size += s.text.Len() + s.elided; u.changed {
			u.digests[side] = fmt.Sprintf("%x", sha256.Sum256([]byte(s.text.String())))
		}
	}
	for aspect := range aspects {
		if scans[0].hidden[aspect] != scans[1].hidden[aspect] {
			u.hidden |= 1 << aspect
		}
	}
	return u
}
