package contract

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const blanks = " \t\f\r\n"

type tokenKind int

const (
	symbolToken tokenKind = iota // an operator, a bracket or a number
	nameToken
	stringToken
	commentToken
)

// token is one of Python's tokens, or one of "==>", "<==>" and "::".
type token struct {
	kind tokenKind
	text string
	at   int
}

func (t token) end() int { return t.at + len(t.text) }

var (
	symbol       = regexp.MustCompile(`^(?:0[xX][0-9a-fA-F_]*|(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:[eE][-+]?\d+)?\w*|<==>|==>|::|\.\.\.|->|(?:\*\*|//|<<|>>|[-+*/%@&|^<>=!:])=?)`)
	stringPrefix = regexp.MustCompile(`^(?i:[rubft]|r[bft]|[bft]r)$`)
	keywords     = words(`False None True and as assert async await break class continue def del elif else except finally for from
		global if import in is lambda nonlocal not or pass raise return try while with yield`)
)

func words(text string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(text) {
		set[word] = true
	}
	return set
}

func isWordByte(b byte) bool {
	return b == '_' || b >= utf8.RuneSelf || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

// tokenize splits any text. What is not Python is left for CPython's parser to refuse.
func tokenize(text string) (tokens []token) {
	for t, ok := nextToken(text, 0); ok; t, ok = nextToken(text, t.end()) {
		tokens = append(tokens, t)
	}
	return tokens
}

// code is the tokens that are not comments.
func code(text string) []token {
	return slices.DeleteFunc(tokenize(text), func(t token) bool { return t.kind == commentToken })
}

func nextToken(text string, at int) (token, bool) {
	for at < len(text) && (strings.IndexByte(blanks, text[at]) >= 0 || strings.HasPrefix(text[at:], "\\\n")) {
		at++
	}
	if at == len(text) {
		return token{}, false
	}
	end := at
	for end < len(text) && isWordByte(text[end]) && (text[at] < '0' || text[at] > '9') {
		end++
	}
	switch {
	case end < len(text) && (text[end] == '"' || text[end] == '\'') && (end == at || stringPrefix.MatchString(text[at:end])):
		return token{stringToken, text[at:stringEnd(text, end, strings.ToLower(text[at:end]))], at}, true
	case end > at:
		return token{nameToken, text[at:end], at}, true
	case text[at] == '#':
		line, _, _ := strings.Cut(text[at:], "\n")
		return token{commentToken, line, at}, true
	}
	return token{symbolToken, text[at : at+max(1, len(symbol.FindString(text[at:])))], at}, true
}

// stringEnd returns the end of the string whose opening quote is at an offset.
func stringEnd(text string, at int, prefix string) int {
	quote := text[at : at+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(text[at:], triple) {
		quote = triple
	}
	formats := strings.ContainsAny(prefix, "ft")
	specs := 0 // the replacement fields whose format specification is open
	for at += len(quote); at < len(text); at++ {
		switch rest := text[at:]; {
		case strings.HasPrefix(rest, quote):
			return at + len(quote)
		case rest[0] == '\n' && len(quote) == 1 && specs == 0:
			return at
		case formats && !strings.Contains(prefix, "r") && strings.HasPrefix(rest, `\N{`):
			at += 2
		case formats && strings.HasPrefix(rest, `\{`):
		case rest[0] == '\\', specs == 0 && strings.HasPrefix(rest, "{{"):
			at++
		case formats && rest[0] == '{':
			if at = fieldEnd(text, at+1); strings.HasPrefix(text[at:], ":") {
				specs++
			}
		case rest[0] == '}' && specs > 0:
			specs--
		}
	}
	return len(text)
}

// fieldEnd returns the place of the "}" or ":" that ends the expression in an f-string's field.
func fieldEnd(text string, at int) int {
	depth := 0
	for t, ok := nextToken(text, at); ok; t, ok = nextToken(text, t.end()) {
		if depth == 0 && (t.text == "}" || t.text[0] == ':') {
			return t.at
		}
		depth += t.nesting()
	}
	return len(text)
}

// nesting is 1 for an opening bracket, and -1 for a closing one.
func (t token) nesting() int {
	switch t.text {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

// item is a token, or an opening bracket with all up to its partner.
type item struct {
	token
	inner  []item
	closer token
}

// mostNesting is below the depth at which CPython's parser gives up.
const mostNesting = 100

// items reads a source as a tree of brackets.
func (s source) items() ([]item, error) {
	open := []item{{}}
	for _, t := range code(s.text) {
		next := item{token: t}
		switch top := open[len(open)-1]; {
		case t.nesting() > 0 && len(open) > mostNesting:
			return nil, s.problem(t.at, "the brackets are nested too deeply")
		case t.nesting() > 0:
			open = append(open, next)
			continue
		case t.nesting() < 0 && !slices.Contains([]string{"()", "[]", "{}"}, top.text+t.text):
			return nil, s.problem(t.at, "this %q closes nothing", t.text)
		case t.nesting() < 0:
			next, open = item{top.token, top.inner, t}, open[:len(open)-1]
		}
		open[len(open)-1].inner = append(open[len(open)-1].inner, next)
	}
	if top := open[len(open)-1]; len(open) > 1 {
		return nil, s.problem(top.at, "this %q is never closed", top.text)
	}
	return open[0].inner, nil
}

func find(items []item, text string) int {
	return slices.IndexFunc(items, func(it item) bool { return it.text == text })
}

// textAt is the text of an item that may be absent.
func textAt(items []item, i int) string {
	if i < 0 || i >= len(items) {
		return ""
	}
	return items[i].text
}

func (t token) isIdentifier() bool { return t.kind == nameToken && !keywords[t.text] }
