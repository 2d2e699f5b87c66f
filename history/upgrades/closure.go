package upgrades

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"asbefore/history/edits"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// This file shows that an upgrade is out of the project's reach. It follows every import of the project, and of each
// package that those lead to. All of that code must keep to what the lists below name, none of which can import a
// module by a computed name, run a program, or find the environment's files.

var (
	harmlessModules = pyast.Names(`__future__ abc array base64 binascii bisect calendar cmath collections colorsys
		contextlib contextvars copy csv dataclasses datetime decimal difflib enum errno fnmatch fractions functools
		graphlib hashlib heapq hmac html io ipaddress itertools json keyword math numbers operator pathlib posixpath
		pprint queue random re reprlib secrets shlex statistics string struct textwrap threading time typing
		unicodedata weakref zlib`)
	// harmlessParts are the names that may be taken from some other modules.
	harmlessParts = map[string]map[string]bool{
		"sys": pyast.Names(`argv byteorder exc_info exit float_info intern maxsize maxunicode platform stderr stdin
			stdout version_info`),
		"os":       pyast.Names("PathLike environ fsdecode fsencode fspath getcwd getenv linesep name path sep"),
		"warnings": pyast.Names("warn"),
		"logging":  pyast.Names("CRITICAL DEBUG ERROR INFO WARNING Logger NullHandler getLogger"),
	}
	// harmlessBuiltins leaves out the classes, which all are.
	harmlessBuiltins = pyast.Names(`Ellipsis False None NotImplemented True __debug__ __doc__ __name__ abs aiter all
		anext any ascii bin callable chr delattr dir divmod format getattr hasattr hash hex id input isinstance
		issubclass iter len max min next oct open ord pow print repr round setattr sorted sum`)
	// ownAttributes are those by which a module, a function or a frame tells where it is, and what it can see.
	ownAttributes = pyast.Names(`__builtins__ __cached__ __code__ __file__ __globals__ __import__ __loader__ __path__
		__spec__ __subclasses__ f_builtins f_code f_globals`)
	// harmlessFiles are those of a project, other than Python, that run nothing for its users.
	harmlessFiles = regexp.MustCompile(`(?i)^(tests?/|docs?/|\.git|\.[^/]*$|Makefile$|Pipfile$)|` +
		`(^|/)(licen[cs]e|copying|notice|authors|readme|changelog)$|` +
		`\.(cfg|csv|gif|in|ini|jpe?g|json|lock|md|png|pyi|rst|svg|toml|tsv|txt|typed|ya?ml)$`)
	// harmlessHooks are the .pth files that only change how setuptools and distutils load, with their modules.
	harmlessHooks = map[string]string{"distutils-precedence.pth": "_distutils_hack", "_virtualenv.pth": "_virtualenv"}
)

// closure is the top-level names that the project may import.
type closure struct {
	tops  map[string]bool
	doubt string // why there may be others
}

// findInert marks the upgrades that are out of reach, and those in reach that change only the layout of their source.
func (d *Difference) findInert() {
	c := &closure{tops: map[string]bool{}}
	if d.PythonDiffers() {
		c.doubt = "another Python may import other things"
	}
	for side := range d.sides {
		if len(d.Upgrades) > 0 && c.doubt == "" {
			d.close(side, c)
		}
	}
	// The standard library looks for those of its modules that a build or a platform lacks.
	mayBeImported := func(top string) bool { return c.tops[top] || d.sides[0].Python.IsStdlib(top) }
	for _, u := range d.Upgrades {
		switch u.Doubt = c.doubt; {
		case c.doubt != "" || u.OnStart:
		case !slices.ContainsFunc(u.tops, mayBeImported):
			u.Inert = NotImported
		case d.differsInLayout(u):
			u.Inert = edits.Layout
		}
	}
}

// close adds what one side may import. It stops at the first doubt.
func (d *Difference) close(side int, c *closure) {
	p, have := d.sides[side].Project, d.inventories[side]
	var waiting []string
	for name := range have.files {
		file := plainName(name)
		if hook := harmlessHooks[file]; hook != "" {
			c.tops[hook] = true
		} else if runsOnStart(file) || topOf(file) == "" && slices.Contains(archives, path.Ext(file)) {
			c.doubt = min(cmp.Or(c.doubt, "~"), file+" may load any code")
		}
	}
	for _, file := range p.Data() {
		if !harmlessFiles.MatchString(file) {
			c.doubt = cmp.Or(c.doubt, file+" may be code of another kind")
		}
	}
	for _, file := range d.sides[side].Environment.Absent {
		c.doubt = cmp.Or(c.doubt, file+" is not read")
	}
	read := func(file string, tree *pyast.Node, text string, err error, isOwn bool) {
		if err != nil {
			c.doubt = file + " cannot be read"
			return
		}
		imported, unknown := importsOf(tree, text, d.sides[side])
		if waiting = append(waiting, imported...); unknown != "" {
			c.doubt = fmt.Sprintf("%s uses %s", file, unknown)
		}
		if isOwn && c.doubt == "" {
			c.doubt = d.unknownInProject(side, file)
		}
	}
	for _, file := range p.Paths() {
		if c.doubt == "" && (!p.IsTest(file) || p.MayImport(file)) {
			m := p.Module(file)
			read(file, m.Tree, m.Text, m.Err, true)
		}
	}
	for seen := map[string]bool{}; len(waiting) > 0 && c.doubt == ""; waiting = waiting[1:] {
		top := waiting[0]
		if seen[top] {
			continue
		}
		seen[top], c.tops[top] = true, true
		for _, name := range slices.Sorted(slices.Values(have.byTop[top])) {
			switch file := plainName(name); {
			case c.doubt != "":
			case compiled.MatchString(file):
				c.doubt = file + " is compiled"
			case path.Ext(file) == ".py":
				tree, text, err := d.parse(side, have.files[name])
				read(file, tree, text, err, false)
			}
		}
	}
}

