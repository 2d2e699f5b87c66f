// Package fleet spreads a study's comparisons over many machines, through Temporal.
//
// Only the process that runs the study has the database. It hosts the workflows, on a queue of its
// own; workers host one activity, which compares a pair. The study's workflow starts a fixed number
// of lanes, each with one comparison in flight, so the number of pending activities is bounded. A lane
// continues as new while its history is small, and an outcome too large for a payload travels in parts.
//
// Delivery is at least once, and the database ignores a repeat. If the study's process dies, finished
// outcomes wait in the lanes' histories for the next run on the same database.
package fleet

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"
)

// Options say how to reach a server, and how to use it.
type Options struct {
	Address string
	// Queue is where a study and its workers meet.
	Queue string
	// InFlight is how many comparisons may be handed out at once.
	InFlight int
	// Heartbeat is how long a worker may be silent before its comparisons go to another.
	Heartbeat time.Duration
}

// A change to what these take or do needs new names, since a workflow may outlast a release.
const (
	studyWorkflow   = "asbefore-study-1"
	laneWorkflow    = "asbefore-lane-1"
	partWorkflow    = "asbefore-part-1"
	compareActivity = "asbefore-compare-1"
)

// dial takes the namespace, TLS and an API key from where Temporal's own command line takes them.
func dial(ctx context.Context, address string) (client.Client, error) {
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return nil, fmt.Errorf("cannot read Temporal's settings: %w; check the TEMPORAL_ variables", err)
	}
	options.HostPort = address
	options.Logger = log.NewStructuredLogger(slog.New(slog.DiscardHandler))
	c, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("cannot reach Temporal at %s: %w; check the address, "+
			"or start a server with `temporal server start-dev`", address, err)
	}
	return c, nil
}
