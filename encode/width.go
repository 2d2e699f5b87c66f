package encode

import (
	"fmt"
	"math/big"
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/library"
	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/flow"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// Under Options.Width, the value of each expression in a body must fit a signed word. The inputs are taken to fit. An
// int that is known to fit has a Bounded type, which variables and containers keep, so that it needs no invariant.

func (l *pass) assumeWidth() {
	const text = "each int in its inputs, and each of their lengths, fits %d bits"
	l.reliesOn(fmt.Sprintf(text, l.options.Width))
}

func (l *pass) isInRange(n *term.Term) *term.Term {
	limit := term.BigInt(new(big.Int).Lsh(big.NewInt(1), uint(l.options.Width-1)))
	return term.And(term.Le(term.Neg(limit), n), term.Lt(n, limit))
}

// inClause reports whether the code at hand is a clause, or is called by one. It then need not keep to the width.
func (l *lowerer) inClause() bool {
	for f := l.frame; f != nil; f = f.caller {
		if f.supplied != nil {
			return true
		}
	}
	return false
}

// bounded marks the ints within a value as fitting. Octets and code points have limits of their own.
func bounded(v Value) Value {
	switch v := v.(type) {
	case Scalar:
		v.Type = v.Type.Rewrite(func(t types.Type) *types.Type {
			t.Bounded = t.Kind == types.Int && t.Limit == 0
			return &t
		})
		return v
	case compound:
		v.items = slices.Clone(v.items)
		for i, item := range v.items {
			v.items[i] = bounded(item)
		}
		return v
	}
	return v
}

func isUnbounded(t *types.Type) bool { return t.Kind == types.Int && !t.Bounded }

func hasLength(t *types.Type) bool {
	return t.IsSequence() || t.Is(types.Dict, types.Set, types.FrozenSet)
}

// boundArguments takes the subject's arguments to fit.
func (l *lowerer) boundArguments(args map[string]Value) {
	if l.options.Width == 0 {
		return
	}
	l.assumeWidth()
	for _, param := range l.signature.params {
		if v := args[param.Name]; v != nil && !l.st.dead {
			args[param.Name] = bounded(v)
			fact := term.And(l.intsFit(v), l.lengthFits(v))
			if items := l.itemsFit(v); items != term.False {
				fact = term.And(fact, items)
			}
			l.assume(fact)
			Lowering{l}.Hint(ir.Given, "", fact)
		}
	}
}

// intsFit says that a value fits if it is an int, and that the ints of a short tuple or a record do.
func (l *lowerer) intsFit(v Value) *term.Term {
	switch v := v.(type) {
	case Scalar:
		if v.Type.Member(types.Int) != nil {
			return term.Implies(term.Is(term.TagInt, v.Term), l.isInRange(term.Unbox(term.TagInt, v.Term)))
		}
	case compound:
		return eachFits(v, l.intsFit)
	}
	return term.True
}

// eachFits says that every item of a short tuple or a record fits in some way.
func eachFits(whole compound, fits func(Value) *term.Term) *term.Term {
	each := term.True
	for _, item := range whole.items {
		each = term.And(each, fits(item))
	}
	return each
}

func (l *lowerer) lengthFits(v Value) *term.Term {
	if !hasLength(l.typeOf(v)) {
		return term.True
	}
	return l.isInRange(l.size(v))
}

// itemsFit says that the ints within a container fit. It is false where no term can say so.
func (l *lowerer) itemsFit(v Value) *term.Term {
	t := l.typeOf(v)
	if whole, ok := v.(compound); ok && t.Is(types.FixedTuple, types.Record) {
		return eachFits(whole, l.itemsFit)
	}
	holdsUnbounded := func(member *types.Type) bool {
		return hasLength(member) && member.Kind != types.ByteArray && member.Has(isUnbounded)
	}
	switch {
	case !slices.ContainsFunc(t.Members(), holdsUnbounded):
		return term.True
	case !t.Is(types.List, types.Tuple) || t.Args[0].Kind != types.Int:
		return term.False
	}
	items, k := payload(l.items(v)), l.newVar(term.IntSort)
	fits := l.isInRange(term.Unbox(term.TagInt, l.itemAt(items, k)))
	return l.quantifiers.Each(k, term.Int(0), l.lengthOf(items), fits)
}

// isInput reports whether a term is a part of what the subject was given, as it was on entry, or the length of one.
func (l *lowerer) isInput(t *term.Term) bool {
	switch t.Op {
	case term.OpVar:
		return t == EntryWorld || slices.ContainsFunc(l.signature.params, func(p Input) bool { return p.Var == t })
	case term.OpBox, term.OpUnbox, term.OpLen, term.OpAt, term.OpGet:
		return t == term.None || l.isInput(t.Args[0])
	case term.OpPure:
		reads := isAttribute(t) || t.Name == pyop.Items.String() || t.Applies(pyop.Table, pyop.Function("len"))
		return reads && !slices.ContainsFunc(t.Args, func(arg *term.Term) bool { return !l.isInput(arg) })
	}
	return false
}

func isAttribute(t *term.Term) bool {
	return t.Op == term.OpPure && (t.Field != "" || t.Operation.Kind == pyop.KindAttribute)
}

// isGiven reports whether a value is the length of an input, or an attribute or a global that nothing has changed.
func (l *lowerer) isGiven(s Scalar) bool {
	t := s.Term
	for t != term.None && (t.Op == term.OpBox || t.Op == term.OpUnbox) {
		t = t.Args[0]
	}
	isLength := t.Op == term.OpLen || t.Applies(pyop.Function("len"))
	isAsOnEntry := l.st.world == EntryWorld || !s.Type.Has((*types.Type).IsMutable)
	return (isLength || isAttribute(t) && isAsOnEntry) && l.isInput(t)
}

// measure demands that the value of an expression, or of an augmented assignment, fits.
func (l *lowerer) measure(n *pyast.Node, v Value) Value {
	if l.options.Width == 0 || l.st.dead || l.inModel() || l.isNegatedLiteral(n) {
		return v
	}
	if l.inClause() {
		if s, ok := v.(Scalar); ok && l.isGiven(s) {
			l.assume(l.intsFit(s))
		}
		return v
	}
	v = l.measureInts(n, l.resolve(v))
	if n.Is(pyast.Call, pyast.AugAssign) { // a library may have made the items, as in xs.extend(map(abs, ys))
		l.measureItems(n, v)
	}
	if owner := n.Func().Value(); n.Func().Is(pyast.Attribute) && owner.Is(pyast.Name) {
		if variable := flow.VariableOf(owner.In, owner.ID()); !l.livesInWorld(variable) && !l.st.dead {
			if held, isLocal := l.st.vars[l.slotOf(variable)].(ref); isLocal {
				l.measureItems(owner, held)
			}
		}
	}
	return v
}

func (l *lowerer) measureItems(n *pyast.Node, v Value) {
	if !l.st.dead {
		l.demandWidth(n, l.itemsFit(v), "an int within it may not fit")
	}
}

// isNegatedLiteral reports whether a node is the number in -128, which fits where 128 does not.
func (l *lowerer) isNegatedLiteral(n *pyast.Node) bool {
	if !n.Is(pyast.Constant) {
		return false
	}
	parent := l.frame.module.Parent(n)
	return parent.Is(pyast.UnaryOp) && parent.Op() == pyast.USub
}

func (l *lowerer) measureInts(n *pyast.Node, v Value) Value {
	if whole, ok := v.(compound); ok && l.typeOf(v).Is(types.FixedTuple, types.Record) {
		whole.items = slices.Clone(whole.items)
		for i, item := range whole.items {
			whole.items[i] = l.measureInts(n, item)
		}
		return whole
	}
	s, ok := v.(Scalar)
	if ok && l.isGiven(s) {
		s = bounded(s).(Scalar)
		v = s
	}
	switch {
	case !ok || s.Type.Member(types.Int) == nil:
		return v
	case s.Type.Member(types.Int).Bounded:
		l.assume(l.intsFit(s))
		return s
	}
	if n.Is(pyast.BinOp, pyast.AugAssign) && (n.Op() == pyast.Mult || n.Op() == pyast.Pow) {
		l.boundProducts(s.Term)
	}
	l.demandWidth(n, l.intsFit(s), "it may not fit")
	members := slices.Clone(s.Type.Members())
	for i, member := range members {
		if member.Kind == types.Int {
			members[i] = bounded(Scalar{member, s.Term}).(Scalar).Type
		}
	}
	return Scalar{types.UnionOf(members), s.Term}
}

// boundProducts states, of each product in a term, that a factor of at most k makes it at most k times the other.
// Solvers do not multiply bounds by themselves.
func (l *lowerer) boundProducts(t *term.Term) {
	size := func(n *term.Term) *term.Term { return term.Ite(term.Lt(n, term.Int(0)), term.Neg(n), n) }
	open := term.Open(t)
	for _, product := range term.Subterms(t) {
		if !library.IsProduct(product) || open[product] {
			continue
		}
		for _, k := range roundFactors(l.options.Width) {
			for i, factor := range product.Args {
				other := size(product.Args[1-i])
				l.assume(term.Implies(term.Le(size(factor), k), term.Le(size(product), term.Mul(k, other))))
			}
		}
	}
}

// roundFactors returns powers of two and of ten up to the greatest int whose square fits a width, and that int.
func roundFactors(width int) []*term.Term {
	const mostOfEach = 16
	limit := new(big.Int).Lsh(big.NewInt(1), uint(width-1))
	root := new(big.Int).Sqrt(limit.Sub(limit, big.NewInt(1)))
	factors := []*term.Term{term.BigInt(root)}
	for _, base := range []int64{2 << min(width/(2*mostOfEach+1), 30), 10} {
		k := big.NewInt(1)
		for i := 0; i < mostOfEach && k.Cmp(root) < 0; i++ {
			factors, k = append(factors, term.BigInt(k)), new(big.Int).Mul(k, big.NewInt(base))
		}
	}
	return factors
}

func (l *lowerer) demandWidth(n *pyast.Node, fits *term.Term, why string) {
	l.when(term.Not(fits), func() {
		l.checker.Overflows(l.sourceOf(n), fmt.Sprintf("%s %d bits", why, l.options.Width))
	})
}

// FitsWidth says that an argument is as a callee's own proof takes it to be. It is false where no term can say so.
func (p Lowering) FitsWidth(v Value) *term.Term {
	l := p.l
	if l.options.Width == 0 || l.st.dead {
		return term.True
	}
	v = l.resolve(v)
	t := l.typeOf(v)
	if whole, ok := v.(compound); ok && t.Is(types.FixedTuple, types.Record) {
		return eachFits(whole, p.FitsWidth)
	}
	isPlain := func(part *types.Type) bool {
		return part == t && hasLength(t) || part.Is(
			types.Never, types.Union, types.None, types.Bool, types.Int, types.Float, types.Decimal, types.Enum)
	}
	if !t.Has(func(part *types.Type) bool { return !isPlain(part) }) {
		return term.And(l.intsFit(v), l.lengthFits(v), l.itemsFit(v))
	}
	s, ok := v.(Scalar)
	return term.Bool(ok && l.st.world == EntryWorld && l.isInput(s.Term))
}
