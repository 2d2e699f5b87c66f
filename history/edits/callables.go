package edits

import (
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
	"asbefore/internal/result"
)

// callableEdits returns the edits of the functions and methods in two versions of a module, of which one may be nil.
// A nested function belongs to the one around it. What came or went with its class or its module belongs to the module.
func (l *Ledger) callableEdits(old, new *project.Module) (all []*Edit) {
	for _, c := range outermost(new) {
		switch pair := l.pairOf(c); {
		case pair.Old != nil:
			all = append(all, l.pairedEdit(pair))
		case l.hasOwnerInBoth(c):
			all = append(all, l.addedEdit(c))
		}
	}
	for _, c := range outermost(old) {
		if l.pairOf(c).New == nil && l.hasOwnerInBoth(c) {
			all = append(all, l.removedEdit(c))
		}
	}
	all = slices.DeleteFunc(all, func(e *Edit) bool { return e == nil })
	for _, e := range all {
		e.Fingerprints = Fingerprints(e.Pair)
	}
	return all
}

// outermost returns a module's functions and methods, without those in other functions.
func outermost(m *project.Module) []*project.Callable {
	if m == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(m.Callables()), func(c *project.Callable) bool {
		return c.Parent != nil || c.Name == project.ModuleCode
	})
}

func (l *Ledger) hasOwnerInBoth(c *project.Callable) bool {
	if c.Class != nil {
		return l.otherClass(c.Class) != nil
	}
	return l.otherModule(c.Module) != nil
}

// otherClass returns a class's counterpart, or nil.
func (l *Ledger) otherClass(class *project.Class) *project.Class {
	other, _ := l.both(class)[1-l.side(class.Module)].(*project.Class)
	return other
}

// newEdit returns the edit of a pair, in the place and under the name of one callable.
func (l *Ledger) newEdit(c *project.Callable, pair *Pair) *Edit {
	modules := [2]*project.Module{}
	modules[l.side(c.Module)], modules[1-l.side(c.Module)] = c.Module, l.otherModule(c.Module)
	return &Edit{Path: c.Module.Path, Name: c.Name, Pair: pair, Old: modules[0], New: modules[1]}
}

// pairedEdit returns nil if the callable is as it was.
func (l *Ledger) pairedEdit(pair *Pair) *Edit {
	e, old, new := l.newEdit(pair.New, pair), pair.Old.Node, pair.New.Node
	if marksOf(pair.Old) != marksOf(pair.New) {
		e.obstruct(result.CodeSignature, "its decorators changed")
	}
	switch {
	case len(e.Obstacles) > 0:
	case l.namesake(pair.Old) != project.Value(pair.New):
		if l.checkOwnClass(e); l.isNamedAsText(pair.Old.Module, old.Binds()) && pair.Old.Private() {
			e.obstruct(result.CodeGone, "a string or a file in the project spells its old name")
		}
	case pair.Old.Module.Path != e.Path && !l.sameCode(pair):
	case Source(pair.Old).Text == Source(pair.New).Text:
		return nil
	case spelling(old) == spelling(new):
		e.Inert = Layout
	case spell(old, withoutDescriptions(old)) == spell(new, withoutDescriptions(new)):
		e.Inert = Descriptions // if something may read them, that is the module's edit
		if l.descriptionsRead(pair) != "" {
			return nil
		}
	}
	return e
}

// marksOf lists the decorators that change nothing of a call, which is all that a proof sees, yet are acted on.
func marksOf(c *project.Callable) (marks string) {
	for _, decorator := range c.Node.Decorators() {
		if v := c.Module.Resolve(decorator); project.IsExternal(v, "abc.abstractmethod", "typing.no_type_check") {
			marks += project.ExternalName(v)
		}
	}
	return marks
}

// Source returns the lines of a def, with its decorators, and the number of the first.
func Source(c *project.Callable) (text result.Source) {
	text.Line = c.Node.Line
	if decorator := c.Node.FirstDecorator(); decorator != nil {
		text.Line = decorator.Line
	}
	text.Text = strings.Join(c.Module.Lines(text.Line, c.Node.EndLine), "\n") + "\n"
	return text
}

