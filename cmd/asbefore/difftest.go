package main

import (
	"errors"
	"runtime"

	"github.com/spf13/cobra"

	"asbefore/cmd/internal/difftest"
	"asbefore/cmd/internal/workspace"
	"asbefore/internal/result"
	"asbefore/reports"
)

const difftestHelp = `Check asbefore's translation of your code. Each selected callable runs in sandboxed
CPython on generated inputs, its IR is interpreted on the same inputs, and any
difference is reported. A difference is a bug in asbefore, not in your code.

Without a revision, paths select from the working tree. A file or folder outside
the repository is read as a project of its own.

Exit status:
  0  no disagreement
  1  a disagreement
  3  asbefore could not do its job, or could test nothing`

const difftestExamples = `  asbefore difftest src/shop/cart.py
  asbefore difftest src/shop/cart.py::Cart.total --inputs 500
  asbefore difftest v1.0 src/shop --format json`

func difftestCommand() *cobra.Command {
	var options workspace.Options
	var sampling difftest.Sampling
	style, format := outputStyle(), newChoice("text", "json")
	cmd := &cobra.Command{
		Use:     "difftest [REVISION] [PATH[::QUALNAME]...]",
		Short:   "Run callables beside their translations, and report any difference",
		Long:    difftestHelp,
		Example: difftestExamples,
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Args = args
			switch {
			case len(args) == 0:
				return usageError(cmd, errors.New("name a file, a folder or a revision"))
			case options.Timeout <= 0 || options.Jobs <= 0 || sampling.Inputs <= 0:
				return usageError(cmd, errors.New("--inputs, --timeout and --jobs must be above zero"))
			}
			report, err := withProgress(&options, func() (*result.Difftest, error) {
				return difftest.Run(cmd.Context(), options, sampling)
			})
			if err != nil {
				return err
			}
			if format.value == "json" {
				err = reports.JSON(cmd.OutOrStdout(), report)
			} else {
				err = reports.Difftest(cmd.OutOrStdout(), report, style)
			}
			if err != nil {
				return err
			}
			return difftestStatus(report)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Repo, "repo", "", repoUsage)
	flags.StringVar(&options.Python, "python", "", pythonUsage)
	flags.Var(format, "format", "the form of the report")
	flags.BoolVarP(&style.Verbose, "verbose", "v", false, "list the callables that agree too")
	flags.IntVar(&sampling.Inputs, "inputs", 50, "how many inputs to try on each callable")
	flags.Uint64Var(&sampling.Seed, "seed", 0, "choose other inputs")
	flags.DurationVar(&options.Timeout, "timeout", workspace.DefaultTimeout, "the wall-clock limit for one callable")
	flags.IntVar(&options.Jobs, "jobs", runtime.GOMAXPROCS(0), "how many callables to work on at once")
	flags.BoolVar(&options.Unsandboxed, "allow-unsandboxed", false,
		"in CI, run the project's code even where no sandbox works")
	return cmd
}

func difftestStatus(report *result.Difftest) error {
	switch {
	case report.Count(result.Disagrees) > 0:
		return statusCounterexample
	case report.Count(result.Agrees) == 0:
		return errors.New("no callable could be tested, for the reasons in the report; select others")
	}
	return nil
}
