// Package infer says which types the parameters, variables and results of functions have.
//
// It lowers each function under ever more assumptions, and a place keeps the first type that it gets. Only the first
// lowering, which assumes nothing but the builtins, gives certain types. None of the project's code is run.
package infer

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"asbefore/cmd/internal/failsafe"
	"asbefore/cmd/internal/workspace"
	"asbefore/encode"
	"asbefore/history/edits"
	"asbefore/internal/analysis/project"
	"asbefore/internal/result"
)

// Run infers the types of the selected functions. With onlyCertain it spares the search for likely ones.
// If the analysis crashed on some function, it returns the report with the error.
func Run(ctx context.Context, options workspace.Options, onlyCertain bool) (*result.Inference, error) {
	w, err := workspace.OpenFolder(ctx, options, workspace.Claims{})
	if err != nil {
		return nil, err
	}
	defer w.Close()
	if err := w.Load(); err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	functions, unreadable, err := w.Functions()
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	ledger, err := edits.Compare(w.New, w.New)
	if err != nil {
		return nil, err
	}
	encoder, err := encode.New(w.Interpreter, ledger)
	if err != nil {
		return nil, err
	}
	report := &result.Inference{Schema: result.Schema, Python: workspace.VersionOf(w.Interpreter)}
	report.Functions = make([]result.Inferred, len(functions))
	crashes := make([]error, len(functions))
	err = w.InParallel(ctx, "inferring types", len(functions), func(ctx context.Context, i int) error {
		ctx, cancel := context.WithTimeout(ctx, w.Timeout)
		defer cancel()
		report.Functions[i], crashes[i] = inferOne(ctx, encoder, functions[i], onlyCertain)
		return nil
	})
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	for _, m := range unreadable {
		r := workspace.Unreadable(m)
		at := result.Callable{Path: r.Path, Name: r.Name, Line: r.Line}
		report.Functions = append(report.Functions,
			result.Inferred{Callable: at, Places: []result.Place{}, Reason: r.Reason})
	}
	return report, cmp.Or(crashes...)
}

func inferOne(
	ctx context.Context, encoder *encode.Encoder, c *project.Callable, onlyCertain bool,
) (_ result.Inferred, crash error) {
	f := newFunction(ctx, encoder, c)
	err := failsafe.Catch(func() error {
		err := f.findCertain()
		if !onlyCertain {
			f.findLikely(err == nil)
		}
		return err
	})
	inferred := result.Inferred{Callable: result.Callable{Path: c.Module.Path, Name: c.Name, Line: c.Node.Line}}
	inferred.Places = f.places
	if _, crashed := errors.AsType[*failsafe.Crash](err); crashed {
		inferred.Reason, crash = err.Error(), fmt.Errorf("in %s: %w", c, err)
	} else if err != nil {
		inferred.Reason = "cannot encode " + err.Error()
	}
	return inferred, crash
}
