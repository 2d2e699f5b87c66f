package edits

import (
	"bytes"
	"io/fs"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
	"asbefore/internal/result"
)

// This file makes the edits of files that are not the project's own Python code.

// isCode reports whether a Python file is read statement by statement.
func (l *Ledger) isCode(p *project.Project, file string, selectors Selectors) bool {
	if p.IsTest(file) && selectors.PointInto(p, file) {
		return true
	}
	if isBuildScript(p, file) {
		return false
	}
	return l.inertPlace(file) == "" || selectors.PointInto(p, file)
}

func isBuildScript(p *project.Project, file string) bool {
	return p.IsTest(file) && slices.Contains([]string{"setup.py", "hatch_build.py", "pdm_build.py"}, path.Base(file))
}

func (l *Ledger) fileEdit(file string) *Edit {
	e := &Edit{Path: file, Name: result.FileEdit, Inert: l.inertPlace(file)}
	if e.Inert == "" {
		e.Inert = l.inertContent(file)
	}
	if e.Inert != "" {
		return e
	}
	e.Fingerprints = [2]string{l.contentDigest(0, file), l.contentDigest(1, file)}
	switch base := path.Base(file); {
	case declaresPackages[base] || strings.HasSuffix(base, ".lock") || strings.HasPrefix(base, "requirements"):
		e.obstruct(result.CodeNotPython, "it decides what is installed, and both versions ran in one environment")
	default:
		e.obstruct(result.CodeNotPython, "it is not Python, and code may read it")
	}
	return e
}

var declaresPackages = pyast.Names("pyproject.toml setup.py setup.cfg Pipfile environment.yml MANIFEST.in hatch_build.py pdm_build.py")

func (l *Ledger) contentDigest(side int, file string) string {
	content, err := fs.ReadFile(l.sides()[side].FS, file)
	if err != nil {
		return Digest()
	}
	return Digest(string(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))))
}

// Unread returns the edit of something that the snapshots leave out, such as a submodule, from its two hashes.
func Unread(file, why, old, new string) *Edit {
	e := &Edit{Path: file, Name: result.FileEdit, Fingerprints: [2]string{Digest(old), Digest(new)}}
	e.obstruct(result.CodeNotPython, "%s", why)
	return e
}

// lostModes returns an edit for each script that is as it was, but can no longer be executed.
func (l *Ledger) lostModes() (all []*Edit) {
	executable := func(p *project.Project, file string) bool {
		info, err := fs.Stat(p.FS, file)
		return err != nil || info.Mode()&0o100 != 0
	}
	for _, file := range slices.Concat(l.old.Paths(), l.old.Data()) {
		if l.old != l.new && executable(l.old, file) && !executable(l.new, file) && l.inertPlace(file) == "" {
			if content, _ := fs.ReadFile(l.new.FS, file); bytes.HasPrefix(content, []byte("#!")) && l.contentDigest(0, file) == l.contentDigest(1, file) {
				all = append(all, Unread(file, "it can no longer be executed", "executable", ""))
			}
		}
	}
	return all
}

// inertContent looks into the files in which a project declares both its package and its tools.
func (l *Ledger) inertContent(file string) Inertness {
	old, _ := fs.ReadFile(l.old.FS, file) // an absent file declares nothing
	new, _ := fs.ReadFile(l.new.FS, file)
	var read func([]byte) (any, bool)
	switch path.Base(file) {
	case "pyproject.toml":
		read = packagingInTOML
	case "setup.cfg":
		read = packagingInINI
	default:
		before, after := l.old.Module(file), l.new.Module(file)
		if before != nil && after != nil && before.Err == nil && after.Err == nil && spelling(before.Tree) == spelling(after.Tree) {
			return Layout
		}
		return ""
	}
	before, understood := read(old)
	after, alsoUnderstood := read(new)
	if understood && alsoUnderstood && reflect.DeepEqual(before, after) && !l.isNamed(file) {
		return Tooling
	}
	return ""
}

// developmentTools only check, format or test code, or build its documentation.
var developmentTools = pyast.Names(`asbefore ruff black isort flake8 pylint pycodestyle pydocstyle mypy pyright basedpyright ty pyrefly
	pytest coverage tox nox codespell typos bandit vulture towncrier bumpversion commitizen interrogate docformatter yapf
	check-manifest check-wheel-contents deptry pyproject-fmt numpydoc_validation sphinx doc8 pytest_env`)

// describesPackage lists the metadata that is there for people, and developmentExtras the groups for developers.
var (
	describesPackage  = pyast.Names("description readme authors maintainers keywords classifiers urls license license-files")
	developmentExtras = pyast.Names("dev test tests testing doc docs lint typing")
)

// packagingInTOML returns a pyproject.toml without the tables that cannot change what is installed.
func packagingInTOML(text []byte) (any, bool) {
	document := map[string]any{}
	if toml.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &document) != nil {
		return nil, false
	}
	drop := func(table map[string]any, key string, harmless map[string]bool) {
		if inner, ok := table[key].(map[string]any); ok {
			for name := range harmless {
				delete(inner, name)
			}
			if len(inner) == 0 {
				delete(table, key)
			}
		}
	}
	metadata, _ := document["project"].(map[string]any)
	drop(metadata, "optional-dependencies", developmentExtras)
	drop(document, "project", describesPackage)
	drop(document, "tool", developmentTools)
	delete(document, "dependency-groups")
	return document, true
}

// packagingInINI returns the lines of a setup.cfg, without comments and the sections of development tools.
func packagingInINI(text []byte) (any, bool) {
	var kept []string
	harmless := false
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		line = strings.TrimRight(line, " \t\r\n")
		if section, starts := strings.CutPrefix(line, "["); starts {
			words := strings.FieldsFunc(strings.TrimPrefix(section, "tool:"), func(r rune) bool { return strings.ContainsRune(":-.]", r) })
			harmless = len(words) > 0 && developmentTools[words[0]]
		}
		if !harmless && line != "" && line[0] != '#' && line[0] != ';' {
			kept = append(kept, line)
		}
	}
	return kept, true
}
