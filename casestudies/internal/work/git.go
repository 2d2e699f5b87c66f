package work

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"asbefore/casestudies/internal/manifest"
	"asbefore/internal/result"
)

// clone is a git repository on this machine. Only one in the cache is ever written to.
type clone struct {
	folder string
	cached bool
	fresh  bool // it was cloned just now
}

func git(ctx context.Context, env []string, args ...string) (string, error) {
	env = append(env, "GIT_TERMINAL_PROMPT=0", "LC_ALL=C", "GIT_HTTP_LOW_SPEED_LIMIT=1", "GIT_HTTP_LOW_SPEED_TIME=120")
	said, err := run(ctx, env, "git", args...)
	return strings.TrimSpace(string(said)), err
}

// git runs in the clone. The ceiling keeps git from using a repository above a folder that is none.
func (c clone) git(ctx context.Context, args ...string) (string, error) {
	folder, err := filepath.Abs(c.folder)
	if err == nil {
		folder, err = filepath.EvalSymlinks(folder)
	}
	if err != nil {
		return "", err
	}
	env := []string{"GIT_CEILING_DIRECTORIES=" + filepath.Dir(folder)}
	return git(ctx, env, append([]string{"-C", folder}, args...)...)
}

// clone finds a repository where it is, in the mirror, or in the cache.
func (m *Machine) clone(ctx context.Context, url string) (c clone, err error) {
	remote, isRemote := manifest.RemotePath(url)
	switch {
	case !isRemote:
		return clone{folder: url}, nil
	case m.Mirror != "":
		for _, name := range []string{remote, remote + ".git"} {
			if folder := filepath.Join(m.Mirror, name); filepath.IsLocal(name) && exists(folder) {
				return clone{folder: folder}, nil
			}
		}
		return c, fmt.Errorf("the mirror has no %s", remote)
	}
	c.cached = true
	c.folder, err = m.cached(ctx, "clones", Digest(url), func(folder string) error {
		c.fresh = true
		_, err := git(ctx, nil, "clone", "--quiet", "--bare", "--", url, folder)
		return err
	})
	if err != nil {
		err = fmt.Errorf("cannot clone: %w", err)
	}
	return c, err
}

// fetch brings a clone in the cache up to date, or with a hash brings that commit, which may be on no branch.
func (c clone) fetch(ctx context.Context, hash string) error {
	if !c.cached {
		return nil
	}
	release, err := Lock(ctx, c.folder+".lock", func() {})
	if err != nil {
		return err
	}
	defer release()
	wanted := []string{"+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"}
	if hash != "" {
		wanted = []string{hash + ":refs/kept/" + hash}
	}
	// No repacking: it would delete packs that a running comparison is reading.
	args := []string{"-c", "gc.auto=0", "-c", "maintenance.auto=false", "fetch", "--quiet", "--prune", "origin"}
	_, err = c.git(ctx, append(args, wanted...)...)
	return err
}

var wholeHash = regexp.MustCompile(`^[0-9a-f]{40}$`)

// commit resolves a revision. It returns "" for one that the repository lacks.
func (c clone) commit(ctx context.Context, revision string) string {
	hash, _ := c.git(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", revision+"^{commit}")
	if hash == "" && c.cached && wholeHash.MatchString(revision) && c.fetch(ctx, revision) == nil {
		return clone{folder: c.folder}.commit(ctx, revision)
	}
	if !wholeHash.MatchString(hash) {
		return ""
	}
	return hash
}

func (c clone) tags(ctx context.Context) ([]string, error) {
	said, err := c.git(ctx, "for-each-ref", "--format=%(refname:strip=2)", "refs/tags")
	return strings.Fields(said), err
}

// history pairs commits with their first parents, oldest first. With a message to match it looks
// into merged branches and leaves out the merges, which would count the same change again.
func (c clone) history(ctx context.Context, series manifest.Series) (pairs []Pair, err error) {
	branch := cmp.Or(series.Branch, "HEAD")
	tip := c.commit(ctx, branch)
	if tip == "" {
		return nil, lacks(branch)
	}
	args := []string{"log", "-z", "--no-show-signature", "--encoding=UTF-8", "--format=%H %P%n%B", "--min-parents=1"}
	if series.Message == "" {
		args = append(args, "--first-parent", "--max-count="+strconv.Itoa(series.Commits))
	} else {
		args = append(args, "--no-merges", "--date-order")
	}
	said, err := c.git(ctx, append(args, tip, "--")...)
	if err != nil {
		return nil, err
	}
	matches := regexp.MustCompile(series.Message).MatchString // the manifest has compiled it
	for entry := range strings.SplitSeq(said, "\x00") {
		header, message, _ := strings.Cut(entry, "\n")
		if hashes := strings.Fields(header); len(hashes) > 1 && matches(strings.TrimSpace(message)) {
			subject, _, _ := strings.Cut(message, "\n")
			subject = strings.ToValidUTF8(subject[:min(len(subject), 200)], "")
			pairs = append(pairs, Pair{Old: byHash(hashes[1]), New: byHash(hashes[0]), Subject: subject})
		}
	}
	slices.Reverse(pairs)
	return lastOf(pairs, series.Commits), nil
}

func byHash(hash string) result.Revision { return result.Revision{Revision: hash[:12], Commit: hash} }

func lacks(revision string) error {
	return fmt.Errorf("the repository has no tag, branch or commit %q", revision)
}
