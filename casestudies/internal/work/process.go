package work

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"asbefore/internal/proc"
)

// grace is how long a child that was asked to stop may take to end its own children.
const grace = 5 * time.Second

// overLimit is the cause with which a step's context ends.
type overLimit struct {
	step  string
	limit time.Duration
}

func (o overLimit) Error() string {
	return fmt.Sprintf("%s took longer than its limit of %v", o.step, o.limit)
}

func limited(ctx context.Context, step string, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, overLimit{step, limit})
}

// gitLocation holds the variables that a git hook sets. They would lead a child's git to another repository.
var gitLocation = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}

// errorPrefixes start the lines that say what went wrong, the most telling first.
var errorPrefixes = []string{
	"asbefore: internal error", "panic: ", "fatal error: ", "fatal: ", "ERROR: No matching", "ERROR: ", "error: ",
}

// run returns what a program prints. Its error is the program's own message, or the context's cause.
func run(ctx context.Context, env []string, program string, args ...string) ([]byte, error) {
	cmd := proc.Command(ctx, program, args...)

	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains(gitLocation, name)
	}), env...)
	// Detached, git leaves ssh no terminal to ask for a password on. The others stay in our session, since Linux
	// shares time among sessions without regard to nice.
	if program == "git" {
		cmd.Detach()
	}
	cmd.StopGently(grace)
	output, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = errors.New(errorLine(filepath.Base(program), cmd.Log.String(), exit))
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return output, err
}

// errorLine picks the line in which git, pip, Go's runtime or asbefore says what went wrong.
func errorLine(program, said string, exit *exec.ExitError) string {
	if !exit.Exited() {
		return fmt.Sprintf("%s was ended by a %v", program, exit)
	}
	lines := strings.Split(strings.TrimSpace(said), "\n")
	for _, start := range errorPrefixes {
		if i := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, start) }); i >= 0 {
			lines = lines[:i+1]
			break
		}
	}
	line := strings.TrimSpace(lines[len(lines)-1])
	for _, label := range []string{"asbefore: ", "fatal: ", "ERROR: ", "error: "} {
		line = strings.TrimPrefix(line, label)
	}
	if line == "" {
		return fmt.Sprintf("%s ended with %v", program, exit)
	}
	return line
}
