package project

import (
	"slices"
	"strings"

	"asbefore/internal/python/pyast"
)

// Usage is how a revision's code, tests aside, may come by a callable or a class.
type Usage struct {
	// Sites are the names and attributes that may give it. For a constructor they give the class, as type(self) may
	// too.
	Sites []Site
	// Exported means that some __all__ lists it.
	Exported bool
	// Outside means that Python or a library may call it: as a special method, or by way of a base or a decorator.
	Outside bool
	// Hidden means that the project may call it where no site shows that: by a computed name, or in a decorator.
	Hidden bool
}

// Callers returns the expressions that may give the callable, and whether there is no other way to it.
func (c *Callable) Callers() (sites []Site, all bool) {
	u := c.Usage()
	return u.Sites, !u.Exported && !u.Outside && !u.Hidden
}

// Usage parses only the files that have the callable's name or a part of it, and those of its class's family.
func (c *Callable) Usage() Usage {
	if c.Name == ModuleCode {
		return Usage{Outside: true}
	}
	var family []*Class
	if c.Class != nil {
		family = append([]*Class{c.Class}, c.Class.Subclasses()...)
	}
	p := c.Module.Project
	return locked(p, func() Usage {
		return p.usages.Get(c, func() (u Usage) {
			if c.Class == nil {
				u.addVariable(c.Module, c.Node)
			} else {
				u.addMethod(c, family)
			}
			u.addDecorators(c.Module, c.Decorators)
			return u.deduplicated()
		})
	})
}

// Usage gives the places that may call the class itself, or let it escape.
func (c *Class) Usage() Usage {
	p := c.Module.Project
	return locked(p, func() Usage {
		return p.usages.Get(c, func() (u Usage) {
			u.addClass(c)
			return u.deduplicated()
		})
	})
}

// IsConstructor reports whether calling a class runs the callable.
func (c *Callable) IsConstructor() bool {
	return c.Class != nil && slices.Contains([]string{"__init__", "__new__", "__post_init__"}, c.Node.Name())
}

// CountFilesWith returns how many files, tests aside, have a word. It parses none.
func (p *Project) CountFilesWith(word string) int {
	return locked(p, func() int { return len(p.filesWith(word, anywhere)) })
}

func (u Usage) deduplicated() Usage {
	seen := map[Site]bool{}
	u.Sites = slices.Clip(slices.DeleteFunc(u.Sites, func(site Site) bool {
		repeated := seen[site]
		seen[site] = true
		return repeated
	}))
	return u
}

// forwarders are the decorators of other libraries that call a function only with the arguments of a call of it.
var forwarders = pyast.Names("icontract.require icontract.ensure icontract.snapshot")

func (u *Usage) addDecorators(m *Module, decorators []*pyast.Node) {
	for _, decorator := range decorators {
		named := decorator
		if named.Is(pyast.Call) {
			named = named.Func()
		}
		name, root := ExternalName(m.resolve(named)), ExternalName(m.resolve(rootOf(named)))
		switch {
		case m.isWrapper(decorator) || forwarders[name] || forwarders[root+"."+named.Attr()]:
		case name != "" || root != "":
			u.Outside = true
		default:
			u.Hidden = true
		}
	}
}

// addVariable adds the uses of what a def or class statement binds.
func (u *Usage) addVariable(m *Module, stmt *pyast.Node) {
	name := stmt.Binds()
	m.run()
	if stmt.In.Kind == pyast.ClassScope {
		u.addMember(m.class(stmt.In.Node), name, []*Class{m.class(stmt.In.Node)}, pyast.Load)
		return
	}
	if !IsGlobal(stmt.In, name) {
		for _, n := range m.loadsOf(stmt) {
			if n.Ctx() == pyast.Load && n.In.Owner(name) == stmt.In.Owner(name) {
				u.Sites = append(u.Sites, Site{m, n})
			}
		}
		u.Hidden = u.Hidden || stmt.In.Node.Any(func(n *pyast.Node) bool { return exposingBuiltins[n.ID()] })
		return
	}
	u.Outside = u.Outside || IsSpecial(name)
	for _, use := range m.uses(name) {
		switch n := use.Node; {
		case !n.Is(pyast.Name, pyast.Attribute) || IsSpecial(n.LastName()) && n.LastName() != name ||
			n.LastName() == "f_globals":
			u.Hidden = u.Hidden || use.Module.keyOf(n).fits(name)
		case n.Ctx() == pyast.Load:
			u.Sites = append(u.Sites, use)
		}
	}
	u.addStrings(m.Project, name)
	near := append([]*Module{m}, m.passingModule()...)
	u.addLookups(m.Project, name, near, func(user *Module, owner *pyast.Node) bool {
		return owner != nil && user.mayDenote(owner, m.object())
	})
}

var exposingBuiltins = pyast.Names("locals vars eval exec")

func (u *Usage) addMethod(c *Callable, family []*Class) {
	name := c.Node.Binds()
	context := map[Binding]pyast.Context{Setter: pyast.Store, Deleter: pyast.Del}[c.Binding]
	if context == pyast.NoContext {
		context = pyast.Load
	}
	u.addMember(c.Class, name, family, context)
	u.Outside = u.Outside || IsSpecial(name) && !c.IsConstructor()
	for _, class := range family {
		u.addClassMachinery(class, name)
		if found, sure := class.lookup(name); c.IsConstructor() && (!sure || found == Value(c)) {
			u.addClass(class)
		}
	}
}

