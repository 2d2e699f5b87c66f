package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"asbefore/compare"
	"asbefore/internal/config"
	"asbefore/internal/result"
	"asbefore/reports"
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
	var options compare.Options
	var save string
	style := outputStyle()
	format, failOn := newChoice(formatNames()...), newChoice(config.FailOn...)
	cmd := &cobra.Command{
		Use:     "compare OLD [NEW] [PATH[::QUALNAME]...]",
		Short:   "Compare two revisions, files or folders",
		Long:    compareHelp,
		Example: compareExamples,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if options.Jobs <= 0 {
				return usageError(cmd, errors.New("--jobs must be above zero"))
			}
			if cmd.Flags().Changed("fail-on") {
				options.FailOn = failOn.value
			}
			if !cmd.Flags().Changed("jobs") {
				options.Jobs = 0
			}
			report, err := runWithProgress(cmd.Context(), options)
			if err != nil {
				return err
			}
			if err := reports.Formats[slices.Index(format.words, format.value)].Write(cmd.OutOrStdout(), report, style); err != nil {
				return err
			}
			if err := saveReport(save, report); err != nil {
				return err
			}
			return exitStatus(report.Open(), report.FailOn)
		},
	}
	addRevisionFlags(cmd, &options)
	addBackendFlags(cmd, &options)
	flags := cmd.Flags()
	flags.Var(format, "format", "the form of the report")
	flags.Var(failOn, "fail-on", "the mildest finding that gives a status other than 0")
	flags.BoolVarP(&style.Verbose, "verbose", "v", false, "show every result in full, however many there are")
	flags.IntVar(&options.Jobs, "jobs", runtime.GOMAXPROCS(0), "how many callables to work on at once")
	flags.Bool("no-cache", false, "accepted for scripts; nothing is cached yet, so it changes nothing")
	flags.BoolVar(&options.NoExec, "no-exec", false, "never run the project's code, and so give no counterexamples")
	flags.BoolVar(&options.Unsandboxed, "allow-unsandboxed", false, "in CI, run the project's code even where no sandbox works")
	flags.BoolVar(&options.EditedOnly, "edited-only", false, "leave out a callable whose own code is the same, whatever it reaches")
	flags.BoolVar(&options.NoFingerprints, "no-fingerprints", false, "send even identical code to the prover and the search")
	flags.BoolVar(&options.Release, "release", false, "also compare the public surfaces, and give the smallest version bump")
	flags.StringVar(&options.Out, "out", "", "keep proofs as bundles, prover logs, and witnesses as tests in `DIR`")
	flags.StringVar(&save, "save", "", "also write the report to `FILE` as JSON")
	return cmd
}

func formatNames() (names []string) {
	for _, format := range reports.Formats {
		names = append(names, format.Name)
	}
	return names
}

func runWithProgress(ctx context.Context, options compare.Options) (*result.Report, error) {
	progress := reports.StartProgress(os.Stderr, isTerminal(os.Stderr))
	defer progress.Stop()
	options.Progress = progress.Update
	return compare.Run(ctx, options)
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
	if err := os.WriteFile(file, text.Bytes(), 0o666); err != nil {
		return fmt.Errorf("%w; give --save a file that can be written", err)
	}
	return nil
}

func exitStatus(report *result.Report, failOn string) error {
	switch {
	case failOn != "never" && (report.Count(result.Counterexample) > 0 || report.Release.Breaks()):
		return statusCounterexample
	case failOn == "unproved" && (report.Count(result.Proved) < len(report.Results) || report.Release != nil && len(report.Release.Undecided) > 0):
		return statusUnproved
	}
	return nil
}
