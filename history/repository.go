package history

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"

	"asbefore/internal/proc"
)

// repository reads a git repository through go-git's storage layer. The layer
// above it refuses extensions that do not matter to a reader, and misreads some revisions.
type repository struct {
	start     string // the folder where the search for the repository began
	workTree  string // "" if bare
	gitFolder string
	common    string // the git folder that all linked worktrees share
	remove    func() // set if common is our own temporary clone
	partial   bool
	shallow   []string // commits whose parents were cut off

	refs       *filesystem.Storage
	objects    *objects
	config     config
	submodules map[string]*repository // those that are open, by path
}

// remote matches scheme://... and git's short form for SSH, user@host:path.
var remote = regexp.MustCompile(`^([a-z+]+://|[\w.-]+@[\w.-]+:)`)

func openRepository(ctx context.Context, location string) (*repository, error) {
	if remote.MatchString(location) {
		return clone(ctx, location)
	}
	start, err := filepath.Abs(location)
	if err == nil {
		start, err = filepath.EvalSymlinks(start)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open repository %s: %w; give --repo a folder or a URL", location,
			errors.Unwrap(err))
	}
	for folder := start; ; folder = filepath.Dir(folder) {
		gitFolder := dotGit(folder)
		switch {
		case isGitFolder(gitFolder):
			return load(&repository{start: start, workTree: folder}, gitFolder)
		case gitFolder != filepath.Join(folder, ".git"):
			return nil, fmt.Errorf("%s points to a repository at %s that is gone; run `git worktree repair`",
				folder, gitFolder)
		case isGitFolder(folder):
			return load(&repository{start: start}, folder)
		case folder == filepath.Dir(folder):
			return nil, fmt.Errorf("%s is not in a git repository; "+
				"name one with --repo, or compare two files or two folders", start)
		}
	}
}

// dotGit returns a folder's .git, or the folder to which that points if it is a file.
func dotGit(folder string) string {
	if target, found := strings.CutPrefix(readText(filepath.Join(folder, ".git")), "gitdir: "); found {
		return from(folder, target)
	}
	return filepath.Join(folder, ".git")
}

func isGitFolder(folder string) bool {
	has := func(name string) bool { return exists(filepath.Join(folder, name)) }
	return has("HEAD") && (has("objects") || has("commondir"))
}

func load(r *repository, gitFolder string) (*repository, error) {
	r.common = from(gitFolder, readText(filepath.Join(gitFolder, "commondir")))
	if err := checkFormat(r.common); err != nil {
		return nil, err
	}
	r.gitFolder, r.config, r.submodules = gitFolder, readConfig(gitFolder, r.common), map[string]*repository{}
	promised, _ := filepath.Glob(filepath.Join(r.common, "objects", "pack", "*.promisor"))
	r.partial = len(promised) > 0
	r.shallow = strings.Fields(readText(filepath.Join(r.common, "shallow")))
	files := dotgit.NewRepositoryFilesystem(osfs.New(gitFolder), osfs.New(r.common))
	r.refs = filesystem.NewStorage(files, cache.NewObjectLRU(0))
	r.objects = openObjects(filepath.Join(r.common, "objects"))
	return r, nil
}

// clone fetches a repository into a temporary folder.
func clone(ctx context.Context, address string) (*repository, error) {
	folder, remove, err := proc.TempFolder("asbefore-clone-")
	if err != nil {
		return nil, fmt.Errorf("%w; set TMPDIR to a folder that can be written", err)
	}
	options := &git.CloneOptions{URL: address, Tags: git.AllTags}
	if _, err := git.PlainCloneContext(ctx, folder, true, options); err != nil {
		remove()
		cause, _, _ := strings.Cut(err.Error(), "\n")
		message := fmt.Sprintf("cannot clone %s: %s; check the URL, or clone it with git and give --repo the folder",
			address, strings.TrimRight(cause, ": "))
		if parsed, err := url.Parse(address); err == nil && parsed.User != nil {
			message = strings.ReplaceAll(message, parsed.User.String()+"@", "") // it may be a token
		}
		return nil, errors.New(message)
	}
	return load(&repository{start: folder, remove: remove}, folder)
}

func (r *repository) close() {
	r.objects.close()
	for _, sub := range r.submodules {
		sub.close()
	}
	if r.remove != nil {
		r.remove()
	}
}

// readText returns the trimmed text of one of git's optional files, or "".
func readText(file string) string {
	text, _ := os.ReadFile(file)
	return strings.TrimSpace(string(text))
}

// from resolves a path that may be relative to a folder.
func from(folder, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(folder, name)
}
