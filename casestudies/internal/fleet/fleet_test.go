//go:build temporal

package fleet

import (
	"context"
	"crypto/rand"
	"errors"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.temporal.io/api/workflowservice/v1"

	"asbefore/casestudies/internal/manifest"
	"asbefore/casestudies/internal/store"
	"asbefore/casestudies/internal/work"
	"asbefore/internal/result"
	"asbefore/tools/devserver"
)

type comparer = func(context.Context, work.Job) (work.Outcome, error)

// planned returns a database whose plan has some pairs.
func planned(t *testing.T, pairs int, options manifest.Options) *store.Store {
	t.Helper()
	db, err := store.Open(t.Context(), t.TempDir()+"/study.db", true)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(db.Close)
	plan := make([]work.Pair, pairs)
	for i := range plan {
		plan[i].New.Revision = strconv.Itoa(i)
	}
	spec := manifest.Spec{Name: "shop", Source: manifest.Source{Package: "shop"}, Options: options, Limit: time.Minute}
	m := &manifest.Manifest{Repositories: []manifest.Repository{{Spec: spec}}}
	if err := db.SetPlan(t.Context(), m, [][]work.Pair{plan}); err != nil {
		t.Fatal(err)
	}
	return db
}

func reported(notes ...string) work.Outcome {
	return work.Outcome{Report: &result.Report{Notes: notes}}
}

// full is a ledger that can save nothing.
type full struct{ Database }

var errFull = errors.New("the disk is full")

func (full) Save(context.Context, work.Job, work.Outcome) error { return errFull }

// saving lets a store be a Ledger.
type saving struct{ *store.Store }

func (s saving) Save(ctx context.Context, job work.Job, outcome work.Outcome) error {
	_, err := s.Store.Save(ctx, job, outcome)
	return err
}

func TestTemporalLimits(t *testing.T) {
	server, err := devserver.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Stop() })
	discard := func(string) {}
	// join keeps a worker on the test's own queue, and starts another when one gives up.
	join := func(t *testing.T, compare comparer) Options {
		o := Options{Address: server.FrontendHostPort(), Queue: t.Name(), InFlight: 1, Heartbeat: 5 * time.Second}
		var workers sync.WaitGroup
		workers.Go(func() {
			for t.Context().Err() == nil {
				_ = Work(t.Context(), o, 1, compare, discard)
			}
		})
		t.Cleanup(workers.Wait)
		return o
	}
	run := func(t *testing.T, o Options, db *store.Store) []result.Comparison {
		t.Helper()
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
		defer cancel()
		if err := Run(ctx, o, saving{db}, discard); err != nil {
			t.Fatal(err)
		}
		_, all, err := db.Read(ctx)
		if err != nil {
			t.Fatal(err)
		}
		return all
	}

	t.Run("an outcome larger than a message arrives whole", func(t *testing.T) {
		t.Parallel()
		notes := make([]string, 300_000) // 5 MB after compression
		for i := range notes {
			notes[i] = rand.Text()
		}
		o := join(t, func(context.Context, work.Job) (work.Outcome, error) { return reported(notes...), nil })
		o.Heartbeat = time.Minute
		huge := manifest.Options{Assume: []string{strings.Repeat("x", 3<<20)}}
		if got := run(t, o, planned(t, 1, huge))[0]; !strings.Contains(got.Failure, "more than the 256 KiB") {
			t.Errorf("got the failure %q", got.Failure)
		}
	})

	t.Run("a long lane continues as new", func(t *testing.T) {
		t.Parallel()
		const pairs = 150
		o := join(t, func(_ context.Context, job work.Job) (work.Outcome, error) {
			return reported(job.Pair.New.Revision), nil
		})
		db := planned(t, pairs, manifest.Options{})
		for i, c := range run(t, o, db) {
			if len(c.Notes) != 1 || c.Notes[0] != strconv.Itoa(i) {
				t.Fatalf("pair %d has %+v", i, c)
			}
		}
		listed, err := server.Client().ListWorkflow(t.Context(),
			&workflowservice.ListWorkflowExecutionsRequest{Query: "ExecutionStatus = 'ContinuedAsNew'"})
		if err != nil || len(listed.Executions) == 0 {
			t.Fatalf("no lane continued as new: %v", err)
		}
		for _, lane := range listed.Executions {
			if lane.HistoryLength > maxEvents+50 {
				t.Errorf("a lane has %d events", lane.HistoryLength)
			}
		}
	})

	t.Run("a pair that stops every worker is given up", func(t *testing.T) {
		t.Parallel()
		var tries atomic.Int32
		o := join(t, func(_ context.Context, job work.Job) (work.Outcome, error) {
			if job.Pair.New.Revision != "0" {
				return reported(), nil
			}
			tries.Add(1)
			return work.Outcome{}, errFull
		})
		got := run(t, o, planned(t, 2, manifest.Options{}))
		if !strings.HasPrefix(got[0].Failure, "no worker finished it in 5 attempts") || tries.Load() > attempts ||
			got[1].Status != result.Compared {
			t.Errorf("after %d tries, got %+v", tries.Load(), got)
		}
	})

	t.Run("heartbeats keep a slow pair, and its outcome outlasts a full disk", func(t *testing.T) {
		t.Parallel()
		var tries atomic.Int32
		o := join(t, func(context.Context, work.Job) (work.Outcome, error) {
			tries.Add(1)
			time.Sleep(25 * time.Second)
			return reported(), nil
		})
		o.Heartbeat = 15 * time.Second
		db := planned(t, 1, manifest.Options{})
		if err := Run(t.Context(), o, full{saving{db}}, discard); !errors.Is(err, errFull) {
			t.Fatalf("got %v", err)
		}
		if got := run(t, o, db)[0]; got.Status != result.Compared || tries.Load() != 1 {
			t.Errorf("after %d tries, got %+v", tries.Load(), got)
		}
	})
}
