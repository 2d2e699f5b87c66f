package pipeline

import (
	"cmp"
	"context"
	"slices"
	"time"

	"asbefore/cmd/internal/failsafe"
)

// rank orders the jobs in the queue. Every edit has its first tier of each engine before any has its second.
type rank struct {
	tier  int
	order int // of the edit, within the tier
}

// The tiers.
const (
	firstTier = iota
	secondTier
)

// The places, within a tier, of the jobs that serve several edits.
const (
	front = -1
	back  = 1 << 30
)

// job is one engine's work on one edit, at one tier of effort.
type job struct {
	rank
	// start is called when the job's turn comes. It returns nil if the job is no longer needed, and otherwise the
	// work, which runs beside other jobs and returns what records its outcome.
	start func() func(context.Context) (record func() error)
}

// queue runs jobs on one pool of workers. All but their work happens on the goroutine that calls run, so that
// the tasks need no lock.
type queue struct {
	workers  int
	progress func(stage string, done, total int)

	// secondTierEnd, if it is set, is asked once, when the first job of the second tier is next. No such job runs
	// past the moment that it gives.
	secondTierEnd func() time.Time
	end           time.Time

	waiting []job // the next is last
	tier    int   // the highest that has started
	added   [secondTier + 1]int
	done    [secondTier + 1]int
}

var tierNames = [...]string{"first tries", "second tries"}

func (q *queue) add(j job) {
	at, _ := slices.BinarySearchFunc(q.waiting, j, func(a, b job) int {
		return cmp.Or(b.tier-a.tier, b.order-a.order)
	})
	q.waiting = slices.Insert(q.waiting, at, j)
	q.added[j.tier]++
}

// run works until no job is left that may start, or until ctx ends. The jobs that never started stay in the queue.
func (q *queue) run(ctx context.Context) error { return q.runUpTo(ctx, secondTier) }

func (q *queue) runFirstTier(ctx context.Context) error { return q.runUpTo(ctx, firstTier) }

func (q *queue) runUpTo(ctx context.Context, tier int) (err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	finished, running := make(chan func() error), 0
	for {
		for running < q.workers && len(q.waiting) > 0 && ctx.Err() == nil {
			next := q.waiting[len(q.waiting)-1]
			if next.tier > tier {
				break
			}
			if next.tier == secondTier && q.secondTierEnd != nil && q.end.IsZero() {
				q.end = q.secondTierEnd()
			}
			limited, cancel := ctx, func() {}
			if next.tier == secondTier && !q.end.IsZero() {
				if time.Now().After(q.end) {
					break
				}
				limited, cancel = context.WithDeadline(ctx, q.end)
			}
			q.waiting, q.tier = q.waiting[:len(q.waiting)-1], max(q.tier, next.tier)
			q.progress(tierNames[q.tier], q.done[q.tier], q.added[q.tier])
			q.done[next.tier]++
			work := next.start()
			if work == nil {
				cancel()
				continue
			}
			running++
			go func() {
				defer cancel()
				finished <- work(limited)
			}()
		}
		if running == 0 {
			return err
		}
		record := <-finished
		running--
		if err == nil {
			if err = record(); err != nil {
				stop()
			}
		}
	}
}

// outcome is what a job's work came to.
type outcome[T any] struct {
	value T
	// lost means that there is no value: the work panicked, or did not stop when it was told to.
	lost error
	// late means that its time ran out, and stopped that the whole queue's did.
	late, stopped bool
	spent         time.Duration
}

// timed returns a job's work, with a time limit unless that is zero. Record gets the outcome, unless the work failed.
func timed[T any](
	limit time.Duration, work func(context.Context) (T, error), record func(outcome[T]),
) func(context.Context) func() error {
	return func(whole context.Context) func() error {
		ctx, started := whole, time.Now()
		if limit != 0 {
			var cancel func()
			ctx, cancel = context.WithTimeout(whole, limit)
			defer cancel()
		}
		value, err := failsafe.Within(ctx, func() (T, error) { return work(ctx) })
		o := outcome[T]{value: value, late: ctx.Err() != nil, stopped: whole.Err() != nil, spent: time.Since(started)}
		if failsafe.Aborted(err) || err != nil && o.late {
			o.lost, err = err, nil
		}
		return func() error {
			if err == nil {
				record(o)
			}
			return err
		}
	}
}
