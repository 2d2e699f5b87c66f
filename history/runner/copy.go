package runner

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"asbefore/internal/proc/sandbox"
)

const copiers = 4

var (
	// media are the extensions of files that are often large. Those of the documentation are not copied.
	media         = strings.Fields(".gif .ico .ipynb .jpeg .jpg .mov .mp4 .pdf .png .psd .svg .webp")
	documentation = []string{"doc", "docs", ".github"}
)

// epoch is the time of every copied file, so that it cannot tell the revisions apart.
var epoch = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

func (v *Revision) copy() error {
	if err := os.MkdirAll(filepath.Join(v.folder, "cache"), 0o700); err != nil {
		return err
	}
	// A folder's files go to one copier, since the kernel adds them one at a time anyway.
	batches := make(chan []string, 1024)
	errs := make([]error, copiers+1)
	var copying sync.WaitGroup
	for i := range copiers {
		copying.Go(func() {
			for batch := range batches {
				for _, name := range batch {
					if errs[i] == nil {
						errs[i] = v.copyFile(name)
					}
				}
			}
		})
	}
	errs[copiers] = v.makeFolders(".", batches)
	close(batches)
	copying.Wait()
	if err := cmp.Or(errs...); err != nil || len(v.runner.env.built) == 0 {
		return err
	}
	built := v.runner.env.built
	if v.before != nil {
		built = built[len(built)-1:]
	}
	return linkOrCopy(v.onDisk("."), built[0])
}

func (v *Revision) onDisk(name string) string {
	return filepath.Join(v.folder, "project", filepath.FromSlash(name))
}

// makeFolders makes a folder and those below it, and sends the names of each one's files.
func (v *Revision) makeFolders(folder string, batches chan<- []string) error {
	entries, err := fs.ReadDir(v.project.FS, folder)
	if err = errors.Join(err, v.runner.ctx.Err(), os.MkdirAll(v.onDisk(folder), 0o700)); err != nil {
		return err
	}
	var files []string
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		top, _, _ := strings.Cut(name, "/")
		switch {
		case !filepath.IsLocal(name) || entry.Name() == ".git" || entry.Name() == "__pycache__":
		case entry.IsDir():
			if err := v.makeFolders(name, batches); err != nil {
				return err
			}
		case !slices.Contains(documentation, top) || !slices.Contains(media, strings.ToLower(path.Ext(name))):
			files = append(files, name)
		}
	}
	v.runner.files.Add(int64(len(files)))
	batches <- files
	return nil
}

// copyFile links to the other revision's copy of the same file, where the sandbox keeps both from being written.
func (v *Revision) copyFile(name string) error {
	if err := v.runner.ctx.Err(); err != nil {
		return err
	}
	to := v.onDisk(name)
	read := sync.OnceValues(func() ([]byte, error) { return fs.ReadFile(v.project.FS, name) })
	var hash string
	if hashed, ok := v.project.FS.(interface{ Hash(name string) string }); ok {
		hash = hashed.Hash(name)
	}
	if hash == "" {
		data, _ := read()
		sum := sha256.Sum256(data)
		hash = string(sum[:])
	}
	ours := &firstCopy{path: to, written: make(chan struct{})}
	found, isSecond := v.runner.firstCopies.LoadOrStore([2]string{name, hash}, ours)
	if isSecond && v.runner.Sandbox != sandbox.None {
		theirs := found.(*firstCopy)
		<-theirs.written
		if os.Link(theirs.path, to) == nil {
			return nil
		}
	}
	defer close(ours.written)
	data, err := read()
	if err != nil {
		return nil // a partial clone lacks it, or it is a link to nowhere: code that needs it fails for itself
	}
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, epoch, epoch))
}

// firstCopy is the first copy of a file that both revisions may have.
type firstCopy struct {
	path    string
	written chan struct{}
}
