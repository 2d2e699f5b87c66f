package history

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
	"github.com/go-git/go-git/v5/plumbing/format/index"
)

// workingTree lists the tracked files, and the untracked ones that are not
// ignored, as they are on disk. Files outside a sparse checkout come from the index.
func (r *repository) workingTree() (*side, error) {
	if r.workTree == "" {
		return nil, errors.New("this repository has no working tree; name the new revision too")
	}
	staged, err := r.refs.Index()
	if errors.Is(err, index.ErrUnknownExtension) {
		return nil, errors.New("cannot read a split or sparse index; name the new revision, or run `git update-index --no-split-index` or `git sparse-checkout reapply --no-sparse-index`")
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the index: %w; name the new revision, or check the repository with `git status`", err)
	}
	s := &side{name: "working tree", submodules: map[string]string{}, missing: map[string]string{}}
	if s.files, err = listFolder(r.workTree, r.ignoreRules()); err != nil {
		return nil, err
	}
	for _, file := range staged.Entries {
		if _, listed := s.files[file.Name]; listed && file.Mode != filemode.Submodule {
			continue
		}
		if file.Mode != filemode.Submodule && (s.files.addFromDisk(file.Name, filepath.Join(r.workTree, file.Name)) || !file.SkipWorktree) {
			continue
		}
		if err := r.addObject(s, file.Name, file.Mode, file.Hash); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// ignoreRules returns a test for ignored paths, which picks up each folder's rules as it is asked about the folder.
func (r *repository) ignoreRules() func(name string, isFolder bool) bool {
	var rules []gitignore.Pattern
	add := func(file string, folder []string) {
		text, _ := os.ReadFile(file) // like git, do without rules that cannot be read
		for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
			if line = strings.TrimRight(line, "\r\n"); line != "" && line[0] != '#' {
				rules = append(rules, gitignore.ParsePattern(line, folder))
			}
		}
	}
	add(r.excludesFile(), nil)
	add(filepath.Join(r.common, "info", "exclude"), nil)
	add(filepath.Join(r.workTree, ".gitignore"), nil)
	return func(name string, isFolder bool) bool {
		parts := strings.Split(name, "/")
		ignored := gitignore.NewMatcher(rules).Match(parts, isFolder)
		if isFolder && !ignored {
			add(filepath.Join(r.workTree, name, ".gitignore"), parts)
		}
		return ignored
	}
}

// excludesFile returns the file of the user's own ignore rules.
func (r *repository) excludesFile() string {
	home, _ := os.UserHomeDir()
	settings := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), path.Join(home, ".config"))
	for _, file := range []string{path.Join(r.common, "config"), path.Join(home, ".gitconfig"), path.Join(settings, "git", "config")} {
		config, _ := readConfig(file)
		if name := config.Section("core").Option("excludesFile"); name != "" {
			if rest, found := strings.CutPrefix(name, "~/"); found {
				return path.Join(home, rest)
			}
			return from(r.workTree, name)
		}
	}
	return path.Join(settings, "git", "ignore")
}
