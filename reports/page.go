package reports

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twwarp"
	"github.com/olekukonko/tablewriter/tw"
)

// Style says how text for people is laid out.
type Style struct {
	Width int // of prose, in columns; 0 means 100
	Color bool
	// Verbose gives every result in full, however many there are.
	Verbose bool
}

// color is a parameter of the terminal's "select graphic rendition" sequence.
type color string

const (
	plain  color = ""
	bold   color = "1"
	faint  color = "2"
	red    color = "31"
	green  color = "32"
	yellow color = "33"
)

// page builds text for people. Each of its methods escapes what it is given.
type page struct {
	strings.Builder
	Style
	verifies bool // the report is on contracts
}

func newPage(style Style) *page {
	style.Width = min(max(cmp.Or(style.Width, 100), 60), 120)
	return &page{Style: style}
}

// line writes text as one line. Tabs are kept, since code needs them.
func (p *page) line(c color, text string) {
	text = strings.TrimRight(escape(text, "\t", pythonEscape), " ")
	if p.Color && c != plain {
		text = fmt.Sprintf("\x1b[%sm%s\x1b[0m", c, text)
	}
	p.WriteString(text + "\n")
}

// gap ends a paragraph.
func (p *page) gap() {
	if p.Len() > 0 && !strings.HasSuffix(p.String(), "\n\n") {
		p.WriteString("\n")
	}
}

// prose wraps text, with a hanging indent as wide as its label.
func (p *page) prose(c color, label, text string) {
	lines := []string{text} // if it fits, since runs of spaces may matter
	if safe := Line(text); len(safe)+len(label) > p.Width {
		lines, _ = twwarp.WrapString(safe, p.Width-len(label))
	}
	for _, line := range lines {
		p.line(c, label+line)
		label = strings.Repeat(" ", len(label))
	}
}

// hanging writes a label and its text on one line or, if they do not fit, the text below the label.
func (p *page) hanging(indent, label, text string) {
	if whole := indent + label + text; len(Line(whole)) <= p.Width {
		p.line(plain, whole)
		return
	}
	p.line(plain, indent+label)
	p.prose(plain, indent+"    ", text)
}

// heading starts a section.
func (p *page) heading(c color, title string) {
	p.gap()
	p.line(c, fmt.Sprintf("── %s %s", title, strings.Repeat("─", max(p.Width-len([]rune(title))-4, 2))))
}

// table writes rows, and a footer unless that is nil. Columns after the first take the given alignment.
func (p *page) table(header []string, rows [][]string, footer []string, align tw.Align) {
	alignment := tw.MakeAlign(len(header), align)
	alignment[0] = tw.AlignLeft
	table := tablewriter.NewTable(p,
		tablewriter.WithAlignment(alignment),
		tablewriter.WithHeaderAutoFormat(tw.Off),
		tablewriter.WithFooterAutoFormat(tw.Off),
	)
	table.Header(header)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = Line(cell)
		}
		_ = table.Append(cells) // neither strings nor writing to memory can fail
	}
	if footer != nil {
		table.Footer(footer)
	}
	_ = table.Render()
}
