package cache

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Contents digests the names and contents of the files in a tree that pass a test.
func Contents(tree fs.FS, wanted func(name string) bool) (Key, error) {
	hash := sha256.New()
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !wanted(name) {
			return err
		}
		file, err := tree.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		own := sha256.New()
		_, err = io.Copy(own, file)
		fmt.Fprintf(hash, "%q %x\n", name, own.Sum(nil))
		return err
	})
	return NewKey(hash.Sum(nil)), err
}

// Installed digests the path, size and modification time of some files, and of all the files in some folders.
// It also returns the latest of those times. Under ByContent, contents take the place of sizes and times.
//
// It skips __pycache__, and the site-packages inside the standard library's folder: if Python imports from that,
// it is among the paths itself.
func Installed(paths ...string) (_ Key, latest time.Time) {
	hash, seen := sha256.New(), map[string]bool{}
	var visit func(string)
	visit = func(path string) {
		root, err := filepath.EvalSymlinks(path)
		fmt.Fprintf(hash, "%q %q\n", path, root)
		if err != nil || path == "" {
			return
		}
		_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
			case entry.Type()&os.ModeSymlink != 0:
				visit(name)
			case !entry.IsDir():
				if info, err := entry.Info(); err == nil {
					fmt.Fprintln(hash, identity(name, info))
					if info.ModTime().After(latest) {
						latest = info.ModTime()
					}
				}
			case seen[name] || entry.Name() == "__pycache__" || name != root && isSitePackages(name):
				return fs.SkipDir
			default:
				seen[name] = true
			}
			return nil
		})
	}
	for _, path := range paths {
		visit(path)
	}
	return NewKey(hash.Sum(nil)), latest
}

func isSitePackages(folder string) bool {
	if filepath.Base(folder) != "site-packages" {
		return false
	}
	_, err := os.Stat(filepath.Join(folder, "../os.py"))
	return err == nil
}
