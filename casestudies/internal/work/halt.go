package work

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"

	"asbefore/internal/result"
)

// leastRoom is the free space below which a disk counts as full, once a program has said that it is.
const leastRoom = 64 << 20

func blamesDisk(text string) bool {
	return strings.Contains(strings.ToLower(text), syscall.ENOSPC.Error())
}

// halt returns the reason, if there is one, for which some complaints are about this machine and not about a job.
func (m *Machine) halt(ctx context.Context, complaints ...string) error {
	if ctx.Err() != nil || !slices.ContainsFunc(complaints, blamesDisk) {
		return ctx.Err()
	}
	for _, folder := range []string{os.TempDir(), m.Cache} {
		var disk syscall.Statfs_t
		if syscall.Statfs(folder, &disk) == nil && disk.Bavail*uint64(disk.Bsize) < leastRoom {
			return fmt.Errorf("the disk that holds %s is full; the finished results are safe, so make room and run the study again", folder)
		}
	}
	return nil
}

// complaints gathers where a comparison may say that a full disk kept it from an answer.
func complaints(report *result.Report) []string {
	all := slices.Clone(report.Notes)
	for _, r := range report.Results {
		all = append(append(all, r.Reason), r.Notes...)
	}
	return all
}
