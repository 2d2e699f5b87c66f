// Package reports presents what a comparison found, to people and to scripts.
//
// It decides nothing. All text in a report may come from the project under
// comparison, so none reaches the output as a control character.
package reports

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"asbefore/internal/result"
)

// JSON writes the report for scripts.
func JSON[Report *result.Report | *result.Difftest | *result.Drift | *result.Recheck](w io.Writer, report Report) error {
	return writeJSON(w, report)
}

func writeJSON(w io.Writer, report any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(report); err != nil {
		return err
	}
	inert := strings.ReplaceAll(encoded.String(), "##[", `##\u005b`) // a CI runner obeys that anywhere in its log
	_, err := io.WriteString(w, escape(inert, "\n", func(r rune) (escaped string) {
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped += fmt.Sprintf(`\u%04x`, unit)
		}
		return escaped
	}))
	return err
}

// Line makes any text safe to print as one line.
func Line(text string) string { return escape(text, "", pythonEscape) }

// pythonEscape spells a character as a string literal would, so that escaped code keeps its meaning.
func pythonEscape(r rune) string { return strings.Trim(strconv.QuoteRune(r), "'") }

// escape spells out each character that does not print, except those to keep.
func escape(text, keep string, spell func(rune) string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) || strings.ContainsRune(keep, r) {
			safe.WriteRune(r)
		} else {
			safe.WriteString(spell(r))
		}
	}
	return safe.String()
}
