package edits

import (
	"bytes"
	"io/fs"
	"path"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
	"asbefore/internal/result"
)

// This file makes the edits of files that are not the project's own Python code.

// isCode reports whether a Python file is read statement by statement.
func (l *Ledger) isCode(p *project.Project, file string, selectors Selectors) bool {
	if selectors.PointInto(p, file) {
		return true
	}
	return !isBuildScript(p, file) && l.inertByPlace(file) == ""
}

var buildScripts = pyast.Names("setup.py hatch_build.py pdm_build.py")

func isBuildScript(p *project.Project, file string) bool {
	return buildScripts[path.Base(file)] && p.IsTest(file)
}

func (l *Ledger) fileEdit(file string) *Edit {
	e := &Edit{Path: file, Name: result.FileEdit, Inert: l.inertByPlace(file)}
	if e.Inert == "" {
		e.Inert = l.inertByContent(file)
	}
	if e.Inert != "" {
		return e
	}
	e.Fingerprints = [2]string{l.contentDigest(0, file), l.contentDigest(1, file)}
	if decidesInstallation(file) {
		e.obstruct(result.CodeNotPython, DecidesInstallation)
	} else {
		e.obstruct(result.CodeNotPython, "it is not Python, and code may read it")
	}
	return e
}

// DecidesInstallation is the obstacle of a file that declares or locks the dependencies.
const DecidesInstallation = "it decides what is installed, and both versions ran in one environment"

var declaresPackages = pyast.Names("pyproject.toml setup.cfg Pipfile environment.yml MANIFEST.in")

func decidesInstallation(file string) bool {
	base := path.Base(file)
	return declaresPackages[base] || buildScripts[base] ||
		strings.HasSuffix(base, ".lock") || strings.HasPrefix(base, "requirements")
}

func (l *Ledger) contentDigest(side int, file string) string {
	content, err := fs.ReadFile(l.sides()[side].FS, file)
	if err != nil {
		return Digest()
	}
	return Digest(string(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))))
}

// Unread returns the edit of something that the snapshots leave out, such as a submodule, from its two hashes.
// Only what is named like a data file can be inert by its place, since anything else may be code that is imported.
func (l *Ledger) Unread(file, why, old, new string) *Edit {
	l.mu.Lock()
	defer l.mu.Unlock()
	if isData := path.Ext(file) != "" && !isPython(file); isData && l.inertByPlace(file) != "" {
		return &Edit{Path: file, Name: result.FileEdit, Inert: l.inertByPlace(file)}
	}
	return undecided(file, why, old, new)
}

func undecided(file, why, old, new string) *Edit {
	e := &Edit{Path: file, Name: result.FileEdit, Fingerprints: [2]string{Digest(old), Digest(new)}}
	e.obstruct(result.CodeNotPython, "%s", why)
	return e
}

// lostModes returns an edit for each script that is as it was, but can no longer be executed.
func (l *Ledger) lostModes() (all []*Edit) {
	if l.old == l.new {
		return nil
	}
	mayExecute := func(p *project.Project, file string) bool {
		info, err := fs.Stat(p.FS, file)
		return err != nil || info.Mode()&0o100 != 0
	}
	for _, file := range slices.Concat(l.old.Paths(), l.old.Data()) {
		if !mayExecute(l.old, file) || mayExecute(l.new, file) || l.inertByPlace(file) != "" {
			continue
		}
		content, _ := fs.ReadFile(l.new.FS, file) // one that cannot be read is no script
		if bytes.HasPrefix(content, []byte("#!")) && l.contentDigest(0, file) == l.contentDigest(1, file) {
			all = append(all, undecided(file, "it can no longer be executed", "executable", ""))
		}
	}
	return all
}
