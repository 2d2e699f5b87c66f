package config

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"asbefore/internal/result"
)

// Record returns the text of a pyproject.toml with an allowance in it. An earlier one of that name gets
// the new values where it stands, and otherwise a table is added at the end. No other byte changes.
func Record(text []byte, allowance Allowance) ([]byte, error) {
	before, err := Parse(text)
	if err != nil {
		return nil, err
	}
	values := map[string]string{"name": allowance.Name, "reason": allowance.Reason, "old": allowance.Old, "new": allowance.New}
	body := bytes.TrimPrefix(text, byteOrderMark)
	if at := slices.IndexFunc(before.Allow, func(a Allowance) bool { return a.Name == allowance.Name }); at >= 0 {
		body = replace(body, at, values)
	} else {
		body = slices.Concat(body, table(body, values))
	}
	text = slices.Concat(text[:len(text)-len(bytes.TrimPrefix(text, byteOrderMark))], body)
	if after, err := Parse(text); err != nil || !slices.Contains(after.Allow, allowance) {
		return nil, errors.New("no table can be added to it; correct its TOML, and write allowances as [[tool.asbefore.allow]] tables")
	}
	return text, nil
}

// replace gives new values to the allowance with an index.
func replace(text []byte, index int, values map[string]string) []byte {
	var own []entry
	for _, e := range entries(text) {
		if e.repeats {
			index--
		} else if index == -1 && len(e.key) == 2 && e.key[1] != "name" {
			own = append(own, e)
		}
	}
	for _, e := range slices.Backward(own) {
		text = slices.Concat(text[:e.span.Offset], []byte(quote(values[e.key[1]])), text[e.span.Offset+e.span.Length:])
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

// Altered lists the settings that differ between two revisions. Each allowance has a key of its own, "allow NAME".
func Altered(old, new Settings) (altered []result.Setting) {
	before, after := old.spelt(), new.spelt()
	names := slices.Clone(keys)
	for _, a := range slices.Concat(new.Allow, old.Allow) {
		if !slices.Contains(names, "allow "+a.Name) {
			names = append(names, "allow "+a.Name)
		}
	}
	for _, key := range names {
		if before[key] != after[key] {
			altered = append(altered, result.Setting{Key: key, Old: before[key], New: after[key]})
		}
	}
	return altered
}

// spelt gives each setting that is set, as TOML.
func (s Settings) spelt() map[string]string {
	values := map[string]string{"include": list(s.Include), "ignore": list(s.Ignore), "assume": list(s.Assume)}
	if s.Timeout != "" {
		values["timeout"] = quote(string(s.Timeout))
	}
	if s.Jobs != 0 {
		values["jobs"] = strconv.Itoa(s.Jobs)
	}
	if s.FailOn != "" {
		values["fail-on"] = quote(s.FailOn)
	}
	for _, a := range s.Allow {
		key := "allow " + a.Name
		values[key] = strings.TrimPrefix(fmt.Sprintf("%s, { reason = %s, old = %s, new = %s }", values[key], quote(a.Reason), quote(a.Old), quote(a.New)), ", ")
	}
	return values
}

func list[Text ~string](items []Text) string {
	if len(items) == 0 {
		return ""
	}
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = quote(string(item))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
