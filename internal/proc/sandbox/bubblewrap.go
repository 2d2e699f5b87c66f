package sandbox

import (
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"strings"
)

func bubblewrapArgs(policy Policy) []string {
	args := []string{"--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev"}
	made := []string{"/proc", "/dev", "/"} // by bubblewrap, which leaves them writable unless they are remounted
	for _, p := range layOut(policy) {
		switch p.use {
		case writable:
			args = append(args, "--bind", p.path, p.path)
		case readable:
			args = append(args, "--ro-bind-try", p.path, p.path)
		case link:
			args = append(args, "--symlink", p.target, p.path)
		case passage:
			args = append(args, "--dir", p.path)
		case hidden:
			if info, err := os.Stat(p.path); err == nil && info.IsDir() {
				args = append(args, "--tmpfs", p.path)
				made = append(made, p.path)
			} else if err == nil {
				args = append(args, "--ro-bind", os.DevNull, p.path)
			}
		}
	}
	for _, m := range policy.Mounts {
		if m.At != "" && m.Writable {
			args = append(args, "--bind", m.Path, m.At)
		} else if m.At != "" {
			args = append(args, "--ro-bind-try", m.Path, m.At)
		}
	}
	for _, path := range made {
		args = append(args, "--remount-ro", path)
	}
	return append(args, "--")
}

// Remedy says how to get bubblewrap working, on a machine where it does not.
func Remedy() string {
	if runtime.GOOS != "linux" {
		return "run asbefore in a Linux container"
	}
	_, err := exec.LookPath("bwrap")
	return remedy(err == nil, os.DirFS("/proc/sys"))
}

// remedy goes by the kernel's settings, since bubblewrap's message is much the same for every cause.
func remedy(installed bool, settings fs.FS) string {
	is := func(name, value string) bool {
		text, _ := fs.ReadFile(settings, name) // most kernels lack some
		return strings.TrimSpace(string(text)) == value
	}
	var steps []string
	if !installed {
		steps = append(steps, "install bubblewrap")
	}
	switch {
	case is("user/max_user_namespaces", "0"):
		steps = append(steps, "allow user namespaces with `sudo sysctl user.max_user_namespaces=10000`")
	case is("kernel/unprivileged_userns_clone", "0"):
		steps = append(steps, "allow user namespaces with `sudo sysctl kernel.unprivileged_userns_clone=1`")
	case is("kernel/apparmor_restrict_unprivileged_userns", "1"):
		steps = append(steps, "give bwrap an AppArmor profile that allows `userns`, or on a throwaway machine run "+
			"`sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`")
	case installed:
		steps = append(steps, "let bubblewrap make user namespaces and mounts, which a container forbids by default")
	}
	return strings.Join(steps, ", and ")
}
