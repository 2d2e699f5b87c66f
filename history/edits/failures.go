package edits

import (
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// This file knows which steps of an import cannot raise. Only the import check can tell of the others.

// cannotFail takes a statement that runs nothing, or one name of an import. The signature of a def is checked apart.
func (l *Ledger) cannotFail(m *project.Module, n *pyast.Node) bool {
	switch n.Kind {
	case pyast.Alias:
		return l.importCannotFail(m, n)
	case pyast.ImportFrom:
		return l.importCannotFail(m, n.FirstAlias())
	case pyast.FunctionDef, pyast.AsyncFunctionDef, pyast.Pass:
		return true
	case pyast.ClassDef:
		return l.classCannotFail(m.Defined(n).(*project.Class))
	case pyast.Assign, pyast.AnnAssign, pyast.Expr:
		targets := slices.Concat(n.Targets(), n.List(pyast.FieldTarget))
		return !slices.ContainsFunc(targets, func(target *pyast.Node) bool { return !target.Is(pyast.Name) || target.ID() == "__slots__" }) &&
			(n.Value() == nil || surelyEvaluates(m, n.Value()))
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
	if class.Kind != project.PlainClass || n.FirstDecorator() != nil || n.FirstKeyword() != nil || len(class.Bases) > 1 {
		return false
	}
	for i, base := range class.Bases {
		name := project.ExternalName(base)
		_, ours := base.(*project.Class)
		extensible := name == "builtins.object" || strings.HasPrefix(name, "builtins.") && slices.Contains(m.Project.Python.Classes[lastName(name)], "BaseException")
		if !n.Bases()[i].Is(pyast.Name) || !ours && !extensible {
			return false
		}
	}
	return !slices.ContainsFunc(class.Statements(), func(s project.Statement) bool { return !l.cannotFail(m, s.Node) })
}

// surelyEvaluates reports whether an expression gives a value without raising or running code.
func surelyEvaluates(m *project.Module, n *pyast.Node) bool {
	unsure := func(part *pyast.Node) bool { return part != nil && !surelyEvaluates(m, part) }
	if _, literal := m.Literal(n); literal || certainValue(m, n) != nil || m.IsSafeType(n) {
		return true
	}
	switch n.Kind {
	case pyast.Tuple, pyast.List:
		return !slices.ContainsFunc(n.Elts(), unsure)
	case pyast.Dict:
		return !slices.ContainsFunc(n.Keys(), func(key *pyast.Node) bool { return !key.Is(pyast.Constant) }) && !slices.ContainsFunc(n.Values(), unsure)
	case pyast.Lambda:
		return !slices.ContainsFunc(n.Params(), func(p pyast.Param) bool { return unsure(p.Default) })
	case pyast.Call:
		return len(n.Fields) == 1 && project.IsExternal(m.Resolve(n.Func()), "builtins.object", "builtins.list", "builtins.dict", "builtins.set")
	case pyast.Attribute:
		return m.IsWrapper(n) && project.IsDef(m.Parent(n)) // x.setter
	}
	return false
}
