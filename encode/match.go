package encode

import (
	"slices"
	"strings"

	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

func (l *lowerer) matchStmt(n *pyast.Node) {
	subject, after := l.expr(n.Subject()), l.newLabel()
	for _, arm := range n.Cases() {
		if l.st.dead {
			break
		}
		next := l.newLabel()
		captured := l.pattern(arm.Pattern(), subject, next)
		for _, c := range captured {
			l.store(n.In, c.name, c.value)
		}
		if guard := arm.Guard(); guard != nil {
			yes, no := l.test(guard)
			l.st = no
			l.jump(next, None)
			l.st = yes
		}
		l.stmts(arm.Body())
		l.jump(after, None)
		l.resume(next)
	}
	l.jump(after, None)
	l.resume(after)
}

type capture struct {
	name  string
	value Value
}

// pattern goes on with the paths on which v matches, and sends the others to fail.
// Names are bound only once the whole pattern has matched, so it returns them.
func (l *lowerer) pattern(n *pyast.Node, v Value, fail *label) (captured []capture) {
	defer l.visiting(n)()
	require := func(cond *term.Term) { l.when(term.Not(cond), func() { l.jump(fail, None) }) }
	v = l.resolve(v)
	whole, isCompound := v.(compound)
	isStar := func(p *pyast.Node) bool { return p.Is(pyast.MatchStar) }
	mayFail := func(p *pyast.Node) bool { return !p.Is(pyast.MatchAs, pyast.MatchStar) || p.Pattern() != nil }
	parts := n.Patterns()
	switch {
	case n.Is(pyast.MatchValue):
		require(l.truth(l.compare(pyast.Eq, v, l.expr(n.Value()))))
	case n.Is(pyast.MatchSingleton):
		require(l.identical(v, l.constant(*n.Literal)))
	case n.Is(pyast.MatchAs, pyast.MatchStar):
		if inner := n.Pattern(); inner != nil {
			captured = l.pattern(inner, v, fail)
		}
		if n.Binds() != "" {
			captured = append(captured, capture{n.Binds(), v})
		}
	case n.Is(pyast.MatchOr) && len(syntax.Captures(n)) == 0:
		matched := l.newLabel()
		for _, option := range parts {
			next := l.newLabel()
			l.pattern(option, v, next)
			l.jump(matched, None)
			l.resume(next)
		}
		l.jump(fail, None)
		l.resume(matched)
	case n.Is(pyast.MatchSequence) && isCompound && whole.isTuple() && !slices.ContainsFunc(parts, isStar):
		require(term.Bool(len(parts) == len(whole.items)))
		for i := range min(len(parts), len(whole.items)) {
			captured = append(captured, l.pattern(parts[i], whole.items[i], fail)...)
		}
	case n.Is(pyast.MatchSequence) && l.typeOf(v).Is(types.Tuple, types.FixedTuple),
		n.Is(pyast.MatchSequence) && l.typeOf(v).Kind == types.List && !slices.ContainsFunc(parts, mayFail):
		star, count := slices.IndexFunc(parts, isStar), term.Int(int64(len(parts)))
		if star < 0 {
			require(term.Eq(l.size(v), count))
		} else {
			require(term.Le(term.Sub(count, term.Int(1)), l.size(v)))
		}
		for i, item := range l.unpack(v, len(parts), star) {
			captured = append(captured, l.pattern(parts[i], item, fail)...)
		}
	case n.Is(pyast.MatchClass) && l.matchesPlainly(n):
		require(l.truth(l.isInstance(v, l.expr(n.Cls()))))
		items := slices.Repeat([]Value{v}, len(parts))
		for _, name := range n.KwdAttrs() { // all are read before any is matched
			items = append(items, l.attributeOrFail(v, name, fail))
		}
		for i, part := range slices.Concat(parts, n.KwdPatterns()) {
			captured = append(captured, l.pattern(part, items[i], fail)...)
		}
	default:
		return l.opaquePattern(n, v, require)
	}
	return captured
}

// matchThemselves are the builtins whose pattern, as in int(n), matches the subject itself.
var matchThemselves = pyast.Names("bool bytearray bytes dict float frozenset int list set str tuple")

// matchesPlainly reports whether a class pattern names a class, and needs no __match_args__.
func (l *lowerer) matchesPlainly(n *pyast.Node) bool {
	class := l.expr(n.Cls())
	named, _ := class.(static)
	isOfItself := len(n.Patterns()) == 1 && matchThemselves[project.BuiltinName(named.of)]
	isMangled := func(name string) bool { return strings.Contains(name, "__") }
	return l.isClass(class) && (len(n.Patterns()) == 0 || isOfItself) &&
		!slices.ContainsFunc(n.KwdAttrs(), isMangled)
}

// attributeOrFail reads an attribute for a pattern, which does not match an object that lacks it.
func (l *lowerer) attributeOrFail(owner Value, name string, fail *label) Value {
	outer, raised, after := l.raise, l.newLabel(), l.newLabel()
	l.raise = raised
	l.jump(after, l.attribute(owner, name))
	l.raise = outer
	if e := l.resume(raised).(Scalar).Term; !l.st.dead {
		l.when(term.IsA("AttributeError", e), func() { l.jump(fail, None) })
		l.throw(e)
	}
	return l.resume(after)
}

// opaquePattern matches by one dynamic operation, which gives None or a tuple of what was captured.
func (l *lowerer) opaquePattern(n *pyast.Node, v Value, require func(*term.Term)) (captured []capture) {
	result := l.box(l.opaqueCode(n, v)).Term
	require(term.Not(term.Is(term.TagNone, result)))
	for i, name := range syntax.Captures(n) {
		item := term.At(term.Unbox(term.TagTuple, result), term.Int(int64(i)))
		captured = append(captured, capture{name, dynamic(item)})
	}
	return captured
}
