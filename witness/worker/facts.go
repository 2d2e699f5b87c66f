package worker

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Channel says where a caller would notice a fact.
type Channel string

// The channels that the script reports.
const (
	Raises       Channel = "raises" // the class of the exception
	Value        Channel = "value"
	ErrorValue   Channel = "error" // the attributes of the exception
	ErrorBases   Channel = "bases"
	State        Channel = "state" // of the arguments and the receiver
	Global       Channel = "global"
	Shared       Channel = "shared" // two paths lead to one object
	Stdout       Channel = "stdout"
	Stderr       Channel = "stderr"
	Log          Channel = "log"
	Warning      Channel = "warning"
	WarningFrame Channel = "frame" // whether a warning blames the project or its caller
	Files        Channel = "files"
	Environ      Channel = "environ"
	PrivateState Channel = "private" // whatever is reached through a name that starts with an underscore
)

// IsOutput reports whether the channel is a stream that a run adds to, and not a state that it leaves.
func (c Channel) IsOutput() bool {
	return slices.Contains([]Channel{Stdout, Stderr, Log, Warning, WarningFrame}, c)
}

// FactKey names one thing that a run showed.
type FactKey struct {
	Channel Channel
	// View is a Python expression that shows the fact, over $result, $error and the snippet's variables.
	View string
	// Rest is the remainder of the path to the fact, as ["a"] is in $result["a"].
	Rest string
}

// IsClassData reports whether the fact is a constant that the result has from its class.
func (k FactKey) IsClassData() bool { return k.Rest == " of its class" }

var subscript = regexp.MustCompile(`\[[^\]]*\]`)

// Pattern returns the key with each subscript emptied, which then stands for all the items of a container.
func (k FactKey) Pattern() string { return subscript.ReplaceAllString(k.String(), "[]") }

// String joins the parts by tabs, as the script does.
func (k FactKey) String() string { return string(k.Channel) + "\t" + k.View + "\t" + k.Rest }

// MarshalText implements encoding.TextMarshaler.
func (k FactKey) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (k *FactKey) UnmarshalText(text []byte) error {
	parts := strings.SplitN(string(text), "\t", 3)
	if len(parts) < 3 {
		return fmt.Errorf("%q is not the key of a fact", text)
	}
	*k = FactKey{Channel(parts[0]), parts[1], parts[2]}
	return nil
}

// RaisesLazily reports whether a detailed run gave an iterator that raised when it was drained.
func (a *Answer) RaisesLazily() bool {
	for key := range a.Facts {
		if key.Rest == " raises" {
			return true
		}
	}
	return false
}
