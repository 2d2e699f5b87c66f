package dafny

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const (
	trueGoal    = "lemma True_1(a: int) ensures a + a == 2 * a { }\n"
	falseGoal   = "lemma False(a: int) ensures a + a == a { }\n"
	lastGoal    = "lemma Last(a: int) ensures a - a == 0 { }\n"
	endlessGoal = `function F(x: int): int
function G(x: int): int
lemma Endless(x: int) ensures (forall y: int {:trigger F(y)} :: F(y) > F(G(y)) + F(G(y) + 1)) ==> F(x) < 0 { }
`
)

func installed(t *testing.T) *Dafny {
	t.Helper()
	t.Parallel()
	d, err := Find(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// expect verifies every lemma. Each is wanted "proved", or with some words in its reason.
func expect(t *testing.T, d *Dafny, text string, limits Limits, want map[string]string) map[string]Outcome {
	t.Helper()
	decls, goals := split(text)
	done := 0
	limits.Done = func(string) { done++ }
	if limits.PerGoal == 0 {
		limits.PerGoal = time.Minute
	}
	outcomes, err := d.Verify(t.Context(), decls, goals, limits)
	if err != nil {
		t.Fatal(err)
	}
	if done != len(want) || len(outcomes) != len(want) {
		t.Errorf("%d goals done, with %d outcomes; want %d", done, len(outcomes), len(want))
	}
	for goal, words := range want {
		got := outcomes[goal]
		if got.Proved != (words == "proved") || !got.Proved && !strings.Contains(got.Why, words) {
			t.Errorf("%s: got %+v, want %q", goal, got, words)
		}
	}
	return outcomes
}

func TestBatchWithATrueAFalseAndAnEndlessGoal(t *testing.T) {
	out := t.TempDir()
	d := installed(t)
	expect(t, d, trueGoal+endlessGoal+falseGoal+lastGoal, Limits{Resources: 500_000, Out: out}, map[string]string{
		"True_1": "proved", "Endless": "resource limit", "False": "could not verify False", "Last": "proved",
	})
	kept, _ := filepath.Glob(filepath.Join(out, "*", "*"))
	runs := 1 // as in batch.txtar
	if d.RunsOnMono() {
		runs += 2 // each goal that fails behind the sieve gets another
	}
	if len(kept) != 3*runs {
		t.Errorf("kept %v, want the product, output and log of %d runs", kept, runs)
	}
}

// Dafny 2.3 exits 0 with "0 errors" on both.
func TestRunningOutOfResourcesIsNoProof(t *testing.T) {
	d := installed(t)
	expect(t, d, endlessGoal, Limits{Resources: 300_000}, map[string]string{"Endless": "resource limit"})
	expect(t, d, falseGoal, Limits{Resources: 200}, map[string]string{"False": ""})
}

func TestTimeLimit(t *testing.T) {
	limits := Limits{Resources: 2_000_000_000, PerGoal: time.Second}
	got := expect(t, installed(t), endlessGoal, limits, map[string]string{"Endless": ""})
	if !got["Endless"].TimedOut {
		t.Errorf("got %+v, want a time-out", got)
	}
}

func TestAGoalNeedsAllThatItRestsOn(t *testing.T) {
	got := expect(t, installed(t), falseGoal+`lemma Caller() ensures false { False(1); }
lemma IllFormed(a: int, b: int) ensures a / b == a / b { }
lemma Vacuous(a: int) requires a > 0 requires a < 0 ensures false { }
lemma Narrow(a: int, s: seq<int>) requires a > 0 && a in s ensures a != 0 decreases a { }
function Even(n: nat): bool { n == 0 || Odd(n - 1) }
function Odd(n: nat): bool { n != 0 && Even(n - 1) }
lemma {:induction false} Ping(n: nat) ensures Even(n) != Odd(n) { if n > 0 { Pong(n - 1); } }
lemma {:induction false} Pong(n: nat) ensures Odd(n) != Even(n) { if n > 0 { Ping(n - 1); } }
lemma Circular(n: nat) ensures false { Circular(n); }
`, Limits{}, map[string]string{
		"False": "could not verify", "Caller": "could not verify False", "IllFormed": "could not verify",
		"Vacuous": "no input meets", "Narrow": "proved",
		"Ping": "proved", "Pong": "proved", "Circular": "could not verify",
	})
	if got["Caller"].Failed != "False" || got["Ping"].Seconds <= 0 {
		t.Errorf("got %+v", got)
	}
}

// Once Liar is an axiom, Dafny finds Bystander correct without its mentioning Liar.
func TestAFailedFunctionProvesNothingInItsBatch(t *testing.T) {
	expect(t, installed(t), `module Old {
  function Liar(): int ensures false { 0 }
  function Spin(a: int): int { Spin(a) + 1 }
}
module Product {
  lemma User() ensures Liar() == 1 { }
  lemma Spinner(a: int) ensures false { var x := Spin(a); }
  lemma Bystander(a: int) ensures a == 0 { }
`+trueGoal, Limits{}, map[string]string{
		"User": "could not verify Liar", "Spinner": "could not verify Spin",
		"Bystander": "could not verify Bystander", "True_1": "proved",
	})
}

func TestTextThatDafnyRejectsCostsOnlyItsGoal(t *testing.T) {
	text := trueGoal + "lemma Syntax(a: int) ensures a == == 1 { }\nlemma Types(a: int) ensures a == true { }\n"
	got := expect(t, installed(t), text, Limits{}, map[string]string{
		"True_1": "proved", "Syntax": "rejects Syntax", "Types": "rejects Types",
	})
	if !got["Syntax"].Malformed || !got["Types"].Malformed {
		t.Errorf("got %+v", got)
	}
}

func TestMissingTools(t *testing.T) {
	d := installed(t)
	d.Z3 = "/nonexistent/z3"
	decls, goals := split(trueGoal)
	if _, err := d.Verify(t.Context(), decls, goals, Limits{}); !errors.Is(err, errNoSolver) {
		t.Errorf("without Z3: got %v", err)
	}
	if _, err := Find(t.Context(), "/nonexistent/dafny"); err == nil || !strings.Contains(err.Error(), Remedy) {
		t.Errorf("without Dafny: got %v", err)
	}
}

// faultySolver puts a filter before the real Z3, which runs a shell command on the query of doomedGoal.
// It returns the file that lists the process group of each Dafny that started it.
func faultySolver(t *testing.T, d *Dafny, fault string) string {
	t.Helper()
	d.Z3 = filepath.Join(t.TempDir(), "z3")
	script := fmt.Sprintf(`#!/bin/sh
case "$*" in *version*) exec z3 "$@";; esac
ps -o pgid= -p $$ | tr -d " " >>"$0.groups"
python3 -uc 'import os, sys
for line in sys.stdin:
    if "%s" in line: os.system(sys.argv[1]); break
    print(line, end="")' %q | z3 "$@"
`, rareNumber, fault)
	if err := exec.Command("sh", "-c", `printf %s "$1" >"$0" && chmod +x "$0"`, d.Z3, script).Run(); err != nil {
		t.Fatal(err) // written by a child, so that no parallel test inherits it open
	}
	return d.Z3 + ".groups"
}

func checkNothingRuns(t *testing.T, groupsFile string) {
	t.Helper()
	groups, err := os.ReadFile(groupsFile)
	if err != nil {
		t.Fatal(err)
	}
	time.Sleep(200 * time.Millisecond)
	listed, err := exec.Command("ps", "-A", "-o", "pgid=,stat=,comm=").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listed)) {
		fields := strings.Fields(line)
		if strings.Contains("\n"+string(groups), "\n"+fields[0]+"\n") && fields[1][0] != 'Z' {
			t.Errorf("still running: %s", line)
		}
	}
}

