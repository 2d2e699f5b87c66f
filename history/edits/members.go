package edits

import (
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// This file says whether code that was there before can notice a member that a class has gained or lost.

// memberHides says how a new member may take the place of something, or be used by old code, or returns "".
// Method is nil unless it is a def.
func (l *Ledger) memberHides(class *project.Class, name string, method *project.Callable) string {
	old := l.otherClass(class)
	isDescriptor := method == nil || method.Binding >= project.Getter || len(method.Decorators) > 0
	switch {
	case project.IsSpecial(name):
		return "Python uses a member of that name"
	case slices.ContainsFunc(family(class), hasOutsideBuilder):
		return "a library that builds the class may use it"
	case l.hidesMember(class, name) || isDescriptor && storesByName(old) || readsInBody(old, name):
		return "it may hide something that the class had"
	case l.probesFor(old, name):
		return "the old version uses an attribute of that name"
	case method != nil && slices.ContainsFunc(method.Node.Decorators(), isAbstract):
		return "it is abstract"
	}
	return ""
}

func isAbstract(decorator *pyast.Node) bool {
	return strings.HasPrefix(decorator.LastName(), "abstract")
}

// storesByName reports whether a class's family may give its instances attributes whose names are computed.
func storesByName(class *project.Class) bool {
	return slices.ContainsFunc(family(class), func(relative *project.Class) bool {
		return relative.Node.Any(func(n *pyast.Node) bool { return storesAttributes[n.LastName()] })
	})
}

var storesAttributes = pyast.Names("setattr __setattr__ __dict__ vars __slots__")

// readsInBody reports whether a class's own statements read a name, which a member would then hide.
func readsInBody(class *project.Class, name string) bool {
	return class.Node.Any(func(n *pyast.Node) bool { return n.ID() == name && n.In == class.Node.Scope })
}

// builtinProbes are the ordinary names that the language and its builtins look for on an object.
var builtinProbes = pyast.Names("keys write flush readline fileno close send throw")

// memberNoticed says how code may tell whether a class has a member, without naming it as an attribute, or returns "".
func (l *Ledger) memberNoticed(class *project.Class, name string, method *project.Callable) string {
	p, public := class.Module.Project, !project.IsPrivate(name)
	switch {
	case l.old.HasString(name) || !public && l.dataSpells(name):
		return "a string or a file in the project spells its name"
	case l.listsMembers(class) || method == nil && l.looksUpMembers(class) || method != nil && method.Usage().Hidden:
		return "the project lists the members of its class, or looks them up by name"
	case method == nil && hasFields(class) || class.Node.In.Kind == pyast.ClassScope || public && l.escapes(class):
		return "code that is given its class may use it"
	case inProtocol(p, name):
		return "a protocol has a member of that name"
	case (public || hasInstances(class)) && l.hasTrait(p, listsNames), public && l.hasTrait(p, looksUpNames),
		public && (l.hasTrait(p, handsObjectsOut) || builtinProbes[name]) && hasInstances(class):
		return "code that is given an instance may look for it"
	}
	return ""
}

// hasInstances reports whether the project makes an instance of a class's family, or passes one on as self.
func hasInstances(class *project.Class) bool {
	return slices.ContainsFunc(family(class), func(relative *project.Class) bool {
		return len(relative.Usage().Sites) > 0 || relative.Node.Any(func(n *pyast.Node) bool {
			return n.Is(pyast.Name) && n.In != nil && project.IsReceiver(n) && !relative.Module.Parent(n).Is(pyast.Attribute, pyast.Return, pyast.Compare)
		})
	})
}

// inProtocol reports whether a protocol of the project, which isinstance may test, declares a name.
func inProtocol(p *project.Project, name string) bool {
	return slices.ContainsFunc(p.Mentioning("runtime_checkable"), func(m *project.Module) bool {
		return slices.ContainsFunc(m.Classes(), func(class *project.Class) bool { return isProtocol(class) && class.Node.Scope.Has(name) })
	})
}

func isProtocol(class *project.Class) bool {
	return slices.ContainsFunc(class.Node.Bases(), func(base *pyast.Node) bool {
		return base.Any(func(n *pyast.Node) bool { return n.LastName() == "Protocol" })
	})
}

// hasOutsideBuilder reports whether a base, a metaclass or a decorator may do more with a class than Python does.
func hasOutsideBuilder(class *project.Class) bool {
	return class.Kind == project.OpaqueClass || slices.ContainsFunc(class.Bases, func(base project.Value) bool {
		name := project.ExternalName(base)
		return name == "typing.Protocol" || name != "" && !slices.Contains([]string{"builtins", "typing", "abc", "enum"}, topName(name))
	})
}

// family returns the classes whose members an instance of a class may have: its subclasses, and the ancestors of all.
func family(class *project.Class) []*project.Class {
	all := append([]*project.Class{class}, class.Subclasses()...)
	for i := 0; i < len(all); i++ {
		for _, base := range all[i].Bases {
			if parent, ok := base.(*project.Class); ok && !slices.Contains(all, parent) {
				all = append(all, parent)
			}
		}
	}
	return all
}

// hidesMember reports whether a class or a subclass found something else under a name, in the old version.
func (l *Ledger) hidesMember(class *project.Class, name string) bool {
	return slices.ContainsFunc(append([]*project.Class{class}, class.Subclasses()...), func(heir *project.Class) bool {
		old := l.otherClass(heir)
		if old == nil {
			return false
		}
		was, certain := old.Lookup(name)
		now, _ := heir.Lookup(name)
		catchAll, _ := old.Lookup("__getattr__")
		always, _ := old.Lookup("__getattribute__")
		declares := func(relative *project.Class) bool { return relative.Node.Scope.Has(name) && hasFields(relative) }
		return !certain || slices.ContainsFunc(family(old), declares) || was != nil && l.key(was) != l.key(now) || catchAll != nil || always != nil || old.InheritsFromOutside(name)
	})
}

// probesFor reports whether old code stores an attribute of a name, reads it on self, or may catch its absence.
func (l *Ledger) probesFor(class *project.Class, name string) bool {
	relatives := family(class)
	for _, m := range class.Module.Project.Mentioning(name) {
		for _, n := range m.Attributes(name) {
			onSelf := project.IsReceiver(n.Value())
			if onSelf && slices.ContainsFunc(relatives, func(c *project.Class) bool { return c.Module == m && isWithin(m, n, c.Node) }) ||
				!onSelf && (n.Ctx() != pyast.Load || mayCatchAbsence(m, n)) {
				return true
			}
		}
		if m.Err != nil || m.Tree.Any(func(n *pyast.Node) bool { return slices.Contains(n.KwdAttrs(), name) }) {
			return true
		}
	}
	return false
}

func isWithin(m *project.Module, n, outer *pyast.Node) bool {
	for n != nil && n != outer {
		n = m.Parent(n)
	}
	return n != nil
}

// mayCatchAbsence reports whether a handler or a context around a node may take an AttributeError.
func mayCatchAbsence(m *project.Module, n *pyast.Node) bool {
	for ; n != nil; n = m.Parent(n) {
		catches := func(handler *pyast.Node) bool {
			caught := project.ExternalName(m.Resolve(handler.Type()))
			return !strings.HasPrefix(caught, "builtins.") || !strings.HasSuffix(caught, "Error") || caught == "builtins.AttributeError"
		}
		suppresses := func(item *pyast.Node) bool {
			return item.Any(func(n *pyast.Node) bool { return n.LastName() == "suppress" })
		}
		if slices.ContainsFunc(n.Handlers(), catches) || slices.ContainsFunc(n.Items(), suppresses) {
			return true
		}
	}
	return false
}

func (l *Ledger) mentionsAttribute(p *project.Project, name string) bool {
	return p.HasString(name) || slices.ContainsFunc(p.Mentioning(name), func(m *project.Module) bool {
		return m.Err != nil || len(m.Attributes(name)) > 0 || usesName(m, name)
	})
}
