// Package history turns the arguments of a comparison into two snapshots.
//
// A snapshot is an fs.FS of one revision: a commit, the working tree, the index, a folder,
// a wheel, an sdist or a single file. Its paths start at the project's root, it holds only
// regular files and folders, it reads contents on demand, and it is safe for
// concurrent use. A symbolic link stands for its target where that is in the
// snapshot; other links are left out. A commit holds what a checkout of it would,
// with its submodules. No snapshot holds an untracked file that is ignored or hidden.
//
// Nothing here writes to the user's repository, and a revision that cannot be
// read as git would read it is an error that names the remedy.
package history

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
)

// Revision is one side of a comparison.
type Revision struct {
	Name   string // as the user would say it
	Commit string // empty for what is not a commit
	FS     fs.FS
	// Checkout is a hash of a commit's snapshot. One commit gives another snapshot under other git settings, or once
	// its submodules or LFS objects have been fetched.
	Checkout string
}

// Pair is the two sides of a comparison.
type Pair struct {
	Old, New Revision
	// Archives is set if both sides are wheels or sdists.
	Archives bool
	// Selectors are the arguments after the revisions, with their paths as in the snapshots.
	Selectors []string
	// Notes say what was left out of the snapshots, where that may matter.
	Notes []string
	// Unread lists what differs between the revisions, and is in neither snapshot.
	Unread []Unread
	// Absent lists the files and folders that a revision has and the snapshots lack, whether they differ or not.
	// A run that opens one shows nothing about the revisions.
	Absent []string
	// WorkTree is the folder in which the repository is checked out, if there is one.
	WorkTree string

	closers []func()
}

// Unread is a submodule, a link or a file that differs between the revisions, and whose content is not compared.
type Unread struct {
	Path, Why string
	Old, New  string // git's hashes; "" where a side lacks it
}

// Close releases the repository, and removes it if it was cloned from a URL.
func (p *Pair) Close() {
	for _, release := range p.closers {
		release()
	}
}

// Open reads the arguments [OLD [NEW]] [PATH[::QUALNAME]...]. OLD defaults to the merge base with the default branch.
// The location of the repository is a folder, a URL, or "" for the one around the current folder.
func Open(ctx context.Context, location string, args []string) (*Pair, error) {
	onDisk := location == "" && len(args) > 0 && (exists(args[0]) || isArchive(args[0]))
	repo, err := openRepository(ctx, location)
	switch {
	case onDisk && (err != nil || !repo.has(args[0])):
		if err == nil {
			repo.close()
		}
		return openPaths(ctx, args)
	case err != nil && location == "" && len(args) > 1 && exists(args[1]) && path.Ext(args[0]) == ".py":
		return openPaths(ctx, args)
	case err != nil:
		return nil, err
	case onDisk && len(args) > 1 && exists(args[0]) && exists(args[1]):
		repo.close()
		return nil, fmt.Errorf("%q is both a revision and a path; "+
			"write ./%[1]s for the path, or add --repo . for the revision", args[0])
	}
	old, new, selectors, err := repo.sides(ctx, args)
	if err != nil {
		repo.close()
		return nil, err
	}
	return repo.pairOf(old, new, selectors), nil
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// side is a revision whose snapshot is still being put together.
type side struct {
	name, commit string
	files        listing
}

// revision returns all but the snapshot.
func (s *side) revision() Revision {
	if s.commit == "" {
		return Revision{Name: s.name}
	}
	sum := sha256.New()
	for _, name := range keysOf(s.files, nil) {
		fmt.Fprintf(sum, "%q %q\n", name, s.files[name].hash)
	}
	return Revision{Name: s.name, Commit: s.commit, Checkout: hex.EncodeToString(sum.Sum(nil))}
}

func (r *repository) pairOf(old, new *side, selectors []string) *Pair {
	pair := &Pair{closers: []func(){r.close}, WorkTree: r.workTree}
	pair.Old, pair.New = old.revision(), new.revision()
	pair.fill(old.files, new.files)
	pair.noteLinks(old.files, new.files)
	pair.Selectors = mapPaths(selectors, func(name string) string { return r.fromRoot(name, pair) })
	return pair
}

func (r *repository) sides(ctx context.Context, args []string) (old, new *side, selectors []string, err error) {
	if len(args) == 0 || strings.Contains(args[0], "::") {
		old, new, err = r.branchSides(ctx)
		return old, new, args, err
	}
	if from, to, found := strings.Cut(args[0], ".."); found {
		old, new, err = r.rangeSides(ctx, from, to)
		return old, new, args[1:], err
	}
	if old, err = r.named(args[0]); err != nil {
		return nil, nil, nil, err
	}
	if len(args) > 1 && !r.isSelector(args[1], old) {
		new, err = r.named(args[1])
		return old, new, args[2:], err
	}
	new, err = r.workingSide()
	return old, new, args[1:], err
}

func (r *repository) workingSide() (*side, error) {
	files, err := r.workingTree()
	return &side{name: "working tree", files: files}, err
}

// rangeSides reads A..B, or A...B when to starts with the third dot. An end left out is HEAD.
func (r *repository) rangeSides(ctx context.Context, from, to string) (old, new *side, err error) {
	to, fromBase := strings.CutPrefix(to, ".")
	from, to = orHead(from), orHead(to)
	if fromBase {
		old, err = r.mergeBaseSide(ctx, from, to)
	} else {
		old, err = r.named(from)
	}
	if err != nil {
		return nil, nil, err
	}
	new, err = r.named(to)
	return old, new, err
}

// isSelector reports whether the second argument is a path, not the new revision. One that could be both is a revision.
func (r *repository) isSelector(arg string, old *side) bool {
	if r.has(arg) {
		return false
	}
	if strings.Contains(arg, "::") || path.Ext(arg) == ".py" && !strings.Contains(arg, ":") {
		return true
	}
	isInWorkTree := r.workTree != "" && exists(filepath.Join(r.workTree, arg))
	return exists(arg) || isInWorkTree || old.files.holds(path.Clean(arg))
}

// fromRoot reads a path from the folder where the command started if it exists there, and otherwise from the root.
func (r *repository) fromRoot(name string, pair *Pair) string {
	full := name
	if !filepath.IsAbs(name) {
		full = filepath.Join(r.start, name)
	} else if resolved, err := filepath.EvalSymlinks(name); err == nil {
		full = resolved
	}
	if relative, err := filepath.Rel(r.workTree, full); err == nil && pair.holds(relative) {
		return relative
	}
	return path.Clean(name)
}

func (p *Pair) holds(name string) bool {
	_, inOld := fs.Stat(p.Old.FS, name)
	_, inNew := fs.Stat(p.New.FS, name)
	return inOld == nil || inNew == nil
}

// mapPaths rewrites the path of each selector.
func mapPaths(selectors []string, rewrite func(string) string) []string {
	var mapped []string
	for _, selector := range selectors {
		name, _, _ := strings.Cut(selector, "::")
		mapped = append(mapped, rewrite(name)+selector[len(name):])
	}
	return mapped
}

// readOnce reads a Python file only once if it has the same hash on both sides.
func readOnce(old, new listing) {
	for name, file := range old {
		if twin := new[name]; isPython(name) && twin.read != nil && file.hash != "" && file.hash == twin.hash {
			file.read = sync.OnceValues(twin.read) // the new side may be on disk, which is quicker
			twin.read = file.read
			old[name], new[name] = file, twin
		}
	}
}
