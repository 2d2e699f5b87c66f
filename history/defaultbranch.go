package history

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// branchSides reads the working tree, and the commit at which its branch left the default one.
func (r *repository) branchSides(ctx context.Context) (old, new *side, err error) {
	if r.workTree == "" {
		return nil, nil, errors.New("this repository has no working tree; name two revisions")
	}
	if _, err := r.resolve("HEAD"); err != nil {
		return nil, nil, err
	}
	branch, err := r.defaultBranch()
	if err != nil {
		return nil, nil, err
	}
	if old, err = r.mergeBaseSide(ctx, branch, "HEAD"); err != nil {
		return nil, nil, err
	}
	new, err = r.workingSide()
	return old, new, err
}

// defaultBranch returns the branch that a remote's HEAD names or else the one with a usual name, a remote's before a
// local one.
func (r *repository) defaultBranch() (string, error) {
	remotes := r.remotes()
	var folders []string
	for _, remote := range remotes {
		folders = append(folders, "refs/remotes/"+remote+"/")
	}
	for _, folder := range append(folders, "refs/heads/") {
		if head, err := r.refs.Reference(plumbing.ReferenceName(folder + "HEAD")); err == nil {
			if _, found := r.reference(head.Target().String()); found {
				return r.shortName(head.Target().String()), nil
			}
		}
		if branch, err := r.usualBranch(folder); branch != "" || err != nil {
			return branch, err
		}
	}
	const remedy = "name the old revision, as in `asbefore compare HEAD`"
	switch {
	case len(remotes) == 0:
		return "", errors.New("there is no default branch: none is called main or master; " + remedy)
	case strings.Contains(r.config.get("remote."+remotes[0]+".fetch"), "*") && len(r.shallow) == 0:
		return "", fmt.Errorf("the default branch of %s is not known; "+
			"run `git fetch %[1]s && git remote set-head %[1]s --auto`, or %s", remotes[0], remedy)
	}
	fetch := "git fetch "
	if len(r.shallow) > 0 {
		fetch += "--unshallow "
	}
	return "", fmt.Errorf("this clone lacks the default branch; run `git remote set-branches %s '*' && %s%[1]s && "+
		"git remote set-head %[1]s --auto` (in GitHub Actions, check out with fetch-depth: 0), or %[3]s",
		remotes[0], fetch, remedy)
}

// remotes lists upstream, from which a fork's origin takes its commits, then origin, and then the others.
func (r *repository) remotes() (names []string) {
	for _, s := range r.config {
		rest, isRemote := strings.CutPrefix(s.key, "remote.")
		if name, isURL := strings.CutSuffix(rest, ".url"); isRemote && isURL {
			names = append(names, name)
		}
	}
	rank := map[string]int{"upstream": -2, "origin": -1}
	slices.SortStableFunc(names, func(a, b string) int { return rank[a] - rank[b] })
	return names
}

// usualBranch returns the branch in a folder of references that has a name usual for a default branch, or "".
func (r *repository) usualBranch(folder string) (branch string, _ error) {
	var tip plumbing.Hash
	for _, name := range []string{"main", "master", r.config.get("init.defaultbranch")} {
		switch hash, found := r.reference(folder + name); {
		case !found || name == "" || hash == tip:
		case branch != "":
			return "", fmt.Errorf("both %s and %s could be the default branch; name the old revision, "+
				"as in `asbefore compare $(git merge-base %[1]s HEAD)`", branch, r.shortName(folder+name))
		default:
			branch, tip = r.shortName(folder+name), hash
		}
	}
	return branch, nil
}

// shortName returns a reference's name as users write it, unless a tag or another branch goes by that name.
func (r *repository) shortName(full string) string {
	short := plumbing.ReferenceName(full).Short()
	meant, _ := r.reference(full)
	if hash, err := r.lookUp(short); err != nil || hash != meant {
		return full
	}
	return short
}
