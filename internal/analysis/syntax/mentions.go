package syntax

import (
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/python/pyast"
)

// StringValue returns the value of a str literal, or of a fixed part of an f-string. It is "" for any other node.
func StringValue(n *pyast.Node) string {
	text, _ := Text(n)
	return string(text)
}

// StringHasWord reports whether a node is a str literal with a whole word in it, as "list[Item]" has Item.
func StringHasWord(n *pyast.Node, word string) bool {
	text := StringValue(n)
	return strings.Contains(text, word) && regexp.MustCompile(`\b`+regexp.QuoteMeta(word)+`\b`).MatchString(text)
}

// Mentions reports whether a text is part of some identifier or str literal within a node.
func Mentions(root *pyast.Node, text string) bool {
	has := func(word string) bool { return strings.Contains(word, text) }
	inField := func(field pyast.Field) bool { return slices.ContainsFunc(field.Words, has) }
	return root.Any(func(n *pyast.Node) bool { return has(StringValue(n)) || slices.ContainsFunc(n.Fields, inField) })
}

// HasLastName reports whether a variable or an attribute within a node has one of the names.
func HasLastName(root *pyast.Node, names map[string]bool) bool {
	return root.Any(func(n *pyast.Node) bool { return names[n.LastName()] })
}

// FirstPart returns a for a.b.c.
func FirstPart(dotted string) string {
	first, _, _ := strings.Cut(dotted, ".")
	return first
}

// LastPart returns c for a.b.c.
func LastPart(dotted string) string { return dotted[strings.LastIndexByte(dotted, '.')+1:] }
