package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"asbefore/history"
	"asbefore/history/edits"
	"asbefore/internal/config"
	"asbefore/internal/nearest"
)

// Allow records in the working tree's settings that one change is intended, and returns the file that it wrote.
// The change is that of name, a PATH::NAME, from where the current branch left base to the working tree.
// It runs neither the project's code nor a prover.
func Allow(ctx context.Context, options Options, base, name, reason string) (file string, err error) {
	if !strings.Contains(name, "::") || strings.TrimSpace(reason) == "" {
		return "", errors.New("an allowance needs a name and a reason; write it as `asbefore allow PATH::NAME --reason TEXT`")
	}
	fork, err := history.Open(ctx, cmp.Or(options.Repo, "."), []string{base + "...HEAD", name})
	if err != nil {
		return "", err
	}
	fork.Close()
	name = fork.Selectors[0]
	options.Repo, options.Args = cmp.Or(options.Repo, "."), []string{fork.Old.Commit}
	s, err := open(ctx, options)
	if err != nil {
		return "", cmp.Or(ctx.Err(), err)
	}
	defer s.close()
	digests, known := s.changeNamed(name)
	if known != nil {
		return "", fmt.Errorf("%s has no change since %s%s", name, base, nearest.Hint(name, known, "name the branch that it is to be compared with, as in --base main"))
	}
	file = filepath.Join(s.revisions.WorkTree, config.File)
	text, err := os.ReadFile(file)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		text, err = config.Record(text, config.Allowance{Name: name, Reason: reason, Old: digests[0], New: digests[1]})
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", file, err)
	}
	if err := os.WriteFile(file, text, 0o666); err != nil {
		return "", fmt.Errorf("%w; make it writable", err)
	}
	return file, nil
}

// changeNamed returns the fingerprints of a changed or affected callable, or of something else that one reaches.
// If there is none of that name, it returns the names that there are, which are then not nil.
func (s *session) changeNamed(name string) (digests [2]string, known []string) {
	known = []string{}
	for _, pair := range s.selection.Pairs {
		if pair.New != nil && s.ledger.Identical(pair) {
			continue
		}
		if known = append(known, cmp.Or(pair.New, pair.Old).String()); known[len(known)-1] == name {
			return s.ledger.Fingerprints(pair), nil
		}
	}
	for _, pair := range s.selection.Pairs {
		for _, origin := range s.ledger.Origins(pair, func(*edits.Pair) bool { return false }) {
			if known = append(known, origin.Name); origin.Name == name {
				return origin.Fingerprints(), nil
			}
		}
	}
	return digests, known
}
