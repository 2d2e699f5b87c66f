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

	"asbefore/cmd/internal/config"
	"asbefore/history"
	"asbefore/history/edits"
	"asbefore/internal/nearest"
	"asbefore/internal/result"
	"asbefore/internal/wholefile"
)

// Allow records in the working tree's settings that one edit is intended, and returns the file that it wrote.
// The edit is that of name, a PATH::NAME, from where the current branch left base to the working tree.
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
		return "", fmt.Errorf("%s has no edit since %s%s", name, base, nearest.Hint(name, known, "name the branch that it is to be compared with, as in --base main"))
	}
	file = filepath.Join(s.revisions.WorkTree, config.File)
	text, err := os.ReadFile(file)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		text, err = config.Record(text, config.Allowance{Name: name, Reason: reason, Old: digests[0], New: digests[1]})
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", file, err)
	}
	if err := wholefile.Write(file, text); err != nil {
		return "", fmt.Errorf("%w; it is as it was, so check its permissions, its folder's and the disk", err)
	}
	return file, nil
}

// changeNamed returns the fingerprints of an edit that is not inert.
// If there is none of that name, it returns the names that there are, which are then not nil.
func (s *session) changeNamed(name string) (digests [2]string, known []string) {
	known = []string{}
	for _, t := range s.tasks {
		if t.Edited && t.ID() == name {
			return s.fingerprintsOf(t), nil
		}
		known = append(known, t.ID())
	}
	return digests, known
}

func (s *session) fingerprintsOf(t *task) [2]string {
	if t.edit != nil {
		return t.edit.Fingerprints
	}
	digests := edits.Fingerprints(t.pair)
	claimed, _ := s.contractsOf(t.pair) // checkContracts has read them
	for side, c := range claimed {      // its code is as it was, so the edit is of its contract
		if c != nil {
			digests[side] = edits.Digest(append(claim(c).Requires, digests[side])...)
		}
	}
	return digests
}

// applyAllowance gives an edit that is not proved its fingerprints, and the reason for which it is accepted.
func (s *session) applyAllowance(t *task) {
	if !t.Edited || t.Verdict == result.Proved || t.Code == result.CodeBudget && t.pair == nil {
		return
	}
	now, lapsed, named := s.fingerprintsOf(t), false, false
	t.Fingerprints = result.Fingerprints{Old: now[0], New: now[1]}
	for _, a := range s.settings.Allow {
		if a.Name == t.ID() && now == [2]string{a.Old, a.New} {
			t.Allowed = a.Reason
			return
		}
		lapsed = lapsed || a.Name == t.ID() && now[0] == a.Old // otherwise it belongs to some earlier change
		named = named || a.Name == t.ID()
	}
	if lapsed {
		t.Notes = append(t.Notes, "its allowance has lapsed, since it has been edited again")
	} else if named {
		t.Notes = append(t.Notes, "its allowance is for another change, or from an earlier asbefore; "+
			"if this change is intended, run `asbefore allow` again")
	}
}