// addedEdit returns nil where the def takes over a name that the module bound otherwise, or registers itself.
func (l *Ledger) addedEdit(c *project.Callable) *Edit {
	e := l.newEdit(c, l.pairOf(c))
	if c.Class != nil {
		if hidden := l.inheritedInPlaceOf(c); hidden != nil {
			e.Pair = &Pair{Old: hidden, New: c}
			l.checkOverride(e, c)
			return e
		}
	} else if !c.Dead && slices.Contains(e.Old.Names(), c.Node.Binds()) {
		return nil
	}
	if !c.Dead && c.Class == nil && !c.Module.OnlyDefines(c.Node) {
		return nil
	}
	why := ""
	switch name := c.Node.Binds(); {
	case c.Dead:
	case c.Class == nil:
		why = l.globalHides(e.Old, c.Module, name)
		e.doubt = l.globalNoticed(c.Module, name, c.Node)
	default:
		why = l.memberHides(c.Class, name, c)
		if why == "" {
			e.doubt = l.memberNoticed(c.Class, name, c)
		}
	}
	if why != "" {
		e.doubt = ""
		e.obstruct(result.CodeAdded, "it is new, and %s", why)
	} else {
		e.Inert = Addition
	}
	return e
}

func (l *Ledger) removedEdit(c *project.Callable) *Edit {
	e := l.newEdit(c, l.pairOf(c))
	if c.Dead {
		return nil
	}
	if c.Class != nil {
		if uncovered := l.inheritedInPlaceOf(c); uncovered != nil {
			e.Pair = &Pair{Old: c, New: uncovered}
			l.checkOverride(e, c)
			return e
		}
	}
	if c.Class == nil && slices.Contains(e.New.Names(), c.Node.Binds()) {
		e.obstruct(result.CodeGone, "its def is gone, and the name now means something else")
	} else {
		e.obstruct(result.CodeGone, "it is gone from the new version")
	}
	return e
}

// overrides reports whether an edit pairs a method that only one version has with the one that the other inherits.
func overrides(e *Edit) bool {
	old, new := e.Pair.Old, e.Pair.New
	return old != nil && new != nil && old.Class != nil && new.Class != nil && old.Class.Name != new.Class.Name &&
		old.Node.Binds() == new.Node.Binds()
}

// inheritedInPlaceOf returns the method that the other version of a class inherits under a method's name, or nil.
func (l *Ledger) inheritedInPlaceOf(c *project.Callable) *project.Callable {
	other := l.otherClass(c.Class)
	found, _ := other.Lookup(c.Node.Binds())
	if inherited, ok := found.(*project.Callable); ok && inherited.Class != other && inherited.Binding == c.Binding {
		return inherited
	}
	return nil
}

// checkOverride notes what keeps an override from being proved against the method that it hides.
func (l *Ledger) checkOverride(e *Edit, override *project.Callable) {
	l.checkOwnClass(e)
	mixes := func(class *project.Class) bool { return len(class.Bases) > 1 }
	hasOwnDefault := func(p pyast.Param) bool { return p.Default != nil && certainValue(override.Module, p.Default) == nil }
	switch code := result.CodeAdded; {
	case override.Binding >= project.Getter:
		e.obstruct(code, "a property hides the setter and the deleter of the one that it overrides")
	case override.Node.Binds() == "__eq__":
		e.obstruct(code, "a class that defines __eq__ does not inherit __hash__")
	case marksOf(e.Pair.Old) != marksOf(e.Pair.New):
		e.obstruct(code, "only one of the two methods is abstract")
	case slices.ContainsFunc(override.Node.Params(), hasOwnDefault):
		e.obstruct(code, "each of the two methods has a default object of its own")
	case slices.ContainsFunc(override.Usage().Sites, isHandedOn) && override.Binding == project.Method:
		e.obstruct(code, "the project takes the method as a value, and so may tell the two apart")
	case slices.ContainsFunc(override.Class.Subclasses(), mixes):
		e.obstruct(code, "in a subclass with several bases it may hide another method")
	case l.listsMembers(override.Class):
		e.obstruct(code, "the project lists the members of its class")
	}
}

