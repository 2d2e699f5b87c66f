package reports

import (
	"cmp"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter/tw"

	"asbefore/internal/result"
)

// workbook is a study's report as tables, which text, Markdown and the page all show.
type workbook struct {
	Title, Lead string
	Sheets      []sheet
	// Comparisons are what the page's counts lead to.
	Comparisons []result.Comparison
}

// sheet is one table. Its columns after the first are numbers, unless it is Prose.
type sheet struct {
	Title  string
	Header []string
	Rows   []sheetRow
	Footer []sheetCell
	Prose  bool
}

type sheetRow struct {
	Cells []sheetCell
	Bar   []segment // its chart on the page
}

type sheetCell struct {
	Text   string
	Filter string // a query over the page's results
}

type segment struct {
	Hue, Label string
	Size       int
}

func (b *workbook) add(s sheet) {
	if len(s.Rows) > 0 {
		b.Sheets = append(b.Sheets, s)
	}
}

func (s *sheet) row(texts ...string) {
	var row sheetRow
	for _, text := range texts {
		row.Cells = append(row.Cells, sheetCell{Text: text})
	}
	s.Rows = append(s.Rows, row)
}

func cellTexts(cells []sheetCell) (texts []string) {
	for _, c := range cells {
		texts = append(texts, c.Text)
	}
	return texts
}

func (b *workbook) write(w io.Writer, format string, style Style) error {
	if format == "html" {
		return b.html(w)
	}
	text := b.text(style)
	if format == "markdown" {
		text = b.markdown()
	}
	_, err := io.WriteString(w, text)
	return err
}

func (b *workbook) text(style Style) string {
	p := newPage(style)
	p.line(bold, b.Title)
	p.prose(plain, "", b.Lead)
	for _, s := range b.Sheets {
		p.heading(bold, s.Title)
		var rows [][]string
		for _, row := range s.Rows {
			rows = append(rows, cellTexts(row.Cells))
		}
		if s.Prose {
			p.listing(s.Header, rows)
		} else {
			p.table(s.Header, rows, cellTexts(s.Footer), tw.AlignRight)
		}
	}
	return p.String()
}

// listing is a table, unless its last column is too wide for one. That column then goes below the others.
func (p *page) listing(header []string, rows [][]string) {
	last := len(header) - 1
	if !slices.ContainsFunc(rows, func(row []string) bool { return len(row[last]) > p.Width/2 }) {
		p.table(header, rows, nil, tw.AlignLeft)
		return
	}
	for _, row := range rows {
		p.line(plain, "- "+strings.Join(row[:last], ", "))
		p.prose(faint, "    ", row[last])
	}
}

func (b *workbook) markdown() string {
	line := func(cells []string) string { return "| " + strings.Join(cells, " | ") + " |\n" }
	text := "### " + prose(b.Title) + "\n\n" + b.Lead + "\n"
	for _, s := range b.Sheets {
		var table strings.Builder
		rule := " ---: |"
		if s.Prose {
			rule = " --- |"
		}
		table.WriteString(line(s.Header) + "| --- |" + strings.Repeat(rule, len(s.Header)-1) + "\n")
		for _, row := range s.Rows {
			cells := cellTexts(row.Cells)
			for i, cell := range cells {
				if i == 0 || s.Prose {
					cells[i] = strings.ReplaceAll(prose(cell), "|", `\|`) // a table splits even within code
				}
			}
			table.WriteString(line(cells))
		}
		if s.Footer != nil {
			table.WriteString(line(mapped(s.Footer, func(c sheetCell) string { return "**" + c.Text + "**" })))
		}
		text += "\n#### " + s.Title + "\n\n" + table.String()
	}
	return text
}

// Largest is the length of the longest bar, and 0 if the sheet has no chart.
func (s sheet) Largest() (largest int) {
	for _, row := range s.Rows {
		sum := 0
		for _, part := range row.Bar {
			sum += part.Size
		}
		largest = max(largest, sum)
	}
	return largest
}

func (b *workbook) html(w io.Writer) error {
	return writePage(w, "study", template.FuncMap{
		"pair": pairLabel, "group": func(r result.Result) string { return r.Group() },
		"intent": func(r result.Result) string { return cmp.Or(string(r.Intent), noIntent) },
		"link":   func(filter string) template.URL { return template.URL("#" + filter) }, // it is already encoded
	}, map[string]any{"Book": b})
}
