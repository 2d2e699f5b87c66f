package sieve

import (
	"bytes"
	"strings"
)

// splitCommands is a bufio.SplitFunc that yields each bracketed command.
func splitCommands(data []byte, _ bool) (advance int, command []byte, _ error) {
	depth, start := 0, 0
	for i := 0; i < len(data); i++ {
		switch c := data[i]; c {
		case '|', '"', ';':
			if c == ';' {
				c = '\n'
			}
			length := bytes.IndexByte(data[i+1:], c)
			if length < 0 {
				return 0, nil, nil
			}
			i += length + 1
		case '(':
			depth++
			if depth == 1 {
				start = i
			}
		case ')':
			depth--
			if depth == 0 {
				return i + 1, data[start : i+1], nil
			}
		}
	}
	return 0, nil, nil
}

// expr is an atom, or a list of items. Its text is as it was written.
type expr struct {
	text  string
	items []expr
}

// head is the atom that starts a list.
func (e expr) head() string { return e.item(0).text }

func (e expr) item(i int) expr {
	if i >= len(e.items) {
		return expr{}
	}
	return e.items[i]
}

const blanks = " \t\r\n"

// parse reads the expression that starts a balanced text.
func parse(text string) expr {
	switch text[0] {
	case '|', '"':
		return expr{text: text[:strings.IndexByte(text[1:], text[0])+2]}
	case '(':
		var items []expr
		rest := strings.TrimLeft(text[1:], blanks)
		for rest[0] != ')' {
			item := parse(rest)
			items, rest = append(items, item), strings.TrimLeft(rest[len(item.text):], blanks)
		}
		return expr{text[:len(text)-len(rest)+1], items}
	}
	return expr{text: text[:strings.IndexAny(text, blanks+"()")]}
}
