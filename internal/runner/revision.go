package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"asbefore/internal/project"
)

// media are the extensions of files that are often large and that importing does not read.
var media = []string{".gif", ".ico", ".ipynb", ".jpeg", ".jpg", ".mov", ".mp4", ".pdf", ".png", ".psd", ".svg", ".webp"}

// epoch is the time of every copied file, so that it cannot tell the revisions apart.
var epoch = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

// Revision is a snapshot that processes can import. It is copied to disk when the first one starts.
type Revision struct {
	runner  *Runner
	project *project.Project
	before  *Revision // the old revision, if this is the new one
	folder  string    // holds the copy in "project", and compiled modules in "cache"

	provided     func() map[string][]string
	declarations func() declarations
	lacking      sync.Map // remembers lacks

	once   sync.Once
	copied chan struct{}
	err    error
}

// Revision registers a snapshot under a name that no other has. Before is the revision that it changes, or nil.
func (r *Runner) Revision(name string, p *project.Project, before *Revision) *Revision {
	v := &Revision{runner: r, project: p, before: before, folder: filepath.Join(r.folder, name), copied: make(chan struct{})}
	v.provided = sync.OnceValue(v.findProvided)
	v.declarations = sync.OnceValue(func() declarations { return readDeclarations(p) })
	return v
}

// Folder returns the copy on disk. A caller that gives up waiting leaves the copying to go on for the next.
func (v *Revision) Folder(ctx context.Context) (string, error) {
	v.once.Do(func() {
		v.runner.busy.Go(func() {
			defer close(v.copied)
			if err := v.copy(); err != nil {
				v.err = fmt.Errorf("cannot copy the revision to %s: %w", v.folder, err)
			}
		})
	})
	select {
	case <-v.copied:
		return filepath.Join(v.folder, "project"), v.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (v *Revision) copy() error {
	if err := os.MkdirAll(filepath.Join(v.folder, "cache"), 0o700); err != nil {
		return err
	}
	return fs.WalkDir(v.project.FS, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if err := v.runner.ctx.Err(); err != nil {
			return err
		}
		local, err := filepath.Localize(name)
		if err != nil {
			return err
		}
		to := filepath.Join(v.folder, "project", local)
		switch {
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "__pycache__"):
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(to, 0o700)
		case slices.Contains(media, strings.ToLower(path.Ext(name))):
			return nil
		}
		data, err := fs.ReadFile(v.project.FS, name)
		if err != nil {
			return nil // a partial clone lacks it, or it is a link to nowhere: code that needs it fails for itself
		}
		return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, epoch, epoch))
	})
}
