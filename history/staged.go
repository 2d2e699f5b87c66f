package history

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Index is the name of the revision that is about to be committed.
const Index = "index"

// OpenStaged reads the arguments [OLD] [PATH[::QUALNAME]...], and takes git's index as the new side.
// OLD defaults to HEAD, which is empty before the first commit.
func OpenStaged(ctx context.Context, location string, args []string) (*Pair, error) {
	repo, err := openRepository(ctx, location)
	if err != nil {
		return nil, err
	}
	old, new, selectors, err := repo.stagedSides(ctx, args)
	if err != nil {
		repo.close()
		return nil, err
	}
	return repo.pairOf(old, new, selectors), nil
}

func (r *repository) stagedSides(ctx context.Context, args []string) (old, new *side, selectors []string, err error) {
	if new, err = r.staged(ctx); err != nil {
		return nil, nil, nil, err
	}
	old = &side{name: "no commit", files: listing{}}
	if !r.isUnborn() {
		if old, err = r.named("HEAD"); err != nil {
			return nil, nil, nil, err
		}
	}
	for i, arg := range args {
		switch {
		case r.isSelector(arg, old) || !r.has(arg) && new.files.holds(arg):
			return old, new, args[i:], nil
		case i > 0 && r.has(arg) || strings.Contains(arg, ".."):
			return nil, nil, nil, fmt.Errorf("%q would name the new revision; with --staged, name only the old", arg)
		case i > 0:
			return old, new, args[i:], nil
		}
		if old, err = r.named(arg); err != nil {
			return nil, nil, nil, err
		}
	}
	return old, new, nil, nil
}

// isUnborn reports whether HEAD names a branch that has no commit yet, as opposed to one that cannot be read.
func (r *repository) isUnborn() bool {
	branch, isBranch := strings.CutPrefix(readText(filepath.Join(r.gitFolder, "HEAD")), "ref: ")
	_, found := r.reference("HEAD")
	return isBranch && !found && !exists(filepath.Join(r.common, branch)) &&
		!strings.Contains(readText(filepath.Join(r.common, "packed-refs"))+"\n", " "+branch+"\n")
}

// staged lists what `git commit` would record.
func (r *repository) staged(ctx context.Context) (*side, error) {
	if r.workTree == "" {
		return nil, errors.New("this repository has no working tree, so nothing is staged; name two revisions")
	}
	file, err := r.indexInUse(ctx)
	if err != nil {
		return nil, err
	}
	index, _, err := readIndex(file)
	if err != nil {
		return nil, err
	}
	files := listing{}
	for _, e := range index.Entries {
		switch {
		case e.Stage != 0:
			return nil, fmt.Errorf("%s has a merge conflict; resolve it, and run `git add`", e.Name)
		case e.IntentToAdd:
		default:
			if err := r.addObject(files, "the index", e.Name, e.Mode, e.Hash); err != nil {
				return nil, err
			}
		}
	}
	r.checkOut(files)
	r.addSubmodules(files, "", nil)
	return &side{name: Index, files: files}, nil
}

// indexInUse returns the index's file. For `git commit -a` and `git commit PATH`, git tells its hooks of a temporary
// one. That belongs to the repository around the current folder, and to no other.
func (r *repository) indexInUse(ctx context.Context) (string, error) {
	named := os.Getenv("GIT_INDEX_FILE")
	if named == "" {
		return r.indexFile(), nil
	}
	if here, err := openRepository(ctx, ""); err == nil {
		here.close()
		if here.workTree != r.workTree {
			return r.indexFile(), nil
		}
	}
	file := from(r.workTree, named)
	if !exists(file) && !r.isUnborn() {
		return "", fmt.Errorf("GIT_INDEX_FILE names %s, which is not there; unset it", file)
	}
	return file, nil
}
