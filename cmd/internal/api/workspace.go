package api

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"asbefore/history"
	"asbefore/history/release/surface"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python"
)

// workspace is what one command has open. Its paths are absolute and without links.
type workspace struct {
	ctx   context.Context
	py    *python.Interpreter
	here  string
	trees []*tree
}

// tree is a project on disk. Its Python files are listed when they are first needed.
type tree struct {
	*history.Folder
	project *project.Project
}

func openWorkspace(ctx context.Context, interpreter string) (*workspace, error) {
	here, err := os.Getwd()
	if err != nil {
		return nil, fmt.Errorf("cannot find the current folder: %w; change to one that exists", err)
	}
	py, err := python.Start(ctx, interpreter)
	if err != nil {
		return nil, err
	}
	return &workspace{ctx: ctx, py: py, here: resolved(here)}, nil
}

func (w *workspace) close() {
	w.py.Close()
	for _, t := range w.trees {
		t.Close()
	}
}

// resolved follows the links in as much of an absolute path as exists.
func resolved(name string) string {
	if real, err := filepath.EvalSymlinks(name); err == nil {
		return real
	}
	return filepath.Join(resolved(filepath.Dir(name)), filepath.Base(name))
}

func (w *workspace) absolute(name string) string {
	if !filepath.IsAbs(name) {
		name = filepath.Join(w.here, name)
	}
	return resolved(filepath.Clean(name))
}

// shown returns a path as the user would type it.
func (w *workspace) shown(name string) string { return relative(w.here, name) }

func relative(from, name string) string {
	name, _ = filepath.Rel(from, name) // both are absolute
	return filepath.ToSlash(name)
}

func contains(folder, name string) bool { return filepath.IsLocal(relative(folder, name)) }

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// treeFor returns the git working tree that holds a path. Outside git it is the preferred folder if that holds the
// path, and otherwise the path's own, in either case with the packages around it.
func (w *workspace) treeFor(name, preferred string) (*tree, error) {
	folder := name
	for !isFolder(folder) {
		folder = filepath.Dir(folder)
	}
	if !contains(preferred, name) {
		preferred = folder
	}
	for exists(filepath.Join(preferred, "__init__.py")) && preferred != filepath.Dir(preferred) {
		preferred = filepath.Dir(preferred)
	}
	for _, t := range w.trees {
		if _, err := fs.Stat(t.FS, relative(t.Root, name)); err == nil && (t.IsWorkTree || t.Root == preferred) {
			return t, nil
		}
	}
	found, err := history.Around(w.ctx, folder, preferred)
	if err != nil {
		return nil, err
	}
	w.trees = append(w.trees, &tree{Folder: found})
	return w.trees[len(w.trees)-1], nil
}

// interfaceFile is a document and its place.
type interfaceFile struct {
	*document
	path string
}

// sources returns the files and folders that an interface file records.
func (f *interfaceFile) sources() (names []string) {
	for _, name := range f.Paths {
		names = append(names, resolved(filepath.Join(filepath.Dir(f.path), filepath.FromSlash(name))))
	}
	return names
}

// read opens an interface file. The error wraps errNoMarker if it is some other file.
func (w *workspace) read(name string) (*interfaceFile, error) {
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w; name a file that `asbefore api write` wrote",
			w.shown(name), errors.Unwrap(err))
	}
	d, err := parseDocument(w.py, string(text))
	switch {
	case errors.Is(err, errNoMarker):
		return nil, fmt.Errorf("%s is not an interface file, since %w; choose another file", w.shown(name), err)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", w.shown(name), err)
	}
	return &interfaceFile{d, name}, nil
}

// code returns what the code says of the sources of an interface file, and those of them that have no module.
func (w *workspace) code(file *interfaceFile) (modules []*module, empty []string, err error) {
	sources := file.sources()
	t, err := w.treeFor(sources[0], filepath.Dir(file.path))
	if err == nil && t.project == nil {
		t.project, err = project.Load(t.FS, w.py)
	}
	if err != nil {
		return nil, nil, err
	}
	var selected []*project.Module
	for _, source := range sources {
		if !contains(t.Root, source) {
			return nil, nil, fmt.Errorf("%s and %s are in different projects; "+
				"record them in separate files, with --output", w.shown(sources[0]), w.shown(source))
		}
		found := modulesIn(t.project, relative(t.Root, source))
		if len(found) == 0 {
			empty = append(empty, source)
		}
		selected = append(selected, found...)
	}
	slices.SortFunc(selected, func(a, b *project.Module) int { return strings.Compare(a.Path, b.Path) })
	modules, err = readCode(t.project, slices.Compact(selected))
	return modules, empty, err
}

// modulesIn returns the module in a file, public or not, or the public modules below a folder.
func modulesIn(p *project.Project, name string) (modules []*project.Module) {
	for _, file := range p.Paths() {
		isBelow := name == "." || strings.HasPrefix(file, name+"/")
		if file == name || isBelow && !p.IsTest(file) && surface.IsPublic(p.Module(file)) {
			modules = append(modules, p.Module(file))
		}
	}
	return modules
}
