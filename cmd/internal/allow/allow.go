// Package allow records in a working tree's settings that one edit is intended.
//
// It runs neither the project's code nor a prover, and changes nothing in pyproject.toml but that allowance.
package allow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"asbefore/cmd/internal/config"
	"asbefore/cmd/internal/pipeline"
	"asbefore/cmd/internal/workspace"
	"asbefore/history"
	"asbefore/internal/nearest"
	"asbefore/internal/wholefile"
)

// Run allows the edit of name, a PATH::NAME, from where the current branch left base to the working tree.
// It returns the file that it wrote.
func Run(ctx context.Context, options workspace.Options, base, name, reason string) (file string, err error) {
	if !strings.Contains(name, "::") || strings.TrimSpace(reason) == "" {
		return "", errors.New("an allowance needs a name and a reason; " +
			"write it as `asbefore allow PATH::NAME --reason TEXT`")
	}
	options.Repo = cmp.Or(options.Repo, ".")
	fork, err := history.Open(ctx, options.Repo, []string{base + "...HEAD", name})
	if err != nil {
		return "", err
	}
	fork.Close()
	name = fork.Selectors[0] // with its path from the project's root
	options.Args = []string{fork.Old.Commit}
	w, err := workspace.OpenRevisions(ctx, options)
	if err != nil {
		return "", err
	}
	defer w.Close()
	edits, err := pipeline.Edits(ctx, w)
	if err != nil {
		return "", err
	}
	var names []string
	for _, e := range edits {
		if e.ID == name {
			allowance := config.Allowance{Name: name, Reason: reason, Old: e.Fingerprints[0], New: e.Fingerprints[1]}
			file = filepath.Join(w.Revisions.WorkTree, config.File)
			return file, record(file, allowance)
		}
		names = append(names, e.ID)
	}
	hint := nearest.Hint(name, names, "name the branch that it is to be compared with, as in --base main")
	return "", fmt.Errorf("%s has no edit since %s%s", name, base, hint)
}

func record(file string, allowance config.Allowance) error {
	text, err := os.ReadFile(file)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		text, err = config.Record(text, allowance)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	if err := wholefile.Write(file, text); err != nil {
		return fmt.Errorf("%w; it is as it was, so check its permissions, its folder's and the disk", err)
	}
	return nil
}
