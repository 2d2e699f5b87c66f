package runner

import (
	"debug/elf"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/proc/sandbox"
)

var (
	sharedLibrary = regexp.MustCompile(`^[^.].*\.(so(\.\d+\w?)*|dylib)$`)
	origin        = regexp.MustCompile(`\$ORIGIN|\$\{ORIGIN\}`)
)

// manyLibraries is how many mounts of single libraries take longer than a process does to start.
const manyLibraries = 64

// addLibraries mounts the shared libraries of each folder that the dynamic linker searches: those of LD_LIBRARY_PATH
// (searched), the given folders, and the run paths of the interpreter and its extensions. Those in whole are mounted
// already.
func (e *Environment) addLibraries(searched, folders, whole []string) {
	files := []string{resolved(e.paths.Executables[0])}
	for _, library := range e.paths.Libraries {
		folders = append(folders, filepath.Dir(library))
	}
	for _, folder := range e.installed {
		if filepath.Base(folder) == "lib-dynload" && !sandbox.IsSystem(folder) && !withinAny(whole, folder) {
			libraries, _ := librariesIn(folder)
			files = append(files, libraries...)
		}
	}
	for _, file := range e.copied() {
		if sharedLibrary.MatchString(filepath.Base(file)) {
			_, _, beside := linkage(file)
			files = append(files, file)
			searched = union(searched, beside...) // the copy has another $ORIGIN
		}
	}
	folders = union(slices.Clone(searched), folders...)
	for i := 0; i < len(files); i++ {
		needed, fixed, beside := linkage(files[i])
		folders = union(union(folders, fixed...), beside...)
		for _, folder := range folders {
			for _, name := range needed {
				if file := resolved(filepath.Join(folder, name)); file != "" && !sandbox.IsSystem(file) {
					files = union(files, file)
				}
			}
		}
	}
	for _, folder := range folders {
		switch path := resolved(folder); {
		case path == "":
		case sandbox.IsSystem(path) && !e.inHome(path), withinAny(whole, path), withinAny(e.installed, path):
			e.mount(folder) // for the links that lead to it
		default:
			e.mountLibraries(folder)
		}
	}
	if len(searched) > 0 {
		e.policy.Env = append(e.policy.Env, "LD_LIBRARY_PATH="+strings.Join(searched, ":"))
	}
}

func (e *Environment) inHome(path string) bool {
	return slices.ContainsFunc(e.sources, func(s Source) bool { return withinAny([]string{s.Home}, path) })
}

func union(all []string, more ...string) []string {
	for _, item := range more {
		if !slices.Contains(all, item) {
			all = append(all, item)
		}
	}
	return all
}

// mountLibraries mounts a folder's shared libraries and nothing else, since it may be the home folder or the project's.
func (e *Environment) mountLibraries(folder string) {
	libraries, others := librariesIn(folder)
	e.mount(libraries...)
	if len(libraries) > max(manyLibraries, len(others)) {
		e.mount(folder)
		e.policy.Hidden = append(e.policy.Hidden, others...)
	}
}

// librariesIn leaves out the other links, which give no access by themselves.
func librariesIn(folder string) (libraries, others []string) {
	for _, entry := range list(folder) {
		switch path := folder + "/" + entry.Name(); { // as the linker spells it, with any ".."
		case sharedLibrary.MatchString(entry.Name()) && isFile(path):
			libraries = append(libraries, path)
		case entry.IsDir() || entry.Type().IsRegular():
			others = append(others, path)
		}
	}
	return libraries, others
}

// linkage returns the libraries that a program needs, and its run paths: the fixed ones, and those from $ORIGIN.
func linkage(file string) (needed, fixed, beside []string) {
	program, err := elf.Open(file)
	if err != nil {
		return nil, nil, nil
	}
	defer program.Close()
	needed, _ = program.ImportedLibraries() // one that is damaged fails for itself
	for _, tag := range []elf.DynTag{elf.DT_RPATH, elf.DT_RUNPATH} {
		lists, _ := program.DynString(tag)
		for _, folder := range filepath.SplitList(strings.Join(lists, ":")) {
			if origin.MatchString(folder) {
				beside = append(beside, filepath.Clean(origin.ReplaceAllLiteralString(folder, filepath.Dir(file))))
			} else if filepath.IsAbs(folder) {
				fixed = append(fixed, folder)
			}
		}
	}
	for _, part := range program.Progs {
		if name := make([]byte, min(part.Filesz, 4096)); part.Type == elf.PT_INTERP { // the dynamic linker itself
			_, _ = part.ReadAt(name, 0)
			fixed = append(fixed, filepath.Dir(strings.TrimRight(string(name), "\x00")))
		}
	}
	return needed, fixed, beside
}