// checkOwnClass refuses a method that is now in another class, if it names the class that it is in.
func (l *Ledger) checkOwnClass(e *Edit) {
	namesClass := func(n *pyast.Node) bool { return n.ID() == "super" || n.ID() == "__class__" }
	old, new := e.Pair.Old, e.Pair.New
	if old.Class != nil && l.otherClass(old.Class) != new.Class && (old.Node.Any(namesClass) || new.Node.Any(namesClass)) {
		e.obstruct(result.CodeAdded, "the two versions are in different classes, so super() does not mean the same")
	}
}

// Callers returns the callables that use a private helper, in either version. It reports false if the helper is not
// private, or if it may be reached in any other way.
func (l *Ledger) Callers(e *Edit) (callers []*Pair, all bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if e.Pair == nil || e.Pair.Old == nil || overrides(e) {
		return nil, false
	}
	all = true
	for _, c := range []*project.Callable{e.Pair.Old, e.Pair.New} {
		if c == nil {
			continue
		}
		sites, complete := c.Callers()
		all = all && complete && l.isHelper(c)
		for _, site := range sites {
			caller := enclosing(site)
			if caller == nil || !isInBody(site, caller) || isDisguised(site, c) {
				all = false
			} else if pair := l.pairOf(caller); pair != e.Pair && !slices.Contains(callers, pair) {
				callers = append(callers, pair)
			}
		}
	}
	return callers, all && !l.stillNamed(e.Pair)
}

// isDisguised reports whether a site may give a function by way of a variable, as after an import that is lazy or in a
// branch. A proof of the code there takes the call for an unknown one, which is alike in both versions.
func isDisguised(site project.Site, c *project.Callable) bool {
	m, n := site.Module, site.Node
	switch v := m.Resolve(n); {
	case c.Class != nil || c.Parent != nil || v == project.Value(c):
		return false
	case n.Is(pyast.Attribute): // a proof does note the attributes that it reads
		return n.Attr() != c.Node.Binds()
	case v != nil:
		return true
	}
	return slices.ContainsFunc(m.ImportsOf(n.ID()), func(alias *pyast.Node) bool {
		imported, _ := m.Imported(m.Parent(alias), alias)
		return imported != project.Value(c)
	})
}

// isHelper reports whether only the project may call something. A method with a public name is never one, since
// instances of a private class reach users all the same.
func (l *Ledger) isHelper(c *project.Callable) bool {
	name := c.Node.Binds()
	if !c.Private() || l.isNamedAsText(c.Module, name) {
		return false
	}
	if c.Class != nil {
		overridden := slices.ContainsFunc(family(c.Class), func(class *project.Class) bool {
			return class != c.Class && class.Node.Scope.Has(name)
		})
		return project.IsPrivate(name) && !overridden && !l.surfaces[l.side(c.Module)].Public(c)
	}
	return !project.IsSpecial(name) && !l.escapes(c.Module) && !l.surfaces[l.side(c.Module)].Public(c)
}

// stillNamed reports whether the new version names a helper that is gone.
func (l *Ledger) stillNamed(pair *Pair) bool {
	if pair.New != nil {
		return false
	}
	name := pair.Old.Node.Binds()
	if pair.Old.Class != nil {
		return l.mentionsAttribute(l.new, name)
	}
	m := l.otherModule(pair.Old.Module)
	return m.Tree.Scope.Has(name) || len(m.Uses(name)) > 0 || len(l.importsOf(m, name)) > 0
}

// enclosing returns the outermost def around a site, or nil.
func enclosing(site project.Site) (outer *project.Callable) {
	for n := site.Node; n != nil; n = site.Module.Parent(n) {
		if project.IsDef(n) {
			outer = site.Module.Defined(n).(*project.Callable)
		}
	}
	return outer
}

// isInBody reports whether a site is in the body of a def that can have a result, and not in its signature.
func isInBody(site project.Site, c *project.Callable) bool {
	n := site.Node
	for site.Module.Parent(n) != c.Node {
		n = site.Module.Parent(n)
	}
	return slices.Contains(c.Node.Body(), n) && isListed(c.Module, c.Node)
}
