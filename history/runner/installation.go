package runner

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"asbefore/internal/proc/sandbox"
	"asbefore/internal/python"
	"asbefore/internal/python/pytoken"
)

// This file picks the parts of an installation that Python needs. The rest of a prefix is never mounted: it has
// pip.conf and bin/activate, and may be a repository's root or the home folder.

var (
	siteFolders = []string{"site-packages", "dist-packages"}
	archives    = []string{".egg", ".pyz", ".whl", ".zip"}
)

func (e *Environment) mount(paths ...string) {
	for _, path := range paths {
		e.policy.Mounts = append(e.policy.Mounts, sandbox.Mount{Path: path})
	}
}

// isInstalled reports whether an entry of the import path holds nothing but what an installer put there.
func (e *Environment) isInstalled(ctx context.Context, path string) bool {
	known := []string{"/nix/store"}
	for _, folder := range e.paths.Installed {
		known = append(known, resolved(folder))
	}
	if withinAny(known, path) || slices.Contains(siteFolders, filepath.Base(path)) {
		return true
	}
	packed := slices.Contains(archives, filepath.Ext(path)) && (isFile(path) || exists(path, "EGG-INFO"))
	if !packed && !isTarget(path) {
		return false
	}
	name, _ := e.projectPath(path, e.checkoutOf(ctx, filepath.Dir(path)))
	return name == "" || !e.anyRevisionHas(name)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// isTarget recognises the folder of `pip install --target`: each entry is in the record of some distribution.
func isTarget(folder string) bool {
	entries, recorded := list(folder), map[string]bool{}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".dist-info" {
			text, _ := os.ReadFile(filepath.Join(folder, entry.Name(), "RECORD")) // without one, it records nothing
			for line := range strings.Lines(string(text)) {
				top, _, _ := strings.Cut(strings.TrimLeft(line, "./"), "/")
				top, _, _ = strings.Cut(top, ",")
				recorded[top] = true
			}
		}
	}
	return len(recorded) > 0 && !slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return !recorded[entry.Name()] && !isHidden(entry.Name()) && entry.Name() != "__pycache__"
	})
}

func isHidden(name string) bool { return strings.HasPrefix(name, ".") }

// addInstalled mounts a folder of installed code. It returns the modules in it that are links to somewhere else, as
// `flit install --symlink` makes them.
func (e *Environment) addInstalled(entry, folder string) (linked map[string]string) {
	e.mount(entry)
	e.installed = append(e.installed, folder)
	linked = map[string]string{}
	for _, found := range list(folder) {
		path := filepath.Join(folder, found.Name())
		switch module := strings.TrimSuffix(found.Name(), ".py"); {
		case isHidden(found.Name()) && found.Name() != ".libs", slices.Contains(siteFolders, module):
			if found.Type()&os.ModeSymlink == 0 { // one that is on the path has a mount of its own
				e.policy.Hidden = append(e.policy.Hidden, path)
			}
		case filepath.Ext(path) == ".dist-info":
			if record := filepath.Join(path, "direct_url.json"); mayHoldToken(record) {
				e.policy.Hidden = append(e.policy.Hidden, record)
			}
		case found.Type()&os.ModeSymlink != 0 && pytoken.IsName(module):
			if target := resolved(path); target != "" && !sandbox.Within(folder, target) && !sandbox.IsSystem(target) {
				linked[module] = strings.TrimSuffix(target, ".py")
			}
		}
	}
	return linked
}

// mayHoldToken reports whether a record of where a distribution came from names anything but a local file. Conda
// leaves one of those in nearly every distribution, and each hidden file slows the sandbox's start.
func mayHoldToken(file string) bool {
	text, err := os.ReadFile(file)
	var record struct{ URL string }
	return err == nil && (json.Unmarshal(text, &record) != nil || !strings.HasPrefix(record.URL, "file:///"))
}

// addInterpreter mounts the executable, and what it reads in order to start.
func (e *Environment) addInterpreter(interpreter *python.Interpreter) {
	e.mount(e.paths.Executables...)
	e.mount(interpreter.Executable, filepath.Join(e.paths.Prefix, "pyvenv.cfg"))
	if home := os.Getenv("PYTHONHOME"); home != "" {
		e.policy.Env = append(e.policy.Env, "PYTHONHOME="+home)
	}
	// What pip has installed for another interpreter is among the system's libraries, with its records of origin.
	others, _ := filepath.Glob("/usr/local/lib*/python*/*-packages")
	e.policy.Hidden = append(e.policy.Hidden, others...)
	var whole, libraries []string
	for _, prefix := range append([]string{e.paths.Prefix}, e.paths.Bases...) {
		lib := filepath.Join(prefix, "lib")
		switch {
		case e.isShared(resolved(prefix)):
		case exists(prefix, "conda-meta"):
			e.mount(lib, filepath.Join(prefix, "share"), filepath.Join(prefix, "ssl", "cacert.pem"))
			whole = append(whole, resolved(lib))
		case exists(prefix, "pyvenv.cfg"):
			e.mount(filepath.Join(prefix, "share")) // the data files of installed distributions
		}
		libraries = append(libraries, lib)
	}
	e.addLibraries(absolute(interpreter.LibraryPath), libraries, whole)
}

// isShared reports whether a prefix also holds the user's own files.
func (e *Environment) isShared(prefix string) bool {
	return holdsHome(prefix) || exists(prefix, ".git") || exists(prefix, "pyproject.toml") ||
		exists(prefix, "setup.py") ||
		slices.ContainsFunc(e.sources, func(s Source) bool { return s.Home == prefix })
}

func holdsHome(folder string) bool {
	return folder == "/" || withinAny([]string{folder}, resolved(os.Getenv("HOME")))
}
