package reports

import (
	"fmt"
	"io"
	"unicode/utf8"

	"asbefore/internal/result"
)

// Inference writes a line for each place of each function, and the totals.
func Inference(w io.Writer, report *result.Inference, style Style) error {
	p := newPage(style)
	var places, certain, likely int
	for _, f := range report.Functions {
		p.line(bold, fmt.Sprintf("%s  %s:%d", f.Name, f.Path, f.Line))
		if f.Reason != "" {
			p.prose(yellow, "  not analysed: ", f.Reason)
		}
		width := 0
		for _, place := range f.Places {
			width = max(width, utf8.RuneCountInString(place.Name))
		}
		for _, place := range f.Places {
			p.place(fmt.Sprintf("  %-*s  ", width, place.Name), place)
			places++
			if place.Certain != "" {
				certain++
			} else if place.Likely != "" {
				likely++
			}
		}
		p.gap()
	}
	p.prose(plain, "", fmt.Sprintf("%s: %d certain, %d likely, %d unknown.",
		plural(places, "place"), certain, likely, places-certain-likely))
	_, err := io.WriteString(w, withoutCommands(p.String(), false))
	return err
}

func (p *page) place(label string, place result.Place) {
	likely := fmt.Sprintf("%s, from %s", place.Likely, place.Basis)
	switch {
	case place.Certain != "" && place.Likely != "":
		p.line(green, label+"certain  "+place.Certain+"; likely "+likely)
	case place.Certain != "":
		p.line(green, label+"certain  "+place.Certain)
	case place.Likely != "":
		p.line(plain, label+"likely   "+likely)
	default:
		p.line(faint, label+"unknown")
	}
}

// InferenceJSON writes the types that infer found, for scripts.
func InferenceJSON(w io.Writer, report *result.Inference) error { return writeJSON(w, report) }
