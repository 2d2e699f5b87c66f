package runner

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"

	"asbefore/internal/analysis/project"
)

// Revision is a snapshot that processes can import. It is copied to disk when the first one starts.
type Revision struct {
	runner  *Runner
	project *project.Project
	before  *Revision // the old revision, if this is the new one
	folder  string    // holds the copy in "project", and compiled modules in "cache"

	provided     func() map[string][]string
	declarations func() declarations
	lacking      sync.Map // caches the answers of lacks

	once   sync.Once
	copied chan struct{}
	err    error
}

// Revision registers a snapshot under a name that no other has. Before is the revision that it changes, or nil.
func (r *Runner) Revision(name string, p *project.Project, before *Revision) *Revision {
	v := &Revision{runner: r, project: p, before: before}
	v.folder, v.copied = filepath.Join(r.folder, name), make(chan struct{})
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
