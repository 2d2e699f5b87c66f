package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"asbefore/internal/result"
)

// Unless the style is verbose, a path shows so many steps at each end, and so many of one statement's callees.
const (
	shortPath  = 12
	shortInner = 5
)

// mostIndented is the depth of calls past which a path is indented no further.
const mostIndented = 8

// pathLines writes the path of a witness: its arguments, and each step with the steps of its callees below it.
func pathLines(b result.Breach, whole bool) (lines []string) {
	if len(b.Arguments) > 0 && len(b.Path) > 0 {
		lines = append(lines, fmt.Sprintf("%5s  %s", "with", bindings(b.Arguments, " = ")))
	}
	path := b.Path
	if !whole {
		path = abridged(withoutMiddleRounds(path), shortPath, gapOf)
	}
	for _, step := range path {
		lines = append(lines, stepText(step.Statement, step.Text, 0))
		inner := step.Inner
		if !whole {
			inner = abridged(inner, shortInner, innerGapOf)
		}
		for _, within := range inner {
			text := within.Text
			if within.Call != "" {
				text, within.Values = within.Call+"("+bindings(within.Values, "=")+")", nil
			}
			if within.Call != "" && len(b.Violates) > 0 && within.Path != b.Violates[0].Path {
				text += "  in " + within.Path
			}
			lines = append(lines, stepText(within.Statement, text, min(max(within.Depth, 1), mostIndented)))
		}
	}
	return lines
}

// abridged puts one gap in place of the middle of many steps.
func abridged[Step any](steps []Step, atEachEnd int, gap func([]Step) Step) []Step {
	if len(steps) <= 2*atEachEnd+2 {
		return steps
	}
	end := len(steps) - atEachEnd
	return slices.Concat(steps[:atEachEnd], []Step{gap(steps[atEachEnd:end])}, steps[end:])
}

func gapOf(steps []result.Step) (gap result.Step) {
	for _, step := range steps {
		gap.Skipped += cmp.Or(step.Skipped, 1)
	}
	return gap
}

func innerGapOf(steps []result.InnerStep) (gap result.InnerStep) {
	for _, step := range steps {
		gap.Skipped += cmp.Or(step.Skipped, 1)
	}
	return gap
}

// withoutMiddleRounds keeps the first two rounds and the last of each long loop.
func withoutMiddleRounds(path []result.Step) []result.Step {
	path = slices.Clone(path)
	for i := 0; i < len(path); i++ {
		if heads := roundsFrom(path, i); len(heads) > 4 {
			from, to := heads[2], heads[len(heads)-1]
			path = slices.Replace(path, from, to, gapOf(path[from:to]))
		}
	}
	return path
}

// roundsFrom returns where each round starts, if a step starts a round of a loop.
func roundsFrom(path []result.Step, at int) (heads []int) {
	first := path[at]
	if first.Decision != "round 1" && (first.Decision != "true" || !strings.HasPrefix(first.Text, "while")) {
		return nil
	}
	for i, step := range path[at:] {
		isHead := step.Line == first.Line
		startsAgain := i > 0 && step.Decision == "round 1"
		if step.Skipped == 0 && step.Line < first.Line ||
			isHead && (startsAgain || step.Decision == "done" || step.Decision == "false") {
			break
		} else if isHead {
			heads = append(heads, at+i)
		}
	}
	return heads
}

func stepText(step result.Statement, text string, depth int) string {
	indent := strings.Repeat("  ", depth)
	if step.Skipped > 0 {
		return fmt.Sprintf("%5s  %s%s", "…", indent, plural(step.Skipped, "more step"))
	}
	seen := []string{step.Decision, step.Result, bindings(step.Values, " = ")}
	if step.Raises != "" {
		seen = append(seen, "raises "+step.Raises)
	}
	if seen = slices.DeleteFunc(seen, func(part string) bool { return part == "" }); len(seen) > 0 {
		text += "  → " + strings.Join(seen, ", ")
	}
	return fmt.Sprintf("%5d  %s%s", step.Line, indent, text)
}

func bindings(values []result.Binding, equals string) string {
	return strings.Join(mapped(values, func(b result.Binding) string { return b.Name + equals + b.Value }), ", ")
}
