package api

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"asbefore/internal/wholefile"
)

// save gives a file its text in one step, so that a failure leaves what was there. It reports whether that changed it.
func (w *workspace) save(name, text string) (changed bool, err error) {
	if old, err := os.ReadFile(name); err == nil && string(old) == text {
		return false, nil
	}
	if err = os.MkdirAll(filepath.Dir(name), 0o777); err == nil {
		err = wholefile.Write(name, []byte(text))
	}
	if err != nil {
		return false, fmt.Errorf("cannot write %s: %w; check its folder and its permissions",
			w.shown(name), errors.Unwrap(err))
	}
	return true, nil
}
