package pipeline

import (
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
	"asbefore/internal/result"
)

// functionLines says where the functions lie in two versions of a module. If a version does not parse, its
// functions have no edits of their own, so it lists none and the module's diff is shown whole.
func functionLines(old, new *project.Module) (inOld, inNew []result.FunctionLines) {
	if old != nil && old.Err != nil || new != nil && new.Err != nil {
		return nil, nil
	}
	return outerFunctions(old), outerFunctions(new)
}

func outerFunctions(m *project.Module) (all []result.FunctionLines) {
	if m == nil {
		return nil
	}
	m.Tree.Walk(func(n *pyast.Node) bool {
		if !n.Is(pyast.FunctionDef, pyast.AsyncFunctionDef) {
			return true
		}
		headerEnd := n.Line // the body may start on the same line: def f() -> int: return 1
		if returns := n.Returns(); returns != nil {
			headerEnd = returns.EndLine
		}
		body := max(syntax.FirstLine(n.FirstOfBody()), headerEnd+1)
		all = append(all, result.FunctionLines{Line: syntax.FirstLine(n), Body: body, End: n.EndLine})
		return false
	})
	return all
}
