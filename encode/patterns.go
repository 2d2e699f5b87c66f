package encode

import (
	"slices"
	"strings"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// This file lowers the patterns of a match statement, in the steps that CPython takes.

type capture struct {
	name  string
	value Value
}

// matcher goes on with the paths on which a pattern matches, and sends the others to fail. Names are bound only once
// the whole pattern has matched, so it collects them.
type matcher struct {
	*lowerer
	fail     *label
	captured []capture
}

func (m *matcher) requires(cond *term.Term) { m.when(term.Not(cond), func() { m.jump(m.fail, None) }) }

func (m *matcher) match(n *pyast.Node, v Value) {
	defer m.visiting(n)()
	switch v = m.resolve(v); n.Kind {
	case pyast.MatchValue:
		m.requires(m.truth(m.compare(pyast.Eq, v, m.expr(n.Value()))))
	case pyast.MatchSingleton:
		m.requires(m.identical(v, m.constant(*n.Literal)))
	case pyast.MatchOr:
		m.alternatives(n, v)
	case pyast.MatchSequence:
		m.sequence(n.Patterns(), v)
	case pyast.MatchMapping:
		m.mapping(n, v)
	case pyast.MatchClass:
		m.instance(n, v)
	default: // a capture, perhaps with a pattern or a star before it
		if inner := n.Pattern(); inner != nil {
			m.match(inner, v)
		}
		m.capture(n.Binds(), v)
	}
}

func (m *matcher) capture(name string, v Value) {
	if name != "" {
		m.pin(v)
		m.captured = append(m.captured, capture{name, v})
	}
}

func (m *matcher) matchEach(patterns []*pyast.Node, items []Value) {
	for i, part := range patterns {
		m.match(part, items[i])
	}
}

func (m *matcher) alternatives(n *pyast.Node, v Value) {
	names, matched := syntax.Captures(n), m.newLabel()
	for _, option := range n.Patterns() {
		one, values := &matcher{lowerer: m.lowerer, fail: m.newLabel()}, Tuple(make([]Value, len(names))...)
		one.match(option, v)
		for _, c := range one.captured {
			values.items[slices.Index(names, c.name)] = c.value
		}
		m.jump(matched, values)
		m.resume(one.fail)
	}
	m.jump(m.fail, None)
	for i, item := range m.unpack(m.resume(matched), len(names), -1) {
		m.capture(names[i], item)
	}
}

// hasShape asks whether a value is a sequence, or a mapping, to a pattern.
func (m *matcher) hasShape(v Value, test pyop.Op, kinds ...types.Kind) *term.Term {
	return m.truth(m.cases(v, func(v Value) Value {
		whole, _ := v.(compound)
		if t := m.typeOf(v); className(t) != "" || whole.isTuple() {
			return Bool(term.Bool(t.Is(kinds...) || whole.isTuple() && test.Is(pyop.IsSequence)))
		}
		return m.performAs(types.BoolType, test, v)
	}))
}

func (m *matcher) length(v Value) Value {
	return m.callExternal(project.External{Name: "builtins.len"}, positional(v))
}

func number(n int) Value { return Int(term.Int(int64(n))) }

func (m *matcher) sequence(parts []*pyast.Node, v Value) {
	m.requires(m.hasShape(v, pyop.IsSequence, types.Tuple, types.List, types.Range))
	star := slices.IndexFunc(parts, func(p *pyast.Node) bool { return p.Is(pyast.MatchStar) })
	if star < 0 {
		m.requires(m.truth(m.compare(pyast.Eq, m.length(v), number(len(parts)))))
	} else if len(parts) > 1 {
		m.requires(m.truth(m.compare(pyast.GtE, m.length(v), number(len(parts)-1))))
	}
	isWildcard := func(p *pyast.Node) bool {
		return p.Is(pyast.MatchAs, pyast.MatchStar) && p.Binds() == "" && p.Pattern() == nil
	}
	if !all(parts, isWildcard) && (star < 0 || !isWildcard(parts[star])) {
		m.matchEach(parts, m.unpack(v, len(parts), star))
		return
	}
	for i, part := range parts {
		switch {
		case isWildcard(part):
		case i < star:
			m.match(part, m.subscript(v, number(i)))
		default:
			m.match(part, m.subscript(v, m.binary(pyast.Sub, m.length(v), number(len(parts)-i))))
		}
	}
}

func (m *matcher) mapping(n *pyast.Node, v Value) {
	m.requires(m.hasShape(v, pyop.IsMapping, types.Dict))
	t := m.typeOf(v)
	isKey := func(key *pyast.Node) bool { return key.Is(pyast.Constant) && types.OfConstant(*key.Literal).IsKey() }
	isExact := t.Kind == types.Dict && t.Args[0].IsKey() && all(n.Keys(), isKey)
	if len(n.Keys()) > 0 && !isExact { // a dict with all the keys is long enough
		m.requires(m.truth(m.compare(pyast.GtE, m.length(v), number(len(n.Keys())))))
	}
	keys := m.exprs(n.Keys())
	var items []Value
	if isExact {
		for _, key := range keys {
			m.requires(m.contains(v, key))
			items = append(items, m.subscript(v, key))
		}
	} else if len(keys) > 0 {
		items = m.takenApart(m.perform(pyop.MatchKeys, v, Tuple(keys...)), len(keys))
	}
	m.matchEach(n.Patterns(), items)
	if n.Binds() != "" {
		rest := m.newDict()
		m.unpackInto(rest, v)
		for _, key := range keys {
			m.operate(pyop.DeleteItem, rest, key)
		}
		m.capture(n.Binds(), rest)
	}
}

// takenApart returns the items of what a step of matching gave: a tuple of them, or None if there is no match.
func (m *matcher) takenApart(result Value, count int) (items []Value) {
	whole := m.box(result).Term
	m.requires(term.Not(term.Is(term.TagNone, whole)))
	for i := range count {
		if m.st.dead {
			items = append(items, Never)
		} else {
			items = append(items, dynamic(term.At(term.Unbox(term.TagTuple, whole), term.Int(int64(i)))))
		}
	}
	return items
}

// matchThemselves are the builtins whose pattern, as in int(n), matches the subject itself.
var matchThemselves = pyast.Names("bool bytearray bytes dict float frozenset int list set str tuple")

func (m *matcher) instance(n *pyast.Node, v Value) {
	class, parts, names := m.expr(n.Cls()), n.Patterns(), n.KwdAttrs()
	named, _ := class.(static)
	own, _ := named.of.(*project.Class)
	var items []Value
	if len(parts) == 1 && matchThemselves[project.BuiltinName(named.of)] {
		items = []Value{v}
	} else if fields := classes.MatchedFields(own); len(parts) <= len(fields) {
		names = slices.Concat(fields[:len(parts)], names)
	}
	patterns := slices.Concat(parts, n.KwdPatterns())
	isMangled := func(name string) bool { return strings.Contains(name, "__") }
	isRepeated := len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names)
	if !m.isClass(class) || len(items)+len(names) < len(patterns) || isRepeated ||
		slices.ContainsFunc(names, isMangled) {
		m.mentionCode(n)
		op := pyop.MatchClass.Then("(a0, a1, %d, %q)", len(parts), strings.Join(n.KwdAttrs(), " "))
		m.matchEach(patterns, m.takenApart(m.perform(op, v, class), len(patterns)))
		return
	}
	m.requires(m.truth(m.isInstance(v, class)))
	for _, name := range names { // all are read before any is matched
		items = append(items, m.attributeOrFail(v, name))
	}
	m.matchEach(patterns, items)
}

// attributeOrFail reads an attribute for a pattern, which does not match an object that lacks it.
func (m *matcher) attributeOrFail(owner Value, name string) Value {
	outer, raised, after := m.raise, m.newLabel(), m.newLabel()
	m.raise = raised
	m.jump(after, m.attribute(owner, name))
	m.raise = outer
	if e := m.resume(raised).(Scalar).Term; !m.st.dead {
		m.when(term.IsA("AttributeError", e), func() { m.jump(m.fail, None) })
		m.throw(e)
	}
	return m.resume(after)
}
