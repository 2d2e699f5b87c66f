package contract

import (
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pytoken"
)

// This file reads what is claimed of the state that threads share:
//
//	#@ lock self._lock guards self.used, self.limit :: 0 <= self.used <= self.limit
//	#@ rely self.served >= old(self.served)

// Sharing says that threads share the globals of a module, or else each instance of a class.
type Sharing struct {
	Module *project.Module
	Class  *project.Class
	Groups []*Group
	// Accessors are the functions that may reach some group's state, but for private helpers of other accessors.
	Accessors []Accessor
	// Exposed says how other code than theirs may change that state, or is "".
	Exposed string
}

// Group is some state that changes in steps. A step is all that is done while its lock is held or, if it has none, one
// assignment. Its clauses have one variable in a class, which is Receiver.
type Group struct {
	Lock      string
	Reentrant bool
	// Made is the statement that makes the lock.
	Made  *pyast.Node
	Names []string
	// Invariants hold between steps. Every step keeps to Relies and Guarantees, in which old(...) is its start.
	Invariants, Relies, Guarantees []*Expr
}

// Guarantee is what each step of one callable in a group keeps to.
type Guarantee struct {
	*Expr
	Group *Group
}

// Receiver is the name of the instance in the clauses of a class.
const Receiver = receiver

var threadWords = pyast.Names("lock rely guarantee")

// GroupOf returns the group that has a name, or nil.
func (s *Sharing) GroupOf(name string) *Group {
	if at := slices.IndexFunc(s.Groups, func(g *Group) bool { return slices.Contains(g.Names, name) }); at >= 0 {
		return s.Groups[at]
	}
	return nil
}

// lockNamed returns the group of a lock, and makes it if there is none. That of "" has no lock.
func (s *Sharing) lockNamed(name string) *Group {
	if at := slices.IndexFunc(s.Groups, func(g *Group) bool { return g.Lock == name }); at >= 0 {
		return s.Groups[at]
	}
	s.Groups = append(s.Groups, &Group{Lock: name})
	return s.Groups[len(s.Groups)-1]
}

// sharingOf returns the sharing of a class, or for nil that of the module. A module has one if any of its classes does.
func (r *reading) sharingOf(class *project.Class) *Sharing {
	if r.shared == nil {
		r.shared = []*Sharing{{Module: r.module}}
	}
	if at := slices.IndexFunc(r.shared, func(s *Sharing) bool { return s.Class == class }); at >= 0 {
		return r.shared[at]
	}
	r.shared = append(r.shared, &Sharing{Module: r.module, Class: class})
	return r.shared[len(r.shared)-1]
}

// sharingAt returns the sharing that a comment speaks of: that of the class around it or below it, if it names self.
func (r *reading) sharingAt(c comment) *Sharing {
	var found *project.Class
	below := r.places().starting[c.next.At]
	isReceiver := func(t pytoken.Token) bool { return t.Text == receiver }
	for _, class := range r.module.Classes() {
		isAround := class.Node.Line < c.pos.Line && c.pos.Line < class.Node.EndLine
		if (isAround || class.Node == below) && slices.ContainsFunc(pytoken.Code(c.rest.text), isReceiver) {
			found = class
		}
	}
	return r.sharingOf(found)
}

func (r *reading) scopeOf(s *Sharing, what string) *scope {
	made := &scope{module: r.module, what: what, specs: r.specNames}
	if s.Class != nil {
		made.variables, made.class = []string{receiver}, s.Class.Node.Name()
	}
	return made
}

// readThreads reads the locks first, since the other clauses belong to the group whose state they name.
func (r *reading) readThreads(comments []comment) {
	for _, c := range comments {
		if c.word == "lock" {
			r.lock(r.sharingAt(c), c.rest)
		}
	}
	for _, c := range comments {
		if c.word == "rely" || c.word == "guarantee" {
			r.step(r.sharingAt(c), c)
		}
	}
	for _, s := range r.shared {
		r.findAccessors(s)
	}
}

// stateName returns the global or the attribute of self that some items name, or "".
func (r *reading) stateName(s *Sharing, items []item) string {
	switch parts := dottedName(items); {
	case s.Class == nil && len(parts) == 1 && r.module.Tree.Scope.Has(parts[0]):
		return parts[0]
	case s.Class != nil && len(parts) == 2 && parts[0] == receiver:
		return r.scopeOf(s, "").mangle(parts[1])
	}
	return ""
}

