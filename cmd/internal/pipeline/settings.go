package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"asbefore/history"
	"asbefore/history/edits"
	"asbefore/internal/config"
	"asbefore/internal/project"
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
	s.Options = given.withDefaults()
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

// leftOut reports whether the settings keep a callable out of the report. What a selector names is never left out.
func (s *session) leftOut(file, name string) bool {
	selectors := s.revisions.Selectors
	named := slices.Contains(selectors, file) || s.named(file, name)
	outside := len(selectors) == 0 && len(s.settings.Include) > 0 && !config.Any(s.settings.Include, file, name)
	return !named && (outside || config.Any(s.settings.Ignore, file, name))
}

// named reports whether a selector names a callable or its class.
func (s *session) named(file, name string) bool {
	return slices.ContainsFunc(s.revisions.Selectors, func(selector string) bool {
		return selector == file+"::"+name || strings.HasPrefix(file+"::"+name, selector+".") && strings.Contains(selector, "::")
	})
}

// narrow drops from the selection what the settings and options leave out. It still counts as a change for the code that reaches it.
func (s *session) narrow() {
	leftOut := func(c *project.Callable) bool { return s.leftOut(c.Module.Path, c.Name) }
	chosen, before := &s.selection, len(s.selection.Pairs)+len(s.selection.Broken)
	chosen.Pairs = slices.DeleteFunc(chosen.Pairs, func(p *edits.Pair) bool { return leftOut(cmp.Or(p.New, p.Old)) })
	chosen.Broken = slices.DeleteFunc(chosen.Broken, func(m *project.Module) bool { return s.leftOut(m.Path, project.ModuleCode) })
	chosen.Added, chosen.Removed = slices.DeleteFunc(chosen.Added, leftOut), slices.DeleteFunc(chosen.Removed, leftOut)
	if dropped := before - len(chosen.Pairs) - len(chosen.Broken); dropped > 0 {
		s.revisions.Notes = append(s.revisions.Notes, fmt.Sprintf("the settings include and ignore leave out %d of %d results", dropped, before))
	}
	if s.EditedOnly {
		before = len(chosen.Pairs)
		chosen.Pairs = slices.DeleteFunc(chosen.Pairs, func(p *edits.Pair) bool {
			return p.Old != nil && p.New != nil && s.ledger.SameCode(p) && !s.named(p.New.Module.Path, p.New.Name)
		})
		if dropped := before - len(chosen.Pairs); dropped > 0 {
			s.revisions.Notes = append(s.revisions.Notes, fmt.Sprintf("--edited-only leaves out %d of %d results", dropped, before))
		}
	}
}
