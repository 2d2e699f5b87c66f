package contracts

import (
	"fmt"
	"slices"

	"asbefore/encode"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/contract"
	"asbefore/internal/python/pyast"
)

// Other threads may run before each step of a callable, and before its end. So at those points the shared state gets
// unknown values, of which only the invariants and the rely clauses hold. Each step must keep both. That covers every
// schedule, if all the code that can change the state is proved in this way.

// What such a proof may assume.
const (
	assumeThreads = "every thread calls within the contracts, and shares no argument that they do not speak of"
	assumeOrder   = "threads that hold one lock and wait for another do not deadlock"
)

// The kinds of obligation for shared state.
const (
	Unguarded     Kind = "unguarded"
	LockInvariant Kind = "lock"
	Guarantee     Kind = "guarantee" // or a rely clause, which every step guarantees
)

// shared is a group of one object.
type shared struct {
	*contract.Sharing
	group *contract.Group
	owner encode.Scalar
}

func (s shared) is(other shared) bool {
	return s.group == other.group && s.owner.Term == other.owner.Term
}

func (s shared) place(name string) encode.Place {
	if s.Class != nil {
		return encode.Place{Field: encode.Field{Class: s.Class, Name: name}, Owner: s.owner.Term}
	}
	return encode.Place{Field: encode.Field{Module: s.Module, Name: name}, Owner: term.None}
}

// threads is what a pass knows of locks.
type threads struct {
	held []shared
	// speaking is the group whose own clause is being lowered, or nil.
	speaking *shared
	// settled are the groups that a clause may read without their lock, as other threads have just run. Until the body
	// has started, it may read any.
	settled []shared
	started bool
	// shares means that the subject touches shared state.
	shares bool
}

func (c *checker) contractFor(m *project.Module) *contract.Contract {
	return c.contractOf(m.Callables()[0])
}

// sharedAt returns how a place is shared, with no group if nothing covers it. It is false if threads do not share it.
func (c *checker) sharedAt(at encode.Place) (shared, bool) {
	modules, owner := []*project.Module{at.Module}, encode.None
	if at.Class != nil {
		modules, owner = nil, encode.Scalar{Type: c.l.Inference().Instance(at.Class), Term: at.Owner}
		for _, related := range slices.Concat(classes.Ancestors(at.Class), at.Class.Subclasses()) {
			modules = append(modules, related.Module)
		}
	}
	var found shared
	for _, m := range modules {
		for _, s := range c.contractFor(m).Shared {
			if classes.Overlap(s.Class, at.Class) && found.group == nil {
				found = shared{s, s.GroupOf(at.Name), owner}
			}
		}
	}
	return found, found.Sharing != nil
}

// relyOn has the proof rest on every function that can change some shared state, and on one that checks a
// module's first values and rely clauses.
func (c *checker) relyOn(s *contract.Sharing) {
	c.shares = true
	c.l.ReliesOn(assumeThreads)
	if s.Exposed != "" {
		c.fail(Unguarded, "", s.Exposed)
	}
	isContainer := func(name string) bool { return !c.l.TypeAt(shared{Sharing: s}.place(name).Field).IsFrozen() }
	for _, other := range s.Accessors {
		isNeeded := other.Assigns || slices.ContainsFunc(other.Names, isContainer) ||
			s.Class == nil && !c.isAccessor(shared{Sharing: s})
		if isNeeded && other.Callable != c.subject.Callable && !slices.Contains(c.needs, other.Callable) {
			c.needs = append(c.needs, other.Callable)
		}
	}
}

// about returns a way to lower the clauses of a group, in which old(...) is the present state.
func (c *checker) about(s shared, clauses []*contract.Expr) func(*contract.Expr) encode.Symbolic {
	a := c.activate(c.contractFor(s.Module), map[string]encode.Value{contract.Receiver: s.owner})
	speak := func() (done func()) {
		outer := c.speaking
		c.speaking = &s
		return func() { c.speaking = outer }
	}
	defer speak()()
	for _, clause := range clauses {
		for _, old := range clause.Olds {
			a.olds[old] = a.snapshot(old)
		}
	}
	return func(clause *contract.Expr) encode.Symbolic {
		defer speak()()
		return a.holds(clause, a.argument)
	}
}

func (c *checker) assumeAll(holds func(*contract.Expr) encode.Symbolic, clauses []*contract.Expr) {
	for _, clause := range clauses {
		c.l.Assume(granted(holds(clause)))
	}
}

