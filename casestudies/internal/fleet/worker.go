package fleet

import (
	"context"
	"fmt"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"

	"asbefore/casestudies/internal/work"
)

// request is the activity's input: a job, and the queue of the study that wants it.
type request struct {
	Job   work.Job
	Queue string
}

// Work takes comparisons until ctx ends, or until compare says that this machine cannot go on.
func Work(
	ctx context.Context, o Options, jobs int,
	compare func(context.Context, work.Job) (work.Outcome, error), say func(string),
) error {
	c, err := dial(ctx, o.Address)
	if err != nil {
		return err
	}
	defer c.Close()
	life, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	w := worker.New(c, o.Queue, worker.Options{
		MaxConcurrentActivityExecutionSize: jobs, DisableWorkflowWorker: true, OnFatalError: stop,
		BackgroundActivityContext: life, WorkerStopTimeout: 15 * time.Second,
	})
	w.RegisterActivityWithOptions(func(ctx context.Context, in request) (packedOutcome, error) {
		defer heartbeat(ctx)()
		outcome, err := compare(ctx, in.Job)
		if err != nil {
			if ctx.Err() == nil {
				stop(err) // a worker with a full disk would use up the attempts of every pair
			}
			return packedOutcome{}, err
		}
		pair := in.Job.Pair
		say(fmt.Sprintf("%s %s to %s: %s", in.Job.Spec.Name, pair.Old.Revision, pair.New.Revision, describe(outcome)))
		return pack(ctx, c, in.Queue, outcome)
	}, activity.RegisterOptions{Name: compareActivity})
	if err := w.Start(); err != nil {
		return fmt.Errorf("cannot start a worker: %w; check the server and its namespace", err)
	}
	say(fmt.Sprintf("taking comparisons from the queue %s at %s, %d at once", o.Queue, o.Address, jobs))
	<-life.Done()
	w.Stop()
	if ctx.Err() != nil {
		return nil
	}
	return context.Cause(life)
}

func describe(outcome work.Outcome) string {
	if outcome.Report == nil {
		return "failed: " + outcome.Failure
	}
	return fmt.Sprintf("compared in %.1f s", outcome.Seconds)
}

// heartbeat tells the server that the activity is alive, until the function that it returns is called.
func heartbeat(ctx context.Context) (stop func()) {
	ticker := time.NewTicker(activity.GetInfo(ctx).HeartbeatTimeout / 8)
	done := make(chan struct{})
	go func() {
		for {
			select {
			case <-ticker.C:
				activity.RecordHeartbeat(ctx)
			case <-done:
				return
			}
		}
	}()
	return func() { ticker.Stop(); close(done) }
}
