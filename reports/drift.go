package reports

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"asbefore/internal/result"
)

// Drift writes what `asbefore api check` found.
func Drift(w io.Writer, drift *result.Drift) error {
	var lines []string
	for _, file := range drift.Files {
		if file.Mismatches() == 0 {
			lines = append(lines, file.Path+" matches the code.")
			continue
		}
		lines = slices.Concat(lines, []string{file.Path + " has drifted from the code.", ""},
			mismatches("Missing in the doc", file.MissingInDoc),
			mismatches("Missing in the code", file.MissingInCode),
			mismatches("Changed", file.Changed))
		if file.Path == "INTERFACE.md" {
			lines = append(lines, "If the code is right, run `asbefore api write`.")
		} else {
			lines = append(lines, "If the code is right, run `asbefore api write` with --output "+file.Path)
		}
	}
	for _, name := range drift.Skipped {
		lines = append(lines, name+" was not written by asbefore, and is not checked.")
	}
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(Line(line) + "\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func mismatches(title string, all []result.Mismatch) []string {
	if len(all) == 0 {
		return nil
	}
	lines := []string{fmt.Sprintf("%s (%d)", title, len(all))}
	for _, m := range all {
		name := "  " + strings.TrimSuffix(m.Module+"."+m.Name, ".") + ": "
		doc, code := m.Doc, m.Code
		switch m.Aspect {
		case "":
			lines = append(lines, name+cmp.Or(doc, code, m.Kind))
		case "raises", "imports", "importers":
			lines = append(lines, name+m.Aspect)
			if only := without(doc, code); only != "" {
				lines = append(lines, "    only in the doc:  "+only)
			}
			if only := without(code, doc); only != "" {
				lines = append(lines, "    only in the code: "+only)
			}
		default:
			lines = append(lines, name+m.Aspect,
				"    doc:  "+cmp.Or(doc, "(none)"),
				"    code: "+cmp.Or(code, "(none)"))
		}
	}
	return append(lines, "")
}

// without returns the names of one list that another lacks.
func without(names, others string) string {
	known := strings.Split(others, ", ")
	unknown := func(name string) bool { return !slices.Contains(known, name) }
	return strings.Join(only(strings.Split(names, ", "), unknown), ", ")
}
