package encode_test

import (
	"flag"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"asbefore/encode"
	"asbefore/encode/difftest"
	"asbefore/history/edits"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python"
	"asbefore/internal/result"
)

var interpreter = flag.String("python", "", "the interpreter to test with, if not the default")

func start(t *testing.T) *python.Interpreter {
	t.Helper()
	py, err := python.Start(t.Context(), *interpreter)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(py.Close)
	return py
}

func load(t *testing.T, py *python.Interpreter, files fs.FS) *project.Project {
	t.Helper()
	p, err := project.Load(files, py)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// selfEncoder returns an encoder for a project and a copy of it.
func selfEncoder(t *testing.T, p *project.Project) (*encode.Encoder, *edits.Ledger) {
	t.Helper()
	c, err := edits.Compare(p, load(t, p.Python, p.FS))
	if err != nil {
		t.Fatal(err)
	}
	encoder, err := encode.New(p.Python, c)
	if err != nil {
		t.Fatal(err)
	}
	return encoder, c
}

// outermost returns a project's functions and methods.
func outermost(t *testing.T, p *project.Project) (all []*project.Callable) {
	t.Helper()
	for _, path := range p.Paths() {
		if err := p.Module(path).Err; err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		all = append(all, p.Module(path).Callables()[1:]...)
	}
	return slices.DeleteFunc(all, func(c *project.Callable) bool { return c.Parent != nil })
}

// agree runs each function beside its translations, fails on any disagreement, and passes on the other results.
func agree(t *testing.T, p *project.Project, inputs int, each func(result.Check)) {
	t.Helper()
	tester, err := difftest.New(t.Context(), p, difftest.Options{Inputs: inputs, Timeout: time.Hour, Unsandboxed: true})
	if err != nil {
		t.Fatal(err)
	}
	defer tester.Close()
	var group errgroup.Group
	var mu sync.Mutex
	group.SetLimit(2)
	for _, callable := range outermost(t, p) {
		group.Go(func() error {
			check := tester.Check(t.Context(), callable)
			mu.Lock()
			defer mu.Unlock()
			if d := check.Disagreement; d != nil {
				lines := strings.Split(callable.Module.Text, "\n")[callable.Node.Line-1 : callable.Node.EndLine]
				t.Errorf("%s\n%s\ninput:  %s\n%s differs\nPython: %s\nIR:     %s",
					callable, strings.Join(lines, "\n"), d.Input, d.What, d.Python, d.IR)
			} else {
				each(check)
			}
			return nil
		})
	}
	_ = group.Wait() // no step fails
}

func TestSamplesAgreeWithCPythonAndUseEveryModel(t *testing.T) {
	py := start(t)
	used := map[string]bool{}
	agree(t, load(t, py, os.DirFS("testdata")), 20, func(check result.Check) {
		if check.Status != result.Agrees {
			t.Errorf("%s::%s is untested: %s %v", check.Path, check.Name, check.Reason, check.Skipped)
		}
		for _, model := range check.Models {
			name, _, _ := strings.Cut(model, " ")
			used[model], used[name] = true, true
		}
	})
	for _, model := range encode.AllModels(t, py) {
		if !used[model] && !t.Failed() {
			defer t.Errorf("no sample in testdata uses the model %s", model)
		}
	}
}
