package encode

import (
	"maps"
	"strings"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/flow"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// Every loop lowers to the one form in merge.go. A for statement gets there by running its iterator in line, as a
// generator whose yield is the loop's body. The models give range, enumerate, zip and the builtin containers such
// generators:
//
//	def iterate(xs):
//	    i = 0
//	    while i < len(xs): yield xs[i]; i += 1

// generator is an iterator that runs in line, once.
type generator struct {
	site  *pyast.Node // to make opaque if it is used in any other way
	frame *frame
	body  func()
}

// endsByItself reports whether the StopIteration at the end is the generator's own. The models whose names start with
// step_ pass on that of another iterator.
func (g *generator) endsByItself() bool {
	name := g.frame.scope.Node.Name()
	return g.frame.module != nil || !strings.HasPrefix(name, "step_")
}

func (l *lowerer) newGenerator(f *frame, site *pyast.Node, body func()) ref {
	for kept := f; kept != nil; kept = kept.parent {
		kept.kept = true
	}
	return l.allocate(object{typ: types.Of(types.Generator), generator: &generator{site, f, body}})
}

// runGenerator lowers a generator's body in line. Its yields call consume or, if that is nil, are the subject's own.
func (l *lowerer) runGenerator(r ref, consume func(Value)) {
	o := l.st.objects[r]
	if o.used {
		l.makeOpaque(o.generator.site)
		return
	}
	o.used = true
	l.st.objects[r] = o
	outer, end, f := l.context, l.newLabel(), o.generator.frame
	l.consume, l.site, l.generatorSite = consume, o.generator.site, o.generator.site
	l.activate(f, f.module != nil, o.generator.body, end)
	l.context = outer
	l.resume(end)
	maps.DeleteFunc(l.st.vars, func(k slot, _ Value) bool { return k.frame == f && f.module == nil })
}

// iterator is iter(v), as a generator.
func (l *lowerer) iterator(v Value, async bool) Value {
	if async {
		return l.callModel("iterate_async", v)
	}
	if it := l.applyModel(pyop.Function("iter"), positional(v)); it != nil {
		if _, inLine := l.resolve(it).(ref); inLine || l.st.dead {
			return it
		}
		l.makeOpaque(l.site) // the members of a union gave different iterators
	}
	return l.callModel("iterate_dynamic", v)
}

// iterate runs body on each item of an iterator.
func (l *lowerer) iterate(it Value, body func(Value)) {
	r, ok := l.resolve(it).(ref)
	if !ok { // paths gave different generators, and the next pass will have none of them
		l.retry = l.retry || !l.st.dead
		return
	}
	outer := l.context
	l.runGenerator(r, func(item Value) {
		inner := l.context
		l.context = outer
		body(item)
		l.context = inner
	})
}

// iterable evaluates an expression that is only iterated over or searched, so that a list display may be a tuple.
func (l *lowerer) iterable(n *pyast.Node) Value {
	if n.Is(pyast.List) {
		return l.tupleDisplay(n.Elts())
	}
	operands := n.Values()
	if !n.Is(pyast.BoolOp) || n.Op() != pyast.Or || len(operands) != 2 || !operands[1].Is(pyast.List, pyast.Tuple) ||
		len(operands[1].Elts()) > 0 {
		return l.expr(n)
	}
	first := l.expr(operands[0])
	if l.typeOf(first).Is(types.List, types.Tuple) && l.isConsumedAtOnce(n) { // xs or [] has the items of xs
		return first
	}
	return l.choose(l.truthAgain(operands[0], first), func() Value { return l.resolve(first) },
		func() Value { return l.expr(operands[1]) })
}

var eagerBuiltins = pyast.Names("builtins.list builtins.tuple builtins.set builtins.frozenset builtins.sorted")

// isConsumedAtOnce reports whether no code can run between an iterable's evaluation and the search for its first item.
func (l *lowerer) isConsumedAtOnce(n *pyast.Node) bool {
	if l.inModel() {
		return false
	}
	user := l.module().Parent(n)
	return user.Is(pyast.For, pyast.Compare) ||
		user.Is(pyast.Comprehension) && !l.module().Parent(user).Is(pyast.GeneratorExp) ||
		user.Is(pyast.Call) && len(user.Keywords()) == 0 && eagerBuiltins[externalName(l.frame, user.Func())]
}

// loopBody runs a loop's statements, and goes on with the paths that reach their end or continue.
func (l *lowerer) loopBody(list []*pyast.Node, brk *label) {
	outer := l.exits
	l.brk, l.cont = brk, l.newLabel()
	l.chargeRound()
	l.stmts(list)
	l.jump(l.cont, None)
	l.resume(l.cont)
	l.exits = outer
}

func (l *lowerer) forStmt(n *pyast.Node) {
	after := l.newLabel()
	iterator := l.iterator(folder{l}.unrollRange(n, l.iterable(n.Iter())), n.Is(pyast.AsyncFor))
	claimed, outer := l.claimLoop(n, iterator), l.entering
	if !l.inModel() {
		l.entering = claimed
	}
	l.frame.next.Where = flow.LoopHead
	l.iterate(iterator, func(item Value) {
		l.assign(n.Target(), item)
		l.enterRound(claimed, item)
		l.loopBody(n.Body(), after)
		l.countRound(claimed)
	})
	l.entering, l.frame.next.Where = outer, flow.After
	if claimed != nil {
		claimed.Exit()
	}
	l.stmts(n.OrElse())
	l.jump(after, None)
	l.resume(after)
}

func (l *lowerer) whileStmt(n *pyast.Node) {
	exhausted, after := l.newLabel(), l.newLabel()
	claimed, outer := l.claimLoop(n, None), l.entering
	if l.inModel() {
		claimed = l.entering
	}
	l.frame.next.Where = flow.LoopHead
	l.loop(func(again *label) {
		pinned := len(l.pinned)
		l.entering = nil
		if claimed != nil {
			claimed.Head()
		}
		yes, no := l.test(n.Test())
		l.st, l.pinned = no, l.pinned[:pinned]
		l.jump(exhausted, None)
		l.st = yes
		l.loopBody(n.Body(), after)
		l.countRound(claimed)
		if claimed != nil {
			claimed.BackEdge()
		}
		l.jump(again, None)
	})
	l.entering, l.frame.next.Where = outer, flow.After
	l.resume(exhausted)
	if claimed != nil && !l.inModel() {
		claimed.Exit()
	}
	l.stmts(n.OrElse())
	l.jump(after, None)
	l.resume(after)
}

// firstIterator is the hidden variable that holds a comprehension's outermost iterator.
const firstIterator = ".0"

// openComprehension evaluates the outermost iterable, and makes the comprehension's frame.
func (l *lowerer) openComprehension(n *pyast.Node) *frame {
	clause := n.Generators()[0]
	it := l.iterator(l.iterable(clause.Iter()), clause.IsAsync())
	f := l.newFrame(n.Scope, l.frame)
	l.st.vars[slot{f, firstIterator}] = it
	return f
}

// clauses runs the clauses of the current frame's comprehension, and calls each for every round that passes them.
func (l *lowerer) clauses(n *pyast.Node, each func()) {
	var from func(clauses []*pyast.Node, it Value)
	from = func(clauses []*pyast.Node, it Value) {
		l.iterate(it, func(item Value) {
			next, pinned := l.newLabel(), len(l.pinned)
			l.chargeRound()
			l.assign(clauses[0].Target(), item)
			for _, filter := range clauses[0].Ifs() {
				yes, no := l.test(filter)
				l.st = no
				l.jump(next, None)
				l.st = yes
			}
			if rest := clauses[1:]; len(rest) == 0 {
				each()
			} else {
				from(rest, l.iterator(l.iterable(rest[0].Iter()), rest[0].IsAsync()))
			}
			l.pinned = l.pinned[:pinned]
			l.jump(next, None)
			l.resume(next)
		})
	}
	l.enter(nil)
	from(n.Generators(), l.content(slot{l.frame, firstIterator}))
}

func (l *lowerer) comprehension(n *pyast.Node) Value {
	end, outer := l.newLabel(), l.frame
	l.frame = l.openComprehension(n)
	var result Value
	var add func()
	switch n.Kind {
	case pyast.ListComp:
		result = l.newList(types.NeverType, term.Display())
		add = func() { l.addToList(result, n.Elt()) }
	case pyast.SetComp:
		result = l.newSet("by add")
		add = func() { l.callMethod(result, "add", l.expr(n.Elt())) }
		if syntax.Unpacks(n) {
			add = func() { l.callMethod(result, "update", l.expr(n.Elt().Value())) }
		}
	default:
		result = l.newDict()
		add = func() { l.operate(pyop.SetItem, result, l.expr(n.Key()), l.expr(n.Value())) }
		if syntax.Unpacks(n) {
			add = func() { l.unpackInto(result, l.expr(n.Key())) }
		}
	}
	l.clauses(n, add)
	l.frame = outer
	l.jump(end, None)
	l.resume(end)
	return result
}

func (l *lowerer) generatorExpression(n *pyast.Node) Value {
	if l.opaque[n] && l.comparesBody(n) {
		return l.comparedGenerator(n)
	}
	if l.opaque[n] || syntax.Awaits(n) {
		return l.opaqueCode(n)
	}
	// The iterator has a site of its own, so that giving it up does not give up the whole expression.
	l.site = n.Generators()[0]
	return l.newGenerator(l.openComprehension(n), n, func() {
		l.clauses(n, func() {
			if elt := n.Elt(); syntax.IsStarred(elt) { // unlike yield from, it does not pass on what is sent or thrown
				l.iterate(l.iterator(l.expr(elt.Value()), false), func(item Value) { l.yield(item) })
			} else {
				l.yield(l.expr(elt))
			}
		})
	})
}

func (l *lowerer) yield(v Value) Value {
	if l.consume == nil {
		return l.perform(pyop.Yield, v)
	}
	if !l.st.dead {
		l.pin(v)
		l.consume(v)
	}
	return None
}

func (l *lowerer) yieldFrom(source Value) Value {
	if l.inModel() {
		for _, item := range l.unrolled(source) {
			l.yield(item)
		}
		return None
	}
	if r, ok := source.(ref); ok && l.st.objects[r].generator != nil && l.st.objects[r].generator.frame.module != nil {
		l.runGenerator(r, l.consume)
		return None
	}
	if l.consume == nil && !l.delegatesByLoop() {
		return l.perform(pyop.YieldFrom, source)
	}
	// To abandon the outer generator would close the source, which only a builtin one cannot tell.
	if l.consume != nil && !l.fits(source, guardsNamed("Known", "dict", "set", "frozenset", "View"), nil) {
		l.makeOpaque(l.generatorSite)
	}
	l.iterate(l.iterator(source, false), func(item Value) { l.yield(item) })
	return None
}

// replacesLoop reports whether the search that is being lowered, such as x in xs or xs.index(x), seems to replace a
// loop of the other version. Its model then loops too, so that the two can be aligned.
func (l *pass) replacesLoop() bool {
	search := func(n *pyast.Node) string {
		if n.FirstOp().IsMembership() {
			return "in"
		}
		if n.Is(pyast.Call) {
			return n.Func().Attr()
		}
		return ""
	}
	isAlike := func(n *pyast.Node) bool { return search(n) == search(l.site) }
	return search(l.site) != "" && l.hasFewerLoops() && l.surplus(isAlike) > 0
}

// hasFewerLoops reports whether the version that is being lowered has fewer loops and comprehensions than the other.
func (l *pass) hasFewerLoops() bool {
	return l.surplus(func(n *pyast.Node) bool { return n.Is(pyast.For, pyast.While, pyast.Comprehension) }) < 0
}

// surplus returns how many more nodes of some sort the version that is being lowered has than the other.
func (l *pass) surplus(counts func(*pyast.Node) bool) (more int) {
	for _, version := range versions(l.pair) {
		weight := -1
		if version == l.subject {
			weight = 1
		}
		version.Node.Walk(func(n *pyast.Node) bool {
			if counts(n) {
				more += weight
			}
			return true
		})
	}
	return more
}
