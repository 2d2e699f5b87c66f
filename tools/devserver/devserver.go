// Package devserver starts Temporal's development server for a test or a benchmark.
//
// The server is the `temporal` on PATH. It listens on a free port of the loopback address, and keeps nothing.
package devserver

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os/exec"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"
)

// Start returns a server that is ready. The caller stops it.
func Start(ctx context.Context) (*testsuite.DevServer, error) {
	program, err := exec.LookPath("temporal")
	if err != nil {
		return nil, fmt.Errorf("%w; run this through tools/scripts/with-temporal", err)
	}
	return testsuite.StartDevServer(ctx, testsuite.DevServerOptions{
		ExistingPath: program, Stdout: io.Discard, Stderr: io.Discard,
		ClientOptions: &client.Options{Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))},
	})
}
