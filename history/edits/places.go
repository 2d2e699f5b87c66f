package edits

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// This file has the names that placeRules go by, and finds out whether the project uses such a file after all.

var (
	testFolders = pyast.Names("test tests testing unittests unit_tests testdata")
	docFolders  = pyast.Names("doc docs documentation example examples demo demos benchmarks")
	newsFolders = pyast.Names("changelog changelog.d changes news newsfragments licenses licences LICENSES")
	toolFolders = pyast.Names(`.github .gitlab .circleci .ci ci .azure-pipelines .buildkite .devcontainer .vscode
		.idea`)
	// scriptFolders hold what a project's developers run, and its users do not.
	scriptFolders = pyast.Names("scripts tools")

	docFile = regexp.MustCompile(`(?i)^(readme|changelog|changes|history|news|(release[-_]?)?notes|authors|` +
		`contributors|maintainers|thanks|contributing|code_of_conduct|security|support|licen[cs]e|copying|notice|` +
		`citation|todo|interface)([-_]\w+)*(\.(md|rst|txt|adoc|cff|apache|bsd|mit))?$`)
	toolFile = regexp.MustCompile(`^(\.(git(ignore|attributes|-blame-ignore-revs|lab-ci\.yml)|editorconfig|mailmap|` +
		`dockerignore|flake8|pylintrc|coveragerc|isort\.cfg|style\.yapf|bumpversion\.(cfg|toml)|` +
		`pre-commit-config\.ya?ml|readthedocs\.ya?ml|travis\.yml)|` +
		`\.?(codecov\.ya?ml|ruff\.toml|mypy\.ini|appveyor\.yml)|` +
		`tox\.(ini|toml)|pytest\.ini|pyrightconfig\.json|mkdocs\.ya?ml|azure-pipelines\.yml|noxfile\.py|[Jj]ustfile|` +
		`toxfile\.py|CODEOWNERS|` +
		`(dev|test|docs?)[-_]requirements\.(txt|in)|requirements[-_](dev|tests?|docs?|lint)\.(txt|in))$`)
	developmentRequirements = regexp.MustCompile(`(^|/)requirements/(dev|test|doc|lint|typing)\w*\.(txt|in)$`)
)

func isPython(file string) bool { return path.Ext(file) == ".py" }

// topFolder returns "" for a file at the root.
func topFolder(file string) string {
	if top, _, isNested := strings.Cut(file, "/"); isNested {
		return top
	}
	return ""
}

// isRoot reports whether a folder is that of the repository, or of one of the distributions in it.
func isRoot(p *project.Project, folder string) bool {
	_, err := fs.Stat(p.FS, path.Join(folder, "pyproject.toml"))
	return folder == "." || err == nil || has(p.Paths(), path.Join(folder, "setup.py"))
}

// isTestFolder reports whether a module in a folder is a test, whatever its name.
func isTestFolder(p *project.Project, folder string) bool {
	return p.IsTest(path.Join(folder, "module.py"))
}

// holdsTests tells a test from a module that only has such a name, as test_utils.py and speed_test.py may.
func holdsTests(p *project.Project, file string) bool {
	base := path.Base(file)
	if !strings.Contains(base, "test") { // a build script
		return false
	}
	if base == "conftest.py" || !has(p.Paths(), file) {
		return true
	}
	tree := p.Module(file).Tree
	if !tree.Any(definesTest) || tree.Any(isTestWithResult) {
		return false
	}
	// Users can import what a package holds, so there a name such as test_connection is not enough.
	return !p.InPackage(file) || tree.Any(showsTesting)
}

// isTestWithResult recognises a def that is named like a test but returns a value, which only a caller can want.
func isTestWithResult(def *pyast.Node) bool {
	if !project.IsDef(def) || !definesTest(def) || def.FirstDecorator() != nil { // a fixture has a decorator
		return false
	}
	return def.Any(func(n *pyast.Node) bool { return n.Is(pyast.Return) && n.In == def.Scope && n.Value() != nil })
}

var testFrameworks = pyast.Names("pytest unittest hypothesis nose absl")

// showsTesting recognises the import of a test framework, a subclass of TestCase, and a test that asserts something.
func showsTesting(n *pyast.Node) bool {
	switch n.Kind {
	case pyast.Import:
		isFramework := func(alias *pyast.Node) bool { return testFrameworks[syntax.FirstPart(alias.Name())] }
		return slices.ContainsFunc(n.Aliases(), isFramework)
	case pyast.ImportFrom:
		return testFrameworks[syntax.FirstPart(n.ModuleName())]
	case pyast.ClassDef:
		return slices.ContainsFunc(n.Bases(), isTestCase)
	}
	asserts := func(part *pyast.Node) bool {
		return part.Is(pyast.Assert) || strings.HasPrefix(part.Func().LastName(), "assert")
	}
	return definesTest(n) && n.Any(asserts)
}

func isTestCase(base *pyast.Node) bool { return strings.HasSuffix(base.LastName(), "TestCase") }

// definesTest recognises a def or a class that pytest or unittest would collect.
func definesTest(n *pyast.Node) bool {
	if project.IsDef(n) {
		return strings.HasPrefix(n.Name(), "test")
	}
	return n.Is(pyast.ClassDef) && (strings.HasPrefix(n.Name(), "Test") || slices.ContainsFunc(n.Bases(), isTestCase))
}

