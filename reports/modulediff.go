package reports

import (
	"slices"
	"strings"

	"asbefore/internal/result"
)

// region is where a line of a module lies. The earlier it is, the surer that the line is the module's own.
type region int

const (
	topLevel  region = iota // or a class's body
	header                  // of a function, with its decorators
	elsewhere               // a function's body, a comment or a blank line
)

// markForeign marks the changed lines of a module that belong to the edits of its functions. The module's own
// edit keeps the changed lines outside functions or, if there are none, those in their headers.
func markForeign(lines []diffLine, r result.Result) {
	regionOf := func(l diffLine) region {
		if l.sign == '-' {
			return regionIn(r.OldSource.Functions, l)
		}
		return regionIn(r.NewSource.Functions, l)
	}
	own := header
	for _, l := range lines {
		if l.changed() {
			own = min(own, regionOf(l))
		}
	}
	for i, l := range lines {
		lines[i].foreign = l.changed() && regionOf(l) != own
	}
}

func regionIn(functions []result.FunctionLines, l diffLine) region {
	if text := strings.TrimSpace(l.text); text == "" || text[0] == '#' {
		return elsewhere
	}
	i, _ := slices.BinarySearchFunc(functions, l.number, func(f result.FunctionLines, n int) int { return f.End - n })
	switch {
	case i == len(functions) || l.number < functions[i].Line:
		return topLevel
	case l.number < functions[i].Body:
		return header
	}
	return elsewhere
}
