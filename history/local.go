package history

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Local reads the project around some selectors PATH[::QUALNAME] as it is on disk, and returns them with paths from its
// root. The project is the working tree that holds them all, or else what they name and what that can import.
func Local(ctx context.Context, selectors []string) (*Folder, []string, error) {
	var places []string
	for _, selector := range selectors {
		name, _, _ := strings.Cut(selector, "::")
		place, err := filepath.Abs(name)
		if err == nil {
			place, err = filepath.EvalSymlinks(place)
		}
		if err != nil || name == "" {
			return nil, nil, fmt.Errorf("cannot read %q: %w; name a Python file or a folder", name, cause(err))
		}
		places = append(places, place)
	}
	found := workTreeWith(ctx, places)
	if found == nil {
		var err error
		if found, err = withNeighbours(ctx, places); err != nil {
			return nil, nil, err
		}
	}
	fromRoot := make([]string, len(selectors))
	for i, selector := range selectors {
		name, _, _ := strings.Cut(selector, "::")
		fromRoot[i] = found.inside(places[i]) + selector[len(name):]
	}
	return found, fromRoot, nil
}

// cause returns the error within an *fs.PathError, which would repeat the path.
func cause(err error) error {
	if inner := errors.Unwrap(err); inner != nil {
		return inner
	}
	return fs.ErrNotExist
}

func (f *Folder) inside(place string) string {
	name, _ := filepath.Rel(f.Root, place) // both are absolute
	return filepath.ToSlash(name)
}

func workTreeWith(ctx context.Context, places []string) *Folder {
	repo, err := openRepository(ctx, folderOf(places[0]))
	if err != nil {
		return nil
	}
	repo.close()
	if repo.workTree == "" {
		return nil
	}
	found, err := readFolder(ctx, repo.workTree, choice{})
	if err != nil {
		return nil
	}
	found.IsWorkTree = true
	isMissing := func(place string) bool {
		_, err := fs.Stat(found.FS, found.inside(place))
		return err != nil
	}
	if slices.ContainsFunc(places, isMissing) {
		found.Close()
		return nil
	}
	return found
}

func folderOf(place string) string {
	if info, err := os.Stat(place); err == nil && info.IsDir() {
		return place
	}
	return filepath.Dir(place)
}

func within(folder, place string) bool {
	name, err := filepath.Rel(folder, place)
	return err == nil && filepath.IsLocal(name)
}

func isPackage(folder string) bool { return exists(filepath.Join(folder, "__init__.py")) }

// maxNeighbourBytes is the size up to which a file counts as data of the script beside it.
const maxNeighbourBytes = 1 << 20

// withNeighbours lists the places, the projects that they belong to, and the modules and packages beside them.
// It leaves out the rest of their folders, which may be as large as a home folder is.
func withNeighbours(ctx context.Context, places []string) (*Folder, error) {
	whole := slices.Clone(places) // what is listed in full
	var homes []string            // the folders from which the places are imported
	for _, place := range places {
		home := folderOf(place)
		for isPackage(home) && home != filepath.Dir(home) {
			home = filepath.Dir(home)
		}
		for _, top := range []string{home, filepath.Dir(home)} {
			if exists(filepath.Join(top, "pyproject.toml")) || exists(filepath.Join(top, "setup.py")) {
				home, whole = top, append(whole, top)
				break
			}
		}
		homes = append(homes, home)
	}
	root := homes[0]
	for _, home := range homes {
		for !within(root, home) {
			root = filepath.Dir(root)
		}
	}
	return readFolder(ctx, root, choice{named: places, skip: func(name string, isFolder bool) bool {
		full := filepath.Join(root, name)
		beside := slices.Contains(homes, filepath.Dir(full))
		switch {
		case slices.ContainsFunc(whole, func(folder string) bool { return within(folder, full) }):
			return false
		case isFolder && beside && isPackage(full):
			whole = append(whole, full)
			return false
		case isFolder:
			return !slices.ContainsFunc(homes, func(home string) bool { return within(full, home) })
		}
		info, err := os.Lstat(full)
		return !beside || err != nil || !isPython(name) && info.Size() > maxNeighbourBytes
	}})
}
