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
	if p.IsTest(file) && selectors.PointInto(p, file) {
		return true
	}
	if isBuildScript(p, file) {
		return false
	}
	return l.inertPlace(file) == "" || selectors.PointInto(p, file)
}

func isBuildScript(p *project.Project, file string) bool {
	return p.IsTest(file) && slices.Contains([]string{"setup.py", "hatch_build.py", "pdm_build.py"}, path.Base(file))
}

func (l *Ledger) fileEdit(file string) *Edit {
	e := &Edit{Path: file, Name: result.FileEdit, Inert: l.inertPlace(file)}
	if e.Inert == "" {
		e.Inert = l.inertContent(file)
	}
	if e.Inert != "" {
		return e
	}
	e.Fingerprints = [2]string{l.contentDigest(0, file), l.contentDigest(1, file)}
	switch base := path.Base(file); {
	case declaresPackages[base] || strings.HasSuffix(base, ".lock") || strings.HasPrefix(base, "requirements"):
		e.obstruct(result.CodeNotPython, "it decides what is installed, and both versions ran in one environment")
	default:
		e.obstruct(result.CodeNotPython, "it is not Python, and code may read it")
	}
	return e
}

var declaresPackages = pyast.Names("pyproject.toml setup.py setup.cfg Pipfile environment.yml MANIFEST.in hatch_build.py pdm_build.py")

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
	if suffix := path.Ext(file); suffix != "" && suffix != ".py" && l.inertPlace(file) != "" {
		return &Edit{Path: file, Name: result.FileEdit, Inert: l.inertPlace(file)}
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
	executable := func(p *project.Project, file string) bool {
		info, err := fs.Stat(p.FS, file)
		return err != nil || info.Mode()&0o100 != 0
	}
	for _, file := range slices.Concat(l.old.Paths(), l.old.Data()) {
		if l.old != l.new && executable(l.old, file) && !executable(l.new, file) && l.inertPlace(file) == "" {
			if content, _ := fs.ReadFile(l.new.FS, file); bytes.HasPrefix(content, []byte("#!")) && l.contentDigest(0, file) == l.contentDigest(1, file) {
				all = append(all, undecided(file, "it can no longer be executed", "executable", ""))
			}
		}
	}
	return all
}
