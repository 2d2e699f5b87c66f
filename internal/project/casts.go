package project

import (
	"slices"
	"strings"

	"asbefore/internal/pyast"
)

var (
	genericBuiltins = pyast.Names("builtins.list builtins.dict builtins.set builtins.frozenset builtins.tuple builtins.type re.Pattern re.Match os.PathLike")
	genericModules  = pyast.Names("typing collections collections.abc")
)

// IsSureType reports whether evaluating a type, as the first argument of typing.cast is, neither raises nor runs the project's code.
func (m *Module) IsSureType(n *pyast.Node) bool {
	switch n.Kind {
	case "Constant":
		return true
	case "Name", "Attribute":
		v := m.Resolve(n)
		variable, isVariable := v.(Variable)
		return v != nil && (!isVariable || variable.Stable)
	case "Tuple", "List":
		return !slices.ContainsFunc(n.List("elts"), func(item *pyast.Node) bool { return !m.IsSureType(item) })
	case "Subscript":
		return isGeneric(m.Resolve(n.Child("value"))) && m.IsSureType(n.Child("slice"))
	case "BinOp":
		left, right := n.Child("left"), n.Child("right")
		_, quoted := StringLiteral(right)
		return n.Word("op") == "BitOr" && !left.Is("Constant") && !quoted && m.IsSureType(left) && m.IsSureType(right)
	}
	return false
}

func isGeneric(v Value) bool {
	if class, ok := v.(*Class); ok {
		own, certain := class.Lookup("__class_getitem__")
		return certain && own == nil && slices.ContainsFunc(class.Node.List("bases"), func(base *pyast.Node) bool {
			return base.Is("Subscript") && IsExternal(class.Module.Resolve(base.Child("value")), "typing.Generic")
		})
	}
	name := ExternalName(v)
	return genericBuiltins[name] || genericModules[name[:max(strings.LastIndexByte(name, '.'), 0)]]
}
