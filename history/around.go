package history

import (
	"context"
	"io/fs"
)

// Folder is a project as it is on disk.
type Folder struct {
	Root string // absolute, without links
	FS   fs.FS
	// IsWorkTree says that it is a whole working tree, less what git ignores.
	IsWorkTree bool

	close func()
}

// Close releases the repository.
func (f *Folder) Close() { f.close() }

// Around reads the working tree that holds a folder. Where there is none, it reads the folder named otherwise,
// which must be absolute and without links.
func Around(ctx context.Context, folder, otherwise string) (*Folder, error) {
	repo, err := openRepository(ctx, folder)
	if err == nil && repo.workTree != "" {
		return repo.folder()
	}
	if err == nil {
		repo.close()
	}
	files, err := listFolder(otherwise, skipNothing)
	if err != nil {
		return nil, err
	}
	return &Folder{Root: otherwise, FS: files.snapshot(), close: func() {}}, nil
}

// folder reads the working tree. The Folder closes the repository, and so does a failure.
func (r *repository) folder() (*Folder, error) {
	tree, err := r.workingTree()
	if err != nil {
		r.close()
		return nil, err
	}
	return &Folder{Root: r.workTree, FS: tree.files.snapshot(), IsWorkTree: true, close: r.close}, nil
}
