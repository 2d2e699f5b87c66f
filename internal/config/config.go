// Package config reads and writes [tool.asbefore] in pyproject.toml.
//
// The settings may come from the very change under comparison, so none can name a program or loosen the sandbox.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"asbefore/internal/nearest"
)

// File is where a project keeps its settings, from its root.
const File = "pyproject.toml"

// FailOn lists the values of that setting, the default first.
var FailOn = []string{"unproved", "counterexample", "never"}

// Settings are the table [tool.asbefore]. A zero field is not set.
type Settings struct {
	Include []Pattern   `toml:"include"`
	Ignore  []Pattern   `toml:"ignore"`
	Assume  []string    `toml:"assume"`
	Timeout Duration    `toml:"timeout"`
	Jobs    int         `toml:"jobs"`
	FailOn  string      `toml:"fail-on"`
	Allow   []Allowance `toml:"allow"`
}

// Allowance accepts one change, for as long as its fingerprints are these.
type Allowance struct {
	Name   string `toml:"name"`
	Reason string `toml:"reason"`
	Old    string `toml:"old"`
	New    string `toml:"new"`
}

// Duration is a length of time, written as for --timeout.
type Duration string

// Value is 0 for a duration that is not set.
func (d Duration) Value() time.Duration {
	value, _ := time.ParseDuration(string(d))
	return value
}

var (
	section = []string{"tool", "asbefore"}
	// wants says what each key takes.
	wants = map[string]string{
		"include": `a list of patterns, such as ["src"]`, "ignore": `a list of patterns, such as ["src/*/_vendor", "cli.py::main"]`,
		"assume": `a list of Python expressions, such as ["n >= 0"]`, "timeout": `a time above zero, such as "30s"`, "jobs": "a whole number above zero",
		"fail-on": `one of "` + strings.Join(FailOn, `", "`) + `"`, "allow": "tables with a name, a reason, old and new, as `asbefore allow` writes them",
	}
	keys          = []string{"include", "ignore", "assume", "timeout", "jobs", "fail-on", "allow"}
	allowanceKeys = []string{"name", "reason", "old", "new"}
	byteOrderMark = []byte("\ufeff")
)

// Parse reads the text of a pyproject.toml. One that never names asbefore has no settings, and need not be valid.
func Parse(text []byte) (Settings, error) {
	var document struct {
		Tool struct {
			Asbefore Settings `toml:"asbefore"`
		} `toml:"tool"`
	}
	if !bytes.Contains(text, []byte("asbefore")) {
		return Settings{}, nil
	}
	text = bytes.TrimPrefix(text, byteOrderMark)
	if err := toml.Unmarshal(text, new(map[string]any)); err != nil {
		line := 0
		if located, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ = located.Position()
		}
		return Settings{}, fmt.Errorf("line %d: %s; correct the TOML", max(line, 1), strings.TrimPrefix(err.Error(), "toml: "))
	}
	var tables []entry
	for _, e := range entries(text) {
		if err := e.check(); err != nil {
			return Settings{}, fmt.Errorf("line %d: %w", e.line, err)
		} else if e.repeats {
			tables = append(tables, e)
		}
	}
	if err := toml.Unmarshal(text, &document); err != nil {
		return Settings{}, fmt.Errorf("%w; write allowances as [[tool.asbefore.allow]] tables", err)
	}
	for i, a := range document.Tool.Asbefore.Allow[:len(tables)] {
		if slices.Contains([]string{a.Name, a.Reason, a.Old, a.New}, "") {
			return Settings{}, fmt.Errorf("line %d: this allowance lacks a key; allow takes %s", tables[i].line, wants["allow"])
		}
	}
	return document.Tool.Asbefore, nil
}

// check tests one key and its value.
func (e entry) check() error {
	switch {
	case len(e.key) == 0 && e.value != nil:
		return errors.New("tool.asbefore is not a table; write it as [tool.asbefore]")
	case len(e.key) == 0:
		return nil
	case !slices.Contains(keys, e.key[0]):
		return fmt.Errorf("there is no setting %q%s", e.key[0], nearest.Hint(e.key[0], keys, "the settings are "+strings.Join(keys, ", ")))
	case e.key[0] == "allow" && len(e.key) == 2 && !slices.Contains(allowanceKeys, e.key[1]):
		return fmt.Errorf("an allowance has no key %q%s", e.key[1], nearest.Hint(e.key[1], allowanceKeys, "its keys are "+strings.Join(allowanceKeys, ", ")))
	case !e.fits():
		return fmt.Errorf("%s has the wrong value; it takes %s", strings.Join(e.key, "."), wants[e.key[0]])
	}
	return nil
}

func (e entry) fits() bool {
	text, isText := e.value.(string)
	list, isList := e.value.([]any)
	each := func(fits func(string) bool) bool {
		return isList && !slices.ContainsFunc(list, func(item any) bool { text, ok := item.(string); return !ok || !fits(text) })
	}
	switch strings.Join(e.key, ".") {
	case "include", "ignore":
		return each(func(text string) bool { return Pattern(text).valid() })
	case "assume":
		return each(func(text string) bool { return text != "" })
	case "timeout":
		return Duration(text).Value() > 0
	case "jobs":
		jobs, _ := e.value.(int64)
		return jobs > 0
	case "fail-on":
		return slices.Contains(FailOn, text)
	case "allow":
		return e.repeats || isList && len(list) == 0
	}
	return e.key[0] == "allow" && len(e.key) == 2 && isText && strings.TrimSpace(text) != ""
}
