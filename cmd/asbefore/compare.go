package main

import (
	"errors"

	"github.com/spf13/cobra"

	"asbefore/cmd/internal/pipeline"
	"asbefore/cmd/internal/workspace"
	"asbefore/internal/result"
)

const compareHelp = `Judge a change, edit by edit. An edit is a callable, the rest of a module (<module>),
or a file that is not Python (<file>). Each is proved to behave as before, shown to
differ, only tested, or not examined. Inert edits, such as comments, are only counted.

With no arguments, the working tree is compared with its merge base on the default
branch. OLD and NEW are git revisions, two files, two folders, or wheels and sdists.
NEW defaults to the working tree, and A...B compares B with its merge base. PATH limits
the report to a file or a folder. A callable named by PATH::QUALNAME gets a result,
edited or not.

With --old-python and --new-python, each side runs in its own environment. Each package
that differs, and Python itself, is then an edit (<upgrade>).

Exit status:
  0  every edit is inert, proved or allowed
  1  a difference, or a breakage in a release
  2  no difference was shown, but something is unproved
  3  asbefore could not do its job

With --fail-on unexamined, 2 is only for edited Python that was neither proved nor run.
--fail-on untested is the same, but a difference passes if a test of the change expects it,
or if it only adds behaviour. With --fail-on counterexample, 2 becomes 0.
With --fail-on never, so does 1.`

const compareExamples = `  asbefore compare
  asbefore compare --staged
  asbefore compare main...HEAD --fail-on untested
  asbefore compare 1.0 2.0 src/shop/cart.py::Cart.total
  asbefore compare shop-1.0-py3-none-any.whl shop-1.1.tar.gz
  asbefore compare --old-python old/bin/python --new-python .venv/bin/python
  asbefore compare old.py new.py --format json`

func compareCommand() *cobra.Command {
	var options workspace.Options
	cmd := &cobra.Command{
		Use:     "compare [OLD [NEW]] [PATH[::QUALNAME]...]",
		Short:   "Compare two revisions, files or folders",
		Long:    compareHelp,
		Example: compareExamples,
	}
	run := addReporting(cmd, &options, func() (*result.Report, error) {
		return pipeline.Compare(cmd.Context(), options)
	})
	readOutside := addOutsideFlags(cmd, &options)
	cmd.RunE = func(*cobra.Command, []string) error {
		if cmd.Flags().Changed("budget") && options.Budget <= 0 {
			return usageError(cmd, errors.New("--budget must be above zero"))
		}
		if err := readOutside(); err != nil {
			return err
		}
		report, err := run()
		if err != nil {
			return err
		}
		return exitStatus(report)
	}
	addRevisionFlags(cmd, &options)
	addEnvironmentFlags(cmd, &options)
	addBackendFlags(cmd, &options)
	flags := cmd.Flags()
	flags.DurationVar(&options.Budget, "budget", 0,
		"the wall-clock limit for the whole run; each edit gets a first try before any gets more")
	flags.BoolVar(&options.EditedOnly, "edited-only", false,
		"leave out unedited callers that carry a witness for an edit")
	flags.BoolVar(&options.NoFingerprints, "no-fingerprints", false,
		"send even identical code to the prover and the search")
	flags.BoolVar(&options.Release, "release", false,
		"also compare the public interfaces, and give the smallest version bump")
	return cmd
}
