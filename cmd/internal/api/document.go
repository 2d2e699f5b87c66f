package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"asbefore/internal/python"
)

// formatVersion is the newest format that can be read, and the one that is written. Every earlier one must keep
// opening.
const formatVersion = 1

const (
	byteOrderMark = "\ufeff"
	endMarker     = "<!-- asbefore api end -->"
	stubInfo      = "python asbefore"
	importsLabel  = "Imports"
	importedLabel = "Imported by"
	introduction  = "# Public interface\n\n" +
		"`asbefore api write` keeps the lists and the stubs below up to date, and `asbefore api check` compares\n" +
		"them with the code. A `raise` line names an exception that the function can raise. Notes can go anywhere\n" +
		"outside the stubs, and are kept."
)

var (
	markerLine  = regexp.MustCompile(`^<!--\s*asbefore api\s*(\{.*?)\s*-->\s*$`)
	headingLine = regexp.MustCompile("^#{1,6}\\s+Module\\s+(`[^`]+`)[\\s#]*$")
	listLine    = regexp.MustCompile(
		`^[-*+]\s+(` + importsLabel + `|` + importedLabel + "):((\\s*`[^`]+`\\s*,?)*)\\s*$")
	namesLine    = regexp.MustCompile("^(\\s*`[^`]+`\\s*,?)+\\s*$")
	codeSpan     = regexp.MustCompile("`[^`]+`")
	fenceLine    = regexp.MustCompile("^ {0,3}(?:(`{3,})([^`]*)|(~{3,})(.*))$")
	conflictLine = regexp.MustCompile(`^(<{7}|>{7})( |$)`)

	errNoMarker = errors.New("it has no asbefore marker")
)

// marker is the line by which an interface file is recognised.
type marker struct {
	Format int      `json:"format"`
	Paths  []string `json:"paths"` // what the file records, from its own folder
}

// document is an interface file: our modules, and the user's text around them.
type document struct {
	marker
	above, preamble, footer []string // before the marker, after it, and after the last module
	sections                []*section
	bom, crlf               bool
	// userLine is the first line inside a stub that a person added and that writing would lose, or 0.
	userLine int
}

// section is a module under its heading, with the notes that come before and after what is recorded of it.
type section struct {
	*module
	before, after []string
	started       bool // something recorded has been read
	hasStub       bool
}

func newDocument() *document {
	return &document{preamble: strings.Split(introduction, "\n")}
}

func splitLines(text string) []string {
	text = strings.TrimPrefix(text, byteOrderMark)
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
}

// fenced returns the info string of the code block that opens at a line, and the line that closes it.
// The end is the start if no block opens there, and len(lines) if it is never closed.
func fenced(lines []string, start int) (info string, end int) {
	open, info := cutFence(lines[start])
	if open == "" {
		return "", start
	}
	for end = start + 1; end < len(lines); end++ {
		if fence, rest := cutFence(lines[end]); strings.HasPrefix(fence, open) && rest == "" {
			break
		}
	}
	return info, end
}

// cutFence returns the backticks or tildes with which a line opens or closes a code block, and the words after them.
func cutFence(line string) (fence, info string) {
	m := fenceLine.FindStringSubmatch(line)
	if m == nil {
		return "", ""
	}
	return m[1] + m[3], strings.Join(strings.Fields(m[2]+m[4]), " ")
}

// findMarker returns the line of the first marker outside code blocks, or -1.
func findMarker(lines []string) int {
	for i := 0; i < len(lines); i++ {
		if markerLine.MatchString(lines[i]) {
			return i
		}
		_, i = fenced(lines, i)
	}
	return -1
}

func lineError(index int, format string, args ...any) error {
	return &python.SyntaxError{Line: index + 1, Problem: fmt.Sprintf(format, args...)}
}

// parseDocument reads an interface file. An error other than errNoMarker gives a line, a cause and a remedy.
func parseDocument(py *python.Interpreter, text string) (*document, error) {
	lines := splitLines(text)
	at := findMarker(lines)
	if at < 0 {
		return nil, errNoMarker
	}
	if conflict := slices.IndexFunc(lines, conflictLine.MatchString); conflict >= 0 {
		return nil, lineError(conflict, "a merge conflict; keep either side, then run `asbefore api write`")
	}
	mostlyCRLF := 2*strings.Count(text, "\r\n") > len(lines)
	d := &document{above: lines[:at], bom: strings.HasPrefix(text, byteOrderMark), crlf: mostlyCRLF}
	err := json.Unmarshal([]byte(markerLine.FindStringSubmatch(lines[at])[1]), &d.marker)
	switch {
	case d.Format > formatVersion:
		return nil, lineError(at, "format %d is newer than this asbefore, which reads up to %d; upgrade asbefore",
			d.Format, formatVersion)
	case err != nil || d.Format < 1 || len(d.Paths) == 0:
		return nil, lineError(at, `the marker is damaged; write it as `+
			`<!-- asbefore api {"format":1,"paths":["src/shop"]} -->`)
	}
	return d, d.parseSections(py, lines, at+1)
}

