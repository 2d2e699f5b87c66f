package history

import (
	"context"
	"path/filepath"
)

// Checkout tells which files in and around a folder git ignores. It lists no folder, so its size does not matter.
type Checkout struct {
	// Root is the working tree that holds the folder, or else the folder itself.
	Root  string
	IsGit bool

	rules   *ignoreRules
	tracked map[string]bool // files, and the folders that hold them
}

// CheckoutOf takes an absolute folder without links.
func CheckoutOf(ctx context.Context, folder string) *Checkout {
	c := &Checkout{Root: folder, tracked: map[string]bool{}}
	for at := folder; !c.IsGit && at != filepath.Dir(at); at = filepath.Dir(at) {
		if exists(filepath.Join(at, ".git")) {
			c.Root, c.IsGit = at, true
		}
	}
	repo, err := openRepository(ctx, c.Root)
	if err != nil { // the rules hold even where there is no history that can be read
		c.rules = newIgnoreRules(c.Root, readConfig("", ""), filepath.Join(c.Root, ".git", "info", "exclude"))
		return c
	}
	defer repo.close()
	c.rules = repo.ignoreRules()
	if staged, _, err := repo.index(); err == nil {
		for _, file := range staged.Entries {
			for name := file.Name; name != "." && !c.tracked[name]; name = filepath.Dir(name) {
				c.tracked[name] = true
			}
		}
	}
	return c
}

// Ignores reports whether git would ignore an absolute path. All that is outside Root counts as ignored.
func (c *Checkout) Ignores(path string, isFolder bool) bool {
	name, _ := filepath.Rel(c.Root, path) // both are absolute
	return !within(c.Root, path) || !c.tracked[name] && c.rules.ignore(path, isFolder)
}
