package history

import (
	"context"
	"io/fs"
	"maps"
	"slices"
)

// Folder is a project as it is on disk.
type Folder struct {
	Root string // absolute, without links
	FS   fs.FS
	// IsWorkTree says that it is a whole working tree, less what git ignores.
	IsWorkTree bool

	submodules []string
	close      func()
}

// Selects reports whether naming a folder selects a file below it. It does not if a submodule lies between them.
func (f *Folder) Selects(folder, file string) bool {
	return within(folder, file) && !slices.ContainsFunc(f.submodules, func(submodule string) bool {
		return within(submodule, file) && !within(submodule, folder)
	})
}

// Close releases the repository.
func (f *Folder) Close() { f.close() }

// Around reads the working tree that holds a folder, without its submodules. Where there is none, it reads the
// fallback folder, which must be absolute and without links.
func Around(ctx context.Context, folder, fallback string) (*Folder, error) {
	repo, err := openRepository(ctx, folder)
	if err != nil {
		return readFolder(ctx, fallback, choice{})
	}
	if repo.workTree == "" {
		repo.close()
		return readFolder(ctx, fallback, choice{})
	}
	files, err := repo.listDisk(repo.workTree, repo.ignoreRules(), choice{})
	if err != nil {
		repo.close()
		return nil, err
	}
	return &Folder{Root: repo.workTree, FS: files.snapshot(), IsWorkTree: true, close: repo.close}, nil
}

// readFolder reads a folder with its submodules.
func readFolder(ctx context.Context, root string, chosen choice) (*Folder, error) {
	folder, err := openFolderOnDisk(ctx, root)
	if err != nil {
		return nil, err
	}
	files, err := folder.list(chosen)
	if err != nil {
		folder.close()
		return nil, err
	}
	for name := range files.largeSubmodules() {
		maps.DeleteFunc(files, func(other string, _ entry) bool { return within(name, other) })
	}
	submodules := slices.DeleteFunc(keysOf(files, nil), func(name string) bool { return !files[name].isSubmodule() })
	return &Folder{Root: root, FS: files.snapshot(), submodules: submodules, close: folder.close}, nil
}
