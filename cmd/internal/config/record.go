package config

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"asbefore/internal/tomlplace"
)

// Record returns the text of a pyproject.toml with an allowance in it. An earlier one of that name gets
// the new values where it stands, and otherwise a table is added at the end. No other byte changes.
func Record(text []byte, allowance Allowance) ([]byte, error) {
	before, section, err := read(text)
	if err != nil {
		return nil, err
	}
	values := map[string]string{
		"name": allowance.Name, "reason": allowance.Reason, "old": allowance.Old, "new": allowance.New,
	}
	if at := slices.IndexFunc(before.Allow, func(a Allowance) bool { return a.Name == allowance.Name }); at >= 0 {
		text = replace(text, section.At("allow").Item(at), values)
	} else {
		text = slices.Concat(text, table(bytes.TrimPrefix(text, []byte("\ufeff")), values))
	}
	if after, err := Parse(text); errors.Is(err, tomlplace.ErrEncoding) {
		return nil, err
	} else if err != nil || !slices.Contains(after.Allow, allowance) {
		return nil, errors.New("no table can be added to it; correct its TOML, " +
			"and write allowances as [[tool.asbefore.allow]] tables")
	}
	return text, nil
}

// replace gives new values to the allowance at a place. Its name stays as it is written.
func replace(text []byte, allowance *tomlplace.Place, values map[string]string) []byte {
	for _, key := range slices.Backward(allowance.Keys()) {
		if at := allowance.At(key); key != "name" {
			text = slices.Concat(text[:at.Start], []byte(quote(values[key])), text[at.End:])
		}
	}
	return text
}

// table returns an allowance to put after a text, with that text's line endings.
func table(after []byte, values map[string]string) []byte {
	lines, ending := []string{"[[tool.asbefore.allow]]"}, "\n"
	for _, key := range allowanceKeys {
		lines = append(lines, key+" = "+quote(values[key]))
	}
	if bytes.Contains(after, []byte("\r\n")) {
		ending = "\r\n"
	}
	for gap := ending; len(after) > 0 && len(gap) <= 2*len(ending); gap += ending {
		if !bytes.HasSuffix(after, []byte(gap)) {
			lines = slices.Insert(lines, 0, "")
		}
	}
	return []byte(strings.Join(lines, ending) + ending)
}

// quote writes a basic string of TOML.
func quote(text string) string {
	var quoted strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			quoted.WriteString(`\` + string(r))
		case !strconv.IsPrint(r):
			fmt.Fprintf(&quoted, `\U%08X`, r)
		default:
			quoted.WriteRune(r)
		}
	}
	return `"` + quoted.String() + `"`
}
