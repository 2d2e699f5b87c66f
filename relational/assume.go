package relational

import (
	"slices"
	"strings"

	"asbefore/encode"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// narrow adds to the options what the user assumes of a goal's parameters and its guesses.
func (p *Prover) narrow(options *encode.Options, g goal) {
	old := g.pair.Old
	if old.Name == project.ModuleCode {
		return
	}
	isParam := func(name string) bool {
		return slices.ContainsFunc(old.Node.Params(), func(param pyast.Param) bool { return param.Name == name })
	}
	options.Types = map[string]project.Type{}
	if g.guesses != nil {
		for _, guess := range *g.guesses {
			options.Types[guess.name] = guess.typ
		}
	}
	for _, assumed := range p.assumptions.Types {
		if isParam(assumed.Param) {
			options.Types[assumed.Param] = old.Module.Annotation(assumed.Annotation)
		}
	}
	for _, condition := range p.assumptions.ConditionsOn(old) {
		source := "lambda " + strings.Join(condition.Params(old), ", ") + ": " + condition.Source()
		if tree, _, err := p.options.Python.Parse([]byte(source)); err == nil {
			lambda := tree.FirstOfBody().Value()
			options.Conditions = append(options.Conditions, encode.Condition{Text: condition.Text, Lambda: lambda})
		}
	}
}
