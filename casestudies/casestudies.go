// Package casestudies runs many comparisons from one manifest, keeps their results in SQLite, and sums them up.
//
// A run first plans: it fetches each repository and pins its pairs to commits. It then compares
// the pairs that have no result, here or through Temporal. Trouble with one repository or one
// pair becomes that row's reason; an error means that the study as a whole cannot go on. A run
// may be killed at any moment, and the next one does only what is missing.
//
// The two manifests in this folder are the studies that the manual reports.
package casestudies

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"asbefore/casestudies/internal/fleet"
	"asbefore/casestudies/internal/manifest"
	"asbefore/casestudies/internal/store"
	"asbefore/casestudies/internal/work"
)

type (
	// Machine holds the choices that differ from one machine to the next.
	Machine = work.Machine
	// Temporal says how to reach a server, and how to use it.
	Temporal = fleet.Options
	// Counts says how far a study has come.
	Counts = store.Counts
)

// Options say which study to run, and where.
type Options struct {
	Manifest, Database string
	Machine            *Machine
	// Jobs is how many pairs this machine compares at once. With a Temporal address, it compares none.
	Jobs     int
	Temporal Temporal

	// Progress is called with each stage and how many of its steps are done. Say prints a line for the user.
	Progress func(stage string, done, total int)
	Say      func(string)
}

// MostInFlight bounds Temporal.InFlight.
const MostInFlight = fleet.MostInFlight

// clonesAtOnce keeps a slow host from holding up the others, and is few enough for a host to bear.
const clonesAtOnce = 4

// Run does what is missing from a study. A second run on the same database waits for the first.
func Run(ctx context.Context, o Options) (Counts, error) {
	m, err := manifest.Load(o.Manifest)
	if err != nil {
		return Counts{}, err
	}
	db, err := store.Open(ctx, o.Database, true)
	if err != nil {
		return Counts{}, err
	}
	defer db.Close()
	release, err := work.Lock(ctx, db.Path+".lock", func() {
		o.Say("another run is using " + o.Database + ", so this one waits for it")
		o.Progress("waiting", 0, 0)
	})
	if err != nil {
		return Counts{}, fmt.Errorf("cannot lock the study: %w; give --db a file in a folder that can be written", err)
	}
	defer release()
	if err := o.plan(ctx, m, db); err != nil {
		return Counts{}, err
	}
	counts, err := db.Count(ctx)
	if err != nil {
		return counts, err
	}
	l := newReportingStore(db, counts, o)
	for err == nil && counts.Pending > 0 {
		// This runs once, unless it resumes a workflow that began under an earlier plan.
		if o.Temporal.Address != "" {
			err = fleet.Run(ctx, o.Temporal, l, o.Say)
		} else {
			err = o.compareHere(ctx, l)
		}
		if err == nil {
			counts, err = db.Count(ctx)
		}
	}
	return counts, err
}

func (o Options) plan(ctx context.Context, m *manifest.Manifest, db *store.Store) error {
	var mu sync.Mutex
	pairs, done := make([][]work.Pair, len(m.Repositories)), 0
	o.Progress("fetching", done, len(pairs))
	group, planning := errgroup.WithContext(ctx)
	group.SetLimit(clonesAtOnce)
	for i, r := range m.Repositories {
		group.Go(func() (err error) {
			pairs[i], err = o.pairsOf(planning, r, db)
			mu.Lock()
			defer mu.Unlock()
			done++
			o.Progress("fetching", done, len(pairs))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return db.SetPlan(ctx, m, pairs)
}

// pairsOf falls back on the last run's pairs, so that a repository which has gone keeps its results in the report.
func (o Options) pairsOf(ctx context.Context, r manifest.Repository, db *store.Store) ([]work.Pair, error) {
	plan, err := o.Machine.Plan(ctx, r)
	if err != nil {
		return nil, err
	}
	if plan.Failure != "" {
		plan.Pairs, err = db.Planned(ctx, r)
		if len(plan.Pairs) > 0 {
			plan.Warning = plan.Failure + ", so the last run's pairs stand"
		} else {
			plan.Pairs = []work.Pair{{Problem: plan.Failure}}
		}
	}
	if plan.Warning != "" {
		o.Say(r.Name + ": " + plan.Warning)
	}
	for _, pair := range plan.Pairs {
		if pair.Problem != "" {
			o.Say(failed(work.Job{Spec: r.Spec, Pair: pair}, pair.Problem))
		}
	}
	return plan.Pairs, err
}

func (o Options) compareHere(ctx context.Context, l *reportingStore) error {
	group, comparing := errgroup.WithContext(ctx)
	group.SetLimit(o.Jobs)
	for at := (store.Cursor{Lanes: 1}); ; {
		job, err := l.Next(comparing, &at)
		if job == nil || err != nil {
			return cmp.Or(group.Wait(), err)
		}
		group.Go(func() error {
			outcome, err := o.Machine.Compare(comparing, *job)
			if err != nil {
				return err
			}
			return l.Save(comparing, *job, outcome)
		})
	}
}

// Work takes comparisons from a Temporal server, some at once, until ctx ends.
func Work(ctx context.Context, t Temporal, m *Machine, jobs int, say func(string)) error {
	return fleet.Work(ctx, t, jobs, m.Compare, say)
}
