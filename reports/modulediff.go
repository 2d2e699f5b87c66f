package reports

import (
	"regexp"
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

var defStart = regexp.MustCompile(`^(async\s+)?def\s`)

// markForeign leaves a module's edit the changed lines outside its functions or, if there are
// none, those in their headers.
func markForeign(lines []diffLine, r result.Result) {
	regions := map[byte][]region{'-': regionsOf(r.OldSource.Text), '+': regionsOf(r.NewSource.Text)}
	first := map[byte]int{'-': r.OldSource.Line, '+': r.NewSource.Line}
	at := func(l diffLine) region { return regions[l.sign][l.number-first[l.sign]] }
	own := header
	for _, l := range lines {
		if l.changed() {
			own = min(own, at(l))
		}
	}
	for i, l := range lines {
		lines[i].foreign = l.changed() && at(l) != own
	}
}

// regionsOf goes by indentation and brackets, since a report holds no syntax tree and its source may not parse.
func regionsOf(source string) (regions []region) {
	current, depth, defIndent := topLevel, 0, -1
	var decorators []int
	for i, tokens := range highlight(source) {
		var whole, code string
		for _, t := range tokens {
			if t.Class != "comment" {
				whole += t.Text
			}
			if t.Class != "comment" && t.Class != "string" {
				code += t.Text
			}
		}
		text := strings.TrimLeft(whole, " \t")
		if text == "" {
			regions = append(regions, elsewhere)
			continue
		}
		if continues := depth > 0 || tokens[0].Class == "string"; !continues {
			switch indent := len(whole) - len(text); {
			case defIndent >= 0 && indent > defIndent:
				current = elsewhere
			case defStart.MatchString(text):
				for _, line := range decorators {
					regions[line] = header
				}
				current, defIndent, decorators = header, indent, nil
			case text[0] == '@':
				current, defIndent, decorators = topLevel, -1, append(decorators, i)
			default:
				current, defIndent, decorators = topLevel, -1, nil
			}
		} else if decorators != nil {
			decorators = append(decorators, i)
		}
		regions = append(regions, current)
		for _, pair := range []string{"()", "[]", "{}"} {
			depth += strings.Count(code, pair[:1]) - strings.Count(code, pair[1:])
		}
	}
	return regions
}
