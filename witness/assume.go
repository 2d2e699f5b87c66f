package witness

import (
	"fmt"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python"
	"asbefore/internal/python/pyast"
	"asbefore/witness/worker"
)

// assumption is types for some parameters, or a condition with the names that it reads.
type assumption struct {
	types     map[string]string
	condition string
	reads     []string
}

func parseAssumptions(py *python.Interpreter, texts []string) ([]assumption, error) {
	var all []assumption
	for _, text := range texts {
		text = strings.TrimSpace(strings.ReplaceAll(text, "\n", " "))
		if types := parseTypes(py, text); types != nil {
			all = append(all, assumption{types: types})
			continue
		}
		tree, _, err := py.Parse([]byte("(" + text + ")"))
		if err != nil || text == "" {
			return nil, fmt.Errorf("--assume %q is neither a condition, such as \"n > 0\", nor types, such as \"s: str, n: int\"", text)
		}
		all = append(all, assumption{condition: text, reads: freeNames(tree)})
	}
	return all, nil
}

func parseTypes(py *python.Interpreter, text string) map[string]string {
	source := "def f(" + text + "): pass"
	tree, _, err := py.Parse([]byte(source))
	if err != nil {
		return nil
	}
	var types map[string]string
	tree.Walk(func(n *pyast.Node) bool {
		if annotation := n.Annotation(); n.Is(pyast.Arg) && annotation != nil {
			if types == nil {
				types = map[string]string{}
			}
			types[n.ArgName()] = source[annotation.Col:annotation.EndCol]
		}
		return true
	})
	return types
}

func freeNames(tree *pyast.Node) []string {
	var read, bound []string
	tree.Walk(func(n *pyast.Node) bool {
		switch {
		case n.Is(pyast.Name) && n.Ctx() == pyast.Load:
			read = append(read, n.ID())
		case n.Is(pyast.Name, pyast.Arg):
			bound = append(bound, n.ID()+n.ArgName())
		}
		return true
	})
	return slices.DeleteFunc(read, func(name string) bool { return slices.Contains(bound, name) })
}

// narrow adds the assumptions that speak of a callable: those whose names are all its parameters, globals or builtins.
func (s *Searcher) narrow(aim *worker.Aim, c *project.Callable) {
	params := parameters(c)
	aim.Types = map[string]string{}
	for _, a := range s.assumptions {
		for name, annotation := range a.types {
			aim.Types[name] = annotation
		}
		foreign := slices.ContainsFunc(a.reads, func(name string) bool {
			return !slices.Contains(params, name) && !c.Module.Tree.Scope.Has(name) && !s.options.Python.IsBuiltin(name)
		})
		if !foreign && slices.ContainsFunc(a.reads, func(name string) bool { return slices.Contains(params, name) }) {
			aim.Conditions = append(aim.Conditions, a.condition)
		}
	}
}

func parameters(c *project.Callable) (names []string) {
	if c != nil {
		for _, p := range c.Node.Params() {
			names = append(names, p.Name)
		}
	}
	return names
}
