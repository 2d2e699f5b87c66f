package main

import (
	"errors"
	"runtime"

	"github.com/spf13/cobra"

	"asbefore/cmd/internal/recheck"
	"asbefore/cmd/internal/workspace"
	"asbefore/internal/result"
	"asbefore/reports"
)

const recheckHelp = `Verify the hashes of saved proofs, and have their provers check them again in the sandbox.

PATH is a bundle, or a folder with bundles below it, such as the one that --out wrote.
No repository is needed. With --repo, each bundle must also be about the code there.

Exit status:
  0  at least one proof was rechecked, and all held
  1  a bundle is damaged, or is not about the repository's code
  2  the bundles are whole, but a prover did not accept one
  3  there is no bundle, or asbefore could not do its job`

const recheckExamples = `  asbefore compare v1 v2 --out evidence && asbefore recheck evidence
  asbefore recheck evidence --repo . --backend smt --both-solvers`

func recheckCommand() *cobra.Command {
	var options workspace.Options
	format := newChoice("text", "json")
	cmd := &cobra.Command{
		Use:     "recheck PATH",
		Short:   "Check saved proofs again",
		Long:    recheckHelp,
		Example: recheckExamples,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) != 1:
				return usageError(cmd, errors.New("name one bundle, or one folder of them"))
			case options.Timeout <= 0 || options.Jobs <= 0:
				return usageError(cmd, errors.New("--timeout and --jobs must be above zero"))
			case cmd.Flags().Changed("repo") && options.Repo == "":
				return usageError(cmd, errors.New("--repo is empty"))
			}
			report, err := withProgress(&options, func() (*result.Recheck, error) {
				return recheck.Run(cmd.Context(), args[0], options)
			})
			if err != nil {
				return err
			}
			if format.value == "json" {
				err = reports.JSON(cmd.OutOrStdout(), report)
			} else {
				err = reports.Recheck(cmd.OutOrStdout(), report, outputStyle())
			}
			switch {
			case err != nil || report.Count(result.Holds) == len(report.Bundles):
				return err
			case report.Count(result.Damaged)+report.Count(result.Unrelated) > 0:
				return statusCounterexample
			}
			return statusUnproved
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Repo, "repo", "",
		"also confirm that each bundle is about the code in the repository at `DIR|URL`")
	flags.Var(format, "format", "the form of the report")
	flags.DurationVar(&options.Timeout, "timeout", recheck.Timeout,
		"the wall-clock limit for one product, the start of provers aside")
	flags.IntVar(&options.Jobs, "jobs", runtime.GOMAXPROCS(0), "how many bundles to work on at once")
	flags.Bool("allow-unsandboxed", false, "")
	hideFlags(cmd, "allow-unsandboxed")
	addToolFlags(cmd, &options)
	addBackendFlags(cmd, &options)
	flags.Lookup("backend").Usage = "the provers that must all agree (default: each bundle's own)"
	return cmd
}
