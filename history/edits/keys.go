package edits

import (
	"fmt"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// Key names a value so that counterparts in the two revisions have equal keys, and nothing else does.
func (l *Ledger) Key(v project.Value) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.key(v)
}

func (l *Ledger) key(v project.Value) string {
	switch v := v.(type) {
	case nil:
		return ""
	case project.Const:
		return v.String()
	case project.External:
		return v.Name
	case project.Table:
		return l.key(v.Variable)
	case *project.Member:
		return l.key(v.Class) + "." + v.Name
	case project.Tuple:
		keys := make([]string, len(v.Items))
		for i, item := range v.Items {
			keys[i] = l.key(item)
		}
		return "(" + strings.Join(keys, ", ") + ",)"
	}
	return l.keys.Get(v, func() string { return l.keyOfDefinition(v) })
}

// placeNames are the globals that tell where a module's file is, and so differ once it has moved.
var placeNames = pyast.Names("__file__ __path__ __spec__ __package__ __loader__ __cached__")

func (l *Ledger) keyOfDefinition(v project.Value) string {
	if variable, ok := v.(project.Variable); ok && placeNames[variable.Name] {
		return variable.Module.Path + "::" + variable.Name
	}
	both := l.versions(v)
	v, prefix := both[0], ""
	if v == nil {
		v, prefix = both[1], "new "
	}
	key := prefix + moduleOf(v).Path + "::" + nameOf(v)
	switch v := v.(type) {
	case *project.Callable:
		if v.Module.Callable(v.Name) != v {
			return fmt.Sprint(key, " number ", slices.Index(definedAs(v.Module, v.Name), project.Value(v)))
		}
	case *project.Class:
		if all := classesNamed(v.Module, v.Name); len(all) > 1 {
			return fmt.Sprint(key, " class number ", slices.Index(all, project.Value(v)))
		}
		return key + " class"
	case project.Variable:
		return key + " variable"
	}
	return key
}
