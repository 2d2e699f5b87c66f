package guard

import (
	_ "embed"
	"fmt"
	"strings"

	"asbefore/internal/python/pyval"
	"asbefore/reports"
)

// lines builds indented Python.
type lines struct {
	strings.Builder
	depth int
}

func (l *lines) add(format string, args ...any) {
	l.WriteString(strings.Repeat("    ", l.depth) + fmt.Sprintf(format, args...) + "\n")
}

func (l *lines) comment(text string) { l.add("# %s", reports.Line(text)) }

// block writes a compound statement. Without a header it writes the body alone.
func (l *lines) block(header string, body func()) {
	if header == "" {
		body()
		return
	}
	l.add("%s:", header)
	l.depth++
	body()
	l.depth--
}

func quote(text string) string { return pyval.Str(text).String() }
