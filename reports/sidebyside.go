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

// mostRows is how many rows of one edit are shown.
const mostRows = 200

// sideBySide lays out how a result's own text changed. It is empty if that did not.
func sideBySide(r result.Result) (rows []row) {
	if r.OldSource.Text == r.NewSource.Text {
		return nil
	}
	sources := [2]result.Source{r.OldSource, r.NewSource}
	tokens := [2][][]token{highlight(r.OldSource.Text), highlight(r.NewSource.Text)}
	if r.Name == result.FileEdit {
		tokens = [2][][]token{plainLines(r.OldSource.Text), plainLines(r.NewSource.Text)}
	}
	var all []row
	var used, next [2]int // for each side, its lines so far and the row for the next
	for _, line := range diffLines(r) {
		if !line.changed() {
			next = [2]int{len(all), len(all)}
		}
		for side, sign := range []byte{'-', '+'} {
			if line.changed() && line.sign != sign {
				continue
			}
			if next[side] == len(all) {
				all = append(all, row{})
			}
			if at := &all[next[side]]; line.foreign {
				at.foreign = true
			} else {
				at.Sides[side] = cell{sources[side].Line + used[side], line.changed(), tokens[side][used[side]]}
			}
			used[side]++
			next[side]++
		}
	}
	if !slices.ContainsFunc(all, row.changed) {
		return nil
	}
	for i, own := range all {
		switch near := all[max(i-sideContext, 0):min(i+sideContext+1, len(all))]; {
		case len(rows) < mostRows && (own.changed() || !own.foreign && slices.ContainsFunc(near, row.changed)):
			rows = append(rows, own)
		case len(rows) > 0 && rows[len(rows)-1].Skipped > 0:
			rows[len(rows)-1].Skipped++
		default:
			rows = append(rows, row{Skipped: 1})
		}
	}
	return rows
}