// interfere lets other threads take any number of steps.
func (c *checker) interfere(s shared) {
	holds := c.about(s, s.group.Relies)
	for _, name := range s.group.Names {
		at := s.place(name)
		switch t := c.l.TypeAt(at.Field); {
		case !t.IsMutable():
			c.l.Put(at, c.l.Typed(c.l.Tick(), t))
		case c.l.Holds(c.l.Fetch(at)):
			c.l.Refill(c.l.Fetch(at), t)
		default:
			c.fail(Unguarded, "", "the container in "+name+" is not modelled here")
		}
	}
	c.assumeAll(holds, slices.Concat(s.group.Invariants, s.group.Relies))
}

// beginStep returns the function that ends the step.
func (c *checker) beginStep(s shared) (end func()) {
	guarantees := slices.Clone(s.group.Guarantees)
	for _, own := range c.own.Guarantees {
		if own.Group == s.group {
			guarantees = append(guarantees, own.Expr)
		}
	}
	holds := c.about(s, slices.Concat(s.group.Relies, guarantees))
	return func() {
		if stray := c.l.StrayItems(); stray != "" {
			c.MayFail(stray)
		}
		for _, clause := range s.group.Invariants {
			c.oblige(LockInvariant, clause, "it may not hold when the lock is released", holds(clause))
		}
		for _, clause := range guarantees {
			c.oblige(Guarantee, clause, "this step may not keep to it", holds(clause))
		}
		for _, clause := range s.group.Relies {
			c.oblige(Guarantee, clause, "other threads rely on it, and this step may not keep to it", holds(clause))
		}
	}
}

// lockIn returns the group whose lock an expression gives. It is false for any other expression.
func (c *checker) lockIn(m *project.Module, n *pyast.Node) (shared, bool) {
	at := encode.Place{Field: encode.Field{Module: m, Name: n.ID()}, Owner: term.None}
	if n.Is(pyast.Attribute) {
		owner := c.l.Symbolically(func() encode.Value { return c.l.Evaluate(n.Value()) })
		if owner.Returns != term.True || owner.Value.Type.Kind != types.Instance {
			return shared{}, false
		}
		c.l.Assume(owner.Assumed)
		at = encode.Place{Field: encode.Field{Class: owner.Value.Type.Class, Name: n.Attr()}, Owner: owner.Value.Term}
	} else if !n.Is(pyast.Name) || !project.IsGlobal(n.In, n.ID()) {
		return shared{}, false
	}
	for _, s := range c.groupsAt(at) {
		if s.group.Lock == at.Name {
			return s, true
		}
	}
	return shared{}, false
}

// lowerLocking lowers a statement that makes a declared lock, or holds some. It reports whether this is one.
func (c *checker) lowerLocking(own *contract.Contract, n *pyast.Node) bool {
	for _, s := range own.Shared {
		if slices.ContainsFunc(s.Groups, func(g *contract.Group) bool { return g.Made == n }) {
			return true
		}
	}
	if !n.Is(pyast.With) || c.l.IsSymbolic() || n.In.Generator {
		return false
	}
	var locks []shared
	for _, item := range n.Items() {
		s, isLock := c.lockIn(own.Callable.Module, item.ContextExpr())
		if !isLock || item.OptionalVars() != nil {
			return false
		}
		locks = append(locks, s)
	}
	outer := c.held
	var ends []func()
	for _, s := range locks {
		ends = append(ends, c.acquire(s))
	}
	c.l.Finally(n.Body(), func() {
		c.held = outer // the body is lowered by now, and an exit may be checked next
		for _, end := range slices.Backward(ends) {
			end()
		}
	})
	c.held = outer
	return true
}

// acquire returns the function that releases the lock.
func (c *checker) acquire(s shared) (release func()) {
	c.relyOn(s.Sharing)
	if s.group.Reentrant && slices.ContainsFunc(c.held, s.is) {
		return func() {}
	}
	if slices.Contains(c.unfinished, s.owner.Term) {
		c.fail(Unguarded, "", "it takes a lock in a constructor, where the invariant need not hold yet")
	}
	for _, held := range c.held {
		c.l.ReliesOn(assumeOrder)
		c.l.When(term.And(term.Bool(held.group == s.group), term.Eq(held.owner.Term, s.owner.Term)), func() {
			c.fail(Termination, "", fmt.Sprintf("it may wait for %s while it holds it", s.group.Lock))
		})
	}
	c.interfere(s)
	c.held = append(slices.Clip(c.held), s)
	return c.beginStep(s)
}

