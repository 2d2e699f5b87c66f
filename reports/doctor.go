package reports

import (
	"fmt"
	"io"
	"strings"

	"asbefore/internal/result"
)

// Doctor writes the state of each tool.
func Doctor(w io.Writer, tools []result.Tool, style Style) error {
	p := newPage(style)
	for _, tool := range tools {
		if tool.Problem == "" {
			p.line(green, fmt.Sprintf("ok       %-8s %s", tool.Name, tool.Found))
		} else {
			text := strings.TrimPrefix(tool.Found+": "+tool.Problem, ": ")
			p.prose(red, fmt.Sprintf("problem  %-8s ", tool.Name), text)
		}
	}
	_, err := io.WriteString(w, p.String())
	return err
}
