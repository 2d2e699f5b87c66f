package runner

import (
	"encoding/json"
	"sync"

	"asbefore/internal/python"
)

// pythonPaths are the folders from which the user's interpreter loads code.
type pythonPaths struct {
	Prefixes []string
	Imports  []string
}

// Imports returns the folders from which the project's code can import what is installed.
func Imports(interpreter *python.Interpreter) ([]string, error) {
	paths, err := findPaths(interpreter)
	return paths.Imports, err
}

// findPaths asks once for each interpreter.
func findPaths(interpreter *python.Interpreter) (pythonPaths, error) {
	type key struct{}
	return python.Memo(interpreter, key{}, func() func() (pythonPaths, error) {
		return sync.OnceValues(func() (pythonPaths, error) { return askPaths(interpreter) })
	})()
}

func askPaths(interpreter *python.Interpreter) (paths pythonPaths, _ error) {
	// A checkout on the path is an editable install: not the revision, and it may hold secrets.
	const ask = `import json, os, sys
print(json.dumps({
    "Prefixes": [sys.prefix, sys.base_prefix, os.path.dirname(os.path.realpath(sys.executable))],
    "Imports": [p for p in sys.path if os.path.isabs(p) and not os.path.exists(os.path.join(p, ".git"))]}))`
	said, err := interpreter.Command("-P", "-B", "-c", ask).Output()
	if err != nil {
		return paths, err
	}
	err = json.Unmarshal(said, &paths)
	return paths, err
}
