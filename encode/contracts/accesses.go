package contracts

import (
	"slices"

	"asbefore/encode"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// This file checks each use of state that threads share: that its lock is held, and that no container gets out.

// access surrounds a read or an assignment of a place.
func (c *checker) access(at encode.Place, write func()) {
	s, isShared := c.sharedAt(at)
	switch {
	case !isShared && c.speaking == nil:
	case slices.Contains(c.unfinished, at.Owner) && c.speaking == nil:
		if s.group != nil && c.clauses == 0 {
			c.checkKept(at, s, write != nil)
		}
	case c.clauses > 0:
		c.checkClauseRead(at, s)
	case s.group == nil:
		if !c.isFixed(at, s) {
			c.fail(Unguarded, "", "threads share "+at.Name+", and no lock or rely clause covers it")
		}
	case s.group.Lock != "":
		c.relyOn(s.Sharing)
		c.checkGuarded(at, s, write != nil)
	default:
		c.relyOn(s.Sharing)
		if !c.l.TypeAt(at.Field).IsFrozen() {
			c.fail(Unguarded, "", at.Name+" holds an object that can change, so a lock must guard it")
		}
		if c.interfere(s); write != nil {
			end := c.beginStep(s)
			defer end()
		}
	}
	if write != nil {
		write()
	}
}

// isFixed reports whether a place always gives the same value, or else an instance that looks after its own state.
func (c *checker) isFixed(at encode.Place, s shared) bool {
	isSafe := func(t *types.Type) bool {
		if t.Kind == types.Instance {
			_, guardsItself := c.sharedAt(encode.Place{Field: encode.Field{Class: t.Class}, Owner: term.None})
			return guardsItself
		}
		return t.IsFrozen() || t.Kind == types.Enum
	}
	isUnsafe := func(t *types.Type) bool { return !isSafe(t) }
	return s.Sharing != nil && !s.IsAssignedLater(at.Name) &&
		!slices.ContainsFunc(c.l.TypeAt(at.Field).Members(), isUnsafe)
}

// checkClauseRead gives up on a clause that reads what another thread may change under it.
func (c *checker) checkClauseRead(at encode.Place, s shared) {
	switch {
	case s.group == nil && c.isFixed(at, s):
	case c.speaking != nil && !c.speaking.is(s):
		c.l.GiveUp("reads " + at.Name + ", which is not guarded together with the rest")
	case c.speaking == nil && c.started && !slices.ContainsFunc(slices.Concat(c.settled, c.held), s.is):
		c.l.GiveUp("reads " + at.Name + ", which another thread may change")
	}
}

func (c *checker) checkGuarded(at encode.Place, s shared, writes bool) {
	isHeld := term.False
	for _, held := range c.held {
		if held.group == s.group {
			isHeld = term.Or(isHeld, term.Eq(held.owner.Term, at.Owner))
		}
	}
	clause := s.group.Lock + " guards " + at.Name
	c.l.When(term.Not(isHeld), func() { c.fail(Unguarded, clause, "it may be used here without that lock") })
	c.checkKept(at, s, writes)
}

// checkKept ends a path on which other code may get a guarded container.
func (c *checker) checkKept(at encode.Place, s shared, writes bool) {
	t, clause := c.l.TypeAt(at.Field), s.group.Lock+" guards "+at.Name
	if t.IsFrozen() {
		return
	}
	if s.MayBeReflected(at.Name) {
		c.fail(Unguarded, clause, "a pattern, a string or a computed name may reach the container")
	}
	isOwned := encode.Field{Class: s.Class, Module: s.Module, Name: at.Name}.IsOwned()
	if !isOwned || !t.IsMutable() || slices.ContainsFunc(t.Args,
		func(item *types.Type) bool { return !item.IsFrozen() }) {
		c.fail(Unguarded, clause, "a lock guards only plain values, and containers of them that are made for it")
	} else if site := c.l.Site(); !writes && !isUsedInPlace(site.Module, site.Node) {
		c.fail(Unguarded, clause, "this may hand the container to code that does not hold the lock")
	}
}

// Calls that keep no hold on a container.
var (
	consumers = pyast.Names(`builtins.len builtins.bool builtins.list builtins.tuple builtins.set builtins.frozenset
		builtins.dict builtins.sorted builtins.sum builtins.min builtins.max builtins.any builtins.all`)
	passingMethods = pyast.Names(`add append clear copy count discard extend get index insert pop popitem remove
		reverse setdefault sort update`)
	viewMethods = pyast.Names("items keys values")
)

// isUsedInPlace reports whether nothing keeps the container that an expression gives, or a view of it.
func isUsedInPlace(m *project.Module, n *pyast.Node) bool {
	user := m.Parent(n)
	switch {
	case n.Is(pyast.AugAssign):
		return true
	case user.Is(pyast.Attribute):
		call := m.Parent(user)
		return call.Func() == user && (passingMethods[user.Attr()] ||
			viewMethods[user.Attr()] && isUsedInPlace(m, call))
	case user.Is(pyast.Call):
		return consumers[project.ExternalName(m.Resolve(user.Func()))] && len(user.Args()) == 1
	case user.Is(pyast.Comprehension):
		whole := m.Parent(user)
		return !whole.Is(pyast.GeneratorExp) || m.Parent(whole).Is(pyast.Call) && isUsedInPlace(m, whole)
	case user.Is(pyast.BoolOp):
		return isUsedInPlace(m, user) && m.Parent(user).Is(pyast.If, pyast.While, pyast.Assert)
	}
	return user.Is(pyast.Subscript, pyast.Compare, pyast.For, pyast.If, pyast.While, pyast.Assert, pyast.UnaryOp) ||
		user.Is(pyast.IfExp) && user.Test() == n
}
