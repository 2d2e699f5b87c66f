// Package sandbox starts a program that may not be trusted.
//
// The program gets no network and only the environment that it is given. It
// reads the system's libraries and the folders that its policy lists, and
// writes only where the policy says. Limits on time and memory are the
// caller's business.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"asbefore/internal/proc"
)

// Kind names a way to confine a program.
type Kind string

// The kinds, strongest first.
const (
	Bubblewrap Kind = "bubblewrap"
	Landlock   Kind = "landlock"
	None       Kind = "none"
)

// Mount is a file or a folder that the program may use. Its path may lead through symbolic links.
type Mount struct {
	Path     string
	At       string // where it appears, under a kind that can move it; "" leaves it in place
	Writable bool
}

// Policy is all that a program is given.
type Policy struct {
	Mounts []Mount
	// Hidden is left out of the mounts that stay in place, and of the system's folders. A mount inside it still counts.
	Hidden []string
	Env    []string
}

// system is what any dynamically linked program reads.
// It leaves out the rest of /etc and /usr, where people keep their settings and projects.
var system = []string{
	"/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib32", "/usr/lib64", "/usr/libexec", "/usr/share",
	"/usr/local/lib", "/usr/local/lib64", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store",
	"/etc/alternatives", "/etc/ld.so.cache", "/etc/localtime", "/etc/mime.types", "/etc/ssl/certs",
}

// Detect returns the strongest kind that works here, and why each stronger one does not.
func Detect(ctx context.Context) (kind Kind, problems []string) {
	for _, kind := range []Kind{Bubblewrap, Landlock} {
		err := kind.Probe(ctx)
		if err == nil {
			return kind, problems
		}
		problems = append(problems, fmt.Sprintf("%s: %v", kind, err))
	}
	return None, problems
}

// Detected is Detect, which it runs only once.
var Detected = sync.OnceValues(func() (Kind, []string) { return Detect(context.Background()) })

// Strongest returns the kind that is Detected.
func Strongest() Kind {
	kind, _ := Detected()
	return kind
}

// Probe runs a program under the kind, since a sandbox that is installed may still be forbidden to start.
func (k Kind) Probe(ctx context.Context) error {
	said, err := k.Command(ctx, Policy{}, "/bin/sh", "-c", ":").CombinedOutput()
	if line, _, _ := strings.Cut(string(said), "\n"); err != nil && line != "" {
		return errors.New(line)
	}
	return err
}

// Path returns the path by which a program finds the mount.
func (k Kind) Path(m Mount) string {
	if k == Bubblewrap && m.At != "" {
		return m.At
	}
	return m.Path
}

// Gaps says what the kind fails to prevent on this machine, or "".
func (k Kind) Gaps() string {
	switch k {
	case Bubblewrap:
		return ""
	case Landlock:
		return landlockGaps()
	}
	return "no sandbox works here, so the project's code ran with your rights to files and the network"
}

// Command prepares a program, named by its absolute path. When ctx ends, so does all that the program started.
func (k Kind) Command(ctx context.Context, policy Policy, argv ...string) *proc.Cmd {
	var cmd *proc.Cmd
	switch k {
	case Bubblewrap:
		cmd = bubblewrapCommand(ctx, append(bubblewrapArgs(policy), argv...))
	case Landlock:
		cmd = detached(landlockCommand(ctx, policy, argv))
	default:
		cmd = detached(proc.Command(ctx, argv[0], argv[1:]...))
	}
	cmd.Env = append([]string{"PATH=/usr/bin:/bin"}, policy.Env...)
	cmd.Dir = "/"
	return cmd
}

func detached(cmd *proc.Cmd) *proc.Cmd {
	cmd.Detach()
	return cmd
}
