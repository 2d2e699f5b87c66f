package sandbox

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"asbefore/internal/proc"
)

// runtimes is what Mono and .NET read, beside the system's libraries.
var runtimes = []string{"/usr", "/etc/mono", "/etc/dotnet", "/proc"}

// Prover prepares a prover, named by its absolute path. It runs in folder, if there is one, which also takes its
// temporary files. Helpers are the executables that it starts.
//
// If it is confined, it can write only to that folder. It reads only the system, this executable, and its own and
// the helpers' installations. The helpers are on its PATH.
func Prover(ctx context.Context, confined bool, folder string, helpers []string, argv ...string) *proc.Cmd {
	kind, policy := None, Policy{Env: os.Environ()}
	if confined {
		kind = Strongest()
		policy.Mounts = proverMounts(kind, append([]string{argv[0]}, helpers...))
		policy.Env = []string{"HOME=" + folder, "PATH=" + searchPath(helpers)}
	}
	if folder != "" {
		policy.Mounts = append(policy.Mounts, Mount{Path: folder, Writable: true})
		policy.Env = append(policy.Env, "TMPDIR="+folder)
	}
	cmd := kind.Command(ctx, policy, argv...)
	cmd.Dir = folder
	return cmd
}

func proverMounts(kind Kind, programs []string) (mounts []Mount) {
	for _, path := range runtimes {
		if kind == Landlock || path != "/proc" { // bubblewrap makes its own
			mounts = append(mounts, Mount{Path: path})
		}
	}
	if self, err := os.Executable(); err == nil {
		mounts = append(mounts, Mount{Path: self})
	}
	var needed installations
	for _, program := range programs {
		needed.add(program)
	}
	for _, path := range needed.paths {
		mounts = append(mounts, Mount{Path: path})
	}
	return mounts
}

// searchPath returns a PATH on which the programs are found.
func searchPath(programs []string) string {
	var folders []string
	for _, program := range programs {
		if filepath.IsAbs(program) {
			folders = append(folders, filepath.Dir(program))
		}
	}
	return strings.Join(append(folders, "/usr/bin", "/bin"), ":")
}
