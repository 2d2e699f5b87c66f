package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"asbefore/internal/result"
)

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
	values["env"] = spellVariables(s.Env)
	if values["tests"] = list(s.Tests); s.NoTests {
		values["tests"] = "false"
	}
	if s.Timeout != "" {
		values["timeout"] = quote(string(s.Timeout))
	}
	if s.Jobs != 0 {
		values["jobs"] = strconv.Itoa(s.Jobs)
	}
	if s.Width != 0 {
		values["width"] = strconv.Itoa(s.Width)
	}
	if s.FailOn != "" {
		values["fail-on"] = quote(s.FailOn)
	}
	for _, a := range s.Allow {
		key := "allow " + a.Name
		if values[key] != "" { // one name may have several
			values[key] += ", "
		}
		values[key] += fmt.Sprintf("{ reason = %s, old = %s, new = %s }", quote(a.Reason), quote(a.Old), quote(a.New))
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
