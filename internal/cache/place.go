package cache

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// Variable is the one in the environment that names the folder.
const Variable = "ASBEFORE_CACHE_DIR"

// DefaultFolder returns where the cache is unless a flag says otherwise, or "" for a user with no home.
func DefaultFolder() string {
	if folder := os.Getenv(Variable); folder != "" {
		return folder
	}
	base := os.Getenv("XDG_CACHE_HOME") // which os.UserCacheDir ignores on macOS
	if !filepath.IsAbs(base) {
		base, _ = os.UserCacheDir()
		if base == "" {
			return ""
		}
	}
	return filepath.Join(base, "asbefore")
}

// CheckPlace fails if a folder's contents, or a link on the way to it, could have come from someone else.
func CheckPlace(folder string, projects ...string) error {
	if info, err := os.Stat(folder); err == nil {
		stat, ok := info.Sys().(*syscall.Stat_t)
		ownedByAnother := ok && int(stat.Uid) != os.Geteuid()
		if ownedByAnother || info.Mode()&0o022 != 0 {
			return fmt.Errorf("another user can write to %s", folder)
		}
	}
	home, _ := os.UserHomeDir()
	for _, above := range ancestors(folder) {
		is := func(other string) bool { return sameFolder(above, other) }
		_, err := os.Lstat(filepath.Join(above, ".git"))
		isCheckout := err == nil && !is(home) // a home folder may be a repository of dotfiles
		if isCheckout || slices.ContainsFunc(projects, is) {
			return fmt.Errorf("%s lies within the project %s, where a change could plant a verdict", folder, above)
		}
	}
	return nil
}

// ancestors returns a folder and those above it, both as it is spelt and where each link on the way leads.
func ancestors(folder string) (all []string) {
	for {
		all = append(all, folder)
		if target, err := filepath.EvalSymlinks(folder); err == nil && target != folder {
			all = append(all, ancestors(target)...)
		}
		if folder == filepath.Dir(folder) {
			return all
		}
		folder = filepath.Dir(folder)
	}
}

func sameFolder(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}
