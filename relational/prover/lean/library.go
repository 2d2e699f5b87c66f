package lean

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"asbefore/internal/cache"
)

// launcher is a file that only imports the compiled audit, so that Lean can run it without compiling it again.
const launcher = "Main.lean"

// library returns the folder of the compiled library, which is kept in the user's cache. Where that cannot be written
// or trusted, it is made within scratch.
func (l *Lean) library(ctx context.Context, scratch string) (string, error) {
	l.building.Lock()
	defer l.building.Unlock()
	modules := Library()
	kept, err := os.UserCacheDir()
	kept = filepath.Join(kept, "asbefore", "lean")
	if err == nil {
		err = cache.CheckPlace(kept)
	}
	name := fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append(nil, l.banner, modules)))
	if err == nil && isBuilt(filepath.Join(kept, name)) {
		return filepath.Join(kept, name), nil
	}
	draft := ""
	if err == nil && os.MkdirAll(kept, 0o755) == nil {
		draft, _ = os.MkdirTemp(kept, "draft-")
	}
	if draft == "" {
		draft = filepath.Join(scratch, "draft")
	}
	defer os.RemoveAll(draft)
	for _, module := range modules {
		if _, err := l.compile(ctx, draft, module, nil); err != nil {
			return "", fmt.Errorf("cannot compile the library of lemmas with Lean %s: %w", l.version, err)
		}
	}
	if err := os.WriteFile(filepath.Join(draft, launcher), []byte("import "+Audit+"\n"), 0o644); err != nil {
		return "", err
	}
	folder := filepath.Join(filepath.Dir(draft), name)
	if !isBuilt(folder) { // another process may have been quicker, or a cleaner may have left part of one
		_ = os.RemoveAll(folder) // the rename reports what is left
	}
	if err := os.Rename(draft, folder); err != nil && !isBuilt(folder) {
		return "", err
	}
	return folder, nil
}

func isBuilt(folder string) bool {
	names := []string{launcher}
	for _, module := range Library() {
		names = append(names, module.Name+".olean")
	}
	for _, name := range names {
		if info, err := os.Stat(filepath.Join(folder, name)); err != nil || info.Size() == 0 {
			return false
		}
	}
	return true
}
