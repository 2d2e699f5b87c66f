//go:build lean

package lean

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"asbefore/relational/product"
	"asbefore/relational/prover/backend"
)

var pairs = map[string]pair{
	"floor division": {
		"def f(a: int, b: int): return a % b",
		"def f(a: int, b: int):\n q = a // b\n return a - b * q if a != 7 or b != 2 else 1",
		"b != 2", "b != -2",
	},
	"text": {"def f(s: str): return s[:1] + s[1:]", "def f(s: str): return s[:2] + s[2:]", "s[2:]", "s[3:]"},
	"a loop": {
		"def f(xs: list[int]):\n t = 0\n for x in xs: t += x\n return t",
		"def f(xs: list[int]):\n t, i = 0, 0\n while i < len(xs):\n  t -= xs[i]\n  i += 1\n return -t",
		"t -= xs", "t += xs",
	},
	"a new loop that must end": {
		"def f(n: int): return 0", "def f(n: int):\n while n > 0: n -= 1\n return 0", "n > 0", "n != 0",
	},
	"effects in a loop": {
		"def f(xs, log):\n for x in xs:\n  if x.ok: log.add(x)",
		"def f(xs, log):\n for x in xs:\n  if not x.ok: continue\n  log.add(x)", "log.add(x)", "log.add(xs)",
	},
	"an exception": {
		"def f(n: int):\n if n < 0: raise ValueError\n return n",
		"def f(n: int):\n if n >= 0: return abs(n)\n raise ValueError",
		"ValueError", "KeyError",
	},
}

func TestPairsAreProvedAndTheirNearMissesAreNot(t *testing.T) {
	for name, p := range pairs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := check(t, p.product(t))
			if !got.Proved || len(got.Provers) != 1 || !strings.HasPrefix(got.Provers[0].Version, "4.") {
				t.Errorf("the pair: %+v", got)
			}
			got = check(t, p.nearMiss(t))
			if got.Proved || got.Malformed || !strings.HasPrefix(got.Why, "it could not show that ") {
				t.Errorf("the near miss: %+v", got)
			}
		})
	}
}

// The samples that choose a measure stay below 1000, so it is Lean that must refuse.
func TestARecursionMustEnd(t *testing.T) {
	t.Parallel()
	const old, rest = "def f(n: int): return 0", "\ndef f(n: int):\n g(n)\n return 0"
	if got := check(t, search(t, old, "def g(n): return 0 if n <= 0 else 1 + g(n - 1)"+rest, nil)); !got.Proved {
		t.Errorf("one that ends: %+v", got)
	}
	got := check(t, search(t, old, "def g(n): return 0 if n <= 0 else 1 + g(n - 1 if n != 1000 else n)"+rest, nil))
	if got.Proved || got.Why != "it could not show that a recursion ends" {
		t.Errorf("one that does not: %+v", got)
	}
}

func TestLeanAloneChecksThePrintedFiles(t *testing.T) {
	t.Parallel()
	l, p := find(t), pairs["a loop"].product(t)
	evidence := l.Print(backend.Goal{Title: "f", Product: p})
	again, err := product.Decode(p.Encode())
	if err != nil || !reflect.DeepEqual(l.Print(backend.Goal{Title: "f", Product: again}), evidence) {
		t.Errorf("a product that is read back prints differently (%v)", err)
	}
	folder := t.TempDir()
	for name, text := range evidence.Files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.CommandContext(t.Context(), "/bin/sh", "-c", evidence.Command)
	cmd.Dir = folder
	cmd.Env = []string{"PATH=" + filepath.Join(l.prefix, "bin") + ":" + os.Getenv("PATH"), "TMPDIR=" + t.TempDir()}
	if out, err := cmd.CombinedOutput(); err != nil || string(out) != evidence.Expect+"\n" {
		t.Errorf("%v\n%s", err, out)
	}
}

// impostor installs a program that answers to Lean's name and version, and otherwise runs a line of shell.
func impostor(t *testing.T, banner, line string) string {
	t.Helper()
	prefix := t.TempDir()
	path := filepath.Join(prefix, "bin", "lean")
	script := "#!/bin/sh\ncase $1 in\n--version) echo '" + banner + "';;\n" +
		"--print-prefix) echo '" + prefix + "';;\n*) " + line + ";;\nesac\n"
	if err := errors.Join(os.Mkdir(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(script), 0o755)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAMissingOrUnfitLeanIsNamed(t *testing.T) {
	for name, want := range map[string]string{
		filepath.Join(t.TempDir(), "lean"):                    "cannot find Lean",
		impostor(t, "Lean (version 3.51.1, Release)", ":"):    "is not Lean 4",
		impostor(t, "Lean (version 4.9.0, commit a, b)", ":"): "is Lean 4.9.0, and proofs need 4.33 or later",
	} {
		_, err := Find(t.Context(), name)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "conda-forge") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestElansLeanIsFoundOffThePath(t *testing.T) {
	path := impostor(t, "", ":")
	t.Setenv("ELAN_HOME", filepath.Dir(filepath.Dir(path)))
	t.Setenv("PATH", t.TempDir())
	if found, err := locate(""); found != path {
		t.Errorf("got %q, %v", found, err)
	}
}

func TestALeanThatIsSilentOrKilledProvesNothing(t *testing.T) {
	p := floored.product(t)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	killedAfterAudit := `case "$*" in *--run*) echo '` + verdict + `'; kill -9 $$; esac`
	for _, line := range []string{"exit 0", "kill -9 $$", killedAfterAudit} {
		l, err := Find(t.Context(), impostor(t, "Lean (version 4.99.0, commit a, Release)", line))
		if err != nil {
			t.Fatal(err)
		}
		outcomes, err := l.Check(t.Context(), []backend.Goal{{Product: p}}, backend.Limits{})
		if err == nil && (outcomes[0].Proved || outcomes[0].Why == "") {
			t.Errorf("with %q, got %+v", line, outcomes[0])
		}
	}
}

func TestAGoalThatOutlastsItsTimeIsNotProved(t *testing.T) {
	t.Parallel()
	goals := []backend.Goal{{Product: withSidecar(floored.product(t), "#eval IO.sleep 600000")}}
	outcomes, err := find(t).Check(t.Context(), goals, backend.Limits{PerGoal: time.Second})
	if err != nil || outcomes[0].Proved || !outcomes[0].TimedOut || outcomes[0].Seconds > 60 {
		t.Errorf("got %+v, %v", outcomes, err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	if outcomes, err := find(t).Check(ctx, goals, backend.Limits{}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("when interrupted, got %+v, %v", outcomes, err)
	}
}
