package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"asbefore/cmd/internal/config"
	"asbefore/cmd/internal/workspace"
	"asbefore/internal/cache"
	"asbefore/internal/result"
	"asbefore/internal/wholefile"
	"asbefore/reports"
)

// addReporting adds the flags of a command that gives verdicts.
// It returns what runs the work under them, and prints its report.
func addReporting(
	cmd *cobra.Command, options *workspace.Options, work func() (*result.Report, error),
) func() (*result.Report, error) {
	var save string
	style := outputStyle()
	format, failOn := newChoice(formatNames()...), newChoice(config.FailOn...)
	flags := cmd.Flags()
	flags.Var(format, "format", "the form of the report")
	flags.Var(failOn, "fail-on", "the mildest finding that gives a status other than 0")
	flags.BoolVarP(&style.Verbose, "verbose", "v", false, "show every result in full, however many there are")
	flags.IntVar(&options.Jobs, "jobs", runtime.GOMAXPROCS(0), "how many searches and proofs to run at once")
	noCache := flags.Bool("no-cache", false, "neither read nor write the cache")
	addCacheFlag(cmd, options)
	flags.BoolVar(&options.NoExec, "no-exec", false, "never run the project's code, and so give no counterexamples")
	flags.BoolVar(&options.Unsandboxed, "allow-unsandboxed", false,
		"in CI, run the project's code even where no sandbox works")
	flags.StringVar(&options.Out, "out", "", "keep proofs as bundles, prover logs, and witnesses as tests in `DIR`")
	flags.StringVar(&save, "save", "", "also write the report to `FILE` as JSON")
	return func() (*result.Report, error) {
		if options.Jobs <= 0 {
			return nil, usageError(cmd, errors.New("--jobs must be above zero"))
		}
		// The project's settings fill in what is not given.
		if !flags.Changed("jobs") {
			options.Jobs = 0
		}
		if flags.Changed("fail-on") {
			options.FailOn = failOn.value
		}
		options.Cache = cmp.Or(options.Cache, cache.DefaultFolder())
		if *noCache {
			options.Cache = ""
		}
		report, err := withProgress(options, work)
		if err != nil {
			return nil, err
		}
		if err := reports.Formats[slices.Index(format.words, format.value)].Write(cmd.OutOrStdout(), report,
			style); err != nil {
			return nil, err
		}
		return report, saveReport(save, report)
	}
}

func addCacheFlag(cmd *cobra.Command, options *workspace.Options) {
	cmd.Flags().StringVar(&options.Cache, "cache-dir", "",
		"keep verdicts between runs in `DIR` (default: $"+cache.Variable+", or asbefore in the user's cache folder)")
}

func withProgress[T any](options *workspace.Options, work func() (T, error)) (T, error) {
	progress := reports.StartProgress(os.Stderr, isTerminal(os.Stderr))
	defer progress.Stop()
	options.Progress = progress.Update
	return work()
}

func formatNames() (names []string) {
	for _, format := range reports.Formats {
		names = append(names, format.Name)
	}
	return names
}

// saveReport comes after the report is printed, so that a file that cannot be written loses nothing.
func saveReport(file string, report *result.Report) error {
	if file == "" {
		return nil
	}
	var text bytes.Buffer
	if err := reports.JSON(&text, report); err != nil {
		return err
	}
	if err := wholefile.Write(file, text.Bytes()); err != nil {
		return fmt.Errorf("%w; give --save a file that can be written", err)
	}
	return nil
}

func exitStatus(report *result.Report) error {
	fails := func(r result.Result) bool { return report.Fails(&r) }
	refutes := func(r result.Result) bool { return r.Verdict == result.Counterexample && fails(r) }
	undecidedRelease := report.Release != nil && len(report.Release.Undecided) > 0
	switch {
	case slices.ContainsFunc(report.Results, refutes) || report.FailOn != result.FailNever && report.Release.Breaks():
		return statusCounterexample
	case slices.ContainsFunc(report.Results, fails) || report.FailOn == result.FailOnUnproved && undecidedRelease:
		return statusUnproved
	}
	return nil
}
