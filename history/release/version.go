package release

import (
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"asbefore/history/release/surface"
	"asbefore/internal/analysis/likely"
	"asbefore/internal/analysis/project"
	"asbefore/internal/memo"
	"asbefore/internal/python/pyast"
)

// version is one side: the part of its surface that a release promises.
type version struct {
	*surface.Surface
	project   *project.Project
	modules   []*surface.Object
	byName    map[string][]*surface.Object // modules; folders of scripts may share a name
	classes   map[string][]*surface.Object // the public names of each class, by its origin
	unshipped map[string]bool              // the paths of modules that serve only the project's developers

	// A class's members are compared again for each subclass, so these remember the answers.
	forms   memo.Table[expression, form]
	ownUses memo.Table[*pyast.Node, map[string]bool] // by the module's tree
}

// taskFiles are the top-level modules that build tools run.
var taskFiles = pyast.Names("build.py dodo.py fabfile.py manage.py pavement.py runtests.py tasks.py versioneer.py")

func read(p *project.Project) *version {
	v := &version{
		Surface: surface.Of(p), project: p,
		byName: map[string][]*surface.Object{}, classes: map[string][]*surface.Object{}, unshipped: map[string]bool{},
	}
	all := v.Modules()
	isWheel := slices.ContainsFunc([]string{"*.dist-info", "*/*.dist-info"}, func(pattern string) bool {
		found, _ := fs.Glob(p.FS, pattern) // the pattern is well formed
		return len(found) > 0
	})
	hasPackage := slices.ContainsFunc(all, func(o *surface.Object) bool { return o.Module.IsPackage() })
	for _, o := range all {
		v.byName[o.Name] = append(v.byName[o.Name], o)
		// In a source tree, a top-level module beside a package serves its developers. A wheel ships all that it has.
		file := o.Module.Path
		isLoose := !isWheel && len(all) > 1 && path.Dir(file) == "."
		if isLoose && (hasPackage || taskFiles[file]) {
			v.unshipped[file] = true
		} else {
			v.modules = append(v.modules, o)
			v.indexClasses(o)
		}
	}
	return v
}

func (v *version) indexClasses(owner *surface.Object) {
	for _, o := range owner.Members {
		if o.Kind == likely.Class {
			v.classes[o.Origin] = append(v.classes[o.Origin], o)
		}
		v.indexClasses(o)
	}
}

// counterpart returns what this version has under the name of the other's object.
func (v *version) counterpart(o *surface.Object) (likely.Definition, bool) {
	if o.Parent != nil {
		owner, found := v.counterpart(o.Parent)
		if !found {
			return owner, false
		}
		return owner.Member(o.ShortName())
	}
	if m := v.module(o); m != nil {
		return m.Definition, true
	}
	return likely.Definition{}, false
}

// module returns this version's module of the same name as one of the other's, or nil.
func (v *version) module(o *surface.Object) *surface.Object {
	candidates := v.byName[o.Name]
	if len(candidates) == 0 {
		return nil
	}
	samePath := func(m *surface.Object) bool { return m.Module.Path == o.Module.Path }
	return candidates[max(0, slices.IndexFunc(candidates, samePath))]
}

// stemOf returns a module's path without ".py" or "/__init__.py".
func stemOf(m *project.Module) string {
	return strings.TrimSuffix(strings.TrimSuffix(m.Path, ".py"), "/__init__")
}

// hasCompiled reports whether this version has the other's module as an extension module.
func (v *version) hasCompiled(m *project.Module) bool {
	stem := stemOf(m)
	siblings, _ := fs.ReadDir(v.project.FS, path.Dir(stem)) // a folder that is gone holds nothing
	return slices.ContainsFunc(siblings, func(file fs.DirEntry) bool {
		isCompiled := slices.Contains([]string{".so", ".pyd", ".pyx"}, path.Ext(file.Name()))
		return isCompiled && strings.HasPrefix(file.Name(), path.Base(stem)+".")
	})
}

// folderFor returns the namespace package that this version has in the place of the other's module, or nil.
func (v *version) folderFor(m *project.Module) *project.Module {
	folder := v.project.At(stemOf(m))
	if folder == nil || v.project.Module(folder.Path) != nil {
		return nil
	}
	return folder
}

var (
	// versionName matches the names whose values change with every release.
	versionName = regexp.MustCompile(`(?i)^_*(version|version_?(info|tuple|string)|commit_id|release_date)_*$`)
	// python2Methods are special methods that only Python 2 calls.
	python2Methods = strings.Fields(`__nonzero__ __unicode__ __cmp__ __div__ __rdiv__ __idiv__ __long__ __hex__
		__oct__ __coerce__ __getslice__ __setslice__ __delslice__`)
	// hooks are special methods that no user calls.
	hooks = strings.Fields("__del__ __post_init__ __attrs_post_init__")
	// internalFactories make the values that a module keeps for its own use.
	internalFactories = strings.Fields("TypeVar ParamSpec TypeVarTuple getLogger get_logger")
)

// promises reports whether users would rely on a public member. They would not on a logger, say, or a type variable.
func (v *version) promises(o *surface.Object) bool {
	name, owner := o.ShortName(), o.Parent
	switch {
	case owner.Kind == likely.Class:
		isCalledByUsers := !slices.Contains(python2Methods, name) && !slices.Contains(hooks, name)
		return isCalledByUsers && (!o.Instance || isSetByConstructor(o.Definition))
	case v.Lists(owner.Module, name):
		return true
	case project.IsSpecial(name):
		return versionName.MatchString(name)
	case slices.Contains(internalFactories, likely.CalledName(o.Value)), name == "TYPE_CHECKING":
		return false
	}
	isOwn := o.Module == owner.Module && o.Kind != likely.External
	return isOwn || !v.importsForItself(owner.Module, name, o.Definition)
}

// importsForItself reports whether a package's own code uses a name that it imports, and that is public elsewhere or a
// module.
func (v *version) importsForItself(m *project.Module, name string, d likely.Definition) bool {
	if d.Kind != likely.Module && !surface.IsPublic(d.Module) {
		return false
	}
	return v.ownUses.Get(m.Tree, func() map[string]bool { return ownUses(m.Tree) })[name]
}

// ownUses returns the globals that a module's functions use, less those that it defines, or imports as "x as x".
func ownUses(module *pyast.Node) map[string]bool {
	used, declared := map[string]bool{}, map[string]bool{}
	module.Walk(func(n *pyast.Node) bool {
		if n.Binds() != "" && (!n.Is(pyast.Alias) || n.AsName() == n.Name()) && n.In.Kind == pyast.ModuleScope {
			declared[n.Binds()] = true
		}
		if name := n.ID(); n.Is(pyast.Name) && n.In != nil && project.Deferred(n.In) && project.IsGlobal(n.In, name) {
			used[name] = true
		}
		return true
	})
	maps.DeleteFunc(used, func(name string, _ bool) bool { return declared[name] })
	return used
}

var constructors = pyast.Names("__init__ __new__ __post_init__")

// isSetByConstructor reports whether an instance attribute is there from the start.
func isSetByConstructor(d likely.Definition) bool { return constructors[d.Node.In.Node.Name()] }
