package edits

import (
	"cmp"
	"slices"
	"strings"

	"asbefore/internal/analysis/calls"
	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/escape"
	"asbefore/internal/analysis/imports"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/reflection"
	"asbefore/internal/python/pyast"
)

// This file judges a name of a module or class that is new, is gone, or means something else.

// changedName judges a name that the old version bound.
func (c *comparison) changedName(old, new *outline, name string) {
	c.needsResult()
	isGone, what := new.meanings[name] == "", "means something else"
	if isGone {
		what = "is gone"
	}
	if old.class != nil {
		if !isGone || !c.mayDropMember(old.class, new.class, name) {
			c.edit.names = append(c.edit.names, name, new.class.Node.Binds())
			c.differs("%s.%s %s", new.class.Name, name, what)
		}
		return
	}
	before, after := old.module, new.module
	isOwn := !old.onlyImports(name)
	switch {
	case name == "__all__" && c.onlyListsMore(before, after):
		c.inert = Addition
		return
	case old.importsOnce(name) && new.importsOnce(name) && c.sameGlobal(before, after, name):
		return
	case c.offers(before, name):
		c.differs("%s %s", name, what)
	case escape.Module(before) || isOwn && (reflection.StringNamesModule(before) || c.isNamedAsText(before, name)):
		c.differs("%s %s, and code may look it up by name", name, what)
	case len(imports.OfName(after, name)) > 0:
		c.differs("%s %s, and %s imports it", name, what, imports.OfName(after, name)[0].Module.Path)
	case isOwn && !isGone && !slices.ContainsFunc(before.Uses(name), isLoad):
		c.differs("%s %s, and no code shows what reads it", name, what)
	case c.restOnUsers(before, after, name):
		return
	default:
		c.differs("%s %s", name, what)
	}
	c.edit.names = append(c.edit.names, name)
}

// isLoad reports whether a site needs a name to be bound. So does del.
func isLoad(site project.Site) bool { return site.Node.Ctx() != pyast.Store }

func (l *Ledger) sameGlobal(old, new *project.Module, name string) bool {
	return l.key(old.Global(name)) == l.key(new.Global(name))
}

// restOnUsers makes the edit rest on the proofs of the code that reads a private global. It reports false if those
// proofs would not cover the change.
func (c *comparison) restOnUsers(before, after *project.Module, name string) bool {
	c.edit.names = append(c.edit.names, name)
	if c.isInReadAnnotation(before, after, name) {
		return false
	}
	// A proof sees the change only if the name has another key. It has not where `_cache = []` became `_cache = {}`.
	proofsMissIt := c.sameGlobal(before, after, name)
	for _, m := range []*project.Module{before, after} {
		for _, site := range m.Uses(name) {
			user := calls.OutermostAround(site)
			switch {
			case site.Node.Ctx() == pyast.Store && user == nil && site.Module == m: // the definition itself
			case calls.IsInAnnotation(site) && (user == nil || !calls.IsInBody(site, user)):
				if m == after && site.Module.AnnotationMayFail(site.Node) {
					c.mayFail("the annotation at line %d", site.Node.Line)
				}
			case proofsMissIt && m == after || !isNamedUse(site):
				return false
			case user != nil && calls.IsListed(user.Module, user.Node):
				c.addUser(c.pairOf(user))
			case !c.hasOtherSyntax(site.Module): // it runs on import, in a module whose outlines are not compared
				return false
			}
		}
	}
	return true
}

func (l *Ledger) hasOtherSyntax(m *project.Module) bool {
	other := l.otherModule(m)
	return l.isEdited(m) && (other == nil || other.Err != nil || dump(other.Tree) != dump(m.Tree))
}

// onlyListsMore reports whether __all__ keeps its names, and adds only ones that the module has and that hide nothing.
func (c *comparison) onlyListsMore(before, after *project.Module) bool {
	old, oldIsKnown := before.Listed()
	new, newIsKnown := after.Listed()
	isDropped := func(name string) bool { return !slices.Contains(new, name) }
	if !oldIsKnown || !newIsKnown || len(before.Uses("__all__")) > 1 || slices.ContainsFunc(old, isDropped) {
		return false
	}
	return !slices.ContainsFunc(new, func(name string) bool {
		if slices.Contains(old, name) {
			return false
		}
		variable, isVariable := after.Global(name).(project.Variable)
		mayBeMissing := !slices.Contains(after.Names(), name) || isVariable && !variable.Stable
		return mayBeMissing || c.hidesThroughStar(after, name, map[*project.Module]bool{})
	})
}

// mayDropMember reports whether no code can tell that a class's body no longer binds a name. Either the class now
// inherits the same method, or the member was private and nothing uses it.
func (l *Ledger) mayDropMember(old, new *project.Class, name string) bool {
	was, _ := old.Lookup(name)
	now, _ := new.Lookup(name)
	if _, isMethod := was.(*project.Callable); isMethod && now != nil && l.key(was) == l.key(now) {
		return !l.listsMembers(new)
	}
	_, isUnknown := was.(project.Variable) // it may be a descriptor, whose __set_name__ did something
	if !project.IsPrivate(name) || was == nil || isUnknown {
		return false
	}
	mayBeUsed := mayUseMember(l.new, name) || l.inData(name) || classes.AnyRelative(new, classes.IsBuiltByLibrary) ||
		l.listsMembers(new) || classes.LooksUpMembers(new)
	return !mayBeUsed
}

// addedName judges a name that only the new version binds, other than by a def that is an edit of its own.
func (c *comparison) addedName(old, new *outline, name string) {
	if c.replacesDef(old, name) {
		c.needsResult() // the edit of that def has the obstacle
		return
	}
	binder := new.bindersOf(name)[0].node
	var why string
	if new.class == nil {
		why = cmp.Or(c.globalHides(old.module, new.module, name), c.globalDiscoverable(new.module, name, binder))
	} else {
		var method *project.Callable
		if project.IsDef(binder) {
			method = new.module.Defined(binder).(*project.Callable)
		}
		why = cmp.Or(c.memberHides(new.class, name, method), c.memberDiscoverable(new.class, name, method))
	}
	if why != "" {
		c.edit.names = append(c.edit.names, strings.Split(new.qualify(name), ".")...)
		c.differs("%s is new, and %s", new.qualify(name), why)
	}
	c.recordAddition()
}

// replacesDef reports whether the old version bound a name by a def that is gone.
func (l *Ledger) replacesDef(old *outline, name string) bool {
	scope := old.module.Tree.Scope
	if old.class != nil {
		scope = old.class.Node.Scope
	}
	def := old.module.Callable(old.qualify(name))
	return def != nil && !def.Dead && scope.Has(name) && l.pairOf(def).New == nil
}

// checkMoves judges the variables and classes that have left a module for another.
func (c *comparison) checkMoves(old *project.Module) {
	for _, name := range old.Names() {
		before := project.Variable{Module: old, Name: name}
		if after, hasMoved := c.moved()[before].(project.Variable); hasMoved && c.meaning(before) != c.meaning(after) {
			c.edit.names = append(c.edit.names, name)
			c.differs("%s has moved to %s, and is made in another way", name, after.Module.Path)
		}
	}
	for _, class := range old.Classes() {
		now := c.otherClass(class)
		if now != nil && now.Module.Name != old.Name && reflection.Has(c.new, reflection.ReadsModuleNames) {
			c.edit.names = append(c.edit.names, class.Node.Binds(), "__module__")
			c.differs("%s has moved to %s, and the project reads where things are defined", class.Name, now.Module.Path)
		}
	}
}
