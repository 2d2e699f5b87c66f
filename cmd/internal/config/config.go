// Package config reads and writes [tool.asbefore] in pyproject.toml.
//
// The settings may come from the very change under comparison, so none can name a program or loosen the sandbox.
package config

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"asbefore/internal/nearest"
	"asbefore/internal/result"
	"asbefore/internal/tomlplace"
)

// File is where a project keeps its settings, from its root.
const File = "pyproject.toml"

// FailOn lists the values of that setting, the default first.
var FailOn = []string{
	result.FailOnUnproved, result.FailOnUnexamined, result.FailOnUntested, result.FailOnCounterexample,
	result.FailNever,
}

// Settings are the table [tool.asbefore]. A zero field is not set.
type Settings struct {
	Include []Pattern
	Ignore  []Pattern
	Assume  []string
	Timeout Duration
	Jobs    int
	FailOn  string
	Allow   []Allowance
	// Env holds the environment variables that the project's code gets.
	Env map[string]string
	// Tests holds arguments for the test runner, and NoTests turns the tests off.
	Tests   []string
	NoTests bool
	// Width is for verify alone.
	Width int
}

// Widths describes the numbers of which IsWidth holds.
const Widths = "a number of bits from 2 to 4096"

// IsWidth reports whether a signed word may have so many bits.
func IsWidth(bits int) bool { return 2 <= bits && bits <= 4096 }

// Allowance accepts one change, for as long as its fingerprints are these.
type Allowance struct {
	Name   string
	Reason string
	Old    string
	New    string
}

// Duration is a length of time, written as for --timeout.
type Duration string

// Value is 0 for a duration that is not set.
func (d Duration) Value() time.Duration {
	value, _ := time.ParseDuration(string(d))
	return value
}

var (
	// wants says what each key takes.
	wants = map[string]string{
		"include": `a list of patterns, such as ["src"]`,
		"ignore":  `a list of patterns, such as ["src/*/_vendor", "cli.py::main"]`,
		"assume":  `a list of Python expressions, such as ["n >= 0"]`,
		"timeout": `a time above zero, such as "30s"`,
		"jobs":    "a whole number above zero",
		"width":   Widths,
		"env":     `a table of variables and their text, such as { MODE = "test" }`,
		"tests":   `false, or a list of the runner's arguments, such as ["tests/unit", "-m", "not slow"]`,
		"fail-on": `one of "` + strings.Join(FailOn, `", "`) + `"`,
		"allow":   "tables with a name, a reason, old and new, as `asbefore allow` writes them",
	}
	keys = []string{"include", "ignore", "assume", "timeout", "jobs", "fail-on", "env", "tests", "width", "allow"}

	allowanceKeys = []string{"name", "reason", "old", "new"}
)

// Parse reads the text of a pyproject.toml. One that never names asbefore has no settings, and need not be valid.
func Parse(text []byte) (Settings, error) {
	settings, _, err := read(text)
	return settings, err
}

// read also returns the place of the section, if there is one.
func read(text []byte) (s Settings, section *tomlplace.Place, err error) {
	// UTF-16 has a zero byte beside each letter. Such settings are refused below, and must not pass for none.
	if !bytes.Contains(bytes.ReplaceAll(text, []byte{0}, nil), []byte("asbefore")) {
		return s, nil, nil
	}
	document, root, err := tomlplace.Read(text)
	tool, _ := document["tool"].(map[string]any)
	if err != nil || tool["asbefore"] == nil {
		return s, nil, err
	}
	section = root.At("tool").At("asbefore")
	table, isTable := tool["asbefore"].(map[string]any)
	if !isTable {
		return s, nil, section.Errorf("tool.asbefore is not a table; write it as [tool.asbefore]")
	}
	for _, key := range section.Keys() {
		if err := s.set(key, table[key], section.At(key)); err != nil {
			return Settings{}, nil, err
		}
	}
	return s, section, nil
}

func (s *Settings) set(key string, value any, at *tomlplace.Place) (err error) {
	text, _ := value.(string)
	var fits bool
	switch key {
	case "include":
		s.Include, fits = texts(value, Pattern.valid)
	case "ignore":
		s.Ignore, fits = texts(value, Pattern.valid)
	case "assume":
		s.Assume, fits = texts(value, func(condition string) bool { return condition != "" })
	case "timeout":
		s.Timeout, fits = Duration(text), Duration(text).Value() > 0
	case "jobs":
		jobs, _ := value.(int64)
		s.Jobs, fits = int(jobs), jobs > 0
	case "width":
		bits, _ := value.(int64)
		s.Width, fits = int(bits), IsWidth(int(bits))
	case "fail-on":
		s.FailOn, fits = text, slices.Contains(FailOn, text)
	case "tests":
		runs, isSwitch := value.(bool)
		s.Tests, fits = texts(value, func(argument string) bool { return argument != "" })
		s.NoTests, fits = isSwitch && !runs, fits || isSwitch
	case "env":
		var table map[string]any
		table, fits = value.(map[string]any)
		s.Env, err = variables(table, at)
	case "allow":
		var tables []any
		tables, fits = value.([]any)
		s.Allow, err = allowances(tables, at)
	default:
		return at.Errorf("there is no setting %q%s", key,
			nearest.Hint(key, keys, "the settings are "+strings.Join(keys, ", ")))
	}
	if !fits {
		return at.Errorf("%s has the wrong value; it takes %s", key, wants[key])
	}
	return err
}

// texts reads a list of strings, each of which must be valid.
func texts[Text ~string](value any, valid func(Text) bool) (all []Text, fits bool) {
	list, fits := value.([]any)
	for _, item := range list {
		text, isText := item.(string)
		all, fits = append(all, Text(text)), fits && isText && valid(Text(text))
	}
	return all, fits
}

func allowances(tables []any, list *tomlplace.Place) (all []Allowance, err error) {
	for i, value := range tables {
		table, _ := value.(map[string]any)
		at, values := list.Item(i), map[string]string{}
		for _, key := range at.Keys() {
			if !slices.Contains(allowanceKeys, key) {
				return nil, at.At(key).Errorf("an allowance has no key %q%s", key,
					nearest.Hint(key, allowanceKeys, "its keys are "+strings.Join(allowanceKeys, ", ")))
			}
			values[key], _ = table[key].(string)
			if strings.TrimSpace(values[key]) == "" {
				return nil, at.At(key).Errorf("allow.%s has the wrong value; it takes text that is not blank", key)
			}
		}
		if len(values) < len(allowanceKeys) {
			return nil, at.Errorf("this allowance lacks a key; allow takes %s", wants["allow"])
		}
		all = append(all, Allowance{values["name"], values["reason"], values["old"], values["new"]})
	}
	return all, nil
}
