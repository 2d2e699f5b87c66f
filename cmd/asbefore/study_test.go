package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"asbefore/casestudies"
	"asbefore/internal/result"
)

// trial is a small study. Its last pair waits while a gate is shut, so that a process is sure to be at work when it is
// killed.
type trial struct {
	*testing.T
	folder string
}

const trialPairs = 9

func newTrial(t *testing.T) trial {
	t.Helper()
	s := trial{t, t.TempDir()}
	var commits strings.Builder
	for i := range trialPairs - 1 {
		code := fmt.Sprintf("def fee(rush: bool) -> int:\n    return %d  # %d\n", i/3, i)
		fmt.Fprintf(&commits, "commit refs/heads/main\ncommitter t <t@example.com> %d +0000\ndata 1\nx\n"+
			"M 644 inline shop.py\ndata %d\n%s\n", i, len(code), code)
	}
	s.output(exec.Command("git", "init", "-q", "--bare", "-b", "main", s.path("shop")))
	load := exec.Command("git", "-C", s.path("shop"), "fast-import", "--quiet")
	load.Stdin = strings.NewReader(commits.String())
	s.output(load)
	python := s.output(exec.Command("python3", "-c", "import sys; print(sys.executable, end='')"))
	s.write("gated", fmt.Sprintf("#!/bin/sh\nwhile [ -e '%s' ]; do : >'%s'; sleep 0.1; done\nexec '%s' \"$@\"\n",
		s.path("gate"), s.path("waiting"), python))
	s.write("study.toml", fmt.Sprintf(`
		[defaults]
		select = ["shop.py::fee"]
		timeout = "2m"
		backend = "smt"
		[[repository]]
		name = "shop"
		url = %[1]q
		python = %[2]q
		commits = 100
		pairs = [["main", "no-such-tag"]]
		[[repository]]
		name = "gated"
		url = %[1]q
		python = "./gated"
		pairs = [["main~1", "main"]]`, "file://"+s.path("shop"), python))
	return s
}

func (s trial) path(name string) string { return filepath.Join(s.folder, name) }

func (s trial) write(name, text string) {
	s.Helper()
	if err := os.WriteFile(s.path(name), []byte(text), 0o777); err != nil {
		s.Fatal(err)
	}
}

func (s trial) remove(name string) {
	s.Helper()
	if err := os.Remove(s.path(name)); err != nil {
		s.Fatal(err)
	}
}

func (s trial) has(name string) bool {
	_, err := os.Stat(s.path(name))
	return err == nil
}

func (s trial) output(cmd *exec.Cmd) string {
	s.Helper()
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		s.Fatalf("%v: %v\n%s", cmd.Args, err, &complaint)
	}
	return string(out)
}

// start runs a subcommand of study, which writes to the file log.
func (s trial) start(log string, args ...string) *exec.Cmd {
	s.Helper()
	file, err := os.Create(s.path(log))
	if err != nil {
		s.Fatal(err)
	}
	defer file.Close()
	cmd := exec.Command("asbefore", append([]string{"study", "--jobs=1"}, args...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.folder, file, file
	if err := cmd.Start(); err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	return cmd
}

func (s trial) run(db string, flags ...string) *exec.Cmd {
	s.Helper()
	return s.start(db+".log",
		append([]string{"run", "study.toml", "--db=" + db, "--cache=" + db + ".cache"}, flags...)...)
}

func (s trial) said(log string) string {
	text, _ := os.ReadFile(s.path(log))
	return string(text)
}

func (s trial) finish(run *exec.Cmd) {
	s.Helper()
	late := time.AfterFunc(5*time.Minute, func() { _ = run.Process.Kill() })
	defer late.Stop()
	if err := run.Wait(); err != nil {
		s.Fatalf("%v: %v\n%s", run.Args, err, s.said(filepath.Base(run.Stdout.(*os.File).Name())))
	}
}

func (s trial) kill(cmd *exec.Cmd) {
	s.Helper()
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	if cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGKILL {
		s.Fatalf("%v had already ended with %v", cmd.Args, cmd.ProcessState)
	}
}

func (s trial) await(what string, done func() bool) {
	s.Helper()
	for deadline := time.Now().Add(5 * time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("still waiting for %s", what)
		}
	}
}

// compared returns the finished comparisons, with their times. Before the first plan there are none.
func (s trial) compared(db string) []result.Comparison {
	study, err := casestudies.Read(s.Context(), s.path(db))
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(study.Comparisons, func(c result.Comparison) bool { return c.Status != result.Compared })
}

// rows returns the CSV report without its last column, the seconds.
func (s trial) rows(db string) [][]string {
	s.Helper()
	rows, err := csv.NewReader(strings.NewReader(s.output(exec.Command("asbefore", "study", "report", "--format=csv",
		"--db="+s.path(db))))).ReadAll()
	if err != nil {
		s.Fatal(err)
	}
	at := slices.Index(rows[0], "seconds")
	for i, row := range rows {
		rows[i] = slices.Delete(row, at, at+1)
	}
	return rows
}

// leftAlone runs the study with no interruption, and returns its rows.
func (s trial) leftAlone() [][]string {
	s.Helper()
	s.finish(s.run("alone"))
	rows := s.rows("alone")
	var verdicts []string
	for _, row := range rows[1:] {
		verdicts = append(verdicts, row[slices.Index(rows[0], "verdict")])
	}
	if want := "failed proved proved counterexample proved proved counterexample proved proved"; strings.Join(verdicts,
		" ") != want {
		s.Fatalf("got the verdicts %v, want %s\n%q", verdicts, want, rows)
	}
	return rows
}

func (s trial) expectRows(db string, want [][]string) {
	s.Helper()
	if got := s.rows(db); !reflect.DeepEqual(got, want) {
		s.Errorf("got the rows\n%q\nwant\n%q", got, want)
	}
}

func TestAStudyKilledTenTimesAndRunTwiceAtOnceGivesTheSameRows(t *testing.T) {
	t.Parallel()
	s, started := newTrial(t), time.Now()
	want := s.leftAlone()
	pairTakes := time.Since(started) / trialPairs
	s.write("gate", "")

	// Each moment is some time after a number of pairs are done. The first ones fall in the start and the clone.
	random := rand.New(rand.NewPCG(9, 0))
	var kept []result.Comparison
	for i := range 10 {
		run, span := s.run("killed"), pairTakes
		if i < 3 {
			span /= 4
		}
		s.await("more pairs", func() bool { return len(s.compared("killed")) >= i-3 })
		time.Sleep(time.Duration(random.Float64() * float64(span)))
		s.kill(run)
		now := s.compared("killed")
		if len(now) < len(kept) || len(kept) > 0 && !reflect.DeepEqual(now[:len(kept)], kept) {
			t.Fatalf("kill %d lost or repeated a result: had %v, and now %v", i, kept, now)
		}
		kept = now
		t.Logf("kill %d left %d pairs", i, len(kept))
	}

	_ = os.Remove(s.path("waiting"))
	first := s.run("killed")
	s.await("the gate", func() bool { return len(s.compared("killed")) == trialPairs-2 && s.has("waiting") })
	second := s.start("second.log", "run", "study.toml", "--db=killed", "--cache=killed.cache")
	s.await("the second run to wait", func() bool {
		return strings.Contains(s.said("second.log"), "another run is using killed")
	})
	s.remove("gate")
	s.finish(first)
	s.finish(second)
	s.expectRows("killed", want)
}
