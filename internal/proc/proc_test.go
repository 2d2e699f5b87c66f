package proc

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func shell(ctx context.Context, script string) *Cmd { return Command(ctx, "sh", "-c", script) }

func resident(t *testing.T, script string, mostReply int64) *Resident {
	t.Helper()
	r, err := shell(t.Context(), script).StartResident(mostReply)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	return r
}

func TestTheLogKeepsBothEndsOfAFlood(t *testing.T) {
	cmd := shell(t.Context(), "echo out; (echo first; seq 200000; echo last) >&2; exit 1")
	out, err := cmd.Output()
	if err == nil || string(out) != "out\n" {
		t.Errorf("got %q, %v", out, err)
	}
	if log := &cmd.Log; log.FirstLine() != "first" || log.LastLine() != "last" || len(log.String()) > 3*logEnd {
		t.Errorf("kept %d bytes, from %q to %q", len(log.String()), log.FirstLine(), log.LastLine())
	}
}

func TestEndlessOutputIsCutOff(t *testing.T) {
	const flood = "yes; sleep 1000"
	if _, err := shell(t.Context(), flood).capture(1000, false); !errors.Is(err, ErrTooMuchOutput) {
		t.Errorf("capturing gave %v", err)
	}
	err := shell(t.Context(), flood).ScanLines(Scan{Most: 1000}, func(string) bool { return true })
	if !errors.Is(err, ErrTooMuchOutput) {
		t.Errorf("scanning gave %v", err)
	}
	if _, err := resident(t, flood, 1000).AskText(t.Context(), "", "end"); !errors.Is(err, ErrStopped) {
		t.Errorf("a resident gave %v", err)
	}
}

func TestScanningStopsTheProgram(t *testing.T) {
	var lines []string
	cmd := shell(t.Context(), "echo a; echo b >&2; echo c; sleep 1000")
	err := cmd.ScanLines(Scan{Most: 1000, Combined: true}, func(line string) bool {
		lines = append(lines, line)
		return line != "b"
	})
	if err == nil || !slices.Equal(lines, []string{"a", "b"}) {
		t.Errorf("got %q, %v", lines, err)
	}
}

func TestScanningEndsWithTheProgramThoughItsChildHoldsThePipe(t *testing.T) {
	var lines []string
	_ = shell(t.Context(), "sleep 1000 & echo a; printf b").ScanLines(Scan{Most: 1000}, func(line string) bool {
		lines = append(lines, line)
		return true
	})
	if !slices.Equal(lines, []string{"a", "b"}) {
		t.Errorf("got %q", lines)
	}
}

func TestAGentleStopLetsTheProgramCleanUp(t *testing.T) {
	cmd := shell(t.Context(), "trap 'echo > cleaned; exit' TERM; echo ready; while :; do sleep 0.01; done")
	cmd.Dir = t.TempDir()
	cmd.StopGently(time.Minute)
	_ = cmd.ScanLines(Scan{Most: 1000}, func(string) bool { return false })
	if _, err := os.Stat(filepath.Join(cmd.Dir, "cleaned")); err != nil {
		t.Error(err)
	}
}

func TestAResidentsLimitIsForEachReply(t *testing.T) {
	r := resident(t, "cat", 100)
	for i := range 100 {
		var echoed int
		if err := r.Ask(t.Context(), i, &echoed); err != nil || echoed != i {
			t.Fatalf("%d came back as %d, %v", i, echoed, err)
		}
	}
}

func TestTextLargerThanThePipesDoesNotBlock(t *testing.T) {
	text := strings.Repeat("line\n", 200_000)
	reply, err := resident(t, "cat", 1<<30).AskText(t.Context(), text+"end\n", "end")
	if err != nil || reply != text {
		t.Errorf("got %d bytes, %v", len(reply), err)
	}
}

func TestAResidentThatFailsSaysWhy(t *testing.T) {
	r := resident(t, "read request; echo broken >&2", 100)
	for range 2 {
		if err := r.Ask(t.Context(), 1, new(int)); !errors.Is(err, ErrStopped) || r.Log().LastLine() != "broken" {
			t.Errorf("got %v, %q", err, r.Log())
		}
	}
}

func TestADeadlineEndsAResident(t *testing.T) {
	r := resident(t, "sleep 1000 & sleep 1000", 100)
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if err := r.Ask(ctx, 1, new(int)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	<-r.Ended()
}

func TestAPoolClosesTheLongestIdle(t *testing.T) {
	var pool Pool[*Resident]
	all := []*Resident{resident(t, "cat", 100), resident(t, "cat", 100), resident(t, "cat", 100)}
	for _, r := range all {
		pool.Put(r, func(idle []*Resident) bool { return len(idle) > 2 })
	}
	for i, r := range all {
		isIt := func(idle *Resident) bool { return idle == r }
		_, found := pool.Take(isIt)
		_, foundAgain := pool.Take(isIt)
		alive := r.Ask(t.Context(), 1, new(int)) == nil
		if kept := i > 0; found != kept || alive != kept || foundAgain {
			t.Errorf("process %d: found %v, then %v; alive %v", i, found, foundAgain, alive)
		}
	}
}
