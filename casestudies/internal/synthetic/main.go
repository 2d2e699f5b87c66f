// Synthetic runs a study of many tiny comparisons through Temporal, and fails
// if a history outgrows Temporal's advice or if memory grows with the study.
//
//	make synthetic-study SYNTHETIC='-pairs 1000'
//
// It starts a development server, and hosts the study and two workers in its own process.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"golang.org/x/sync/errgroup"

	"asbefore/casestudies"
	"asbefore/tools/devserver"
)

var (
	pairs    = flag.Int("pairs", 10000, "how many comparisons")
	asbefore = flag.String("asbefore", "asbefore", "the program that compares")
	replay   = flag.Bool("replay", false, "compare one pair, and have every comparison's process print that report")
)

// Temporal suggests continuing as new at these, and refuses to go on at about twelve times them.
const advisedEvents, advisedBytes = 4096, 4 << 20

func main() {
	flag.Parse()
	if *pairs < 10 {
		fmt.Fprintln(os.Stderr, "synthetic: -pairs must be at least 10")
		os.Exit(2)
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "synthetic:", err)
		os.Exit(1)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	folder, err := os.MkdirTemp("", "asbefore-synthetic-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	options, err := prepare(folder)
	if err != nil {
		return err
	}
	// The interpreter itself, since a version manager's shim takes longer to start than a comparison does to run.
	python, err := exec.Command("python3", "-c", "import sys; print(sys.executable, end='')").Output()
	if err != nil {
		return err
	}
	options.Machine.Python = string(python)
	server, err := devserver.Start(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = server.Stop() }()
	options.Temporal = casestudies.Temporal{
		Address: server.FrontendHostPort(), Queue: "synthetic", InFlight: 32, Heartbeat: time.Minute,
	}
	heaps, err := study(ctx, options)
	if err != nil {
		return err
	}
	return errors.Join(checkMemory(heaps), checkHistories(ctx, server.Client()))
}

// prepare makes a repository in which each commit changes only a comment, and its manifest.
func prepare(folder string) (casestudies.Options, error) {
	repository, tiny := filepath.Join(folder, "tiny"), "tiny.py::double"
	o := casestudies.Options{
		Manifest: filepath.Join(folder, "study.toml"),
		Database: filepath.Join(folder, "study.db"),
		Say:      func(string) {},
		Machine:  &casestudies.Machine{Self: *asbefore, Cache: filepath.Join(folder, "cache")},
	}
	var commits strings.Builder
	for i := range *pairs + 1 {
		code := fmt.Sprintf("def double(n: int) -> int:\n    return 2 * n  # %d\n", i)
		fmt.Fprintf(&commits, "commit refs/heads/main\ncommitter t <t@example.com> %d +0000\ndata 1\nx\n", i)
		fmt.Fprintf(&commits, "M 644 inline tiny.py\ndata %d\n%s\n", len(code), code)
	}
	load := exec.Command("git", "-C", repository, "fast-import", "--quiet")
	load.Stdin = strings.NewReader(commits.String())
	manifest := fmt.Sprintf("[[repository]]\nurl = 'tiny'\ncommits = %d\nselect = [%q]\nexpect = {%[2]q = 'proved'}\n",
		*pairs, tiny)
	create := exec.Command("git", "init", "-q", "--bare", "-b", "main", repository)
	err := errors.Join(create.Run(), load.Run(), os.WriteFile(o.Manifest, []byte(manifest), 0o666))
	if err != nil || !*replay {
		return o, err
	}
	args := []string{"compare", "--format=json", "--no-cache", "--repo", repository, "main~1", "main", tiny}
	report, err := exec.Command(*asbefore, args...).Output()
	o.Machine.Self = filepath.Join(folder, "replay")
	script := fmt.Appendf(nil, "#!/bin/sh\nexec cat <<'END'\n%sEND\n", report)
	return o, errors.Join(err, os.WriteFile(o.Machine.Self, script, 0o777))
}

// study returns the live heap after each tenth of the pairs.
func study(ctx context.Context, o casestudies.Options) (heaps []uint64, err error) {
	started := time.Now()
	o.Progress = func(_ string, done, total int) {
		if total == *pairs && done >= (len(heaps)+1)*total/10 {
			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)
			heaps = append(heaps, memory.HeapAlloc)
			fmt.Printf("%6d pairs  %5.0f s  live heap %.1f MiB, held %.0f MiB\n",
				done, time.Since(started).Seconds(), mebibytes(memory.HeapAlloc),
				mebibytes(memory.Sys-memory.HeapReleased))
		}
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	for range 2 {
		group.Go(func() error { return casestudies.Work(ctx, o.Temporal, o.Machine, 2, o.Say) })
	}
	group.Go(func() error {
		defer stop()
		counts, err := casestudies.Run(ctx, o)
		if err == nil && counts != (casestudies.Counts{Compared: *pairs}) {
			err = fmt.Errorf("the study ended with %+v", counts)
		}
		return err
	})
	err = group.Wait()
	return heaps, err
}

func mebibytes[N uint64 | int64](bytes N) float64 { return float64(bytes) / (1 << 20) }

// checkMemory compares the least of each half, since buffers in use add a few MiB to some samples.
func checkMemory(heaps []uint64) error {
	early, late := slices.Min(heaps[:len(heaps)/2]), slices.Min(heaps[len(heaps)/2:])
	if late > early+early/4 {
		return fmt.Errorf("the heap grew from %.1f MiB in the first half to %.1f in the second",
			mebibytes(early), mebibytes(late))
	}
	return nil
}

func checkHistories(ctx context.Context, c client.Client) error {
	var runs, events, size int64
	for request := (&workflowservice.ListWorkflowExecutionsRequest{}); ; {
		page, err := c.ListWorkflow(ctx, request)
		if err != nil {
			return err
		}
		for _, run := range page.Executions {
			runs++
			events, size = max(events, run.HistoryLength), max(size, run.HistorySizeBytes)
		}
		request.NextPageToken = page.NextPageToken
		if len(page.NextPageToken) == 0 {
			break
		}
	}
	fmt.Printf("%d histories, the longest of %d events and the largest of %.2f MiB\n", runs, events, mebibytes(size))
	if events == 0 || events > advisedEvents || size > advisedBytes {
		return fmt.Errorf("a history should have from 1 to %d events, and at most %d bytes",
			advisedEvents, advisedBytes)
	}
	return nil
}
