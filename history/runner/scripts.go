package runner

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// This file puts our own Python packages where a process finds them. Each is compiled and written when it is first
// needed, since most runs need only some.

//go:embed boot/*.py
var boot embed.FS

// everyProcess names the packages that any process may import.
var everyProcess = []string{"boot", "script"}

// sources returns the files of each of our packages, by the name that Module.Script gives it.
func (o Options) sources() (map[string]map[string][]byte, error) {
	bootFiles, err := fs.Sub(boot, "boot")
	if err != nil {
		return nil, err
	}
	tops := map[string]fs.FS{"boot": bootFiles, "script": o.Script}
	maps.Copy(tops, o.Importers)
	packages := map[string]map[string][]byte{}
	for top, files := range tops {
		own, _ := fs.Glob(files, "*.py") // the patterns are valid
		nested, _ := fs.Glob(files, "*/*.py")
		for _, file := range append(own, nested...) {
			name := strings.ReplaceAll(path.Join(top, path.Dir(file)), "/", ".")
			if packages[name] == nil {
				packages[name] = map[string][]byte{}
			}
			if packages[name][path.Base(file)], err = fs.ReadFile(files, file); err != nil {
				return nil, err
			}
		}
	}
	for file, source := range o.Modules {
		packages["script"][file] = []byte(source)
	}
	return packages, nil
}

// installers returns what writes each package into a folder, once, with the compiled form that each process would
// otherwise make for itself.
func (o Options) installers(tools string) (map[string]func() error, error) {
	packages, err := o.sources()
	installers := map[string]func() error{}
	for name, files := range packages {
		installers[name] = sync.OnceValue(func() error {
			folder := filepath.Join(tools, "asbefore_"+strings.ReplaceAll(name, ".", "/"))
			if err := os.MkdirAll(filepath.Join(folder, "__pycache__"), 0o755); err != nil {
				return noRoom(err)
			}
			for _, file := range slices.Sorted(maps.Keys(files)) {
				compiled, err := o.Python.Compile(files[file])
				if err != nil {
					return err
				}
				cached := filepath.Join("__pycache__", strings.TrimSuffix(file, "py")+o.Python.CacheTag+".pyc")
				err = errors.Join(os.WriteFile(filepath.Join(folder, file), files[file], 0o644),
					os.WriteFile(filepath.Join(folder, cached), compiled, 0o644))
				if err != nil {
					return noRoom(err)
				}
			}
			return nil
		})
	}
	return installers, err
}

func noRoom(err error) error {
	return fmt.Errorf("cannot write temporary files: %w; set TMPDIR to a folder with room", err)
}

// install makes sure that some of our packages are written.
func (r *Runner) install(names ...string) error {
	for _, name := range names {
		if installer := r.installers[name]; installer != nil {
			if err := installer(); err != nil {
				return err
			}
		}
	}
	return nil
}

// Prepare compiles our scripts into the interpreter's cache, so that a later run is faster.
func Prepare(options Options) error {
	packages, err := options.sources()
	for _, files := range packages {
		for _, source := range files {
			if _, err := options.Python.Compile(source); err != nil {
				return err
			}
		}
	}
	return err
}
