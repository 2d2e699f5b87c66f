package project

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"asbefore/internal/python"
)

// This file is the index of words. It tells, without parsing, which files a question about the whole project can
// skip. It does not know comments and strings from code, so it errs towards listing a file.

// file is a file's bytes and its words.
type file struct {
	source       func() (string, error)
	words        func() map[string]position
	findsModules func() bool // remembers mayFindModules
	isTest       bool
}

// position says in which positions a word occurs.
type position uint16

const (
	anywhere   position = 1 << iota
	dotted              // after a dot
	assignable          // after a dot, and not called, indexed or followed by another dot
	indexed             // after a dot, and indexed or followed by another dot
	defined             // after def or class, or where it may be assigned
	bare                // used as a value: outside an import line, and before no dot or parenthesis
	beforeDot           // as "from" is in a relative import
	renamed             // before "as"
	aliased             // last in its statement, and after "=" or a dot: y = x, or y = m.x
	inQuotes            // with a quotation mark on each side
	inTemplate          // next to a placeholder: "get_%s", f"{kind}_size"
)

type wordsKey string

func newFile(p *Project, name string) *file {
	f := &file{source: sync.OnceValues(func() (string, error) {
		data, err := fs.ReadFile(p.FS, name)
		return string(data), err
	})}
	f.words = sync.OnceValue(func() map[string]position {
		source, _ := f.source() // an unreadable file is reported as a broken module
		return python.Memo(p.Python, wordsKey(source), func() map[string]position { return scanWords(source) })
	})
	f.findsModules = sync.OnceValue(f.mayFindModules)
	return f
}

func isWordByte(b byte) bool {
	return b == '_' || b >= utf8.RuneSelf || 'a' <= b|0x20 && b|0x20 <= 'z' || '0' <= b && b <= '9'
}

func scanWords(source string) map[string]position {
	words := map[string]position{}
	source = strings.TrimPrefix(source, "\ufeff")
	previous, importing, dotBeforeComment := "", false, false
	for i := 0; i < len(source); {
		start := i
		for i < len(source) && isWordByte(source[i]) {
			i++
		}
		if i == start {
			i++
			switch c := source[start]; c {
			case '\n', '\r', ';', ':':
				importing = false
			case ' ', '\t', '\f', '\\':
			default:
				dotBeforeComment = dotBeforeComment || c == '#' && previous == "."
				previous = source[start:i]
				if c == '*' && importing {
					words["*"] = anywhere
				}
			}
			continue
		}
		word := source[start:i]
		importing = importing || word == "import"
		words[word] |= positionOf(previous, strings.TrimLeft(source[i:], " \t"), importing, dotBeforeComment)
		words[word] |= positionInString(source[:start], source[i:])
		previous = word
	}
	return words
}

func positionOf(previous, rest string, importing, dotBeforeComment bool) position {
	use := anywhere
	ends := !startsWithAny(rest, "(.[")
	if previous == "." || dotBeforeComment {
		use |= dotted
		if ends {
			use |= assignable
		} else if rest[0] != '(' {
			use |= indexed
		}
	}
	if previous == "def" || previous == "class" || ends {
		use |= defined
	}
	if ends && !importing && !strings.HasPrefix(rest, "import ") {
		use |= bare
	}
	if strings.HasPrefix(rest, ".") {
		use |= beforeDot
	}
	if after, found := strings.CutPrefix(rest, "as"); found && startsWithAny(after, " \t\\\r\n") {
		use |= renamed
	}
	if (previous == "=" || previous == ".") && (rest == "" || startsWithAny(rest, "\r\n;#")) {
		use |= aliased
	}
	return use
}

// positionInString judges a word by the characters that touch it.
func positionInString(before, after string) (use position) {
	const quotes = `"'`
	last := before[max(0, len(before)-1):]
	if startsWithAny(last, quotes) && startsWithAny(after, quotes) {
		use |= inQuotes
	}
	if startsWithAny(last, "}%") || startsWithAny(after, "{%") {
		use |= inTemplate
	}
	return use
}

func startsWithAny(text, characters string) bool {
	return text != "" && strings.IndexByte(characters, text[0]) >= 0
}

