package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"asbefore/casestudies"
	"asbefore/cmd/internal/study"
	"asbefore/cmd/internal/workspace"
	"asbefore/internal/result"
	"asbefore/reports"
)

const studyRunHelp = `Compare every pair that a manifest names, and keep the results in SQLite.

Run again, it does only what is missing. A repository or a pair that fails
becomes a row with its reason. The smallest manifest is:

  [[repository]]
  url = "https://github.com/pypa/packaging"   # or a local path
  pairs = [["25.0", "26.0"]]

In place of pairs, write tags = "2*", commits = 50 or message = "(?i)refactor".
limit = "5m" bounds each clone and comparison. docs/studies.md has every key.

Exit status:
  0  the study is complete, whatever it found
  1  it is complete, but a verdict is not the one that the manifest expects
  3  it could not be completed, or not one pair could be compared`

func studyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "study",
		Short:   "Compare many releases or commits, across repositories",
		Example: "  asbefore study run study.toml --db study.db\n  asbefore study report --db study.db",
		Args:    studyArgs(0, "choose run, report or worker"),
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(studyRunCommand(), studyReportCommand(), studyWorkerCommand())
	return cmd
}

func studyArgs(count int, advice string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != count {
			return usageError(cmd, errors.New(advice))
		}
		return nil
	}
}

func studyRunCommand() *cobra.Command {
	var options casestudies.Options
	cmd := &cobra.Command{
		Use:   "run MANIFEST --db FILE",
		Short: "Run a study, or finish one",
		Long:  studyRunHelp,
		Example: "  asbefore study run study.toml --db study.db\n  asbefore study run study.toml --db study.db " +
			"--temporal localhost:7233",
		Args: studyArgs(1, "name one manifest"),
	}
	machine := addMachineFlags(cmd, &options.Jobs, &options.Temporal)
	flags := cmd.Flags()
	flags.StringVar(&options.Database, "db", "", "keep the results in the SQLite `FILE`")
	flags.IntVar(&options.Temporal.InFlight, "in-flight", 32,
		"with --temporal, how many pairs the workers may have at once")
	flags.DurationVar(&options.Temporal.Heartbeat, "heartbeat", 20*time.Second,
		"with --temporal, how long a worker may be silent before its pairs go to another")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		switch t := options.Temporal; {
		case options.Database == "":
			return usageError(cmd, errors.New("name the study's database with --db"))
		case t.InFlight < 1 || t.InFlight > casestudies.MostInFlight:
			return usageError(cmd, fmt.Errorf("--in-flight must be from 1 to %d", casestudies.MostInFlight))
		case t.Heartbeat < time.Second:
			return usageError(cmd, errors.New("--heartbeat must be at least 1s"))
		}
		if options.Machine, err = machine(); err != nil {
			return err
		}
		progress := reports.StartProgress(os.Stderr, isTerminal(os.Stderr))
		options.Manifest, options.Progress, options.Say = args[0], progress.Update, sayAboveProgress
		counts, err := func() (casestudies.Counts, error) {
			defer progress.Stop()
			return casestudies.Run(cmd.Context(), options)
		}()
		if err != nil {
			return err
		}
		if counts.Compared == 0 {
			return study.NothingCompared(cmd.Context(), options.Database)
		}
		return concludeStudy(cmd, counts, reports.Line(options.Database))
	}
	return cmd
}

func concludeStudy(cmd *cobra.Command, counts casestudies.Counts, database string) error {
	out := cmd.OutOrStdout()
	fmt.Fprintf(out, "Pairs: %d compared, %d failed. See `asbefore study report --db %s`.\n", counts.Compared,
		counts.Failed, database)
	if counts.Unplanned > 0 {
		fmt.Fprintf(out, "Stored, but not in this manifest and so not reported: %d.\n", counts.Unplanned)
	}
	if counts.Missed > 0 {
		fmt.Fprintf(out, "Verdicts that are not the expected one: %d.\n", counts.Missed)
		return status(1)
	}
	return nil
}

func studyWorkerCommand() *cobra.Command {
	var (
		jobs     int
		temporal casestudies.Temporal
	)
	cmd := &cobra.Command{
		Use:   "worker --temporal ADDRESS",
		Short: "Take the comparisons of studies that run through Temporal",
		Long: "Take the comparisons of studies that run through Temporal, until stopped.\n\n" +
			"A worker needs neither the manifest nor the database. It runs what the server\nhands it, " +
			"so join only a server that you trust.",
		Example: "  asbefore study worker --temporal localhost:7233 --jobs 4",
		Args:    studyArgs(0, "a worker takes no manifest"),
	}
	machine := addMachineFlags(cmd, &jobs, &temporal)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if temporal.Address == "" {
			return usageError(cmd, errors.New("name the server with --temporal"))
		}
		m, err := machine()
		if err != nil {
			return err
		}
		return casestudies.Work(cmd.Context(), temporal, m, jobs, sayAboveProgress)
	}
	return cmd
}

// addMachineFlags adds the flags that a run and a worker share. The function that it returns checks them.
func addMachineFlags(
	cmd *cobra.Command, jobs *int, temporal *casestudies.Temporal,
) func() (*casestudies.Machine, error) {
	var tools workspace.Options
	m := &casestudies.Machine{Version: result.Version()}
	addToolFlags(cmd, &tools)
	flags := cmd.Flags()
	flags.IntVar(jobs, "jobs", runtime.GOMAXPROCS(0), "how many pairs to compare at once on this machine")
	flags.StringVar(&m.Cache, "cache", "",
		"keep clones, packages and environments in `DIR` (default: asbefore/studies in the user's cache)")
	flags.StringVar(&m.Mirror, "mirror", "", "clone nothing, and read each URL's repository from `DIR`/OWNER/NAME")
	flags.BoolVar(&m.Unsandboxed, "allow-unsandboxed", false,
		"in CI, run the projects' code even where no sandbox works")
	flags.StringVar(&temporal.Address, "temporal", "", "the Temporal server's `ADDRESS`, as HOST:PORT")
	flags.StringVar(&temporal.Queue, "queue", "asbefore",
		"the `NAME` of the task queue on which a study and its workers meet")
	return func() (*casestudies.Machine, error) {
		if *jobs <= 0 {
			return nil, usageError(cmd, errors.New("--jobs must be above zero"))
		}
		m.Python, m.Dafny, m.Z3, m.CVC5, m.Lean = tools.Python, tools.Dafny, tools.Z3, tools.CVC5, tools.Lean
		return m, study.PrepareMachine(m)
	}
}

// sayAboveProgress prints a line that stays, in place of the line that a terminal redraws.
func sayAboveProgress(text string) {
	erase := ""
	if isTerminal(os.Stderr) {
		erase = "\r\x1b[K"
	}
	fmt.Fprintf(os.Stderr, "%sasbefore: %s\n", erase, reports.Line(text))
}
