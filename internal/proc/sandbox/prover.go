package sandbox

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"asbefore/internal/proc"
)

// Strongest is the kind that Detect finds, which is asked once.
var Strongest = sync.OnceValue(func() Kind {
	kind, _ := Detect(context.Background())
	return kind
})

// runtimes is what Mono and .NET read, beside the system's libraries.
var runtimes = []string{"/usr", "/etc/mono", "/etc/dotnet", "/proc"}

// Prover prepares a prover, named by its absolute path. When ctx ends, so does all that it started.
// It runs in folder, if there is one, which also takes its temporary files. If it is confined, that is all that it
// can write, and beside the system it reads only this executable, its own installation and those of the helpers,
// which are executables that it also finds on its PATH.
func Prover(ctx context.Context, confined bool, folder string, helpers []string, argv ...string) *proc.Cmd {
	kind, policy := None, Policy{Env: os.Environ()}
	if confined {
		kind, policy = Strongest(), Policy{Env: []string{"HOME=" + folder}}
		for _, path := range runtimes {
			if kind == Landlock || path != "/proc" { // bubblewrap makes its own
				policy.Mounts = append(policy.Mounts, Mount{Path: path})
			}
		}
		if self, err := os.Executable(); err == nil {
			policy.Mounts = append(policy.Mounts, Mount{Path: self})
		}
		var needed installations
		var searched []string
		needed.add(argv[0])
		for _, helper := range helpers {
			if needed.add(helper); filepath.IsAbs(helper) {
				searched = append(searched, filepath.Dir(helper))
			}
		}
		for _, path := range needed.paths {
			policy.Mounts = append(policy.Mounts, Mount{Path: path})
		}
		policy.Env = append(policy.Env, "PATH="+strings.Join(append(searched, "/usr/bin", "/bin"), ":"))
	}
	if folder != "" {
		policy.Mounts, policy.Env = append(policy.Mounts, Mount{Path: folder, Writable: true}), append(policy.Env, "TMPDIR="+folder)
	}
	cmd := kind.Command(ctx, policy, argv...)
	cmd.Dir = folder
	return cmd
}
