package history

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

// importable matches a name that an import statement can spell, other than __init__ and __main__.
var importable = regexp.MustCompile(`^_?\pL[\pL\pN_]*$`)

// openPaths reads two files, two folders, or an archive and another or a folder.
func openPaths(args []string) (*Pair, error) {
	if len(args) < 2 {
		return nil, fmt.Errorf("%s is a path, not a revision; name a second file or folder to compare it with", args[0])
	}
	var isFolder [2]bool
	for i, name := range args[:2] {
		info, err := os.Stat(name)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w; name two files, folders, archives or revisions", name, errors.Unwrap(err))
		}
		isFolder[i] = info.IsDir()
	}
	pair := &Pair{Old: Revision{Name: args[0]}, New: Revision{Name: args[1]}}
	switch {
	case !isFolder[0] && isArchive(args[0]) || !isFolder[1] && isArchive(args[1]):
		return pair, pair.readDistributions(isFolder, args[2:])
	case isFolder[0] != isFolder[1]:
		return nil, fmt.Errorf("%s and %s are a file and a folder; name two files or two folders", args[0], args[1])
	case isFolder[0]:
		return pair, pair.readFolders(args[2:])
	}
	return pair, pair.readFiles(args[2:])
}

// readFiles makes two files versions of one module, named after the new one.
func (p *Pair) readFiles(selectors []string) error {
	name := moduleName(strings.TrimSuffix(p.New.Name, ".py"), "module") + ".py"
	for _, revision := range []*Revision{&p.Old, &p.New} {
		content, err := os.ReadFile(revision.Name)
		if err != nil {
			return fmt.Errorf("cannot read %s: %w; check its permissions", revision.Name, errors.Unwrap(err))
		}
		revision.FS = listing{name: {mode: 0o644, read: func() ([]byte, error) { return content, nil }}}.snapshot()
	}
	if len(selectors) == 0 {
		selectors = []string{name} // so that it is compared even if it is named like a test
	}
	p.Selectors = mapPaths(selectors, func(selected string) string {
		if base := filepath.Base(selected); selected == "" || selected == name || base == filepath.Base(p.Old.Name) || base == filepath.Base(p.New.Name) {
			return name
		}
		return selected
	})
	return nil
}

// readFolders reads two projects. Two packages are given one name, so that they can be imported.
func (p *Pair) readFolders(selectors []string) error {
	pkg := ""
	if isPackage(p.Old.Name) && isPackage(p.New.Name) {
		pkg = moduleName(p.New.Name, "package")
	}
	for _, revision := range []*Revision{&p.Old, &p.New} {
		found, err := listFolder(revision.Name, skipNothing)
		if err != nil {
			return err
		}
		revision.FS = found.renamed(func(name string) string { return path.Join(pkg, name) }).snapshot()
	}
	p.Selectors = mapPaths(selectors, func(selected string) string {
		for _, root := range []string{"", p.New.Name, p.Old.Name} {
			if relative, err := filepath.Rel(root, selected); err == nil && p.holds(path.Join(pkg, relative)) {
				return path.Join(pkg, relative)
			}
		}
		return path.Clean(selected)
	})
	return nil
}

func moduleName(location, otherwise string) string {
	if full, err := filepath.Abs(location); err == nil && importable.MatchString(filepath.Base(full)) {
		return filepath.Base(full)
	}
	return otherwise
}

// listFolder lists the files below root, except those that skip refuses and
// folders that are no part of a project. It asks skip about a folder before its contents.
func listFolder(root string, skip func(name string, isFolder bool) bool) (listing, error) {
	files := listing{}
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, found fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		full := filepath.Join(root, name)
		if found.IsDir() && (isForeign(full) || skip(name, true)) {
			return fs.SkipDir
		}
		if !found.IsDir() && found.Name() != ".git" && !skip(name, false) {
			files.addFromDisk(name, full)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("cannot list %s: %w; check its permissions", root, err)
	}
	return files, nil
}

func skipNothing(string, bool) bool { return false }

// isForeign reports whether a folder is git's own, a bytecode cache, a virtual environment or another repository.
func isForeign(folder string) bool {
	name := filepath.Base(folder)
	return name == ".git" || name == "__pycache__" || exists(filepath.Join(folder, "pyvenv.cfg")) || exists(filepath.Join(folder, ".git"))
}

// addFromDisk adds a regular file or a link, and reports whether there is one.
func (l listing) addFromDisk(name, full string) bool {
	info, err := os.Lstat(full)
	switch {
	case err != nil:
		return false
	case info.Mode()&fs.ModeSymlink != 0:
		l[name] = entry{mode: fs.ModeSymlink, read: func() ([]byte, error) {
			target, err := os.Readlink(full)
			return []byte(target), err
		}}
	case info.Mode().IsRegular():
		read := func() ([]byte, error) { return os.ReadFile(full) }
		if isPython(name) {
			read = sync.OnceValues(read) // every stage sees one text, even if the file is saved meanwhile
		}
		l[name] = entry{mode: 0o644 | info.Mode()&0o111, read: read}
	default:
		return false
	}
	return true
}

func isPython(name string) bool {
	return path.Ext(name) == ".py"
}
