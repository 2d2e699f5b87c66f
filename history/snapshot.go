package history

import (
	"bytes"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
)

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

// ReadFile spares fs.ReadFile a second reading, for the size. The caller may change what it returns.
func (s snapshot) ReadFile(name string) ([]byte, error) {
	file, err := s.Open(name)
	if err != nil {
		return nil, err
	}
	var content bytes.Buffer
	_, err = io.Copy(&content, file)
	return content.Bytes(), err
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
