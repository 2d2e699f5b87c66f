package encode

import (
	"errors"
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python"
	"asbefore/internal/python/pyast"
	"asbefore/internal/python/pyval"
)

// applyPure does an operation that a def of pure.py describes.
func (l *operations) applyPure(def *pyast.Node, op pyop.Op, bound map[string]Value) Value {
	var args []Value
	for _, param := range def.Params() {
		args = append(args, bound[param.Name])
	}
	op = op.On(make([]pyop.Arg, len(args)))
	t := resultType(def.Returns(), l.typeOf(args[0]))
	switch {
	case def.Name() == "groups":
		if groups := l.eachGroup(args[0]); groups != nil {
			return groups
		}
	case def.Name() == "group" || def.Name() == "group_bound":
		if known := l.knownGroup(args[0], args[1]); known != nil {
			return l.pure(t, op, "", known)
		}
	case t.Kind == types.List:
		items := l.pure(types.Of(types.Tuple, t.Args[0]), op.AsTuple(), raisesOf(def), args)
		return l.sequenceLike(types.List, l.items(items))
	}
	made := l.pure(t, op, raisesOf(def), args)
	if _, isConstant := constantOf(made); l.wantsFacts() && !isConstant && l.models.defs["about_"+def.Name()] != nil {
		l.callModel("about_"+def.Name(), slices.Concat([]Value{made, literal(op.Name)}, args)...)
	}
	return made
}

func raisesOf(def *pyast.Node) string {
	if keyword := def.FirstDecorator().FirstKeyword(); keyword != nil {
		return string(keyword.Value().Literal.Text)
	}
	return ""
}

func resultType(annotation *pyast.Node, first *types.Type) *types.Type {
	switch annotation.Kind {
	case pyast.BinOp:
		return types.Join(resultType(annotation.Left(), first), resultType(annotation.Right(), first))
	case pyast.Constant:
		return types.NoneType
	case pyast.Subscript:
		return types.Of(types.Kind(annotation.Value().ID()), resultType(annotation.Slice(), first))
	case pyast.Tuple:
		return resultType(annotation.FirstElt(), first)
	}
	if annotation.ID() == "Text" {
		return types.Of(first.Kind)
	}
	return types.Of(types.Kind(annotation.ID()))
}

// pure applies a pure operation. It raises the named class only, or anything for "any", or nothing for "".
func (l *operations) pure(t *types.Type, op pyop.Op, raises string, args []Value) Value {
	l.reliesOn(AssumeAnnotations)
	terms := l.boxAll(args...)
	made, fails := term.Pure(op, term.ValSort, terms...), term.Bool(raises != "")
	if raises != "" {
		fails = term.Fails(op, terms...)
	}
	switch folded, err := l.fold(op, terms); {
	case err == nil && t.Kind == types.Tuple:
		return Scalar{t, term.FromPython(folded)}
	case err == nil:
		return l.constant(folded)
	case errors.As(err, new(python.RaisedError)) && raises != "":
		fails = term.True
	}
	if raises == "" && len(args) > 0 && l.typeOf(args[0]).Is(types.Str, types.Bytes) {
		l.assumeOnEmpty(made, op, terms)
	}
	l.relateMatch(made)
	l.when(fails, func() {
		if raises == "any" {
			l.throw(made)
		} else {
			l.raiseBuiltin(raises, op.String(), terms...)
		}
	})
	return l.withType(made, t)
}

// assumeOnEmpty states what CPython makes of the operation on empty text, which code often treats apart.
func (l *operations) assumeOnEmpty(made *term.Term, op pyop.Op, args []*term.Term) {
	empty := term.Box(args[0].Tag, term.Display())
	if result, err := l.fold(op, slices.Concat([]*term.Term{empty}, args[1:])); err == nil && result.Immutable() {
		l.assume(term.Implies(term.Eq(args[0], empty), term.Eq(made, term.FromPython(result))))
	}
}

// fold has CPython compute a pure operation on constants, unless one could make the result huge.
func (l *operations) fold(op pyop.Op, args []*term.Term) (pyval.Value, error) {
	values := make([]pyval.Value, len(args))
	grows := op.Is(pyop.Method("center"), pyop.Method("expandtabs"), pyop.Function("math.factorial"))
	for i, arg := range args {
		v, ok := arg.Python()
		if !ok {
			v, ok = l.constants[arg]
		}
		values[i] = v
		if !ok || grows && v.Int != nil && v.Int.BitLen() > 10 || l.st.dead {
			return pyval.Value{}, python.ErrNoValue
		}
	}
	return l.python.Eval(op.String(), values...)
}
