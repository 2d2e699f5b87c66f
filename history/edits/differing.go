package edits

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sync/errgroup"
)

// hashed is a snapshot that may know git's name for a file's content.
type hashed interface{ Hash(name string) string }

// differing returns those of the two sides' files that one side lacks, or has with other bytes, sorted.
func (l *Ledger) differing(old, new []string) ([]string, error) {
	if l.old == l.new {
		return nil, nil
	}
	files := slices.Compact(slices.Sorted(slices.Values(slices.Concat(old, new))))
	var reading errgroup.Group
	reading.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range files {
		reading.Go(func() error {
			same, err := sameBytes(l.old.FS, l.new.FS, file)
			if same {
				files[i] = ""
			} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return fmt.Errorf("cannot read %s: %w", file, err)
			}
			return nil
		})
	}
	err := reading.Wait()
	return slices.DeleteFunc(files, func(file string) bool { return file == "" }), err
}

// sameBytes reads a version only if its hash is not known. A file that a checkout converts has a hash that is not
// git's, and may have the bytes of a file with another hash.
func sameBytes(old, new fs.FS, file string) (bool, error) {
	known, other := knownHash(old, file), knownHash(new, file)
	if known != "" && known == other || plumbing.IsHash(known) && plumbing.IsHash(other) {
		return known == other, nil
	}
	after, err := fs.ReadFile(new, file)
	if err != nil || plumbing.IsHash(known) {
		return err == nil && plumbing.ComputeHash(plumbing.BlobObject, after).String() == known, err
	}
	before, err := fs.ReadFile(old, file)
	return err == nil && bytes.Equal(before, after), err
}

func knownHash(files fs.FS, file string) string {
	if snapshot, ok := files.(hashed); ok {
		return snapshot.Hash(file)
	}
	return ""
}
