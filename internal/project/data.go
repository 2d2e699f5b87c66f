package project

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/pyast"
)

// This file answers questions about a revision's files from their names and their text, so that it parses few.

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
	own, _ := p.locate(file, "")
	return slices.ContainsFunc(append([]string{own}, p.roots...), func(root string) bool {
		return p.folders[path.Join(root, name)] || p.files[path.Join(root, name+".py")] != nil
	})
}

// Spelling returns the Python files, tests aside, that have a word.
func (p *Project) Spelling(word string) []string {
	return locked(p, func() []string { return slices.Clone(p.holding(word, anywhere)) })
}

// Matching returns the Python files, tests aside, that have a word and whose text matches a pattern.
func (p *Project) Matching(word string, pattern *regexp.Regexp) []string {
	return slices.DeleteFunc(p.Spelling(word), func(file string) bool {
		source, _ := p.files[file].source() // one that cannot be read is reported as a broken module
		return !pattern.MatchString(source)
	})
}

// MatchingLine is Matching for a pattern that lies within one line, and has the word. It is far quicker.
func (p *Project) MatchingLine(word string, pattern *regexp.Regexp) []string {
	return slices.DeleteFunc(p.Spelling(word), func(file string) bool {
		source, _ := p.files[file].source() // as above
		for line := range strings.Lines(source) {
			if strings.Contains(line, word) && pattern.MatchString(line) {
				return false
			}
		}
		return true
	})
}

// Spells reports whether a string in the project, tests aside, is a name.
func (p *Project) Spells(name string) bool { return locked(p, func() bool { return p.spells(name) }) }

// Importers returns the modules, tests aside, whose text suggests that they may import this one.
func (m *Module) Importers() []*Module {
	p := m.Project
	files := p.Spelling(stem(m.Path))
	if m.IsPackage() {
		for _, file := range p.Under(strings.TrimSuffix(m.Path, "/__init__.py")) {
			if source, _ := p.files[file].source(); !p.IsTest(file) && fromPackage.MatchString(source) {
				files = append(files, file)
			}
		}
	}
	return p.Modules(merged(files))
}

var fromPackage = regexp.MustCompile(`from\s*\.+\s*import\b`)

// Aliases returns the names in all the module's import statements.
func (s *syntax) Aliases() []*pyast.Node { return slices.Clip(s.aliases) }

// ExposesGlobals reports whether the module's own code may read its globals by computed names.
func (s *syntax) ExposesGlobals() bool { return len(s.exposers)+len(s.rebinds[""]) > 0 }

// Listed returns the names in __all__, if those are certain.
func (m *Module) Listed() (names []string, certain bool) {
	m.Project.mu.Lock()
	defer m.Project.mu.Unlock()
	if m.run(); m.globals["__all__"] == nil {
		return nil, false
	}
	return m.exports(m)
}
