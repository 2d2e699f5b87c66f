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

// File is a file's path and its content.
type File struct{ Path, Text string }

// Files returns the files with some extension that are, or are in, the roots.
func Files(roots []string, extension string) (files []File, err error) {
	for _, root := range roots {
		err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != extension {
				return err
			}
			data, err := os.ReadFile(path)
			files = append(files, File{path, string(data)})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// Read returns the archives that are, or are in, the roots.
func Read(roots []string) (archives []Archive, err error) {
	files, err := Files(roots, ".txtar")
	for _, file := range files {
		parsed := txtar.Parse([]byte(file.Text))
		archive := Archive{file.Path, string(parsed.Comment), map[string]string{}}
		for _, part := range parsed.Files {
			archive.Files[part.Name] = string(part.Data)
		}
		archives = append(archives, archive)
	}
	return archives, err
}

// Mutant is a version of a module, and the line at which it starts to differ.
type Mutant struct {
	Source string
	Line   int
}

// OfContracts is like Of, but it keeps the comments, and also changes or drops each clause in a comment or a string.
func OfContracts(ctx context.Context, source string) (mutants []Mutant, err error) {
	err = Ask(ctx, mutator, []byte(source), &mutants, "contracts")
	return mutants, err
}

// Of returns every version of a module that is one operator, bound, constant or statement away.
func Of(ctx context.Context, source string) (mutants []string, err error) {
	err = Ask(ctx, mutator, []byte(source), &mutants)
	return mutants, err
}

// Ask runs a mutator, which is a Python script that answers in JSON.
func Ask(ctx context.Context, script string, input []byte, answer any, args ...string) error {
	cmd := proc.Command(ctx, python.Default(), append([]string{"-I", "-S", "-W", "ignore", "-c", script}, args...)...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("cannot mutate it: %w", err)
	}
	return json.Unmarshal(out, answer)
}
