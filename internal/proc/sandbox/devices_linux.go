package sandbox

import (
	"context"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"

	"asbefore/internal/proc"
	"asbefore/internal/proc/sandbox/devices"
)

// bubblewrapCommand prepares bubblewrap in a session of its own and, under root, in a mount namespace of its own.
func bubblewrapCommand(ctx context.Context, args []string) *proc.Cmd {
	bwrap, err := exec.LookPath("bwrap")
	if err != nil || os.Geteuid() != 0 {
		return detached(proc.Command(ctx, "bwrap", args...))
	}
	cmd := detached(proc.Command(ctx, "/proc/self/exe", append([]string{bwrap}, args...)...))
	cmd.Args[0], cmd.SysProcAttr.Cloneflags = devices.Launcher, syscall.CLONE_NEWNS
	if !mayMount() { // as in a container
		root := []syscall.SysProcIDMap{{Size: 1}}
		cmd.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings, cmd.SysProcAttr.GidMappings = root,
			[]syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	return cmd
}

func mayMount() bool {
	var held [2]unix.CapUserData
	err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &held[0])
	return err == nil && held[0].Effective&(1<<unix.CAP_SYS_ADMIN) != 0
}
