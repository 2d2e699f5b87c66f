package encode

import (
	"fmt"
	"slices"

	"asbefore/encode/ir/term"
	"asbefore/history/edits"
	"asbefore/internal/analysis/flow"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// With Options.Excerpt only the hunks are lowered, so the product grows with the change however deep in a long function
// that lies. The context is one opaque operation, which picks a hunk and gives every variable a value. Each way out of
// the hunk is another, whose operands are the variables that the context may go on to read.
//
// If the products agree, then each hunk acts alike in both versions from any state, and so do the functions. A variable
// that only one version reads later may be left unequal: both runs then agree with the one that starts from that
// version's value.

// excerpt lowers the subject's hunks in place of its body.
func (l *lowerer) excerpt(args map[string]Value) {
	side, scope := l.sideNumber(), l.frame.scope
	for _, n := range l.diff.context[side] {
		l.mentionCode(n)
	}
	l.shareWithContext()
	l.noteOpaqueWrites()
	var given []Value
	for _, param := range l.subject.Node.Params() {
		given = append(given, args[param.Name])
	}
	part := l.performQuietly(code{name: "context"}, given...)
	names := slices.Concat(l.pair.Old.Node.Scope.Locals, l.pair.New.Node.Scope.Locals)
	slices.Sort(names)
	names = slices.Compact(names)
	enter := func(h hunk) {
		for i, name := range names {
			v, held := flow.Variable{Scope: scope, Name: name}, dynamic(part(1+i))
			switch t := l.entryType(h, name); {
			case !scope.Has(name) || l.cells[v] || args[name] != nil && !l.isRebound(name):
			case t.Kind != types.Unknown && l.isNamedIn(h, name):
				l.st.vars[l.slotOf(v)] = l.withType(held.Term, t)
			case flow.MayBeUnbound(l.frame.module, v):
				l.st.vars[l.slotOf(v)] = maybe{held, term.Not(term.Eq(held.Term, unbound))}
			default:
				l.st.vars[l.slotOf(v)] = held
			}
		}
		l.lowerHunk(h, names)
	}
	last := len(l.diff.hunks) - 1
	for i, h := range l.diff.hunks[:last] {
		l.when(term.Eq(part(0), term.Object(fmt.Sprint("hunk", i))), func() { enter(h) })
	}
	enter(l.diff.hunks[last])
}

func (l *pass) isNamedIn(h hunk, name string) bool {
	return slices.ContainsFunc(h.parts(l.sideNumber()), func(n *pyast.Node) bool { return syntax.HasName(n, name) })
}

func (l *pass) sideNumber() int { return slices.Index(versions(l.pair), l.subject) }

func (j *job) isRebound(name string) bool {
	return binds(j.pair.Old.Node.Body(), j.pair.Old, name) || binds(j.pair.New.Node.Body(), j.pair.New, name)
}

// shareWithContext makes a cell of each variable that a closure in the context may change while a hunk runs, or may
// see a hunk change.
func (l *lowerer) shareWithContext() {
	side, scope := l.sideNumber(), l.frame.scope
	var changed []*pyast.Node
	for _, h := range l.diff.hunks {
		changed = append(changed, h.parts(side)...)
	}
	for _, root := range l.diff.context[side] {
		root.Walk(func(n *pyast.Node) bool {
			name := n.Binds()
			if n.Is(pyast.Name) {
				name = n.ID()
			}
			if name == "" || n.In == nil || n.In.Owner(name) != scope ||
				!flow.RunsLater(n.In, scope) && !flow.IsLazy(l.frame.module, n, root) {
				return true
			}
			v := flow.Variable{Scope: scope, Name: name}
			if n.Binds() != "" || binds(changed, l.subject, name) && flow.MayBeRebound(v, n) {
				l.makeCell(v)
			}
			return true
		})
	}
}

// lowerHunk ends the path.
func (l *lowerer) lowerHunk(h hunk, names []string) {
	nodes, outer := h.nodes[l.sideNumber()], l.exits
	passes, fails := l.newLabel(), l.newLabel()
	inner := exits{l.newLabel(), l.newLabel(), l.newLabel(), l.newLabel()}
	l.exits = inner
	if h.isTest {
		yes, no := l.test(nodes[0])
		l.st = no
		l.jump(fails, None)
		l.st = yes
	} else {
		l.flatStmts(nodes)
	}
	l.jump(passes, None)
	l.exits = outer
	kept := l.keptVariables(h, names)
	for way, exit := range []*label{passes, fails, inner.brk, inner.cont, inner.ret, inner.raise} {
		v, c := l.resume(exit), code{name: fmt.Sprint("exit ", way), variables: kept}
		if l.st.dead {
			continue
		}
		if (exit == inner.ret || exit == inner.raise) && !l.isInside(h, pyast.Try, pyast.With, pyast.AsyncWith) {
			c.variables = nil
		}
		if exit == inner.raise && !l.messages &&
			!l.isInside(h, pyast.With, pyast.AsyncWith) { // a manager gets it whole
			v = Scalar{types.ExceptionType, term.Silent(v.(Scalar).Term)}
		}
		l.performQuietly(c, v)
		l.jump(l.ret, None)
	}
}

// flatStmts lowers statements among which a guard stands without its else.
func (l *lowerer) flatStmts(list []*pyast.Node) {
	for len(list) > 0 && !l.st.dead {
		at := slices.IndexFunc(list, edits.IsGuard)
		if at < 0 {
			l.stmts(list)
			return
		}
		l.stmts(list[:at])
		done := l.visiting(list[at])
		yes, no := l.test(list[at].Test())
		l.st = yes
		l.stmts(list[at].Body())
		l.stop()
		l.st, list = no, list[at+1:]
		done()
	}
}

// keptVariables returns those that a hunk may change, and that both versions may read after it.
func (l *lowerer) keptVariables(h hunk, names []string) (kept []flow.Variable) {
	for _, name := range names {
		isChanged, isRead := false, true
		for side, c := range versions(l.pair) {
			v := flow.Variable{Scope: c.Node.Scope, Name: name}
			isChanged = isChanged || binds(h.parts(side), c, name)
			isRead = isRead && v.Scope.Has(name)
		}
		for side, c := range versions(l.pair) {
			v := flow.Variable{Scope: c.Node.Scope, Name: name}
			isRead = isChanged && isRead && (len(h.nodes[side]) == 0 || flow.MayReadAfter(c.Module, v, h.span(side)))
		}
		if isRead {
			kept = append(kept, flow.Variable{Scope: l.frame.scope, Name: name})
		}
	}
	return kept
}

// isInside reports whether a hunk stands within a statement of some kinds.
func (j *job) isInside(h hunk, kinds ...pyast.Kind) bool {
	for side, c := range versions(j.pair) {
		for _, n := range h.nodes[side] {
			for n = c.Module.Parent(n); n != c.Node; n = c.Module.Parent(n) {
				if n.Is(kinds...) {
					return true
				}
			}
		}
	}
	return false
}
