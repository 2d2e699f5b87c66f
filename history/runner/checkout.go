package runner

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Checkout asks for a copy of a revision that one process has to itself and may write to, as a test suite expects.
// The name "localhost" resolves beside it.
type Checkout struct {
	// Paths are taken from Other, or left out if that lacks them.
	Paths []string
	Other *Revision
}

const hostsFile = "hosts"

// make fills a folder with the copy, and an empty scratch folder.
func (c *Checkout) make(ctx context.Context, revision, folder string) (project, scratch string, err error) {
	project, scratch = filepath.Join(folder, "project"), filepath.Join(folder, "scratch")
	err = errors.Join(os.Mkdir(scratch, 0o700),
		os.WriteFile(filepath.Join(folder, hostsFile), []byte("127.0.0.1 localhost\n::1 localhost\n"), 0o600))
	if err != nil {
		return "", "", err
	}
	err = fs.WalkDir(os.DirFS(revision), ".", func(name string, entry fs.DirEntry, err error) error {
		if err = errors.Join(err, ctx.Err()); err != nil || entry.IsDir() {
			return errors.Join(err, os.MkdirAll(filepath.Join(project, name), 0o700))
		}
		return copyWithTime(filepath.Join(revision, name), filepath.Join(project, name), epoch)
	})
	if err != nil || len(c.Paths) == 0 {
		return project, scratch, err
	}
	other, err := c.Other.Folder(ctx)
	for _, name := range c.Paths {
		from, to := filepath.Join(other, name), filepath.Join(project, name)
		if err = errors.Join(err, os.RemoveAll(to)); err == nil && isFile(from) {
			// Another time, or the compiled form of the revision's own file may pass for this one's.
			err = errors.Join(os.MkdirAll(filepath.Dir(to), 0o700), copyWithTime(from, to, epoch.Add(time.Hour)))
		}
	}
	return project, scratch, err
}

func copyWithTime(from, to string, moment time.Time) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	written, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(written, source)
	return errors.Join(err, written.Close(), os.Chtimes(to, moment, moment))
}
