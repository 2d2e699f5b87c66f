package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"

	"asbefore/internal/python"
)

//go:embed mutate.py
var mutator string

// pair is two versions of a module, and the callable to compare.
type pair struct{ path, name, old, new string }

var nameLine = regexp.MustCompile(`(?m)^name: (\S+)`)

func readPairs(roots []string) (pairs []pair, err error) {
	for _, root := range roots {
		err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".txtar" {
				return err
			}
			p, err := readPair(path)
			pairs = append(pairs, p)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return pairs, nil
}

func readPair(path string) (pair, error) {
	archive, err := txtar.ParseFile(path)
	if err != nil {
		return pair{}, err
	}
	files := map[string]string{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	name := nameLine.FindSubmatch(archive.Comment)
	if name == nil || files["old.py"] == "" || files["new.py"] == "" {
		return pair{}, fmt.Errorf("%s needs a line \"name: CALLABLE\", an old.py and a new.py", path)
	}
	return pair{path, string(name[1]), files["old.py"], files["new.py"]}, nil
}

// mutate returns every version of a module that is one small edit away.
func mutate(ctx context.Context, source string) (mutants []string, err error) {
	cmd := exec.CommandContext(ctx, python.Default(), "-I", "-W", "ignore", "-c", mutator)
	cmd.Stdin, cmd.Stderr = strings.NewReader(source), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("cannot mutate new.py: %w", err)
	}
	return mutants, json.Unmarshal(out, &mutants)
}
