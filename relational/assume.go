package relational

import (
	"fmt"
	"slices"
	"strings"

	"asbefore/encode"
	"asbefore/internal/analysis/project"
	"asbefore/internal/python"
	"asbefore/internal/python/pyast"
)

// assumption is one --assume: types for parameters, or a condition on them.
type assumption struct {
	text  string
	typed []pyast.Param
	names []string // that the condition reads and does not bind, builtins aside
}

func parseAssumptions(py *python.Interpreter, texts []string) (all []assumption, _ error) {
	for _, text := range texts {
		a := assumption{text: text}
		if tree, _, err := py.Parse([]byte("(" + text + "\n)")); err == nil && len(tree.Body()) == 1 {
			tree.Walk(func(n *pyast.Node) bool {
				if name := n.ID(); name != "" && n.In.Owner(name) == tree.Scope && !slices.Contains(a.names, name) {
					a.names = append(a.names, name)
				}
				return true
			})
		} else if tree, _, err := py.Parse([]byte("def f(" + text + "\n): pass")); err == nil && len(tree.Body()) == 1 {
			a.typed = tree.FirstOfBody().Params()
		} else {
			return nil, fmt.Errorf("--assume %q is neither a Python expression nor a list of types; write it as \"n > 0\" or \"s: str, n: int\"", text)
		}
		all = append(all, a)
	}
	return all, nil
}

// narrow adds to the options what the user assumes of a goal's parameters and, if it is guessing, the guesses.
func (p *Prover) narrow(options *encode.Options, g goal) {
	old := g.pair.Old
	if old.Name == project.ModuleCode {
		return
	}
	isParam := func(name string) bool {
		return slices.ContainsFunc(old.Node.Params(), func(param pyast.Param) bool { return param.Name == name })
	}
	options.Types = map[string]project.Type{}
	if g.guessing {
		for _, guess := range p.guesses(&g.pair) {
			options.Types[guess.name] = guess.typ
		}
	}
	for _, a := range p.assumptions {
		for _, param := range a.typed {
			if isParam(param.Name) {
				options.Types[param.Name] = old.Module.Annotation(param.Annotation)
			}
		}
		params := slices.DeleteFunc(slices.Clone(a.names), func(name string) bool { return !isParam(name) })
		unknown := slices.ContainsFunc(a.names, func(name string) bool {
			return !isParam(name) && !p.options.Python.IsBuiltin(name) && !slices.Contains(old.Module.Names(), name)
		})
		if len(params) == 0 || unknown {
			continue
		}
		if tree, _, err := p.options.Python.Parse([]byte("lambda " + strings.Join(params, ", ") + ": (" + a.text + "\n)")); err == nil {
			options.Conditions = append(options.Conditions, encode.Condition{Text: a.text, Lambda: tree.FirstOfBody().Value()})
		}
	}
}
