package sandbox

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/landlock-lsm/go-landlock/landlock"
	kernel "github.com/landlock-lsm/go-landlock/landlock/syscall"

	"asbefore/internal/proc"
)

// launcher is the name under which this executable restricts itself and then becomes the program.
// Landlock restricts the process that calls it, for good, so a child process must make the call.
const launcher = "asbefore-landlock"

// firstWithTCP is the oldest Landlock ABI that can refuse a connection. An older one is no sandbox.
const firstWithTCP = 4

func init() {
	if end := slices.Index(os.Args, "--"); end > 0 && os.Args[0] == launcher {
		fmt.Fprintln(os.Stderr, launch(os.Args[1:end], os.Args[end+1:]))
		os.Exit(1)
	}
}

// The launcher's arguments are paths, each after one of these letters.
const (
	mayWrite = "w"
	mayRead  = "r"
	mayList  = "l"
)

func landlockCommand(ctx context.Context, policy Policy, argv []string) *proc.Cmd {
	var grants []string
	places := layOut(policy)
	for _, p := range places {
		switch p.use {
		case writable:
			grants = append(grants, mayWrite+p.path)
		case readable:
			grants = append(grants, readGrants(p.path, places)...)
		}
	}
	for _, m := range policy.Mounts {
		if m.At != "" && m.Writable {
			grants = append(grants, mayWrite+m.Path)
		} else if m.At != "" {
			grants = append(grants, mayRead+m.Path)
		}
	}
	cmd := proc.Command(ctx, "/proc/self/exe", slices.Concat(grants, []string{"--"}, argv)...)
	cmd.Args[0] = launcher
	return cmd
}

// readGrants lets a program read all of a folder but what is hidden in it. Landlock has no rule that denies, so each
// of the other entries gets a grant of its own.
func readGrants(path string, places []place) []string {
	first := slices.IndexFunc(places, func(p place) bool { return p.use == hidden && Within(path, p.path) })
	switch {
	case first < 0:
		return []string{mayRead + path}
	case places[first].path == path:
		return nil
	}
	grants := []string{mayList + path}
	entries, _ := os.ReadDir(path) // what cannot be listed is not granted
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink == 0 { // a right to a link would be one to its target
			grants = append(grants, readGrants(filepath.Join(path, entry.Name()), places)...)
		}
	}
	return grants
}

// launch returns only if it fails.
func launch(grants, argv []string) error {
	if abi, _ := kernel.LandlockGetABIVersion(); abi < firstWithTCP {
		return fmt.Errorf("the kernel offers ABI %d, and blocking the network needs %d (Linux 6.7)",
			max(abi, 0), firstWithTCP)
	}
	rules := []landlock.Rule{landlock.RWFiles("/dev/null"), landlock.ROFiles("/dev/urandom")}
	for _, grant := range grants {
		right, path := grant[:1], grant[1:]
		switch info, err := os.Stat(path); {
		case err != nil: // there is nothing to grant
		case right == mayWrite:
			rules = append(rules, landlock.RWDirs(path).WithRefer())
		case right == mayList:
			rules = append(rules, landlock.PathAccess(kernel.AccessFSReadDir, path))
		case info.IsDir():
			rules = append(rules, landlock.RODirs(path))
		default:
			rules = append(rules, landlock.ROFiles(path))
		}
	}
	if err := landlock.V10.BestEffort().Restrict(rules...); err != nil {
		return err
	}
	return fmt.Errorf("cannot run %s: %w", argv[0], syscall.Exec(argv[0], argv, os.Environ()))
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
	return "Landlock does not prevent " + strings.Join(open, ", ") + "; to close that, " + Remedy()
}
