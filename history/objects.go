package history

import (
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-billy/v5"
	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

// objects reads a repository's own object store and its alternates. It is safe for concurrent use.
type objects struct {
	mu      sync.Mutex
	stores  []*filesystem.Storage
	folders []string // of the stores
}

func openObjects(folder string) *objects {
	o := &objects{folders: []string{folder}}
	recent := cache.NewObjectLRUDefault()
	for len(o.stores) < len(o.folders) {
		folder := o.folders[len(o.stores)]
		files := allPacks{osfs.New(filepath.Dir(folder))}
		options := filesystem.Options{MaxOpenDescriptors: 16}
		o.stores = append(o.stores, filesystem.NewStorageWithOptions(files, recent, options))
		for line := range strings.Lines(readText(filepath.Join(folder, "info", "alternates"))) {
			if other := from(folder, strings.TrimSpace(line)); line[0] != '#' && !slices.Contains(o.folders, other) {
				o.folders = append(o.folders, other)
			}
		}
	}
	return o
}

func (o *objects) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, store := range o.stores {
		_ = store.Close()
	}
}

// get returns a commit, tag, tree or blob. Only its fields may be used: its methods would bypass the lock.
func (o *objects) get(hash plumbing.Hash) (object.Object, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.find(hash)
}

func (o *objects) find(hash plumbing.Hash) (object.Object, error) {
	for _, store := range o.stores {
		if found, err := object.GetObject(store, hash); !errors.Is(err, plumbing.ErrObjectNotFound) {
			return found, err
		}
	}
	return nil, plumbing.ErrObjectNotFound
}

func (o *objects) has(hash plumbing.Hash) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	hasIt := func(store *filesystem.Storage) bool { return store.HasEncodedObject(hash) == nil }
	return slices.ContainsFunc(o.stores, hasIt)
}

func (o *objects) content(hash plumbing.Hash) ([]byte, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	blob, err := as[*object.Blob](o.find(hash))
	if err != nil {
		return nil, err
	}
	reader, err := blob.Reader()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return io.ReadAll(reader)
}

// withPrefix returns the hashes that start with some lower-case hex digits.
func (o *objects) withPrefix(digits string) ([]plumbing.Hash, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	whole, _ := hex.DecodeString(digits[:len(digits)&^1])
	var found []plumbing.Hash
	for _, store := range o.stores {
		hashes, err := store.HashesWithPrefix(whole)
		if err != nil {
			return nil, err
		}
		for _, hash := range hashes {
			if strings.HasPrefix(hash.String(), digits) && !slices.Contains(found, hash) {
				found = append(found, hash)
			}
		}
	}
	return found, nil
}

func as[T object.Object](found object.Object, err error) (T, error) {
	typed, ok := found.(T)
	if err == nil && !ok {
		err = plumbing.ErrInvalidType
	}
	return typed, err
}

// allPacks shows the loose-*.pack files of `git maintenance` under the only name that go-git reads, pack-*.pack.
type allPacks struct{ billy.Filesystem }

func (p allPacks) ReadDir(folder string) ([]os.FileInfo, error) {
	files, err := p.Filesystem.ReadDir(folder)
	for i, file := range files {
		if rest, found := strings.CutPrefix(file.Name(), "loose-"); found {
			files[i] = renamed{file, "pack-" + rest}
		}
	}
	return files, err
}

func (p allPacks) Open(name string) (billy.File, error) {
	file, err := p.Filesystem.Open(name)
	if errors.Is(err, fs.ErrNotExist) && strings.Contains(name, "/pack-") {
		return p.Filesystem.Open(strings.Replace(name, "/pack-", "/loose-", 1))
	}
	return file, err
}

type renamed struct {
	os.FileInfo
	name string
}

func (r renamed) Name() string { return r.name }
