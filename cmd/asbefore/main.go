// Asbefore says whether a change to a Python project behaves as before.
//
// Each edit that is not inert gets one of four verdicts: proved,
// counterexample, inconclusive or unsupported. Run "asbefore help" for the
// commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"asbefore/internal/contract"
	"asbefore/internal/proc"
	"asbefore/internal/result"
	"asbefore/reports"
)

// status is an exit status. As an error, it ends the program without a message.
type status int

const (
	statusCounterexample status = 1
	statusUnproved       status = 2
	statusFailed         status = 3
)

func (s status) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

const (
	// heapGrowth is by how many percent the heap may grow before Go collects garbage.
	heapGrowth = 200
	// softMemoryLimit is the heap near which it collects more often.
	softMemoryLimit = 1400 << 20

	// After a signal, the command has exitGrace to end by itself. Then its child processes get reapTimeout.
	exitGrace   = 500 * time.Millisecond
	reapTimeout = 150 * time.Millisecond
)

func main() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(heapGrowth)
	}
	os.Exit(run())
}

// run returns soon after a signal, whether or not the command has noticed it.
func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	defer proc.Reap(reapTimeout)
	ended := make(chan int, 1)
	go func() { ended <- execute(ctx) }()
	select {
	case code := <-ended:
		if ctx.Err() == nil {
			return code
		}
	case <-ctx.Done():
		select {
		case <-ended:
		case <-time.After(exitGrace):
		}
	}
	fmt.Fprintln(os.Stderr, "asbefore: interrupted")
	return int(statusFailed)
}

func execute(ctx context.Context) (code int) {
	defer func() {
		// Go's own status for a panic is 2, which a script would read as a verdict.
		if cause := recover(); cause != nil {
			fmt.Fprintf(os.Stderr, "asbefore: internal error: %s; please report it, with this trace\n%s",
				reports.Line(fmt.Sprint(cause)), debug.Stack())
			code = int(statusFailed)
		}
	}()
	var silent status
	switch err := rootCommand().ExecuteContext(ctx); {
	case err == nil:
		return 0
	case ctx.Err() != nil: // run says so
	case errors.As(err, &silent):
		return int(silent)
	default:
		printError(os.Stderr, err)
	}
	return int(statusFailed)
}

// printError writes an error on one line, or malformed contracts on one each.
func printError(w io.Writer, err error) {
	problems, malformed := errors.AsType[contract.Malformed](err)
	where, ends := strings.CutSuffix(err.Error(), problems.Error())
	if !malformed || !ends {
		fmt.Fprintln(w, "asbefore:", reports.Line(err.Error()))
		return
	}
	for _, problem := range problems {
		fmt.Fprintln(w, "asbefore:", reports.Line(where+problem.Error()))
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "asbefore",
		Short: "Say whether a change to a Python project behaves as before",
		Example: "  asbefore doctor\n  asbefore compare\n" +
			"  asbefore compare main...HEAD --fail-on untested",
		Version:       result.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,

		SuggestionsMinimumDistance: 2,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
				return fmt.Errorf("unknown command %q; did you mean %s?", args[0], strings.Join(near, " or "))
			}
			return usageError(cmd, fmt.Errorf("unknown command %q", args[0]))
		},
		PersistentPreRunE: useProjectsPython,
		RunE:              func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	root.SetFlagErrorFunc(usageError)
	root.AddCommand(compareCommand(), allowCommand(), commentCommand(), apiCommand(), showCommand(), difftestCommand(),
		doctorCommand())
	root.AddCommand(verifyCommand(), checkCommand(), guardCommand(), proposeCommand(), acceptCommand(), studyCommand(),
		recheckCommand(), inferCommand())
	addCompletion(root)
	return root
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
}
