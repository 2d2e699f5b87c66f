package python

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/proc"
)

// This file chooses an interpreter where the user names none. pre-commit, uvx and pipx give asbefore an environment of
// its own, which the first two put ahead of the user's. That one lacks the project's packages, so it comes last.

// IsChosen reports whether an environment is active that may be the project's.
// One that was made for asbefore is not, nor is the one that conda activates in every shell.
func IsChosen() bool {
	path := active()
	isCondaBase := os.Getenv("CONDA_DEFAULT_ENV") == "base" && path == In(os.Getenv("CONDA_PREFIX"))
	return path != "" && !isCondaBase && !holdsOnlyAsbefore(prefixOf(path))
}

// active returns the interpreter of the environment that the user has activated, or "".
func active() string {
	// pre-commit overwrites the variable, but leaves the user's environment on PATH.
	if prefix := os.Getenv("VIRTUAL_ENV"); os.Getenv("PRE_COMMIT") == "" || !holdsOnlyAsbefore(prefix) {
		if path := In(prefix); path != "" {
			return path
		}
	}
	if path := onPath(); path != "" && isVirtual(prefixOf(path)) {
		return path
	}
	return In(os.Getenv("CONDA_PREFIX"))
}

// In returns the interpreter of an environment, or "".
func In(prefix string) string {
	if prefix == "" {
		return ""
	}
	path, _ := exec.LookPath(filepath.Join(prefix, "bin", "python"))
	return path
}

// Default returns the interpreter that Start tries first.
func Default() string { return defaults()[0] }

// defaults returns one interpreter, and perhaps a second for where the first is too old.
func defaults() []string {
	if path := active(); path != "" {
		return []string{path}
	}
	own, usual := proc.Beside("python3"), onPath()
	switch {
	case own == "" && usual == "":
		return []string{"python3"} // for the error
	case own == "" || own == usual:
		return []string{usual}
	case usual == "" || isVirtual(prefixOf(own)) && !holdsOnlyAsbefore(prefixOf(own)):
		return []string{own}
	}
	return []string{usual, own}
}

// onPath returns the first python3 on PATH that is not that of a tool's environment, or "".
func onPath() string {
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		path, err := exec.LookPath(filepath.Join(folder, "python3"))
		if err == nil && filepath.IsAbs(folder) && !holdsOnlyAsbefore(prefixOf(path)) && !isOfUvx(prefixOf(path)) {
			return path
		}
	}
	return ""
}

func prefixOf(interpreter string) string { return filepath.Dir(filepath.Dir(interpreter)) }

func has(folder, name string) bool {
	_, err := os.Stat(filepath.Join(folder, name))
	return err == nil
}

func isVirtual(prefix string) bool { return prefix != "" && has(prefix, "pyvenv.cfg") }

// isOfUvx reports whether uvx made an environment for some tool, such as the pre-commit that started asbefore.
// It is then installed, with a receipt, or lies two levels down in uv's cache.
func isOfUvx(prefix string) bool {
	target, err := filepath.EvalSymlinks(prefix)
	isCached := strings.HasPrefix(filepath.Base(filepath.Dir(target)), "archive-v") && has(target, "../../CACHEDIR.TAG")
	return err == nil && isVirtual(prefix) && (isCached || has(prefix, "uv-receipt.toml"))
}

// ownPackage matches the metadata of asbefore, of what it depends on, and of what a new environment starts with.
var ownPackage = regexp.MustCompile(`^(asbefore|z3_solver|importlib_resources|zipp|pip|setuptools|wheel)-`)

// holdsOnlyAsbefore reports whether a virtual environment has asbefore, and nothing that a project could need.
func holdsOnlyAsbefore(prefix string) bool {
	if !isVirtual(prefix) || !has(prefix, "bin/asbefore") {
		return false
	}
	installed, _ := fs.Glob(os.DirFS(prefix), "lib/python*/site-packages/*.*-info") // the pattern is well formed
	isOther := func(name string) bool { return !ownPackage.MatchString(filepath.Base(name)) }
	return !slices.ContainsFunc(installed, isOther)
}
