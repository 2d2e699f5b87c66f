package witness

import (
	"bytes"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// changedLines holds, for each side, the lines of a file that the other side lacks.
type changedLines [sides]map[int]bool

func diffLines(old, new string) changedLines {
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0
	a, b, _ := differ.DiffLinesToRunes(old, new)
	changed, line := changedLines{{}, {}}, [sides]int{}
	for _, diff := range differ.DiffMainRunes(a, b, false) {
		for range utf8.RuneCountInString(diff.Text) {
			for side, absent := range [sides]diffmatchpatch.Operation{diffmatchpatch.DiffInsert, diffmatchpatch.DiffDelete} {
				if diff.Type != absent {
					line[side]++
					changed[side][line[side]] = diff.Type != diffmatchpatch.DiffEqual
				}
			}
		}
	}
	return changed
}

// changedIn returns the changed lines of a file on one side. Under a contract they are the target's own.
func (s *Search) changedIn(side int, file string) map[int]bool {
	if s.claims != nil && file == s.old.Module.Path {
		return s.claims.lines
	} else if s.claims != nil {
		return nil
	}
	paths := [sides]string{file, file}
	if file == s.aims[side].Path {
		paths = [sides]string{s.aims[oldSide].Path, s.aims[newSide].Path}
	}
	known, ok := s.searcher.changed.Load(paths)
	if !ok {
		old, _ := fs.ReadFile(s.searcher.options.Old.FS, paths[oldSide]) // a file that is absent has no lines
		new, _ := fs.ReadFile(s.searcher.options.New.FS, paths[newSide])
		known = diffLines(string(old), string(new))
		s.searcher.changed.Store(paths, known)
	}
	return known.(changedLines)[side]
}

const (
	mostSamples    = 120
	mostSampleSize = 1200
)

var (
	sampleFolder = regexp.MustCompile(`(^|/)(tests?/(.*/)?(data|cases|fixtures|samples)|testdata)/`)
	paragraphEnd = regexp.MustCompile(`\n\n+(\S)`)
)

// changedSamples returns texts from the tests' data files: the paragraphs that changed, and a few others.
// A change in behaviour usually comes with the input that shows it.
func changedSamples(old, new fs.FS) (changed, others []string) {
	_ = fs.WalkDir(new, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !sampleFolder.MatchString(name) || path.Ext(name) == ".png" {
			return nil
		}
		after, _ := fs.ReadFile(new, name)
		before, _ := fs.ReadFile(old, name)
		if !utf8.Valid(after) {
			return nil
		}
		parts := slices.DeleteFunc(paragraphs(string(after)), func(part string) bool { return len(part) > mostSampleSize })
		if bytes.Equal(before, after) {
			others = append(others, parts[:min(len(parts), 2)]...)
			return nil
		}
		changed = append(changed, slices.DeleteFunc(parts, func(part string) bool { return bytes.Contains(before, []byte(part)) })...)
		return nil
	})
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
