package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"asbefore/cmd/internal/check"
	"asbefore/cmd/internal/workspace"
	"asbefore/internal/result"
	"asbefore/reports"
)

const checkHelp = `Check contracts without proving anything: parse them, run basedpyright on their
files, and say which back ends admit each callable. Callables are selected as by verify.

Exit status:
  0  no error, and some back end admits each callable (with --backend, each one named)
  1  a type error
  2  no type error, but a callable is not admitted, or a file does not parse
  3  a contract is malformed, basedpyright could not be run, or nothing was selected`

const checkExamples = `  asbefore check src/shop
  asbefore check vendor/http.py --overlay contracts/http.toml --no-types
  asbefore check shop.py --backend lean --format json`

func checkCommand() *cobra.Command {
	var options workspace.Options
	var claims workspace.Claims
	var types check.Types
	format := newChoice("text", "json")
	cmd := &cobra.Command{
		Use:     "check PATH[::QUALNAME]...",
		Short:   "Parse contracts, check types, and say what each back end admits",
		Long:    checkHelp,
		Example: checkExamples,
		RunE: func(cmd *cobra.Command, _ []string) error {
			report, failure := withProgress(&options, func() (*result.Inspection, error) {
				return check.Run(cmd.Context(), options, claims, types)
			})
			if report == nil {
				return failure
			}
			var err error
			if format.value == "json" {
				err = reports.InspectionJSON(cmd.OutOrStdout(), report)
			} else {
				err = reports.Inspection(cmd.OutOrStdout(), report, outputStyle())
			}
			return cmp.Or(err, failure, checkStatus(report, len(options.Backends) > 0))
		},
	}
	flags := cmd.Flags()
	flags.Var(format, "format", "the form of the report")
	flags.BoolVar(&types.Off, "no-types", false, "do not run basedpyright")
	flags.StringVar(&types.Basedpyright, "basedpyright", "",
		"the basedpyright `EXE` (default: the one on PATH, or else beside Python)")
	flags.StringVar(&options.Python, "python", "", pythonUsage)
	flags.Var(backendList{&options.Backends}, "backend",
		"the back ends that must all admit each callable (default: any one)")
	flags.BoolVar(&claims.Candidates, "candidates", false, "also read proposed contracts that nobody has accepted")
	addSelectionFlags(cmd, &options, &claims)
	return cmd
}

// checkStatus demands that all of a callable's back ends admit it, or else that one does.
func checkStatus(report *result.Inspection, all bool) error {
	if at := slices.IndexFunc(report.Problems,
		func(p result.Problem) bool { return p.Kind == result.MalformedContract }); at >= 0 {
		first := report.Problems[at]
		return fmt.Errorf("a contract is malformed, first at %s:%d:%d; correct it as the report says", first.Path,
			first.Line, first.Column)
	}
	if report.Count(result.TypeError) > 0 {
		return statusCounterexample
	}
	isRefused := func(r result.Admission) bool {
		refusals := len(slices.DeleteFunc(slices.Clone(r.Backends), func(a result.Answer) bool { return a.Admits }))
		return refusals == len(r.Backends) || all && refusals > 0
	}
	if report.Count(result.SyntaxError) > 0 || slices.ContainsFunc(report.Results, isRefused) {
		return statusUnproved
	}
	return nil
}
