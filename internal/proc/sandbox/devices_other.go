//go:build !linux

package sandbox

import (
	"context"

	"asbefore/internal/proc"
)

// bubblewrapCommand prepares what will fail its probe, since only Linux has bubblewrap.
func bubblewrapCommand(ctx context.Context, args []string) *proc.Cmd {
	return detached(proc.Command(ctx, "bwrap", args...))
}
