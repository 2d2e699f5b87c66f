package reports

import (
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/result"
)

// token is a run of Python, and the class that colours it.
type token struct{ Class, Text string }

var pythonToken = regexp.MustCompile(`(?P<comment>#.*)` +
	`|(?P<string>(?s:"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?''')|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')` +
	`|(?P<keyword>\b(?:False|None|True|and|as|assert|async|await|break|class|continue|def|del|elif|else|except|finally|for|from|global|if|import|in|is|lambda|nonlocal|not|or|pass|raise|return|try|while|with|yield)\b)` +
	`|(?P<number>\b\d[\w.]*)`)

// highlight cuts Python into lines of tokens, in which each character that does not print is spelt out.
func highlight(code string) [][]token {
	code = escape(strings.TrimSuffix(code, "\n"), "\n\t", pythonEscape)
	lines, done := [][]token{nil}, 0
	take := func(class string, end int) {
		for i, part := range strings.Split(code[done:end], "\n") {
			if i > 0 {
				lines = append(lines, nil)
			}
			if part != "" {
				lines[len(lines)-1] = append(lines[len(lines)-1], token{class, part})
			}
		}
		done = end
	}
	for _, match := range pythonToken.FindAllStringSubmatchIndex(code, -1) {
		take("", match[0])
		take(pythonToken.SubexpNames()[1+slices.Index(match[2:], match[0])/2], match[1])
	}
	take("", len(code))
	return lines
}

// row is a line of each version, or with Skipped, a run of lines that are alike.
type row struct {
	Sides   [2]cell
	Skipped int
}

// cell has the number 0 where a version has no line.
type cell struct {
	Number  int
	Changed bool
	Tokens  []token
}

// sideContext is how many unchanged lines stand around a change.
const sideContext = 3

// sideBySide lays out how a callable's own text changed. It is empty if that did not.
func sideBySide(r result.Result) (rows []row) {
	if r.OldSource.Text == r.NewSource.Text {
		return nil
	}
	sources := [2]result.Source{r.OldSource, r.NewSource}
	tokens := [2][][]token{highlight(r.OldSource.Text), highlight(r.NewSource.Text)}
	var all []row
	var used, next [2]int // for each side, its lines so far and the row for the next
	for _, line := range diffLines(r.OldSource, r.NewSource) {
		if !line.changed() {
			next = [2]int{len(all), len(all)}
		}
		for side, sign := range []byte{'-', '+'} {
			if line.changed() && line.sign != sign {
				continue
			}
			if next[side] == len(all) {
				all = append(all, row{})
			}
			all[next[side]].Sides[side] = cell{sources[side].Line + used[side], line.changed(), tokens[side][used[side]]}
			used[side]++
			next[side]++
		}
	}
	for i, own := range all {
		switch near := all[max(i-sideContext, 0):min(i+sideContext+1, len(all))]; {
		case slices.ContainsFunc(near, func(r row) bool { return r.Sides[0].Changed || r.Sides[1].Changed }):
			rows = append(rows, own)
		case len(rows) > 0 && rows[len(rows)-1].Skipped > 0:
			rows[len(rows)-1].Skipped++
		default:
			rows = append(rows, row{Skipped: 1})
		}
	}
	return rows
}
