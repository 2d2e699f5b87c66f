package calls

import (
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// The project calls a special method without naming it, on arguments that nothing holds to its annotations:
//
//	def __eq__(self, other: "Point"): return self.x == other.x
//	def is_unset(point): return point == None

// arithmetic gives the syntax's name for each operator that has a special method of its own.
var arithmetic = map[string]pyast.Operator{
	"add": pyast.Add, "sub": pyast.Sub, "mul": pyast.Mult, "truediv": pyast.Div,
	"floordiv": pyast.FloorDiv, "mod": pyast.Mod, "pow": pyast.Pow,
	"matmul": pyast.MatMult, "and": pyast.BitAnd, "or": pyast.BitOr, "xor": pyast.BitXor,
	"lshift": pyast.LShift, "rshift": pyast.RShift,
}

// mayRunImplicitly reports whether the project's own code may run a special method by way of an operator or a builtin.
// Within the method's class, only an operand that is a plain variable counts as one that may be an instance.
func mayRunImplicitly(c *project.Callable) bool {
	p := c.Module.Project
	files := slices.DeleteFunc(slices.Clone(p.Paths()), p.IsTest)
	if isDescriptorMethod[c.Node.Binds()] {
		return len(c.Class.Usage().Sites) > 0 || len(c.Class.Subclasses()) > 0
	}
	if len(files) > mostFiles {
		return true
	}
	return slices.ContainsFunc(p.Modules(files), func(m *project.Module) bool {
		return m.Err != nil || m.Tree.Any(func(n *pyast.Node) bool {
			own := m == c.Module && syntax.IsInside(n.In, c.Class.Node.Scope)
			method := strings.Trim(c.Node.Binds(), "_")
			return slices.ContainsFunc(receiversIn(n, method), func(operand *pyast.Node) bool {
				return operand.Is(pyast.Name) || !own && !operand.Is(pyast.Constant, pyast.JoinedStr)
			})
		})
	})
}

// receiversIn returns the parts of a node on which it may call a special method, given without its underscores.
// A builtin or a library may call any on its arguments.
func receiversIn(n *pyast.Node, method string) []*pyast.Node {
	operator := arithmetic[method]
	if operator == pyast.NoOperator && len(method) > 1 && strings.ContainsAny(method[:1], "ri") {
		operator = arithmetic[method[1:]]
	}
	mayCall := func(op pyast.Operator) bool { return methodsOfComparison[op][method] }
	switch {
	case n.Is(pyast.Call) && method == "call":
		return append(slices.Clone(n.Args()), n.Func())
	case n.Is(pyast.Call) && n.Func().Is(pyast.Attribute) && operator == pyast.NoOperator: // as xs.count(None) compares
		return append(slices.Clone(n.Args()), n.Func().Value())
	case n.Is(pyast.Call) && !passesNothingOn[n.Func().LastName()]:
		return n.Args()
	case n.Is(pyast.BinOp, pyast.AugAssign) && n.Op() == operator:
		return slices.Concat(n.List(pyast.FieldLeft), n.List(pyast.FieldRight),
			n.List(pyast.FieldTarget), n.List(pyast.FieldValue))
	case n.Is(pyast.Subscript) && (strings.HasSuffix(method, "item") || method == "missing"):
		return n.List(pyast.FieldValue)
	case n.Is(pyast.Compare) && slices.ContainsFunc(n.Ops(), mayCall):
		return slices.Concat(n.List(pyast.FieldLeft), n.Comparators())
	case n.Is(pyast.Attribute) && strings.Contains(method, "attr"):
		return n.List(pyast.FieldValue)
	}
	return nil
}

var (
	isDescriptorMethod = pyast.Names("__get__ __set__ __delete__ __set_name__")
	equality, ordering = pyast.Names("eq ne"), pyast.Names("lt le gt ge")
	membership         = pyast.Names("eq contains getitem")
	// methodsOfComparison gives the methods that each comparison may call.
	methodsOfComparison = map[pyast.Operator]map[string]bool{
		pyast.Eq: equality, pyast.NotEq: equality, pyast.In: membership, pyast.NotIn: membership,
		pyast.Lt: ordering, pyast.LtE: ordering, pyast.Gt: ordering, pyast.GtE: ordering,
	}
	// passesNothingOn lists the builtins that pass no argument to a special method.
	passesNothingOn = pyast.Names("isinstance len str repr hash id bool int float abs type print super")
)
