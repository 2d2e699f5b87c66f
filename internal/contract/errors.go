package contract

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Problem is one fault in a contract.
type Problem struct {
	Pos     Pos
	Message string
}

func (p *Problem) Error() string { return p.Pos.String() + ": " + p.Message }

// Malformed is the error for contracts that cannot be read or do not fit. It has a line for each problem.
type Malformed []*Problem

func (m Malformed) Error() string {
	lines := make([]string, len(m))
	for i, p := range m {
		lines[i] = p.Error()
	}
	return strings.Join(lines, "\n")
}

func problemAt(pos Pos, format string, args ...any) error {
	return &Problem{pos, fmt.Sprintf(format, args...)}
}

// note keeps an error, and reports whether there was none.
func (m *Malformed) note(err error) bool {
	if several, ok := errors.AsType[Malformed](err); ok {
		*m = append(*m, several...)
	} else if one, ok := errors.AsType[*Problem](err); ok {
		*m = append(*m, one)
	} else if err != nil {
		*m = append(*m, &Problem{Message: err.Error()})
	}
	return err == nil
}

func (m *Malformed) add(pos Pos, format string, args ...any) { m.note(problemAt(pos, format, args...)) }

// err returns the problems in order of place, or nil.
func (m Malformed) err() error {
	if len(m) == 0 {
		return nil
	}
	m = slices.Clone(m)
	slices.SortStableFunc(m, func(a, b *Problem) int {
		return cmp.Or(cmp.Compare(a.Pos.Path, b.Pos.Path), a.Pos.Line-b.Pos.Line, a.Pos.Col-b.Pos.Col)
	})
	return slices.CompactFunc(m, func(a, b *Problem) bool { return *a == *b })
}

// source is some text, and the place of each of its bytes.
type source struct {
	text string
	at   func(offset int) Pos
}

// file is a whole file as a source. Its columns count characters.
func file(path, text string) source {
	return source{text, func(offset int) Pos {
		before := text[:min(offset, len(text))]
		return Pos{path, 1 + strings.Count(before, "\n"), 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])}
	}}
}

// made is text that stands, all of it, for what is written at one place.
func made(text string, pos Pos) source { return source{text, func(int) Pos { return pos }} }

func (s source) slice(from, to int) source {
	return source{s.text[from:to], func(offset int) Pos { return s.at(from + offset) }}
}

func (s source) from(offset int) source { return s.slice(offset, len(s.text)) }

func (s source) trim() source {
	s = s.from(len(s.text) - len(strings.TrimLeft(s.text, blanks)))
	return s.slice(0, len(strings.TrimRight(s.text, blanks)))
}

// join puts another source on the next line.
func (s source) join(next source) source {
	return source{s.text + "\n" + next.text, func(offset int) Pos {
		if offset <= len(s.text) {
			return s.at(offset)
		}
		return next.at(offset - len(s.text) - 1)
	}}
}

// literal is the value of a string literal. Where escapes move its characters, all stand at the literal's start.
func (s source) literal(value string) source {
	if at := strings.Index(s.text[min(1, len(s.text)):], value); at >= 0 && s.text != "" {
		return s.slice(at+1, at+1+len(value))
	}
	return made(value, s.at(0))
}

func (s source) problem(offset int, format string, args ...any) error {
	return problemAt(s.at(offset), format, args...)
}