func (f *file) has(word string, use position) bool {
	if !isSearchable(word) || f.words()[word]&use != 0 {
		return true
	}
	written := unmangled(word)
	return written != "" && f.has(written, use)
}

// isSearchable reports whether a word is ASCII. Python normalises other identifiers, and files differ in encoding.
func isSearchable(word string) bool {
	for i := range len(word) {
		if word[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// unmangled returns __name for what may be _Class__name, and otherwise "".
func unmangled(word string) string {
	if !strings.HasPrefix(word, "_") || strings.HasSuffix(word, "__") {
		return ""
	}
	if at := strings.Index(word[1:], "__"); at >= 0 {
		return word[at+1:]
	}
	return ""
}

// occurrence is how one file, known by its place among the paths, uses a word.
type occurrence struct {
	file int32
	use  position
}

type wordUse struct {
	word string
	use  position
}

// filesWith returns the files, tests aside, that have the word in such a position.
func (p *Project) filesWith(word string, use position) []string {
	return p.words.Get(wordUse{word, use}, func() (paths []string) {
		if !isSearchable(word) {
			return slices.DeleteFunc(slices.Clone(p.paths), p.IsTest)
		}
		for _, found := range p.occurrences(word) {
			if found.use&use != 0 {
				paths = append(paths, p.paths[found.file])
			}
		}
		if written := unmangled(word); written != "" {
			paths = merged(paths, p.filesWith(written, use))
		}
		return slices.Clip(paths)
	})
}

// SpecialNames returns the words, tests aside, that start and end with two underscores.
func (p *Project) SpecialNames() []string {
	return Memo(p, specialNamesKey{}, func() []string {
		return locked(p, func() []string {
			p.occurrences("")
			return slices.DeleteFunc(slices.Sorted(maps.Keys(p.index)), func(word string) bool {
				return !IsSpecial(word) || strings.Trim(word, "_") == ""
			})
		})
	})
}

type specialNamesKey struct{}

func (p *Project) occurrences(word string) []occurrence {
	if p.index == nil {
		p.index = map[string][]occurrence{}
		for i, path := range p.paths {
			if f := p.files[path]; !f.isTest {
				for word, use := range f.words() {
					p.index[word] = append(p.index[word], occurrence{int32(i), use})
				}
			}
		}
	}
	return p.index[word]
}

// merged returns the paths of all the lists, sorted and each once.
func merged(lists ...[]string) []string {
	paths := slices.Concat(lists...)
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Mentioning returns the modules, tests aside, whose text has the word.
func (p *Project) Mentioning(word string) []*Module {
	return locked(p, func() []*Module { return p.Modules(p.filesWith(word, anywhere)) })
}

// MayReexport returns the modules, tests aside, whose words suggest that they may offer one of this module's globals
// to their own users. For the name "", it is the module itself that they may offer.
func (m *Module) MayReexport(name string) []*Module {
	p := m.Project
	word := cmp.Or(name, stem(m.Path))
	var files []string
	for _, file := range p.FilesWith(stem(m.Path)) {
		f := p.files[file]
		// A private module offers nothing by itself, but a public one may take the name from it in turn.
		isPrivate := slices.ContainsFunc(strings.Split(strings.TrimSuffix(file, ".py"), "/"), IsPrivate)
		offersImports := isPrivate || path.Base(file) == "__init__.py" || f.has("__all__", anywhere)
		if f.has("*", anywhere) || f.has(word, renamed|aliased) || offersImports && f.has(word, anywhere) {
			files = append(files, file)
		}
	}
	return p.Modules(files)
}

// Defining returns the modules, tests aside, in which a class may have a member of that name.
func (p *Project) Defining(word string) []*Module {
	return locked(p, func() (modules []*Module) {
		for _, path := range p.filesWith(word, defined) {
			if p.files[path].has("class", anywhere) {
				modules = append(modules, p.open(path))
			}
		}
		return modules
	})
}

// Accessing returns the modules, tests aside, that may assign an attribute of that name, or fill the container in it.
func (p *Project) Accessing(attr string) []*Module {
	return locked(p, func() []*Module { return p.Modules(p.filesWith(attr, assignable|indexed)) })
}
