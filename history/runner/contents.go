package runner

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"asbefore/internal/proc/sandbox"
)

// Contents says where an environment's files are, so that it can be compared with another.
type Contents struct {
	// Prefixes are the folders in which it and its interpreter are installed, its own first.
	Prefixes []string
	// Folders are the installed ones on the import path.
	Folders []string
	// Interpreter has the executable first, and then its libraries, the standard one too.
	Interpreter []string
	// Entries are what else can be imported, in the order of the import path.
	Entries [][]Entry
	// Own has the project's folders that are on the import path, and OwnModules its modules that are mapped by name.
	Own, OwnModules []string
}

// Entry is a file or a folder, and its name from the import path.
type Entry struct{ Name, Path string }

// Contents lists the environment. It reads only the top of each folder on the import path.
func (e *Environment) Contents(ctx context.Context) Contents {
	c := Contents{Prefixes: union(nil, append([]string{e.paths.Prefix}, e.paths.Bases...)...)}
	var sites []string
	var whole []string // the folders that are not installed, and are listed with all that is in them
	addWhole := func(folder string) {
		if folder != "" && !slices.Contains(whole, folder) && e.isOutside(ctx, folder) {
			whole, c.Entries = append(whole, folder), append(c.Entries, withoutEnvironments(entriesOf(folder)))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(e.paths.Mapped)) {
		addWhole(resolved(filepath.Dir(e.paths.Mapped[name])))
	}
	for _, entry := range e.paths.Imports {
		if !slices.Contains(e.Imports, location{inPlace, entry}) {
			addWhole(resolved(entry))
			continue
		}
		if c.Folders = append(c.Folders, entry); !e.isStandard(entry) {
			sites, c.Entries = append(sites, entry), append(c.Entries, entriesOf(entry))
		}
	}
	c.Entries = slices.Insert(c.Entries, 0, e.stagedEntries(whole))
	for _, at := range e.Imports {
		if at.In == inRevision {
			c.Own = append(c.Own, at.Path)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(e.Mapped)) {
		if e.Mapped[name].In == inRevision {
			c.OwnModules = append(c.OwnModules, name)
		}
	}
	c.Interpreter = []string{resolved(e.paths.Executables[0])}
	for _, library := range e.paths.Libraries {
		if !withinAny(sites, library) {
			c.Interpreter = append(c.Interpreter, library)
		}
	}
	isVirtual := exists(e.paths.Prefix, "pyvenv.cfg")
	for _, m := range e.policy.Mounts {
		switch path := resolved(m.Path); {
		case path == "" || slices.Contains(sites, m.Path) || slices.Contains(e.paths.Executables, m.Path):
		case isVirtual && m.Path == filepath.Join(e.paths.Prefix, "share"):
			c.Entries = append(c.Entries, []Entry{{"../share", path}})
		case e.isStandard(m.Path), !sandbox.IsSystem(path) && filepath.Base(path) != "pyvenv.cfg":
			c.Interpreter = union(c.Interpreter, path)
		}
	}
	return c
}

// isStandard reports whether an entry of the import path is a part of the standard library.
func (e *Environment) isStandard(entry string) bool {
	return slices.Contains(e.paths.Installed, entry) && !slices.Contains(siteFolders, filepath.Base(entry))
}

func entriesOf(folder string) (entries []Entry) {
	if isFile(folder) { // an archive
		return []Entry{{filepath.Base(folder), folder}}
	}
	for _, found := range list(folder) {
		entries = append(entries, Entry{found.Name(), filepath.Join(folder, found.Name())})
	}
	return entries
}

// isOutside reports whether a folder that code is imported from may hold what neither the revisions nor the other
// environment have. One of PYTHONPATH, one of the project, and a clone of the project do not.
func (e *Environment) isOutside(ctx context.Context, folder string) bool {
	if slices.ContainsFunc(absolute(os.Getenv("PYTHONPATH")), func(at string) bool { return resolved(at) == folder }) {
		return false
	}
	checkout := e.checkoutOf(ctx, folder)
	if name, _ := e.projectPath(folder, checkout); name != "" {
		return checkout.Ignores(folder, true)
	}
	return !checkout.IsGit || !slices.ContainsFunc(list(folder), func(found os.DirEntry) bool {
		own := strings.TrimSuffix(relative(checkout.Root, filepath.Join(folder, found.Name())), ".py")
		return e.Mapped[strings.TrimSuffix(found.Name(), ".py")] == location{inRevision, own}
	})
}

func withoutEnvironments(entries []Entry) []Entry {
	return slices.DeleteFunc(entries, func(entry Entry) bool {
		return entry.Name == ".git" || exists(entry.Path, "pyvenv.cfg")
	})
}

// stagedEntries returns the staged files that no folder lists under the same name. A package is taken whole, with the
// files that are not staged, since its code can read them outside the sandbox.
func (e *Environment) stagedEntries(folders []string) (entries []Entry) {
	for _, staged := range slices.Sorted(maps.Keys(e.staged)) {
		_, name, _ := strings.Cut(staged, "/")
		file := e.staged[staged]
		if slices.ContainsFunc(folders, func(folder string) bool { return filepath.Join(folder, name) == file }) {
			continue
		}
		if entries = append(entries, Entry{name, file}); filepath.Base(name) == "__init__.py" {
			entries = append(entries, Entry{filepath.Dir(name), filepath.Dir(file)})
		}
	}
	return entries
}