// lock reads LOCK guards NAME, ... :: INVARIANT.
func (r *reading) lock(s *Sharing, src source) {
	items, err := src.items()
	if !r.problems.note(err) {
		return
	}
	guards, end := find(items, "guards"), len(items)
	if at := find(items, "::"); at > guards {
		end = at
	}
	if guards < 0 || r.stateName(s, items[:guards]) == "" {
		r.problems.add(src.at(0), "write lock LOCK guards NAME, NAME :: INVARIANT, with the module's globals, "+
			"or in a class with attributes of self")
		return
	}
	g := s.lockNamed(r.stateName(s, items[:guards]))
	if r.findLock(s, g); g.Made == nil {
		r.problems.add(src.at(items[0].At), "%s must be assigned once, to threading.Lock() or RLock(), "+
			"at the module's level or in __init__", g.Lock)
	}
	for _, part := range splitAtCommas(items[guards+1 : end]) {
		name := r.stateName(s, part)
		switch other := s.GroupOf(name); {
		case name == "" || s.Class != nil && len(r.module.Attributes(name)) == 0:
			r.problems.add(src.at(items[guards].End()),
				"a lock guards globals of its module, or attributes of its own instance, which the code names")
		case other == nil:
			g.Names = append(g.Names, name)
		case other != g:
			r.problems.add(src.at(part[0].At), "%s is already guarded by %s", name, other.Lock)
		}
	}
	if end < len(items) {
		if c, err := r.scopeOf(s, "an invariant").claim(src.from(items[end].At + len("::"))); r.problems.note(err) {
			g.Invariants = append(g.Invariants, c.Expr)
		}
	}
}

// step reads a rely or a guarantee. The state that it names and that no lock guards joins the group without one.
func (r *reading) step(s *Sharing, c comment) {
	within := r.scopeOf(s, "a "+c.word+" clause")
	within.entry = r.scopeOf(s, inOld)
	claim, err := within.claim(c.rest)
	if !r.problems.note(err) {
		return
	}
	var g *Group
	for _, name := range r.stateIn(s, claim.Expr) {
		if s.GroupOf(name) == nil {
			s.lockNamed("").Names = append(s.lockNamed("").Names, name)
		}
		if g != nil && g != s.GroupOf(name) {
			r.problems.add(claim.Pos, "a %s clause speaks of what one lock guards, or else of what none does", c.word)
		}
		g = s.GroupOf(name)
	}
	switch def := r.defBelow(r.places(), c); {
	case g == nil:
		r.problems.add(claim.Pos, "this %s clause names no global or attribute of self that can change", c.word)
	case c.word == "rely":
		g.Relies = append(g.Relies, claim.Expr)
	case def != nil:
		r.draftOf(def).Guarantees = append(r.draftOf(def).Guarantees, Guarantee{claim.Expr, g})
	default:
		g.Guarantees = append(g.Guarantees, claim.Expr)
	}
}

// stateIn returns the names in a clause of what is guarded, or is assigned after it is made.
func (r *reading) stateIn(s *Sharing, clause *Expr) (names []string) {
	(&Contract{Specs: r.specs}).Walk(clause, func(n *pyast.Node) {
		name := n.Attr()
		if s.Class == nil {
			name = n.ID()
		}
		isOwn := s.Class != nil && n.Is(pyast.Attribute) && n.Value().ID() == receiver ||
			s.Class == nil && n.Is(pyast.Name) && project.IsGlobal(n.In, name) && r.module.Tree.Scope.Has(name)
		if name = r.scopeOf(s, "").mangle(name); isOwn && (s.GroupOf(name) != nil || s.IsAssignedLater(name)) {
			names = append(names, name)
		}
	})
	return names
}

// StepClauses returns, as a report words them, what the callable takes for granted of other threads, and what its own
// steps keep to.
func (c *Contract) StepClauses() (relies, guarantees []string) {
	add := func(to *[]string, label string, clauses ...*Expr) {
		for _, clause := range clauses {
			*to = append(*to, label+clause.Text)
		}
	}
	for _, s := range c.Shared {
		at := slices.IndexFunc(s.Accessors, func(a Accessor) bool { return a.Callable == c.Callable })
		for _, g := range s.Groups {
			isOwn := func(name string) bool { return slices.Contains(g.Names, name) }
			if at < 0 || !slices.ContainsFunc(s.Accessors[at].Names, isOwn) {
				continue
			}
			if g.Lock != "" {
				guarantees = append(guarantees, g.Lock+" guards "+strings.Join(g.Names, ", "))
			}
			add(&relies, "of other threads, ", g.Relies...)
			add(&guarantees, "in each step, ", slices.Concat(g.Relies, g.Guarantees)...)
		}
	}
	for _, own := range c.Guarantees {
		add(&guarantees, "in each step, ", own.Expr)
	}
	return relies, guarantees
}