// isNamedByCode reports whether the project's own code imports a file, or has a path with its name or its folder's.
func (l *Ledger) isNamedByCode(file string) bool {
	top, base := topFolder(file), path.Base(file)
	stem := strings.TrimSuffix(base, path.Ext(base))
	mayBePlugin := isPython(file) && l.new.InPackage(file) && !isTestFolder(l.new, path.Dir(file))
	if mayBePlugin && l.inData(stem) {
		return true
	}
	return slices.ContainsFunc([]*project.Project{l.new, l.old}, func(p *project.Project) bool {
		return has(p.Paths(), file) && isImportedByCode(p, file, map[string]bool{}) ||
			base != "__init__.py" && hasPathWith(p, base) ||
			top == "" && stem != "" && hasPathWith(p, stem+"*") ||
			top != "" && !testFolders[top] && hasPathWith(p, top)
	})
}

// isImportedByCode reports whether code that is not inert by its place imports a file, directly or through others.
func isImportedByCode(p *project.Project, file string, seen map[string]bool) bool {
	seen[file] = true
	if !mayBeImportedByCode(p, file) {
		return false
	}
	return slices.ContainsFunc(p.Module(file).Importers(), func(m *project.Module) bool {
		return placeOf(p, m.Path) == "" || !seen[m.Path] && isImportedByCode(p, m.Path, seen)
	})
}

type (
	importedFolderKey string
	pathPartKey       string
)

// mayBeImportedByCode goes by words, so that the usual edit of a test parses nothing.
func mayBeImportedByCode(p *project.Project, file string) bool {
	isCode := func(user string) bool { return placeOf(p, user) == "" }
	stem := path.Base(strings.TrimSuffix(strings.TrimSuffix(file, ".py"), "/__init__"))
	if slices.ContainsFunc(p.FilesWith(stem), isCode) {
		return true
	}
	top := topFolder(file)
	return top != "" && project.Memo(p, importedFolderKey(top), func() bool {
		pattern := regexp.MustCompile(`(from|import) +` + regexp.QuoteMeta(top) + `\b`)
		return slices.ContainsFunc(p.MatchingLine(top, pattern), isCode)
	})
}

// hasPathWith reports whether a string, in code that users run, is a path or a dotted name with a given part.
func hasPathWith(p *project.Project, part string) bool {
	return project.Memo(p, pathPartKey(part), func() bool {
		worthParsing := regexp.MustCompile(`["'/}]` + regexp.QuoteMeta(part) + `["'/.]`)
		isPath := regexp.MustCompile(`^(\S*/)?` + regexp.QuoteMeta(part) + `([/.]\S*)?$`)
		return slices.ContainsFunc(p.FilesWith(wordPattern.FindString(part)), func(user string) bool {
			if placeOf(p, user) != "" || !p.InPackage(user) && scriptFolders[topFolder(user)] {
				return false
			}
			source, _ := p.Source(user) // one that cannot be read names nothing
			if !strings.Contains(source, part) || !worthParsing.MatchString(source) {
				return false
			}
			m := p.Module(user)
			return m.Err != nil || m.Tree.Any(func(n *pyast.Node) bool {
				text := syntax.StringValue(n)
				if text == "" || !isPath.MatchString(text) || strings.Contains(text, "://") {
					return false
				}
				return !m.Parent(n).Is(pyast.Subscript, pyast.Compare) // as in table["docs"], which opens nothing
			})
		})
	})
}

// maxDataBytes bounds a file in which names are looked for. A larger one is no template or configuration.
const maxDataBytes = 256 << 10

var (
	wordPattern = regexp.MustCompile(`\w+`)
	dottedName  = regexp.MustCompile(`\w+([.:]\w+)+`)
	// holdsNoNames lists the suffixes of files that cannot name Python code.
	holdsNoNames = pyast.Names(".po .pot .mo .css .js .map .svg .png .gif .jpg .jpeg .ico .woff .woff2 .ttf .lock")
	// fileLists have the path of every file of a distribution.
	fileLists = pyast.Names("RECORD SOURCES.txt")
)

type dataWordsKey struct{}

// inData reports whether a word, or a whole dotted name, is in a file of the new revision that is neither Python nor
// inert by its place. Such a file may be a template or a list of entry points, and so name code.
func (l *Ledger) inData(name string) bool {
	return project.Memo(l.new, dataWordsKey{}, func() map[string]bool { return dataWords(l.new) })[name]
}

func dataWords(p *project.Project) map[string]bool {
	words := map[string]bool{}
	for _, file := range p.Data() {
		if holdsNoNames[path.Ext(file)] || fileLists[path.Base(file)] || placeOf(p, file) != "" {
			continue
		}
		content, _ := fs.ReadFile(p.FS, file) // one that cannot be read names nothing
		if len(content) > maxDataBytes || !utf8.Valid(content) {
			continue
		}
		for _, found := range slices.Concat(wordPattern.FindAll(content, -1), dottedName.FindAll(content, -1)) {
			words[string(found)] = true
		}
	}
	return words
}
