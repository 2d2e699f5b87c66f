package witness

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pytoken"
	"asbefore/witness/worker"
)

// changedLines holds, for each side, the lines of a file that the other side lacks.
type changedLines [sides]map[int]bool

func diffLines(old, new string) changedLines {
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0
	a, b, _ := differ.DiffLinesToRunes(old, new)
	changed, line := changedLines{{}, {}}, [sides]int{}
	onlyInOther := [sides]diffmatchpatch.Operation{diffmatchpatch.DiffInsert, diffmatchpatch.DiffDelete}
	for _, diff := range differ.DiffMainRunes(a, b, false) {
		for range utf8.RuneCountInString(diff.Text) {
			for side, absent := range onlyInOther {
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
	if s.verifying != nil && file == s.old.Module.Path {
		return s.verifying.lines
	} else if s.verifying != nil {
		return nil
	}
	if changed, isFollowed := s.searcher.followedLines(file); isFollowed {
		return changed[side]
	}
	paths := [sides]string{file, file}
	if file == s.targets[side].Path && s.member == "" { // it may have moved
		paths = [sides]string{s.targets[oldSide].Path, s.targets[newSide].Path}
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

// edit is how the target's own text changed.
type edit struct {
	// lines holds, for each side, the lines whose running shows that a change in the body ran.
	lines [sides][]int
	// any means that something changed, be it only the signature or a comment.
	any bool
}

// findEdit compares the target's two texts, wherever each stands. Code says which lines of a side hold code, if that
// is known.
func findEdit(versions [sides]*project.Callable, code [sides][]int) (e edit) {
	var texts [sides][]string
	var first [sides]int
	for side, c := range versions {
		if c != nil {
			first[side] = syntax.FirstLine(c.Node)
			for _, line := range c.Module.Lines(first[side], c.Node.EndLine) {
				texts[side] = append(texts[side], strings.TrimPrefix(line, strings.Repeat(" ", c.Node.Col)))
			}
		}
	}
	changed := diffLines(strings.Join(texts[oldSide], "\n")+"\n", strings.Join(texts[newSide], "\n")+"\n")
	for side, c := range versions {
		hasCode := linesWithCode(strings.Join(texts[side], "\n"))
		for at := range texts[side] {
			if !changed[side][at+1] {
				continue
			}
			e.any = true
			if hasCode[at] {
				e.lines[side] = append(e.lines[side], runsAs(c.Node, first[side]+at, code[side])...)
			}
		}
		e.lines[side] = slices.Compact(slices.Sorted(slices.Values(e.lines[side])))
	}
	return e
}

// linesWithCode returns the lines, counted from 0, that hold more than a comment. Within a string literal even a blank
// line does, and so does one that starts with #.
func linesWithCode(text string) map[int]bool {
	found, line, at := map[int]bool{}, 0, 0
	for _, token := range pytoken.Code(text) {
		line += strings.Count(text[at:token.At], "\n")
		for within := range strings.Count(token.Text, "\n") + 1 {
			found[line+within] = true
		}
		at = token.At
	}
	return found
}

// runsAs returns the line, if any, at which a tracer sees a line of a def's body run. A line within a long literal
// runs as its statement does, and else: as the statement that follows it.
func runsAs(def *pyast.Node, line int, code []int) []int {
	if line < syntax.FirstLine(def.Body()[0]) || line == def.Line {
		return nil
	}
	if slices.Contains(code, line) {
		return []int{line}
	}
	var statement *pyast.Node
	def.Walk(func(n *pyast.Node) bool {
		for _, field := range pyast.Blocks {
			for _, s := range n.List(field) {
				simple := len(s.Body()) == 0 || line < syntax.FirstLine(s.Body()[0])
				if simple && line <= s.EndLine && (statement == nil || s.Line < statement.Line) {
					statement = s
				}
			}
		}
		return true
	})
	if statement == nil || statement.Is(pyast.Global, pyast.Nonlocal) ||
		statement.Is(pyast.Expr) && statement.Value().Is(pyast.Constant) {
		return nil
	}
	if code == nil {
		return []int{statement.Line}
	}
	if at, _ := slices.BinarySearch(code, statement.Line); at < len(code) && code[at] <= statement.EndLine {
		return code[at : at+1]
	}
	return nil
}

// locateEdit finds the lines that an input must run to count, as exactly as the surveys so far allow.
func (s *Search) locateEdit() {
	var code [sides][]int
	for side, survey := range s.surveys {
		if survey != nil && len(survey.Reach) > 0 {
			code[side] = survey.Reach[0].Lines
		}
	}
	s.edit = findEdit([sides]*project.Callable{s.old, s.new}, code)
	s.wanted = s.edit.lines[newSide]
	if survey, path := s.surveys[newSide], s.targets[newSide].Path; !s.edit.any && survey != nil {
		for _, extent := range survey.Reach {
			if changed := s.changedIn(newSide, path); extent.Path == path {
				lines := slices.DeleteFunc(slices.Clone(extent.Lines), func(line int) bool { return !changed[line] })
				s.wanted = append(s.wanted, lines...)
			}
		}
		s.wanted = slices.Compact(slices.Sorted(slices.Values(s.wanted)))
	}
	for side := range s.targets {
		s.targets[side].Edited = s.edit.lines[side]
	}
}

// ranEdit reports whether a run that entered the target also ran what changed in it.
func (s *Search) ranEdit(r run) bool {
	return r.old.Edited || r.new.Edited || len(s.edit.lines[oldSide])+len(s.edit.lines[newSide]) == 0
}

func (s *Search) unreached() []int {
	if lines := slices.DeleteFunc(slices.Clone(s.wanted), func(line int) bool { return s.ran[line] }); len(lines) > 0 {
		return lines
	}
	return nil
}

// changedRun returns the changed lines that a run executed, by file.
func (s *Search) changedRun(side int, answer *worker.Answer) map[string][]int {
	found := map[string][]int{}
	for path, lines := range answer.Lines {
		changed := s.changedIn(side, path)
		for _, line := range lines {
			if changed[line] || path == s.targets[side].Path && slices.Contains(s.edit.lines[side], line) {
				found[path] = append(found[path], line)
			}
		}
	}
	return found
}

func places(lines map[string][]int) (all []Place) {
	for _, path := range slices.Sorted(maps.Keys(lines)) {
		for _, line := range lines[path] {
			all = append(all, Place{path, line})
		}
	}
	return all
}
