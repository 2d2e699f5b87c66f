package encode

import (
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// The project calls a special method without naming it, on arguments that nothing holds to its annotations:
//
//	def __eq__(self, other: "Point"): return self.x == other.x
//	def is_unset(point): return point == None

// arithmetic gives the syntax's name for each operator that has a special method of its own.
var arithmetic = map[string]string{
	"add": "Add", "sub": "Sub", "mul": "Mult", "truediv": "Div", "floordiv": "FloorDiv", "mod": "Mod", "pow": "Pow",
	"matmul": "MatMult", "and": "BitAnd", "or": "BitOr", "xor": "BitXor", "lshift": "LShift", "rshift": "RShift",
}

// mayBeApplied reports whether the project's own code may run a special method by way of an operator or a builtin.
// Within the method's class, only an operand that is a plain variable counts as one that may be an instance.
func mayBeApplied(c *project.Callable) bool {
	p := c.Module.Project
	files := slices.DeleteFunc(slices.Clone(p.Paths()), p.IsTest)
	if isDescriptorMethod[c.Node.Binds()] {
		return len(c.Class.Usage().Sites) > 0 || len(c.Class.Subclasses()) > 0
	}
	if len(files) > mostSpread {
		return true
	}
	return slices.ContainsFunc(p.Modules(files), func(m *project.Module) bool {
		return m.Err != nil || m.Tree.Any(func(n *pyast.Node) bool {
			own := m == c.Module && isInside(n.In, c.Class.Node.Scope)
			return slices.ContainsFunc(receiversIn(n, strings.Trim(c.Node.Binds(), "_")), func(operand *pyast.Node) bool {
				return operand.Is("Name") || !own && !operand.Is("Constant", "JoinedStr")
			})
		})
	})
}

// receiversIn returns the parts of a node on which it may call a special method, given without its underscores.
// A builtin or a library may call any on its arguments.
func receiversIn(n *pyast.Node, method string) []*pyast.Node {
	operator := arithmetic[method]
	if operator == "" && len(method) > 1 && strings.ContainsAny(method[:1], "ri") {
		operator = arithmetic[method[1:]]
	}
	switch {
	case n.Is("Call") && method == "call":
		return append(slices.Clone(n.List("args")), n.Child("func"))
	case n.Is("Call") && n.Child("func").Is("Attribute") && operator == "": // as xs.count(None) compares
		return append(slices.Clone(n.List("args")), n.Child("func").Child("value"))
	case n.Is("Call") && !passesNothingOn[n.Child("func").LastName()]:
		return n.List("args")
	case n.Is("BinOp", "AugAssign") && n.Word("op") == operator:
		return slices.Concat(n.List("left"), n.List("right"), n.List("target"), n.List("value"))
	case n.Is("Subscript") && (strings.HasSuffix(method, "item") || method == "missing"):
		return n.List("value")
	case n.Is("Compare") && slices.ContainsFunc(n.Words("ops"), func(op string) bool { return methodsOfComparison[op][method] }):
		return slices.Concat(n.List("left"), n.List("comparators"))
	case n.Is("Attribute") && strings.Contains(method, "attr"):
		return n.List("value")
	}
	return nil
}

var (
	isDescriptorMethod = pyast.Names("__get__ __set__ __delete__ __set_name__")
	equality, ordering = pyast.Names("eq ne"), pyast.Names("lt le gt ge")
	membership         = pyast.Names("eq contains getitem")
	// methodsOfComparison gives the methods that each comparison may call.
	methodsOfComparison = map[string]map[string]bool{
		"Eq": equality, "NotEq": equality, "In": membership, "NotIn": membership,
		"Lt": ordering, "LtE": ordering, "Gt": ordering, "GtE": ordering,
	}
	// passesNothingOn lists the builtins that pass no argument to a special method.
	passesNothingOn = pyast.Names("isinstance len str repr hash id bool int float abs type print super")
)
