package encode

import (
	"fmt"
	"slices"

	"asbefore/encode/ir"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/types"
)

// A recursive function of ints, bools and text that has no effect and no loop is a mathematical definition.
//
// The definition stands for the function only if each inner call ends, and without raising. So wherever an inner call
// would raise, or fail to lower a measure, the definition calls itself on its own arguments. A prover that accepts
// its termination has thereby shown that those places are out of reach, even for a call whose result is dropped.

// definable gives the types that a definition's parameters and result can have.
var definable = []*types.Type{types.IntType, types.BoolType, types.StrType, types.BytesType}

func definableType(t *types.Type) *types.Type {
	if at := slices.IndexFunc(definable, func(d *types.Type) bool { return d.Kind == t.Kind }); at >= 0 {
		return definable[at]
	}
	return nil
}

// definition is the function that the current frame runs, as a term.
type definition struct {
	names  []string
	types  []*types.Type
	result *types.Type
	*term.Function
	// raises holds of the parameters where the function's own statements raise.
	raises *term.Term
}

// payloads returns the arguments in order, or nil if one has another type than the definition takes.
func (d *definition) payloads(l *heap, args map[string]Value) (terms []*term.Term) {
	for i, name := range d.names {
		s, ok := l.resolve(args[name]).(Scalar)
		if !ok || s.Type.Kind != d.types[i].Kind {
			return nil
		}
		terms = append(terms, payload(s))
	}
	return terms
}

func (d *definition) call(args []*term.Term) Value {
	return Scalar{d.result, term.Box(tags[d.result.Kind], term.Call(d.Function, args...))}
}

// byDefinition lowers a recursive function as a call of its definition or, if it has none, as its statements.
func (l unwinder) byDefinition(stmts func()) {
	f, args := l.frame, map[string]Value{}
	d := &definition{Function: &term.Function{Name: "Recursive", Generated: true}}
	for i, param := range f.scope.Node.Params() {
		args[param.Name] = l.st.vars[slot{f, param.Name}]
		s, ok := l.resolve(args[param.Name]).(Scalar)
		if !ok || definableType(s.Type) == nil {
			stmts()
			return
		}
		d.names, d.types = append(d.names, param.Name), append(d.types, definableType(s.Type))
		d.Params = append(d.Params, term.Var(fmt.Sprint("any_", i), payload(s).Sort))
	}
	if !l.define(d, stmts) {
		stmts()
		return
	}
	l.defined = append(l.defined, d.Function)
	given := d.payloads(l.heap, args)
	l.when(term.Not(term.Bind(d.Params, given).Apply(d.raises)), func() { l.jump(l.ret, d.call(given)) })
	f.recur = func(args map[string]Value) Value {
		if inner := d.payloads(l.heap, args); inner != nil {
			return d.call(inner)
		}
		return nil
	}
	stmts()
}

// define looks for a definition's result type, measure and body.
func (l unwinder) define(d *definition, stmts func()) bool {
	for _, d.result = range definable {
		sort := tags[d.result.Kind].Payload()
		d.Function = &term.Function{Name: d.Name, Params: d.Params, Sort: sort, Generated: true}
		var body *term.Term
		body, d.raises = l.unfold(d, stmts)
		if body != nil {
			break
		}
	}
	if d.raises == nil || d.raises.Calls(func(f *term.Function) bool { return f == d.Function }) {
		return false
	}
	for _, d.Decreases = range ir.Measures(d.Params) {
		if body, _ := l.unfold(d, stmts); body != nil && !ir.SeemsStuck(d.Function, body) {
			named := *d.Function // the name must tell different definitions apart
			named.Name = "Recursive_" + digest(fmt.Sprint(d.types, d.result, d.Decreases, body))
			d.Function = &named
			d.Body, _ = l.unfold(d, stmts)
			return d.Body != nil
		}
	}
	return false
}

// unfold lowers the statements once, apart from the path at hand. It returns what they give and when they raise,
// or nil if that is not a matter of the parameters alone. Inner calls are checked if the definition has a measure.
func (l unwinder) unfold(d *definition, stmts func()) (body, raises *term.Term) {
	f, st, outer, copies, pinned := l.frame, l.st, l.context, l.copies, l.pinned
	defer func() { l.st, l.context, l.copies, l.pinned, f.recur = st, outer, copies, pinned, nil }()
	entry, fits := l.newBlock(), true
	l.st, l.copies, l.pinned = entryState(entry, false), nil, nil
	l.raise = &label{direct: func(Value) { l.end(ir.Finish{Raises: true, World: l.st.world, Value: term.None}) }}
	l.ret = &label{direct: func(v Value) {
		s, ok := l.resolve(v).(Scalar)
		if !ok || s.Type.Kind != d.result.Kind {
			s, fits = None, false
		}
		l.end(ir.Finish{World: l.st.world, Value: s.Term})
	}}
	done := l.ret // not the label of the moment, which may have a finally clause to run
	f.recur = func(args map[string]Value) Value {
		inner := d.payloads(l.heap, args)
		if inner == nil {
			return nil
		}
		if at := term.Bind(d.Params, inner); d.Decreases != nil {
			falls := term.Falls(at.Apply(d.Decreases), d.Decreases)
			l.when(term.Or(term.Not(falls), at.Apply(d.raises)), func() { l.jump(done, d.call(d.Params)) })
		}
		return d.call(inner)
	}
	args := map[string]Value{}
	for i, name := range d.names {
		args[name] = Scalar{d.types[i], term.Box(tags[d.types[i].Kind], d.Params[i])}
	}
	l.enter(args)
	stmts()
	l.jump(done, None)
	if !fits || l.retry {
		return nil, nil
	}
	return outcomeOf(ir.NewFunc(d.Name, append([]*term.Term{EntryWorld}, d.Params...), entry, nil), d.result)
}

// outcomeOf returns what a function gives and when it raises, if it has no loop and does not touch the world.
func outcomeOf(f *ir.Func, result *types.Type) (body, raises *term.Term) {
	if slices.ContainsFunc(f.Blocks, func(b *ir.Block) bool { return b.Performs() || b.Loop }) {
		return nil, nil
	}
	m, tag := f.Cut("r"), tags[result.Kind]
	raises = term.Eq(m.Entry().Next, m.Raise().Number())
	for _, edge := range m.Entry().Edges {
		if edge.To != m.Raise() {
			body = term.Ite(raises, term.Zero(tag.Payload()), term.Unbox(tag, edge.Args[1]))
		}
	}
	if body == nil || slices.Contains(term.Vars(body, raises), EntryWorld) {
		return nil, nil
	}
	return body, raises
}
