package edits

import (
	"crypto/sha256"
	"io/fs"
	"slices"
	"strings"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
	"asbefore/internal/pyval"
)

// A unit of the kind data is named by its file, and counts where reached code spells that name and opens files.
// The one with no name is all the files in packages, for code that can find its own.

var fileModules = pyast.Names("pathlib configparser sqlite3 shutil fileinput linecache zipfile")

// filesReadBy notes which of the project's data files something outside it may read.
func (s *scan) filesReadBy(name string) {
	top := topName(name)
	switch {
	case top == "pkgutil" || top == "pkg_resources" || top == "importlib_resources" || strings.HasPrefix(name, "importlib.resources"):
		s.link(data, nil, "")
	case strings.HasSuffix(name, ".open") || fileModules[top]:
		s.traits |= opensFiles
	}
}

// constant prints a constant, and links the data files that it names.
func (s *scan) constant(v pyval.Value) {
	s.write(v)
	s.filesNamedBy(v)
}

func (s *scan) filesNamedBy(v pyval.Value) {
	for _, item := range v.Items {
		s.filesNamedBy(item)
	}
	if v.Kind != pyval.KindStr {
		return
	}
	for _, p := range s.ledger.sides() {
		for _, file := range p.DataNamed(string(v.Text)) {
			s.link(spelled, nil, file)
		}
	}
}

// dataFiles prints what one side has in a file or, for "", in the packaged files of either side.
func (s *scan) dataFiles(p *project.Project, file string) {
	files := []string{file}
	if file == "" {
		files = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.ledger.old.PackagedData(), s.ledger.new.PackagedData()))))
		s.traits |= opensFiles
	}
	for _, file := range files {
		content, err := fs.ReadFile(p.FS, file)
		s.write(sha256.Sum256(content), err == nil)
	}
}

// dataChanged reports whether a file differs that some code might read.
func (c *Ledger) dataChanged() bool {
	for _, p := range c.sides() {
		packaged := p.PackagedData()
		slices.Sort(packaged)
		for _, file := range p.Data() {
			if c.old.SameHash(c.new, file) {
				continue
			}
			if _, found := slices.BinarySearch(packaged, file); (found || p.Names(file)) && c.expand(c.unit(data, nil, file)).changed {
				return true
			}
		}
	}
	return false
}
