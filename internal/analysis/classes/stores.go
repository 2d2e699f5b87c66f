package classes

import (
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

type assignmentsKey struct {
	class *project.Class
	name  string
}

// Stores returns the places that may assign an attribute of a class's instances. It is not certain where
// Class.Assignments is not, or where another class's method assigns the name and may be lent such an instance.
func Stores(class *project.Class, name string) (stores []project.Site, certain bool) {
	found := project.Memo(class.Module.Project, assignmentsKey{class, name}, func() *[]project.Site {
		sites, certain := class.Assignments(name)
		isLentStore := func(site project.Site) bool {
			owner := site.Node.Value()
			if !project.IsReceiver(owner) || slices.Contains(sites, site) {
				return false
			}
			method, _ := site.Module.Defined(owner.In.Owner(owner.ID()).Node).(*project.Callable)
			return method == nil || IsLent(method)
		}
		p := class.Module.Project
		if !certain || slices.ContainsFunc(StoresTo(p, name), isLentStore) ||
			slices.ContainsFunc(slices.Concat(p.Mentioning("setattr"), p.Mentioning(name)), hidesSetattr) {
			return nil
		}
		return &sites
	})
	if found == nil {
		return nil, false
	}
	return *found, true
}

type hidesSetattrKey struct{ module *project.Module }

// hidesSetattr reports whether a module has setattr other than in a plain call: imported, passed on, or in a library's
// helper that is called after it, such as safe_setattr.
func hidesSetattr(m *project.Module) bool {
	return project.Memo(m.Project, hidesSetattrKey{m}, func() bool {
		return m.Err != nil || m.Tree.Any(func(n *pyast.Node) bool {
			name := n.LastName()
			if n.Is(pyast.Alias) {
				name = n.Name()
			}
			isPlainCall := (name == "setattr" || name == "__setattr__") && m.Parent(n).Func() == n
			return strings.Contains(name, "setattr") && !isPlainCall
		})
	})
}

type lentKey struct{ method *project.Callable }

// IsLent reports whether the project may take a method from its class, and so give it any object for a receiver:
//
//	Helper.drain(self)
//	peek = Helper.peek
func IsLent(method *project.Callable) bool {
	p, name := method.Module.Project, method.Node.Binds()
	return method.Class == nil || project.Memo(p, lentKey{method}, func() bool {
		if method.Class.Node.Any(func(n *pyast.Node) bool { return isReadInBody(method, n) }) {
			return true
		}
		return slices.ContainsFunc(mayTake(p, name), func(m *project.Module) bool {
			return m.Err != nil ||
				slices.ContainsFunc(m.Attributes(name), func(n *pyast.Node) bool { return mayLend(method, m, n) })
		})
	})
}

// mayTake returns the modules that may take a method from anything but super(). Its index spares parsing all those that
// only define one of that name.
func mayTake(p *project.Project, name string) (modules []*project.Module) {
	harmless := regexp.MustCompile(`(\bdef |\bsuper\([\w., ]*\)\.)` + regexp.QuoteMeta(name) + `\b`)
	for _, path := range p.FilesWith(name) {
		source, err := p.Source(path)
		if err != nil || strings.Contains(harmless.ReplaceAllString(source, ""), name) {
			modules = append(modules, p.Module(path))
		}
	}
	return modules
}

// isReadInBody reports whether a node takes a method's function in the body of its class, but for @name.setter.
func isReadInBody(method *project.Callable, n *pyast.Node) bool {
	isRead := n.ID() == method.Node.Binds() && n.Ctx() == pyast.Load && n.In == method.Class.Node.Scope
	return isRead && (method.Binding == project.Method || !method.Module.Parent(n).Is(pyast.Attribute))
}

// mayLend reports whether an attribute may take a method from its class, other than for a subclass's own receiver.
func mayLend(method *project.Callable, m *project.Module, n *pyast.Node) bool {
	owner, call := n.Value(), m.Parent(n)
	isCalled := call.Is(pyast.Call) && call.Func() == n
	if isCalled && len(call.Args())+len(call.Keywords()) == 0 || owner.Is(pyast.Call) && owner.Func().ID() == "super" {
		return false
	}
	switch class := m.Resolve(owner).(type) {
	case project.External, *project.Module:
		return false
	case *project.Class:
		passesSelf := isCalled && len(call.Args()) > 0 && isReceiverWithin(m, call.Args()[0], method.Class)
		_, certain := class.MRO()
		return (!certain || slices.Contains(Ancestors(class), method.Class)) && !passesSelf
	}
	if project.GivesClass(owner) {
		return true
	}
	return !project.IsReceiver(owner) && slices.ContainsFunc(Family(method.Class), (*project.Class).Escapes)
}

// isReceiverWithin reports whether an expression is the receiver of a method of a class or of one of its subclasses.
func isReceiverWithin(m *project.Module, n *pyast.Node, class *project.Class) bool {
	if !project.IsReceiver(n) {
		return false
	}
	caller, _ := m.Defined(n.In.Owner(n.ID()).Node).(*project.Callable)
	return caller != nil && caller.Class != nil && slices.Contains(Ancestors(caller.Class), class)
}
