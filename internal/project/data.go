package project

import (
	"path"
	"slices"
	"strings"
)

// proseSuffixes mark the files of a package that are there for people and type checkers.
var proseSuffixes = []string{".pyi", ".pyc", ".typed", ".md", ".rst"}

// PackagedData returns the files that are not Python and that lie in a package, tests aside.
func (p *Project) PackagedData() []string {
	return slices.DeleteFunc(slices.Clone(p.others), func(file string) bool {
		return p.topPackage(file) == "" || p.IsTest(file) || slices.Contains(proseSuffixes, path.Ext(file))
	})
}

// DataNamed returns the files that are not Python and whose name is the last part of a path.
func (p *Project) DataNamed(text string) []string {
	return p.dataByName[text[strings.LastIndexAny(text, `/\`)+1:]]
}

// Data returns the files that are not Python.
func (p *Project) Data() []string { return p.others }

// Names reports whether a file's name ends a string in some module, tests aside.
func (p *Project) Names(file string) bool {
	name := path.Base(file)
	words := strings.FieldsFunc(name, func(r rune) bool { return !isWordByte(byte(min(r, 0xff))) })
	return len(words) > 0 && locked(p, func() bool {
		return slices.ContainsFunc(p.holding(words[0], anywhere), func(user string) bool {
			source, _ := p.files[user].source()
			return strings.Contains(source, name+`"`) || strings.Contains(source, name+`'`)
		})
	})
}

// SameHash reports whether two revisions are known to have the same bytes in a file, without reading it.
func (p *Project) SameHash(other *Project, file string) bool {
	type hashed interface{ Hash(name string) string }
	ours, known := p.FS.(hashed)
	theirs, alsoKnown := other.FS.(hashed)
	return known && alsoKnown && ours.Hash(file) != "" && ours.Hash(file) == theirs.Hash(file)
}
