package cache

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
)

// ByContent is the variable that has installed files known by their contents, and not by their times.
// That is slower, and lets a cache serve another machine on which the same things were installed anew.
const ByContent = "ASBEFORE_CACHE_BY_CONTENT"

// digests holds the digest of each file that was read, by its name, size and time.
var digests sync.Map

// identity returns what changes when an installed file does.
func identity(name string, info fs.FileInfo) string {
	stamp := fmt.Sprintf("%q %d %d", name, info.Size(), info.ModTime().UnixNano())
	if os.Getenv(ByContent) == "" || !info.Mode().IsRegular() {
		return stamp
	}
	if known, found := digests.Load(stamp); found {
		return known.(string)
	}
	file, err := os.Open(name)
	if err != nil {
		return stamp
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return stamp
	}
	digest := fmt.Sprintf("%q %x", name, hash.Sum(nil))
	digests.Store(stamp, digest)
	return digest
}