func (d *document) parseSections(py *python.Interpreter, lines []string, start int) error {
	var current *section
	for i := start; i < len(lines); i++ {
		line := lines[i]
		info, end := fenced(lines, i)
		heading, list := headingLine.FindStringSubmatch(line), listLine.FindStringSubmatch(line)
		switch {
		case end == len(lines):
			return lineError(i, "a code block is never closed; close it, or restore the file")
		case strings.TrimSpace(line) == endMarker:
			d.footer = lines[i+1:]
			return nil
		case heading != nil:
			current = &section{module: &module{name: unspan(heading[1])}}
			if d.section(current.name) != nil {
				return lineError(i, "module %s is listed twice; remove one of its sections", current.name)
			}
			d.sections = append(d.sections, current)
		case info == stubInfo:
			if current == nil || current.hasStub {
				return lineError(i, "a stub has no heading of its own; put \"## Module `name`\" above it, or remove it")
			}
			userLine, err := readStub(py, current.module, strings.Join(lines[i+1:end], "\n"))
			if err != nil {
				return fmt.Errorf("%w; correct the stub, or remove it and run `asbefore api write`", shifted(err, i+1))
			}
			if d.userLine == 0 && userLine > 0 {
				d.userLine = i + 1 + userLine
			}
			current.started, current.hasStub = true, true
		case current == nil:
			d.preamble = append(d.preamble, lines[i:end+1]...)
		case list != nil && current.list(list[1]) != nil:
			end = current.readList(list[1], lines, i)
		case current.started:
			current.after = append(current.after, lines[i:end+1]...)
		default:
			current.before = append(current.before, lines[i:end+1]...)
		}
		i = end
	}
	return nil
}

// list returns the list of names that has a label, or nil if it has been read, so that a second one stays a note.
func (s *section) list(label string) *[]string {
	names := &s.imports
	if label == importedLabel {
		names = &s.importers
	}
	if *names != nil {
		return nil
	}
	return names
}

// readList reads the list item that starts at a line, and returns its last line.
func (s *section) readList(label string, lines []string, start int) (end int) {
	continues := func(line string) bool {
		line = strings.TrimSpace(line)
		return strings.HasSuffix(line, ",") || strings.HasSuffix(line, ":")
	}
	end = start
	for continues(lines[end]) && end+1 < len(lines) && namesLine.MatchString(lines[end+1]) {
		end++
	}
	var names []string
	for _, name := range codeSpan.FindAllString(strings.Join(lines[start:end+1], " "), -1) {
		names = append(names, unspan(name))
	}
	*s.list(label), s.started = sortedSet(names), true
	return end
}

func (d *document) section(name string) *section {
	if at := slices.IndexFunc(d.sections, func(s *section) bool { return s.name == name }); at >= 0 {
		return d.sections[at]
	}
	return nil
}

func (d *document) modules() (modules []*module) {
	for _, s := range d.sections {
		modules = append(modules, s.module)
	}
	return modules
}

// record replaces the document's modules. The notes on one that is gone move below the end marker.
func (d *document) record(modules []*module) {
	var sections []*section
	for _, m := range modules {
		s := &section{module: m}
		if old := d.section(m.name); old != nil {
			s.before, s.after = old.before, old.after
		}
		sections = append(sections, s)
	}
	for _, old := range d.sections {
		gone := !slices.ContainsFunc(modules, func(m *module) bool { return m.name == old.name })
		if notes := paragraphs(old.before, old.after); gone && len(notes) > 0 {
			d.footer = paragraphs(d.footer, []string{"## Notes on " + span(old.name)}, notes)
		}
	}
	d.sections = sections
}

// text returns the file in the newest format, with the line ends that it had.
func (d *document) text() string {
	paths, _ := json.Marshal(marker{formatVersion, d.Paths}) // it escapes < and >, so a path cannot end the comment
	parts := [][]string{d.above, {"<!-- asbefore api " + string(paths) + " -->"}, d.preamble}
	for _, s := range d.sections {
		lists := slices.Concat(listItem(importsLabel, s.imports), listItem(importedLabel, s.importers))
		stub := s.stub()
		if len(stub) > 0 {
			stub = slices.Concat([]string{"```" + stubInfo}, stub, []string{"```"})
		}
		parts = append(parts, []string{"## Module " + span(s.name)}, s.before, lists, stub, s.after)
	}
	text := strings.Join(paragraphs(append(parts, []string{endMarker}, d.footer)...), "\n") + "\n"
	if d.crlf {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if d.bom {
		text = byteOrderMark + text
	}
	return text
}

// paragraphs joins runs of lines, with one blank line between those that are not empty.
func paragraphs(parts ...[]string) (lines []string) {
	for _, part := range parts {
		for len(part) > 0 && strings.TrimSpace(part[0]) == "" {
			part = part[1:]
		}
		for len(part) > 0 && strings.TrimSpace(part[len(part)-1]) == "" {
			part = part[:len(part)-1]
		}
		if len(lines) > 0 && len(part) > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, part...)
	}
	return lines
}

func listItem(label string, names []string) (lines []string) {
	if len(names) == 0 {
		return nil
	}
	line := "- " + label + ":"
	for _, name := range names {
		if utf8.RuneCountInString(line+span(name))+2 > width {
			lines, line = append(lines, line), " "
		}
		line += " " + span(name) + ","
	}
	return append(lines, strings.TrimSuffix(line, ","))
}

// span shows a module's name as code. A file can be named anything, so backticks and control characters are escaped.
func span(name string) string {
	quoted := strconv.Quote(name)
	return "`" + strings.ReplaceAll(quoted[1:len(quoted)-1], "`", `\x60`) + "`"
}

func unspan(code string) string {
	code = strings.Trim(code, "`")
	if name, err := strconv.Unquote(`"` + code + `"`); err == nil {
		return name
	}
	return code
}