// addClassMachinery records whether bases, decorators or metaclasses may call a method of a class.
func (u *Usage) addClassMachinery(class *Class, name string) {
	p := class.Module.Project
	u.Outside = u.Outside || class.order == nil
	for _, entry := range append([]Value{class}, class.order...) {
		if own, ours := entry.(*Class); ours {
			u.addDecorators(own.Module, own.Node.Decorators())
			for _, keyword := range own.Node.Keywords() {
				u.Outside = u.Outside || !IsExternal(own.Module.resolve(keyword.Value()), "abc.ABCMeta")
			}
			continue
		}
		base := ExternalName(entry)
		library, _, _ := strings.Cut(base, ".")
		// A standard base cannot know a private name that it does not have, unless it is a hook such as _missing_.
		standard := p.outside(base)
		isOwnName := IsPrivate(name) && !strings.HasSuffix(name, "_")
		unknownToIt := isOwnName && len(standard.bases) > 0 && !slices.Contains(standard.names, name)
		u.Outside = u.Outside || !slices.Contains([]string{"builtins", "typing", "abc"}, library) && !unknownToIt
	}
}

// modulesOf returns the modules of some classes and of tsubclass ancestors.
func modulesOf(classes []*Class) (modules []*Module) {
	for _, class := range classes {
		for _, entry := range append([]Value{class}, class.order...) {
			if own, ours := entry.(*Class); ours && !slices.Contains(modules, own.Module) {
				modules = append(modules, own.Module)
			}
		}
	}
	return modules
}

// addMember adds the attributes that may give what a class's body binds.
func (u *Usage) addMember(class *Class, name string, family []*Class, context pyast.Context) {
	p, near := class.Module.Project, modulesOf(family)
	users := slices.Clone(near)
	if !IsSpecial(name) {
		users = p.Modules(p.filesWith(name, dotted))
		u.addStrings(p, name)
		u.addLookups(p, name, near, func(user *Module, owner *pyast.Node) bool {
			return owner == nil || user.mayHaveMember(owner, class, family)
		})
	} else { // nearly every file has such a name
		users = append(users, p.Modules(p.filesWith(class.Node.Name(), anywhere))...)
	}
	for _, user := range users {
		u.Hidden = u.Hidden || user.Err != nil
		for _, n := range user.attrs[name] {
			used := n.Ctx() == context || context == pyast.Load && user.parents[n].Is(pyast.AugAssign)
			if used && user.mayHaveMember(n.Value(), class, family) {
				u.Sites = append(u.Sites, Site{user, n})
			}
		}
	}
	m := class.Module
	for _, n := range m.names[name] {
		extends := m.parents[n].Is(pyast.Attribute) && IsDef(m.parents[m.parents[n]]) // as in @size.setter
		if n.In == class.Node.Scope && n.Ctx() == pyast.Load && !extends {
			u.Sites = append(u.Sites, Site{m, n})
		}
	}
}

// mayHaveMember reports whether an expression may give an object that has its attributes from a class.
func (m *Module) mayHaveMember(owner *pyast.Node, class *Class, family []*Class) bool {
	m.run()
	if owner.Is(pyast.Call) && IsExternal(m.resolve(owner.Func()), "builtins.super") &&
		len(owner.Args()) == 0 {
		return slices.ContainsFunc(family, func(subclass *Class) bool {
			before := subclass.order[:max(0, slices.Index(subclass.order, Value(class)))]
			return subclass.order == nil || slices.ContainsFunc(before, func(entry Value) bool {
				own, ours := entry.(*Class)
				return ours && own.Module == m && m.isWithin(owner, own.Node)
			})
		})
	}
	switch v := m.resolve(owner).(type) {
	case *Class:
		return slices.Contains(family, v) || v.Kind == OpaqueClass
	case External, Const, Table, Tuple:
		return false
	}
	isBuiltin := owner.Is(pyast.Constant, pyast.JoinedStr, pyast.List, pyast.Dict, pyast.Set, pyast.Tuple)
	return !isBuiltin && m.mayBeInstance(owner, family)
}

func (s *syntax) isWithin(n, outer *pyast.Node) bool {
	for n != nil && n != outer {
		n = s.parents[n]
	}
	return n != nil
}

// addClass adds the places that call a class or keep it, be it by name or as cls or type(self).
func (u *Usage) addClass(class *Class) {
	var named Usage
	named.addVariable(class.Module, class.Node)
	for _, m := range modulesOf([]*Class{class}) {
		for _, stmt := range m.scopes {
			if !stmt.Is(pyast.ClassDef) || !class.inherits(m, stmt) && stmt != class.Node {
				continue
			}
			stmt.Walk(func(n *pyast.Node) bool {
				if n.Is(pyast.Name, pyast.Attribute, pyast.Call) && n.Ctx() != pyast.Store && givesOwnClass(n) {
					named.Sites = append(named.Sites, Site{m, n})
				}
				return true
			})
		}
	}
	for _, site := range named.Sites {
		m, n := site.Module, site.Node
		if m.parents[n].Func() == n || m.parents[n].Attr() == "_make" ||
			m.isStored(n) && !m.inAnnotation(n) {
			u.Sites = append(u.Sites, site)
		}
	}
	u.Exported, u.Outside = u.Exported || named.Exported, u.Outside || named.Outside
	u.Hidden = u.Hidden || named.Hidden
}

// givesOwnClass recognises cls, type(self) and self.__class__.
func givesOwnClass(n *pyast.Node) bool {
	switch {
	case n.Is(pyast.Name):
		return n.In != nil && IsReceiver(n) && GivesClass(n)
	case n.Is(pyast.Call):
		return GivesClass(n) && IsReceiver(n.FirstArg())
	}
	return GivesClass(n) && IsReceiver(n.Value())
}

func (s *syntax) inAnnotation(n *pyast.Node) bool {
	for ; s.parents[n] != nil; n = s.parents[n] {
		if s.parents[n].Annotation() == n || s.parents[n].Returns() == n {
			return true
		}
	}
	return false
}
