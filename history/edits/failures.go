package edits

import (
	"slices"
	"strings"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// This file knows which steps of an import cannot raise. Only the import check can tell of the others.

// cannotFail takes a statement that runs nothing, or one name of an import. The signature of a def is checked apart.
func (l *Ledger) cannotFail(m *project.Module, n *pyast.Node) bool {
	switch n.Kind {
	case "alias":
		return l.importCannotFail(m, n)
	case "ImportFrom":
		return l.importCannotFail(m, n.Child("names"))
	case "FunctionDef", "AsyncFunctionDef", "Pass":
		return true
	case "ClassDef":
		return l.classCannotFail(m.Defined(n).(*project.Class))
	case "Assign", "AnnAssign", "Expr":
		targets := slices.Concat(n.List("targets"), n.List("target"))
		return !slices.ContainsFunc(targets, func(target *pyast.Node) bool { return !target.Is("Name") || target.Word("id") == "__slots__" }) &&
			(n.Child("value") == nil || surelyEvaluates(m, n.Child("value")))
	}
	return false
}

// importCannotFail holds for what the standard library has, and for a project module that runs nothing and that does
// not lead back to the importing one.
func (l *Ledger) importCannotFail(m *project.Module, alias *pyast.Node) bool {
	stmt := m.Parent(alias)
	if _, quiet := m.Imported(stmt, alias); !quiet {
		return false
	}
	return !slices.ContainsFunc(m.Loads(stmt, alias), func(loaded project.Value) bool {
		target, ours := loaded.(*project.Module)
		return ours && slices.Contains(l.mayLoad(target), project.Value(m))
	})
}

func isStandard(m *project.Module, alias *pyast.Node) bool {
	loads := m.Loads(m.Parent(alias), alias)
	return len(loads) == 1 && project.ExternalName(loads[0]) != "" && m.Project.Python.IsStdlib(project.ExternalName(loads[0]))
}

func (l *Ledger) classCannotFail(class *project.Class) bool {
	n, m := class.Node, class.Module
	if class.Kind != project.PlainClass || n.Child("decorator_list") != nil || n.Child("keywords") != nil || len(class.Bases) > 1 {
		return false
	}
	for i, base := range class.Bases {
		name := project.ExternalName(base)
		_, ours := base.(*project.Class)
		extensible := name == "builtins.object" || strings.HasPrefix(name, "builtins.") && slices.Contains(m.Project.Python.Classes[lastName(name)], "BaseException")
		if !n.List("bases")[i].Is("Name") || !ours && !extensible {
			return false
		}
	}
	return !slices.ContainsFunc(class.Statements(), func(s project.Statement) bool { return !l.cannotFail(m, s.Node) })
}

// surelyEvaluates reports whether an expression gives a value without raising or running code.
func surelyEvaluates(m *project.Module, n *pyast.Node) bool {
	unsure := func(part *pyast.Node) bool { return part != nil && !surelyEvaluates(m, part) }
	if _, literal := m.Literal(n); literal || certainValue(m, n) != nil || m.IsSureType(n) {
		return true
	}
	switch n.Kind {
	case "Tuple", "List":
		return !slices.ContainsFunc(n.List("elts"), unsure)
	case "Dict":
		return !slices.ContainsFunc(n.List("keys"), func(key *pyast.Node) bool { return !key.Is("Constant") }) && !slices.ContainsFunc(n.List("values"), unsure)
	case "Lambda":
		return !slices.ContainsFunc(n.Params(), func(p pyast.Param) bool { return unsure(p.Default) })
	case "Call":
		return len(n.Fields) == 1 && project.IsExternal(m.Resolve(n.Child("func")), "builtins.object", "builtins.list", "builtins.dict", "builtins.set")
	case "Attribute":
		return m.IsWrapper(n) && project.IsDef(m.Parent(n)) // x.setter
	}
	return false
}
