package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"

	"asbefore/internal/proc"
)

// Bubblewrap shows the machine's own /dev/null and the like, on mounts that can be written. Their owner needs no
// capability to change their mode, so under root a sandboxed chmod would reach the whole machine. Bubblewrap cannot
// make such a mount read-only and leave the device usable, but it keeps the flag of a mount that it binds.

// devicesLauncher is the name under which this executable makes those mounts read-only, and then becomes bubblewrap.
const devicesLauncher = "asbefore-devices"

var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"}

func init() {
	if len(os.Args) > 1 && os.Args[0] == devicesLauncher {
		fmt.Fprintln(os.Stderr, protectDevices(os.Args[1:]))
		os.Exit(1)
	}
}

// bubblewrapCommand prepares bubblewrap in a session of its own and, under root, in a mount namespace of its own.
func bubblewrapCommand(ctx context.Context, args []string) *proc.Cmd {
	bwrap, err := exec.LookPath("bwrap")
	if err != nil || os.Geteuid() != 0 {
		return detached(proc.Command(ctx, "bwrap", args...))
	}
	cmd := detached(proc.Command(ctx, "/proc/self/exe", append([]string{bwrap}, args...)...))
	cmd.Args[0], cmd.SysProcAttr.Cloneflags = devicesLauncher, syscall.CLONE_NEWNS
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

// protectDevices returns only if it fails.
func protectDevices(argv []string) error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return fmt.Errorf("cannot keep mounts from the rest of the machine: %w", err)
	}
	for _, device := range devices {
		if err := makeReadOnly(device); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("cannot protect %s: %w", device, err)
		}
	}
	return fmt.Errorf("cannot run %s: %w", argv[0], syscall.Exec(argv[0], argv, os.Environ()))
}

func makeReadOnly(path string) error {
	var mounted unix.Statfs_t
	if err := errors.Join(unix.Statfs(path, &mounted), unix.Mount(path, path, "", unix.MS_BIND, "")); err != nil {
		return err
	}
	locked := uintptr(mounted.Flags) & (unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC) // a remount may not drop them
	return unix.Mount("", path, "", unix.MS_REMOUNT|unix.MS_BIND|unix.MS_RDONLY|locked, "")
}
