package workspace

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
func (w *Workspace) configure(given Options) error {
	old, oldErr := SettingsOf(w.Revisions.Old)
	if oldErr != nil {
		w.Revisions.Notes = append(w.Revisions.Notes, "the old settings count as none: "+oldErr.Error())
	}
	settings, err := SettingsOf(w.Revisions.New)
	w.Altered = config.Altered(old, settings)
	if given.Config != "" {
		settings, err = settingsIn(given.Config)
	}
	if err != nil {
		return err
	}
	given.Timeout = cmp.Or(given.Timeout, settings.Timeout.Value())
	if w.Claims != nil {
		given.Timeout = cmp.Or(given.Timeout, VerifyTimeout)
		if w.Claims.Width == WidthOfSettings {
			w.Claims.Width = settings.Width
		}
		if w.Claims.Width != 0 && !config.IsWidth(w.Claims.Width) {
			return errors.New("no word has that width; give " + config.Widths + ", or 0 for none")
		}
	}
	given.Jobs = cmp.Or(given.Jobs, settings.Jobs)
	given.FailOn = cmp.Or(given.FailOn, settings.FailOn)
	given.Assume = slices.Concat(settings.Assume, given.Assume)
	w.Options, w.Settings, w.TimeoutSet = given.WithDefaults(), settings, given.Timeout != 0
	return nil
}

// SettingsOf reads a revision's settings. Without a pyproject.toml it has none.
func SettingsOf(revision history.Revision) (config.Settings, error) {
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

// LeftOut reports whether the settings keep an edit out of the report. What a selector names is never left out.
func (w *Workspace) LeftOut(file, name string) bool {
	selectors := w.Revisions.Selectors
	named := slices.Contains(selectors, file) || w.Selectors().Names(file, name)
	outside := len(selectors) == 0 && len(w.Settings.Include) > 0 && !config.Any(w.Settings.Include, file, name)
	return !named && (outside || config.Any(w.Settings.Ignore, file, name))
}
