// Package mutation holds what the tools that look for false proofs share: their test data, and mutants of one module.
package mutation

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/txtar"

	"asbefore/internal/proc"
	"asbefore/internal/python"
)

//go:embed mutate.py
var mutator string

// Archive is a *.txtar file.
type Archive struct {
	Path, Comment string
	Files         map[string]string
}

// Read returns the archives that are, or are in, the roots.
func Read(roots []string) (archives []Archive, err error) {
	for _, root := range roots {
		err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".txtar" {
				return err
			}
			parsed, err := txtar.ParseFile(path)
			if err != nil {
				return err
			}
			archive := Archive{path, string(parsed.Comment), map[string]string{}}
			for _, file := range parsed.Files {
				archive.Files[file.Name] = string(file.Data)
			}
			archives = append(archives, archive)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return archives, nil
}

// Of returns every version of a module that is one operator, bound, constant or statement away.
func Of(ctx context.Context, source string) (mutants []string, err error) {
	err = Ask(ctx, mutator, []byte(source), &mutants)
	return mutants, err
}

// Ask runs a mutator, which is a Python script that answers in JSON.
func Ask(ctx context.Context, script string, input []byte, answer any) error {
	cmd := proc.Command(ctx, python.Default(), "-I", "-S", "-W", "ignore", "-c", script)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("cannot mutate it: %w", err)
	}
	return json.Unmarshal(out, answer)
}
