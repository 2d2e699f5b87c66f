package pipeline

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"asbefore/history"
	"asbefore/history/runner"
	"asbefore/internal/python"
	"asbefore/internal/result"
)

// survey finds what the code of some revisions of a pair gets to see.
func survey(
	ctx context.Context, py *python.Interpreter, variables map[string]string, pair *history.Pair,
	revisions ...history.Revision,
) (*runner.Environment, error) {
	var sources []runner.Source
	for _, revision := range revisions {
		source := runner.Source{FS: revision.FS, Home: pair.WorkTree, Absent: pair.Absent}
		if _, err := os.Stat(filepath.Join(source.Home, ".git")); source.Home == "" {
			source.Home = homeOf(revision)
		} else {
			source.IsWorkTree = err == nil
		}
		sources = append(sources, source)
	}
	return runner.FindEnvironment(ctx, py, variables, sources...)
}

// homeOf returns the folder that stands for the root of a revision that was named by its folder, or "".
func homeOf(revision history.Revision) string {
	folder, err := filepath.Abs(revision.Name)
	if err == nil {
		folder, err = filepath.EvalSymlinks(folder)
	}
	if info, statErr := os.Stat(folder); err != nil || statErr != nil || !info.IsDir() || revision.Commit != "" {
		return ""
	}
	_, onDisk := os.Stat(filepath.Join(folder, "__init__.py"))
	if _, atRoot := fs.Stat(revision.FS, "__init__.py"); onDisk != nil || atRoot == nil {
		return folder
	}
	if _, err := fs.Stat(revision.FS, filepath.Base(folder)); err != nil { // a package that was given another name
		return ""
	}
	return filepath.Dir(folder)
}

// setVariables makes each witness start by setting the variables that it ran with.
func setVariables(statement string, r *result.Result) {
	for _, witnesses := range [][]result.Witness{r.Witnesses, r.Caveats} {
		for i := range witnesses {
			switch w := &witnesses[i]; {
			case statement == "" || strings.HasPrefix(w.Setup, statement):
			case w.Setup == "":
				w.Setup = statement
			case strings.HasPrefix(w.Setup, "#"):
				w.Setup = statement + "  " + w.Setup
			default:
				w.Setup = statement + "; " + w.Setup
			}
		}
	}
}
