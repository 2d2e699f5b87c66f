package encode

import (
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/history/edits"
	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// symbols gives terms and types to the things of the project, and records which of them the encoding depends on.
type symbols struct {
	*builder
	mentioned map[event]bool
}

// mentions are what a side's opaque steps name, besides the functions that they call. Any of it may be run or read by
// those steps.
type mentions struct {
	values     []project.Value // read or passed on
	attributes []string
	code       []project.Site // left opaque, whole
}

// Names reports whether an opaque step of either side calls a callable, hands it on, or spells its name.
func (e *Encoding) Names(pair *edits.Pair) bool {
	return slices.ContainsFunc(versions(pair), func(c *project.Callable) bool {
		return c != nil && (project.IsSpecial(c.Node.Name()) || e.Old.names(c) || e.New.names(c))
	})
}

func (s *Side) names(c *project.Callable) bool {
	name := c.Node.Binds()
	var holds func(v project.Value) bool
	holds = func(v project.Value) bool {
		whole, _ := v.(project.Tuple)
		return v == project.Value(c) || slices.ContainsFunc(whole.Items, holds)
	}
	spells := func(code project.Site) bool {
		return code.Node.Any(func(n *pyast.Node) bool {
			return n.LastName() == name || n.Is(pyast.Name) && (holds(code.Module.Resolve(n)) ||
				slices.ContainsFunc(code.Module.ImportsOf(n.LastName()), func(a *pyast.Node) bool {
					return a.Name() == name
				}))
		})
	}
	return slices.ContainsFunc(s.Calls, func(call Call) bool { return call.Callee == c }) ||
		slices.ContainsFunc(s.mentions.values, holds) || slices.Contains(s.mentions.attributes, name) ||
		slices.ContainsFunc(s.mentions.code, spells)
}

// event is something that a pass records only once.
type event struct {
	kind eventKind
	name string
}

type eventKind uint8

const (
	valueMentioned eventKind = iota
	attributeMentioned
	instanceEscaped
	modelUsed
	depthLimitReached
)

// first records an event on a live path, and reports whether it is new.
func (l *symbols) first(kind eventKind, name string) bool {
	if l.st.dead || l.mentioned[event{kind, name}] {
		return false
	}
	l.mentioned[event{kind, name}] = true
	return true
}

func (l *symbols) mention(v project.Value) {
	if !isInert(v) {
		l.unresolved()
	}
	if l.first(valueMentioned, l.key(v)) {
		l.side.mentions.values = append(l.side.mentions.values, v)
	}
}

func (l *symbols) mentionAttribute(name string) {
	if l.first(attributeMentioned, name) {
		l.side.mentions.attributes = append(l.side.mentions.attributes, name)
	}
}

func (l *symbols) mentionCode(n *pyast.Node) {
	l.unresolved()
	if !l.st.dead {
		l.side.mentions.code = append(l.side.mentions.code, project.Site{Module: l.module(), Node: n})
	}
}

// noteEscape records that instances of the classes in a type have escaped, so that other code may set their attributes.
func (l *symbols) noteEscape(t *types.Type) {
	t.Has(func(t *types.Type) bool {
		if t.Class != nil {
			l.first(instanceEscaped, l.key(t.Class))
		}
		return false
	})
}

// register returns a value's key, by which an interpreter can ask for it.
func (l *symbols) register(v project.Value) string {
	key := l.key(v)
	l.side.Objects[key] = v
	return key
}

// object returns the term for something that a global name gives. Two names are known to be two objects only for
// modules, plain functions, classes and enum members.
func (l *symbols) object(v project.Value) *term.Term {
	named := term.Object(l.register(v))
	switch v := v.(type) {
	case *project.Module:
		return named
	case *project.Member:
		if l.infer().KindOf(v.Class) == types.Enum {
			return named
		}
	case *project.Callable:
		if len(v.Decorators) == 0 {
			return named
		}
	case *project.Class:
		if v.Kind != project.OpaqueClass {
			return named
		}
	case project.External:
		if l.python.Classes[project.BuiltinName(v)] != nil {
			return named
		}
	}
	return term.Pure(pyop.Other("a0"), term.ValSort, named) // it may be the same object as another
}

// classNames names the classes of a lineage as the IR does: a builtin by its name, and any other by its key.
func (l *symbols) classNames(lineage classes.Lineage) []string {
	names := make([]string, len(lineage))
	for i, class := range lineage {
		names[i] = project.BuiltinName(class)
		if names[i] == "" {
			names[i] = l.register(class)
		}
	}
	return names
}

func (l *symbols) builtinLineage(class string) []string {
	return l.classNames(classes.BuiltinLineage(l.python, class))
}

func (l *symbols) usesModel(def *pyast.Node, op pyop.Op) {
	if name := def.Name() + " " + op.String(); l.first(modelUsed, name) {
		l.side.Models = append(l.side.Models, name)
	}
}
