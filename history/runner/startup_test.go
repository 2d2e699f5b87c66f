package runner

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"asbefore/internal/analysis/project/projecttest"
	"asbefore/internal/proc/sandbox"
)

// delayed returns a revision whose interpreter first sleeps for some seconds.
func delayed(t *testing.T, seconds string, limit time.Duration) *Revision {
	t.Helper()
	options := Options{Python: projecttest.Python(t), Script: evaluator, Sandbox: sandbox.None, AllowUnsandboxed: true}
	r, err := New(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	script := "#!/bin/sh\nsleep " + seconds + "\nexec '" + r.python + "' \"$@\"\n"
	r.python, r.startUps.limit = filepath.Join(t.TempDir(), "python"), limit
	v := r.Revision("old", projecttest.Load(t, "x = 1"), nil)
	_, err = v.Folder(t.Context())
	if err = errors.Join(err, os.WriteFile(r.python, []byte(script), 0o700)); err != nil {
		t.Fatal(err)
	}
	return v
}

func startWithin(t *testing.T, v *Revision, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(t.Context(), timeout)
	defer cancel()
	_, err := v.Start(ctx, Module{Name: "m", Root: "."})
	return err
}

func TestAnInterpreterThatHangsCannotStart(t *testing.T) {
	for _, timeout := range []time.Duration{200 * time.Millisecond, time.Hour} {
		v := delayed(t, "1000", 400*time.Millisecond)
		if err := startWithin(t, v, timeout); err == nil || errors.As(err, new(*ImportError)) {
			t.Errorf("within %v, the start gave %v", timeout, err)
		}
		if err := v.runner.Err(); err == nil || !strings.Contains(err.Error(), "cannot start in the sandbox") {
			t.Errorf("within %v, the run's error is %v", timeout, err)
		}
	}
}

func TestACallerWithLittleTimeLeftDoesNotFailTheRun(t *testing.T) {
	v := delayed(t, "0.4", time.Hour)
	if err := startWithin(t, v, 200*time.Millisecond); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("the start gave %v", err)
	}
	if err := v.runner.Err(); err != nil {
		t.Error(err)
	}
}
