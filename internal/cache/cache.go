// Package cache keeps values between runs, in a folder of the user's.
//
// A value comes back only whole and under the key that it was put under. Any trouble, such as a damaged entry, a full
// disk or a folder that cannot be written, is a miss and never an error. Runs may share a folder without locks.
// Whoever can write the folder can forge an entry, so Open refuses one that a project or another user controls.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"asbefore/internal/wholefile"
)

const (
	// format names the subfolder, and changes with the layout of an entry.
	format = "results-1"
	// limit bounds the bytes on disk, where a file takes whole blocks.
	limit = 64 << 20
	block = 4 << 10
)

// Key is a digest of everything that a value depends on.
type Key string

// NewKey digests some parts, which hold no pointers, by their types and contents.
func NewKey(parts ...any) Key {
	hash := sha256.New()
	fmt.Fprintf(hash, "%#v", parts)
	return Key(fmt.Sprintf("%x", hash.Sum(nil)))
}

// Cache is an open folder. It is safe for concurrent use.
type Cache struct {
	folder string
	limit  int64
}

// Open returns the cache in a folder, or says why it cannot be trusted. Projects are the folders of the code under
// comparison, which a stranger may have written.
func Open(folder string, projects ...string) (*Cache, error) {
	if folder == "" {
		return nil, errors.New("there is no home folder for a cache")
	}
	folder, err := filepath.Abs(filepath.Join(folder, format))
	if err == nil {
		err = CheckPlace(folder, projects...)
	}
	if err != nil {
		return nil, err
	}
	return &Cache{folder, limit}, nil
}

// checksum is an entry's first line. It covers the key, so that an entry under another name is a miss.
func checksum(key Key, contents []byte) []byte {
	return fmt.Appendf(nil, "%x\n", sha256.Sum256(slices.Concat([]byte(key), contents)))
}

// Get reads a value from its JSON, and reports whether there was one.
func (c *Cache) Get(key Key, value any) bool {
	file := filepath.Join(c.folder, string(key))
	entry, _ := os.ReadFile(file)
	_, contents, _ := bytes.Cut(entry, []byte("\n"))
	if !bytes.HasPrefix(entry, checksum(key, contents)) || json.Unmarshal(contents, value) != nil {
		return false
	}
	_ = os.Chtimes(file, time.Time{}, time.Now()) // for Trim
	return true
}

// Put saves a value as JSON, if it can.
func (c *Cache) Put(key Key, value any) {
	if contents, err := json.Marshal(value); err == nil {
		c.PutJSON(key, contents)
	}
}

// PutJSON is Put for a value that is JSON already.
func (c *Cache) PutJSON(key Key, contents []byte) {
	if int64(len(contents)) > c.limit/4 || os.MkdirAll(c.folder, 0o700) != nil {
		return
	}
	_ = wholefile.WriteUnsynced(filepath.Join(c.folder, string(key)), slices.Concat(checksum(key, contents), contents))
}

// entryName matches an entry, and the temporary file that a killed run left.
var entryName = regexp.MustCompile(`^\.?[0-9a-f]{64}\.?\d*$`)

// Trim removes the entries that have gone unused the longest, until the rest fit the limit.
func (c *Cache) Trim() {
	listed, _ := os.ReadDir(c.folder)
	var files []fs.FileInfo
	for _, entry := range listed {
		if info, err := entry.Info(); err == nil && entryName.MatchString(entry.Name()) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var size int64
	for _, file := range files {
		size += (file.Size()/block + 1) * block
		if size > c.limit {
			_ = os.Remove(filepath.Join(c.folder, file.Name()))
		}
	}
}
