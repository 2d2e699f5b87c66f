package classes

import (
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/reflection"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// This file says how code may find out whether a class has a member.

// Relatives returns the classes whose members an instance of a class may have: its family, and the ancestors of all.
func Relatives(class *project.Class) []*project.Class {
	all := Family(class)
	for i := 0; i < len(all); i++ {
		for _, base := range all[i].Bases {
			if parent, ok := base.(*project.Class); ok && !slices.Contains(all, parent) {
				all = append(all, parent)
			}
		}
	}
	return all
}

// AnyRelative reports whether a test holds for one of Relatives.
func AnyRelative(class *project.Class, test func(*project.Class) bool) bool {
	return slices.ContainsFunc(Relatives(class), test)
}

// MayHaveFields reports whether the order and the annotations of a class's variables may decide what it does.
func MayHaveFields(class *project.Class) bool { return class.Kind != project.PlainClass }

var languageModules = pyast.Names("builtins typing abc enum")

// IsBuiltByLibrary reports whether a base, a metaclass or a decorator may do more with a class than Python does.
func IsBuiltByLibrary(class *project.Class) bool {
	return class.Kind == project.OpaqueClass || slices.ContainsFunc(class.Bases, func(base project.Value) bool {
		name := project.ExternalName(base)
		return name == "typing.Protocol" || name != "" && !languageModules[syntax.FirstPart(name)]
	})
}

// IsProtocol reports whether a class names Protocol among its bases.
func IsProtocol(class *project.Class) bool {
	return slices.ContainsFunc(class.Node.Bases(), func(base *pyast.Node) bool {
		return base.Any(func(n *pyast.Node) bool { return n.LastName() == "Protocol" })
	})
}

// IsProtocolMember reports whether a protocol of the project, which isinstance may test, declares a name.
func IsProtocolMember(p *project.Project, name string) bool {
	declares := func(class *project.Class) bool { return IsProtocol(class) && class.Node.Scope.Has(name) }
	return slices.ContainsFunc(p.Mentioning("runtime_checkable"), func(m *project.Module) bool {
		return slices.ContainsFunc(m.Classes(), declares)
	})
}

var storesAttributes = pyast.Names("setattr __setattr__ __dict__ vars __slots__")

// StoresByName reports whether a class's relatives may give its instances attributes whose names are computed.
func StoresByName(class *project.Class) bool {
	return AnyRelative(class, func(c *project.Class) bool { return syntax.HasLastName(c.Node, storesAttributes) })
}

// LooksUpMembers reports whether the modules of a class's relatives read attributes by computed names.
func LooksUpMembers(class *project.Class) bool {
	return AnyRelative(class, func(c *project.Class) bool { return reflection.LooksUpNamesIn(c.Module) })
}

type listsMembersKey struct{ class *project.Class }

// ListsMembers reports whether the code of a class's relatives may go through the members of a class.
func ListsMembers(class *project.Class) bool {
	return AnyRelative(class, func(c *project.Class) bool {
		return project.Memo(c.Module.Project, listsMembersKey{c}, func() bool { return c.Node.Any(listsClassMembers) })
	})
}

// listsClassMembers leaves out self.__dict__ and vars(self), which have only what the instance itself stores.
func listsClassMembers(n *pyast.Node) bool {
	switch {
	case n.Attr() == "__dict__":
		return !project.IsReceiver(n.Value()) || project.GivesClass(n.Value())
	case n.Func().LastName() == "vars":
		return n.FirstArg() != nil && project.GivesClass(n.FirstArg())
	}
	return n.ID() == "dir" || strings.HasPrefix(n.LastName(), "getmembers")
}

// HasInstances reports whether the project may make an instance of one of a class's relatives, or passes self on.
func HasInstances(class *project.Class) bool {
	return AnyRelative(class, func(c *project.Class) bool {
		passesSelf := func(n *pyast.Node) bool {
			isSelf := n.Is(pyast.Name) && n.In != nil && project.IsReceiver(n)
			return isSelf && !c.Module.Parent(n).Is(pyast.Attribute, pyast.Return, pyast.Compare)
		}
		return len(c.Usage().Sites) > 0 || c.Node.Any(passesSelf)
	})
}

// IsProbedFor reports whether code that works while a class lacks a member may act otherwise once it has it. Such code
// stores an attribute of that name, reads it on self, matches it in a pattern, or may catch its absence.
func IsProbedFor(class *project.Class, name string) bool {
	relatives := Relatives(class)
	return slices.ContainsFunc(class.Module.Project.Mentioning(name), func(m *project.Module) bool {
		probes := func(attribute *pyast.Node) bool {
			if !project.IsReceiver(attribute.Value()) {
				return attribute.Ctx() != pyast.Load || mayCatchAttributeError(m, attribute)
			}
			return slices.ContainsFunc(relatives, func(c *project.Class) bool {
				return c.Module == m && syntax.IsInside(attribute.Value().In, c.Node.Scope)
			})
		}
		matches := func(n *pyast.Node) bool { return slices.Contains(n.KwdAttrs(), name) }
		return m.Err != nil || slices.ContainsFunc(m.Attributes(name), probes) || m.Tree.Any(matches)
	})
}

// mayCatchAttributeError looks at the handlers and the context managers around a node.
func mayCatchAttributeError(m *project.Module, n *pyast.Node) bool {
	catches := func(handler *pyast.Node) bool {
		caught := project.BuiltinName(m.Resolve(handler.Type()))
		return caught == "AttributeError" || !strings.HasSuffix(caught, "Error")
	}
	suppresses := func(item *pyast.Node) bool {
		return item.Any(func(n *pyast.Node) bool { return n.LastName() == "suppress" })
	}
	for ; n != nil; n = m.Parent(n) {
		if slices.ContainsFunc(n.Handlers(), catches) || slices.ContainsFunc(n.Items(), suppresses) {
			return true
		}
	}
	return false
}
