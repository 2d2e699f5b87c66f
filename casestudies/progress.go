package casestudies

import (
	"context"
	"fmt"
	"sync"
	"time"

	"asbefore/casestudies/internal/store"
	"asbefore/casestudies/internal/work"
)

// reportingStore is a store that tells the user of each outcome as it is saved.
type reportingStore struct {
	*store.Store
	options Options
	started time.Time

	mu                  sync.Mutex
	before, done, total int // before is how many were done when this run began
}

func newReportingStore(db *store.Store, counts Counts, o Options) *reportingStore {
	done := counts.Compared + counts.Failed
	l := &reportingStore{
		Store: db, options: o, started: time.Now(), before: done, done: done, total: done + counts.Pending,
	}
	o.Progress("comparing pairs", l.done, l.total)
	return l
}

// Save stores an outcome, unless the job has one.
func (l *reportingStore) Save(ctx context.Context, job work.Job, outcome work.Outcome) error {
	if saved, err := l.Store.Save(ctx, job, outcome); !saved {
		return err
	}
	if outcome.Failure != "" {
		l.options.Say(failed(job, outcome.Failure))
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.done++
	left := timeLeft(time.Since(l.started), l.done-l.before, l.total-l.done)
	l.options.Progress("comparing pairs, "+left+" left,", l.done, l.total)
	return nil
}

// timeLeft supposes that the pairs to come will go as fast as those so far.
func timeLeft(spent time.Duration, done, left int) string {
	switch seconds := int(spent.Seconds() / float64(done) * float64(max(left, 0))); {
	case seconds < 100:
		return fmt.Sprintf("about %d s", seconds)
	case seconds < 100*60:
		return fmt.Sprintf("about %d min", (seconds+30)/60)
	default:
		return fmt.Sprintf("about %.1f h", float64(seconds)/3600)
	}
}

func failed(job work.Job, reason string) string {
	if job.Pair.New.Revision == "" {
		return fmt.Sprintf("%s failed: %s", job.Spec.Name, reason)
	}
	return fmt.Sprintf("%s %s to %s failed: %s", job.Spec.Name, job.Pair.Old.Revision, job.Pair.New.Revision, reason)
}
