package edits

import (
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// trait is a way in which a project's code, tests aside, may look at itself.
type trait int

const (
	// usesLibraries means that it imports a package outside the standard library. Such a package may have any trait.
	usesLibraries trait = iota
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
	readsAnnotations: `__annotations__ __annotate__ __dataclass_fields__ get_type_hints get_annotations annotationlib getfullargspec
		inspect.signature inspect.Signature getsource getsourcelines singledispatch singledispatchmethod dataclasses.fields pydoc`,
	readsLocalNames: "co_cellvars co_freevars getclosurevars getgeneratorlocals getcoroutinelocals gi_frame cr_frame",
	listsNames:      "builtins.dir builtins.vars __dict__ getmembers getmembers_static classify_class_attrs",
	listsSubclasses: "__subclasses__",
	loadsByName: `import_module __import__ iter_modules walk_packages resolve_name run_module run_path spec_from_file_location
		module_from_spec load_module exec_module import_string builtins.exec sys.modules`,
}

func (l *Ledger) hasTrait(p *project.Project, t trait) bool {
	return l.traits.Get(traitOf{p, t}, func() bool {
		if t == usesLibraries {
			return importsLibrary(p)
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
			return n.Word("id") == name && project.IsExternal(m.Resolve(n), word)
		}
		text, _ := project.StringLiteral(n)
		ownDocstring := n.Is("Name") && name == "__doc__"
		return n.LastName() == name && n.Word("ctx") == "Load" && !ownDocstring || owner == name && text == name ||
			n.Is("alias") && topName(n.Word("name")) == name || topName(n.Word("module")) == name
	})
}

var importLine = regexp.MustCompile(`(?m)(?:^|[:;])[ \t]*(?:from[ \t]+(\w+)[\w.]*[ \t]+import\b|import[ \t]+([\w., \t]+?)[ \t]*(?:$|[#;\\\r]))`)

// importsLibrary goes by the text of the files, so that it parses none.
func importsLibrary(p *project.Project) bool {
	for _, file := range p.Paths() {
		if p.IsTest(file) {
			continue
		}
		source, _ := p.Source(file) // one that cannot be read imports nothing
		for _, match := range importLine.FindAllStringSubmatch(source, -1) {
			for name := range strings.SplitSeq(match[1]+match[2], ",") {
				top := topName(append(strings.Fields(name), "")[0])
				if top != "" && top != "typing_extensions" && !p.Python.IsStdlib(top) && !p.HasModuleNamed(top) {
					return true
				}
			}
		}
	}
	return false
}
