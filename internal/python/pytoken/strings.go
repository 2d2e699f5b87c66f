package pytoken

import (
	"regexp"
	"strings"
)

var stringPrefix = regexp.MustCompile(`^(?i:[rubft]|r[bft]|[bft]r)$`)

// startsString reports whether a text, which starts with a word or with none, starts with a string.
func startsString(word, text string) bool {
	after := text[len(word):]
	hasQuote := strings.HasPrefix(after, `"`) || strings.HasPrefix(after, "'")
	return hasQuote && (word == "" || stringPrefix.MatchString(word))
}

// Fields returns the code in the braces of an f-string or a t-string: "x!r" and "width" for f"{x!r:>{width}}".
func (t Token) Fields() []string {
	if t.Kind != String {
		return nil
	}
	_, fields := scanString(t.Text, leadingWord(t.Text))
	return fields
}

// scanString returns the length of the string with which a text starts, and the code in its fields.
// A string that is never closed ends with its line or, if it is triple-quoted, with the text.
func scanString(text, prefix string) (end int, fields []string) {
	at := len(prefix)
	quote := text[at : at+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(text[at:], triple) {
		quote = triple
	}
	hasFields, isRaw := strings.ContainsAny(prefix, "ftFT"), strings.ContainsAny(prefix, "rR")
	openSpecs := 0 // how many format specifications, such as the >4 of {x:>4}, are around this place
	for at += len(quote); at < len(text); at++ {
		switch rest := text[at:]; {
		case strings.HasPrefix(rest, quote):
			return at + len(quote), fields
		case rest[0] == '\n' && len(quote) == 1 && openSpecs == 0:
			return at, fields
		case hasFields && !isRaw && strings.HasPrefix(rest, `\N{`): // a character by its name
			at += 2
		case hasFields && strings.HasPrefix(rest, `\{`): // a backslash does not escape a brace
		case rest[0] == '\\', openSpecs == 0 && strings.HasPrefix(rest, "{{"):
			at++
		case hasFields && rest[0] == '{':
			start := at + 1
			at = fieldEnd(text, start)
			fields = append(fields, text[start:at])
			if strings.HasPrefix(text[at:], ":") {
				openSpecs++
			}
		case rest[0] == '}' && openSpecs > 0:
			openSpecs--
		}
	}
	return len(text), fields
}

// fieldEnd returns the offset of the "}" or ":" that ends the code in a field.
func fieldEnd(text string, at int) int {
	depth := 0
	for t, ok := Next(text, at); ok; t, ok = Next(text, t.End()) {
		if depth == 0 && (t.Text == "}" || t.Text[0] == ':') {
			return t.At
		}
		depth += t.Nesting()
	}
	return len(text)
}
