// Package regex compares what two of Python's regular expressions do, as automata.
//
// Two patterns that match the same texts may still end their matches, or fill their groups, at different places, since
// re takes the first way to match that it finds. So the automata keep their threads in that order, and a comparison is
// either of whether there is a match, or also of one group's span.
//
// CPython parses each pattern, and says which characters each of its sets holds. A pattern with any other construct
// than those in program.go is not understood, and nothing is said of it.
package regex

import (
	"asbefore/internal/python"
	"asbefore/internal/python/pyval"
)

// Method is a way to apply a pattern.
type Method string

// The methods. The first three start at the beginning of the text.
const (
	Match     Method = "match"
	Search    Method = "search"
	FullMatch Method = "fullmatch"
	// Scan stands for sub, split and findall, which try to match at any place.
	Scan Method = "scan"
)

// NoGroup makes a comparison ask only whether there is a match.
const NoGroup = -1

// Use is a compiled pattern of str, how it is applied, and the number of the group whose span counts.
type Use struct {
	Pattern pyval.Value
	Method  Method
	Group   int
}

// Outcome is what a comparison found. The zero value says nothing.
type Outcome struct {
	// Same means that the two uses agree on every text.
	Same bool
	// Text, if it is not nil, is a shortest str on which they do not.
	Text *pyval.Value
}

// Compare compares two uses. Either both are scans or neither is, and either both name a group or neither does.
func Compare(py *python.Interpreter, a, b Use) Outcome {
	type use struct {
		pattern string
		method  Method
		group   int
	}
	key := [2]use{{a.Pattern.String(), a.Method, a.Group}, {b.Pattern.String(), b.Method, b.Group}}
	return python.Memo(py, key, func() Outcome {
		var pair [2]automaton
		for i, u := range []Use{a, b} {
			pair[i] = automaton{compile(py, u.Pattern), u.Method, u.Group}
			// After an empty match a scan tries the same place again, in a way of its own.
			if pair[i].program == nil || u.Method == Scan && pair[i].mayBeEmpty {
				return Outcome{}
			}
		}
		return explore(pair)
	})
}

// Names returns the name of each of a pattern's groups by its number, or "". The whole match is group 0.
// It returns nil if CPython gives no answer.
func Names(py *python.Interpreter, pattern pyval.Value) []string {
	type key string
	return python.Memo(py, key(pattern.String()), func() (names []string) {
		found, _ := py.Eval("probe.group_names(a0)", pattern)
		for _, name := range found.Items {
			names = append(names, string(name.Text))
		}
		return names
	})
}
