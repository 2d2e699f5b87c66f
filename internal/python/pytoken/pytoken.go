// Package pytoken splits Python text into tokens, for what a syntax tree cannot show: comments, and text that is not
// yet a whole program.
//
// It takes any text and refuses none, since CPython's parser is the judge of what is valid. There are no tokens for
// line ends or indentation. An f-string or a t-string is one token. The operators that contracts add to Python, "==>",
// "<==>" and "::", are symbols too.
package pytoken

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Blanks are the characters that may stand between tokens.
const Blanks = " \t\f\r\n"

// Kind says what a token is.
type Kind int

// The kinds of token.
const (
	Symbol Kind = iota // an operator, a bracket or a number
	Name               // an identifier or a keyword
	String             // with its prefix and its quotes
	Comment
)

// Token is a piece of a text.
type Token struct {
	Kind Kind
	Text string
	At   int // in bytes
}

// End returns the offset just after the token.
func (t Token) End() int { return t.At + len(t.Text) }

// Nesting is 1 for an opening bracket, -1 for a closing one, and 0 for any other token.
func (t Token) Nesting() int {
	switch t.Text {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

// IsIdentifier reports whether the token is a name that is not a keyword.
func (t Token) IsIdentifier() bool { return t.Kind == Name && !IsKeyword(t.Text) }

// All returns the tokens of a text.
func All(text string) (tokens []Token) {
	for t, ok := Next(text, 0); ok; t, ok = Next(text, t.End()) {
		tokens = append(tokens, t)
	}
	return tokens
}

// Code returns the tokens of a text that are not comments.
func Code(text string) []Token {
	return slices.DeleteFunc(All(text), func(t Token) bool { return t.Kind == Comment })
}

// FirstComment returns the first comment of a text, if it has one.
func FirstComment(text string) (Token, bool) {
	if !strings.Contains(text, "#") {
		return Token{}, false
	}
	t, ok := Next(text, 0)
	for ok && t.Kind != Comment {
		t, ok = Next(text, t.End())
	}
	return t, ok
}

const (
	number   = `0[xX][0-9a-fA-F_]*|(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:[eE][-+]?\d+)?\w*`
	operator = `<==>|==>|::|\.\.\.|->|(?:\*\*|//|<<|>>|[-+*/%@&|^<>=!:])=?`
)

// longSymbol matches the symbols that may be longer than one character.
var longSymbol = regexp.MustCompile(`^(?:` + number + `|` + operator + `)`)

// Next returns the first token at or after an offset, if there is one.
func Next(text string, at int) (Token, bool) {
	for at < len(text) && (strings.IndexByte(Blanks, text[at]) >= 0 || strings.HasPrefix(text[at:], "\\\n")) {
		at++
	}
	if at == len(text) {
		return Token{}, false
	}
	rest := text[at:]
	word := leadingWord(rest)
	switch {
	case startsString(word, rest):
		end, _ := scanString(rest, word)
		return Token{String, rest[:end], at}, true
	case word != "":
		return Token{Name, word, at}, true
	case rest[0] == '#':
		line, _, _ := strings.Cut(rest, "\n")
		return Token{Comment, line, at}, true
	}
	return Token{Symbol, rest[:max(1, len(longSymbol.FindString(rest)))], at}, true
}

// IsWordByte reports whether a byte may be part of a name. Every character beyond ASCII counts as a letter.
func IsWordByte(b byte) bool {
	return b == '_' || b >= utf8.RuneSelf || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || isDigit(b)
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// leadingWord returns the name with which a text starts, or "".
func leadingWord(text string) string {
	end := 0
	for end < len(text) && IsWordByte(text[end]) && !isDigit(text[0]) {
		end++
	}
	return text[:end]
}
