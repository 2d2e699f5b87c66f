package contract

import (
	"strings"
	"unicode/utf8"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pytoken"
)

// source is some text, and the place of each of its bytes.
type source struct {
	text string
	at   func(offset int) Pos
}

// file is a whole file as a source. Its columns count characters.
func file(path, text string) source {
	return source{text, func(offset int) Pos {
		before := text[:min(offset, len(text))]
		onLine := before[strings.LastIndexByte(before, '\n')+1:]
		return Pos{path, 1 + strings.Count(before, "\n"), 1 + utf8.RuneCountInString(onLine)}
	}}
}

// made is text that stands, all of it, for what is written at one place.
func made(text string, pos Pos) source { return source{text, func(int) Pos { return pos }} }

func (s source) slice(from, to int) source {
	return source{s.text[from:to], func(offset int) Pos { return s.at(from + offset) }}
}

func (s source) from(offset int) source { return s.slice(offset, len(s.text)) }

func (s source) trim() source {
	s = s.from(len(s.text) - len(strings.TrimLeft(s.text, pytoken.Blanks)))
	return s.slice(0, len(strings.TrimRight(s.text, pytoken.Blanks)))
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

// clean undoes what editors do to a file.
func clean(path string, data []byte) source {
	return file(path, strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n"))
}

// text is a module's source, or that of a quoted annotation in it.
type text struct {
	module *project.Module
	source
	starts []int // of the lines
}

func newText(m *project.Module, src source) text {
	t := text{m, src, []int{0}}
	for line := range strings.Lines(src.text) {
		t.starts = append(t.starts, t.starts[len(t.starts)-1]+len(line))
	}
	return t
}

func textOf(m *project.Module) text { return newText(m, file(m.Path, m.Text)) }

func (t text) start(n *pyast.Node) int { return min(t.starts[n.Line-1]+n.Col, len(t.text)) }

func (t text) end(n *pyast.Node) int { return min(t.starts[n.EndLine-1]+n.EndCol, len(t.text)) }

func (t text) of(n *pyast.Node) source { return t.slice(t.start(n), t.end(n)) }

// header is a statement's text up to its body.
func (t text) header(n *pyast.Node) string {
	body := n.FirstOfBody()
	if body == nil {
		return t.of(n).text
	} else if first := body.FirstDecorator(); first != nil {
		return t.text[t.start(n):strings.LastIndexByte(t.text[:t.start(first)], '@')]
	}
	return t.text[t.start(n):t.start(body)]
}

// normal spells a statement or a header in one way, whatever its layout, quotes and needless brackets.
func (r *reading) normal(statement string) string {
	statement = strings.TrimSuffix(strings.TrimSpace(oneLine(statement)), ":")
	for _, whole := range []string{statement, statement + ": pass"} {
		if spelt, err := r.module.Project.Python.Unparse(whole); err == nil {
			return spelt
		}
	}
	var tokens []string
	for _, t := range pytoken.Code(statement) {
		tokens = append(tokens, t.Text)
	}
	return strings.Join(tokens, " ")
}
