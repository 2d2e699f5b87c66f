// Package reflection says in which ways a revision's code, tests aside, may inspect itself: read its docstrings, list
// its names, import a module by a computed name, and so on.
//
// An edit that no call can observe may still be observed in one of these ways. Each answer errs towards "it may", and
// a file that does not parse may do whatever its words suggest. The index of words narrows which files are parsed.
//
// Answers are computed on demand and kept with the project. All functions are safe for concurrent use.
package reflection

import (
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// Feature is a way in which code may inspect the project.
type Feature int

// The features.
const (
	// UsesLibraries means that it imports a package outside the standard library, which may have any feature.
	UsesLibraries Feature = iota
	// ProbesAttributes means that it imports a library, standard or not, that may look for an ordinary attribute
	// on an argument, as csv.writer looks for write.
	ProbesAttributes
	LooksUpNames     // getattr(x, name)
	ReadsModuleNames // C.__module__
	ReadsDocstrings  // f.__doc__
	ReadsAnnotations // typing.get_type_hints(f)
	ReadsLocalNames  // f.__code__.co_freevars
	ReadsFrameNames  // frame.f_code.co_name, or %(funcName)s in a log format
	ListsNames       // dir(x)
	ListsSubclasses  // C.__subclasses__()
	ImportsByName    // importlib.import_module(name)
)

// entryPoints lists all that Python and its standard library offer for a feature, by the names that code must use.
// A dotted name counts only in a module that also mentions its first part.
var entryPoints = map[Feature]string{
	ReadsDocstrings: "__doc__ getdoc cleandoc getsource getsourcelines pydoc cmd.Cmd xmlrpc builtins.help",
	ReadsAnnotations: `__annotations__ __annotate__ __dataclass_fields__ __code__ get_type_hints get_annotations
		annotationlib getfullargspec inspect.signature inspect.Signature getsource getsourcelines singledispatch
		singledispatchmethod dataclasses.fields pydoc`,
	ReadsLocalNames:  "co_cellvars co_freevars getclosurevars getgeneratorlocals getcoroutinelocals gi_frame cr_frame",
	ListsNames:       "builtins.dir builtins.vars __dict__ getmembers getmembers_static classify_class_attrs",
	ReadsModuleNames: "__module__ getmodule pickle shelve",
	ListsSubclasses:  "__subclasses__",
	ReadsFrameNames: `funcName co_name co_qualname inspect.stack getframeinfo getouterframes extract_stack format_stack
		print_stack findCaller`,
	ImportsByName: `import_module __import__ iter_modules walk_packages resolve_name run_module run_path
		spec_from_file_location module_from_spec load_module exec_module import_string builtins.exec sys.modules`,
}

// LogFunctionField is the field of a log format that gives the name of the function that logs.
const LogFunctionField = "funcName"

type (
	featureKey Feature
	modulesKey Feature
	lookupsKey struct{ module *project.Module }
)

// Has reports whether a project may have a feature.
func Has(p *project.Project, feature Feature) bool {
	return project.Memo(p, featureKey(feature), func() bool {
		switch feature {
		case UsesLibraries:
			return ImportsLibrary(p, func(name string) bool { return !p.Python.IsStdlib(name) })
		case ProbesAttributes:
			return ImportsLibrary(p, func(name string) bool { return !probesNothing[name] })
		case ReadsFrameNames:
			if hasString(p, LogFunctionField, LogFunctionField) {
				return true
			}
		case LooksUpNames:
			candidates := slices.Concat(p.Mentioning("getattr"), p.Mentioning("hasattr"))
			return slices.ContainsFunc(candidates, LooksUpNamesIn) ||
				len(p.FilesWith("attrgetter")) > 0 || len(p.FilesWith("methodcaller")) > 0
		}
		return len(ModulesWith(p, feature)) > 0
	})
}

// ModulesWith returns the modules, examples aside, that name one of a feature's entry points.
func ModulesWith(p *project.Project, feature Feature) []*project.Module {
	return project.Memo(p, modulesKey(feature), func() (modules []*project.Module) {
		for name := range strings.FieldsSeq(entryPoints[feature]) {
			for _, m := range p.Mentioning(syntax.LastPart(name)) {
				if !m.IsExample() && !slices.Contains(modules, m) && usesEntryPoint(m, name) {
					modules = append(modules, m)
				}
			}
		}
		return slices.Clip(modules)
	})
}

func usesEntryPoint(m *project.Module, dotted string) bool {
	owner, name := syntax.FirstPart(dotted), syntax.LastPart(dotted)
	switch {
	case m.Err != nil:
		return true
	case owner == "builtins":
		isBuiltin := func(n *pyast.Node) bool { return n.ID() == name && project.IsExternal(m.Resolve(n), dotted) }
		return m.Tree.Any(isBuiltin)
	case dotted == "inspect.stack": // too common a name to go by
		isIt := func(n *pyast.Node) bool { return n.LastName() == name && project.IsExternal(m.Resolve(n), dotted) }
		return m.Tree.Any(isIt)
	case owner != name && !syntax.Mentions(m.Tree, owner):
		return false
	}
	return m.Tree.Any(func(n *pyast.Node) bool {
		switch {
		case n.ID() == "__doc__": // only the module's own; see OwnDocstringsRead
			return false
		case n.Is(pyast.Name, pyast.Attribute):
			return n.LastName() == name && n.Ctx() == pyast.Load
		case n.Is(pyast.Constant): // getattr(f, "__doc__")
			return syntax.StringValue(n) == dotted && owner == name
		case n.Is(pyast.Alias):
			return syntax.FirstPart(n.Name()) == name
		}
		return syntax.FirstPart(n.ModuleName()) == name
	})
}

// LooksUpNamesIn reports whether a module may read attributes by computed names.
func LooksUpNamesIn(m *project.Module) bool {
	return m.Err != nil || project.Memo(m.Project, lookupsKey{m}, func() bool { return m.Tree.Any(isComputedLookup) })
}

func isComputedLookup(n *pyast.Node) bool {
	callee, args := n.Func().LastName(), n.Args()
	if !n.Is(pyast.Call) || callee != "getattr" && callee != "hasattr" {
		return false
	}
	return len(args) < 2 || !args[1].Is(pyast.Constant)
}

// AppliesToMembers reports whether one module both has a feature and goes through members by name, as in
//
//	for name in dir(plugin):
//	    print(getattr(plugin, name).__doc__)
func AppliesToMembers(p *project.Project, feature Feature) bool {
	return slices.ContainsFunc(ModulesWith(p, feature), func(m *project.Module) bool {
		return slices.Contains(ModulesWith(p, ListsNames), m) || LooksUpNamesIn(m)
	})
}
