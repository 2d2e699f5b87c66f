package encode

import (
	"slices"
	"strings"

	"asbefore/encode/ir/library"
	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// A comprehension is a loop for which nobody can write an invariant. So in a contract, and in its proof, one that has
// no effect becomes a term: a quantifier, or a function of the sequence of its items.
//
//	all(x > 0 for x in xs)  # forall k :: 0 <= k < len(xs) ==> xs[k] > 0

var comprehensions = []pyast.Kind{pyast.GeneratorExp, pyast.ListComp, pyast.SetComp, pyast.DictComp}

func itself(item Value) Value { return item }

// folder lowers comprehensions, and the builtins that consume them, as terms.
type folder struct{ *lowerer }

// stream is what an iterable gives: an item for each index in a range.
type stream struct {
	from, to *term.Term
	item     func(k *term.Term) Value
}

func (s stream) fromZero() stream {
	return stream{term.Int(0), term.Sub(s.to, s.from), func(k *term.Term) Value { return s.item(term.Add(s.from, k)) }}
}

// reduction is how the items of a comprehension come together.
type reduction struct {
	// one gives what an item contributes, and dropped is what one does that a filter drops.
	one     func(item Value) Value
	dropped Value
	all     func(contributions stream) Value
	// inAnyOrder means that all is folder.every.
	inAnyOrder bool
}

// consumer names the builtin that a call applies to one iterable, such as "sum", or returns "".
func (l folder) consumer(n *pyast.Node) string {
	args := n.Args()
	if !n.Is(pyast.Call) || len(args) != 1 || len(n.Keywords()) > 0 || syntax.IsStarred(args[0]) {
		return ""
	}
	if _, isText := syntax.Text(n.Func().Value()); isText && n.Func().Attr() == "join" && l.isLazyNode(args[0]) {
		return "join"
	}
	switch name := l.builtinCalled(n); name {
	case "all", "any", "sum", "max", "min", "sorted":
		return name
	case "list", "tuple", "set":
		if l.isLazyNode(args[0]) || l.builtinCalled(args[0]) == "range" {
			return name
		}
	}
	return ""
}

func (l folder) builtinCalled(n *pyast.Node) string {
	callee := n.Func()
	if !n.Is(pyast.Call) || !hasPlainArguments(n) || l.frame.suppliedAs(callee.ID()) != nil {
		return ""
	}
	name, _ := strings.CutPrefix(externalName(l.frame, callee), "builtins.")
	return name
}

func (l folder) isLazyNode(n *pyast.Node) bool {
	return n.Is(pyast.GeneratorExp) ||
		slices.Contains([]string{"map", "zip", "enumerate", "reversed"}, l.builtinCalled(n))
}

// folded lowers an expression as a term where that is exact, and on the other paths as the loop that it is.
// It returns nil for an expression of another kind.
func (l folder) folded(n *pyast.Node) Value {
	if sum := l.ownedSum(n); sum != nil {
		return sum
	}
	if !l.forContract() || l.inModel() || n == l.unfolded {
		return nil
	}
	if !n.Is(comprehensions...) && l.consumer(n) == "" || bindsOrWaits(n) || n.Any(syntax.Unpacks) {
		return nil
	}
	if !l.paysForFolding(n) {
		return nil
	}
	if l.symbolic != nil && l.raise == l.symbolic.raise { // no handler can tell which exception it raises
		return l.gathered(n, l.foldNow(n))
	}
	s, thaw := l.foldApart(n)
	l.assume(s.Assumed)
	return l.choose(s.Returns, func() Value { return l.gathered(n, thaw()) }, func() Value {
		outer := l.unfolded
		l.unfolded = n
		defer func() { l.unfolded = outer }()
		v := l.dispatch(n)
		l.when(term.Not(s.Unknown), l.stop) // the loop only tells which exception it is
		return v
	})
}

// foldApart is foldNow on a copy of the path. The items may be any objects that existed before.
func (l folder) foldApart(n *pyast.Node) (s Symbolic, thaw func() Value) {
	isList := false
	s = l.symbolically(func() Value {
		v := l.foldNow(n)
		if isList = l.typeOf(v).Kind == types.List; isList {
			return l.items(v)
		}
		return v
	})
	makes := func(t *term.Term) bool { return t.Op == term.OpEffect }
	if !s.Value.Type.IsFrozen() && slices.ContainsFunc(term.Subterms(s.Value.Term, s.Assumed), makes) {
		s = Symbolic{Returns: term.False, Unknown: term.True, Assumed: term.True}
	}
	return s, func() Value {
		v := l.withType(s.Value.Term, s.Value.Type)
		if isList {
			return l.asList(v)
		}
		return v
	}
}

func (l folder) makesKeys(n *pyast.Node) bool {
	return n.Is(pyast.SetComp, pyast.DictComp) || l.consumer(n) == "set"
}

// gathered makes the set or the dict of the keys or pairs that foldNow gave. It returns anything else as it is.
func (l folder) gathered(n *pyast.Node, made Value) Value {
	if l.st.dead || !l.makesKeys(n) {
		return made
	}
	if !n.Is(pyast.DictComp) {
		return l.gather(l.items(made), itself, nil)
	}
	part := func(i int) func(Value) Value { return func(pair Value) Value { return pair.(compound).items[i] } }
	return l.gather(l.items(made), part(0), part(1))
}

// collectKeys returns as a tuple the keys of a set, or the pairs of a dict, that is to be made.
func (l folder) collectKeys(n *pyast.Node) Value {
	if n.Is(pyast.Call) {
		n = n.Args()[0]
	}
	items := l.collect(n)
	key := l.typeOf(items).Item()
	if n.Is(pyast.DictComp) && key.Kind == types.FixedTuple {
		key = key.Args[0]
	}
	if !key.IsKey() {
		l.giveUp("has keys that do not compare as values")
	}
	return items
}

func bindsOrWaits(n *pyast.Node) bool {
	return syntax.HasKind(n, pyast.NamedExpr, pyast.Yield, pyast.YieldFrom) || syntax.Awaits(n)
}

func (l folder) foldNow(n *pyast.Node) Value {
	name := l.consumer(n)
	if n.Is(pyast.ListComp) {
		return l.asList(l.collect(n))
	}
	if l.makesKeys(n) {
		return l.collectKeys(n)
	}
	source := n.Args()[0]
	switch name {
	case "all", "any":
		flip := func(v Value) Value { return Bool(term.Eq(l.truth(v), term.Bool(name == "all"))) }
		return flip(l.over(source, reduction{flip, Bool(term.True), l.every, true}))
	case "sum":
		if source.Is(pyast.GeneratorExp) {
			total := func(s stream) Value { return l.total(l.tabulate(s)) }
			return l.over(source, reduction{one: l.summand, dropped: Int(term.Int(0)), all: total})
		}
	}
	var items Value
	if l.isLazyNode(source) || l.builtinCalled(source) == "range" {
		items = l.collect(source)
	} else {
		items = l.asBuiltin(l.expr(source))
	}
	return l.consumeItems(n, name, items)
}

func (l folder) consumeItems(n *pyast.Node, name string, items Value) Value {
	if dict, which := l.keyed(items); dict != nil {
		items = l.tabulate(l.streamOf(l.resolve(items)))
		if name == "sum" && which == "values" && l.typeOf(items).Item().Kind == types.Int {
			return l.totalOfValues(dict, l.items(items))
		}
	}
	isListed := l.typeOf(items).Is(types.List, types.Tuple, types.Bytes, types.ByteArray)
	switch {
	case l.st.dead || name == "tuple":
		return items
	case name == "list":
		return l.asList(items)
	case name == "join":
		separator, _ := syntax.Text(n.Func().Value())
		return l.callMethod(text(term.Text(separator)), "join", items)
	case isListed && name == "sorted" && isOrdered(l.items(items).Type.Item()):
		return l.asList(l.sorted(l.items(items)))
	case !isListed || !l.items(items).Type.Item().Is(types.Int, types.Never) || name == "sorted":
		return l.call(l.expr(n.Func()), positional(items))
	case name == "sum":
		return l.total(l.items(items))
	}
	return l.extreme(payload(l.items(items)), name)
}

func (l folder) summand(item Value) Value {
	if !l.typeOf(item).Is(types.Int, types.Bool) {
		l.giveUp("sums something other than ints")
		return Never
	}
	return Int(intOf(l.resolve(item)))
}

// collect returns as a tuple what a comprehension or an iterator gives.
func (l folder) collect(n *pyast.Node) Value {
	clauses := n.Generators()
	if len(clauses) == 0 || len(clauses) == 1 && len(clauses[0].Ifs()) == 0 {
		return l.over(n, reduction{one: itself, all: func(s stream) Value { return l.tabulate(s) }})
	}
	single := func(item Value) Value { return l.items(Tuple(item)) }
	return l.over(n, reduction{one: single, dropped: Sequence(types.NeverType, term.Display()), all: l.flatten})
}

// over folds the items of a comprehension, or of any other iterable.
func (l folder) over(n *pyast.Node, how reduction) Value {
	each := func(source *pyast.Node, contribution func(item Value) Value) Value {
		return l.reduce(source, how, contribution)
	}
	if !n.Is(comprehensions...) {
		return each(n, how.one)
	}
	own := l.newFrame(n.Scope, l.frame)
	var from func(clauses []*pyast.Node) Value
	from = func(clauses []*pyast.Node) Value {
		if len(clauses) == 0 && n.Is(pyast.DictComp) {
			return how.one(Tuple(l.expr(n.Key()), l.expr(n.Value())))
		}
		if len(clauses) == 0 {
			return how.one(l.expr(n.Elt()))
		}
		return each(clauses[0].Iter(), func(item Value) Value {
			l.frame = own
			l.assign(clauses[0].Target(), item)
			return l.filtered(clauses[0].Ifs(), func() Value { return from(clauses[1:]) }, how.dropped)
		})
	}
	return from(n.Generators())
}

// reduce puts together what each item of an iterable contributes.
func (l folder) reduce(source *pyast.Node, how reduction, contribution func(item Value) Value) Value {
	var s stream
	if !how.inAnyOrder || l.isLazyNode(source) {
		s = l.stream(source)
	} else {
		v := l.resolve(l.iterable(source))
		// A loop over an argument goes by position, so that is also how a clause should speak of one.
		if dict, which := l.keyed(v); dict != nil && !l.contents(dict).fields[1].Applies(pyop.Table) {
			return l.everyKey(dict, func(key Value) Value { return contribution(l.entry(dict, key, which)) })
		}
		s = l.streamOf(v)
	}
	if l.st.dead {
		return Never
	}
	return how.all(stream{s.from, s.to, func(k *term.Term) Value { return contribution(s.item(k)) }})
}

func (l folder) filtered(filters []*pyast.Node, passed func() Value, dropped Value) Value {
	if len(filters) == 0 {
		return passed()
	}
	yes, no := l.test(filters[0])
	rest := func() Value { return l.filtered(filters[1:], passed, dropped) }
	return l.either(yes, no, rest, func() Value { return dropped })
}

// stream evaluates an iterable. The path ends if it is none that a term can stand for.
func (l folder) stream(n *pyast.Node) stream {
	args := n.Args()
	switch name := l.builtinCalled(n); {
	case name == "enumerate" && len(args) == 1:
		s := l.stream(args[0]).fromZero()
		return stream{s.from, s.to, func(k *term.Term) Value { return Tuple(Int(k), s.item(k)) }}
	case name == "zip" && len(args) == 2:
		a, b := l.stream(args[0]).fromZero(), l.stream(args[1]).fromZero()
		if l.isLazyNode(args[0]) || l.isLazyNode(args[1]) { // the longer one may be asked for an item too many
			l.unknown()
		}
		shorter := term.Ite(term.Le(a.to, b.to), a.to, b.to)
		return stream{a.from, shorter, func(k *term.Term) Value { return Tuple(a.item(k), b.item(k)) }}
	case name == "map" && len(args) == 2:
		f, s := l.expr(args[0]), l.stream(args[1])
		return stream{s.from, s.to, func(k *term.Term) Value {
			outer := l.raise // a StopIteration would end the map
			l.raise = &label{direct: func(Value) { l.end(endsUnknown) }}
			defer func() { l.raise = outer }()
			return l.call(f, positional(s.item(k)))
		}}
	case name == "reversed" && len(args) == 1 && !l.isLazyNode(args[0]):
		v := l.resolve(l.iterable(args[0]))
		if t := l.typeOf(v); !t.IsSequence() && !t.Is(types.Range, types.Dict, types.View, types.Sequence) {
			l.giveUp("reverses what has no order")
		}
		s := l.streamOf(v)
		last := term.Sub(s.to, term.Int(1))
		fromEnd := func(k *term.Term) Value { return s.item(term.Sub(last, k)) }
		return stream{term.Int(0), term.Sub(s.to, s.from), fromEnd}
	}
	return l.streamOf(l.resolve(l.iterable(n)))
}

func (l folder) streamOf(v Value) stream {
	v = l.asBuiltin(v)
	whole, _ := v.(compound)
	dict, which := l.keyed(v)
	switch t := l.typeOf(v); {
	case l.st.dead:
	case t.Kind == types.Range && whole.items != nil && intOf(whole.items[2]).IsConst():
		start, stop, step := intOf(whole.items[0]), intOf(whole.items[1]), intOf(whole.items[2])
		if step == term.Int(1) {
			return stream{start, stop, func(k *term.Term) Value { return Int(k) }}
		}
		count := term.Neg(library.FloorDiv(term.Sub(start, stop), step))
		return stream{term.Int(0), count, func(k *term.Term) Value { return Int(term.Add(start, term.Mul(k, step))) }}
	case t.IsSequence():
		return stream{term.Int(0), l.size(v), func(k *term.Term) Value { return l.callModel("element", v, Int(k)) }}
	case dict != nil:
		return l.entries(dict, which)
	}
	l.giveUp("iterates over something that is not modelled")
	return stream{term.Int(0), term.Int(0), func(*term.Term) Value { return Never }}
}

// keyed returns the dict or the set that an iterable goes through, and which part of each entry it gives. The first is
// nil unless the keys compare as values.
func (l folder) keyed(v Value) (container Value, which string) {
	container, which = l.resolve(v), "keys"
	if whole, _ := container.(compound); whole.kind == types.View {
		container, which = whole.items[0], whole.name
	}
	if !l.fits(container, guardsNamed("Keyed"), nil) || l.st.dead || len(l.contents(container).fields) < 2 {
		return nil, ""
	}
	return container, which
}

func (l folder) entries(container Value, which string) stream {
	keys := l.items(container)
	return stream{term.Int(0), term.Len(payload(keys)), func(k *term.Term) Value {
		key := l.withType(term.At(payload(keys), k), keys.Type.Item())
		l.quantifiers.Define(holdsKey(l.contents(container).fields[1], l.plain(key)))
		return l.entry(container, key, which)
	}}
}

// entry returns a key that is present, its value, or both.
func (l folder) entry(container, key Value, which string) Value {
	if which == "keys" || l.st.dead {
		return key
	}
	held := l.contents(container)
	item := l.withType(term.Get(held.fields[1], l.plain(key)), held.typ.Args[1])
	if which == "values" {
		return item
	}
	return Tuple(key, item)
}

// unrollRange returns a short constant range as a tuple, so that the proof of a contract needs no invariant for an
// innermost loop over it. It returns any other iterable as it is.
func (l folder) unrollRange(loop *pyast.Node, iterable Value) Value {
	const mostRounds = 8
	if !l.checks() || l.inModel() || l.frame.claims != nil && l.frame.claims.HasInvariants(loop) {
		return iterable
	}
	whole, _ := l.resolve(iterable).(compound)
	if whole.kind != types.Range || !intOf(whole.items[2]).IsConst() {
		return iterable
	}
	s := l.streamOf(whole).fromZero()
	count, known := s.to.Small()
	isInnerLoop := func(n *pyast.Node) bool { return n != loop && n.Is(pyast.For, pyast.While) }
	if !known || count > mostRounds || loop.Any(isInnerLoop) {
		return iterable
	}
	items := Tuple()
	for i := range count {
		items.items = append(items.items, s.item(term.Int(int64(i))))
	}
	return items
}
