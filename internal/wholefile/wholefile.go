// Package wholefile writes a file whole or not at all, so that a full disk or a killed process leaves what was there.
//
// A file that is replaced keeps its mode and, where the system permits, its owner. A symbolic link stays a link, and
// its target is written. What cannot be replaced, such as a pipe, a device or /dev/stdout, is appended to.
package wholefile

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"syscall"

	"github.com/google/renameio/v2"
)

// Write gives a file its contents. Its error is an *fs.PathError for that name.
func Write(name string, contents []byte) error {
	return named(name, write(name, contents, true))
}

// WriteUnsynced is Write without the wait for the disk, for a file whose reader notices damage from a power cut.
func WriteUnsynced(name string, contents []byte) error {
	return named(name, write(name, contents, false))
}

// named makes an error name the caller's file, and not the temporary one.
func named(name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: "write", Path: name, Err: cmp.Or(errors.Unwrap(err), err)}
}

func write(name string, contents []byte, synced bool) error {
	old, err := os.Stat(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	target, err := follow(name)
	if err != nil {
		return err
	}
	if descriptor.MatchString(target) || old != nil && !old.Mode().IsRegular() {
		return appendTo(name, contents)
	}
	if old != nil {
		// A rename needs only the folder's permission, so a read-only file has to be refused here.
		if err := appendTo(target, nil); err != nil {
			return err
		}
	}
	draft, err := renameio.NewPendingFile(target,
		renameio.WithTempDir(filepath.Dir(target)), renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return err
	}
	defer func() { _ = draft.Cleanup() }()
	if old != nil {
		owner := old.Sys().(*syscall.Stat_t)
		_ = draft.Chown(int(owner.Uid), int(owner.Gid)) // only root may give a file away
	}
	if _, err := draft.Write(contents); err != nil {
		return err
	}
	if synced {
		return draft.CloseAtomicallyReplace()
	}
	if err := draft.Close(); err != nil {
		return err
	}
	return os.Rename(draft.Name(), target)
}

// descriptor matches the name of an open file. Whoever holds it open would not see a new file in its place.
var descriptor = regexp.MustCompile(`^/(dev|proc/.+)/fd/\d+$`)

// follow returns where a chain of symbolic links ends: at a descriptor, or at a file that need not exist yet.
func follow(name string) (string, error) {
	const mostLinks = 255
	for range mostLinks {
		folder, base := filepath.Split(name) // not cleaned, since ".." may come after a link
		folder, err := filepath.EvalSymlinks(cmp.Or(folder, "."))
		if err != nil {
			return "", err
		}
		name = filepath.Join(folder, base)
		next, err := os.Readlink(name)
		if err != nil || descriptor.MatchString(name) {
			return name, nil
		}
		name = next
		if !filepath.IsAbs(next) {
			name = folder + "/" + next
		}
	}
	return "", syscall.ELOOP
}

func appendTo(name string, contents []byte) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(contents)
	return cmp.Or(err, file.Close())
}
