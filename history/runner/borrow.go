package runner

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"asbefore/history"
	"asbefore/internal/python/pytoken"
)

// deepestNamespace is how many folders without an __init__.py may lead to a module.
const deepestNamespace = 3

var (
	// metadata are the files that importlib.metadata reads for a version, requirements and entry points.
	metadata     = []string{"METADATA", "PKG-INFO", "entry_points.txt", "requires.txt", "top_level.txt"}
	oldNamespace = regexp.MustCompile(`\b(extend_path|declare_namespace)\(`)
)

// borrower picks, from a folder on the import path that is neither installed nor the project's, the modules, the
// packages and the data in those packages. It leaves out hidden files, and what the folder's checkout ignores.
type borrower struct {
	*Environment
	ctx      context.Context
	checkout *history.Checkout
	folder   string // that takes the files, among the borrowed ones
	// inIgnored is set for a build folder. That gives only its links, which is how a strict editable install works.
	inIgnored bool
}

func (e *Environment) newBorrower(ctx context.Context, path string) *borrower {
	checkout := e.checkoutOf(ctx, path)
	// The count rises with each borrower that has taken anything, so no two of those share a folder.
	return &borrower{e, ctx, checkout, strconv.Itoa(len(e.borrowed)), checkout.Ignores(path, true)}
}

// scan looks through an entry of the import path, or a namespace package that has the name.
func (b *borrower) scan(folder, name string, depth int) {
	if holdsHome(folder) {
		depth = deepestNamespace // or every folder of the user's would be read
	}
	for _, entry := range list(folder) {
		b.offer(filepath.Join(folder, entry.Name()), filepath.Join(name, entry.Name()), depth)
	}
}

func (b *borrower) offer(path, name string, depth int) {
	base := filepath.Base(path)
	switch extension := filepath.Ext(base); {
	case extension == ".egg-info" || extension == ".dist-info":
		for _, file := range metadata {
			if info, err := os.Lstat(filepath.Join(path, file)); err == nil && info.Mode().IsRegular() {
				b.borrowed[filepath.Join(b.folder, name, file)] = filepath.Join(path, file)
			}
		}
	case sharedLibrary.MatchString(base), extension == ".py" && pytoken.IsName(strings.TrimSuffix(base, ".py")):
		if !b.takeFromRevision(resolved(path), name) {
			b.addFile(path, name)
		}
	case !pytoken.IsName(base) || base == "__pycache__":
	case exists(path, "__init__.py"):
		inner, folder := *b, resolved(path)
		if folder != path || exists(folder, ".git") { // it has rules of its own
			inner.checkout = b.checkoutOf(b.ctx, folder)
		}
		if b.inIgnored || !inner.checkout.Ignores(folder, true) {
			inner.addPackage(folder, name)
		}
	case depth < deepestNamespace && resolved(path) == path && b.mayEnter(path):
		b.scan(path, name, depth+1)
	}
}

func (b *borrower) mayEnter(folder string) bool {
	return b.ctx.Err() == nil && !exists(folder, ".git") && !exists(folder, "pyvenv.cfg") &&
		(b.inIgnored || !b.checkout.Ignores(folder, true))
}

// takeFromRevision maps a module to the revision if a path is the project's, here or in another clone of it.
func (b *borrower) takeFromRevision(path, name string) bool {
	own, _ := b.own(path, b.checkout)
	if own == "" && b.checkout.IsGit {
		own = relative(b.checkout.Root, path)
	}
	if filepath.Ext(own) != ".py" || !b.holds(own) {
		return false
	}
	stem := func(file string) string { return strings.TrimSuffix(strings.TrimSuffix(file, ".py"), "/__init__") }
	if text, _ := os.ReadFile(path); filepath.Base(path) == "__init__.py" && oldNamespace.Match(text) {
		return false // several distributions have this same file
	}
	b.Mapped[strings.ReplaceAll(stem(name), "/", ".")] = location{inRevision, stem(own)}
	return true
}

func (b *borrower) addPackage(folder, name string) {
	if first := resolved(filepath.Join(folder, "__init__.py")); !b.takeFromRevision(first, name+"/__init__.py") {
		b.addContents(folder, name)
	}
}

func (b *borrower) addContents(folder, name string) {
	for _, entry := range list(folder) {
		switch path := filepath.Join(folder, entry.Name()); {
		case isHidden(entry.Name()) || entry.Name() == "__pycache__":
		case !entry.IsDir():
			b.addFile(path, filepath.Join(name, entry.Name()))
		case b.mayEnter(path):
			b.addContents(path, filepath.Join(name, entry.Name()))
		}
	}
}

// addFile judges a link by its target. Of what is ignored, it takes what a build makes and imports need.
func (b *borrower) addFile(path, name string) {
	path = resolved(path)
	if !isFile(path) || !anyHolds([]string{b.checkout.Root}, path) {
		return
	}
	base := filepath.Base(path)
	own, source := b.own(path, b.checkout)
	built := own == "" && (sharedLibrary.MatchString(base) || base == "_version.py")
	hidden := slices.ContainsFunc(strings.Split(relative(b.checkout.Root, path), "/"), isHidden)
	if !source.Whole && (built || !hidden && !b.checkout.Ignores(path, false)) {
		b.borrowed[filepath.Join(b.folder, name)] = path
	}
}

// lend puts files into a folder: as hard links, or as copies from another file system.
func lend(folder string, files map[string]string) error {
	for name, file := range files {
		to := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
			return err
		}
		if os.Link(file, to) == nil || exists(to) {
			continue
		}
		from, err := os.Open(file)
		if err != nil {
			continue // the user cannot import it either
		}
		written, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err == nil {
			_, err = io.Copy(written, from)
			err = errors.Join(err, written.Close())
		}
		if err = errors.Join(err, from.Close()); err != nil {
			return err
		}
	}
	return nil
}
