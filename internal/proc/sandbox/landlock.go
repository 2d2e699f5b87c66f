package sandbox

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/landlock-lsm/go-landlock/landlock"
	kernel "github.com/landlock-lsm/go-landlock/landlock/syscall"
)

// launcher is the name under which this executable restricts itself and then becomes the program.
// Landlock binds the process that asks for it, so the asking is left to a copy.
const launcher = "asbefore-landlock"

// firstWithTCP is the oldest Landlock ABI that can refuse a connection. An older one is no sandbox.
const firstWithTCP = 4

func init() {
	if len(os.Args) > 2 && os.Args[0] == launcher {
		fmt.Fprintln(os.Stderr, launch(os.Args[1], os.Args[2:]))
		os.Exit(1)
	}
}

func landlockCommand(ctx context.Context, policy Policy, argv []string) *exec.Cmd {
	mounts, _ := json.Marshal(policy.Mounts) // strings and booleans always encode
	cmd := exec.CommandContext(ctx, "/proc/self/exe", append([]string{string(mounts)}, argv...)...)
	cmd.Args[0] = launcher
	return cmd
}

// launch returns only if it fails.
func launch(encodedMounts string, argv []string) error {
	if abi, _ := kernel.LandlockGetABIVersion(); abi < firstWithTCP {
		return fmt.Errorf("the kernel offers ABI %d, and blocking the network needs %d (Linux 6.7)", max(abi, 0), firstWithTCP)
	}
	var mounts []Mount
	if err := json.Unmarshal([]byte(encodedMounts), &mounts); err != nil {
		return err
	}
	for _, path := range system {
		mounts = append(mounts, Mount{Path: path})
	}
	rules := []landlock.Rule{landlock.RWFiles("/dev/null"), landlock.ROFiles("/dev/urandom")}
	for _, m := range mounts {
		switch info, err := os.Stat(m.Path); {
		case err != nil:
		case m.Writable:
			rules = append(rules, landlock.RWDirs(m.Path).WithRefer())
		case info.IsDir():
			rules = append(rules, landlock.RODirs(m.Path))
		default:
			rules = append(rules, landlock.ROFiles(m.Path))
		}
	}
	if err := landlock.V10.BestEffort().Restrict(rules...); err != nil {
		return err
	}
	return syscall.Exec(argv[0], argv, os.Environ())
}

func landlockGaps() string {
	abi, _ := kernel.LandlockGetABIVersion()
	open := []string{"reading and changing the metadata of other files"}
	for _, gap := range []struct {
		closedIn int
		what     string
	}{{6, "signals"}, {9, "Unix sockets"}, {10, "UDP"}} {
		if abi < gap.closedIn {
			open = append(open, gap.what)
		}
	}
	return "Landlock does not prevent " + strings.Join(open, ", ") + "; install bubblewrap to close that"
}
