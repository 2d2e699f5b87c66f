package encode

import (
	"fmt"
	"slices"
	"strings"

	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
	"asbefore/internal/steps"
)

// For a cost clause, a hidden variable counts steps as package steps defines them. It may count more than a run takes,
// and never fewer: what has no price ends the path at an obligation.

// meter is what a pass that counts steps keeps.
type meter struct {
	spent slot
	// unknown ends a path on which something has no price.
	unknown func(why string)
	// unpaid counts the charges that fell in symbolic runs, which keep no variable.
	unpaid int
}

// CountSteps starts the count. It calls unknown, which must end the path, at each operation that has no price.
func (p Lowering) CountSteps(unknown func(why string)) {
	p.l.meter = &meter{spent: slot{p.l.frame, "steps()"}, unknown: unknown}
	p.l.st.vars[p.l.meter.spent] = Int(term.Int(0))
}

// CountsSteps reports whether CountSteps has been called.
func (p Lowering) CountsSteps() bool { return p.l.meter != nil }

// Steps returns the count so far.
func (p Lowering) Steps() *term.Term { return p.l.spent() }

// Charge adds to the count.
func (p Lowering) Charge(count *term.Term) { p.l.charge(count) }

func (l *lowerer) spent() *term.Term {
	if l.st.dead {
		return term.Int(0)
	}
	return payload(l.content(l.meter.spent))
}

// charge adds to the count. Nil stands for a price that is not known.
func (l *lowerer) charge(count *term.Term) {
	switch {
	case l.meter == nil || l.st.dead || count == term.Int(0):
	case l.symbolic != nil:
		l.meter.unpaid++
	case count == nil:
		l.meter.unknown(fmt.Sprintf("the cost of `%s` is not known", l.sourceOf(l.site)))
	default:
		l.st.vars[l.meter.spent] = Int(term.Add(l.spent(), count))
	}
}

func (l *lowerer) chargeRound() {
	if !l.inModel() {
		l.charge(term.Int(1))
	}
}

// chargeCall comes before the body of the current frame. The subject and a generator expression are no calls.
func (l *lowerer) chargeCall() {
	if l.meter == nil || l.inModel() || l.frame.scope.Node.Is(pyast.GeneratorExp) {
		return
	}
	if l.frame != l.meter.spent.frame {
		l.charge(term.Int(1))
	}
	l.refuseUnpriced(l.frame.scope.Node)
}

// refuseUnpriced ends the path if a function has syntax that passes over items and has no price.
func (l *lowerer) refuseUnpriced(def *pyast.Node) {
	isSlice := func(n *pyast.Node) bool { return n.Is(pyast.Slice) }
	def.Walk(func(n *pyast.Node) bool {
		storesSlice := slices.ContainsFunc(append(slices.Clip(n.Targets()), n.Target()), func(target *pyast.Node) bool {
			return target != nil && target.Any(isSlice)
		})
		deletesItem := n.Is(pyast.Delete) && syntax.HasKind(n, pyast.Subscript)
		unpacks := n.Is(pyast.Starred) || n.Is(pyast.Keyword) && n.ArgName() == "" || syntax.Unpacks(n) ||
			n.Is(pyast.Dict) && slices.Contains(n.Keys(), nil)
		if storesSlice || deletesItem || unpacks || n.Is(pyast.Match, pyast.YieldFrom) {
			defer l.visiting(n)()
			l.charge(nil)
		}
		return !l.st.dead && !n.Is(pyast.Raise)
	})
}

// pays reports whether the operators and builtins at hand count. Those that build an exception do not.
func (l *lowerer) pays() bool {
	if l.meter == nil || l.st.dead || l.inModel() || l.frame.supplied != nil {
		return false
	}
	for n, m := l.site, l.module(); n != nil && n != l.frame.scope.Node; n = m.Parent(n) {
		if parent := m.Parent(n); parent.Is(pyast.Raise) || parent.Is(pyast.Assert) && n != parent.Test() {
			return false
		}
	}
	return true
}

// itemCount returns how many items a builtin may take from a value, or nil if that is not known. Those of the project's
// own generator count as its rounds.
func (l *lowerer) itemCount(v Value) *term.Term {
	v = l.resolve(v)
	whole, _ := v.(compound)
	switch t := l.typeOf(v); {
	case !slices.ContainsFunc(t.Members(), func(m *types.Type) bool { return !m.Is(itemless...) }):
		return term.Int(0)
	case whole.kind == types.Range:
		return rangeLength(whole)
	case whole.kind == types.View:
		return l.itemCount(whole.items[0])
	case whole.isTuple() || t.Is(sized...):
		return l.size(v)
	}
	if r, ok := v.(ref); ok && l.st.objects[r].generator != nil && l.st.objects[r].generator.frame.module != nil {
		return term.Int(0)
	}
	return nil
}

var (
	itemless = []types.Kind{types.Never, types.None, types.Bool, types.Int, types.Float, types.Decimal, types.Enum}
	sized    = []types.Kind{
		types.Str, types.Bytes, types.Tuple, types.List, types.ByteArray, types.Dict, types.Set, types.FrozenSet,
	}
)

// rangeLength is nil unless the step is a constant.
func rangeLength(numbers compound) *term.Term {
	span, step := term.Sub(payload(numbers.items[1]), payload(numbers.items[0])), payload(numbers.items[2])
	if !step.IsConst() {
		return nil
	}
	if step.Int.Sign() < 0 {
		span, step = term.Neg(span), term.Neg(step)
	}
	count := term.Div(term.Add(span, term.Sub(step, term.Int(1))), step.Int)
	return term.Ite(term.Le(term.Int(0), span), count, term.Int(0))
}

