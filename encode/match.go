package encode

import (
	"slices"

	"asbefore/encode/ir/term"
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
	mayFail := func(p *pyast.Node) bool { return !p.Is(pyast.MatchAs) || p.Pattern() != nil }
	parts := n.Patterns()
	switch {
	case n.Is(pyast.MatchValue):
		require(l.truth(l.compare(pyast.Eq, v, l.expr(n.Value()))))
	case n.Is(pyast.MatchSingleton):
		require(l.identical(v, l.constant(*n.Literal)))
	case n.Is(pyast.MatchAs):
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
	case n.Is(pyast.MatchSequence) && l.typeOf(v).Is(types.List, types.Tuple) && !slices.ContainsFunc(parts, mayFail):
		require(term.Eq(l.size(v), term.Int(int64(len(parts)))))
		for i, item := range l.unpack(v, len(parts), -1) {
			captured = append(captured, l.pattern(parts[i], item, fail)...)
		}
	case n.Is(pyast.MatchClass) && len(parts)+len(n.KwdPatterns()) == 0 && l.isClass(l.expr(n.Cls())):
		require(l.truth(l.isInstance(v, l.expr(n.Cls()))))
	default:
		return l.opaquePattern(n, v, require)
	}
	return captured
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
