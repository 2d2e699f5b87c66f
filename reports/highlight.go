package reports

import (
	"slices"
	"strings"

	"github.com/alecthomas/chroma/v3"
	"github.com/alecthomas/chroma/v3/lexers"

	"asbefore/internal/result"
)

// token is a run of Python, and the CSS class that colours it.
type token struct{ Class, Text string }

func classOf(kind chroma.TokenType) string {
	switch {
	case kind.InCategory(chroma.Comment):
		return "comment"
	case kind.InCategory(chroma.Keyword), kind == chroma.OperatorWord:
		return "keyword"
	case kind.InSubCategory(chroma.String):
		return "string"
	case kind.InSubCategory(chroma.Number):
		return "number"
	}
	return ""
}

// highlight cuts Python into lines of tokens, in which each character that does not print is escaped.
func highlight(code string) [][]token {
	code = block(strings.TrimSuffix(code, "\n"))
	tokens, err := lexers.Get("python").Tokenise(nil, code)
	if err != nil {
		return plainLines(code + "\n")
	}
	lines := [][]token{nil}
	for t := range tokens {
		for i, text := range strings.Split(t.Value, "\n") {
			if i > 0 {
				lines = append(lines, nil)
			}
			last := len(lines) - 1
			lines[last] = appendToken(lines[last], token{classOf(t.Type), text})
		}
	}
	return lines
}

// appendToken joins neighbours of one class, which keeps the page small.
func appendToken(line []token, t token) []token {
	if t.Text == "" {
		return line
	}
	if last := len(line) - 1; last >= 0 && line[last].Class == t.Class {
		line[last].Text += t.Text
		return line
	}
	return append(line, t)
}

// plainLines is highlight for text that is not Python.
func plainLines(text string) (lines [][]token) {
	for line := range strings.SplitSeq(block(strings.TrimSuffix(text, "\n")), "\n") {
		lines = append(lines, []token{{Text: line}})
	}
	return lines
}

// lazyTokens returns a function that gives the tokens of a line of the source, by its number in the file.
// A module may have thousands of lines of which few are shown, so only the part around the line is lexed.
// Parts are cut at the edges of functions, where no string is open.
func lazyTokens(source result.Source, lex func(string) [][]token) func(number int) []token {
	lines := slices.Collect(strings.Lines(source.Text))
	cuts := []int{0}
	for _, f := range source.Functions {
		cuts = append(cuts, f.Line-source.Line, f.End+1-source.Line)
	}
	cuts = append(cuts, len(lines))
	parts := map[int][][]token{}
	return func(number int) []token {
		index := number - source.Line
		after, _ := slices.BinarySearch(cuts, index+1)
		start, end := cuts[after-1], min(cuts[after], len(lines))
		if parts[start] == nil {
			parts[start] = lex(strings.Join(lines[start:end], ""))
		}
		return parts[start][index-start]
	}
}
