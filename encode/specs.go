package encode

import (
	"fmt"
	"slices"

	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/analysis/types"
	"asbefore/internal/contract"
	"asbefore/internal/python/pyast"
)

// A spec function that does not call itself is lowered in line. One that does is a definition, as in definitions.go:
// wherever an inner call would leave its domain or fail to lower the measure, it calls itself on its own arguments,
// so a prover that accepts its termination has shown that those places are out of reach.

// specName is a spec function as a value.
type specName struct {
	spec  *contract.Spec
	owner *contract.Contract
}

// specFunction is the definition of a recursive spec function.
type specFunction struct {
	*term.Function
	types  []*types.Type
	result *types.Type
	// domain holds of the parameters where the definition is the Python function.
	domain *term.Term
	// inner, while the body is being lowered, is what its calls of itself become.
	inner func(args []*term.Term) *term.Term
}

// specSort is the sort of a parameter or result. A bool is an int, since provers check a call under a choice but not under a conjunction.
func specSort(t *types.Type) term.Sort {
	switch t.Kind {
	case types.Int, types.Bool:
		return term.IntSort
	case types.Str, types.Bytes, types.Tuple, types.List:
		return term.SeqSort
	}
	return term.ValSort
}

// toSpec returns a value as a term of its type's sort. The path ends if it has another type.
func (l *lowerer) toSpec(v Value, t *types.Type) *term.Term {
	switch {
	case l.st.dead:
	case !l.current(l.typeOf(v)).Within(t):
		l.fail("", "", fmt.Sprintf("gives a spec function %s for %s", l.typeOf(v), t))
	case t.Is(types.Int, types.Bool):
		return intOf(l.resolve(v))
	case specSort(t) == term.SeqSort:
		return payload(l.items(v))
	default:
		return l.box(v).Term
	}
	return term.Zero(specSort(t))
}

func (l *lowerer) fromSpec(held *term.Term, t *types.Type) Value {
	switch t.Kind {
	case types.Bool:
		return boolean(term.Eq(held, term.Int(1)))
	case types.List:
		return l.newList(t.Args[0], held)
	case types.Int, types.Str, types.Bytes, types.Tuple:
		return Scalar{t, term.Box(tags[t.Kind], held)}
	}
	return l.typed(held, t)
}

func (l *lowerer) callSpec(name specName, args []argument) Value {
	def := name.spec.Def
	bound, ok := l.bind(def, args)
	if !ok || len(bound) < len(def.Params()) {
		panic(l.refusal("a call that does not fit the spec function " + name.spec.Name))
	}
	if !syntax.HasName(def, name.spec.Name) {
		return l.run(l.clauseFrame(name.owner, def), bound)
	}
	f := l.specFunction(name)
	var given []*term.Term
	for i, param := range def.Params() {
		given = append(given, l.toSpec(bound[param.Name], f.types[i]))
	}
	if len(f.Params) > len(given) { // it reads objects, as they were on entry
		if given = append(given, entryWorld); l.st.world != entryWorld || !l.undisturbed(types.List) || !l.undisturbed(types.Dict) || !l.undisturbed(types.ByteArray) {
			l.fail("", "", "has "+name.spec.Name+" read objects that may have changed")
		}
	}
	if f.inner != nil {
		return l.fromSpec(f.inner(given), f.result)
	}
	l.when(term.Not(term.Bind(f.Params, given).Apply(f.domain)), func() {
		l.fail("", "", "may call "+name.spec.Name+" where that raises or does not end")
	})
	return l.fromSpec(term.Call(f.Function, given...), f.result)
}

// specFunction defines a recursive spec function, once in a pass.
func (l *lowerer) specFunction(name specName) *specFunction {
	if f := l.checking.specs[name.spec]; f != nil {
		return f
	}
	def, module := name.spec.Def, name.owner.Callable.Module
	f := &specFunction{Function: &term.Function{Name: name.spec.Name, Generated: true}, result: l.infer().Annotated(module.Annotation(def.Returns()))}
	f.Sort = specSort(f.result)
	readsObjects := false
	for i, param := range def.Params() {
		t := l.infer().Annotated(module.Annotation(param.Annotation))
		f.types, f.Params = append(f.types, t), append(f.Params, term.Var(fmt.Sprint("any_", i), specSort(t)))
		readsObjects = readsObjects || !isFreezable(t)
	}
	if readsObjects {
		f.Params = append(f.Params, entryWorld)
	}
	l.checking.specs[name.spec] = f
	if !l.defineSpec(name, f) {
		panic(l.refusal("the spec function " + name.spec.Name + ", for which no measure falls or whose domain depends on its own results"))
	}
	f.inner, l.defined = nil, append(l.defined, f.Function)
	return f
}

