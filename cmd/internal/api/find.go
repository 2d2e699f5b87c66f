package api

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// find returns the interface files that some arguments select, sorted, and the files named like one that are not.
// A Markdown file selects itself. Any other path selects those that lie in it or record a part of it.
func (w *workspace) find(args []string) (files []*interfaceFile, skipped []string, err error) {
	if len(args) == 0 {
		t, err := w.treeFor(w.here, w.here)
		if err != nil {
			return nil, nil, err
		}
		args = []string{w.shown(t.Root)}
	}
	for _, arg := range args {
		found, others, err := w.selected(w.absolute(arg))
		if err != nil {
			return nil, nil, err
		}
		if len(found) == 0 {
			return nil, nil, fmt.Errorf("found no interface file for %q; make one with `asbefore api write PATH`", arg)
		}
		files, skipped = append(files, found...), append(skipped, others...)
	}
	slices.SortFunc(files, func(a, b *interfaceFile) int { return strings.Compare(a.path, b.path) })
	files = slices.CompactFunc(files, func(a, b *interfaceFile) bool { return a.path == b.path })
	return files, sortedSet(skipped), nil
}

func (w *workspace) selected(target string) (files []*interfaceFile, skipped []string, err error) {
	if !exists(target) || !isFolder(target) && filepath.Ext(target) != ".py" {
		file, err := w.read(target)
		return []*interfaceFile{file}, nil, err
	}
	t, err := w.treeFor(target, w.here)
	if err != nil {
		return nil, nil, err
	}
	overlaps := func(source string) bool { return contains(source, target) || contains(target, source) }
	err = fs.WalkDir(t.FS, ".", func(name string, found fs.DirEntry, err error) error {
		full := filepath.Join(t.Root, name)
		if err != nil || found.IsDir() || path.Ext(name) != ".md" || !exists(full) {
			return err
		}
		switch file, err := w.read(resolved(full)); {
		case errors.Is(err, errNoMarker):
			if found.Name() == DefaultFile && contains(target, full) {
				skipped = append(skipped, w.shown(full))
			}
		case err != nil:
			return err
		case contains(target, full) || slices.ContainsFunc(file.sources(), overlaps):
			files = append(files, file)
		}
		return nil
	})
	return files, skipped, err
}
