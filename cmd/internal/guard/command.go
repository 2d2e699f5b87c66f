package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"asbefore/cmd/internal/pipeline"
	"asbefore/cmd/internal/workspace"
	"asbefore/internal/result"
	"asbefore/reports"
)

// Guards is a Python module of guards.
type Guards struct {
	Text      string
	Summaries []Summary
	// Skipped names each selected callable that can have no guard, with the reason.
	Skipped []string
}

// Run writes guards for the callables that verify would select.
func Run(ctx context.Context, options workspace.Options, claims workspace.Claims, guarding Options) (*Guards, error) {
	w, err := workspace.OpenFolder(ctx, options, claims)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	guards, err := run(ctx, w, guarding)
	return guards, cmp.Or(ctx.Err(), err)
}

func run(ctx context.Context, w *workspace.Workspace, options Options) (*Guards, error) {
	if err := w.Load(); err != nil {
		return nil, err
	}
	selection, err := w.Select()
	if err != nil {
		return nil, err
	}
	selected, skipped, err := guardable(w, selection.Subjects)
	if err != nil {
		return nil, err
	}
	results := make([]*result.Result, len(selected))
	if !options.NoVerify {
		w.Assume = nil // no guard checks the settings' assumptions, so no proof may rest on them
		if results, err = pipeline.VerifySubjects(ctx, w, selected); err != nil {
			return nil, err
		}
	}
	subjects := make([]Subject, len(selected))
	for i, one := range selected {
		subjects[i] = Subject{Contract: one.Contract, Result: results[i]}
	}
	contractFiles := append(slices.Clone(w.Overlays), w.Claims.File)
	sources := SourcesOf(subjects, w.Contracts[1], w.Revisions.WorkTree, contractFiles)
	text, summaries, err := Write(subjects, sources, options)
	return &Guards{Text: text, Summaries: summaries, Skipped: skipped}, err
}

// guardable leaves out earlier guards, and the callables that can have none.
// It fails if one of those was selected by name, or if nothing is left.
func guardable(w *workspace.Workspace, all []workspace.Subject) (kept []workspace.Subject, skipped []string, _ error) {
	for _, s := range all {
		if s.Contract == nil {
			return nil, nil, fmt.Errorf("cannot guard %s: %s", s.Module.Path, workspace.Unreadable(s.Module).Reason)
		}
		id, why := s.Module.Path+"::"+s.Contract.Callable.Name, Refusal(s.Contract)
		switch {
		case workspace.IsGuardModule(s.Module.Text):
		case why == "":
			kept = append(kept, s)
		case slices.Contains(w.Selectors(), id):
			return nil, nil, fmt.Errorf("cannot guard %s: %s; select another callable", id, why)
		default:
			skipped = append(skipped, id+": "+why)
		}
	}
	if len(kept) == 0 {
		return nil, nil, fmt.Errorf("nothing in %s can have a guard; "+
			"name a function or a method, in a file that is not itself a guard", w.Revisions.New.Name)
	}
	return kept, skipped, nil
}

// MayReplace refuses to write over anything but an earlier guard module.
func MayReplace(out string) error {
	info, err := os.Stat(out)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 && !info.IsDir() {
		return nil
	}
	text, unread := os.ReadFile(out)
	if err = cmp.Or(err, unread); err != nil {
		return fmt.Errorf("%w; give --out a file that can be written", err)
	}
	if !workspace.IsGuardModule(string(text)) {
		return fmt.Errorf("%s exists and is not a guard module; give --out another file", out)
	}
	return nil
}

// Summarise says of each guard whether its function was proved, and what it does not check.
func (g *Guards) Summarise(w io.Writer) {
	for _, s := range g.Summaries {
		name := s.Original
		if _, qualified, _ := strings.Cut(name, "::"); qualified != s.Name {
			name += " (as " + s.Name + ")"
		}
		fmt.Fprintln(w, reports.Line(name+": "+s.Status))
		for _, text := range s.Unchecked {
			fmt.Fprintln(w, "  not checked:", reports.Line(text))
		}
	}
	for _, text := range g.Skipped {
		fmt.Fprintln(w, "skipped", reports.Line(text))
	}
}
