package witness

import (
	"bytes"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"asbefore/internal/analysis/project"
)

const (
	mostExampleSize = 400_000
	mostSamples     = 120
	mostSampleSize  = 1200
)

var (
	showsUse     = regexp.MustCompile(`((^|/)(test|doc|example|README).*\.(py|doctest|md|rst|txt)|_test\.py)$`)
	unread       = regexp.MustCompile(`(^|/)(data|node_modules|\.[^/]+)/`)
	sampleFolder = regexp.MustCompile(`(^|/)(tests?/(.*/)?(data|cases|fixtures|samples)|testdata)/`)
	paragraphEnd = regexp.MustCompile(`\n\n+(\S)`)
)

// example is a test or a document.
type example struct{ path, text string }

// hashOf returns a name that only files with the same content have, or "".
func hashOf(files fs.FS, name string) string {
	if hashed, ok := files.(interface{ Hash(string) string }); ok {
		return hashed.Hash(name)
	}
	return ""
}

func pathsIn(files fs.FS, pattern *regexp.Regexp) (paths []string) {
	_ = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && pattern.MatchString(name) {
			paths = append(paths, name)
		}
		return nil
	})
	return paths
}

// readExamples reads a revision's tests and documents, but none that the other revision has read.
func (s *Searcher) readExamples(files fs.FS) (all []example) {
	for _, name := range slices.DeleteFunc(pathsIn(files, showsUse), unread.MatchString) {
		read := sync.OnceValue(func() string {
			if data, _ := fs.ReadFile(files, name); len(data) <= mostExampleSize {
				return string(data)
			}
			return ""
		})
		if hash := hashOf(files, name); hash != "" {
			known, _ := s.texts.LoadOrStore(hash, read)
			read = known.(func() string)
		}
		all = append(all, example{name, read()})
	}
	return all
}

// examplesOf returns the paths of the tests and documents that say most about a callable, the best first.
func (s *Searcher) examplesOf(side int, c *project.Callable, most int) (paths []string) {
	module := c.Module.Name
	top, _, _ := strings.Cut(module, ".")
	ranks := map[string]int{}
	for _, e := range s.examples[side]() {
		if e.path == c.Module.Path || !strings.Contains(e.text, top) {
			continue
		}
		weigh := func(weight int, text, part string) {
			if strings.Contains(text, part) {
				ranks[e.path] += weight
			}
		}
		weigh(4, e.text, module)
		weigh(2, e.path, module[strings.LastIndexByte(module, '.')+1:])
		for name := range strings.SplitSeq(c.Name, ".") {
			weigh(3, e.text, name)
		}
		paths = append(paths, e.path)
	}
	slices.SortStableFunc(paths, func(a, b string) int { return ranks[b] - ranks[a] })
	paths = paths[:min(len(paths), most)]
	if len(paths) > 0 {
		best := ranks[paths[0]]
		paths = slices.DeleteFunc(paths, func(path string) bool { return ranks[path] < best-5 })
	}
	return paths
}

// changedSamples returns texts from the tests' data files: the paragraphs that changed, and a few others.
// A change in behaviour usually comes with the input that shows it.
func changedSamples(old, new fs.FS) (changed, others []string) {
	read := func(name string) []string {
		data, _ := fs.ReadFile(new, name)
		if !utf8.Valid(data) {
			return nil
		}
		return slices.DeleteFunc(paragraphs(string(data)), func(part string) bool { return len(part) > mostSampleSize })
	}
	var same []string
	for _, name := range pathsIn(new, sampleFolder) {
		if path.Ext(name) == ".png" {
			continue
		}
		if hash := hashOf(new, name); hash != "" && hash == hashOf(old, name) {
			same = append(same, name)
			continue
		}
		before, _ := fs.ReadFile(old, name)
		fresh := slices.DeleteFunc(read(name), func(part string) bool { return bytes.Contains(before, []byte(part)) })
		changed = append(changed, fresh...)
		if len(fresh) == 0 {
			same = append(same, name)
		}
	}
	for _, name := range thinned(same) {
		parts := read(name)
		others = append(others, parts[:min(len(parts), 2)]...)
	}
	return thinned(changed), thinned(others)
}

func thinned(texts []string) (kept []string) {
	for i := 0; i < len(texts); i += 1 + len(texts)/mostSamples {
		kept = append(kept, texts[i])
	}
	return kept
}

func paragraphs(text string) []string {
	return strings.Split(paragraphEnd.ReplaceAllString(text, "\n\x00$1"), "\x00")
}
