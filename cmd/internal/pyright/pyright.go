// Package pyright runs basedpyright and returns its errors. The project's own configuration of it applies.
//
// No proof rests on what it says. A run that does not end in a report is an error, never a pass.
package pyright

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"asbefore/internal/proc"
	"asbefore/internal/result"
)

const program = "basedpyright"

// Report is what one run found.
type Report struct {
	Checker string // its name and version
	// Errors have paths from the root. Warnings are left out.
	Errors []result.Problem
	Notes  []string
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
		return "", fmt.Errorf("cannot use basedpyright %q: %w; correct --basedpyright, or pass --no-types",
			named, errors.Unwrap(err))
	}
	return "", errors.New("basedpyright is neither on PATH nor beside Python, so types were not checked; " +
		"run `pip install basedpyright`, name it with --basedpyright, or pass --no-types")
}

// Run checks files, given by their paths from a project's root, against the packages of a Python interpreter.
func Run(ctx context.Context, executable, python, root string, files []string) (*Report, error) {
	args := []string{"--outputjson", "--level", "error", "--pythonpath", python}
	for _, file := range files {
		args = append(args, "./"+file) // so that it cannot be taken for a flag
	}
	cmd := proc.Command(ctx, executable, args...)
	cmd.Dir = root
	stdout, err := cmd.Output()
	complaint := cmd.Log.FirstLine()
	if cmd.ProcessState.ExitCode() == 1 { // it found errors
		err = nil
	}
	var said output
	err = cmp.Or(err, json.Unmarshal(stdout, &said))
	if err == nil && said.Version == "" {
		err = errors.New("it wrote no report")
	}
	if err != nil {
		cause := strings.TrimSuffix(cmp.Or(complaint, err.Error()), ".")
		return nil, fmt.Errorf("basedpyright failed: %s; correct that, or pass --no-types", cause)
	}
	report := said.report(root)
	if complaint != "" {
		report.Notes = append(report.Notes, "basedpyright says: "+complaint)
	}
	if left := len(files) - said.Summary.FilesAnalyzed; left > 0 {
		const note = "basedpyright's settings exclude %d of the %d files, whose types were not checked"
		report.Notes = append(report.Notes, fmt.Sprintf(note, left, len(files)))
	}
	return report, nil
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
	report := &Report{Checker: program + " " + o.Version}
	for _, d := range o.GeneralDiagnostics {
		if d.Severity == "error" {
			report.Errors = append(report.Errors, result.Problem{
				Kind:    result.TypeError,
				Path:    strings.TrimPrefix(d.File, root+"/"),
				Line:    d.Range.Start.Line + 1,
				Column:  d.Range.Start.Character + 1,
				Message: strings.ReplaceAll(d.Message, "\u00a0", " "), // it indents with no-break spaces
				Rule:    d.Rule,
			})
		}
	}
	return report
}
