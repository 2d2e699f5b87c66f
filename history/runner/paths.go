package runner

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"asbefore/internal/python"
)

//go:embed paths.py
var pathsSource string

// pythonPaths say from where the user's interpreter loads code.
type pythonPaths struct {
	Executables []string // as it was started, and the one that a virtual environment was made from
	Prefix      string
	Bases       []string
	Installed   []string          // the standard library, and the folders that pip installs into
	Imports     []string          // sys.path
	Mapped      map[string]string // from a module's name to its folder, or to its file less ".py"
	Libraries   []string          // the shared libraries that it has loaded
	Suffixes    []string          // of extension modules, the longest first
}

// findPaths asks once for each interpreter.
func findPaths(interpreter *python.Interpreter) (pythonPaths, error) {
	type key struct{}
	return python.Memo(interpreter, key{}, func() func() (pythonPaths, error) {
		return sync.OnceValues(func() (pythonPaths, error) { return askPaths(interpreter) })
	})()
}

func askPaths(interpreter *python.Interpreter) (paths pythonPaths, _ error) {
	cmd := interpreter.Command("-P", "-S", "-B", "-c", pathsSource)
	// PYTHONPATH may name the project, whose code must not run here.
	cmd.Env = append(cmd.Environ(), "PYTHONPATH=")
	said, err := cmd.Output()
	if said = bytes.TrimSpace(said); err == nil {
		err = json.Unmarshal(said[bytes.LastIndexByte(said, '\n')+1:], &paths) // a .pth file may print
	} else if line := cmd.Log.LastLine(); line != "" {
		err = fmt.Errorf("%w (%s)", err, line)
	}
	paths.Imports = slices.Concat(absolute(os.Getenv("PYTHONPATH")), paths.Imports)
	return paths, err
}

// absolute splits a list of folders, such as PYTHONPATH.
func absolute(list string) (folders []string) {
	for _, folder := range filepath.SplitList(list) {
		if folder, err := filepath.Abs(folder); err == nil {
			folders = append(folders, folder)
		}
	}
	return folders
}

// resolved returns a path without its links, or "" if there is nothing there.
func resolved(path string) string {
	path, _ = filepath.EvalSymlinks(path)
	return path
}

func exists(elements ...string) bool {
	_, err := os.Stat(filepath.Join(elements...))
	return err == nil
}

// list returns what can be read of a folder, which may be nothing.
func list(folder string) []os.DirEntry {
	entries, _ := os.ReadDir(folder)
	return entries
}

// relative returns the name of a path in a folder that holds it.
func relative(folder, path string) string {
	name, _ := filepath.Rel(folder, path) // both are absolute
	return name
}
