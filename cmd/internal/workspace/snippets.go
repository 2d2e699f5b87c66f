package workspace

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"
)

// Snippet is one cell of a file that --try names.
type Snippet struct {
	From string // FILE:LINE, of its "# %%" or else of its first line
	Edit string // PATH::NAME, or "" for any edit that it runs
	Code string
}

var (
	cellMark = regexp.MustCompile(`^# ?%%(.*)`)
	editName = regexp.MustCompile(`^[^:]+::[^:\s]+$`)
	hasCode  = regexp.MustCompile(`(?m)^\s*[^#\s]`)
)

// ReadSnippets reads a Python file whose cells each start with "# %%", and then PATH::NAME, a title or nothing.
func ReadSnippets(file string) (snippets []Snippet, _ error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w; give --try a Python file of snippets", file, errors.Unwrap(err))
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(string(data), "\uFEFF"))
	cells := []Snippet{{From: file + ":1"}}
	for i, line := range strings.Split(text, "\n") {
		place := fmt.Sprintf("%s:%d", file, i+1)
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return nil, fmt.Errorf("%s is not UTF-8; save the file as UTF-8", place)
		}
		mark := cellMark.FindStringSubmatch(line)
		if mark == nil {
			cells[len(cells)-1].Code += line + "\n"
			continue
		}
		cell := Snippet{From: place}
		if title := strings.TrimSpace(mark[1]); editName.MatchString(title) {
			cell.Edit = strings.TrimPrefix(title, "./")
		} else if strings.Contains(title, "::") {
			return nil, fmt.Errorf("%s: %q is not the name of an edit; write it as PATH::NAME", place, title)
		}
		cells = append(cells, cell)
	}
	for _, cell := range cells {
		if cell.Code = strings.TrimRight(cell.Code, " \t\n"); hasCode.MatchString(cell.Code) {
			snippets = append(snippets, cell)
		} else if cell.Edit != "" {
			return nil, fmt.Errorf("%s: the cell for %s is empty; write a snippet under it", cell.From, cell.Edit)
		}
	}
	if len(snippets) == 0 {
		return nil, fmt.Errorf("%s holds no snippet; write each under a line \"# %%%%\"", file)
	}
	return snippets, nil
}
