package edits

import (
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// Binds returns "" if every call that binds to the old signature binds to the new one, to the same parameters.
// Otherwise it says which calls do not.
func Binds(p *Pair) (problem string) {
	switch {
	case p.New == nil:
		return "it is gone"
	case p.Old == nil || p.Old.Name == project.ModuleCode:
		return ""
	case p.Old.Binding != p.New.Binding:
		return "it is bound to its class in another way"
	}
	old, new := p.Old.Node.Params(), p.New.Node.Params()
	matched := make([]bool, len(new))
	for i, param := range old {
		at, problem := counterpartOf(param, i, new, isReceiver(p.Old, i))
		switch {
		case problem != "":
			return problem
		case param.Default != nil && new[at].Default == nil:
			return "parameter " + param.Name + " is now required"
		case param.Kind == pyast.PositionalOnly && new[at].Kind != param.Kind && hasKind(old, pyast.VarKeyword):
			return "keyword " + new[at].Name + " now names a parameter"
		}
		matched[at] = true
	}
	for i, param := range new {
		switch {
		case matched[i] || param.Kind == pyast.VarPositional || param.Kind == pyast.VarKeyword:
		case param.Default == nil:
			return "the new parameter " + param.Name + " is required"
		case param.Kind <= pyast.Positional && hasKind(old, pyast.VarPositional):
			return "the new parameter " + param.Name + " takes one of the extra positional arguments"
		case param.Kind != pyast.PositionalOnly && hasKind(old, pyast.VarKeyword):
			return "the new parameter " + param.Name + " takes one of the extra keyword arguments"
		}
	}
	return ""
}

// counterpartOf returns the index of the new parameter that takes the argument of the old one at a position.
func counterpartOf(old pyast.Param, position int, new []pyast.Param, receiver bool) (at int, problem string) {
	switch old.Kind {
	case pyast.VarPositional, pyast.VarKeyword:
		if at = slices.IndexFunc(new, func(p pyast.Param) bool { return p.Kind == old.Kind }); at < 0 {
			return 0, "the extra arguments in " + old.Name + " are no longer accepted"
		}
		return at, ""
	case pyast.Positional, pyast.KeywordOnly:
		at = slices.IndexFunc(new, func(p pyast.Param) bool {
			return p.Name == old.Name && (p.Kind == pyast.Positional || p.Kind == pyast.KeywordOnly)
		})
		if receiver && (at >= 0 || !hasKind(new, pyast.VarKeyword)) {
			break // nobody passes self by keyword, so it may have another name
		}
		switch {
		case at < 0:
			return 0, "keyword " + old.Name + " is no longer accepted"
		case old.Kind == pyast.KeywordOnly:
			return at, ""
		case at != position:
			return 0, "parameter " + old.Name + " has moved"
		}
	}
	if position >= len(new) || new[position].Kind > pyast.Positional {
		return 0, "parameter " + old.Name + " can no longer be passed by position"
	}
	return position, ""
}

func hasKind(params []pyast.Param, kind pyast.ParamKind) bool {
	return slices.ContainsFunc(params, func(p pyast.Param) bool { return p.Kind == kind })
}

// isReceiver reports whether a parameter is self or cls.
func isReceiver(c *project.Callable, position int) bool {
	isBound := c.Binding != project.Plain && c.Binding != project.StaticMethod
	return position == 0 && isBound && c.Node.Params()[0].Kind <= pyast.Positional
}
