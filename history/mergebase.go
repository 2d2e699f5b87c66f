package history

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

type commitSet map[plumbing.Hash]*object.Commit

// mergeBaseSide reads the old side of A...B.
func (r *repository) mergeBaseSide(ctx context.Context, a, b string) (*side, error) {
	first, err := r.resolve(a)
	if err != nil {
		return nil, err
	}
	second, err := r.resolve(b)
	if err != nil {
		return nil, err
	}
	base, err := r.mergeBase(ctx, first.Hash, second.Hash)
	switch {
	case err != nil:
		return nil, r.unreadable("the history of "+a+" and "+b, err)
	case base == nil && len(r.shallow) > 0:
		return nil, fmt.Errorf("this shallow clone lacks the merge base of %s and %s; %s", a, b, deepen)
	case base == nil:
		return nil, fmt.Errorf("%s and %s have no common ancestor; compare them directly, as %[1]s..%[2]s", a, b)
	}
	return r.commitSide(fmt.Sprintf("merge base of %s and %s", a, b), base)
}

// mergeBase returns the newest common ancestor that no other one descends from, or nil.
// Unlike go-git's own, it stops at the edge of a shallow clone.
func (r *repository) mergeBase(ctx context.Context, a, b plumbing.Hash) (*object.Commit, error) {
	ofA, err := r.ancestors(ctx, a, nil)
	if err != nil {
		return nil, err
	}
	ofB, err := r.ancestors(ctx, b, ofA)
	if err != nil {
		return nil, err
	}
	best := maps.Clone(ofB)
	for hash, commit := range ofB {
		if ofA[hash] == nil {
			delete(best, hash)
			continue
		}
		for _, parent := range commit.ParentHashes {
			delete(best, parent)
		}
	}
	if len(best) == 0 {
		return nil, nil
	}
	return slices.MaxFunc(slices.Collect(maps.Values(best)), func(x, y *object.Commit) int {
		return cmp.Or(x.Committer.When.Compare(y.Committer.When), strings.Compare(x.Hash.String(), y.Hash.String()))
	}), nil
}

// ancestors returns a commit and all before it. Those in known are not read again.
func (r *repository) ancestors(ctx context.Context, start plumbing.Hash, known commitSet) (commitSet, error) {
	found := commitSet{}
	for queue := []plumbing.Hash{start}; len(queue) > 0 && ctx.Err() == nil; queue = queue[1:] {
		hash := queue[0]
		if found[hash] != nil {
			continue
		}
		commit := known[hash]
		if commit == nil {
			var err error
			if commit, err = r.peel(hash); err != nil {
				return nil, err
			}
		}
		found[hash] = commit
		if !r.isCutOff(commit) {
			queue = append(queue, commit.ParentHashes...)
		}
	}
	return found, ctx.Err()
}
