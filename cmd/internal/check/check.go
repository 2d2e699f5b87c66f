// Package check reads the contracts that verify would, runs the type checker on their files, and says which back ends
// admit each callable. It starts no prover, and runs none of the project's code.
package check

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"asbefore/cmd/internal/pyright"
	"asbefore/cmd/internal/workspace"
	"asbefore/internal/analysis/project"
	"asbefore/internal/contract"
	"asbefore/internal/python"
	"asbefore/internal/result"
)

// Types says how types are checked.
type Types struct {
	Off          bool
	Basedpyright string // the executable; by default the one on PATH or beside the interpreter
}

// Run inspects the selected callables. A malformed contract is a problem in the report, not an error.
// If only the type checker could not be run, it returns the rest of the report with the error.
func Run(
	ctx context.Context, options workspace.Options, claims workspace.Claims, types Types,
) (*result.Inspection, error) {
	w, err := workspace.OpenFolder(ctx, options, claims)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	if err := w.Load(); err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	selection, err := w.Select()
	malformed, isMalformed := errors.AsType[contract.Malformed](err)
	if err != nil && !isMalformed {
		return nil, cmp.Or(ctx.Err(), err)
	}
	report := &result.Inspection{Schema: result.Schema, Python: workspace.VersionOf(w.Interpreter)}
	report.Problems = problems(selection.Modules, malformed)
	report.Results, err = admissions(ctx, w, selection.Subjects)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	if !types.Off {
		err = checkTypes(ctx, w, types, selection.Modules, report)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	slices.SortStableFunc(report.Problems, func(a, b result.Problem) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, a.Column-b.Column)
	})
	report.Problems = slices.Compact(report.Problems)
	return report, err
}

// problems lists the modules' syntax errors and malformed contracts.
func problems(modules []*project.Module, malformed contract.Malformed) []result.Problem {
	all := []result.Problem{}
	for _, m := range modules {
		if m.Err != nil {
			all = append(all, syntaxProblem(m))
		}
	}
	for _, p := range malformed {
		all = append(all, result.Problem{
			Kind: result.MalformedContract, Path: p.Pos.Path, Line: p.Pos.Line, Column: p.Pos.Col, Message: p.Message,
		})
	}
	return all
}

func syntaxProblem(m *project.Module) result.Problem {
	problem := result.Problem{Kind: result.SyntaxError, Path: m.Path, Line: 1, Column: 1, Message: m.Err.Error()}
	if syntax, ok := errors.AsType[*python.SyntaxError](m.Err); ok {
		problem.Line, problem.Message = max(syntax.Line, 1), syntax.Problem
	}
	return problem
}

func checkTypes(
	ctx context.Context, w *workspace.Workspace, types Types, modules []*project.Module, report *result.Inspection,
) error {
	executable, err := pyright.Find(types.Basedpyright, w.Interpreter.Executable)
	if err != nil {
		return err
	}
	var files []string
	for _, m := range modules {
		files = append(files, m.Path)
	}
	w.Progress("checking types", 0, 0)
	found, err := pyright.Run(ctx, executable, w.Interpreter.Executable, w.Revisions.WorkTree, files)
	if err != nil {
		return err
	}
	report.TypeChecker, report.Notes = found.Checker, found.Notes
	report.Problems = append(report.Problems, found.Errors...)
	return nil
}
