package project

import "strings"

// BuiltinName returns the name of a builtin, or "".
func BuiltinName(v Value) string {
	name, ok := strings.CutPrefix(ExternalName(v), "builtins.")
	if !ok {
		return ""
	}
	return name
}

// IsBare reports whether a function has neither a decorator nor a patch, so that calling its name runs its def.
func (c *Callable) IsBare() bool { return len(c.Decorators)+len(c.Patches()) == 0 }
