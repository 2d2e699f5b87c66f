// Package study holds what the study commands need around package casestudies, which runs them.
package study

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"asbefore/casestudies"
)

// PrepareMachine checks the folders that the user named, makes the cache, and finds this program.
func PrepareMachine(m *casestudies.Machine) (err error) {
	if info, err := os.Stat(m.Mirror); m.Mirror != "" && (err != nil || !info.IsDir()) {
		return fmt.Errorf("%s is not a folder; give --mirror one that holds repositories as OWNER/NAME", m.Mirror)
	}
	if m.Cache == "" {
		home, err := os.UserCacheDir()
		if err != nil {
			return fmt.Errorf("%w; name a folder with --cache", err)
		}
		m.Cache = filepath.Join(home, "asbefore", "studies")
	}
	if m.Cache, err = filepath.Abs(m.Cache); err != nil {
		return err
	}
	if err := os.MkdirAll(m.Cache, 0o777); err != nil {
		return fmt.Errorf("cannot make the cache: %w; give --cache a folder that can be written", err)
	}
	m.Self, err = os.Executable()
	return err
}

// NothingCompared is the error of a study without one result, which must not pass for one that found no difference.
func NothingCompared(ctx context.Context, database string) error {
	study, err := casestudies.Read(ctx, database)
	if err != nil {
		return err
	}
	if len(study.Comparisons) == 0 {
		return errors.New("the manifest yields no pair to compare; check its tags, commits and message")
	}
	first := study.Comparisons[0]
	return fmt.Errorf("every pair failed (%s: %s); `asbefore study report --db %s` gives each reason",
		first.Repository, first.Failure, database)
}
