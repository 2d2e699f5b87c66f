package escape

import (
	"slices"

	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/imports"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/reflection"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// A module, class or function escapes when code gets the object itself, and so may list its names or read its
// docstring and annotations. It does in register(f), and does not in f().

// DataNames reports whether a file that is not Python, such as a list of entry points, has a dotted name.
type DataNames func(name string) bool

type definitionKey struct{ definition project.Value }

// Callable reports whether a function or a method may escape.
func Callable(c *project.Callable, inData DataNames) bool {
	isPublic := !project.IsPrivate(c.Node.Binds()) // outside code leaves private members alone
	switch {
	case HasUnknownDecorator(c.Module, c.Node):
		return true
	case c.Class == nil && Module(c.Module):
		return true
	case c.Class != nil && isPublic && Class(c.Class, inData):
		return true
	case c.IsConstructor() || c.Binding >= project.Getter:
		return false
	}
	usage := c.Usage()
	return usage.Hidden || slices.ContainsFunc(usage.Sites, At)
}

// HasUnknownDecorator reports whether a decorator may do more than wrap what it is given.
func HasUnknownDecorator(m *project.Module, def *pyast.Node) bool {
	return slices.ContainsFunc(def.Decorators(), func(d *pyast.Node) bool { return !m.IsWrapper(d) })
}

// Class reports whether a class, or one of its relatives, may escape.
func Class(class *project.Class, inData DataNames) bool {
	return classes.AnyRelative(class, func(c *project.Class) bool {
		module, name := c.Module.Name, c.Node.Binds()
		return classInCode(c) || inData(module+"."+name) || inData(module+":"+name)
	})
}

func classInCode(class *project.Class) bool {
	escapesAt := func(site project.Site) bool {
		call := site.Module.Parent(site.Node)
		if call.Func() != site.Node {
			return At(site)
		}
		// An instance leads a library to its class, as in fire.Fire(Tool()).
		return destinationOf(project.Site{Module: site.Module, Node: call}) == toLibrary
	}
	return project.Memo(class.Module.Project, definitionKey{class}, func() bool {
		usage := class.Usage()
		return class.Kind == project.OpaqueClass || usage.Hidden ||
			slices.ContainsFunc(usage.Sites, escapesAt) || reflection.StringNamesClass(class)
	})
}

// At reports whether the function or class that an expression gives may escape there.
func At(site project.Site) bool { return destinationOf(site) != toNowhere }

// destination is where the value of an expression goes.
type destination int

const (
	toNowhere destination = iota // it is called, or is an argument of one of inspectsNothing
	toLibrary                    // it is an argument of a call outside the project and the standard library
	toUnknown
)

// inspectsNothing lists the functions that only call, test or print a function or a class.
var inspectsNothing = pyast.Names(`builtins.isinstance builtins.issubclass builtins.map builtins.filter builtins.sorted
	builtins.min builtins.max builtins.super builtins.callable builtins.len builtins.str builtins.repr builtins.print
	typing.cast functools.reduce`)

func destinationOf(site project.Site) destination {
	m, parent := site.Module, site.Module.Parent(site.Node)
	if parent.Is(pyast.Keyword) {
		parent = m.Parent(parent)
	}
	if !parent.Is(pyast.Call) {
		return toUnknown
	}
	callee := parent.Func()
	if callee == site.Node || inspectsNothing[project.ExternalName(m.Resolve(callee))] {
		return toNowhere
	}
	for callee.Is(pyast.Attribute) {
		callee = callee.Value()
	}
	if name := project.ExternalName(m.Resolve(callee)); name != "" && !m.Project.Python.IsStdlib(name) {
		return toLibrary
	}
	return toUnknown
}

// Module reports whether a module, or the dict of its globals, may escape.
func Module(m *project.Module) bool {
	return project.Memo(m.Project, definitionKey{m}, func() bool {
		return m.ExposesGlobals() ||
			MayBeDiscovered(m) ||
			reflection.Has(m.Project, reflection.ImportsByName) && reflection.StringNamesModule(m) ||
			m.Tree.Any(givesOwnModule) ||
			isUsedAsValue(m)
	})
}

// MayBeDiscovered reports whether the project imports by computed names, in a way that may give this module.
func MayBeDiscovered(m *project.Module) bool {
	if !reflection.Has(m.Project, reflection.ImportsByName) {
		return false
	}
	return reflection.MayComputeNameOf(m) || m.Package() != nil && isUsedAsValue(m.Package())
}

var findsModule = pyast.Names("modules import_module __import__")

// givesOwnModule recognises sys.modules[__name__] and import_module(__name__).
func givesOwnModule(n *pyast.Node) bool {
	isLookup := n.Is(pyast.Subscript) && findsModule[n.Value().LastName()] || findsModule[n.Func().LastName()]
	return isLookup && syntax.HasName(n, "__name__")
}

var metadataNames = pyast.Names("__version__ __author__ __email__ __license__ __copyright__ __credits__")

// IsMetadata reports whether a name is a special global that neither Python nor the tools around it act on.
func IsMetadata(name string) bool { return metadataNames[name] }

type valueKey struct{ module *project.Module }

// isUsedAsValue reports whether some importer uses a module for more than its ordinary attributes.
func isUsedAsValue(m *project.Module) bool {
	return project.Memo(m.Project, valueKey{m}, func() bool {
		return slices.ContainsFunc(imports.Of(m), func(site project.Site) bool { return usesAsValue(site, m) })
	})
}

func usesAsValue(site project.Site, m *project.Module) bool {
	user, alias, stem := site.Module, site.Node, syntax.LastPart(m.Name)
	if user.Parent(alias).Is(pyast.ImportFrom) && alias.Name() != stem {
		return false
	}
	bound := alias.Binds()
	bindsIt := alias.AsName() != "" || bound == stem // `import a.b` binds a
	mayBeIt := func(n *pyast.Node) bool {
		v := user.Resolve(n)
		if _, isVariable := v.(project.Variable); v != nil && !isVariable {
			return v == project.Value(m)
		}
		return n.Is(pyast.Name) && n.In.Owner(bound) == alias.In.Owner(bound)
	}
	return user.Tree.Any(func(n *pyast.Node) bool {
		hasItsName := bindsIt && n.ID() == bound || n.Attr() == stem
		if !hasItsName || n.Ctx() != pyast.Load || !mayBeIt(n) {
			return false
		}
		attribute := user.Parent(n).Attr()
		return attribute == "" || project.IsSpecial(attribute) && !IsMetadata(attribute)
	})
}
