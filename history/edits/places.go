package edits

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// This file has the closed list of places whose files are inert, unless the project's own code names them.

var (
	testFolders = pyast.Names("test tests testing unittests unit_tests testdata")
	docFolders  = pyast.Names(`doc docs documentation example examples demo demos benchmarks`)
	newsFolders = pyast.Names("changelog changelog.d changes news newsfragments licenses licences LICENSES")
	toolFolders = pyast.Names(".github .gitlab .circleci .ci ci .azure-pipelines .buildkite .devcontainer .vscode .idea")

	docFile = regexp.MustCompile(`(?i)^(readme|changelog|changes|history|news|(release[-_]?)?notes|authors|contributors|maintainers|thanks|` +
		`contributing|code_of_conduct|security|support|licen[cs]e|copying|notice|citation|todo|interface)([-_]\w+)*(\.(md|rst|txt|adoc|cff|apache|bsd|mit))?$`)
	toolFile = regexp.MustCompile(`^(\.(git(ignore|attributes|-blame-ignore-revs|lab-ci\.yml)|editorconfig|mailmap|dockerignore|flake8|` +
		`pylintrc|coveragerc|isort\.cfg|style\.yapf|bumpversion\.(cfg|toml)|pre-commit-config\.ya?ml|readthedocs\.ya?ml|travis\.yml)|` +
		`\.?(codecov\.ya?ml|ruff\.toml|mypy\.ini|appveyor\.yml)|tox\.(ini|toml)|pytest\.ini|pyrightconfig\.json|mkdocs\.ya?ml|` +
		`azure-pipelines\.yml|noxfile\.py|[Jj]ustfile|toxfile\.py|CODEOWNERS|(dev|test|docs?)[-_]requirements\.(txt|in)|` +
		`requirements[-_](dev|tests?|docs?|lint)\.(txt|in))$`)
	developmentRequirements = regexp.MustCompile(`(^|/)requirements/(dev|test|doc|lint|typing)\w*\.(txt|in)$`)
)

// inertPlace returns why a file is inert by where it lies, or "".
func (l *Ledger) inertPlace(file string) Inertness {
	why := placeOf(l.new, file)
	if why == "" || placeOf(l.old, file) == "" || l.isNamed(file) {
		return ""
	}
	return why
}

func placeOf(p *project.Project, file string) Inertness {
	folders, base := strings.Split(path.Dir(file), "/"), path.Base(file)
	isPython := path.Ext(file) == ".py"
	switch {
	case isBuildScript(p, file):
		return ""
	case strings.HasSuffix(file, ".proofs.dfy") || strings.HasSuffix(file, ".proofs.lean"):
		return Tooling
	case p.IsTest(path.Join(path.Dir(file), "module.py")) || isPython && p.IsTest(file) && holdsTests(p, file):
		return Tests
	case p.InPackage(file):
		return ""
	case testFolders[folders[0]] && !isPython:
		return Tests
	case docFolders[folders[0]] && (!isPython || len(p.Under(folders[0])) < len(p.Paths())), newsFolders[folders[0]] && !isPython:
		return Documentation
	case docFile.MatchString(base) && isRoot(p, path.Dir(file)):
		return Documentation
	case toolFolders[folders[0]] || toolFile.MatchString(base) || developmentRequirements.MatchString(file):
		return Tooling
	}
	return ""
}

// isRoot reports whether a folder is that of the repository, or of one of the distributions in it.
func isRoot(p *project.Project, folder string) bool {
	_, err := fs.Stat(p.FS, path.Join(folder, "pyproject.toml"))
	return folder == "." || err == nil || has(p.Paths(), path.Join(folder, "setup.py"))
}

var definesTest = regexp.MustCompile(`(?m)^\s*(def test|async def test|class Test|class \w+\(.*TestCase\b)`)

