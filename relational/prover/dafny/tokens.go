package dafny

import (
	"regexp"
	"slices"
	"strings"
)

// tokens is Dafny text without its layout and line comments.
type tokens []string

var (
	token = regexp.MustCompile(`//[^\r\n]*|/\*|\{\s*:|\w[\w'?]*|\|\||[-+*/%<>=!&:.]+|\S`)
	word  = regexp.MustCompile(`^\w`)
)

func tokenize(text string) tokens {
	var all tokens
	for _, t := range token.FindAllString(text, -1) {
		if !strings.HasPrefix(t, "//") {
			all = append(all, strings.Join(strings.Fields(t), ""))
		}
	}
	return all
}

// at returns a token, or "" outside the text.
func (t tokens) at(i int) string {
	if i < 0 || i >= len(t) {
		return ""
	}
	return t[i]
}

var closers = map[string]string{"(": ")", "[": "]", "{": "}", "{:": "}"}

// skip returns the index after the token or bracketed group at i, or more than len(t) if the group is not closed.
func (t tokens) skip(i int) int {
	closer := closers[t.at(i)]
	if closer == "" {
		return i + 1
	}
	for i++; i < len(t) && t[i] != closer; {
		i = t.skip(i)
	}
	return i + 1
}

func (t tokens) balanced() bool {
	var open []string
	for _, w := range t {
		if closer := closers[w]; closer != "" {
			open = append(open, closer)
		} else if w == ")" || w == "]" || w == "}" {
			if len(open) == 0 || open[len(open)-1] != w {
				return false
			}
			open = open[:len(open)-1]
		}
	}
	return len(open) == 0
}

func (t tokens) isFunction() bool { return t.at(0) == "function" || t.at(0) == "predicate" }

// nameIndex returns where a declaration's name stands, after its keywords and attributes.
func (t tokens) nameIndex() int {
	i := 1
	for t.at(i) == "{:" || t.at(i) == "method" || t.at(0) == "ghost" && t.at(i) == "const" {
		i = t.skip(i)
	}
	return i
}

// constructors returns those of a datatype.
func (t tokens) constructors() (names []string) {
	for i := 0; t.at(0) == "datatype" && i < len(t); i = t.skip(i) {
		if strings.HasSuffix(t[i], "=") || t[i] == "|" {
			names = append(names, t.at(i+1))
		}
	}
	return names
}

var (
	clauseWords = []string{"requires", "ensures", "decreases", "reads"}
	// infixWords may follow an operand, and prefixWords come before one.
	infixWords  = append([]string{"in", "as", "is", "then", "else", "case", "returns"}, clauseWords...)
	prefixWords = []string{
		"if", "var", "match", "forall", "exists", "set", "iset", "map", "imap", "multiset", "assert", "by", "calc",
	}
	// eitherWords may start a statement as well as an expression.
	eitherWords = []string{"if", "var", "match", "forall", "assert", "calc"}
)

// endsOperand reports whether an expression can end with the token at i.
func (t tokens) endsOperand(i int) bool {
	if word.MatchString(t.at(i)) {
		return !slices.Contains(infixWords, t[i]) && !slices.Contains(prefixWords, t[i])
	}
	return slices.Contains([]string{")", "]", "}", "|"}, t.at(i))
}

// body returns the index of the block that follows the clauses which start at i, or -1 if they end without one.
// A brace that follows an operator opens a set, not a block.
func (t tokens) body(i int) int {
	bindings := 0 // of let expressions, each of which ends at a semicolon
	for previous := ""; i < len(t) && t[i] != "}" && bindings >= 0; previous, i = t[i], t.skip(i) {
		afterAttribute := previous == "{:"
		switch t[i] {
		case "var":
			bindings++
		case ";":
			bindings--
		}
		if afterAttribute || !t.endsOperand(i-1) {
			continue
		}
		afterBar := t[i-1] == "|" // which may close a length, open one, or start a range
		if t[i] == "{" && t.at(i+1) != "case" && (!afterBar || t.mayStartStatement(t.skip(i))) {
			return i
		}
		if t.startsWithWord(i) && (!afterBar || t.endsOperand(i-2) && slices.Contains(eitherWords, t[i])) {
			return -1 // the next statement has begun, or may have
		}
	}
	return -1
}

// startsWithWord reports whether the token at i is a word that cannot continue an expression after an operand.
func (t tokens) startsWithWord(i int) bool {
	return word.MatchString(t.at(i)) && !slices.Contains(infixWords, t[i])
}

// mayStartStatement reports whether a statement starts at i, or the block or the text ends there.
func (t tokens) mayStartStatement(i int) bool {
	return t.at(i) == "" || t[i] == "}" || t.startsWithWord(i)
}

// firstOf returns the index of the first of the words that stands outside brackets from i on, or len(t).
func (t tokens) firstOf(i int, words ...string) int {
	for i < len(t) && !slices.Contains(words, t[i]) {
		i = t.skip(i)
	}
	return min(i, len(t))
}
