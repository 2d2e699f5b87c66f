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
	// metadataFiles are the files that importlib.metadata reads for a version, requirements and entry points.
	metadataFiles = []string{"METADATA", "PKG-INFO", "entry_points.txt", "requires.txt", "top_level.txt"}
	oldNamespace  = regexp.MustCompile(`\b(extend_path|declare_namespace)\(`)
)

// stager picks, from a folder on the import path that is neither installed nor the project's, the modules, the
// packages and the data in those packages. It leaves out hidden files, and what the folder's checkout ignores.
type stager struct {
	*Environment
	ctx      context.Context
	checkout *history.Checkout
	folder   string // within the staging folder
	// inIgnored is set for a build folder that git ignores. Only its links to files that are not ignored are staged;
	// a strict editable install is such a folder of links.
	inIgnored bool
}

func (e *Environment) newStager(ctx context.Context, path string) *stager {
	checkout := e.checkoutOf(ctx, path)
	// The count rises with each stager that has taken anything, so no two of those share a folder.
	return &stager{e, ctx, checkout, strconv.Itoa(len(e.staged)), checkout.Ignores(path, true)}
}

// scan looks through an entry of the import path, for which name is "", or through a namespace package.
func (st *stager) scan(folder, name string, depth int) {
	if holdsHome(folder) {
		depth = deepestNamespace // or every folder of the user's would be read
	}
	for _, entry := range list(folder) {
		st.offer(filepath.Join(folder, entry.Name()), filepath.Join(name, entry.Name()), depth)
	}
}

func (st *stager) offer(path, name string, depth int) {
	base := filepath.Base(path)
	switch extension := filepath.Ext(base); {
	case extension == ".egg-info" || extension == ".dist-info":
		for _, file := range metadataFiles {
			if info, err := os.Lstat(filepath.Join(path, file)); err == nil && info.Mode().IsRegular() {
				st.staged[filepath.Join(st.folder, name, file)] = filepath.Join(path, file)
			}
		}
	case sharedLibrary.MatchString(base), extension == ".py" && pytoken.IsName(strings.TrimSuffix(base, ".py")):
		if !st.takeFromRevision(resolved(path), name) {
			st.addFile(path, name)
		}
	case !pytoken.IsName(base) || base == "__pycache__":
	case exists(path, "__init__.py"):
		inner, folder := *st, resolved(path)
		if folder != path || exists(folder, ".git") { // it has rules of its own
			inner.checkout = st.checkoutOf(st.ctx, folder)
		}
		if st.inIgnored || !inner.checkout.Ignores(folder, true) {
			inner.addPackage(folder, name)
		}
	case depth < deepestNamespace && resolved(path) == path && st.mayEnter(path):
		st.scan(path, name, depth+1)
	}
}

func (st *stager) mayEnter(folder string) bool {
	return st.ctx.Err() == nil && !exists(folder, ".git") && !exists(folder, "pyvenv.cfg") &&
		(st.inIgnored || !st.checkout.Ignores(folder, true))
}

// takeFromRevision maps a module to the revision if a path is the project's, here or in another clone of it.
func (st *stager) takeFromRevision(path, name string) bool {
	own, _ := st.projectPath(path, st.checkout)
	if own == "" && st.checkout.IsGit {
		own = relative(st.checkout.Root, path)
	}
	if filepath.Ext(own) != ".py" || !st.anyRevisionHas(own) {
		return false
	}
	stem := func(file string) string { return strings.TrimSuffix(strings.TrimSuffix(file, ".py"), "/__init__") }
	if text, _ := os.ReadFile(path); filepath.Base(path) == "__init__.py" && oldNamespace.Match(text) {
		return false // several distributions have this same file
	}
	st.Mapped[strings.ReplaceAll(stem(name), "/", ".")] = location{inRevision, stem(own)}
	return true
}

func (st *stager) addPackage(folder, name string) {
	first := resolved(filepath.Join(folder, "__init__.py"))
	if !st.takeFromRevision(first, name+"/__init__.py") {
		st.addContents(folder, name)
	}
}

func (st *stager) addContents(folder, name string) {
	for _, entry := range list(folder) {
		switch path := filepath.Join(folder, entry.Name()); {
		case isHidden(entry.Name()) || entry.Name() == "__pycache__":
		case !entry.IsDir():
			st.addFile(path, filepath.Join(name, entry.Name()))
		case st.mayEnter(path):
			st.addContents(path, filepath.Join(name, entry.Name()))
		}
	}
}

// addFile stages a file, or a link's target. Of the files that git ignores, it takes only shared libraries and
// _version.py, which a build makes and imports need.
func (st *stager) addFile(path, name string) {
	path = resolved(path)
	if !isFile(path) || !withinAny([]string{st.checkout.Root}, path) {
		return
	}
	base := filepath.Base(path)
	own, source := st.projectPath(path, st.checkout)
	built := own == "" && (sharedLibrary.MatchString(base) || base == "_version.py")
	hidden := slices.ContainsFunc(strings.Split(relative(st.checkout.Root, path), "/"), isHidden)
	if !source.IsWorkTree && (built || !hidden && !st.checkout.Ignores(path, false)) {
		st.staged[filepath.Join(st.folder, name)] = path
	}
}

// linkOrCopy puts files into a folder: as hard links, or as copies from another file system.
func linkOrCopy(folder string, files map[string]string) error {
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
