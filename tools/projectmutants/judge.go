package main

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/diff"

	"asbefore/internal/proc"
	"asbefore/internal/python"
	"asbefore/internal/result"
)

//go:embed drive.py
var harness string

// These only guard against a hang. A driver takes a tenth of a second, and a comparison about one.
const (
	driverTimeout  = 20 * time.Second
	compareTimeout = 5 * time.Minute
)

// judge runs the program under test.
type judge struct{ asbefore, backend string }

// finding says how the driver's output differs for a mutant, and what compare got wrong. Each may be empty.
type finding struct{ shows, fault string }

func (j judge) examine(ctx context.Context, m mutant) (found finding, err error) {
	folder, err := os.MkdirTemp("", "projectmutant")
	if err != nil {
		return found, err
	}
	defer os.RemoveAll(folder)
	old, new := filepath.Join(folder, "old"), filepath.Join(folder, "new")
	if err := errors.Join(m.project.files.write(old), m.files().write(new)); err != nil {
		return found, err
	}
	found.shows = m.project.confirm(ctx, new)
	if found.shows != "" {
		found.fault, err = j.fault(ctx, old, new)
	}
	return found, cmp.Or(ctx.Err(), err)
}

func (p *project) drive(ctx context.Context, folder string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, driverTimeout)
	defer cancel()
	cmd := proc.Command(ctx, python.Default(), "-I", "-S", "-B", "-c", harness)
	cmd.Dir, cmd.Stdin = folder, strings.NewReader(p.driver)
	out, err := cmd.Output()
	return string(out), err
}

// baseline records what the driver prints.
// It must print the same in another folder, or every mutant would seem to differ.
func (p *project) baseline(ctx context.Context) error {
	folder, err := os.MkdirTemp("", "projectmutant")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	var prints [2]string
	for i, name := range []string{"old", "new"} {
		root := filepath.Join(folder, name)
		if err := p.files.write(root); err != nil {
			return err
		}
		if prints[i], err = p.drive(ctx, root); err != nil {
			return fmt.Errorf("its driver failed: %w", err)
		}
	}
	p.prints = prints[0]
	if prints[1] != prints[0] {
		return fmt.Errorf("its driver does not repeat itself:\n%s", outputDiff(prints[0], prints[1]))
	}
	return nil
}

// confirm returns how the driver's output differs in a folder, or "" unless it ends and repeats that output.
func (p *project) confirm(ctx context.Context, folder string) string {
	prints, err := p.drive(ctx, folder)
	if err != nil || prints == p.prints {
		return ""
	}
	if again, err := p.drive(ctx, folder); err != nil || again != prints {
		return ""
	}
	return outputDiff(p.prints, prints)
}

// outputDiff is the start of a diff, since one failed import changes all that follows.
func outputDiff(old, new string) string {
	lines := slices.Collect(strings.Lines(string(diff.Diff("old output", []byte(old), "new output", []byte(new)))))
	return strings.Join(lines[1:min(len(lines), 16)], "")
}

// fault compares without running the code, which is fast, and again in full if running it could decide what is left.
func (j judge) fault(ctx context.Context, old, new string) (string, error) {
	report, fault, err := j.compare(ctx, old, new, "--no-exec")
	if fault != "" || err != nil {
		return fault + ", with --no-exec", err
	}
	if !slices.ContainsFunc(report.Results, staysOpen) {
		_, fault, err = j.compare(ctx, old, new)
	}
	return fault, err
}

// staysOpen reports whether a result is unproved for a reason that the import check cannot remove.
func staysOpen(r result.Result) bool {
	return r.Verdict != result.Proved && r.Code != result.CodeImportTime && r.Code != result.CodeOtherEdits
}

func (j judge) compare(
	ctx context.Context, old, new string, flags ...string,
) (report result.Report, fault string, err error) {
	ctx, cancel := context.WithTimeout(ctx, compareTimeout)
	defer cancel()
	fixed := []string{"compare", old, new, "--no-cache", "--format=json", "--backend=" + j.backend}
	cmd := proc.Command(ctx, j.asbefore, append(fixed, flags...)...)
	cmd.StopGently(5 * time.Second)
	out, err := cmd.Output()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return report, "status 0", nil
	case !exited:
		return report, "", err
	// A Go panic also gives the status 2, so the report must be there too.
	case exit.ExitCode() != 1 && exit.ExitCode() != 2 || json.Unmarshal(out, &report) != nil:
		return report, fmt.Sprintf("status %d and no report (%s)", exit.ExitCode(), cmd.Log.String()), nil
	}
	return report, "", nil
}
