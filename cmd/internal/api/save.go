package api

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// save gives a file its text in one step, so that a failure leaves what was there. It reports whether that changed it.
func (w *workspace) save(name, text string) (changed bool, err error) {
	if old, err := os.ReadFile(name); err == nil && string(old) == text {
		return false, nil
	}
	if err := replaceFile(name, text); err != nil {
		return false, fmt.Errorf("cannot write %s: %w; check its folder and its permissions", w.shown(name), errors.Unwrap(err))
	}
	return true, nil
}

func replaceFile(name, text string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	draft := fmt.Sprintf("%s.%d.tmp", name, os.Getpid())
	defer os.Remove(draft)
	if err := os.WriteFile(draft, []byte(text), 0o666); err != nil {
		return err
	}
	if old, err := os.Stat(name); err == nil {
		if err := os.Chmod(draft, old.Mode().Perm()); err != nil {
			return err
		}
	}
	return os.Rename(draft, name)
}
