package runner

import (
	"maps"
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
func (e *Environment) Contents() Contents {
	c := Contents{Prefixes: union(nil, append([]string{e.paths.Prefix}, e.paths.Bases...)...)}
	var sites []string
	var mapped []Entry
	staged := e.stagedEntries()
	for _, at := range e.Imports {
		if at.In == inPlace {
			c.Folders = append(c.Folders, at.Path)
		}
		switch {
		case at.In == inRevision:
			c.Own = append(c.Own, at.Path)
		case at.In == inStaging:
			c.Entries = append(c.Entries, staged[at.Path])
			delete(staged, at.Path)
		case !e.isStandard(at.Path):
			sites = append(sites, at.Path)
			c.Entries = append(c.Entries, entriesOf(at.Path))
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(staged)) {
		mapped = append(mapped, staged[folder]...)
	}
	c.Entries = slices.Insert(c.Entries, 0, mapped)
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

// stagedEntries returns those of each folder of staged files. A package is taken whole, with the files that are not
// staged, since its code can read them outside the sandbox.
func (e *Environment) stagedEntries() map[string][]Entry {
	entries := map[string][]Entry{}
	for _, staged := range slices.Sorted(maps.Keys(e.staged)) {
		folder, name, _ := strings.Cut(staged, "/")
		entries[folder] = append(entries[folder], Entry{name, e.staged[staged]})
		if filepath.Base(name) == "__init__.py" {
			entries[folder] = append(entries[folder], Entry{filepath.Dir(name), filepath.Dir(e.staged[staged])})
		}
	}
	return entries
}
