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

	"asbefore/internal/python/pyast"
)

// This file tells what a project declares of its package, such as its dependencies, from what only tools read.

// inertContent looks into the files in which a project declares both its package and its tools.
func (l *Ledger) inertContent(file string) Inertness {
	if name := metadataFile.FindStringSubmatch(file); name != nil {
		return l.inertMetadata(file, name[len(name)-1])
	}
	old, _ := fs.ReadFile(l.old.FS, file) // an absent file declares nothing
	new, _ := fs.ReadFile(l.new.FS, file)
	var read func([]byte) (any, bool)
	switch path.Base(file) {
	case "pyproject.toml":
		read = packagingInTOML
		if l.isNamed(file) || l.importsAny("tomllib", "tomli", "toml", "tomlkit") {
			read = withoutOurSettings
		}
	case "setup.cfg":
		if read = packagingInINI; l.isNamed(file) {
			return ""
		}
	default:
		before, after := l.old.Module(file), l.new.Module(file)
		if before != nil && after != nil && before.Err == nil && after.Err == nil && spelling(before.Tree) == spelling(after.Tree) {
			return Layout
		}
		return ""
	}
	before, understood := read(old)
	after, alsoUnderstood := read(new)
	if understood && alsoUnderstood && reflect.DeepEqual(before, after) {
		return Tooling
	}
	return ""
}

// developmentTools only check, format or test code, or build its documentation.
var developmentTools = pyast.Names(`ruff black isort flake8 pylint pycodestyle pydocstyle mypy pyright basedpyright ty pyrefly
	pytest coverage tox nox codespell typos bandit vulture towncrier bumpversion commitizen interrogate docformatter yapf
	check-manifest check-wheel-contents deptry pyproject-fmt numpydoc_validation sphinx doc8 pytest_env`)

// describesPackage lists the metadata that is there for people, and developmentExtras the groups for developers.
var (
	describesPackage  = pyast.Names("description readme authors maintainers keywords classifiers urls license license-files")
	developmentExtras = pyast.Names("dev test tests testing doc docs lint typing")
)

func (l *Ledger) importsAny(libraries ...string) bool {
	return slices.ContainsFunc(l.librariesOf(l.new), func(name string) bool { return slices.Contains(libraries, name) })
}

// withoutOurSettings returns a pyproject.toml without [tool.asbefore], so that an allowance is never an edit to allow.
func withoutOurSettings(text []byte) (any, bool) {
	document := map[string]any{}
	err := toml.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &document)
	dropKeys(document, "tool", pyast.Names("asbefore"))
	return document, err == nil
}

// packagingInTOML returns a pyproject.toml without the tables that cannot change what is installed.
func packagingInTOML(text []byte) (any, bool) {
	read, understood := withoutOurSettings(text)
	document := read.(map[string]any)
	metadata, _ := document["project"].(map[string]any)
	dropKeys(metadata, "optional-dependencies", developmentExtras)
	dropKeys(document, "project", describesPackage)
	dropKeys(document, "tool", developmentTools)
	delete(document, "dependency-groups")
	return document, understood
}

// dropKeys deletes some keys of a table within another, and that table too if it is then empty.
func dropKeys(outer map[string]any, table string, keys map[string]bool) {
	if inner, ok := outer[table].(map[string]any); ok {
		if maps.DeleteFunc(inner, func(key string, _ any) bool { return keys[key] }); len(inner) == 0 {
			delete(outer, table)
		}
	}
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

var (
	metadataFile = regexp.MustCompile(`^(?:(?:.*/)?[^/]+\.(?:dist|egg)-info/|(?:PKG-INFO$))(.*)$`)
	// bookkeeping lists the files of a distribution that only installers and people read.
	bookkeeping = regexp.MustCompile(`^(RECORD|WHEEL|INSTALLER|SOURCES\.txt|top_level\.txt|dependency_links\.txt|(not-)?zip-safe|licenses/.*)$`)
	requirement = regexp.MustCompile(`(?m)^(Name|Requires-Dist|Requires-Python|Provides-Extra):.*?\r?$`)
	version     = regexp.MustCompile(`(?m)^Version:.*?\r?$`)
)

// inertMetadata judges a file that a build wrote. The name of its folder has the version, so it is paired by its own.
func (l *Ledger) inertMetadata(file, name string) Inertness {
	if bookkeeping.MatchString(name) || docFile.MatchString(name) && name != "PKG-INFO" {
		return Tooling
	}
	readsVersion := len(l.new.Mentioning("metadata"))+len(l.new.Mentioning("pkg_resources")) > 0
	var texts [2][]string
	for side, p := range l.sides() {
		for _, other := range p.Data() {
			if found := metadataFile.FindStringSubmatch(other); found == nil || found[1] != name {
				continue
			} else if content, _ := fs.ReadFile(p.FS, other); name != "" && name != "METADATA" && name != "PKG-INFO" {
				texts[side] = append(texts[side], string(content))
			} else if texts[side] = append(texts[side], requirement.FindAllString(string(content), -1)...); readsVersion {
				texts[side] = append(texts[side], version.FindString(string(content)))
			}
		}
	}
	_, err := fs.Stat(l.new.FS, file)
	if slices.Equal(texts[0], texts[1]) || err != nil && len(texts[1]) > 0 { // then the new file's edit stands for both
		return Tooling
	}
	return ""
}
