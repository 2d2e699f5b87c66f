package encode

import (
	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/python/pyval"
)

// computable are the pure operations that spell a number, or that work on such text. Each is quick on any constants.
var computable = []pyop.Op{
	pyop.Function("format"), pyop.Function("bin"), pyop.Function("oct"), pyop.Function("hex"), pyop.Function("int"),
	pyop.Function("repr"), pyop.Binary("%"), pyop.Binary("/"), pyop.Method("bit_count"), pyop.Method("hex"),
	pyop.Method("count"), pyop.Method("upper"), pyop.Method("lower"), pyop.Method("lstrip"), pyop.Method("rstrip"),
	pyop.Method("strip"), pyop.Method("encode"), pyop.Method("decode"), pyop.Method("isdigit"), pyop.Method("isalpha"),
}

// Compute has CPython work out a pure operation on constants, or whether it fails. It is nil unless that returns.
func (e *Encoder) Compute(t *term.Term) *term.Term {
	if t.Operation == nil || !t.Operation.Is(computable...) || t.Op == term.OpPure && t.Sort != term.ValSort {
		return nil
	}
	values := make([]pyval.Value, len(t.Args))
	for i, arg := range t.Args {
		value, ok := arg.Python()
		if !ok {
			return nil
		}
		values[i] = value
	}
	switch result, err := e.python.Eval(t.Name, values...); {
	case err != nil || !result.Immutable():
		return nil
	case t.Op == term.OpFails:
		return term.False
	default:
		return term.FromPython(result)
	}
}
