package encode

import (
	"math"
	"math/big"
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
)

// In the proof of a contract, an operator on one of the project's instances calls its special method, and an assignment
// to a property calls its setter. Where Python might go on to the other operand, the operation stays unknown.

var (
	lengthOf = pyop.Function("len").Of(1)
	truthOf  = pyop.Function("bool").Of(1)

	// statementMethods give back anything, and operatorMethods may give NotImplemented.
	statementMethods = map[pyop.Selector]string{
		pyop.Item.Selector: "__getitem__", pyop.SetItem.Selector: "__setitem__",
		pyop.DeleteItem.Selector: "__delitem__",
	}
	operatorMethods = map[string]string{
		"==": "__eq__", "!=": "__ne__", "<": "__lt__", "<=": "__le__", ">": "__gt__", ">=": "__ge__",
	}
)

// specialMethod returns the method that every instance of a value's class has under a name, or nil.
func (l *lowerer) specialMethod(v Value, name string) *project.Callable {
	t := l.typeOf(v)
	if !t.Is(types.Instance, types.Record) {
		return nil
	}
	found, _ := t.Class.Lookup(name)
	method, _ := found.(*project.Callable)
	if method == nil || method.Binding != project.Method || !classes.Inherits(t.Class, name, method) {
		return nil
	}
	return method
}

// callSpecial calls a special method of the first operand. It returns nil if there is none.
func (l *lowerer) callSpecial(name string, args ...Value) Value {
	method := l.specialMethod(args[0], name)
	if method == nil {
		return nil
	}
	return l.callProject(method, args[0], positional(args[1:]...))
}

// bySpecialMethod lowers an operation as the call that Python makes of it, or returns nil.
func (l *lowerer) bySpecialMethod(op pyop.Op, args []Value) Value {
	switch {
	case len(args) == 0 || !l.checks() || l.typeOf(args[0]).Class == nil:
	case statementMethods[op.Selector] != "" && op.Tail == "":
		return l.callSpecial(statementMethods[op.Selector], args...)
	case op.String() == lengthOf.String():
		return l.checkedLength(l.callSpecial("__len__", args[0]))
	case op.String() == truthOf.String() && l.specialMethod(args[0], "__bool__") != nil:
		return l.ofKind(types.Bool, l.callSpecial("__bool__", args[0]))
	case op.String() == truthOf.String() && classes.IsOrdinary(l.typeOf(args[0]).Class, "__bool__"):
		if size := l.checkedLength(l.callSpecial("__len__", args[0])); size != nil {
			return Bool(l.truth(size))
		}
	case op.Is(pyop.Contains) && op.Tail == "":
		if found := l.callSpecial("__contains__", args...); found != nil {
			return Bool(l.truth(found))
		}
	case op.Kind == pyop.KindBinary && op.Tail == "":
		return l.byOperatorMethod(op.Name, args[0], args[1])
	}
	return nil
}

// ofKind gives up on a result that may not be of some kind. It passes nil on.
func (l *lowerer) ofKind(k types.Kind, v Value) Value {
	if v != nil && l.typeOf(v).Kind != k {
		l.giveUp("a special method may not return " + string(k))
		return Never
	}
	return v
}

// checkedLength is what len makes of the result of __len__. It passes nil on.
func (l *lowerer) checkedLength(v Value) Value {
	if v = l.ofKind(types.Int, v); v == nil || l.st.dead {
		return v
	}
	if n := intOf(l.resolve(v)); !isNearlyLength(n) {
		l.when(term.Lt(n, term.Int(0)), func() { l.raiseBuiltin("ValueError", "a negative length") })
		l.when(term.Lt(term.Int(math.MaxInt64), n), func() { l.raiseBuiltin("OverflowError", "a long length") })
	}
	return v
}

// isNearlyLength reports whether an int is a container's length, give or take a little, and is not negative.
func isNearlyLength(n *term.Term) bool {
	constant, coefs, atoms := n.Linear()
	return len(atoms) == 1 && atoms[0].Op == term.OpLen && coefs[0].Cmp(big.NewInt(1)) == 0 &&
		constant.Sign() >= 0 && constant.BitLen() < 32
}

func (l *lowerer) byOperatorMethod(sign string, a, b Value) Value {
	name := operatorMethods[sign]
	for _, spelt := range operators {
		if spelt[0] == sign {
			name = "__" + spelt[1] + "__"
		}
	}
	left, right := l.typeOf(a), l.typeOf(b)
	mayGoFirst := right.Kind == types.Unknown || // an instance of a subclass is asked before the left operand
		right.Class != nil && classes.Overlap(left.Class, right.Class) && len(left.Class.Subclasses()) > 0
	if name == "" || mayGoFirst {
		return nil
	}
	result := l.callSpecial(name, a, b)
	if result != nil && l.typeOf(result).Kind == types.Unknown {
		l.giveUp(name + " may return NotImplemented")
		return Never
	}
	return result
}

// setterOf returns the method that an assignment to an attribute of a class's instances surely calls, or nil.
func setterOf(class *project.Class, name string) (setter *project.Callable) {
	found, _ := class.Lookup(name)
	getter, _ := found.(*project.Callable)
	if getter == nil || getter.Binding != project.Getter || !classes.Inherits(class, name, getter) ||
		!classes.IsOrdinary(class, "__setattr__") {
		return nil
	}
	body := getter.Class.Node.Body()
	for _, def := range body[slices.Index(body, getter.Node)+1:] {
		if method, _ := getter.Module.Defined(def).(*project.Callable); def.Binds() == name && method != nil &&
			method.Binding == project.Setter {
			setter = method
		}
	}
	if !slices.Contains(body, getter.Node) {
		return nil
	}
	return setter
}
