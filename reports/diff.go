package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"

	"asbefore/internal/result"
)

const (
	contextLines = 1
	longDiff     = 24 // lines shown, unless the style is verbose
)

type diffLine struct {
	sign   byte // '-', '+' or ' '
	number int  // in the old file for '-', and otherwise in the new
	text   string
	// foreign marks a changed line of a module that belongs to another edit.
	foreign bool
}

func (l diffLine) changed() bool { return l.sign != ' ' }

func (l diffLine) own() bool { return l.changed() && !l.foreign }

func diffLines(r result.Result) []diffLine {
	old, new := r.OldSource, r.NewSource
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // so that the output does not depend on the machine
	oldCodes, newCodes, texts := differ.DiffLinesToRunes(old.Text, new.Text)
	var lines []diffLine
	for _, run := range differ.DiffCharsToLines(differ.DiffMainRunes(oldCodes, newCodes, false), texts) {
		for text := range strings.Lines(run.Text) {
			text = strings.TrimSuffix(text, "\n")
			switch run.Type {
			case diffmatchpatch.DiffDelete:
				lines = append(lines, diffLine{'-', old.Line, text, false})
				old.Line++
			case diffmatchpatch.DiffInsert:
				lines = append(lines, diffLine{'+', new.Line, text, false})
				new.Line++
			case diffmatchpatch.DiffEqual:
				lines = append(lines, diffLine{' ', new.Line, text, false})
				old.Line++
				new.Line++
			}
		}
	}
	if r.Name == result.ModuleEdit {
		markForeign(lines, r)
	}
	return lines
}

// around returns the item at an index, with its neighbours up to a distance.
func around[T any](items []T, index, distance int) []T {
	return items[max(index-distance, 0):min(index+distance+1, len(items))]
}

var signColors = map[byte]color{'-': red, '+': green}

// changedLines writes how a result's own text changed, if it did.
func (p *page) changedLines(r result.Result) {
	lines := diffLines(r)
	var shown []int
	for i := range lines {
		if !lines[i].foreign && slices.ContainsFunc(around(lines, i, contextLines), diffLine.own) {
			shown = append(shown, i)
		}
	}
	if len(shown) > 0 {
		p.gap()
	}
	for n, i := range shown {
		if n == longDiff && len(shown) > longDiff+2 && !p.Verbose {
			p.line(faint, fmt.Sprintf("    … %d more lines; --verbose shows them", len(shown)-n))
			return
		}
		if n > 0 && i > shown[n-1]+1 {
			p.line(faint, "    …")
		}
		l := lines[i]
		p.line(signColors[l.sign], fmt.Sprintf("%5d %c %s", l.number, l.sign, strings.ReplaceAll(l.text, "\t", "    ")))
	}
}
