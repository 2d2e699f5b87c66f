package edits

import (
	"cmp"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// This file judges a name of a module or class that is new, is gone, or means something else.

// changedName judges a name that the old version bound.
func (c *comparison) changedName(old, new *outline, name string) {
	gone, what := new.meanings[name] == "", "means something else"
	if gone {
		what = "is gone"
	}
	if c.inert = ""; old.class != nil {
		c.changedMember(old.class, new.class, name, gone, what)
		return
	}
	before, after := old.module, new.module
	switch {
	case name == "__all__" && c.onlyListsMore(before, after):
		c.inert = Addition
		return
	case starred(old, name) && starred(new, name) && c.key(before.Global(name)) == c.key(after.Global(name)):
		return
	case c.offers(before, name):
		c.differs("%s %s", name, what)
	case c.escapes(before) || !isImport(old, name) && (c.isQuoted(before) || c.isNamedAsText(before, name)):
		c.differs("%s %s, and code may look it up by name", name, what)
	case len(c.importsOf(after, name)) > 0:
		c.differs("%s %s, and %s imports it", name, what, c.importsOf(after, name)[0].Module.Path)
	case !gone && !slices.ContainsFunc(before.Uses(name), isRead) && !isImport(old, name):
		c.differs("%s %s, and no code shows what reads it", name, what)
	case c.settleByUsers(before, after, name):
		return
	default:
		c.differs("%s %s", name, what)
	}
	c.edit.names = append(c.edit.names, name)
}

func isRead(site project.Site) bool { return site.Node.Ctx() != pyast.Store }

func bindersOf(o *outline, name string) []step {
	return slices.DeleteFunc(slices.Clone(o.steps), func(s step) bool { return !slices.Contains(s.binds, name) })
}

func isImport(o *outline, name string) bool {
	return !slices.ContainsFunc(bindersOf(o, name), func(s step) bool { return !s.node.Is(pyast.Alias) })
}

func starred(o *outline, name string) bool {
	binders := bindersOf(o, name)
	return name != "*" && len(binders) == 1 && binders[0].node.Is(pyast.ImportFrom, pyast.Alias)
}

// settleByUsers makes the edit rest on the code that reads a private global, and reports false if that cannot do.
func (c *comparison) settleByUsers(before, after *project.Module, name string) bool {
	c.edit.names = append(c.edit.names, name)
	if c.describesWith(before, after, name) {
		return false
	}
	// A proof sees the change only if the name has another key.
	hidden := c.key(before.Global(name)) == c.key(after.Global(name))
	for _, m := range []*project.Module{before, after} {
		for _, site := range m.Uses(name) {
			user := enclosing(site)
			switch {
			case site.Node.Ctx() == pyast.Store && user == nil && site.Module == m:
			case inAnnotation(site) && (user == nil || !isInBody(site, user)):
				if m == after && site.Module.AnnotationMayFail(site.Node) {
					c.mayFail("the annotation at line %d", site.Node.Line)
				}
			case hidden && m == after || !site.Node.Is(pyast.Name, pyast.Attribute):
				return false
			case user != nil && isListed(user.Module, user.Node):
				c.use(c.pairOf(user))
			case !c.hasOtherSyntax(site.Module): // otherwise its own outline shows the change
				return false
			}
		}
	}
	return true
}

func (l *Ledger) hasOtherSyntax(m *project.Module) bool {
	other := l.otherModule(m)
	return l.isEdited(m) && (other == nil || other.Err != nil || spelling(other.Tree) != spelling(m.Tree))
}

func inAnnotation(site project.Site) bool {
	for n := site.Node; site.Module.Parent(n) != nil; n = site.Module.Parent(n) {
		if parent := site.Module.Parent(n); parent.Annotation() == n || parent.Returns() == n {
			return true
		}
	}
	return false
}

// Offers reports whether a module's users may rely on one of its globals. They may not on a private name, nor on one
// that the module imports for its own use.
func (l *Ledger) Offers(m *project.Module, name string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.offers(m, name)
}

// Promises is Offers, less the imports that may be leftovers as well as re-exports. Only these give a witness.
func (l *Ledger) Promises(m *project.Module, name string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	aliases := importsBinding(m, name)
	surface := l.surfaces[l.side(m)]
	if c := m.Callable(name); c != nil && l.pairOf(c).New == nil && l.otherModule(m) != nil {
		return false // that is an edit of its own
	}
	return l.offers(m, name) && (len(aliases) == 0 || surface.Offers(m, name) || len(l.importsOf(m, name)) > 0)
}

func (l *Ledger) offers(m *project.Module, name string) bool {
	surface := l.surfaces[l.side(m)]
	if isPrivateModule(m) {
		return name == "*" || project.IsSpecial(name) && name != "__all__" || surface.Exposes(m, name)
	}
	if surface.Lists(m, name) || project.IsPrivate(name) {
		return surface.Lists(m, name)
	}
	aliases := importsBinding(m, name)
	if len(aliases) == 0 || surface.Offers(m, name) {
		return true
	}
	// An import that the module does not use is there for others, if it is the project's own or is marked, or if the
	// module only gathers names.
	stmt := m.Parent(aliases[0])
	ours := slices.ContainsFunc(m.Loads(stmt, aliases[0]), func(v project.Value) bool { return project.ExternalName(v) == "" })
	marked := strings.Contains(strings.Join(m.Lines(stmt.Line, stmt.EndLine), ""), "noqa")
	gathers := len(m.Callables()) == 1 || m.IsPackage() && !isStandard(m, aliases[0])
	return stmt.ModuleName() != "__future__" && (marked || stmt.Is(pyast.ImportFrom) && (ours || gathers)) && !usesName(m, name)
}

// importsBinding returns the imports that bind a global, unless something else binds it too.
func importsBinding(m *project.Module, name string) (aliases []*pyast.Node) {
	for _, stmt := range m.Statements() {
		if slices.Contains(stmt.Binds, name) && !stmt.Node.Is(pyast.Import, pyast.ImportFrom) {
			return nil
		}
	}
	return slices.DeleteFunc(slices.Clone(m.ImportsOf(name)), func(alias *pyast.Node) bool { return !project.IsGlobal(alias.In, name) })
}

func usesName(m *project.Module, name string) bool {
	return m.Tree.Any(func(n *pyast.Node) bool {
		return n.ID() == name || n.Is(pyast.Constant) && inAnnotation(project.Site{Module: m, Node: n}) && spellsWord(n, name)
	})
}

// onlyListsMore reports whether __all__ keeps its names, and adds only ones that the module has and that hide nothing.
func (c *comparison) onlyListsMore(before, after *project.Module) bool {
	old, known := before.Listed()
	new, alsoKnown := after.Listed()
	if !known || !alsoKnown || len(before.Uses("__all__")) > 1 || slices.ContainsFunc(old, func(name string) bool { return !slices.Contains(new, name) }) {
		return false
	}
	return !slices.ContainsFunc(new, func(name string) bool {
		variable, uncertain := after.Global(name).(project.Variable)
		missing := !slices.Contains(after.Names(), name) || uncertain && !variable.Stable
		return !slices.Contains(old, name) && (missing || c.hidesThroughStar(after, name, map[*project.Module]bool{}))
	})
}

// changedMember judges a name that the old version of a class bound.
func (c *comparison) changedMember(old, new *project.Class, name string, gone bool, what string) {
	if gone {
		was, _ := old.Lookup(name)
		now, _ := new.Lookup(name)
		_, isMethod := was.(*project.Callable)
		inherited := isMethod && now != nil && c.key(was) == c.key(now)
		unused := project.IsPrivate(name) && !c.mentionsAttribute(c.new, name) && !slices.ContainsFunc(family(new), hasOutsideBuilder) &&
			!c.dataSpells(name) && !c.listsMembers(new) && !c.looksUpMembers(new) && (isMethod || certainMember(was))
		if inherited && !c.listsMembers(new) || unused {
			return
		}
	}
	c.edit.names = append(c.edit.names, name, new.Node.Binds())
	c.differs("%s.%s %s", new.Name, name, what)
}

// certainMember reports whether a member is known to be no descriptor, whose __set_name__ may have done something.
func certainMember(v project.Value) bool {
	_, unknown := v.(project.Variable)
	return v != nil && !unknown
}

// addedName judges a name that only the new version binds, other than by a def that is an edit of its own.
func (c *comparison) addedName(old, new *outline, name string) {
	scope := old.module.Tree.Scope
	if old.class != nil {
		scope = old.class.Node.Scope
	}
	binder := bindersOf(new, name)[0].node
	if def := old.module.Callable(old.qualify(name)); def != nil && !def.Dead && scope.Has(name) && c.pairOf(def).New == nil {
		c.inert = "" // that def's edit is open
		return
	}
	var why string
	if new.class == nil {
		why = cmp.Or(c.globalHides(old.module, new.module, name), c.globalNoticed(new.module, name, binder))
	} else {
		var method *project.Callable
		if project.IsDef(binder) {
			method = new.module.Defined(binder).(*project.Callable)
		}
		why = cmp.Or(c.memberHides(new.class, name, method), c.memberNoticed(new.class, name, method))
	}
	if why != "" {
		c.edit.names = append(c.edit.names, strings.Split(new.qualify(name), ".")...)
		c.differs("%s is new, and %s", new.qualify(name), why)
	}
	c.harmless(Addition)
}

// checkMovedVariables compares how each variable that left a module was made, with how it is made now.
func (c *comparison) checkMovedVariables(old *project.Module) {
	for _, name := range old.Names() {
		before := project.Variable{Module: old, Name: name}
		if after, moved := c.moved()[before].(project.Variable); moved && c.meaning(before) != c.meaning(after) {
			c.edit.names = append(c.edit.names, name)
			c.differs("%s has moved to %s, and is made in another way", name, after.Module.Path)
		}
	}
	for _, class := range old.Classes() {
		if now := c.otherClass(class); now != nil && now.Module.Name != old.Name && c.hasTrait(c.new, readsPlaces) {
			c.edit.names = append(c.edit.names, class.Node.Binds(), "__module__")
			c.differs("%s has moved to %s, and the project reads where things are defined", class.Name, now.Module.Path)
		}
	}
}
