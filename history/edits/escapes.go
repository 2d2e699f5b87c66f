package edits

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// A module, class or function escapes when code gets the object itself, and so may list its names or read its
// docstring and annotations.

// escapes takes a *Module, a *Class or a *Callable.
func (l *Ledger) escapes(v project.Value) bool {
	return l.escaping.Get(v, func() bool {
		switch v := v.(type) {
		case *project.Module:
			return l.moduleEscapes(v)
		case *project.Class:
			return slices.ContainsFunc(family(v), func(class *project.Class) bool {
				name := class.Node.Binds()
				return classEscapes(class) || l.dataSpells(class.Module.Name+"."+name) || l.dataSpells(class.Module.Name+":"+name)
			})
		}
		c := v.(*project.Callable)
		switch private := project.IsPrivate(c.Node.Binds()); {
		case hasUnknownDecorator(c.Module, c.Node) || c.Class == nil && l.escapes(c.Module):
			return true
		case c.Class != nil && !private && l.escapes(c.Class): // outside code leaves private names alone
			return true
		case c.IsConstructor() || c.Binding >= project.Getter:
			return false
		}
		usage := c.Usage()
		return usage.Hidden || slices.ContainsFunc(usage.Sites, isHandedOn)
	})
}

func classEscapes(class *project.Class) bool {
	usage := class.Usage()
	return class.Kind == project.OpaqueClass || usage.Hidden || slices.ContainsFunc(usage.Sites, func(site project.Site) bool {
		call := site.Module.Parent(site.Node)
		if call.Func() != site.Node {
			return isHandedOn(site)
		}
		return takerOf(project.Site{Module: site.Module, Node: call}) == library // as in fire.Fire(Tool())
	}) || quotesClass(class)
}

func quotesClass(class *project.Class) bool {
	name := class.Node.Binds()
	dotted := regexp.MustCompile(`["'][\w.]+[.:]` + regexp.QuoteMeta(name) + `["']`)
	return len(class.Module.Project.MatchingLine(name, dotted)) > 0
}

// taker is what receives a value.
type taker int

const (
	nobody  taker = iota // it is called, or is an argument of a builtin that only calls or tests it
	library              // it is an argument of a call into another package
	unknown
)

// callsOnly lists the functions that call or test what they are given, and do not keep it.
var callsOnly = pyast.Names(`builtins.isinstance builtins.issubclass builtins.map builtins.filter builtins.sorted builtins.min
	builtins.max builtins.super builtins.callable builtins.len builtins.str builtins.repr builtins.print typing.cast functools.reduce`)

func takerOf(site project.Site) taker {
	m, parent := site.Module, site.Module.Parent(site.Node)
	if parent.Is(pyast.Keyword) {
		parent = m.Parent(parent)
	}
	if !parent.Is(pyast.Call) {
		return unknown
	}
	callee := parent.Func()
	if callee == site.Node || callsOnly[project.ExternalName(m.Resolve(callee))] {
		return nobody
	}
	for callee.Is(pyast.Attribute) {
		callee = callee.Value()
	}
	if name := project.ExternalName(m.Resolve(callee)); name != "" && !m.Project.Python.IsStdlib(name) {
		return library
	}
	return unknown
}

func isHandedOn(site project.Site) bool { return takerOf(site) != nobody }

func (l *Ledger) moduleEscapes(m *project.Module) bool {
	if m.ExposesGlobals() || l.mayBeDiscovered(m) || l.isQuoted(m) && l.hasTrait(m.Project, loadsByName) {
		return true
	}
	itself := func(n *pyast.Node) bool { // sys.modules[__name__]
		return n.Is(pyast.Subscript, pyast.Call) && n.Any(func(part *pyast.Node) bool { return part.ID() == "__name__" }) &&
			slices.Contains([]string{"modules", "import_module", "__import__"}, n.Value().LastName()+n.Func().LastName())
	}
	return m.Tree.Any(itself) || slices.ContainsFunc(l.importsOf(m, ""), func(site project.Site) bool { return isUsedAsValue(m, site) })
}

