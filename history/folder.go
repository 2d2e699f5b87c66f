package history

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
)

// This file lists the files of a project on disk.

// diskFolder is a folder, with what git says of it.
type diskFolder struct {
	root  string      // absolute, without links
	repo  *repository // nil unless it is in a working tree whose index can be read
	rules *ignoreRules
}

// openFolderOnDisk finds the ignore rules that hold in a folder. If they ignore the folder itself, as they do a package
// in a virtual environment, only the rules within it count.
func openFolderOnDisk(ctx context.Context, location string) (*diskFolder, error) {
	root, err := filepath.Abs(location)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot list %s: %w; check its permissions", location, cause(err))
	}
	f := &diskFolder{root: root, rules: newIgnoreRules("/", readConfig("", ""))}
	f.repo, err = openRepository(ctx, root)
	if err == nil && f.repo.workTree != "" {
		f.rules = f.repo.ignoreRules()
	}
	switch {
	case !f.rules.ignore(root, true):
	case isInEnvironment(root): // a project's rules, such as build/, say nothing of what it has installed
		f.rules.top, f.rules.byFolder = root, map[string][]ignoreRule{}
	default:
		f.rules.admit(root)
	}
	if f.repo != nil {
		if _, _, err := f.repo.index(); err != nil {
			f.close()
			f.repo = nil
		}
	}
	return f, nil
}

func isInEnvironment(folder string) bool {
	for around := range foldersOf(folder + "/x") {
		if isGenerated(around) {
			return true
		}
	}
	return false
}

func (f *diskFolder) close() {
	if f.repo != nil {
		f.repo.close()
	}
}

func (f *diskFolder) isWorkTree() bool { return f.repo != nil && f.repo.workTree == f.root }

// list lists the folder with its submodules.
func (f *diskFolder) list(chosen choice) (listing, error) {
	if f.repo == nil {
		return listFolder(f.root, f.rules, chosen)
	}
	files, err := f.repo.listDisk(f.root, f.rules, chosen)
	if err != nil {
		return nil, err
	}
	if chosen.asCheckout {
		f.repo.checkOut(files)
	}
	for name, file := range files {
		if !chosen.asCheckout && file.disk != "" {
			file.hash = "" // what git has stored may not be what is on disk
			files[name] = file
		}
	}
	f.repo.addSubmodules(files, f.repo.prefixOf(f.root), func(sub *repository) (listing, error) {
		return (&diskFolder{sub.workTree, sub, sub.ignoreRules()}).list(choice{asCheckout: chosen.asCheckout})
	})
	return files, nil
}

// choice says which files of a folder are listed, and with what content.
type choice struct {
	// skip refuses a path. It is asked about a folder before its contents.
	skip func(name string, isFolder bool) bool
	// named are the files and folders that the user has named, in full. They are listed even if they are ignored.
	named []string
	// asCheckout asks for the contents that a fresh checkout would have, in place of those on disk.
	asCheckout bool
	// tracked has the paths in git's index, and around the folders that hold them. Both are nil if there is no index.
	tracked, around map[string]bool
}

// takes reports whether skip refuses neither a folder nor one around it.
func (c choice) takes(folder string) bool {
	for around := range foldersOf(folder + "/x") {
		if c.skip != nil && c.skip(around, true) {
			return false
		}
	}
	return true
}

// listFolder lists the files below root. What is ignored, hidden or unreadable is marked, and is not looked into.
func listFolder(root string, rules *ignoreRules, chosen choice) (listing, error) {
	files := listing{}
	onlyTracked := map[string]withholding{} // the folders that are entered only for the sake of tracked files
	err := filepath.WalkDir(root, func(full string, found fs.DirEntry, err error) error {
		name, _ := filepath.Rel(root, full)
		if name == "." {
			return err
		}
		isFolder, tracked := found.IsDir(), chosen.tracked[name]
		why := onlyTracked[path.Dir(name)]
		switch {
		case slices.ContainsFunc(chosen.named, func(place string) bool { return within(full, place) }):
			why = ""
		case tracked && !isFolder:
			why = ""
		case why == ignored || rules.match(full, isFolder):
			why = ignored
		case isHidden(found.Name()):
			why = hidden
		}
		switch {
		case err != nil:
			files[name] = chosen.unreadable(name, full, fs.ModeDir)
		case found.Name() == ".git":
		case isFolder && exists(filepath.Join(full, ".git")) && !chosen.around[name]: // another repository
		case chosen.skip != nil && chosen.skip(name, isFolder):
		case isFolder && chosen.around[name]:
			onlyTracked[name] = why
			if isGenerated(full) {
				onlyTracked[name] = ignored
			}
			return nil
		case isFolder && isGenerated(full):
		case why != "":
			files[name] = entry{mode: found.Type(), disk: full, untracked: true, withheld: why}
		case isFolder:
			return nil
		default:
			if file, err := fromDisk(full); err == nil {
				file.untracked = !tracked
				files[name] = file
			} else if !errors.Is(err, fs.ErrNotExist) {
				files[name] = chosen.unreadable(name, full, 0)
			}
		}
		if isFolder {
			return fs.SkipDir
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("cannot list %s: %w; check its permissions", root, cause(err))
	}
	return files, nil
}

// unreadable returns the entry of what the user may not read. If git does not track it, it is no part of the revision.
func (c choice) unreadable(name, full string, mode fs.FileMode) entry {
	file := entry{mode: mode, absent: "it cannot be read; check its permissions"}
	if c.tracked == nil || c.tracked[name] || c.around[name] {
		file.hash = "unreadable " + full
	}
	return file
}

// isGenerated reports whether a folder is a bytecode cache or a virtual environment.
func isGenerated(folder string) bool {
	return filepath.Base(folder) == "__pycache__" || exists(filepath.Join(folder, "pyvenv.cfg"))
}

func isWithoutLinks(full string) bool {
	resolved, err := filepath.EvalSymlinks(full)
	return err == nil && resolved == full
}

// fromDisk returns the entry of a regular file or a link. Anything else counts as not existing.
func fromDisk(full string) (entry, error) {
	info, err := os.Lstat(full)
	switch {
	case err != nil:
		return entry{}, err
	case info.Mode()&fs.ModeSymlink != 0:
		return entry{mode: fs.ModeSymlink, disk: full, read: func() ([]byte, error) {
			target, err := os.Readlink(full)
			return []byte(target), err
		}}, nil
	case !info.Mode().IsRegular():
		return entry{}, fs.ErrNotExist
	case info.Mode()&0o444 != 0o444:
		file, err := os.Open(full)
		if err != nil {
			return entry{}, err
		}
		_ = file.Close()
	}
	read := func() ([]byte, error) { return os.ReadFile(full) }
	if isPython(full) {
		read = sync.OnceValues(read) // every stage sees one text, even if the file is saved meanwhile
	}
	return entry{mode: 0o644 | info.Mode()&0o111, disk: full, read: read}, nil
}
