package edits

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// trait is a way in which a project's code, tests aside, may look at itself.
type trait int

const (
	// usesLibraries means that it imports a package outside the standard library. Such a package may have any trait.
	usesLibraries trait = iota
	// handsObjectsOut means that it imports any library that may look for an ordinary attribute on what it is given.
	handsObjectsOut
	// looksUpNames means that it reads attributes by computed names.
	looksUpNames
	readsPlaces
	readsDocstrings
	readsAnnotations
	readsLocalNames
	listsNames
	listsSubclasses
	loadsByName
)

type traitOf struct {
	project *project.Project
	trait   trait
}

// reflection lists all that Python and its standard library offer for each trait, by the words that code must spell.
// A word with a dot counts only in a module that also spells what is before the dot.
var reflection = map[trait]string{
	readsDocstrings: "__doc__ getdoc cleandoc getsource getsourcelines pydoc cmd.Cmd xmlrpc builtins.help",
	readsAnnotations: `__annotations__ __annotate__ __dataclass_fields__ __code__ get_type_hints get_annotations annotationlib getfullargspec
		inspect.signature inspect.Signature getsource getsourcelines singledispatch singledispatchmethod dataclasses.fields pydoc`,
	readsLocalNames: "co_cellvars co_freevars getclosurevars getgeneratorlocals getcoroutinelocals gi_frame cr_frame",
	listsNames:      "builtins.dir builtins.vars __dict__ getmembers getmembers_static classify_class_attrs",
	readsPlaces:     "__module__ getmodule pickle shelve",
	listsSubclasses: "__subclasses__",
	loadsByName: `import_module __import__ iter_modules walk_packages resolve_name run_module run_path spec_from_file_location
		module_from_spec load_module exec_module import_string builtins.exec sys.modules`,
}

func (l *Ledger) hasTrait(p *project.Project, t trait) bool {
	return l.traits.Get(traitOf{p, t}, func() bool {
		switch t {
		case usesLibraries:
			return slices.ContainsFunc(l.librariesOf(p), func(name string) bool { return !p.Python.IsStdlib(name) })
		case handsObjectsOut:
			return slices.ContainsFunc(l.librariesOf(p), func(name string) bool { return !probesNothing[name] })
		case looksUpNames:
			return slices.ContainsFunc(slices.Concat(p.Mentioning("getattr"), p.Mentioning("hasattr")), l.looksUpNames) ||
				len(p.FilesWith("attrgetter"))+len(p.FilesWith("methodcaller")) > 0
		}
		return len(l.modulesWith(p, t)) > 0
	})
}

func (l *Ledger) loaders(p *project.Project) []*project.Module { return l.modulesWith(p, loadsByName) }

func (l *Ledger) modulesWith(p *project.Project, t trait) []*project.Module {
	return l.reflecting.Get(traitOf{p, t}, func() (modules []*project.Module) {
		for word := range strings.FieldsSeq(reflection[t]) {
			for _, m := range p.Mentioning(lastName(word)) {
				if !m.IsExample() && !slices.Contains(modules, m) && spellsReflection(m, word) {
					modules = append(modules, m)
				}
			}
		}
		return slices.Clip(modules)
	})
}

// readsMembers reports whether some module both reads descriptions of one kind and goes through members by name.
func (l *Ledger) readsMembers(kind trait) bool {
	return slices.ContainsFunc(l.modulesWith(l.new, kind), func(m *project.Module) bool {
		return slices.Contains(l.modulesWith(l.new, listsNames), m) || l.looksUpNames(m)
	})
}

func spellsReflection(m *project.Module, word string) bool {
	owner, name := topName(word), lastName(word)
	if m.Err != nil || owner != name && owner != "builtins" && !strings.Contains(m.Text, owner) {
		return m.Err != nil
	}
	return m.Tree.Any(func(n *pyast.Node) bool {
		if owner == "builtins" {
			return n.ID() == name && project.IsExternal(m.Resolve(n), word)
		}
		text, _ := project.StringLiteral(n)
		ownDocstring := n.Is(pyast.Name) && name == "__doc__"
		return n.LastName() == name && n.Ctx() == pyast.Load && !ownDocstring || owner == name && text == name ||
			n.Is(pyast.Alias) && topName(n.Name()) == name || topName(n.ModuleName()) == name
	})
}

var importLine = regexp.MustCompile(`(?m)(?:^|[:;])[ \t]*(?:from[ \t]+(\w+)[\w.]*[ \t]+import\b|import[ \t]+([\w., \t]+?)[ \t]*(?:$|[#;\\\r]))`)

// probesNothing lists the libraries that use only the special methods of an object of the project's.
var probesNothing = pyast.Names(`__future__ abc base64 binascii bisect cmath collections copy dataclasses decimal enum errno fnmatch
	fractions functools hashlib heapq itertools keyword math numbers operator os pathlib random re statistics string struct sys
	textwrap time types typing unicodedata uuid warnings`)

// librariesOf returns the top names of what a project imports from outside. It goes by the text, and parses no file.
func (l *Ledger) librariesOf(p *project.Project) []string {
	return l.libraries.Get(p, func() (names []string) {
		for _, file := range slices.DeleteFunc(slices.Clone(p.Paths()), p.IsTest) {
			source, _ := p.Source(file) // one that cannot be read imports nothing
			for line := range strings.Lines(source) {
				if !strings.Contains(line, "import") {
					continue
				}
				for _, match := range importLine.FindAllStringSubmatch(line, -1) {
					for name := range strings.SplitSeq(match[1]+match[2], ",") {
						top := topName(append(strings.Fields(name), "")[0])
						ours := top == "" || top == "typing_extensions" || !p.Python.IsStdlib(top) && p.Owns(top, file)
						if !ours && !slices.Contains(names, top) {
							names = append(names, top)
						}
					}
				}
			}
		}
		return names
	})
}

// mostDataBytes bounds a file in which names are looked for. A larger one is no template or configuration.
const mostDataBytes = 256 << 10

var (
	wordPattern = regexp.MustCompile(`\w+`)
	dottedName  = regexp.MustCompile(`\w+([.:]\w+)+`)
	// holdsNoNames lists the suffixes of files that cannot name Python code.
	holdsNoNames = pyast.Names(".po .pot .mo .css .js .map .svg .png .gif .jpg .jpeg .ico .woff .woff2 .ttf .lock")
)

// dataSpells reports whether a file of the new revision, other than Python and not inert by its place, has a word
// or a whole dotted name.
func (l *Ledger) dataSpells(name string) bool {
	if l.dataWords == nil {
		l.dataWords = map[string]bool{}
		for _, file := range l.new.Data() {
			if holdsNoNames[path.Ext(file)] || placeOf(l.new, file) != "" || path.Base(file) == "RECORD" || path.Base(file) == "SOURCES.txt" {
				continue
			}
			if content, _ := fs.ReadFile(l.new.FS, file); len(content) <= mostDataBytes && utf8.Valid(content) {
				for _, found := range slices.Concat(wordPattern.FindAll(content, -1), dottedName.FindAll(content, -1)) {
					l.dataWords[string(found)] = true
				}
			}
		}
	}
	return l.dataWords[name]
}
