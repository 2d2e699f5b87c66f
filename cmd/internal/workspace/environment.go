package workspace

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"

	"asbefore/history"
	"asbefore/history/runner"
	"asbefore/internal/python"
)

// FindEnvironment finds what the code of some revisions gets to see when it runs:
// its packages, and files beside its own.
func FindEnvironment(
	ctx context.Context, py *python.Interpreter, variables map[string]string, pair *history.Pair,
	revisions ...history.Revision,
) (*runner.Environment, error) {
	var sources []runner.Source
	for _, revision := range revisions {
		source := runner.Source{FS: revision.FS, Home: pair.WorkTree, Absent: pair.Absent}
		if source.Home == "" {
			source.Home = homeOf(revision)
		} else {
			source.IsWorkTree = exists(filepath.Join(source.Home, ".git"))
		}
		sources = append(sources, source)
	}
	return runner.FindEnvironment(ctx, py, variables, sources...)
}

// homeOf returns the folder that stands for the root of a revision that was named by its folder, or "".
func homeOf(revision history.Revision) string {
	if revision.Commit != "" {
		return ""
	}
	folder, err := filepath.Abs(revision.Name)
	if err == nil {
		folder, err = filepath.EvalSymlinks(folder)
	}
	if err != nil {
		return ""
	}
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return ""
	}
	has := func(name string) bool {
		_, err := fs.Stat(revision.FS, name)
		return err == nil
	}
	// A folder that is itself a package is read one level down, so the revision's root is the folder's parent.
	switch {
	case !exists(filepath.Join(folder, "__init__.py")) || has("__init__.py"):
		return folder
	case has(filepath.Base(folder)):
		return filepath.Dir(folder)
	}
	return "" // the package is read under another name
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
