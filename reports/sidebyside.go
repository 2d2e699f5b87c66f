package reports

import (
	"slices"

	"asbefore/internal/result"
)

// row is a line of each version, or with Skipped, a run of lines that are not shown.
type row struct {
	Sides   [2]cell
	Skipped int
	// foreign marks a row with a line of another edit.
	foreign bool
}

func (r row) changed() bool { return r.Sides[0].Changed || r.Sides[1].Changed }

// cell has the number 0 where a version has no line.
type cell struct {
	Number  int
	Changed bool
	Tokens  []token
}

// sideContext is how many unchanged lines stand around a change.
const sideContext = 3

// maxRows is how many rows of one edit are shown.
const maxRows = 200

// sideBySide lays out how a result's own text changed. It is empty if that did not.
func sideBySide(r result.Result) []row {
	if r.OldSource.Text == r.NewSource.Text {
		return nil
	}
	all := pairLines(r)
	if !slices.ContainsFunc(all, row.changed) {
		return nil
	}
	rows, lex := skipUnchanged(all), highlight
	if r.Name == result.FileEdit {
		lex = plainLines
	}
	for side, source := range []result.Source{r.OldSource, r.NewSource} {
		tokensAt := lazyTokens(source, lex)
		for i := range rows {
			if c := &rows[i].Sides[side]; c.Number > 0 {
				c.Tokens = tokensAt(c.Number)
			}
		}
	}
	return rows
}

// pairLines sets each run of removed lines beside the added lines that follow it.
func pairLines(r result.Result) (rows []row) {
	number := [2]int{r.OldSource.Line, r.NewSource.Line} // of each side's next line
	var next [2]int                                      // the row for that line
	for _, line := range diffLines(r) {
		if !line.changed() {
			next = [2]int{len(rows), len(rows)}
		}
		for side, sign := range []byte{'-', '+'} {
			if line.changed() && line.sign != sign {
				continue
			}
			if next[side] == len(rows) {
				rows = append(rows, row{})
			}
			if at := &rows[next[side]]; line.foreign {
				at.foreign = true
			} else {
				at.Sides[side] = cell{Number: number[side], Changed: line.changed()}
			}
			number[side]++
			next[side]++
		}
	}
	return rows
}

// skipUnchanged puts one row in place of each run that is far from any change, or past the limit.
func skipUnchanged(all []row) (rows []row) {
	for i, current := range all {
		nearChange := slices.ContainsFunc(around(all, i, sideContext), row.changed)
		wanted := current.changed() || nearChange && !current.foreign
		switch last := len(rows) - 1; {
		case wanted && len(rows) < maxRows:
			rows = append(rows, current)
		case last >= 0 && rows[last].Skipped > 0:
			rows[last].Skipped++
		default:
			rows = append(rows, row{Skipped: 1})
		}
	}
	return rows
}
