package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestNoConfirmedMutantPasses(t *testing.T) {
	var log strings.Builder
	c := campaign{judge: judge{filepath.Join(t.TempDir(), "asbefore"), "smt"}, count: 25, jobs: 2, seed: 1, log: &log}
	if out, err := exec.Command("go", "build", "-o", c.asbefore, "asbefore/cmd/asbefore").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	if err := c.run(t.Context(), []string{"testdata"}); err != nil {
		t.Errorf("%v:\n%s", err, &log)
	}
}

func written(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestWhatCountsAsAFault(t *testing.T) {
	p := &project{driver: "import m\nm.A", files: tree{"m.py": "A = 1\nB = 1\n"}}
	if err := p.baseline(t.Context()); err != nil {
		t.Fatal(err)
	}
	// openUnlessRun stands in for a compare that leaves one result open with --no-exec, and passes without it.
	openUnlessRun := func(code string) string {
		return `case $* in *--no-exec*) echo '{"results": [{"verdict": "inconclusive", "code": "` + code +
			`"}]}'; exit 2; esac`
	}
	const differs = "A = 2\nB = 1\n"
	for _, c := range []struct{ source, compare, fault string }{
		{differs, "exit 0", "status 0, with --no-exec\n"},
		{differs, "echo broken >&2; exit 3", "status 3 and no report (broken)"},
		{differs, openUnlessRun("import-time"), "status 0\n"},
		{differs, openUnlessRun("no-product"), ""},
		{"A = 1\nB = 2\n", "exit 0", ""},
		{"import os\nA = os.getpid()\n", "exit 0", ""},
	} {
		var log strings.Builder
		run := campaign{judge: judge{asbefore: written(t, "asbefore", "#!/bin/sh\n"+c.compare)}, log: &log,
			byKind: map[string]*tally{}}
		if err := run.try(t.Context(), mutant{project: p, Changes: map[string]*string{"m.py": &c.source}}); err != nil {
			t.Fatal(err)
		}
		shown := strings.Contains(log.String(), c.fault) && strings.Contains(log.String(), "-A = 1\n+A = 2\n")
		if faulty := c.fault != ""; (run.conclude() != nil) != faulty || shown != faulty {
			t.Errorf("%+v: got\n%s", c, &log)
		}
	}
}

func TestAnUnsteadyDriverOrTooFewMutantsFailsTheRun(t *testing.T) {
	for driver, want := range map[string]string{"import os\nos.getcwd()": "does not repeat itself",
		"1": "fewer than 1 mutants"} {
		c := campaign{count: 1, jobs: 1, log: new(strings.Builder)}
		path := written(t, "p.txtar", "-- driver.py --\n"+driver+"\n-- __init__.py --\n")
		if err := c.run(t.Context(), []string{path}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
