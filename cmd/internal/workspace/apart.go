package workspace

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"asbefore/history/upgrades"
	"asbefore/internal/analysis/project"
	"asbefore/internal/proc"
	"asbefore/internal/python"
	"asbefore/internal/result"
)

// This file has what a workspace needs where each side has an environment of its own.

// Apart reports whether each side has its own.
func (o Options) Apart() bool { return o.OldPython != "" || o.NewPython != "" }

// startPythons starts the interpreter, or that of each side. The later of two reads both revisions, since it knows the
// syntax of the other.
func (w *Workspace) startPythons(ctx context.Context, options Options) (err error) {
	if !options.Apart() {
		w.Interpreter, err = python.Start(ctx, options.Python)
		return err
	}
	if options.OldPython != "" && options.NewPython != "" && options.Python != "" {
		return errors.New("--python has no side left to apply to; leave it out, or --old-python or --new-python")
	}
	var starting errgroup.Group
	for side, named := range [2]string{options.OldPython, options.NewPython} {
		starting.Go(func() (err error) {
			w.Pythons[side], err = python.Start(ctx, cmp.Or(named, options.Python))
			if err != nil && named != "" {
				return renameFlag(err, [2]string{"--old-python", "--new-python"}[side])
			} else if named != "" {
				return refuseWrapper(ctx, named, w.Pythons[side].Executable)
			}
			return err
		})
	}
	if err := starting.Wait(); err != nil {
		return err
	}
	w.Interpreter = w.Pythons[1]
	if slices.Compare(w.Pythons[0].Version[:], w.Pythons[1].Version[:]) > 0 {
		w.Interpreter = w.Pythons[0]
	}
	return nil
}

func renameFlag(err error, flag string) error {
	return errors.New(strings.ReplaceAll(err.Error(), "with --python", "with "+flag))
}

// refuseWrapper fails for a script that gives Python options or variables. The project's code runs under the
// interpreter itself, so the two sides would pass for equal.
func refuseWrapper(ctx context.Context, named, executable string) error {
	if absolute, _ := filepath.Abs(named); absolute == executable {
		return nil
	}
	const settings = `import os, sys
print(sys.flags, sys.warnoptions, sys._xoptions, sorted(v for v in os.environ.items() if v[0].startswith("PYTHON")))`
	var said [2][]byte
	for i, program := range [2]string{named, executable} {
		cmd := proc.Command(ctx, program, "-P", "-S", "-c", settings)
		cmd.Env = append(cmd.Environ(), "PYTHONPATH=") // it may name the project, whose code must not run here
		said[i], _ = cmd.Output()                      // both have just started, and one that fails now differs
	}
	if !bytes.Equal(said[0], said[1]) {
		return fmt.Errorf("%s starts Python with options or variables of its own, which would not be compared; "+
			"name the interpreter of a virtual environment", named)
	}
	return nil
}

// CompareEnvironments finds what differs between the two. The workspace must be loaded.
func (w *Workspace) CompareEnvironments(ctx context.Context) (*upgrades.Difference, error) {
	w.Progress("comparing the environments", 0, 0)
	var sides [2]upgrades.Side
	var finding errgroup.Group
	for side, p := range [2]*project.Project{w.Old, w.New} {
		finding.Go(func() (err error) {
			py, pair := w.Pythons[side], w.Revisions
			sides[side] = upgrades.Side{Python: py, Version: VersionOf(py), Project: p}
			sides[side].Environment, err = FindEnvironment(ctx, py, w.Settings.Env, pair, pair.Old, pair.New)
			return err
		})
	}
	if err := finding.Wait(); err != nil {
		return nil, err
	}
	return upgrades.Compare(ctx, sides[0], sides[1])
}

// EnvironmentOf describes that of one side for a report. It is empty if both have the same.
func (w *Workspace) EnvironmentOf(side int) result.Environment {
	if !w.Apart() {
		return result.Environment{}
	}
	named := [2]string{w.OldPython, w.NewPython}[side]
	return result.Environment{
		Executable: cmp.Or(named, w.Python, w.Pythons[side].Executable), Python: VersionOf(w.Pythons[side]),
	}
}