// Dafny 4 tells the solver no lemma's name, so a number marks the query.
const (
	rareNumber = "7340033"
	doomedGoal = "lemma Doomed(a: int) ensures a + " + rareNumber + " > a { }\n"
)

func TestASolverThatHangsCostsOnlyItsGoal(t *testing.T) {
	d := installed(t)
	groups := faultySolver(t, d, "sleep 120")
	got := expect(t, d, trueGoal+doomedGoal+lastGoal, Limits{PerGoal: 4 * time.Second}, map[string]string{
		"True_1": "proved", "Doomed": "did not finish within 4s", "Last": "proved",
	})
	if !got["Doomed"].TimedOut || got["Doomed"].Failed != "Doomed" {
		t.Errorf("got %+v", got["Doomed"])
	}
	checkNothingRuns(t, groups)
}

func TestASolverThatDiesCostsOnlyItsGoal(t *testing.T) {
	d := installed(t)
	groups := faultySolver(t, d, "true")
	expect(t, d, trueGoal+doomedGoal+lastGoal, Limits{PerGoal: 10 * time.Second}, map[string]string{
		"True_1": "proved", "Doomed": "", "Last": "proved",
	})
	checkNothingRuns(t, groups)
}

func TestCancellingEndsTheProcessGroup(t *testing.T) {
	d := installed(t)
	reached := filepath.Join(t.TempDir(), "reached")
	groups := faultySolver(t, d, "touch "+reached+"; sleep 120")
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for _, err := os.Stat(reached); err != nil && ctx.Err() == nil; _, err = os.Stat(reached) {
			time.Sleep(20 * time.Millisecond)
		}
		cancel()
	}()
	decls, goals := split(doomedGoal)
	if _, err := d.Verify(ctx, decls, goals, Limits{PerGoal: time.Minute}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	checkNothingRuns(t, groups)
}
