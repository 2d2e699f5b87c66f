package encode

import (
	"slices"

	"asbefore/encode/ir/term"
	"asbefore/history/edits"
	"asbefore/internal/analysis/calls"
	"asbefore/internal/analysis/escape"
	"asbefore/internal/analysis/flow"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// A region is a run of statements that both versions have, and that is left as opaque code. The product then grows with
// the change, and not with the function.

// region performs statements as one operation. Its result is a tuple: how they
// ended, the value that they returned or raised, and then the variables that they assign.
func (l *lowerer) region(list []*pyast.Node) {
	if l.consume != nil && l.frame.scope.Generator {
		l.makeOpaque(l.site)
	}
	c := l.inspect(list...)
	for _, n := range list {
		l.mentionCode(n)
	}
	l.noteOpaqueWrites()
	part := l.performQuietly(c)
	var fresh []slot
	for i, v := range c.variables {
		if _, inWorld := l.placeOf(v); !c.assigned[v] || inWorld {
			continue
		}
		k, held := l.slotOf(v), dynamic(part(2+i))
		if _, partly := l.st.vars[k].(maybe); l.st.vars[k] != nil && !partly && !c.deleted {
			l.st.vars[k] = held
			continue
		}
		l.st.vars[k] = maybe{held, term.Not(term.Eq(held.Term, unbound))}
		if !c.deleted && flow.SurelyAssigns(list, v.Name) {
			fresh = append(fresh, k)
		}
	}
	ended := func(how string) *term.Term { return term.Eq(part(0), term.Object(how)) }
	l.when(ended("Raise"), func() { l.throw(part(1)) })
	for _, exit := range []struct {
		kind pyast.Kind
		to   *label
	}{{pyast.Return, l.ret}, {pyast.Break, l.brk}, {pyast.Continue, l.cont}} {
		if slices.ContainsFunc(list, func(n *pyast.Node) bool { return flow.Leaves(n, exit.kind) }) {
			l.when(ended(exit.kind.String()), func() { l.jump(exit.to, dynamic(part(1))) })
		}
	}
	for _, k := range fresh {
		if partly, ok := l.st.vars[k].(maybe); ok {
			l.st.vars[k] = partly.Scalar
		}
	}
	if list[len(list)-1].Is(pyast.Return, pyast.Raise, pyast.Break, pyast.Continue) {
		l.stop()
	}
}

// noteOpaqueWrites comes before code that is not lowered, and so may change any argument that the subject seems to.
func (l *lowerer) noteOpaqueWrites() {
	for name := range escape.MutatedParameters(l.subject) {
		if held, ok := l.st.vars[slot{l.frame, name}].(Scalar); ok {
			l.noteDictWrite(held)
		}
	}
}

// performQuietly performs opaque code that does not raise, since an exception is one of the ways to end that its result
// tells of. It returns the items of that result.
func (l *lowerer) performQuietly(c code, args ...Value) (part func(i int) *term.Term) {
	outer := l.raise
	l.raise = &label{direct: func(Value) { l.stop() }}
	parts := term.Unbox(term.TagTuple, l.box(l.performCode(c, args...)).Term)
	l.raise = outer
	return func(i int) *term.Term { return term.At(parts, term.Int(int64(i))) }
}

// findRegions returns the length of each region, by its first statement.
// A statement, or two in a row, are common if each version has as many with that fingerprint.
func (j *job) findRegions() map[*pyast.Node]int {
	regions := map[*pyast.Node]int{}
	if j.options.Abstract == AbstractNothing {
		return regions
	}
	surplus := map[string]int{}
	sides := versions(j.pair)
	for side, callable := range sides {
		for _, list := range syntax.Blocks(callable.Node) {
			for i := range list {
				for end := i + 1; end <= min(i+2, len(list)); end++ {
					name, _ := j.fingerprint(callable.Module, list[i:end])
					surplus[name] += 1 - 2*side
				}
			}
		}
	}
	early, onlyLoops := j.leadingStatements(surplus), j.options.Abstract == AbstractLoops
	for _, callable := range sides {
		common := func(run []*pyast.Node) bool {
			name, _ := j.fingerprint(callable.Module, run)
			return surplus[name] == 0 && !early[name] && j.canAbstract(callable, run[len(run)-1])
		}
		for _, list := range syntax.Blocks(callable.Node) {
			for i, end := 0, 1; i < len(list); i, end = end, end+1 {
				if !common(list[i:end]) {
					continue
				}
				for !onlyLoops && end < len(list) && common(list[end:end+1]) && common(list[end-1:end+1]) {
					end++
				}
				if end-i > 1 || syntax.HasLoop(list[i]) ||
					!onlyLoops && (list[i].Body() != nil || edits.IsChoice(list[i])) {
					regions[list[i]] = end - i
				}
			}
		}
	}
	return regions
}

// canAbstract reports whether a statement can be part of a region: it names no function
// that is better lowered in line, and the statements around it lose nothing that they need.
func (j *job) canAbstract(callable *project.Callable, n *pyast.Node) bool {
	return !n.Is(pyast.Global, pyast.Nonlocal, pyast.Import, pyast.ImportFrom) && !project.IsDef(n) &&
		(!n.Is(pyast.Expr) || !n.Value().Is(pyast.Constant)) && (!n.Is(pyast.Raise) || n.Exc() != nil) &&
		!syntax.HasName(n, callable.Node.Name()) && !j.namesChange(callable, n)
}

// namesChange reports whether a part of a callable names another function that is better lowered in line.
func (j *job) namesChange(callable *project.Callable, n *pyast.Node) bool {
	return calls.NamesCallee(callable, n, func(callee *project.Callable) bool {
		return callee != callable && j.wantsInLine(callee)
	})
}

// leadingStatements returns, for ShareTail, the fingerprints of the statements that start before a version's last
// changed one.
func (j *job) leadingStatements(surplus map[string]int) map[string]bool {
	early := map[string]bool{}
	if j.options.Abstract != AbstractTail {
		return early
	}
	for _, callable := range versions(j.pair) {
		all, changed := slices.Concat(syntax.Blocks(callable.Node)...), false
		slices.SortStableFunc(all, func(a, b *pyast.Node) int { return b.Line - a.Line })
		for _, n := range all {
			name, _ := j.fingerprint(callable.Module, []*pyast.Node{n})
			changed = changed || surplus[name] != 0
			early[name] = early[name] || changed
		}
	}
	return early
}