// chargeResult comes after an expression. An operator, a slice and a format pay for the items that they make.
func (l *lowerer) chargeResult(n *pyast.Node, result Value) {
	if n.Is(pyast.BinOp, pyast.AugAssign, pyast.JoinedStr) || n.Is(pyast.Subscript) && n.Slice().Is(pyast.Slice) {
		switch {
		case !l.pays():
		case l.typeOf(result).Is(types.Dict, types.Set, types.FrozenSet): // it may be smaller than its operands
			l.charge(nil)
		default:
			l.charge(l.itemCount(result))
		}
	}
}

// augmented is inPlace, for a statement.
func (l *lowerer) augmented(n *pyast.Node, old, operand Value) Value {
	extends := l.pays() && n.Op() == pyast.Add && l.typeOf(old).Is(types.List, types.ByteArray)
	if extends {
		l.charge(l.itemCount(operand))
	}
	result := l.inPlace(n.Op(), old, operand)
	if !extends {
		l.chargeResult(n, result)
	}
	return result
}

// comparison is compare, for a comparison in the code.
func (l *lowerer) comparison(op pyast.Operator, left, right Value) Value {
	if l.pays() && op != pyast.Is && op != pyast.IsNot {
		l.charge(l.priceOfComparing(op, l.resolve(left), l.resolve(right)))
	}
	return l.compare(op, left, right)
}

func (l *lowerer) priceOfComparing(op pyast.Operator, left, right Value) *term.Term {
	whole, _ := right.(compound)
	isLookup := l.typeOf(right).Is(types.Dict, types.Set, types.FrozenSet) ||
		whole.kind == types.View && whole.name != "values" ||
		whole.kind == types.Range && l.typeOf(left).Is(types.Int, types.Bool)
	switch {
	case op.IsMembership() && isLookup:
		return term.Int(0)
	case op.IsMembership():
		return l.itemCount(right)
	}
	a, b := l.itemCount(left), l.itemCount(right)
	switch {
	case a == term.Int(0) || b == term.Int(0):
		return term.Int(0)
	case a == nil || b == nil:
		return nil
	}
	return term.Ite(term.Le(a, b), a, b)
}

// called is call, for a call in the code.
func (l *lowerer) called(callee Value, args []Argument) Value {
	if !l.pays() {
		return l.call(callee, args)
	}
	price, operands, known := l.priceOfCall(l.resolve(callee), args)
	if !known {
		l.charge(nil)
	}
	for _, at := range price.Operands() {
		if at < len(operands) && !l.st.dead {
			l.charge(l.itemCount(operands[at]))
		}
	}
	result := l.call(callee, args)
	if price.CountsResult() && !l.st.dead {
		l.charge(l.itemCount(result))
	}
	return result
}

// harmlessKeywords change no builtin's price.
var harmlessKeywords = pyast.Names("reverse default strict start")

// priceOfCall gives the project's own code no price, since that pays as it runs.
func (l *lowerer) priceOfCall(callee Value, args []Argument) (_ steps.Price, operands []Value, known bool) {
	var name string
	switch f := callee.(type) {
	case closure:
		return "", nil, true
	case static:
		if name = project.ExternalName(f.of); name == "" {
			return "", nil, true
		}
	case compound:
		if f.kind != types.Method || f.callable != nil {
			return "", nil, f.callable != nil
		}
		name, operands = string(l.typeOf(f.items[0]).Kind)+"."+f.name, f.items[:1:1]
	}
	for _, arg := range args {
		if arg.IsPositional() {
			operands = append(operands, arg.value)
		} else if !harmlessKeywords[arg.Keyword] {
			return "", nil, false
		}
	}
	price, known := steps.Of(strings.TrimPrefix(name, "builtins."), len(operands))
	return price, operands, known
}

// paysForFolding charges for a comprehension, or a builtin's pass over its argument, that is to become a term. It
// reports false unless each item costs just one step. The loop must then be lowered, and pay as it goes.
func (l folder) paysForFolding(n *pyast.Node) bool {
	if l.meter == nil || l.symbolic != nil {
		l.charge(nil)
		return true
	}
	source, unpaid := l.foldedSource(n), l.meter.unpaid
	if source == nil {
		return false
	}
	l.symbolically(func() Value {
		l.foldNow(n)
		return None
	})
	rounds := l.symbolically(func() Value {
		count := l.itemCount(l.iterable(source))
		if count == nil {
			l.charge(nil)
			return None
		}
		return Int(count)
	})
	if l.meter.unpaid != unpaid || rounds.Unknown != term.False {
		return false
	}
	l.assume(rounds.Assumed)
	l.charge(term.Ite(rounds.Returns, term.Unbox(term.TagInt, rounds.Value.Term), term.Int(0)))
	return true
}

// foldedSource returns the one iterable whose items an expression passes over, or nil.
func (l folder) foldedSource(n *pyast.Node) *pyast.Node {
	if n.Is(pyast.Call) {
		price, _ := steps.Of(l.builtinCalled(n), 1)
		if len(n.Args()) != 1 || !slices.Equal(price.Operands(), []int{0}) || price.CountsResult() {
			return nil
		}
		n = n.Args()[0]
		if !n.Is(pyast.GeneratorExp) && !syntax.HasKind(n, pyast.Comprehension) {
			return n
		} else if !n.Is(pyast.GeneratorExp) {
			return nil
		}
	}
	clauses := slices.DeleteFunc(syntax.Nodes(n), func(part *pyast.Node) bool { return !part.Is(pyast.Comprehension) })
	if len(clauses) != 1 {
		return nil
	}
	return clauses[0].Iter()
}
