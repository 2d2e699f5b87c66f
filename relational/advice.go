package relational

import (
	"fmt"
	"slices"

	"asbefore/encode"
	"asbefore/encode/ir"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// advice names the type that a search lacked where the versions part, and what would supply it. It is "" if every
// operand there has one.
func (a *Attempt) advice(p *plan) string {
	if p.failure == nil || p.encoding == nil || p.goal.claim != nil || a.Accepted() {
		return ""
	}
	for side, at := range []ir.Pos{p.failure.Old, p.failure.New} {
		version := []*encode.Side{p.encoding.Old, p.encoding.New}[side]
		for _, operand := range version.Untyped {
			if operand.Pos == at {
				return a.adviceOn(operand, version.Callable)
			}
		}
	}
	return ""
}

func (a *Attempt) adviceOn(operand encode.Untyped, within *project.Callable) string {
	n, lack := operand.Node, fmt.Sprintf("`%s` (line %d) may be any object", operand.Text, operand.Pos.Line)
	params := a.own.goal.pair.Old.Node.Params()
	at := slices.IndexFunc(params, func(p pyast.Param) bool { return p.Name == n.ID() && p.Kind.Stars() == "" })
	switch {
	case at >= 0 && n.In.Owner(n.ID()) == within.Node.Scope && !syntax.Assigns(within.Node, n.ID()):
		likely := "TYPE"
		if found := slices.IndexFunc(a.guesses, func(g guess) bool { return g.name == n.ID() }); found >= 0 {
			likely = a.guesses[found].typ.String()
		}
		how := "an annotation in the old version"
		if params[at].Annotation != nil {
			how = "an annotation of one exact class that the project's calls meet"
		}
		return fmt.Sprintf("%s; %s, or --assume '%s: %s', would give it a type", lack, how, n.ID(), likely)
	case n.Is(pyast.Attribute) && project.IsReceiver(n.Value()):
		return lack + "; it has a type once the class declares one, and all that the project stores in it has one"
	}
	return lack + ", so what is done with it must stay as it is"
}
