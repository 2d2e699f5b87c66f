package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"asbefore/cmd/internal/config"
	"asbefore/history"
)

// configure reads the project's settings, and fills in the options that were not given.
func (s *session) configure(given Options) error {
	old, oldErr := settingsOf(s.revisions.Old)
	next, err := settingsOf(s.revisions.New)
	if s.settings = next; oldErr != nil {
		s.revisions.Notes = append(s.revisions.Notes, "the old settings count as none: "+oldErr.Error())
	}
	s.altered = config.Altered(old, next)
	if given.Config != "" {
		s.settings, err = settingsIn(given.Config)
	}
	given.Timeout, given.Jobs = cmp.Or(given.Timeout, s.settings.Timeout.Value()), cmp.Or(given.Jobs, s.settings.Jobs)
	if s.claims != nil {
		given.Timeout = cmp.Or(given.Timeout, VerifyTimeout)
	}
	given.FailOn, given.Assume = cmp.Or(given.FailOn, s.settings.FailOn), slices.Concat(s.settings.Assume, given.Assume)
	s.Options, s.importTime = given.withDefaults(), cmp.Or(given.Timeout, leastImportTime)
	if s.queue.workers = s.Jobs; given.Timeout == 0 && given.Budget == 0 {
		s.queue.secondTierEnd = s.patience
	}
	return err
}

func settingsOf(revision history.Revision) (config.Settings, error) {
	text, err := fs.ReadFile(revision.FS, config.File)
	if errors.Is(err, fs.ErrNotExist) {
		return config.Settings{}, nil
	}
	return parseSettings(config.File+" in "+revision.Name, text, err)
}

func settingsIn(file string) (config.Settings, error) {
	text, err := os.ReadFile(file)
	return parseSettings(file, text, err)
}

func parseSettings(place string, text []byte, unread error) (config.Settings, error) {
	if unread != nil {
		return config.Settings{}, fmt.Errorf("cannot read the settings: %w; name a TOML file with --config", unread)
	}
	settings, err := config.Parse(text)
	if err != nil {
		return settings, fmt.Errorf("%s, %w", place, err)
	}
	return settings, nil
}

// leftOut reports whether the settings keep an edit out of the report. What a selector names is never left out.
func (s *session) leftOut(file, name string) bool {
	selectors := s.revisions.Selectors
	named := slices.Contains(selectors, file) || s.selectors().Names(file, name)
	outside := len(selectors) == 0 && len(s.settings.Include) > 0 && !config.Any(s.settings.Include, file, name)
	return !named && (outside || config.Any(s.settings.Ignore, file, name))
}
