package reports

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"

	"asbefore/internal/result"
)

type jsonReport interface {
	*result.Report | *result.Difftest | *result.Drift | *result.Recheck
}

// JSON writes the report for scripts.
func JSON[Report jsonReport](w io.Writer, report Report) error {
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
	text := strings.ReplaceAll(encoded.String(), "##[", `##\u005b`) // a CI runner obeys that anywhere in its log
	_, err := io.WriteString(w, escape(text, "\n", func(r rune) (escaped string) {
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped += fmt.Sprintf(`\u%04x`, unit)
		}
		return escaped
	}))
	return err
}

// InspectionJSON writes what check found, for scripts.
func InspectionJSON(w io.Writer, report *result.Inspection) error { return writeJSON(w, report) }
