// Package pyright runs basedpyright and returns its errors. The project's own configuration of it applies.
//
// No proof rests on what it says. A run that does not end in a report is an error, never a pass.
package pyright

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"asbefore/internal/result"
)

const program = "basedpyright"

// Report is what one run found.
type Report struct {
	Checker string // its name and version
	// Errors have paths from the root. Warnings are left out.
	Errors []result.Problem
	// Analysed counts the files that it did not exclude.
	Analysed int
}

// Find returns the executable that is named, or else the one on PATH or beside a Python interpreter.
func Find(named, python string) (string, error) {
	path, err := exec.LookPath(cmp.Or(named, program))
	if err != nil && named == "" {
		path, err = exec.LookPath(filepath.Join(filepath.Dir(python), program))
	}
	switch {
	case err == nil:
		return filepath.Abs(path)
	case named != "":
		return "", fmt.Errorf("cannot use basedpyright %q: %w; correct --basedpyright, or pass --no-types", named, errors.Unwrap(err))
	}
	return "", errors.New("basedpyright is neither on PATH nor beside Python, so types were not checked; " +
		"run `pip install basedpyright`, name it with --basedpyright, or pass --no-types")
}

// Run checks files, given by their paths from a project's root, against the packages of a Python interpreter.
func Run(ctx context.Context, executable, python, root string, files []string) (*Report, error) {
	var list, stderr bytes.Buffer
	for _, file := range files {
		fmt.Fprintln(&list, filepath.Join(root, file))
	}
	cmd := exec.CommandContext(ctx, executable, "--outputjson", "--level", "error", "--pythonpath", python, "-")
	cmd.Dir, cmd.Stdin, cmd.Stderr = root, &list, &stderr
	stdout, err := cmd.Output()
	if cmd.ProcessState.ExitCode() == 1 { // it found errors
		err = nil
	}
	var said output
	if err = cmp.Or(err, json.Unmarshal(stdout, &said)); err == nil && said.Version == "" {
		err = errors.New("it wrote no report")
	}
	if err != nil {
		cause, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n")
		return nil, fmt.Errorf("basedpyright failed: %s; correct that, or pass --no-types", strings.TrimSuffix(cmp.Or(cause, err.Error()), "."))
	}
	return said.report(root), nil
}

// output is basedpyright's JSON.
type output struct {
	Version            string
	GeneralDiagnostics []struct {
		File, Severity, Message, Rule string
		Range                         struct{ Start struct{ Line, Character int } }
	}
	Summary struct{ FilesAnalyzed int }
}

func (o *output) report(root string) *Report {
	report := &Report{Checker: program + " " + o.Version, Analysed: o.Summary.FilesAnalyzed}
	for _, d := range o.GeneralDiagnostics {
		if d.Severity == "error" {
			report.Errors = append(report.Errors, result.Problem{
				Kind: result.TypeError, Path: strings.TrimPrefix(d.File, root+"/"), Line: d.Range.Start.Line + 1, Column: d.Range.Start.Character + 1,
				Message: strings.ReplaceAll(d.Message, "\u00a0", " "), Rule: d.Rule, // it indents with no-break spaces
			})
		}
	}
	return report
}
