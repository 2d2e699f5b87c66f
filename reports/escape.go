package reports

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// commandStart begins a GitLab quick action or a workflow command.
var commandStart = regexp.MustCompile(`(?m)^[ \t]*(/|::)`)

// Line makes any text safe to print as one line.
func Line(text string) string { return escape(text, "", pythonEscape) }

// block makes any text safe to print as several lines.
func block(text string) string { return escape(text, "\n\t", pythonEscape) }

// pythonEscape spells a character as a string literal would, so that escaped code keeps its meaning.
func pythonEscape(r rune) string { return strings.Trim(strconv.QuoteRune(r), "'") }

// escape spells out each character that does not print, except those to keep.
func escape(text, keep string, spell func(rune) string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) || strings.ContainsRune(keep, r) {
			safe.WriteRune(r)
		} else {
			safe.WriteString(spell(r))
		}
	}
	return safe.String()
}

// withoutCommands escapes, as in a Python string, the text that a host would obey even inside a block of code.
// A CI runner obeys "##[" anywhere in its log. With wholeLines it also escapes "::error" and "/close" at the start
// of a line, since older versions of GitLab do not recognise every code fence.
func withoutCommands(text string, wholeLines bool) string {
	if wholeLines {
		text = commandStart.ReplaceAllStringFunc(text, strings.NewReplacer("/", `\x2f`, "::", `\x3a:`).Replace)
	}
	return strings.ReplaceAll(text, "##[", `##\x5b`)
}
