package main

import (
	"cmp"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"asbefore/cmd/internal/pipeline"
	"asbefore/cmd/internal/workspace"
	"asbefore/internal/result"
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
  asbefore verify shop.py::share --requires 'people > 0' --ensures 'result * people <= total'
  asbefore verify vendor/http.py --overlay contracts/http.toml --format json`

func verifyCommand() *cobra.Command {
	var options workspace.Options
	var claims workspace.Claims
	var seconds int
	cmd := &cobra.Command{
		Use:     "verify PATH[::QUALNAME]...",
		Short:   "Prove or refute the contracts of functions",
		Long:    verifyHelp,
		Example: verifyExamples,
	}
	run := addReporting(cmd, &options, func() (*result.Report, error) {
		if !cmd.Flags().Changed("width") {
			claims.Width = workspace.WidthOfSettings
		} else if claims.Width < 0 {
			return nil, usageError(cmd, errors.New("--width takes a number of bits, or 0 for none"))
		}
		return pipeline.Verify(cmd.Context(), options, claims)
	})
	cmd.RunE = func(*cobra.Command, []string) error {
		if cmd.Flags().Changed("time-limit") {
			if options.Timeout = time.Duration(seconds) * time.Second; options.Timeout <= 0 {
				return usageError(cmd, errors.New("--time-limit must be above zero"))
			}
		}
		report, err := run()
		switch {
		case err != nil:
			return err
		case printMalformed(cmd.ErrOrStderr(), report):
			return statusFailed
		case claims.Candidates:
			report.FailOn = result.FailOnUnproved
			return cmp.Or(exitStatus(report), error(statusUnproved))
		}
		return exitStatus(report)
	}
	flags := cmd.Flags()
	flags.BoolVar(&claims.Candidates, "candidates", false,
		"also use proposed contracts that nobody has accepted, and never exit with 0")
	flags.StringArrayVar(&options.Assume, "assume", nil,
		"narrow the domain by a Python `EXPR` over the parameters; may be repeated")
	flags.IntVar(&claims.Width, "width", 0,
		"also prove that each int that the code computes fits so many `BITS`, signed")
	addSelectionFlags(cmd, &options, &claims)
	flags.IntVar(&seconds, "time-limit", 0, "the same as --timeout, in `SECONDS`, as VeriPy spells it")
	cmd.MarkFlagsMutuallyExclusive("timeout", "time-limit")
	addToolFlags(cmd, &options)
	addBackendFlags(cmd, &options)
	return cmd
}

// printMalformed prints the faults of the contracts that kept some of a report's callables from being verified, and
// reports whether there are any.
func printMalformed(w io.Writer, report *result.Report) (found bool) {
	for _, r := range report.Results {
		if r.Code == result.CodeMalformed {
			found = true
			for fault := range strings.SplitSeq(r.Reason, "\n") {
				printError(w, errors.New(fault))
			}
		}
	}
	return found
}

// addSelectionFlags adds the flags that choose callables and contracts, and requires a PATH.
func addSelectionFlags(cmd *cobra.Command, options *workspace.Options, claims *workspace.Claims) {
	flags := cmd.Flags()
	flags.StringArrayVar(&claims.Requires, "requires", nil,
		"add the precondition `EXPR` to the selected callables; may be repeated")
	flags.StringArrayVar(&claims.Ensures, "ensures", nil,
		"add the postcondition `EXPR` to the selected callables; may be repeated")
	flags.StringVar(&claims.File, "contract", "", "add the contract in a JSON `FILE` to the selected callables")
	flags.StringArrayVar(&options.Overlays, "overlay", nil, "attach the contracts in a TOML `FILE`; may be repeated")
	flags.BoolVar(&claims.All, "all", false, "take every function, even in a file where only some have a contract")
	flags.DurationVar(&options.Timeout, "timeout", workspace.VerifyTimeout,
		"the wall-clock limit for one callable, the start of provers aside")
	flags.StringVar(&options.Config, "config", "",
		"take [tool.asbefore] from `FILE` (default: the project's pyproject.toml)")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		options.Args = args
		switch {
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
