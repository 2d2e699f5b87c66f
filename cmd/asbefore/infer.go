package main

import (
	"cmp"
	"errors"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"asbefore/cmd/internal/infer"
	"asbefore/cmd/internal/workspace"
	"asbefore/internal/result"
	"asbefore/reports"
)

const inferHelp = `Print the types of functions' parameters, variables and results. A certain type
holds on every run, whatever callers pass. A likely one says what it rests on.
It runs neither the project's code nor a prover.

PATH is a file or a folder. PATH::QUALNAME names one function, or a class.

Exit status:
  0  every function was analysed
  2  a function could not be, or a file does not parse
  3  asbefore could not do its job, or nothing was selected`

const inferExamples = `  asbefore infer shop.py::share
  asbefore infer src/shop --certain --format json`

func inferCommand() *cobra.Command {
	var options workspace.Options
	var onlyCertain bool
	format := newChoice("text", "json")
	cmd := &cobra.Command{
		Use:     "infer PATH[::QUALNAME]...",
		Short:   "Print the certain and the likely types of parameters, variables and results",
		Long:    inferHelp,
		Example: inferExamples,
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Args = args
			switch {
			case len(args) == 0:
				return usageError(cmd, errors.New("name a file, a folder or a callable"))
			case options.Jobs <= 0:
				return usageError(cmd, errors.New("--jobs must be above zero"))
			}
			report, err := withProgress(&options, func() (*result.Inference, error) {
				return infer.Run(cmd.Context(), options, onlyCertain)
			})
			if report == nil {
				return err
			} else if format.value == "json" {
				return cmp.Or(reports.InferenceJSON(cmd.OutOrStdout(), report), err, inferStatus(report))
			}
			return cmp.Or(reports.Inference(cmd.OutOrStdout(), report, outputStyle()), err, inferStatus(report))
		},
	}
	flags := cmd.Flags()
	flags.Var(format, "format", "the form of the report")
	flags.BoolVar(&onlyCertain, "certain", false, "find only the certain types, which is quicker")
	flags.StringVar(&options.Python, "python", "", pythonUsage)
	flags.StringVar(&options.Config, "config", "",
		"take [tool.asbefore] from `FILE` (default: the project's pyproject.toml)")
	flags.IntVar(&options.Jobs, "jobs", runtime.GOMAXPROCS(0), "how many callables to work on at once")
	return cmd
}

func inferStatus(report *result.Inference) error {
	if slices.ContainsFunc(report.Functions, func(f result.Inferred) bool { return f.Reason != "" }) {
		return statusUnproved
	}
	return nil
}
