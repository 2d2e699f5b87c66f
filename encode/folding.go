package encode

import (
	"slices"
	"strings"

	"asbefore/encode/ir/library"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// A comprehension is a loop for which nobody can write an invariant. So in a contract, and in its proof, one that has
// no effect becomes a term: a quantifier, or a function of the sequence of its items.
//
//	all(x > 0 for x in xs)  # forall k :: 0 <= k < len(xs) ==> xs[k] > 0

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
	case "list", "tuple":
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
	if !n.Is(pyast.ListComp) && l.consumer(n) == "" || bindsOrWaits(n) || n.Any(syntax.Unpacks) {
		return nil
	}
	if l.symbolic != nil && l.raise == l.symbolic.raise { // no handler can tell which exception it raises
		return l.foldNow(n)
	}
	s, thaw := l.frozen(func() Value { return l.foldNow(n) }, "")
	l.assume(s.Assumed)
	return l.choose(s.Returns, thaw, func() Value {
		outer := l.unfolded
		l.unfolded = n
		defer func() { l.unfolded = outer }()
		v := l.dispatch(n)
		l.when(term.Not(s.Unknown), l.stop) // the loop only tells which exception it is
		return v
	})
}

func bindsOrWaits(n *pyast.Node) bool {
	return syntax.HasKind(n, pyast.NamedExpr, pyast.Yield, pyast.YieldFrom) || syntax.Awaits(n)
}

func (l folder) foldNow(n *pyast.Node) Value {
	name := l.consumer(n)
	if n.Is(pyast.ListComp) {
		return l.asList(l.collect(n))
	}
	source := n.Args()[0]
	switch name {
	case "all", "any":
		flip := func(v Value) Value { return Bool(term.Eq(l.truth(v), term.Bool(name == "all"))) }
		return flip(l.over(source, reduction{flip, Bool(term.True), l.every}))
	case "sum":
		if source.Is(pyast.GeneratorExp) {
			total := func(s stream) Value { return l.total(l.tabulate(s)) }
			return l.over(source, reduction{l.summand, Int(term.Int(0)), total})
		}
	}
	var items Value
	if l.isLazyNode(source) || l.builtinCalled(source) == "range" {
		items = l.collect(source)
	} else {
		items = l.expr(source)
	}
	return l.consumeItems(n, name, items)
}

func (l folder) consumeItems(n *pyast.Node, name string, items Value) Value {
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
		itself := func(item Value) Value { return item }
		return l.over(n, reduction{one: itself, all: func(s stream) Value { return l.tabulate(s) }})
	}
	single := func(item Value) Value { return l.items(Tuple(item)) }
	return l.over(n, reduction{single, Sequence(types.NeverType, term.Display()), func(s stream) Value {
		parts := l.tabulate(s)
		if l.st.dead {
			return Never
		}
		return Sequence(parts.Type.Item().Item(), term.Call(flattened, payload(parts)))
	}})
}

// over folds the items of a comprehension, or of any other iterable.
func (l folder) over(n *pyast.Node, how reduction) Value {
	each := func(source *pyast.Node, contribution func(item Value) Value) Value {
		s := l.stream(source)
		if l.st.dead {
			return Never
		}
		return how.all(stream{s.from, s.to, func(k *term.Term) Value { return contribution(s.item(k)) }})
	}
	if !n.Is(pyast.GeneratorExp, pyast.ListComp) {
		return each(n, how.one)
	}
	own := l.newFrame(n.Scope, l.frame)
	var from func(clauses []*pyast.Node) Value
	from = func(clauses []*pyast.Node) Value {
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
		s := l.stream(args[0])
		last := term.Sub(s.to, term.Int(1))
		fromEnd := func(k *term.Term) Value { return s.item(term.Sub(last, k)) }
		return stream{term.Int(0), term.Sub(s.to, s.from), fromEnd}
	}
	return l.streamOf(l.resolve(l.iterable(n)))
}

func (l folder) streamOf(v Value) stream {
	whole, _ := v.(compound)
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
	case t.Kind == types.Dict && t.Args[0].IsKey():
		return l.entries(v, "keys")
	case t.Kind == types.View && l.typeOf(whole.items[0]).Args[0].IsKey():
		return l.entries(whole.items[0], whole.name)
	}
	l.giveUp("iterates over something that is not modelled")
	return stream{term.Int(0), term.Int(0), func(*term.Term) Value { return Never }}
}

func (l folder) entries(dict Value, which string) stream {
	held := l.contents(dict)
	return stream{term.Int(0), term.Len(held.fields[0]), func(k *term.Term) Value {
		key := l.withType(term.At(held.fields[0], k), held.typ.Args[0])
		l.quantifiers.Define(term.Has(held.fields[1], l.plain(key)))
		if which == "keys" {
			return key
		}
		item := l.withType(term.Get(held.fields[1], l.plain(key)), held.typ.Args[1])
		if which == "values" {
			return item
		}
		return Tuple(key, item)
	}}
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
