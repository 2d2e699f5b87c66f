package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"asbefore/casestudies/internal/store"
	"asbefore/casestudies/internal/work"
)

const (
	// MostInFlight is half of the 2,000 children that a workflow may have pending.
	MostInFlight = 1000
	// attempts is how many workers may be lost to one pair before it becomes a failure.
	attempts = 5
	// A lane continues as new past either of these. Temporal suggests that at 4,096 events or 4 MiB.
	maxEvents, maxBytes = 500, 1 << 20
)

// Database is the study's store.
type Database interface {
	ID(context.Context) (string, error)
	Next(context.Context, *store.Cursor) (*work.Job, error)
	Save(context.Context, work.Job, work.Outcome) error
}

// Run has workers do the database's jobs. It resumes the workflow that an earlier run left, if there is one.
func Run(ctx context.Context, o Options, db Database, say func(string)) error {
	id, err := db.ID(ctx)
	if err != nil {
		return err
	}
	c, err := dial(ctx, o.Address)
	if err != nil {
		return err
	}
	defer c.Close()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	home := "asbefore-study-" + work.Digest(id, o.Queue)
	h := &host{client: c, db: db, stop: stop}
	w := worker.New(c, home, worker.Options{
		LocalActivityWorkerOnly:  true,
		OnFatalError:             stop,
		DeadlockDetectionTimeout: time.Minute,
	})
	w.RegisterWorkflowWithOptions(study, workflow.RegisterOptions{Name: studyWorkflow})
	w.RegisterWorkflowWithOptions(h.lane, workflow.RegisterOptions{Name: laneWorkflow})
	w.RegisterWorkflowWithOptions(part, workflow.RegisterOptions{Name: partWorkflow})
	if err := w.Start(); err != nil {
		return fmt.Errorf("cannot host the workflow: %w; check the server and its namespace", err)
	}
	defer w.Stop()
	start := client.StartWorkflowOptions{
		ID:                       home,
		TaskQueue:                home,
		WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
	}
	running, err := c.ExecuteWorkflow(ctx, start, studyWorkflow, o)
	if err == nil {
		warnIfNoWorker(ctx, c, o, say)
		err = running.Get(ctx, nil)
	}
	if err != nil {
		err = fmt.Errorf("the workflow %s stopped: %w; run the study again to go on", home, err)
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

func warnIfNoWorker(ctx context.Context, c client.Client, o Options, say func(string)) {
	queue, err := c.DescribeTaskQueue(ctx, o.Queue, enums.TASK_QUEUE_TYPE_ACTIVITY)
	if err == nil && len(queue.Pollers) == 0 {
		command := fmt.Sprintf("asbefore study worker --temporal %s --queue %s", o.Address, o.Queue)
		say("no worker has joined yet; start some with `" + command + "`")
	}
}

func study(ctx workflow.Context, o Options) error {
	var lanes []workflow.ChildWorkflowFuture
	for i := range o.InFlight {
		id := fmt.Sprintf("%s/lane-%d", workflow.GetInfo(ctx).WorkflowExecution.ID, i)
		child := workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{WorkflowID: id})
		start := laneState{At: store.Cursor{Lane: i, Lanes: o.InFlight}}
		lanes = append(lanes, workflow.ExecuteChildWorkflow(child, laneWorkflow, o, start))
	}
	for _, lane := range lanes {
		if err := lane.Get(ctx, nil); err != nil {
			return err
		}
	}
	return nil
}

// laneState is a lane's place in the plan, and the job that it is to do, if any.
type laneState struct {
	At  store.Cursor
	Job *work.Job
}

// host is the process that has the database.
type host struct {
	client client.Client
	db     Database
	stop   context.CancelCauseFunc
}

func (h *host) lane(ctx workflow.Context, o Options, t laneState) error {
	local := workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{
		StartToCloseTimeout: 10 * time.Minute,
		RetryPolicy:         &temporal.RetryPolicy{MaximumAttempts: attempts, InitialInterval: 15 * time.Second},
	})
	info := workflow.GetInfo(ctx)
	for info.GetCurrentHistoryLength() < maxEvents && info.GetCurrentHistorySize() < maxBytes {
		var outcome packedOutcome
		var lost string
		if t.Job != nil {
			err := compareRemotely(ctx, o, *t.Job).Get(ctx, &outcome)
			if temporal.IsCanceledError(err) {
				return err
			}
			if err != nil {
				cause := cmp.Or(errors.Unwrap(err), err)
				lost = fmt.Sprintf("no worker finished it in %d attempts: %v", attempts, cause)
			}
		}
		var next laneState
		err := workflow.ExecuteLocalActivity(local, h.exchange, t, outcome, lost).Get(ctx, &next)
		if err != nil || next.Job == nil {
			return err
		}
		t = next
	}
	return workflow.NewContinueAsNewError(ctx, laneWorkflow, o, t)
}

func compareRemotely(ctx workflow.Context, o Options, job work.Job) workflow.Future {
	remote := workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue:           o.Queue,
		HeartbeatTimeout:    o.Heartbeat,
		RetryPolicy:         &temporal.RetryPolicy{MaximumAttempts: attempts},
		StartToCloseTimeout: job.Spec.FetchLimit + job.Spec.Limit + 5*time.Minute,
	})
	return workflow.ExecuteActivity(remote, compareActivity, request{job, workflow.GetInfo(ctx).TaskQueueName})
}

// exchange saves the outcome of a lane's job, and gives the lane its next. If the database fails,
// the run ends and the outcome stays in the lane's history.
func (h *host) exchange(ctx context.Context, t laneState, p packedOutcome, lost string) (laneState, error) {
	var err error
	if t.Job != nil {
		outcome := work.Outcome{Failure: lost}
		if lost == "" {
			if outcome, err = unpack(ctx, h.client, p); err != nil {
				return t, err
			}
		}
		err = h.db.Save(ctx, *t.Job, outcome)
	}
	if err == nil {
		t.Job, err = h.next(ctx, &t.At)
	}
	if err != nil {
		h.stop(err)
	}
	return t, err
}

// next returns the lane's next job. It saves a failure for each that is too large for a payload, and skips it.
func (h *host) next(ctx context.Context, at *store.Cursor) (*work.Job, error) {
	for {
		job, err := h.db.Next(ctx, at)
		if text, _ := json.Marshal(job); err != nil || len(text) <= maxPayload {
			return job, err
		}
		failure := fmt.Sprintf(
			"its overlays and options take more than the %d KiB that can be sent through Temporal", maxPayload>>10)
		if err := h.db.Save(ctx, *job, work.Outcome{Failure: failure}); err != nil {
			return nil, err
		}
	}
}
