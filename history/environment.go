package history

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/go-git/go-git/v5/plumbing/format/index"
)

// VirtualEnvironment returns the nearest .venv or venv in or above a folder of a working tree, or "".
//
// Its interpreter runs outside the sandbox, so it must be the user's own work and not a commit's: it belongs to the
// user, it stands in the root or in a folder that git tracks, and git tracks nothing of it.
func VirtualEnvironment(ctx context.Context, location string) string {
	if remote.MatchString(location) {
		return ""
	}
	repo, err := openRepository(ctx, location)
	if err != nil {
		return ""
	}
	defer repo.close()
	for folder := repo.start; repo.workTree != "" && within(repo.workTree, folder); folder = filepath.Dir(folder) {
		for _, name := range []string{".venv", "venv"} {
			place := filepath.Join(folder, name)
			if exists(filepath.Join(place, "pyvenv.cfg")) && isUsers(place) && repo.onlyHosts(place) {
				return place
			}
		}
		if folder == repo.workTree {
			break
		}
	}
	return ""
}

func isUsers(place string) bool {
	info, err := os.Lstat(place)
	return err == nil && int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid()
}

// onlyHosts reports whether the project has the folder around a place, and nothing at the place or where it leads.
func (r *repository) onlyHosts(place string) bool {
	staged, _, err := r.index()
	if err != nil {
		return false
	}
	tracks := func(place string) bool {
		name := strings.ToLower(r.prefixOf(place)) // a file system may ignore case
		return slices.ContainsFunc(staged.Entries, func(e *index.Entry) bool {
			return strings.HasPrefix(strings.ToLower(e.Name)+"/", name)
		})
	}
	target, err := filepath.EvalSymlinks(place)
	around := filepath.Dir(place)
	return err == nil && !tracks(place) && !tracks(target) && (around == r.workTree || tracks(around))
}
