package proc

import (
	"io/fs"
	"os"
	"path/filepath"
)

// TempFolder makes a temporary folder that does not outlast this process. Its path has no links in it.
func TempFolder(pattern string) (folder string, remove func(), err error) {
	if folder, err = os.MkdirTemp("", pattern); err != nil {
		return "", nil, err
	}
	if folder, err = filepath.Abs(folder); err != nil {
		return "", nil, err
	}
	if folder, err = filepath.EvalSymlinks(folder); err != nil {
		return "", nil, err
	}
	l := leftover{Folder: folder}
	track(l)
	return folder, func() {
		if Remove(l.Folder) == nil {
			untrack(l)
		}
	}, nil
}

// Remove deletes a folder in which a program may have taken permissions away.
func Remove(folder string) error {
	if os.RemoveAll(folder) == nil {
		return nil
	}
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(folder)
}
