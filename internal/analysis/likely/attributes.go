package likely

import (
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// storeTarget is a variable or, if instance is set, a name after a dot.
type storeTarget struct {
	name     string
	instance bool
}

type modifiedKey project.Site

// KeepsValue reports whether an attribute has the value that is written: the module, class or def that assigns it
// does so once, and does not change it in place.
func (d Definition) KeepsValue() bool {
	around := d.Node.In.Node
	modified := project.Memo(d.Module.Project, modifiedKey{d.Module, around}, func() map[storeTarget]bool {
		return modifiedIn(d.Module, around)
	})
	return !modified[storeTarget{d.OriginName(), d.Instance}]
}

// modifiedIn returns what the own code of a module, class or def assigns twice, or changes in place.
func modifiedIn(m *project.Module, around *pyast.Node) map[storeTarget]bool {
	assigned, modified := map[storeTarget]bool{}, map[storeTarget]bool{}
	around.Walk(func(n *pyast.Node) bool {
		if !n.Is(pyast.Name, pyast.Attribute) {
			return n == around || !project.IsDef(n) && !n.Is(pyast.ClassDef)
		}
		key, parent := storeTarget{n.LastName(), n.Is(pyast.Attribute)}, m.Parent(n)
		onlyAnnotated := parent.Is(pyast.AnnAssign) && parent.Value() == nil
		stored := n.Ctx() == pyast.Store && !onlyAnnotated
		if stored && assigned[key] || isChangedInPlace(m, n) {
			modified[key] = true
		}
		assigned[key] = assigned[key] || stored
		return true
	})
	return modified
}

// isChangedInPlace recognises the x of "x[k] = v", "del x.y" and the statement "x.append(v)".
func isChangedInPlace(m *project.Module, n *pyast.Node) bool {
	access := m.Parent(n)
	if !access.Is(pyast.Subscript, pyast.Attribute) || access.Value() != n {
		return false
	}
	call := m.Parent(access)
	return access.Ctx() != pyast.Load || call.Is(pyast.Call) && m.Parent(call).Is(pyast.Expr)
}

// IsSetOnClass reports whether a class attribute is assigned again in its module, on cls or by the class's name.
func (d Definition) IsSetOnClass() bool {
	class := d.Node.In.Node
	return class.Is(pyast.ClassDef) && assignsOnClass(d.Module, class, d.OriginName())
}

// assignsOnClass finds C.name = ... or cls.name = ... in the module of a class C.
func assignsOnClass(m *project.Module, class *pyast.Node, name string) bool {
	return slices.ContainsFunc(m.Attributes(name), func(n *pyast.Node) bool {
		owner := n.Value().LastName()
		return n.Ctx() == pyast.Store && (owner == class.Name() || owner == "cls")
	})
}

// MayGainAtRunTime reports whether the code of a module or a class may give it a name that no statement binds.
func (d Definition) MayGainAtRunTime(name string) bool {
	switch {
	case d.Node == nil:
		return false
	case d.Kind == Module:
		return d.Namespace().HasUnknownStar || d.IsOpen() && quotes(d.Node, name)
	}
	return quotes(d.Node, name) && isDynamic(d.Node) || assignsOnClass(d.Module, d.Node, name)
}

// quotes reports whether a name is a string in some code, or the name of a keyword argument.
func quotes(tree *pyast.Node, name string) bool {
	return tree.Any(func(n *pyast.Node) bool {
		text, _ := project.StringLiteral(n)
		return text == name || n.Is(pyast.Keyword) && n.ArgName() == name
	})
}

var dynamicAccess = pyast.Names("setattr __setattr__ __getattr__ __dict__ __slots__")

// isDynamic reports whether a class has code that makes attributes from strings.
func isDynamic(class *pyast.Node) bool {
	return class.Any(func(n *pyast.Node) bool { return dynamicAccess[n.LastName()] || n.Binds() == "__getattr__" })
}
