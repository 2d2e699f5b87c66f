package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"golang.org/x/sync/errgroup"

	"asbefore/tools/internal/mutation"
)

//go:embed mutate.py
var mutator string

const driverFile = "driver.py"

// tree is the text of each file, by its path.
type tree map[string]string

type project struct {
	path, driver string
	files        tree
	// prints is what the driver prints for the project as it is.
	prints string
}

type mutant struct {
	project *project
	Kind    string `json:"kind"`
	// Changes holds nil for a file that is deleted.
	Changes map[string]*string `json:"changes"`
}

func readMutants(ctx context.Context, paths []string, jobs int) ([]mutant, error) {
	archives, err := mutation.Read(paths)
	if err != nil {
		return nil, err
	}
	mutants := make([][]mutant, len(archives))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(jobs)
	for i, archive := range archives {
		group.Go(func() (err error) {
			if mutants[i], err = mutantsOf(ctx, archive); err != nil {
				return fmt.Errorf("%s: %w", archive.Path, err)
			}
			return nil
		})
	}
	err = group.Wait()
	return slices.Concat(mutants...), err
}

func mutantsOf(ctx context.Context, archive mutation.Archive) ([]mutant, error) {
	p := &project{path: archive.Path, driver: archive.Files[driverFile]}
	if p.driver == "" {
		return nil, errors.New("it needs a " + driverFile)
	}
	delete(archive.Files, driverFile)
	input, err := json.Marshal(archive.Files)
	if err != nil {
		return nil, err
	}
	var made struct {
		Files   tree     `json:"files"`
		Mutants []mutant `json:"mutants"`
	}
	if err := mutation.Ask(ctx, mutator, input, &made); err != nil {
		return nil, err
	}
	p.files = made.Files
	for _, path := range slices.Sorted(maps.Keys(p.files)) {
		// Some of these change a constant outside any function, and so have been made already.
		if !strings.HasSuffix(path, ".py") || !strings.Contains(p.files[path], "def ") {
			continue
		}
		sources, err := mutation.Of(ctx, p.files[path])
		if err != nil {
			return nil, err
		}
		for _, source := range sources {
			same := func(m mutant) bool { return m.Changes[path] != nil && *m.Changes[path] == source }
			if !slices.ContainsFunc(made.Mutants, same) {
				changes := map[string]*string{path: &source}
				made.Mutants = append(made.Mutants, mutant{Kind: "function body", Changes: changes})
			}
		}
	}
	for i := range made.Mutants {
		made.Mutants[i].project = p
	}
	return made.Mutants, p.baseline(ctx)
}

func (m mutant) files() tree {
	files := maps.Clone(m.project.files)
	for path, text := range m.Changes {
		if text == nil {
			delete(files, path)
		} else {
			files[path] = *text
		}
	}
	return files
}

func (m mutant) diff() (text string) {
	files := m.files()
	for _, path := range slices.Sorted(maps.Keys(m.Changes)) {
		if m.Changes[path] == nil {
			text += "deleted " + path + "\n"
		} else {
			text += string(diff.Diff("old/"+path, []byte(m.project.files[path]), "new/"+path, []byte(files[path])))
		}
	}
	return text
}

func (t tree) write(folder string) error {
	for path, text := range t {
		file := filepath.Join(folder, path)
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
			return err
		}
	}
	return nil
}
