package project

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/python/pyast"
)

// This file answers questions about a revision's files from their names and their words, so that it parses few.

// Data returns the files that are not Python.
func (p *Project) Data() []string { return p.others }

// InPackage reports whether a file lies in a regular package.
func (p *Project) InPackage(file string) bool { return p.topPackage(file) != "" }

// Under returns the Python files in a folder and below it.
func (p *Project) Under(folder string) []string {
	if folder == "." {
		return slices.Clip(p.paths)
	}
	from, _ := slices.BinarySearch(p.paths, folder+"/")
	to, _ := slices.BinarySearch(p.paths, folder+"0") // the character after the slash
	return slices.Clip(p.paths[from:to])
}

// Owns reports whether an absolute import of a top-level name, in a file, finds the project's own code.
func (p *Project) Owns(name, file string) bool {
	own, _ := p.locate(file, false)
	return slices.ContainsFunc(append([]string{own}, p.roots...), func(root string) bool {
		return p.folders[path.Join(root, name)] || p.files[path.Join(root, name+".py")] != nil
	})
}

// FilesWith returns the Python files, tests aside, that have a word.
func (p *Project) FilesWith(word string) []string {
	return locked(p, func() []string { return slices.Clone(p.filesWith(word, anywhere)) })
}

// MatchingLine returns the Python files, tests aside, with a line that has a word and matches a pattern. Like
// FilesWith, it only chooses the files to parse: a comment may match too, so their syntax must decide.
func (p *Project) MatchingLine(word string, pattern *regexp.Regexp) []string {
	return slices.DeleteFunc(p.FilesWith(word), func(file string) bool {
		source, _ := p.files[file].source() // one that cannot be read is reported as a broken module
		for line := range strings.Lines(source) {
			if strings.Contains(line, word) && pattern.MatchString(line) {
				return false
			}
		}
		return true
	})
}

// Aliases returns the names in all the module's import statements.
func (s *syntax) Aliases() []*pyast.Node { return slices.Clip(s.aliases) }

// ExposesGlobals reports whether the module's own code may read its globals by computed names.
func (s *syntax) ExposesGlobals() bool { return len(s.globalReaders)+len(s.rebinds[""]) > 0 }

// Listed returns the names in __all__, if those are certain.
func (m *Module) Listed() (names []string, certain bool) {
	m.Project.mu.Lock()
	defer m.Project.mu.Unlock()
	m.run()
	if m.globals["__all__"] == nil {
		return nil, false
	}
	return m.exports(m)
}
