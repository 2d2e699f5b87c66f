package runner

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/tomlplace"
)

// This file gives the revisions the extension modules that were built in place.
// Git ignores them, so no revision has any.

var (
	nativeSource = regexp.MustCompile(`(?i)\.(c|cc|cpp|cxx|cu|h|hh|hpp|pyx|pxd|pxi|rs|f|f90|go|zig|m|mm|s)$`)
	// notBuiltFrom matches what is known to be no source of an extension. A build may read any other file.
	notBuiltFrom = regexp.MustCompile(`(?i)^(docs?|tests?|examples?|benchmarks?)/|^\.(git|pre-commit|readthedocs)|` +
		`\.(pyi?|md|rst|ipynb|png|jpe?g|gif|svg|ico|pdf)$|` +
		`(^|/)(requirements[^/]*\.(txt|in)|(uv|poetry|pdm)\.lock|(tox|pytest|mypy)\.ini|py\.typed|licen[cs]e[^/]*)$`)
	buildScript = regexp.MustCompile(`(^|/)(setup|conanfile|[^/]*build[^/]*)\.py$`)
	otherTools  = strings.Fields("asbefore black coverage isort mypy pyright pytest ruff")
)

// findExtensions gives each revision a build of its own sources. If one has no such build, then none gets any,
// or the missing build would show as a difference.
func (e *Environment) findExtensions(ctx context.Context) {
	found := map[string]map[string]string{}
	for _, s := range slices.Backward(e.sources) {
		if s.Home != "" && found[s.Home] == nil {
			found[s.Home] = e.builtIn(ctx, s)
		}
	}
	names := map[string]string{}
	for _, built := range found {
		maps.Copy(names, built)
	}
	if len(names) == 0 {
		return
	}
	for _, s := range e.sources {
		if !slices.ContainsFunc(slices.Collect(maps.Keys(names)), func(name string) bool { return !has(s.FS, name) }) {
			e.built = append(e.built, nil) // a wheel brings its own
			continue
		}
		built, why := e.buildFor(s, found)
		if built == nil {
			e.withhold(slices.Sorted(maps.Keys(names)), why)
			return
		}
		e.built = append(e.built, built)
	}
}

// buildFor tries a revision's own home first. Without a build that fits, it says why the first does not.
func (e *Environment) buildFor(s Source, found map[string]map[string]string) (_ map[string]string, why string) {
	for _, home := range append([]Source{s}, e.sources...) {
		built := found[home.Home]
		if len(built) == 0 {
			continue
		}
		problem := whyStale(s.FS, home.Home, built)
		for _, other := range e.sources {
			if name := missingSource(s.FS, other.FS, home.Home); problem == "" && name != "" {
				problem = name + " is not the same in both revisions and on disk"
			}
		}
		if problem == "" {
			return built, ""
		} else if why == "" {
			why = problem
		}
	}
	return nil, why
}

func (e *Environment) withhold(names []string, why string) {
	e.built = nil
	for _, name := range names {
		if stem := e.moduleStem(name); stem != "" {
			e.Withheld = append(e.Withheld, stem)
		}
	}
	e.notes = append(e.notes, fmt.Sprintf("what was built in place (%s) was not used, "+
		"and no input that needs it counts: %s; build it again if it is out of date, "+
		"or compare two folders that each have their own build",
		strings.Join(names[:min(len(names), 3)], ", "), why))
}

// moduleStem returns an extension's path less its suffix, or "" if this interpreter would not import the file.
func (e *Environment) moduleStem(name string) string {
	for _, suffix := range e.paths.Suffixes {
		if stem, found := strings.CutSuffix(name, suffix); found && !strings.Contains(path.Base(stem), ".") {
			return stem
		}
	}
	return ""
}

