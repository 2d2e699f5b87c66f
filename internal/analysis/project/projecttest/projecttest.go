// Package projecttest builds projects from text, for tests.
package projecttest

import (
	"context"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python"
)

// interpreter serves all the tests of a process, and ends when the process closes its input.
var interpreter = sync.OnceValues(func() (*python.Interpreter, error) { return python.Start(context.Background(), "") })

// Python returns the shared interpreter.
func Python(t testing.TB) *python.Interpreter {
	t.Helper()
	py, err := interpreter()
	if err != nil {
		t.Fatal(err)
	}
	return py
}

// Load reads a project in txtar form. The text before the first "-- PATH --" line is the file m.py.
func Load(t testing.TB, text string) *project.Project {
	t.Helper()
	archive, files := txtar.Parse([]byte(text)), fstest.MapFS{}
	if len(archive.Comment) > 0 {
		files["m.py"] = &fstest.MapFile{Data: archive.Comment}
	}
	for _, file := range archive.Files {
		files[file.Name] = &fstest.MapFile{Data: file.Data}
	}
	p, err := project.Load(files, Python(t))
	if err != nil {
		t.Fatal(err)
	}
	return p
}
