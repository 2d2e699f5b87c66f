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
	base, err := r.mergeBase(ctx, first, second)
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
// Unlike go-git's own, it stops at the edge of a shallow clone, and reads little of what the two have in common.
func (r *repository) mergeBase(ctx context.Context, a, b *object.Commit) (*object.Commit, error) {
	common, err := r.meetings(ctx, a, b)
	if err != nil || len(common) == 0 {
		return nil, err
	}
	var best []*object.Commit
	for _, commit := range common {
		superseded := false
		for _, other := range common {
			if other.Hash == commit.Hash || superseded {
				continue
			}
			met, err := r.meetings(ctx, commit, other)
			if err != nil {
				return nil, err
			}
			superseded = slices.ContainsFunc(met, func(c *object.Commit) bool { return c.Hash == commit.Hash })
		}
		if !superseded {
			best = append(best, commit)
		}
	}
	return slices.MaxFunc(best, byAge), nil
}

func byAge(x, y *object.Commit) int {
	return cmp.Or(x.Committer.When.Compare(y.Committer.When), strings.Compare(x.Hash.String(), y.Hash.String()))
}

// The marks that meetings gives to a commit.
const (
	fromFirst = 1 << iota
	fromSecond
	belowMeeting
)

// meetings walks back from two commits, the newest first, and returns those at which the walks meet. They include each
// common ancestor that no other one descends from, and others only if the commits' dates are out of order.
func (r *repository) meetings(ctx context.Context, a, b *object.Commit) (met []*object.Commit, _ error) {
	marks := map[plumbing.Hash]int{a.Hash: fromFirst}
	marks[b.Hash] |= fromSecond
	waiting := commitSet{a.Hash: a, b.Hash: b}
	isBelow := func(c *object.Commit) bool { return marks[c.Hash]&belowMeeting != 0 }
	for ctx.Err() == nil {
		front := slices.Collect(maps.Values(waiting))
		if !slices.ContainsFunc(front, func(c *object.Commit) bool { return !isBelow(c) }) {
			break
		}
		commit := slices.MaxFunc(front, byAge)
		delete(waiting, commit.Hash)
		mark := marks[commit.Hash]
		if mark == fromFirst|fromSecond {
			met, mark = append(met, commit), mark|belowMeeting
		}
		for _, hash := range commit.ParentHashes {
			if r.isCutOff(commit) || marks[hash]&mark == mark {
				continue
			}
			parent, err := r.peel(hash)
			if err != nil {
				return nil, err
			}
			marks[hash], waiting[hash] = marks[hash]|mark, parent
		}
	}
	return slices.DeleteFunc(met, isBelow), ctx.Err()
}