// builtIn lists the shared libraries that lie beside the revisions' Python files or their extensions' sources, or in
// a build folder on the import path. It leaves out a compiled form of a Python file, since that file is what counts.
func (e *Environment) builtIn(ctx context.Context, s Source) map[string]string {
	folders, built := map[string]bool{}, map[string]string{}
	walk(s.FS, func(name string) {
		if path.Ext(name) == ".py" || nativeSource.MatchString(name) {
			for folder := path.Dir(name); !folders[folder]; folder = path.Dir(folder) {
				folders[folder] = true
			}
		}
	})
	for _, folder := range e.builds {
		_ = fs.WalkDir(os.DirFS(s.Home), folder, func(name string, entry fs.DirEntry, err error) error {
			folders[name] = err == nil && entry.IsDir()
			return ctx.Err()
		})
	}
	for folder, isFolder := range folders {
		if !isFolder {
			continue
		}
		libraries, _ := librariesIn(filepath.Join(s.Home, folder))
		for _, file := range libraries {
			name := relative(s.Home, file)
			stem, target := e.moduleStem(name), resolved(file)
			otherPython := stem == "" && strings.Contains(path.Base(name), ".cpython-")
			isLibrary := sharedLibrary.MatchString(filepath.Base(target))
			if isLibrary && !has(s.FS, name) && !otherPython && !e.anyRevisionHas(stem+".py") {
				built[name] = target
			}
		}
	}
	return built
}

func has(files fs.FS, name string) bool {
	_, err := fs.Stat(files, name)
	return err == nil
}

func walk(files fs.FS, visit func(name string)) {
	_ = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error { // a snapshot's folders all open
		if err == nil && !entry.IsDir() {
			visit(name)
		}
		return nil
	})
}

func maybeSource(name string) bool {
	return !notBuiltFrom.MatchString(name) || buildScript.MatchString(name) || nativeSource.MatchString(name)
}

// whyStale says why what was built in a folder may not be a build of a revision, or returns "".
func whyStale(revision fs.FS, home string, built map[string]string) (why string) {
	libraries := slices.Collect(maps.Values(built))
	walk(revision, func(name string) {
		if why != "" || !maybeSource(name) {
			return
		}
		file := filepath.Join(home, name)
		ours, err := fs.ReadFile(revision, name)
		theirs, diskErr := os.ReadFile(file)
		switch {
		case err != nil || diskErr != nil || !sameForBuild(name, ours, theirs):
			why = name + " is not the same in both revisions and on disk"
		case nativeSource.MatchString(name) && !slices.ContainsFunc(libraries, builtAfter(file)):
			why = name + " is newer than the build"
		}
	})
	return why
}

func builtAfter(source string) func(library string) bool {
	return func(library string) bool {
		before, err := os.Stat(source)
		after, afterErr := os.Stat(library)
		return err == nil && afterErr == nil && !after.ModTime().Before(before.ModTime())
	}
}

// missingSource returns a source that another revision and the folder have, and this revision lacks, or "".
func missingSource(revision, other fs.FS, home string) (missing string) {
	walk(other, func(name string) {
		if !has(revision, name) && maybeSource(name) && exists(home, name) {
			missing = name
		}
	})
	return missing
}

// sameForBuild compares two versions of a file. In pyproject.toml, it passes over the tables that no build reads.
func sameForBuild(name string, a, b []byte) bool {
	if same := bytes.Equal(a, b); same || path.Base(name) != "pyproject.toml" {
		return same
	}
	var documents [2]map[string]any
	for i, text := range [][]byte{a, b} {
		document, _, err := tomlplace.Read(text)
		if err != nil {
			return false
		}
		tools, _ := document["tool"].(map[string]any)
		maps.DeleteFunc(tools, func(tool string, _ any) bool { return slices.Contains(otherTools, tool) })
		maps.DeleteFunc(document, func(table string, _ any) bool {
			return table == "project" || table == "dependency-groups" || table == "tool" && len(tools) == 0
		})
		documents[i] = document
	}
	return reflect.DeepEqual(documents[0], documents[1])
}
