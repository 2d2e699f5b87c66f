package devices

import (
	"os"
	"syscall"
)

var devices = [...]string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"}

func init() {
	if len(os.Args) > 1 && os.Args[0] == Launcher {
		_, _ = os.Stderr.WriteString(launch(os.Args[1:]).Error() + "\n")
		os.Exit(1)
	}
}

// launch returns only if it fails.
func launch(argv []string) error {
	if err := syscall.Mount("", "/", "", syscall.MS_REC|syscall.MS_SLAVE, ""); err != nil {
		return os.NewSyscallError("cannot keep mounts from the rest of the machine", err)
	}
	for _, device := range devices {
		if err := makeReadOnly(device); err != nil && !os.IsNotExist(err) {
			return &os.PathError{Op: "cannot protect", Path: device, Err: err}
		}
	}
	return &os.PathError{Op: "cannot run", Path: argv[0], Err: syscall.Exec(argv[0], argv, os.Environ())}
}

func makeReadOnly(path string) error {
	var mounted syscall.Statfs_t
	if err := syscall.Statfs(path, &mounted); err != nil {
		return err
	}
	if err := syscall.Mount(path, path, "", syscall.MS_BIND, ""); err != nil {
		return err
	}
	// A remount may not drop these.
	locked := uintptr(mounted.Flags) & (syscall.MS_NOSUID | syscall.MS_NODEV | syscall.MS_NOEXEC)
	return syscall.Mount("", path, "", syscall.MS_REMOUNT|syscall.MS_BIND|syscall.MS_RDONLY|locked, "")
}
