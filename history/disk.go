package history

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

// importable matches a name that an import statement can spell, other than __init__ and __main__.
var importable = regexp.MustCompile(`^_?\pL[\pL\pN_]*$`)

// openPaths reads two files, two folders, or an archive and another or a folder.
func openPaths(ctx context.Context, args []string) (*Pair, error) {
	if len(args) < 2 {
		return nil, fmt.Errorf("%s is a path, not a revision; name a second file or folder to compare it with", args[0])
	}
	var isFolder [2]bool
	for i, name := range args[:2] {
		info, err := os.Stat(name)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w; name two files, folders, archives or revisions", name,
				errors.Unwrap(err))
		}
		isFolder[i] = info.IsDir()
	}
	pair := &Pair{Old: Revision{Name: args[0]}, New: Revision{Name: args[1]}}
	switch {
	case !isFolder[0] && isArchive(args[0]) || !isFolder[1] && isArchive(args[1]):
		return pair.closedAfter(pair.readDistributions(ctx, isFolder, args[2:]))
	case isFolder[0] != isFolder[1]:
		return nil, fmt.Errorf("%s and %s are a file and a folder; name two files or two folders", args[0], args[1])
	case isFolder[0]:
		return pair.closedAfter(pair.readFolders(ctx, args[2:]))
	}
	return pair, pair.readFiles(args[2:])
}

// closedAfter closes the pair if there is an error.
func (p *Pair) closedAfter(err error) (*Pair, error) {
	if err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// openSide opens a folder that is one side of the pair, and is closed with it.
func (p *Pair) openSide(ctx context.Context, location string) (*diskFolder, error) {
	folder, err := openFolderOnDisk(ctx, location)
	if err == nil {
		p.closers = append(p.closers, folder.close)
	}
	return folder, err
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
		base := filepath.Base(selected)
		namesASide := base == filepath.Base(p.Old.Name) || base == filepath.Base(p.New.Name)
		if selected == "" || selected == name || namesASide {
			return name
		}
		return selected
	})
	return nil
}

// readFolders reads two projects. Two packages are given one name, so that they can be imported.
func (p *Pair) readFolders(ctx context.Context, selectors []string) (err error) {
	pkg := ""
	if isPackage(p.Old.Name) && isPackage(p.New.Name) {
		pkg = moduleName(p.New.Name, "package")
	}
	var folders [2]*diskFolder
	var sides [2]listing
	for i, location := range []string{p.Old.Name, p.New.Name} {
		if folders[i], err = p.openSide(ctx, location); err != nil {
			return err
		}
	}
	chosen := choice{asCheckout: folders[0].isWorkTree() && folders[1].isWorkTree()}
	for i, folder := range folders {
		if sides[i], err = folder.list(chosen); err != nil {
			return err
		}
	}
	for i := range sides {
		sides[i].withholdIgnoredBy(folders[1-i], sides[1-i])
		sides[i].matchSubmodules(sides[1-i])
	}
	inPackage := func(name string) string { return path.Join(pkg, name) }
	p.fill(sides[0].renamed(inPackage), sides[1].renamed(inPackage))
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

// moduleName returns the last part of a path if an import can name that, and otherwise the fallback.
func moduleName(location, fallback string) string {
	if full, err := filepath.Abs(location); err == nil && importable.MatchString(filepath.Base(full)) {
		return filepath.Base(full)
	}
	return fallback
}