// groupsAt returns the groups that the owner of a place surely has.
func (c *checker) groupsAt(at encode.Place) (all []shared) {
	s, isShared := c.sharedAt(at)
	if !isShared || at.Class != nil && !slices.Contains(classes.Ancestors(at.Class), s.Class) {
		return nil
	}
	for _, s.group = range s.Groups {
		all = append(all, s)
	}
	return all
}

// inReach returns the groups of the subject's module, and those of its arguments.
func (c *checker) inReach() []shared {
	all := c.groupsAt(encode.Place{Field: encode.Field{Module: c.subject.Callable.Module}, Owner: term.None})
	for _, input := range c.subject.Inputs {
		if input.Type.Kind == types.Instance && !slices.Contains(c.unfinished, input.Value) {
			all = append(all, c.groupsAt(encode.Place{Field: encode.Field{Class: input.Type.Class},
				Owner: input.Value})...)
		}
	}
	return all
}

// isAccessor reports whether the subject is among the functions that name some shared state.
func (c *checker) isAccessor(s shared) bool {
	return slices.ContainsFunc(s.Accessors, func(a contract.Accessor) bool { return a.Callable == c.subject.Callable })
}

// enterThreads comes before the subject's body. On paths of their own, it checks what all the steps take for granted.
func (c *checker) enterThreads() {
	for _, s := range slices.DeleteFunc(c.inReach(), func(s shared) bool { return !c.isAccessor(s) }) {
		if s.Class == nil && len(s.group.Invariants) > 0 && !c.seeksExample() {
			c.aside(func() { c.checkFirstValues(s) })
		}
		c.relyOn(s.Sharing)
		c.assumeAll(c.about(s, nil), s.group.Invariants)
	}
}

// aside lowers some checks on a path that then ends.
func (c *checker) aside(check func()) {
	c.l.When(term.Is(term.TagNone, c.l.Tick()), func() {
		check()
		c.l.End(false, term.None)
	})
}

func (c *checker) checkFirstValues(s shared) {
	for _, name := range s.group.Names {
		first, _, _ := s.Module.Assignments(name)
		v := c.l.Literal(s.Module, first)
		if v == nil {
			c.fail(LockInvariant, "", "the first value of "+name+" is no literal, so nothing shows the invariant of it")
			return
		}
		c.l.Put(s.place(name), v)
	}
	holds := c.about(s, nil)
	for _, clause := range s.group.Invariants {
		c.oblige(LockInvariant, clause, "it may not hold of the first values", holds(clause))
	}
}

// checkRelies shows that what one step keeps to, any number of them does. For a module, that comes at the start of each
// accessor. For an instance, it comes once the constructor has made it.
func (c *checker) checkRelies(ofInstance bool) {
	groups := c.inReach()
	if ofInstance {
		class := c.subject.Callable.Class
		groups = c.groupsAt(encode.Place{Field: encode.Field{Class: class}, Owner: c.unfinished[0]})
	}
	for _, s := range groups {
		if !c.isAccessor(s) || len(s.group.Relies) == 0 || (s.Class != nil) != ofInstance {
			continue
		}
		c.aside(func() {
			anyhow := s
			anyhow.group = &contract.Group{Names: s.group.Names}
			c.interfere(anyhow)
			c.assumeAll(c.about(s, nil), s.group.Invariants)
			holds := c.about(s, s.group.Relies)
			for _, why := range []string{"it may not hold where nothing changes", "", "it may not hold of two steps"} {
				for _, clause := range s.group.Relies {
					if why != "" {
						c.oblige(Guarantee, clause, why, holds(clause))
					}
				}
				c.interfere(s)
			}
		})
	}
}

// unheld returns the subject's groups that other threads can change now.
func (c *checker) unheld() []shared {
	return slices.DeleteFunc(c.inReach(), func(s shared) bool {
		return !c.isAccessor(s) || slices.ContainsFunc(c.held, func(held shared) bool { return held.group == s.group })
	})
}

// letOthersRun comes before some clauses are checked, unless there are none to check.
func (c *checker) letOthersRun(clauses []*contract.Expr) {
	if c.proves() && slices.ContainsFunc(clauses, func(e *contract.Expr) bool { return !e.RunOnly }) {
		for _, s := range c.unheld() {
			c.interfere(s)
		}
	}
}

// settle lets clauses read the shared state, until the function that it returns is called. Other threads must have
// just run.
func (c *checker) settle() (done func()) {
	if c.proves() {
		c.settled = c.unheld()
	}
	return func() { c.settled = nil }
}
