package relational

import (
	"slices"
	"strings"

	"asbefore/encode"
	"asbefore/history/edits"
	"asbefore/internal/analysis/likely/usage"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// guess is a type that a parameter probably has, and where that idea came from.
type guess struct {
	name   string
	typ    project.Type
	source string
}

// Passed is the one type that the project's tests gave a parameter, as an annotation in builtin types.
type Passed struct{ Param, Type string }

// guesses returns a type for each parameter that has none, and for which there is a hint.
func (p *Prover) guesses(pair *edits.Pair, passed []Passed) (all []guess) {
	if pair.Old.Name == project.ModuleCode {
		return nil
	}
	for i, param := range pair.Old.Node.Params() {
		assumed := p.assumptions.HasType(param.Name)
		if assumed || param.Annotation != nil || param.Kind.Stars() != "" || i == 0 && pair.Old.Class != nil {
			continue
		}
		if at := slices.IndexFunc(passed, func(one Passed) bool { return one.Param == param.Name }); at >= 0 {
			if tree, _, err := p.options.Python.Parse([]byte(passed[at].Type)); err == nil {
				all = append(all, guess{param.Name, pair.Old.Module.Annotation(tree.FirstOfBody().Value()),
					"the tests"})
			}
		} else if annotation, ok := usage.AnnotationOf(pair.Old, i, pair.New); ok {
			all = append(all, guess{param.Name, annotation.Assume(), annotation.Source})
		}
	}
	return all
}

// BrokenBy names a parameter to which the tests pass a type that the attempt's condition leaves out, or returns "".
// Each observed type is an annotation in builtin types, or "" for any other object.
func (a *Attempt) BrokenBy(observed map[string][]string) string {
	for _, guessed := range a.typesTaken() {
		members := []project.Type{guessed.typ}
		if guessed.typ.Kind == project.Union {
			members = guessed.typ.Args
		}
		isLeftOut := func(passed string) bool {
			isDefault := passed == "None" && a.own.goal.pair.Old.Default(guessed.name) != nil
			return !isDefault && !slices.ContainsFunc(members, func(member project.Type) bool {
				return classOf(member.String()) == classOf(passed) || member.Kind == project.Instance && passed == ""
			})
		}
		if slices.ContainsFunc(observed[guessed.name], isLeftOut) {
			return guessed.name
		}
	}
	return ""
}

// typesTaken returns the types that the attempt's condition gives to parameters: on entry, or in the changed lines.
func (a *Attempt) typesTaken() (taken []guess) {
	if a.best == nil {
		return nil
	}
	if a.best.goal.guesses != nil {
		taken = slices.Clone(*a.best.goal.guesses)
	}
	_, conditions := a.premises()
	for n, typ := range a.best.options.Values {
		isOfIt := func(c encode.Concession) bool { return c.OfValue && strings.HasPrefix(c.Text, n.ID()+" is ") }
		// A test of the parameter's class may keep the other types from the changed lines.
		isTested := func(call *pyast.Node) bool {
			return call.Func().ID() == "isinstance" &&
				call.FirstArg().ID() == n.ID()
		}
		if def := a.own.goal.pair.Old.Node; n.Is(pyast.Name) && slices.ContainsFunc(conditions, isOfIt) &&
			!syntax.Assigns(def, n.ID()) && !def.Any(isTested) {
			taken = append(taken, guess{name: n.ID(), typ: typ})
		}
	}
	slices.SortStableFunc(taken, func(x, y guess) int { return strings.Compare(x.name, y.name) })
	return taken
}

// classOf returns an annotation without its parameters.
func classOf(annotation string) string {
	class, _, _ := strings.Cut(annotation, "[")
	return class
}