// isUsedAsValue reports whether a module that an import loads is then used for more than its ordinary attributes.
func isUsedAsValue(m *project.Module, alias project.Site) bool {
	user, stem := alias.Module, m.Name[strings.LastIndexByte(m.Name, '.')+1:]
	if stmt := user.Parent(alias.Node); stmt.Is(pyast.ImportFrom) && alias.Node.Name() != stem {
		return false
	}
	bound := alias.Node.Binds()
	return user.Tree.Any(func(n *pyast.Node) bool {
		spelled := n.ID() == bound && (alias.Node.AsName() != "" || bound == stem) || n.Attr() == stem
		if !spelled || n.Ctx() != pyast.Load {
			return false
		}
		v, attribute := user.Resolve(n), user.Parent(n).Attr()
		_, uncertain := v.(project.Variable)
		mayBeIt := v == project.Value(m) || n.Is(pyast.Name) && (v == nil || uncertain) && n.In.Owner(bound) == alias.Node.In.Owner(bound)
		return mayBeIt && (attribute == "" || project.IsSpecial(attribute) && !harmlessSpecials[attribute])
	})
}

var listsFolders = pyast.Names("iter_modules walk_packages listdir scandir glob rglob iterdir walk files contents")

// mayBeDiscovered reports whether the project loads modules by names that it computes, in a way that may give this one.
func (l *Ledger) mayBeDiscovered(m *project.Module) bool {
	if !l.hasTrait(m.Project, loadsByName) {
		return false
	}
	folder := path.Dir(strings.TrimSuffix(m.Path, "/__init__.py"))
	name := path.Base(folder)
	prefix := regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `[./][{%"']`) // as in f"shop.plugins.{name}"
	return slices.ContainsFunc(l.loaders(m.Project), func(loader *project.Module) bool {
		beside := path.Dir(loader.Path) == folder
		lists := loader.Tree.Any(func(n *pyast.Node) bool { return listsFolders[n.LastName()] })
		return folder == "." || lists && (beside || strings.Contains(loader.Text, name)) || prefix.MatchString(loader.Text) ||
			(beside || path.Dir(loader.Path) == path.Dir(folder)) && relativeName.MatchString(loader.Text)
	}) || m.Package() != nil && slices.ContainsFunc(l.importsOf(m.Package(), ""), func(site project.Site) bool {
		return isUsedAsValue(m.Package(), site)
	})
}

// relativeName matches code that makes a module's name from that of its own package.
var relativeName = regexp.MustCompile(`__package__|__name__\}\.|__name__ *\+|["']\.(\{|%s|["'] *\+)|, *(package *= *)?__name__\)`)

// listsMembers reports whether code in a class's family may go through the members of a class or an instance.
func (l *Ledger) listsMembers(class *project.Class) bool {
	return slices.ContainsFunc(family(class), func(relative *project.Class) bool {
		return l.lookups.Get(relative.Node, func() bool {
			return relative.Node.Any(func(n *pyast.Node) bool {
				owner := n.Value()
				ofClass := n.Attr() == "__dict__" && (!project.IsReceiver(owner) || project.GivesClass(owner))
				varsOfClass := n.Func().LastName() == "vars" && n.FirstArg() != nil && project.GivesClass(n.FirstArg())
				return ofClass || varsOfClass || n.ID() == "dir" || strings.HasPrefix(n.LastName(), "getmembers")
			})
		})
	}) || l.escapes(class) && l.hasTrait(class.Module.Project, listsNames) && !hasOutsideBuilder(class)
}

// looksUpMembers reports whether the modules of a class's family read attributes by computed names.
func (l *Ledger) looksUpMembers(class *project.Class) bool {
	return slices.ContainsFunc(family(class), func(relative *project.Class) bool { return l.looksUpNames(relative.Module) })
}

func (l *Ledger) looksUpNames(m *project.Module) bool {
	return m.Err != nil || l.lookups.Get(m.Tree, func() bool {
		return m.Tree.Any(func(n *pyast.Node) bool {
			args, name := n.Args(), n.Func().LastName()
			return n.Is(pyast.Call) && (name == "getattr" || name == "hasattr") && (len(args) < 2 || !args[1].Is(pyast.Constant))
		})
	})
}
