package edits

import (
	"bytes"
	"io/fs"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/reflection"
	"asbefore/internal/python/pyast"
)

// This file tells what a project declares of its package, such as its dependencies, from what only tools read.

var (
	// developmentTools only check, format or test code, or build its documentation.
	developmentTools = pyast.Names(`ruff black isort flake8 pylint pycodestyle pydocstyle mypy pyright basedpyright ty
		pyrefly pytest coverage tox nox codespell typos bandit vulture towncrier bumpversion commitizen interrogate
		docformatter yapf check-manifest check-wheel-contents deptry pyproject-fmt numpydoc_validation sphinx doc8
		pytest_env`)
	// descriptiveKeys are the metadata that is there for people.
	descriptiveKeys = pyast.Names(`description readme authors maintainers keywords classifiers urls license
		license-files`)
	// developmentExtras are the optional dependencies that only developers install.
	developmentExtras = pyast.Names("dev test tests testing doc docs lint typing")
	tomlParsers       = pyast.Names("tomllib tomli toml tomlkit")
)

// contents returns the two versions of a file. An absent one is empty, and so declares nothing.
func (l *Ledger) contents(file string) (old, new []byte) {
	old, _ = fs.ReadFile(l.old.FS, file)
	new, _ = fs.ReadFile(l.new.FS, file)
	return bytes.TrimPrefix(old, []byte("\ufeff")), bytes.TrimPrefix(new, []byte("\ufeff"))
}

func (l *Ledger) samePackagingInPyproject(file string) bool {
	if path.Base(file) != "pyproject.toml" {
		return false
	}
	oldText, newText := l.contents(file)
	old, new := map[string]any{}, map[string]any{}
	if toml.Unmarshal(oldText, &old) != nil || toml.Unmarshal(newText, &new) != nil {
		return false
	}
	parsesTOML := func(library string) bool { return tomlParsers[library] }
	codeMayReadIt := l.isNamedByCode(file) || reflection.ImportsLibrary(l.new, parsesTOML)
	for _, document := range []map[string]any{old, new} {
		dropKeys(document, "tool", pyast.Names("asbefore")) // or else each allowance would need an allowance
		if !codeMayReadIt {
			dropDevelopmentKeys(document)
		}
	}
	return reflect.DeepEqual(old, new)
}

// dropDevelopmentKeys deletes the parts of a pyproject.toml that cannot change what is installed.
func dropDevelopmentKeys(document map[string]any) {
	metadata, _ := document["project"].(map[string]any)
	dropKeys(metadata, "optional-dependencies", developmentExtras)
	dropKeys(document, "project", descriptiveKeys)
	dropKeys(document, "tool", developmentTools)
	delete(document, "dependency-groups")
}

// dropKeys deletes some keys of a table within another, and that table too if it is then empty.
func dropKeys(outer map[string]any, table string, keys map[string]bool) {
	inner, isTable := outer[table].(map[string]any)
	maps.DeleteFunc(inner, func(key string, _ any) bool { return keys[key] })
	if isTable && len(inner) == 0 {
		delete(outer, table)
	}
}

func (l *Ledger) samePackagingInSetupCfg(file string) bool {
	if path.Base(file) != "setup.cfg" || l.isNamedByCode(file) {
		return false
	}
	old, new := l.contents(file)
	return slices.Equal(packagingLines(old), packagingLines(new))
}

// packagingLines returns the lines of a setup.cfg, without comments and the sections of development tools.
func packagingLines(text []byte) (kept []string) {
	isSeparator := func(r rune) bool { return strings.ContainsRune(":-.]", r) }
	inToolSection := false
	for line := range strings.Lines(string(text)) {
		line = strings.TrimRight(line, " \t\r\n")
		if section, isHeader := strings.CutPrefix(line, "["); isHeader { // [flake8], [tool:pytest], [mypy-shop.*]
			words := strings.FieldsFunc(strings.TrimPrefix(section, "tool:"), isSeparator)
			inToolSection = len(words) > 0 && developmentTools[words[0]]
		}
		if !inToolSection && line != "" && line[0] != '#' && line[0] != ';' {
			kept = append(kept, line)
		}
	}
	return kept
}

var (
	// metadataFile captures a file's name within a .dist-info or an .egg-info. That is "" for an sdist's PKG-INFO.
	metadataFile = regexp.MustCompile(`^(?:(?:.*/)?[^/]+\.(?:dist|egg)-info/|(?:PKG-INFO$))(.*)$`)
	// bookkeeping matches the files of a distribution that only installers and people read.
	bookkeeping = regexp.MustCompile(
		`^(RECORD|WHEEL|INSTALLER|SOURCES\.txt|top_level\.txt|dependency_links\.txt|(not-)?zip-safe|licenses/.*)$`)
	requirementField = regexp.MustCompile(`(?m)^(Name|Requires-Dist|Requires-Python|Provides-Extra):.*?\r?$`)
	versionField     = regexp.MustCompile(`(?m)^Version:.*?\r?$`)
)

// sameInstalledMetadata judges a file that a build wrote. The name of its folder has the version in it, so the two
// versions of the file have different paths, and are paired by their names within the folder.
func (l *Ledger) sameInstalledMetadata(file string) bool {
	match := metadataFile.FindStringSubmatch(file)
	if match == nil {
		return false
	}
	name := match[1]
	if bookkeeping.MatchString(name) || docFile.MatchString(name) {
		return true
	}
	readsVersion := len(l.new.FilesWith("metadata")) > 0 || len(l.new.FilesWith("pkg_resources")) > 0
	old, new := installedMetadata(l.old, name, readsVersion), installedMetadata(l.new, name, readsVersion)
	_, err := fs.Stat(l.new.FS, file)
	isReplaced := err != nil && len(new) > 0 // then the new file's edit stands for both
	return isReplaced || slices.Equal(old, new)
}

// installedMetadata returns what code or an installer acts on, in a revision's metadata files of one name.
func installedMetadata(p *project.Project, name string, withVersion bool) (texts []string) {
	for _, file := range p.Data() {
		if match := metadataFile.FindStringSubmatch(file); match == nil || match[1] != name {
			continue
		}
		content, _ := fs.ReadFile(p.FS, file) // one that cannot be read declares nothing
		if name != "" && name != "METADATA" && name != "PKG-INFO" {
			texts = append(texts, string(content))
			continue
		}
		texts = append(texts, requirementField.FindAllString(string(content), -1)...)
		if withVersion {
			texts = append(texts, versionField.FindString(string(content)))
		}
	}
	return texts
}