// onParameters sketches something of a spec function's parameters, apart from any path.
func (l *lowerer) onParameters(name specName, f *specFunction, eval func(args map[string]Value) Value) sketch {
	st, loans, pinned, landmarks := l.st, l.loans, l.pinned, l.landmarks
	defer func() { l.st, l.loans, l.pinned, l.landmarks = st, loans, pinned, landmarks }()
	l.st = entryState(l.newBlock(), true)
	l.loans, l.pinned, l.landmarks = nil, nil, nil
	return l.aside(func() Value {
		args := map[string]Value{}
		for i, param := range name.spec.Def.Params() {
			args[param.Name] = l.fromSpec(f.Params[i], f.types[i])
		}
		return eval(args)
	})
}

// unfoldSpec sketches the body. Its value is a tuple of the one term.
func (l *lowerer) unfoldSpec(name specName, f *specFunction) (s sketch, result *term.Term) {
	box := map[term.Sort]term.Tag{term.IntSort: term.TagInt, term.SeqSort: term.TagTuple}
	s = l.onParameters(name, f, func(args map[string]Value) Value {
		held := l.toSpec(l.run(l.clauseFrame(name.owner, name.spec.Def), args), f.result)
		if f.Sort != term.ValSort {
			held = term.Box(box[f.Sort], held)
		}
		return dynamic(held)
	})
	if f.Sort == term.ValSort {
		return s, s.value.Term
	}
	return s, term.Unbox(box[f.Sort], s.value.Term)
}

func (l *lowerer) defineSpec(name specName, f *specFunction) bool {
	f.inner = func(args []*term.Term) *term.Term { return term.Call(f.Function, args...) }
	plain, _ := l.unfoldSpec(name, f)
	isOwn := func(g *term.Function) bool { return g == f.Function }
	if plain.returns == term.False || plain.returns.Calls(isOwn) || comparesIdentity(name.spec.Def) || !isFreezable(f.result) {
		return false
	}
	candidates := measures(f.Params)
	if clause := name.spec.Decreases; clause != nil {
		s := l.onParameters(name, f, func(args map[string]Value) Value {
			return integer(l.toSpec(l.clause(&activation{Contract: name.owner}, clause, func(name string) Value { return args[name] }), types.IntType))
		})
		candidates = []*term.Term{term.Unbox(term.TagInt, s.value.Term)}
	}
	for _, narrow := range []bool{false, true} { // it may not end where its measure starts below 0
		for _, f.Decreases = range candidates {
			f.domain = term.And(plain.returns, term.Implies(term.Bool(narrow), term.Le(term.Int(0), f.Decreases)))
			if body := l.specBody(name, f); !seemsStuck(f.Function, body) {
				named := *f.Function // the name must tell different definitions apart
				named.Name = "Spec_" + digest(fmt.Sprint(f.types, f.result, f.Decreases, body))
				f.Function = &named
				f.Body = l.specBody(name, f)
				return !f.Body.Calls(func(g *term.Function) bool { return g.Sidecar }) && !slices.ContainsFunc(term.Vars(f.Body, f.domain), func(v *term.Term) bool { return !slices.Contains(f.Params, v) })
			}
		}
	}
	return false
}

func (l *lowerer) specBody(name specName, f *specFunction) *term.Term {
	f.inner = func(args []*term.Term) *term.Term {
		at := term.Bind(f.Params, args)
		falls := term.Falls(at.Apply(f.Decreases), f.Decreases)
		l.when(term.Not(term.And(falls, at.Apply(f.domain))), l.unknown)
		return term.Ite(falls, term.Call(f.Function, args...), term.Zero(f.Sort))
	}
	s, result := l.unfoldSpec(name, f)
	return term.Ite(f.domain, term.Ite(s.returns, result, term.Call(f.Function, f.Params...)), term.Zero(f.Sort))
}

// comparesIdentity reports whether code tests with "is" for anything but None. A definition gets copies of its lists.
func comparesIdentity(def *pyast.Node) bool {
	return def.Any(func(n *pyast.Node) bool {
		for i, op := range n.Ops() {
			if (op == pyast.Is || op == pyast.IsNot) && !n.Comparators()[i].Is(pyast.Constant) {
				return true
			}
		}
		return false
	})
}
