package work

import (
	"context"
	"fmt"
	"os"
	"syscall"
)

// minFreeSpace is the room below which a disk counts as full.
const minFreeSpace = 64 << 20

// machineError returns why a step may have gone wrong through no fault of its repository or pair: the run was
// interrupted, or a disk is full. Such a step's outcome must not be stored.
func (m *Machine) machineError(ctx context.Context) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return m.checkDisks(minFreeSpace)
}

func (m *Machine) checkDisks(minFree uint64) error {
	for _, folder := range []string{os.TempDir(), m.Cache} {
		var disk syscall.Statfs_t
		if syscall.Statfs(folder, &disk) == nil && disk.Bavail*uint64(disk.Bsize) < minFree {
			return fmt.Errorf("the disk that holds %s is full; "+
				"the finished results are safe, so make room and run the study again", folder)
		}
	}
	return nil
}