var archives = []string{".egg", ".pyz", ".whl", ".zip"}

// unknownInProject returns a doubt if a module of the project imports one that has no Python source, as an
// extension, a generated module or an untracked one has not.
func (d *Difference) unknownInProject(side int, file string) string {
	p := d.sides[side].Project
	for _, one := range p.Module(file).Imports() {
		name := project.ExternalName(one.Target())
		if top := topName(name); name != "" && (top == "" || p.Import(top) != nil || !d.has(0, top) && !d.has(1, top)) {
			return fmt.Sprintf("%s imports %s, which has no source", file, name)
		}
		from, isOwn := one.Source().(*project.Module)
		if name = one.Alias.Name(); !isOwn || !one.Statement.Is(pyast.ImportFrom) || !from.IsPackage() || name == "*" {
			continue
		}
		isDefined := from != one.Module && from.Err == nil && from.Tree.Scope.Has(name)
		if !isDefined && from.Submodule(name) == nil {
			return fmt.Sprintf("%s imports %s, which has no source", file, name)
		}
	}
	return ""
}

// has reports whether one environment has a top-level name.
func (d *Difference) has(side int, top string) bool {
	return d.sides[side].Python.IsStdlib(top) || len(d.inventories[side].byTop[top]) > 0
}

func (d *Difference) parse(side int, file string) (*pyast.Node, string, error) {
	source, err := os.ReadFile(file)
	if err != nil {
		return nil, "", err
	}
	return d.sides[side].Python.Parse(source)
}

func topName(dotted string) string {
	top, _, _ := strings.Cut(dotted, ".")
	return top
}

// importsOf returns the top-level names that a module imports, and the first thing in it that is not known to be
// harmless.
func importsOf(tree *pyast.Node, text string, side Side) (tops []string, unknown string) {
	note := func(name string) { unknown = cmp.Or(unknown, name) }
	if strings.Contains(text, "__import__") { // in a string too, which an annotation may be
		note("__import__")
	}
	partly := map[string]string{} // from a variable to the module, of harmlessParts, that it holds
	take := func(module, part string) {
		top := topName(module)
		if _, inner, isInner := strings.Cut(module, "."); isInner {
			part = inner
		}
		tops = append(tops, top)
		isStandard := side.Python.IsStdlib(top) || top == "distutils" // which a hook finds in setuptools
		if isStandard && !harmlessModules[top] && !harmlessParts[top][part] {
			note(strings.TrimSuffix(top+"."+part, "."))
		}
	}
	tree.Walk(func(n *pyast.Node) bool {
		if n.Is(pyast.Import, pyast.ImportFrom) {
			for _, alias := range n.Aliases() {
				switch name := alias.Name(); {
				case ownAttributes[name]:
					note(name)
				case n.Is(pyast.ImportFrom) && n.Level() != "" && n.Level() != "0":
				case n.Is(pyast.ImportFrom):
					take(n.ModuleName(), name)
				case harmlessParts[topName(name)] != nil:
					partly[cmp.Or(alias.AsName(), topName(name))] = topName(name)
					if name != topName(name) {
						take(name, "")
					}
				default:
					take(name, "")
				}
			}
		}
		return true
	})
	tree.Walk(func(n *pyast.Node) bool {
		name := n.LastName()
		switch {
		case ownAttributes[name]:
			note(name)
		case n.Is(pyast.Attribute) && partly[n.Value().ID()] != "":
			take(partly[n.Value().ID()], name)
			return false
		case n.Is(pyast.Attribute) && harmlessParts[name] != nil: // as another module has imported it
			note(name)
		case !n.Is(pyast.Name):
		case partly[name] != "":
			note(partly[name])
		case side.Python.IsBuiltin(name) && !harmlessBuiltins[name] && side.Python.Classes[name] == nil:
			note(name)
		}
		return true
	})
	return tops, unknown
}

// differsInLayout reports whether only the metadata differs, and the comments and the layout of Python files.
func (d *Difference) differsInLayout(u *Upgrade) bool {
	if u.Compiled || u.Data {
		return false
	}
	for _, paths := range u.Sources {
		var spelt [2]string
		for side, file := range paths {
			_, text, err := d.parse(side, file)
			if err == nil {
				spelt[side], err = d.sides[side].Python.Unparse(text)
			}
			if err != nil {
				return false
			}
		}
		if spelt[0] != spelt[1] {
			return false
		}
	}
	return true
}
