package edits

import (
	"fmt"
	"strings"

	"asbefore/internal/project"
)

// Key names a value so that counterparts in the two revisions have equal keys, and nothing else does.
func (c *Ledger) Key(v project.Value) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.key(v)
}

func (c *Ledger) key(v project.Value) string {
	switch v := v.(type) {
	case nil:
		return ""
	case project.Const:
		return v.String()
	case project.External:
		return v.Name
	case project.Table:
		return c.key(v.Variable)
	case *project.Member:
		return c.key(v.Class) + "." + v.Name
	case project.Tuple:
		keys := make([]string, len(v.Items))
		for i, item := range v.Items {
			keys[i] = c.key(item)
		}
		return "(" + strings.Join(keys, ", ") + ",)"
	}
	return c.keys.Get(v, func() string { return c.keyOfDefinition(v) })
}

func (c *Ledger) keyOfDefinition(v project.Value) string {
	both, prefix := c.both(v), ""
	if v = both[0]; v == nil {
		v, prefix = both[1], "new "
	}
	key := prefix + moduleOf(v).Path + "::" + nameOf(v)
	switch v := v.(type) {
	case *project.Callable:
		if v.Module.Callable(v.Name) != v {
			return fmt.Sprint(key, " at ", v.Node.Line)
		}
	case *project.Class:
		if len(classesNamed(v.Module, v.Name)) > 1 {
			return fmt.Sprint(key, " at ", v.Node.Line)
		}
		return key + " class"
	case project.Variable:
		return key + " variable"
	}
	return key
}

// topName returns the first part of a dotted name.
func topName(dotted string) string {
	top, _, _ := strings.Cut(dotted, ".")
	return top
}

// lastName returns the last part of a dotted name.
func lastName(dotted string) string { return dotted[strings.LastIndexByte(dotted, '.')+1:] }
