package history

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"
)

var (
	step       = regexp.MustCompile(`\^\{(?:commit)?\}|([~^])(\d*)`)
	revision   = regexp.MustCompile(`^([^~^:{}]+)((?:` + step.String() + `)*)$`)
	topLevel   = regexp.MustCompile(`^(refs/.*|[A-Z_]*HEAD)$`)        // the rest of the git folder holds no references
	hashDigits = regexp.MustCompile(`^(?:.+-g)?([0-9a-fA-F]{4,40})$`) // alone, or as `git describe` prints them
)

func orHead(name string) string {
	if name == "" || name == "@" {
		return "HEAD"
	}
	return name
}

func (r *repository) has(name string) bool {
	_, err := r.resolve(name)
	return err == nil
}

// resolve finds the commit that git would, for a name followed by any of ~N, ^N, ^{} and ^{commit}.
func (r *repository) resolve(name string) (*object.Commit, error) {
	parts := revision.FindStringSubmatch(name)
	if parts == nil {
		return nil, fmt.Errorf("cannot read revision %q: only ~N and ^N may follow a name; "+
			"pass the commit that `git rev-parse` prints for it", name)
	}
	hash, err := r.lookUp(orHead(parts[1]))
	if err != nil {
		return nil, err
	}
	commit, err := r.peel(hash)
	if errors.Is(err, plumbing.ErrInvalidType) {
		return nil, fmt.Errorf("%q is not a commit; name a branch, a tag of a commit, or a commit's hash", name)
	} else if err != nil {
		return nil, r.unreadable(name, err)
	}
	for _, s := range step.FindAllStringSubmatch(parts[2], -1) {
		count, _ := strconv.Atoi(cmp.Or(s[2], "1")) // too large a count saturates
		for i := 0; s[1] == "~" && i < count && err == nil; i++ {
			commit, err = r.parent(name, commit, 1)
		}
		if s[1] == "^" && count > 0 {
			commit, err = r.parent(name, commit, count)
		}
		if err != nil {
			return nil, err
		}
	}
	return commit, nil
}

// lookUp follows git's order: a whole hash, then references, then an abbreviated hash.
func (r *repository) lookUp(name string) (plumbing.Hash, error) {
	if plumbing.IsHash(name) && r.objects.has(plumbing.NewHash(name)) {
		return plumbing.NewHash(name), nil
	}
	for _, rule := range plumbing.RefRevParseRules {
		if hash, found := r.reference(fmt.Sprintf(rule, name)); found {
			return hash, nil
		}
	}
	if hash, found := r.reference("refs/remotes/origin/" + name); found {
		if r.remove != nil { // our own clone has no local branches
			return hash, nil
		}
		return hash, fmt.Errorf("unknown revision %q: there is no such local branch; write origin/%[1]s", name)
	}
	if digits := hashDigits.FindStringSubmatch(name); digits != nil {
		return r.abbreviated(name, strings.ToLower(digits[1]))
	}
	return plumbing.ZeroHash, r.unknown(name)
}

func (r *repository) reference(name string) (plumbing.Hash, bool) {
	if !topLevel.MatchString(name) || strings.Contains(name, "..") {
		return plumbing.ZeroHash, false
	}
	found, err := storer.ResolveReference(r.refs, plumbing.ReferenceName(name))
	if err != nil {
		return plumbing.ZeroHash, false
	}
	return found.Hash(), true
}

func (r *repository) abbreviated(name, digits string) (plumbing.Hash, error) {
	hashes, err := r.objects.withPrefix(digits)
	if err != nil {
		return plumbing.ZeroHash, r.unreadable(name, err)
	}
	if len(hashes) > 1 {
		hashes = slices.DeleteFunc(hashes, func(hash plumbing.Hash) bool {
			_, err := r.peel(hash)
			return err != nil
		})
	}
	switch len(hashes) {
	case 0:
		return plumbing.ZeroHash, r.unknown(name)
	case 1:
		return hashes[0], nil
	}
	return plumbing.ZeroHash, fmt.Errorf("%d commits start with %q; give more digits", len(hashes), name)
}

// peel follows tags, and tags of tags, to a commit.
func (r *repository) peel(hash plumbing.Hash) (*object.Commit, error) {
	found, err := r.objects.get(hash)
	if tag, ok := found.(*object.Tag); ok && err == nil {
		return r.peel(tag.Target)
	}
	return as[*object.Commit](found, err)
}

// parent returns a commit's parent, counted from 1.
func (r *repository) parent(name string, commit *object.Commit, number int) (*object.Commit, error) {
	if r.isCutOff(commit) {
		return nil, fmt.Errorf("%q is beyond the history of this shallow clone; %s", name, deepen)
	}
	if number > len(commit.ParentHashes) {
		return nil, fmt.Errorf("%q does not exist: commit %.7s has %d parent(s); see `git log --graph`", name,
			commit.Hash.String(), len(commit.ParentHashes))
	}
	parent, err := r.peel(commit.ParentHashes[number-1])
	if err != nil {
		return nil, r.unreadable(name, err)
	}
	return parent, nil
}

func (r *repository) isCutOff(commit *object.Commit) bool {
	return len(commit.ParentHashes) > 0 && slices.Contains(r.shallow, commit.Hash.String())
}

const deepen = "run `git fetch --unshallow --tags` (in GitHub Actions, check out with fetch-depth: 0)"

func (r *repository) unknown(name string) error {
	switch {
	case name == "HEAD":
		return errors.New("the current branch has no commits yet; commit first, or compare two files or two folders")
	case isPython(name):
		return fmt.Errorf("%q is neither a file nor a revision; check the path", name)
	case len(r.shallow) > 0:
		return fmt.Errorf("unknown revision %q in this shallow clone; fetch it, or %s", name, deepen)
	}
	return fmt.Errorf("unknown revision %q; check it against `git tag` and `git branch -a`, or fetch it", name)
}

func (r *repository) unreadable(what string, err error) error {
	if r.partial && errors.Is(err, plumbing.ErrObjectNotFound) {
		return fmt.Errorf("this partial clone lacks %s; run `git fetch --refetch --no-filter`, or use a full clone",
			what)
	}
	return fmt.Errorf("cannot read %s: %w; check the repository with `git fsck`", what, err)
}
