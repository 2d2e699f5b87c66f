package reflection

import (
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// probesNothing lists the libraries that use only the special methods of their arguments.
var probesNothing = pyast.Names(`__future__ abc base64 binascii bisect cmath collections copy dataclasses decimal enum
	errno fnmatch fractions functools hashlib heapq itertools keyword math numbers operator os pathlib random re
	statistics string struct sys textwrap time types typing unicodedata uuid warnings`)

// ImportsLibrary reports whether the project imports, from outside itself, a top-level name for which the test holds.
// It usually parses one file, or none.
func ImportsLibrary(p *project.Project, wanted func(name string) bool) bool {
	return slices.ContainsFunc(libraryCandidates(p), func(c candidate) bool {
		return wanted(c.library) && mayImport(p.Module(c.file), c.library)
	})
}

// candidate is a file with a line that looks like an import of a library.
type candidate struct{ file, library string }

type candidatesKey struct{}

// libraryCandidates is an index that spares parsing the whole project.
func libraryCandidates(p *project.Project) []candidate {
	return project.Memo(p, candidatesKey{}, func() (all []candidate) {
		for _, file := range p.Paths() {
			if p.IsTest(file) {
				continue
			}
			source, _ := p.Source(file) // one that cannot be read imports nothing
			for _, name := range importedNames(source) {
				isOurs := !p.Python.IsStdlib(name) && p.Owns(name, file)
				if !isOurs && name != "typing_extensions" {
					all = append(all, candidate{file, name})
				}
			}
		}
		return all
	})
}

var (
	importLine = regexp.MustCompile(`(?:^|[:;\r\x{feff}])[ \t\f]*(?:lazy[ \t]+)?` +
		`(?:from[ \t]+([\pL\pN_]+)[\pL\pN_. \t]*[ \t]import\b|import[ \t]+([\pL\pN_., \t]+?)[ \t]*(?:$|[#;\\\r\n]))`)
	continuations = strings.NewReplacer("\\\r\n", " ", "\\\n", " ")
)

// importedNames returns the top-level names in the lines of a text that look like absolute imports.
func importedNames(source string) (names []string) {
	for line := range strings.Lines(continuations.Replace(source)) {
		if !strings.Contains(line, "import") {
			continue
		}
		for _, match := range importLine.FindAllStringSubmatch(line, -1) {
			for item := range strings.SplitSeq(match[1]+match[2], ",") {
				words := strings.Fields(item) // a.b as c
				if len(words) > 0 && syntax.FirstPart(words[0]) != "" {
					names = append(names, syntax.FirstPart(words[0]))
				}
			}
		}
	}
	return names
}

// mayImport also counts a string that names the library, since it may be code for exec.
func mayImport(m *project.Module, library string) bool {
	return m.Err != nil || m.Tree.Any(func(n *pyast.Node) bool {
		return n.Is(pyast.Alias) && syntax.FirstPart(n.Name()) == library ||
			syntax.FirstPart(n.ModuleName()) == library ||
			syntax.StringHasWord(n, library)
	})
}
