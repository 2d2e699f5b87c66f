package edits

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// This file has the closed list of places whose files are inert, unless the project's own code names them.

var (
	testFolders = pyast.Names("test tests testing unittests unit_tests testdata")
	docFolders  = pyast.Names(`doc docs documentation example examples demo demos benchmarks changelog changelog.d changes
		news newsfragments licenses licences LICENSES`)
	toolFolders = pyast.Names(".github .gitlab .circleci .ci ci .azure-pipelines .buildkite .devcontainer .vscode .idea")

	docFile = regexp.MustCompile(`(?i)^(readme|changelog|changes|history|news|(release[-_]?)?notes|authors|contributors|maintainers|thanks|` +
		`contributing|code_of_conduct|security|support|licen[cs]e|copying|notice|citation|todo|interface)([-_.][\w.-]*)?$`)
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
	case p.IsTest(path.Join(path.Dir(file), "module.py")) || isPython && p.IsTest(file) && !toolFile.MatchString(base) && base != "conf.py":
		if p.InPackage(file) && !slices.ContainsFunc(folders, func(name string) bool { return testFolders[name] }) && !holdsTests(p, file) {
			return ""
		}
		return Tests
	case p.InPackage(file):
		return ""
	case testFolders[folders[0]] && !isPython:
		return Tests
	case docFolders[folders[0]] && !(isPython && len(p.Paths()) == len(p.Under(folders[0]))) || !isPython && docFile.MatchString(base):
		return Documentation
	case toolFolders[folders[0]] || toolFile.MatchString(base) || developmentRequirements.MatchString(file):
		return Tooling
	}
	return ""
}

var definesTest = regexp.MustCompile(`(?m)^\s*(def test|async def test|class \w*Test|(import|from) (pytest|unittest)\b)`)

// holdsTests tells a test within a package from a module that the package offers, such as test_utils.py.
func holdsTests(p *project.Project, file string) bool {
	source, err := p.Source(file)
	return err != nil || definesTest.MatchString(source)
}

// isNamed reports whether the project's own code imports a file, or spells its name or that of its folder as a path.
func (l *Ledger) isNamed(file string) bool {
	return slices.ContainsFunc([]*project.Project{l.new, l.old}, func(p *project.Project) bool {
		if has(p.Paths(), file) && l.isImported(p, file) {
			return true
		}
		top, _, nested := strings.Cut(file, "/")
		return namesPath(p, `["'/]`, path.Base(file), `["']`) || nested && !testFolders[top] && l.namedFolders.Get(nameIn{p, top}, func() bool {
			return namesPath(p, `(["'](\.\.?/)*|/ *["'])`, top, `(/|["'] *[/,)])`)
		})
	})
}

type nameIn struct {
	project *project.Project
	name    string
}

// isImported parses a file only if code that is not inert by its own place spells its name.
func (l *Ledger) isImported(p *project.Project, file string) bool {
	stem := path.Base(strings.TrimSuffix(strings.TrimSuffix(file, ".py"), "/__init__"))
	counts := func(user string) bool { return placeOf(p, user) == "" }
	return slices.ContainsFunc(p.Spelling(stem), counts) &&
		slices.ContainsFunc(l.importsOf(p.Module(file), ""), func(site project.Site) bool { return counts(site.Module.Path) })
}

// scriptFolders hold what a project's developers run, and its users do not.
var scriptFolders = pyast.Names("scripts tools")

func topFolder(file string) string {
	top, _, _ := strings.Cut(file, "/")
	return top
}

var firstWord = regexp.MustCompile(`\w+`)

// namesPath reports whether code that is not inert by its own place spells a name between two patterns.
func namesPath(p *project.Project, before, name, after string) bool {
	pattern := regexp.MustCompile(before + regexp.QuoteMeta(name) + after)
	return name != "__init__.py" && slices.ContainsFunc(p.Spelling(firstWord.FindString(name)), func(user string) bool {
		source, _ := p.Source(user) // one that cannot be read names nothing
		return placeOf(p, user) == "" && (p.InPackage(user) || !scriptFolders[topFolder(user)]) &&
			strings.Contains(source, name) && pattern.MatchString(source)
	})
}
