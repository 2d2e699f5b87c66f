package main

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"asbefore/internal/cache"
)

var (
	update = flag.Bool("update", false, "rewrite the expected output in scripts")
	slow   = flag.Bool("slow", false, "also run the lines of scripts that are marked [slow]")
)

func TestMain(m *testing.M) {
	testscript.Main(ownCache{m}, map[string]func(){"asbefore": main})
}

// ownCache keeps the tests out of the user's cache.
type ownCache struct{ *testing.M }

func (m ownCache) Run() int {
	folder, err := os.MkdirTemp("", "asbefore-cache-")
	if err != nil || os.Setenv(cache.Variable, folder) != nil {
		return 1
	}
	defer os.RemoveAll(folder)
	return m.M.Run()
}

// TestScripts runs the real command. With -testwork it keeps each script's folder.
func TestScripts(t *testing.T) {
	// The interpreter itself, since a version manager's shim may need the real home folder.
	python, err := exec.Command("python3", "-c", "import sys; print(sys.prefix, end='')").Output()
	if err != nil {
		t.Fatal(err)
	}
	testdata, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:           "testdata",
		UpdateScripts: *update,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": cmdStatus,
			"commit": cmdCommit},
		Condition: func(name string) (bool, error) {
			if minor, ok := strings.CutPrefix(name, "python3."); ok { // that version or a later one
				return exec.Command("python3", "-c",
					"import sys; sys.exit(sys.version_info[1] < "+minor+")").Run() == nil, nil
			}
			if name == "beside3.11" { // tools/scripts/test-pythons names one
				return os.Getenv("PYTHON311") != "", nil
			}
			if name != "slow" {
				return false, errors.New("there is no such condition")
			}
			return *slow, nil
		},
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", env.Getenv("PATH")+string(os.PathListSeparator)+string(python)+"/bin")
			env.Setenv("VIRTUAL_ENV", string(python))
			env.Setenv(cache.Variable, t.TempDir())
			env.Setenv("TESTDATA", testdata)
			env.Setenv("PYTHON311", os.Getenv("PYTHON311"))
			return nil
		},
	})
}

// cmdStatus is "status N ARG...": asbefore must exit with N, and with 3 print nothing but one line of cause and remedy.
func cmdStatus(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if err := ts.Exec("asbefore", args[1:]...); err != nil {
		got = -1
		if exit, ok := err.(interface{ ExitCode() int }); ok {
			got = exit.ExitCode()
		}
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
	said := ts.ReadFile("stderr")
	if got == int(statusFailed) && args[1] != "doctor" &&
		(strings.Count(said, "\n") != 1 || !strings.Contains(said, "; ") || ts.ReadFile("stdout") != "") {
		ts.Fatalf("want one line of cause and remedy, got %q", said)
	}
}

// cmdCommit is "commit TAG": it commits all of the current folder, which becomes a repository if it is none.
func cmdCommit(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("git", "init", "-q", "-b", "main"))
	ts.Check(ts.Exec("git", "add", "-A"))
	ts.Check(ts.Exec("git", "-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-q", "--allow-empty",
		"-m", args[0]))
	ts.Check(ts.Exec("git", "tag", args[0]))
}
