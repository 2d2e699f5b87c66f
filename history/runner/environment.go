package runner

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"asbefore/history"
	"asbefore/internal/proc/sandbox"
	"asbefore/internal/python"
)

// Source is a revision, and where the user keeps it.
type Source struct {
	FS fs.FS
	// Home is the folder on disk that stands for its root: absolute and without links. It is "" if there is none.
	Home string
	// IsWorkTree means that a file which the revision lacks must not be taken from Home.
	IsWorkTree bool
	// Absent lists the files and folders that the revision has and FS lacks.
	Absent []string
}

// Environment is all that the project's code gets beside its revision.
//
// An entry of the import path is one of three things. What is installed is read where it is (installation.go). What
// belongs to the project comes from the revision. Any other entry, such as an editable install of a dependency, may
// hold secrets too, so only its importable files are staged: linked into a folder of ours (staging.go).
type Environment struct {
	Layout

	paths     pythonPaths
	sources   []Source
	policy    sandbox.Policy
	installed []string            // folders, without links
	staged    map[string]string   // from a name in the folder of staged files to the file
	built     []map[string]string // for each source, its extension modules: from a name to the file
	notes     []string

	checkouts map[string]*history.Checkout
	builds    []string // ignored folders of the project that are on the import path
}

// Layout says where a process finds modules, and which variables it has.
type Layout struct {
	Imports []location
	Mapped  map[string]location // by a module's name
	// Withheld names the project's extension modules whose builds are not to be used, each as a path less its suffix.
	Withheld  []string
	Variables map[string]string
	Absent    []string // those of every Source
}

// location is a path that is absolute, or in the revision, or in the folder of staged files.
type location struct {
	In   area
	Path string
}

type area int

const (
	inPlace area = iota
	inRevision
	inStaging
)

// FindEnvironment finds out what the code of some revisions, the oldest first, may see. It runs none of that code.
func FindEnvironment(
	ctx context.Context, interpreter *python.Interpreter, variables map[string]string, sources ...Source,
) (*Environment, error) {
	paths, err := findPaths(interpreter)
	if err != nil {
		return nil, fmt.Errorf("cannot ask %s for its import path: %w; name another interpreter with --python",
			interpreter.Executable, err)
	}
	e := &Environment{
		Layout: Layout{Mapped: map[string]location{}, Variables: variables},
		paths:  paths, sources: sources, staged: map[string]string{}, checkouts: map[string]*history.Checkout{},
	}
	for _, source := range sources {
		e.Absent = append(e.Absent, source.Absent...)
	}
	mapped := maps.Clone(paths.Mapped)
	for _, entry := range paths.Imports {
		switch path := resolved(entry); {
		case path == "":
		case e.isInstalled(ctx, path):
			e.Imports = append(e.Imports, location{inPlace, entry})
			maps.Copy(mapped, e.addInstalled(entry, path))
		default:
			e.addEntry(ctx, path)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(mapped)) {
		e.addMapped(ctx, name, mapped[name])
	}
	e.findExtensions(ctx)
	e.addInterpreter(interpreter)
	e.hideCheckouts()
	return e, ctx.Err()
}

// Files lists the files and folders whose contents the project's code may import.
func (e *Environment) Files() []string {
	files := slices.Concat(e.installed, e.copied())
	slices.Sort(files)
	return slices.Compact(files)
}

// copied lists the files that a process finds in another place than their own.
func (e *Environment) copied() []string {
	files := slices.Collect(maps.Values(e.staged))
	for _, built := range e.built {
		files = slices.AppendSeq(files, maps.Values(built))
	}
	slices.Sort(files)
	return files
}

func (e *Environment) checkoutOf(ctx context.Context, folder string) *history.Checkout {
	if e.checkouts[folder] == nil {
		e.checkouts[folder] = history.CheckoutOf(ctx, folder)
	}
	return e.checkouts[folder]
}

// anyRevisionHas reports whether some revision has a file, or a folder that is not empty.
func (e *Environment) anyRevisionHas(name string) bool {
	return slices.ContainsFunc(e.sources, func(s Source) bool {
		info, err := fs.Stat(s.FS, name)
		if err != nil || !info.IsDir() {
			return err == nil
		}
		entries, _ := fs.ReadDir(s.FS, name)
		return len(entries) > 0
	})
}

// projectPath returns the name that a path on disk has in the revisions, and the source whose home has it.
// The name is "" for a path outside the project, and for one in a nested checkout that no revision has.
func (e *Environment) projectPath(path string, checkout *history.Checkout) (string, Source) {
	for _, s := range e.sources {
		if s.Home == "" || !sandbox.Within(s.Home, path) {
			continue
		}
		nested := checkout.IsGit && !sandbox.Within(checkout.Root, s.Home)
		if name := relative(s.Home, path); !nested || e.anyRevisionHas(name) {
			return name, s
		}
	}
	return "", Source{}
}

// addEntry adds an entry of the import path that is not installed.
func (e *Environment) addEntry(ctx context.Context, path string) {
	st := e.newStager(ctx, path)
	name, source := e.projectPath(path, st.checkout)
	if name != "" {
		e.Imports = append(e.Imports, location{inRevision, name})
		if st.inIgnored {
			e.builds = append(e.builds, name)
		} else if source.IsWorkTree {
			return
		}
	}
	before := len(e.staged)
	st.scan(path, "", 0)
	if len(e.staged) > before {
		e.Imports = append(e.Imports, location{inStaging, st.folder})
	}
}

// addMapped adds a module that an editable install maps straight to a path, without an entry on sys.path.
func (e *Environment) addMapped(ctx context.Context, module, stem string) {
	folder := resolved(filepath.Dir(stem))
	if folder == "" {
		return
	}
	stem, home := filepath.Join(folder, filepath.Base(stem)), folder
	if exists(stem) {
		stem = resolved(stem)
		home = stem
	}
	st := e.newStager(ctx, home)
	if name, source := e.projectPath(stem, st.checkout); name != "" && source.IsWorkTree {
		e.Mapped[module] = location{inRevision, name}
		return
	}
	name := strings.ReplaceAll(module, ".", "/")
	e.Mapped[module] = location{inStaging, filepath.Join(st.folder, name)}
	if home == stem {
		st.addPackage(stem, name)
	}
	for _, suffix := range append([]string{".py"}, e.paths.Suffixes...) {
		st.offer(stem+suffix, name+suffix, 0)
	}
}

// hideCheckouts hides the user's own folders, in case one lies in a folder that is mounted, as in /usr/share.
func (e *Environment) hideCheckouts() {
	var folders []string
	for _, s := range e.sources {
		folders = append(folders, s.Home)
	}
	for _, checkout := range e.checkouts {
		if checkout.IsGit {
			folders = append(folders, checkout.Root)
		}
	}
	for _, folder := range folders {
		if folder != "" && !withinAny(e.installed, folder) {
			e.policy.Hidden = append(e.policy.Hidden, folder)
		}
	}
}

func withinAny(folders []string, path string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		return folder != "" && sandbox.Within(folder, path)
	})
}
