package effects

import (
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

var (
	decimalModules = []string{"decimal", "_decimal", "_pydecimal"}
	// leavesContext are the names in those modules, beside the rounding modes, that lead to no context.
	leavesContext = pyast.Names(`Decimal DecimalTuple DecimalException InvalidOperation DivisionByZero Overflow
		Underflow Inexact Rounded Subnormal Clamped FloatOperation ConversionSyntax DivisionImpossible
		DivisionUndefined`)
	// contextWords are looked for as text too, since another module may pass the module on under any name.
	contextWords = []string{"getcontext", "setcontext", "localcontext", "DefaultContext"}
)

// MayChangeDecimalContext returns a module that may, or nil if the project uses only harmless parts of decimal.
func MayChangeDecimalContext(p *project.Project) *project.Module {
	type key struct{}
	return project.Memo(p, key{}, func() *project.Module {
		for _, word := range contextWords {
			if found := p.Mentioning(word); len(found) > 0 {
				return found[0]
			}
		}
		for _, word := range decimalModules {
			for _, m := range p.Mentioning(word) {
				if m.Err != nil || !leavesDecimalContext(m) {
					return m
				}
			}
		}
		return nil
	})
}

func leavesDecimalContext(m *project.Module) bool {
	isHarmless := func(name string) bool { return leavesContext[name] || strings.HasPrefix(name, "ROUND_") }
	var imported []string
	for _, alias := range m.Aliases() {
		if slices.Contains(decimalModules, m.Parent(alias).ModuleName()) && !isHarmless(alias.Name()) {
			return false
		}
		if slices.Contains(decimalModules, alias.Name()) {
			imported = append(imported, alias.Binds())
		}
	}
	return !m.Tree.Any(func(n *pyast.Node) bool {
		isGlobal := slices.Contains(decimalModules, n.ID()) && n.In.Owner(n.ID()).Kind == pyast.ModuleScope
		isModule := isGlobal || slices.Contains(imported, n.ID()) || slices.Contains(decimalModules, n.Attr())
		return isModule && !isHarmless(m.Parent(n).Attr())
	})
}
