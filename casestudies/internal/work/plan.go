package work

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"asbefore/casestudies/internal/manifest"
	"asbefore/internal/result"
)

// Plan is the pairs that a repository's table stands for today.
type Plan struct {
	Pairs []Pair
	// Failure says why the pairs cannot be known, and Warning why they may be out of date.
	Failure, Warning string
}

// Plan fetches a repository, and pins each of its pairs to commits.
func (m *Machine) Plan(ctx context.Context, r manifest.Repository) (plan Plan, err error) {
	fetching, cancel := limited(ctx, "fetching", r.FetchLimit)
	defer cancel()
	switch {
	case r.Source.URL != "":
		plan, err = m.planGit(ctx, fetching, r)
	case r.Source.Package != "":
		plan.Pairs, err = m.planReleases(fetching, r)
	default:
		digest := func(name string) (string, error) { return digestFiles(filepath.Join(r.Source.Folder, name)) }
		plan.Pairs = pinned(r.Series.Pairs, digest)
	}
	if err != nil {
		plan = Plan{Failure: err.Error()}
	}
	if plan.Failure == "" && plan.Warning == "" {
		return plan, ctx.Err()
	}
	return plan, m.machineError(ctx)
}

func (m *Machine) planGit(ctx, fetching context.Context, r manifest.Repository) (plan Plan, err error) {
	c, err := m.clone(fetching, r.Source.URL)
	if err != nil {
		return plan, err
	}
	if !c.fresh {
		if err := c.fetch(fetching, ""); err != nil {
			plan.Warning = fmt.Sprintf("cannot fetch (%v), so the clone in the cache is used as it is", err)
		}
	}
	ctx, cancel := limited(ctx, "reading the repository", r.FetchLimit)
	defer cancel()
	tags, err := c.tags(ctx)
	if err != nil {
		return plan, fmt.Errorf("cannot read the repository: %w", err)
	}
	following, problem := consecutive(tags, "tags", r.Series)
	commits := map[string]string{}
	plan.Pairs = append(pinned(slices.Concat(r.Series.Pairs, following), func(name string) (string, error) {
		if commits[name] == "" {
			commits[name] = c.commit(ctx, name)
		}
		if commits[name] == "" {
			return "", lacks(name)
		}
		return commits[name], nil
	}), problem...)
	if r.Series.Commits > 0 || r.Series.Message != "" {
		picked, err := c.history(ctx, r.Series)
		if len(picked) == 0 {
			picked = []Pair{{Problem: cmp.Or(err, errors.New("no commit that has a parent matches")).Error()}}
		}
		plan.Pairs = append(plan.Pairs, picked...)
	}
	return plan, context.Cause(ctx)
}

func (m *Machine) planReleases(ctx context.Context, r manifest.Repository) ([]Pair, error) {
	var releases []string
	if r.Series.Versions != "" {
		var err error
		if releases, err = m.releases(ctx, r.Spec); err != nil {
			return nil, err
		}
	}
	following, problem := consecutive(releases, "releases", r.Series)
	noCommit := func(string) (string, error) { return "", nil }
	return append(pinned(slices.Concat(r.Series.Pairs, following), noCommit), problem...), nil
}

func pinned(names [][2]string, pin func(name string) (string, error)) (pairs []Pair) {
	for _, both := range names {
		old, oldErr := pin(both[0])
		next, newErr := pin(both[1])
		pair := Pair{
			Old: result.Revision{Revision: both[0], Commit: old},
			New: result.Revision{Revision: both[1], Commit: next},
		}
		if err := cmp.Or(oldErr, newErr); err != nil {
			pair.Problem = err.Error()
		}
		pairs = append(pairs, pair)
	}
	return pairs
}

// consecutive pairs each version that the series matches with the next.
// If there are not two, it returns a pair that says so.
func consecutive(versions []string, noun string, series manifest.Series) (pairs [][2]string, problem []Pair) {
	if series.Versions == "" {
		return nil, nil
	}
	versions = slices.DeleteFunc(versions, func(version string) bool {
		matches := func(pattern string) bool { matched, _ := path.Match(pattern, version); return matched }
		return !matches(series.Versions) || slices.ContainsFunc(series.Except, matches)
	})
	if len(versions) < 2 {
		text := fmt.Sprintf("a pair needs two %s that match %q, and it has %d", noun, series.Versions, len(versions))
		return nil, []Pair{{Problem: text}}
	}
	slices.SortFunc(versions, compareVersions)
	for i := range versions[1:] {
		pairs = append(pairs, [2]string(versions[i:]))
	}
	return lastOf(pairs, series.Last), nil
}

// lastOf keeps everything for 0.
func lastOf[T any](all []T, n int) []T {
	if n == 0 || n > len(all) {
		return all
	}
	return all[len(all)-n:]
}

// digestFiles stands for the contents of a file or a folder, so that an edit is not taken for a finished comparison.
func digestFiles(name string) (string, error) {
	root, err := filepath.EvalSymlinks(name)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	err = filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		} else if entry.IsDir() && (entry.Name() == "__pycache__" || entry.Name() == ".git") {
			return fs.SkipDir
		} else if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
			return nil
		}
		content, err := os.Open(file)
		if err != nil {
			return err
		}
		defer content.Close()
		size, err := io.Copy(hash, content)
		if file != root {
			fmt.Fprintf(hash, "\n%q %d\n", file[len(root):], size)
		}
		return err
	})
	return "sha256:" + hex.EncodeToString(hash.Sum(nil)), err
}
