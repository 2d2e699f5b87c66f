package proc

import (
	"os"
	"os/exec"
	"syscall"
	"testing"
)

func TestAProgramThatTheReaperNeverHeardOfEndsWithItsParent(t *testing.T) {
	const isParent = "ASBEFORE_TEST_PARENT"
	if os.Getenv(isParent) != "" {
		reaper.once.Do(func() {}) // so that none starts
		cmd := Command(t.Context(), "sh", "-c", "exec >&3; sleep 20 >/dev/null 3>&-; echo survived")
		cmd.ExtraFiles = []*os.File{os.Stdout}
		if cmd.Start() == nil {
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		}
		t.Fatal("the parent is still running")
	}
	parent := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name())
	parent.Env = append(os.Environ(), isParent+"=1")
	// The output ends only once the shell has.
	if said, _ := parent.Output(); len(said) > 0 {
		t.Errorf("it said %q", said)
	}
}
