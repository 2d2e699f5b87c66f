package relational

import (
	"asbefore/history/edits"
	"asbefore/internal/analysis/likely/usage"
	"asbefore/internal/analysis/project"
)

// guess is a type that a parameter probably has, and where that idea came from.
type guess struct {
	name   string
	typ    project.Type
	source string
}

// guesses returns a type for each parameter that has none, and for which there is a hint.
func (p *Prover) guesses(pair *edits.Pair) (all []guess) {
	for i, param := range pair.Old.Node.Params() {
		assumed := p.assumptions.HasType(param.Name)
		if assumed || param.Annotation != nil || param.Kind.Stars() != "" || i == 0 && pair.Old.Class != nil {
			continue
		}
		if annotation, ok := usage.AnnotationOf(pair.Old, i, pair.New); ok {
			all = append(all, guess{param.Name, annotation.Assume(), annotation.Source})
		}
	}
	return all
}
