package inputs

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"asbefore/witness/snippet"
)

var (
	// numberForms are the usual texts of several numbers. Each digit stands for a number, at most the limit that it
	// indexes.
	numberForms = strings.Split("0.0|0.0.0|0.0.0|v0.0.0|0.0.0-rc0|0.0rc0|0.0.0.dev0|0.0.0+0|1.1.1.1|"+
		"1.1.1.1/2|1.1.1.1:3|4-5-2|4-5-2T6:7:7|2/5/4|6:7|6:7:7|0-0|0-0,0|0-|0..0|0,0,0|0x0|0/0|0:0:0", "|")
	numberLimits = []int{12, 255, 31, 65535, 2100, 12, 23, 59}
	digitRun     = regexp.MustCompile(`[0-9]+`)
	lastNumber   = regexp.MustCompile(`[^0-9][0-9]+$`)
)

// delimited makes a version, an address, a date, a range or the like: often with a separator that the code mentions.
func (g *Generator) delimited() string {
	separators := slices.DeleteFunc(slices.Concat(g.constants[Own][snippet.Str], g.constants[Reached][snippet.Str]),
		func(text string) bool { return len(text) == 0 || len(text) > 2 || strings.Trim(text, ".,-:/_x ") != "" })
	form := pick(g, numberForms)
	if len(separators) > 0 && g.chance(0.8) {
		separator := pick(g, separators)
		fitting := slices.DeleteFunc(slices.Clone(numberForms), func(form string) bool {
			return !strings.Contains(form, separator)
		})
		form = pick(g, append(fitting, "0"+separator+"0", "0"+separator+"0"+pick(g, separators)+"0"))
	}
	return digitRun.ReplaceAllStringFunc(form, func(digit string) string {
		limit := numberLimits[digit[0]-'0']
		if limit == numberLimits[4] {
			return pick(g, []string{"2020", "2021", "2000", "1900", "1999"})
		}
		text := strconv.Itoa(pick(g, []int{0, 1, 1, 2, 9, 10, limit, limit + 1, g.IntN(limit), g.IntN(limit)}))
		if digit[0] > '4' && len(text) == 1 {
			text = "0" + text
		}
		return text
	})
}

// mutateNumbers changes one of the numbers within a text as a number, or how many there are.
func (g *Generator) mutateNumbers(text string) string {
	runs := digitRun.FindAllStringIndex(text, -1)
	if last := lastNumber.FindString(text); last != "" && g.chance(0.2) {
		return pick(g, []string{strings.TrimSuffix(text, last), text + last, text + last[:1] + "0"})
	}
	at := pick(g, runs)
	before := snippet.New(snippet.Int, text[at[0]:at[1]])
	after := pick(g, []string{
		"0", "0" + before.Text, g.constant(snippet.Int, "10"), g.mutateInteger(before.Number()).String(),
		g.mutateInteger(snippet.New(snippet.Int, g.constant(snippet.Int, "100")).Number()).String(),
	})
	if g.chance(0.5) { // a field of fixed width
		after = strings.Repeat("0", max(len(before.Text)-len(after), 0)) + after
	}
	return text[:at[0]] + after + text[at[1]:]
}
