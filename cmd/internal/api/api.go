package api

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"asbefore/internal/result"
)

// DefaultFile is the usual name of an interface file.
const DefaultFile = "INTERFACE.md"

// Options are what every command takes.
type Options struct {
	Paths  []string // as the user typed them
	Python string   // "" for the active environment's
}

// Written describes a file that a command made or brought up to date.
type Written struct {
	Path    string
	Changed bool
	Holds   string   // such as "2 modules, 9 entries"
	Dropped []string // the paths that an interface file recorded before, and no longer does
}

// Write records the modules at some paths in an interface file. With no paths, it records what the file did before.
func Write(ctx context.Context, options Options, output string) (Written, error) {
	if filepath.Ext(output) != ".md" {
		return Written{}, fmt.Errorf("%s does not end in .md, so `asbefore api check` would not find it; "+
			"give --output a Markdown file", output)
	}
	w, err := openWorkspace(ctx, options.Python)
	if err != nil {
		return Written{}, err
	}
	defer w.close()
	file, err := w.rewritable(w.absolute(output))
	if err != nil {
		return Written{}, err
	}
	before := file.sources()
	if len(options.Paths) > 0 {
		var paths []string
		for _, name := range options.Paths {
			paths = append(paths, relative(filepath.Dir(file.path), w.absolute(name)))
		}
		file.Paths = sortedSet(paths)
	}
	modules, err := w.recordable(file)
	if err != nil {
		return Written{}, err
	}
	file.record(modules)
	written, entries := Written{Path: w.shown(file.path)}, 0
	for _, m := range modules {
		entries += count(m.entries)
	}
	written.Holds = result.Counted(len(modules), "module", "modules") + ", " +
		result.Counted(entries, "entry", "entries")
	for _, old := range before {
		if !slices.ContainsFunc(file.sources(), func(source string) bool { return contains(source, old) }) {
			written.Dropped = append(written.Dropped, w.shown(old))
		}
	}
	written.Changed, err = w.save(file.path, file.text())
	return written, err
}

// rewritable opens an interface file if writing it again would lose nothing, or starts a new one.
func (w *workspace) rewritable(name string) (*interfaceFile, error) {
	if info, err := os.Stat(name); err != nil || info.Size() == 0 {
		return &interfaceFile{newDocument(), name}, nil
	}
	file, err := w.read(name)
	switch {
	case errors.Is(err, errNoMarker):
		return nil, fmt.Errorf("%s was not written by asbefore, and is left alone; "+
			"move it, or name another file with --output", w.shown(name))
	case err == nil && file.userLine > 0:
		return nil, fmt.Errorf("%s: line %d: text added inside a stub would be lost; "+
			"move it outside the code block, where notes are kept", w.shown(name), file.userLine)
	}
	return file, err
}

// recordable returns what the code says of a file's sources, each of which must have a module.
func (w *workspace) recordable(file *interfaceFile) ([]*module, error) {
	if len(file.Paths) == 0 {
		return nil, fmt.Errorf("there is no %s to bring up to date; "+
			"name a module or a package, as in `asbefore api write src/shop`", w.shown(file.path))
	}
	for _, source := range file.sources() {
		if !exists(source) || !isFolder(source) && filepath.Ext(source) != ".py" {
			return nil, fmt.Errorf("there is no Python file or folder %s; name a module or a package by its path",
				w.shown(source))
		}
	}
	modules, empty, err := w.code(file)
	if err == nil && len(empty) > 0 {
		err = fmt.Errorf("%s has no public module, or git ignores it; "+
			"name a package, or each private module's file", w.shown(empty[0]))
	}
	return modules, err
}

// Check compares interface files with the code. With no paths, it takes every one in the tree.
func Check(ctx context.Context, options Options) (*result.Drift, error) {
	w, err := openWorkspace(ctx, options.Python)
	if err != nil {
		return nil, err
	}
	defer w.close()
	files, skipped, err := w.find(options.Paths)
	if err != nil {
		return nil, err
	}
	drift := &result.Drift{Schema: 1, Skipped: skipped}
	for _, file := range files {
		code, _, err := w.code(file)
		if err != nil {
			return nil, err
		}
		checked := compare(file.modules(), code)
		checked.Path = w.shown(file.path)
		drift.Files = append(drift.Files, checked)
	}
	return drift, nil
}

// Tests writes, for each interface file that Check would take, provider tests and consumer fixtures into a folder.
// It writes nothing unless it can write them all without losing an edit.
func Tests(ctx context.Context, options Options, folder string) ([]Written, error) {
	w, err := openWorkspace(ctx, options.Python)
	if err != nil {
		return nil, err
	}
	defer w.close()
	files, _, err := w.find(options.Paths)
	if err != nil {
		return nil, err
	}
	var planned []pytestFile
	makers := map[string]string{}
	for _, file := range files {
		for _, made := range pytestFiles(file.modules()) {
			made.name = w.absolute(filepath.Join(folder, made.name))
			if other := makers[made.name]; other != "" {
				return nil, fmt.Errorf("%s and %s would both make %s; name one at a time, each with its own --out",
					other, w.shown(file.path), w.shown(made.name))
			}
			old, err := os.ReadFile(made.name)
			if exists(made.name) && (err != nil || !isUnedited(string(old))) {
				return nil, fmt.Errorf("%s was edited, or was not written by asbefore, and is left alone; "+
					"move it, or name another folder with --out", w.shown(made.name))
			}
			makers[made.name] = w.shown(file.path)
			planned = append(planned, made)
		}
	}
	var written []Written
	for _, made := range planned {
		changed, err := w.save(made.name, withChecksum(made.text))
		if err != nil {
			return nil, err
		}
		written = append(written, Written{Path: w.shown(made.name), Changed: changed, Holds: made.holds})
	}
	return written, nil
}

// String says in one line what was done.
func (w Written) String() string {
	line := fmt.Sprintf("%s is up to date: %s", w.Path, w.Holds)
	if w.Changed {
		line = fmt.Sprintf("Wrote %s: %s", w.Path, w.Holds)
	}
	if len(w.Dropped) > 0 {
		line += ". It no longer records " + strings.Join(w.Dropped, ", ")
	}
	return line
}