// holdsTests tells a test from a module that only has such a name, as test_utils.py or speed_test.py may.
func holdsTests(p *project.Project, file string) bool {
	source, err := p.Source(file)
	base := path.Base(file)
	return strings.Contains(base, "test") && (err != nil || base == "conftest.py" || definesTest.MatchString(source))
}

// isNamed reports whether the project's own code imports a file, or spells its name or that of its folder as a path.
func (l *Ledger) isNamed(file string) bool {
	top, _, nested := strings.Cut(file, "/")
	base := path.Base(file)
	isPlugin := path.Ext(file) == ".py" && l.new.InPackage(file) && !l.new.IsTest(path.Dir(file)+"/module.py") && l.dataSpells(strings.TrimSuffix(base, ".py"))
	return isPlugin || slices.ContainsFunc([]*project.Project{l.new, l.old}, func(p *project.Project) bool {
		stem := strings.TrimSuffix(base, path.Ext(base))
		return has(p.Paths(), file) && l.isImported(p, file, map[string]bool{}) || base != "__init__.py" && l.namesPath(p, base) ||
			!nested && stem != "" && l.namesPath(p, stem+"*") || nested && !testFolders[top] && l.namesPath(p, top)
	})
}

// isImported reports whether code that is not inert by its own place imports a file, be it through others that are.
// It parses none unless some file spells the name.
func (l *Ledger) isImported(p *project.Project, file string, seen map[string]bool) bool {
	seen[file] = true
	stem := path.Base(strings.TrimSuffix(strings.TrimSuffix(file, ".py"), "/__init__"))
	top := topFolder(file)
	counts := func(user string) bool { return placeOf(p, user) == "" }
	if !slices.ContainsFunc(p.FilesWith(stem), counts) && (top == file || !l.importsFolder(p, top)) {
		return false
	}
	return slices.ContainsFunc(l.importsOf(p.Module(file), ""), func(site project.Site) bool {
		return counts(site.Module.Path) || !seen[site.Module.Path] && l.isImported(p, site.Module.Path, seen)
	})
}

// importsFolder reports whether code that is not inert by its own place has an import that starts with a name.
func (l *Ledger) importsFolder(p *project.Project, top string) bool {
	return l.namedPaths.Get(nameIn{p, "import " + top}, func() bool {
		pattern := regexp.MustCompile(`(from|import) +` + regexp.QuoteMeta(top) + `\b`)
		return slices.ContainsFunc(p.MatchingLine(top, pattern),
			func(user string) bool { return placeOf(p, user) == "" })
	})
}

type nameIn struct {
	project *project.Project
	name    string
}

// scriptFolders hold what a project's developers run, and its users do not.
var scriptFolders = pyast.Names("scripts tools")

func topFolder(file string) string {
	top, _, _ := strings.Cut(file, "/")
	return top
}

// namesPath reports whether a string, in code that is not inert by its own place, is a path or a dotted name that has
// a part.
func (l *Ledger) namesPath(p *project.Project, part string) bool {
	return l.namedPaths.Get(nameIn{p, part}, func() bool {
		inText := regexp.MustCompile(`["'/}]` + regexp.QuoteMeta(part) + `["'/.]`)
		inString := regexp.MustCompile(`^(\S*/)?` + regexp.QuoteMeta(part) + `([/.]\S*)?$`)
		return slices.ContainsFunc(p.FilesWith(wordPattern.FindString(part)), func(user string) bool {
			source, _ := p.Source(user) // one that cannot be read names nothing
			if placeOf(p, user) != "" || !p.InPackage(user) && scriptFolders[topFolder(user)] || !strings.Contains(source, part) || !inText.MatchString(source) {
				return false
			}
			m := p.Module(user)
			return m.Err != nil || m.Tree.Any(func(n *pyast.Node) bool {
				text, _ := project.StringLiteral(n)
				return text != "" && inString.MatchString(text) && !strings.Contains(text, "://") && !m.Parent(n).Is(pyast.Subscript, pyast.Compare)
			})
		})
	})
}
