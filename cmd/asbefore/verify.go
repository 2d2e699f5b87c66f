package main

import (
	"errors"
	"os"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"asbefore/compare"
	"asbefore/internal/config"
	"asbefore/reports"
)

const verifyHelp = `Say whether functions meet their contracts: postconditions and asserts hold, no
undeclared exception escapes, and they finish. Without a contract the last three apply.

PATH is a file or a folder. In a file that has a contract, only the callables that
have one are verified, unless --all is given. PATH::QUALNAME names one, or a class.

Exit status:
  0  all proved
  1  a counterexample
  2  no counterexample, but something is unproved, or --candidates was given
  3  asbefore could not do its job, a contract is malformed, or nothing was selected`

const verifyExamples = `  asbefore verify src/shop
  asbefore verify shop.py::share --requires 'people > 0' --ensures 'result <= cents'
  asbefore verify vendor/http.py --overlay contracts/http.toml --format json`

func verifyCommand() *cobra.Command {
	var options compare.Options
	var claims compare.Claims
	var save string
	style := outputStyle()
	format, failOn := newChoice(formatNames()...), newChoice(config.FailOn...)
	cmd := &cobra.Command{
		Use:     "verify PATH[::QUALNAME]...",
		Short:   "Prove or refute the contracts of functions",
		Long:    verifyHelp,
		Example: verifyExamples,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if options.Jobs <= 0 {
				return usageError(cmd, errors.New("--jobs must be above zero"))
			}
			// The project's settings fill in what is not given.
			if !cmd.Flags().Changed("jobs") {
				options.Jobs = 0
			}
			if cmd.Flags().Changed("fail-on") {
				options.FailOn = failOn.value
			}
			progress := reports.StartProgress(os.Stderr, isTerminal(os.Stderr))
			options.Progress = progress.Update
			report, err := compare.Verify(cmd.Context(), options, claims)
			if progress.Stop(); err != nil {
				return err
			}
			if err := reports.Formats[slices.Index(format.words, format.value)].Write(cmd.OutOrStdout(), report, style); err != nil {
				return err
			}
			if err := saveReport(save, report); err != nil {
				return err
			}
			if !claims.Candidates {
				return exitStatus(report, report.FailOn)
			}
			if failure := exitStatus(report, "unproved"); failure != nil {
				return failure
			}
			return statusUnproved
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&claims.Candidates, "candidates", false, "also use proposed contracts that nobody has accepted, and never exit with 0")
	flags.StringArrayVar(&options.Assume, "assume", nil, "narrow the domain by a Python `EXPR` over the parameters; may be repeated")
	flags.Var(format, "format", "the form of the report")
	flags.Var(failOn, "fail-on", "the mildest finding that gives a status other than 0")
	flags.BoolVarP(&style.Verbose, "verbose", "v", false, "show every result and every path in full")
	flags.IntVar(&options.Jobs, "jobs", runtime.GOMAXPROCS(0), "how many callables to work on at once")
	flags.Bool("no-cache", false, "accepted for scripts; nothing is cached yet, so it changes nothing")
	flags.BoolVar(&options.NoExec, "no-exec", false, "never run the project's code, and so give no counterexamples")
	flags.BoolVar(&options.Unsandboxed, "allow-unsandboxed", false, "in CI, run the project's code even where no sandbox works")
	flags.StringVar(&options.Out, "out", "", "keep proofs, prover logs and counterexamples as tests in `DIR`")
	flags.StringVar(&save, "save", "", "also write the report to `FILE` as JSON")
	addSelectionFlags(cmd, &options, &claims)
	addToolFlags(cmd, &options)
	addBackendFlags(cmd, &options)
	return cmd
}

// addSelectionFlags adds the flags that choose callables and contracts, and requires a PATH.
func addSelectionFlags(cmd *cobra.Command, options *compare.Options, claims *compare.Claims) {
	flags := cmd.Flags()
	flags.StringArrayVar(&claims.Requires, "requires", nil, "add the precondition `EXPR` to the selected callables; may be repeated")
	flags.StringArrayVar(&claims.Ensures, "ensures", nil, "add the postcondition `EXPR` to the selected callables; may be repeated")
	flags.StringVar(&claims.File, "contract", "", "add the contract in a JSON `FILE` to the selected callables")
	flags.StringArrayVar(&options.Overlays, "overlay", nil, "attach the contracts in a TOML `FILE`; may be repeated")
	flags.BoolVar(&claims.All, "all", false, "take every function, even in a file where only some have a contract")
	flags.DurationVar(&options.Timeout, "timeout", compare.DefaultTimeout, "the wall-clock limit for one callable, the start of provers aside")
	flags.StringVar(&options.Config, "config", "", "take [tool.asbefore] from `FILE` (default: the project's pyproject.toml)")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		switch options.Args = args; {
		case len(args) == 0:
			return usageError(cmd, errors.New("name a file, a folder or a callable"))
		case options.Timeout <= 0:
			return usageError(cmd, errors.New("--timeout must be above zero"))
		case !flags.Changed("timeout"):
			options.Timeout = 0 // the project's settings may give one
		}
		return nil
	}
}
