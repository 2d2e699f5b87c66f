package history

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/index"
	"golang.org/x/sys/unix"
)

// workingTree lists the working tree as a checkout of it would be, so that it can be compared with a commit.
func (r *repository) workingTree() (listing, error) {
	files, err := r.listDisk(r.workTree, r.ignoreRules(), choice{})
	if err != nil {
		return nil, err
	}
	for name, file := range files {
		if file.withheld == hidden && !isArtifact(name) {
			file.withheld, file.hash = "", sizeAndTime(file.disk)
			files[name] = file.lacking(
				"it is hidden and untracked, so it may hold credentials; add it to git, or ignore it")
		} else if file.withheld != "" {
			delete(files, name)
		}
	}
	r.checkOut(files)
	r.addSubmodules(files, "", (*repository).workingTree)
	return files, nil
}

func (r *repository) ignoreRules() *ignoreRules {
	return newIgnoreRules(r.workTree, r.config, filepath.Join(r.common, "info", "exclude"))
}

// listDisk lists a folder of the working tree as it is on disk. Files outside a sparse checkout come from the index.
func (r *repository) listDisk(root string, rules *ignoreRules, chosen choice) (listing, error) {
	staged, written, err := r.index()
	if err != nil {
		return nil, err
	}
	tracked, prefix := map[string]*index.Entry{}, r.prefixOf(root)
	chosen.tracked, chosen.around = map[string]bool{}, map[string]bool{}
	for _, file := range staged.Entries {
		if name, below := strings.CutPrefix(file.Name, prefix); below && fs.ValidPath(name) {
			tracked[name], chosen.tracked[name] = file, true
			for folder := range foldersOf(name) {
				chosen.around[folder] = true
			}
		}
	}
	files, err := listFolder(root, rules, chosen)
	if err != nil {
		return nil, err
	}
	links, modes := r.config.isOn("core.symlinks", true), r.config.isOn("core.filemode", true)
	for name, known := range tracked {
		file, found := files[name]
		switch {
		case known.Mode == filemode.Submodule && (!found || file.mode.IsDir()) && chosen.takes(name):
			files[name] = submodule(known.Hash)
		case !found && known.SkipWorktree && chosen.skip == nil:
			if err := r.addObject(files, "the index", name, known.Mode, known.Hash); err != nil {
				return nil, err
			}
		case found && file.isGiven():
			isLink := known.Mode == filemode.Symlink
			if isLink && !links || !isLink && !modes && file.mode.IsRegular() {
				file.mode = fileMode(known.Mode)
			}
			if file.staged = known.Hash; isUntouched(file.disk, known, written) {
				file.hash = known.Hash.String()
			}
			files[name] = file
		}
	}
	return files, nil
}

// prefixOf returns what the paths in a folder of the working tree start with.
func (r *repository) prefixOf(folder string) string {
	return strings.TrimPrefix(folder+"/", strings.TrimSuffix(r.workTree, "/")+"/")
}

// index reads the index, and says when it was written.
func (r *repository) index() (_ *index.Index, written time.Time, _ error) {
	if r.workTree == "" {
		return nil, written, errors.New("this repository has no working tree; name the new revision too")
	}
	return readIndex(r.indexFile())
}

func (r *repository) indexFile() string { return filepath.Join(r.gitFolder, "index") }

func readIndex(file string) (_ *index.Index, written time.Time, _ error) {
	staged := &index.Index{}
	info, err := os.Stat(file)
	if errors.Is(err, fs.ErrNotExist) {
		return staged, written, nil
	}
	content, err := os.ReadFile(file)
	if err == nil && info != nil {
		written, err = info.ModTime(), index.NewDecoder(bytes.NewReader(content)).Decode(staged)
	}
	switch {
	case err == nil:
	case errors.Is(err, index.ErrInvalidChecksum) && bytes.HasSuffix(content, plumbing.ZeroHash[:]): // index.skipHash
	case errors.Is(err, index.ErrUnknownExtension):
		return nil, written, errors.New("cannot read a split or sparse index; name the new revision, " +
			"or run `git update-index --no-split-index` or `git sparse-checkout reapply --no-sparse-index`")
	default:
		return nil, written, fmt.Errorf(
			"cannot read the index: %w; name the new revision, or check the repository with `git status`", err)
	}
	return staged, written, nil
}

// isUntouched is git's test that a file is as it was staged, without reading it. A file that is no older than the
// index may have been saved again within one tick of the clock.
func isUntouched(full string, known *index.Entry, written time.Time) bool {
	var now unix.Stat_t
	return known.Stage == 0 && !known.IntentToAdd && unix.Lstat(full, &now) == nil &&
		now.Size == int64(known.Size) && time.Unix(now.Mtim.Unix()).Equal(known.ModifiedAt) &&
		time.Unix(now.Ctim.Unix()).Equal(known.CreatedAt) && known.CreatedAt.Before(written)
}
