package config

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"asbefore/internal/tomlplace"
)

var (
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	// reserved are the variables that asbefore sets itself, and those that are read before it sets the project's.
	reserved = regexp.MustCompile(`^(HOME|PATH|TMPDIR|TZ|PYTHON[A-Z].*|(DY)?LD_.*)$`)
)

func variables(table map[string]any, at *tomlplace.Place) (map[string]string, error) {
	all := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		text, isText := table[name].(string)
		switch {
		case !variableName.MatchString(name):
			return nil, at.At(name).Errorf("env has the key %q; a variable's name is letters, digits and _", name)
		case reserved.MatchString(name):
			return nil, at.At(name).Errorf("env cannot set %s, which steers Python or the sandbox; remove it", name)
		case !isText || strings.ContainsRune(text, 0):
			return nil, at.At(name).Errorf(`env.%s has the wrong value; it takes text in quotes, such as "1"`, name)
		}
		all[name] = text
	}
	return all, nil
}

// spellVariables gives the table as TOML, or "" if it is empty.
func spellVariables(env map[string]string) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(env)) {
		pairs = append(pairs, name+" = "+quote(env[name]))
	}
	if pairs == nil {
		return ""
	}
	return "{ " + strings.Join(pairs, ", ") + " }"
}
