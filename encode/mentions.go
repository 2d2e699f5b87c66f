package encode

import (
	"slices"

	"asbefore/history/edits"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// mentions are what a side's opaque steps name, besides the functions that they call.
type mentions struct {
	values     []project.Value // read or handed on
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
func (l *lowerer) first(kind eventKind, name string) bool {
	if l.st.dead || l.mentioned[event{kind, name}] {
		return false
	}
	l.mentioned[event{kind, name}] = true
	return true
}

func (l *lowerer) mention(v project.Value) {
	if !isInert(v) {
		l.unresolved()
	}
	if l.first(valueMentioned, l.key(v)) {
		l.side.mentions.values = append(l.side.mentions.values, v)
	}
}

func (l *lowerer) mentionAttribute(name string) {
	if l.first(attributeMentioned, name) {
		l.side.mentions.attributes = append(l.side.mentions.attributes, name)
	}
}

func (l *lowerer) mentionCode(n *pyast.Node) {
	if l.unresolved(); !l.st.dead {
		l.side.mentions.code = append(l.side.mentions.code, project.Site{Module: l.module(), Node: n})
	}
}

// mentionHanded records that values of a type are no longer followed, so that other code may set their attributes.
func (l *lowerer) mentionHanded(t *types.Type) {
	t.Has(func(t *types.Type) bool {
		if t.Class != nil {
			l.first(instanceEscaped, l.key(t.Class))
		}
		return false
	})
}

// projectFrame returns the frame of the project's code that is being lowered, or that called the model which is.
func (l *lowerer) projectFrame() *frame {
	f := l.frame
	for f.module == nil {
		f = f.caller
	}
	return f
}

func (l *lowerer) module() *project.Module { return l.projectFrame().module }
