package main

import (
	"errors"

	"github.com/spf13/cobra"

	"asbefore/cmd/internal/pipeline"
	"asbefore/internal/result"
)

const compareHelp = `Give a verdict for each callable that changed, or is affected by a change.

OLD and NEW are git revisions, two files, two folders, or wheels and sdists. NEW
defaults to the working tree, and A...B compares B with its merge base. PATH limits
the report to a file or a folder. A callable named by PATH::QUALNAME gets a result,
changed or not.

Exit status:
  0  all proved, or nothing changed
  1  a counterexample, or a breakage in a release
  2  no counterexample, but something is unproved
  3  asbefore could not do its job`

const compareExamples = `  asbefore compare HEAD
  asbefore compare main...HEAD --fail-on counterexample
  asbefore compare 1.0 2.0 src/shop/cart.py::Cart.total
  asbefore compare shop-1.0-py3-none-any.whl shop-1.1.tar.gz
  asbefore compare old.py new.py --format json`

func compareCommand() *cobra.Command {
	var options pipeline.Options
	cmd := &cobra.Command{
		Use:     "compare OLD [NEW] [PATH[::QUALNAME]...]",
		Short:   "Compare two revisions, files or folders",
		Long:    compareHelp,
		Example: compareExamples,
	}
	run := addReporting(cmd, &options, func() (*result.Report, error) { return pipeline.Run(cmd.Context(), options) })
	cmd.RunE = func(*cobra.Command, []string) error {
		if cmd.Flags().Changed("budget") && options.Budget <= 0 {
			return usageError(cmd, errors.New("--budget must be above zero"))
		}
		report, err := run()
		if err != nil {
			return err
		}
		return exitStatus(report.Open(), report.FailOn)
	}
	addRevisionFlags(cmd, &options)
	addBackendFlags(cmd, &options)
	flags := cmd.Flags()
	flags.DurationVar(&options.Budget, "budget", 0, "the wall-clock limit for the whole run; public callables come first, and the rest are inconclusive")
	flags.BoolVar(&options.EditedOnly, "edited-only", false, "leave out a callable whose own code is the same, whatever it reaches")
	flags.BoolVar(&options.NoFingerprints, "no-fingerprints", false, "send even identical code to the prover and the search")
	flags.BoolVar(&options.Release, "release", false, "also compare the public surfaces, and give the smallest version bump")
	return cmd
}
