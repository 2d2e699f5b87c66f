package contracts

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"asbefore/encode"
	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/analysis/types"
	"asbefore/internal/contract"
	"asbefore/internal/python/pyast"
)

// A spec function that does not call itself is lowered in line. One that does becomes a mathematical definition.
// Wherever an inner call would leave the domain, or fail to lower the measure, the definition calls itself on its own
// arguments. So a prover that accepts its termination has shown that those places are out of reach.

// specFunction is a spec function as a value. It implements encode.Callee.
type specFunction struct {
	c     *checker
	spec  *contract.Spec
	owner *contract.Contract
}

// definition is a recursive spec function as a term.
type definition struct {
	*term.Function
	specFunction
	params []*types.Type
	result *types.Type
	// domain holds of the parameters where the definition is the Python function.
	domain *term.Term
	// inner, while the body is being lowered, is what its calls of itself become.
	inner func(args []*term.Term) *term.Term
}

// sortOf is the sort of a parameter or a result. A bool is an int, since provers check the termination of a call
// under a choice, and not of one under a conjunction.
func sortOf(t *types.Type) term.Sort {
	switch t.Kind {
	case types.Int, types.Bool:
		return term.IntSort
	case types.Str, types.Bytes, types.Tuple, types.List:
		return term.SeqSort
	}
	return term.ValSort
}

// isCopyable reports whether the values are frozen, or are lists of frozen items.
func isCopyable(t *types.Type) bool {
	return t.IsFrozen() || t.Kind == types.List && t.Args[0].IsFrozen()
}

// toTerm returns a value as a term of its type's sort. The path ends if it has another type.
func (c *checker) toTerm(v encode.Value, t *types.Type) *term.Term {
	switch {
	case c.l.Dead():
	case !c.l.HasType(v, t):
		c.l.GiveUp(fmt.Sprintf("gives a spec function %s for %s", c.l.TypeOf(v), t))
	case sortOf(t) == term.IntSort:
		return c.l.IntOf(v)
	case sortOf(t) == term.SeqSort:
		return c.l.ItemsOf(v)
	default:
		return c.l.Box(v).Term
	}
	return term.Zero(sortOf(t))
}

func (c *checker) fromTerm(held *term.Term, t *types.Type) encode.Value {
	switch t.Kind {
	case types.Bool:
		return encode.Bool(term.Eq(held, term.Int(1)))
	case types.List:
		return c.l.ListOf(encode.Sequence(t.Args[0], held))
	case types.Int, types.Str, types.Bytes, types.Tuple:
		return encode.FromPayload(t, held)
	}
	return c.l.Typed(held, t)
}

func (f specFunction) Call(args []encode.Argument) encode.Value {
	c, def, name := f.c, f.spec.Def, f.spec.Name
	bound, ok := c.l.Bind(def, args)
	if !ok || len(bound) < len(def.Params()) {
		c.l.Refuse("a call that does not fit the spec function " + name)
	}
	switch {
	case f.spec.Supplied:
		return f.callSupplied(bound)
	case f.spec.Structure != nil:
		return f.callOnStructure(bound)
	case !syntax.HasName(def, name):
		return c.run(f.owner, def, bound)
	}
	d := f.definition()
	var given []*term.Term
	for i, param := range def.Params() {
		given = append(given, c.toTerm(bound[param.Name], d.params[i]))
	}
	if len(d.Params) > len(given) { // it reads objects, as they were on entry
		given = append(given, encode.EntryWorld)
		if c.l.HasChangedObjects() || c.defining != nil {
			c.l.GiveUp("has " + name + " read objects that may have changed")
		}
	}
	if d.inner != nil {
		return c.fromTerm(d.inner(given), d.result)
	}
	inDomain := term.Bind(d.Params, given).Apply(d.domain)
	c.l.When(term.Not(inDomain), func() { c.l.GiveUp("may call " + name + " where that raises or does not end") })
	return c.fromTerm(term.Call(d.Function, given...), d.result)
}

// definition defines a recursive spec function, once in a pass.
func (f specFunction) definition() *definition {
	c, def := f.c, f.spec.Def
	if d := c.specs[f.spec]; d != nil {
		return d
	}
	typeOf := func(annotation *pyast.Node) *types.Type {
		return c.l.Inference().Annotated(f.owner.Callable.Module.Annotation(annotation))
	}
	d := &definition{specFunction: f, result: typeOf(def.Returns())}
	d.Function = &term.Function{Name: f.spec.Name, Sort: sortOf(d.result), Generated: true}
	readsObjects := false
	for i, param := range def.Params() {
		t := typeOf(param.Annotation)
		d.params, d.Params = append(d.params, t), append(d.Params, term.Var(fmt.Sprint("any_", i), sortOf(t)))
		readsObjects = readsObjects || !isCopyable(t)
	}
	if readsObjects {
		d.Params = append(d.Params, encode.EntryWorld)
	}
	c.specs[f.spec] = d
	if !d.define() {
		const why = ", for which no measure falls or whose domain depends on its own results"
		c.l.Refuse("the spec function " + f.spec.Name + why)
	}
	d.inner = nil
	c.l.AddDefinition(d.Function)
	return d
}

