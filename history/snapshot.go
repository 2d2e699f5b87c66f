package history

import (
	"bytes"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"
)

// entry is a file or a symbolic link. A link's content is its target.
type entry struct {
	mode fs.FileMode
	read func() ([]byte, error)
	hash string // git's name for the content, where that is known
}

// listing holds the files of a revision by path. Folders are implied.
type listing map[string]entry

// holds reports whether name is a file or a folder.
func (l listing) holds(name string) bool {
	return len(l.under(name)) > 0
}

// under returns the file at name, or the files below it, keyed by the rest of their paths.
func (l listing) under(name string) listing {
	if file, found := l[name]; found {
		return listing{"": file}
	}
	below := listing{}
	for other, file := range l {
		if strings.HasPrefix(other, name+"/") {
			below[other[len(name):]] = file
		}
	}
	return below
}

// maxLinkDepth bounds a chain of links to links.
const maxLinkDepth = 8

// withoutLinks replaces each link by the files that it leads to.
func (l listing) withoutLinks() listing {
	files, targets := listing{}, map[string]string{}
	for name, file := range l {
		if file.mode&fs.ModeSymlink == 0 {
			files[name] = file
		} else if target, err := file.read(); err == nil && !path.IsAbs(string(target)) {
			targets[name] = path.Join(path.Dir(name), string(target))
		}
	}
	for range maxLinkDepth {
		for _, name := range slices.Sorted(maps.Keys(targets)) {
			if strings.HasPrefix(name, targets[name]+"/") {
				continue // a link to a folder above it has no end
			}
			for rest, file := range files.under(targets[name]) {
				files[name+rest] = file
				delete(targets, name)
			}
		}
	}
	return files
}

func (l listing) snapshot() fs.FS {
	s := snapshot{".": {name: ".", entry: entry{mode: fs.ModeDir | 0o755}}}
	for name, file := range l.withoutLinks() {
		// A crafted tree can hold ".." or the like, which git refuses to check out.
		if fs.ValidPath(name) {
			s.add(name, file)
		}
	}
	for _, n := range s {
		slices.SortFunc(n.children, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	}
	return s
}

// snapshot is the fs.FS of a listing.
type snapshot map[string]*node

func (s snapshot) add(name string, file entry) {
	folder := path.Dir(name)
	if s[folder] == nil {
		s.add(folder, s["."].entry)
	}
	s[name] = &node{name: path.Base(name), entry: file}
	s[folder].children = append(s[folder].children, s[name])
}

func (s snapshot) Stat(name string) (fs.FileInfo, error) {
	if s[name] == nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return s[name], nil
}

// Hash returns a name that only files with the same content have, or "" if that would take reading the file.
func (s snapshot) Hash(name string) string {
	if s[name] == nil {
		return ""
	}
	return s[name].hash
}

// ReadFile spares fs.ReadFile a second reading, for the size.
func (s snapshot) ReadFile(name string) ([]byte, error) {
	file, err := s.Open(name)
	if err != nil {
		return nil, err
	}
	if opened, ok := file.(*openFile); ok {
		content := make([]byte, opened.Len())
		_, _ = opened.Read(content) // it is in memory
		return content, nil
	}
	return io.ReadAll(file)
}

func (s snapshot) Open(name string) (fs.File, error) {
	if _, err := s.Stat(name); err != nil {
		return nil, err
	}
	n := s[name]
	if n.IsDir() {
		return &openFolder{node: n, unread: slices.Clone(n.children)}, nil
	}
	content, err := n.read()
	if err != nil {
		return nil, &fs.PathError{Op: "read", Path: name, Err: err}
	}
	return &openFile{node: n, Reader: bytes.NewReader(content)}, nil
}

// node is a file or a folder, as both fs.DirEntry and fs.FileInfo.
type node struct {
	entry
	name     string
	children []fs.DirEntry
}

func (n *node) Name() string               { return n.name }
func (n *node) IsDir() bool                { return n.mode.IsDir() }
func (n *node) Mode() fs.FileMode          { return n.mode }
func (n *node) Type() fs.FileMode          { return n.mode.Type() }
func (n *node) ModTime() time.Time         { return time.Time{} }
func (n *node) Sys() any                   { return nil }
func (n *node) Info() (fs.FileInfo, error) { return n, nil }

// Size reads the file. One that cannot be read has size 0, and Open says why.
func (n *node) Size() int64 {
	if n.IsDir() {
		return 0
	}
	content, _ := n.read()
	return int64(len(content))
}

type openFile struct {
	*bytes.Reader
	node *node
}

func (f *openFile) Stat() (fs.FileInfo, error) { return f.node, nil }
func (f *openFile) Close() error               { return nil }

type openFolder struct {
	node   *node
	unread []fs.DirEntry
}

func (f *openFolder) Stat() (fs.FileInfo, error) { return f.node, nil }
func (f *openFolder) Close() error               { return nil }

func (f *openFolder) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: f.node.name, Err: fs.ErrInvalid}
}

func (f *openFolder) ReadDir(count int) ([]fs.DirEntry, error) {
	if count > 0 && len(f.unread) == 0 {
		return nil, io.EOF
	}
	if count <= 0 || count > len(f.unread) {
		count = len(f.unread)
	}
	entries := f.unread[:count:count]
	f.unread = f.unread[count:]
	return entries, nil
}
