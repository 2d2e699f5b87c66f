package reports

import (
	"regexp"
	"slices"
	"strings"
)

// token is a run of Python, and the class that colours it.
type token struct{ Class, Text string }

var pythonToken = regexp.MustCompile(`(?P<comment>#.*)` +
	`|(?P<string>(?s:"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?''')|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')` +
	`|(?P<keyword>\b(?:False|None|True|and|as|assert|async|await|break|class|continue|def|del|elif|else|except|finally|for|from|global|if|import|in|is|lambda|nonlocal|not|or|pass|raise|return|try|while|with|yield)\b)` +
	`|(?P<number>\b\d[\w.]*)`)

// highlight cuts Python into lines of tokens, in which each character that does not print is spelt out.
func highlight(code string) [][]token {
	code = block(strings.TrimSuffix(code, "\n"))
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

// plainLines is highlight for text that is not Python.
func plainLines(text string) (lines [][]token) {
	for line := range strings.SplitSeq(block(strings.TrimSuffix(text, "\n")), "\n") {
		lines = append(lines, []token{{Text: line}})
	}
	return lines
}
