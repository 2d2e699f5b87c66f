package imports

import (
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/reflection"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// This file says what one statement or expression may do when it runs on import.

// OnlyDefines reports whether a statement has no effect but to bind its names.
func OnlyDefines(m *project.Module, stmt *pyast.Node) bool {
	if !m.OnlyDefines(stmt) {
		return false
	}
	if stmt.FirstBase() != nil && reflection.Has(m.Project, reflection.ListsSubclasses) {
		return false
	}
	// Python calls __set_name__ on each object in a class body.
	holdsObject := func(member *pyast.Node) bool { return ReadsState(m, member.Value()) }
	return !stmt.Is(pyast.ClassDef) || !slices.ContainsFunc(stmt.Body(), holdsObject)
}

// CertainValue returns the constant, function, class or module that an expression surely gives, or nil.
func CertainValue(m *project.Module, n *pyast.Node) project.Value {
	if n == nil {
		return nil
	}
	if constant, ok := m.Constant(n); ok {
		return constant
	}
	switch v := m.Resolve(n).(type) {
	case project.Variable, project.Table:
		return nil
	default:
		return v
	}
}

// ReadsState reports whether an expression reads something whose value may depend on what has run so far.
func ReadsState(m *project.Module, n *pyast.Node) bool {
	return n.Any(func(part *pyast.Node) bool {
		if !part.Is(pyast.Name) || part.Ctx() != pyast.Load || project.Deferred(part.In) {
			return false
		}
		switch v := m.Resolve(part).(type) {
		case project.Variable:
			return !v.Sentinel
		case project.Table:
			return true
		}
		return false
	})
}

// CannotFail reports whether a statement that only defines things, or one name of an import, surely does not raise.
// It does not look at the signature of a def; EachInSignatures visits that.
func CannotFail(m *project.Module, n *pyast.Node) bool {
	switch n.Kind {
	case pyast.Alias:
		return importCannotFail(m, n)
	case pyast.ImportFrom:
		return importCannotFail(m, n.FirstAlias())
	case pyast.FunctionDef, pyast.AsyncFunctionDef, pyast.Pass:
		return true
	case pyast.ClassDef:
		return classCannotFail(m.Defined(n).(*project.Class))
	case pyast.Assign, pyast.AnnAssign, pyast.Expr:
		mayRefuse := func(target *pyast.Node) bool { return !target.Is(pyast.Name) || target.ID() == "__slots__" }
		if slices.ContainsFunc(project.Targets(n), mayRefuse) {
			return false
		}
		return n.Value() == nil || SurelyEvaluates(m, n.Value())
	}
	return false
}

// importCannotFail holds for what the standard library has, and for a project module that runs nothing and that does
// not lead back to the importing one.
func importCannotFail(m *project.Module, alias *pyast.Node) bool {
	stmt := m.Parent(alias)
	if _, isHarmless := m.Imported(stmt, alias); !isHarmless {
		return false
	}
	return !slices.ContainsFunc(m.Loads(stmt, alias), func(loaded project.Value) bool {
		target, isOurs := loaded.(*project.Module)
		return isOurs && slices.Contains(mayLoad(target), project.Value(m))
	})
}

func classCannotFail(class *project.Class) bool {
	n, m := class.Node, class.Module
	hasPlainHeader := n.FirstDecorator() == nil && n.FirstKeyword() == nil && len(class.Bases) <= 1
	if class.Kind != project.PlainClass || !hasPlainHeader {
		return false
	}
	for i, base := range class.Bases {
		_, isOurs := base.(*project.Class)
		builtin := project.BuiltinName(base)
		isExtensible := builtin == "object" || slices.Contains(m.Project.Python.Classes[builtin], "BaseException")
		if !n.Bases()[i].Is(pyast.Name) || !isOurs && !isExtensible {
			return false
		}
	}
	return !slices.ContainsFunc(class.Statements(), func(s project.Statement) bool { return !CannotFail(m, s.Node) })
}

// SurelyEvaluates reports whether an expression gives a value without raising or running code.
func SurelyEvaluates(m *project.Module, n *pyast.Node) bool {
	if _, isLiteral := m.Literal(n); isLiteral || CertainValue(m, n) != nil || m.IsSafeType(n) {
		return true
	}
	mayFail := func(part *pyast.Node) bool { return part != nil && !SurelyEvaluates(m, part) }
	switch n.Kind {
	case pyast.Tuple, pyast.List:
		return !slices.ContainsFunc(n.Elts(), mayFail)
	case pyast.Dict:
		mayNotHash := func(key *pyast.Node) bool { return !key.Is(pyast.Constant) }
		return !slices.ContainsFunc(n.Keys(), mayNotHash) && !slices.ContainsFunc(n.Values(), mayFail)
	case pyast.Lambda:
		return !slices.ContainsFunc(n.Params(), func(p pyast.Param) bool { return mayFail(p.Default) })
	case pyast.Call:
		hasNoArguments := len(n.Fields) == 1
		return hasNoArguments &&
			project.IsExternal(m.Resolve(n.Func()), "builtins.object", "builtins.list", "builtins.dict", "builtins.set")
	case pyast.Attribute: // @x.setter
		return m.IsWrapper(n) && project.IsDef(m.Parent(n))
	}
	return false
}

// EachInSignatures visits the annotations, defaults and decorators in the code that runs on import.
func EachInSignatures(m *project.Module, visit func(n *pyast.Node, isAnnotation bool)) {
	visitAll := func(nodes []*pyast.Node, areAnnotations bool) {
		for _, n := range nodes {
			if n != nil {
				visit(n, areAnnotations)
			}
		}
	}
	var statements []project.Statement
	for _, class := range m.Classes() {
		statements = append(statements, class.Statements()...)
	}
	for _, stmt := range append(statements, m.Statements()...) {
		stmt.Node.Walk(func(n *pyast.Node) bool {
			if project.IsDef(n) {
				visitAll(slices.Concat(n.Decorators(), n.Signature().Defaults(), n.Signature().KwDefaults()), false)
				visitAll(syntax.Annotations(n), true)
			} else {
				visitAll(n.List(pyast.FieldAnnotation), true)
			}
			return n.Scope == nil && !stmt.Script
		})
	}
}