// onParameters lowers something of the definition's parameters, apart from any path.
func (d *definition) onParameters(eval func(args map[string]encode.Value) encode.Value) encode.Symbolic {
	return d.c.l.InIsolation(func() encode.Value {
		args := map[string]encode.Value{}
		for i, param := range d.spec.Def.Params() {
			args[param.Name] = d.c.fromTerm(d.Params[i], d.params[i])
		}
		return eval(args)
	})
}

// unfold lowers the body once, and also returns its result as a term of the definition's sort.
func (d *definition) unfold() (encode.Symbolic, *term.Term) {
	tag, boxed := payloadTags[d.Sort]
	s := d.onParameters(func(args map[string]encode.Value) encode.Value {
		result := d.c.toTerm(d.c.run(d.owner, d.spec.Def, args), d.result)
		if boxed {
			result = term.Box(tag, result)
		}
		return encode.Scalar{Type: types.UnknownType, Term: result}
	})
	if boxed {
		return s, term.Unbox(tag, s.Value.Term)
	}
	return s, s.Value.Term
}

// define looks for a measure and a domain, and reports whether it found them.
func (d *definition) define() bool {
	d.inner = func(args []*term.Term) *term.Term { return term.Call(d.Function, args...) }
	plain, _ := d.unfold()
	isOwn := func(f *term.Function) bool { return f == d.Function }
	if plain.Returns == term.False || plain.Returns.Calls(isOwn) {
		return false
	}
	if comparesIdentity(d.spec.Def) || !isCopyable(d.result) {
		return false
	}
	candidates := d.measures()
	for _, narrow := range []bool{false, true} { // it may not end where its measure starts below 0
		for _, d.Decreases = range candidates {
			d.domain = term.And(plain.Returns, term.Implies(term.Bool(narrow), term.Le(term.Int(0), d.Decreases)))
			if body := d.body(); !ir.SeemsStuck(d.Function, body) {
				return d.complete(body)
			}
		}
	}
	return false
}

func (d *definition) measures() []*term.Term {
	if d.spec.Decreases == nil {
		return ir.Measures(d.Params)
	}
	s := d.onParameters(func(args map[string]encode.Value) encode.Value {
		call := &activation{Contract: d.owner, c: d.c, args: args}
		return encode.Int(d.c.toTerm(call.evaluate(d.spec.Decreases, call.argument), types.IntType))
	})
	return []*term.Term{term.Unbox(term.TagInt, s.Value.Term)}
}

// complete names the function after its body, so that different definitions differ in name. It reports whether the
// definition is a matter of its parameters alone.
func (d *definition) complete(draft *term.Term) bool {
	named := *d.Function
	named.Name = fmt.Sprintf("Spec_%.12x", sha256.Sum256(fmt.Append(nil, d.params, d.result, d.Decreases, draft)))
	d.Function = &named
	d.Body = d.body()
	isSidecar := func(f *term.Function) bool { return f.Sidecar }
	isFree := func(v *term.Term) bool { return !slices.Contains(d.Params, v) }
	return !d.Body.Calls(isSidecar) && !slices.ContainsFunc(term.Vars(d.Body, d.domain), isFree)
}

func (d *definition) body() *term.Term {
	l, zero := d.c.l, term.Zero(d.Sort)
	d.inner = func(args []*term.Term) *term.Term {
		at := term.Bind(d.Params, args)
		falls := term.Falls(at.Apply(d.Decreases), d.Decreases)
		l.When(term.Not(term.And(falls, at.Apply(d.domain))), func() { l.GiveUp("") })
		return term.Ite(falls, term.Call(d.Function, args...), zero)
	}
	s, result := d.unfold()
	return term.Ite(d.domain, term.Ite(s.Returns, result, term.Call(d.Function, d.Params...)), zero)
}

// comparesIdentity reports whether code tests with "is" for anything but a constant. That would show that a
// definition gets copies of its lists.
func comparesIdentity(def *pyast.Node) bool {
	return def.Any(func(n *pyast.Node) bool {
		for i, op := range n.Ops() {
			if op.IsIdentity() && !n.Comparators()[i].Is(pyast.Constant) {
				return true
			}
		}
		return false
	})
}
