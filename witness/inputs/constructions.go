package inputs

import (
	"maps"
	"slices"

	"asbefore/witness/snippet"
)

// mostBuilt is how many constructions of one class are kept.
const mostBuilt = 8

// Constructions returns cases that only build an object: of a class that the target takes or, if all, of any class.
func (g *Generator) Constructions(tries int, all bool) (cases []snippet.Case) {
	names := slices.Sorted(maps.Keys(g.Classes))
	if !all {
		names = slices.DeleteFunc(names, func(class string) bool {
			needs := func(p snippet.Param) bool { return !p.Optional && takes(p.Type, class) }
			return g.Target == nil || !takes(g.Target.Receiver, class) && !slices.ContainsFunc(g.Target.Params, needs)
		})
		names = names[:min(len(names), 4)]
	}
	for _, class := range names {
		for try := 0; try < tries && len(g.built[class]) < mostBuilt; try++ {
			g.begin(true)
			if made := g.instance(instance(class), 2*(try%2)); made.Is(snippet.Object) {
				cases = append(cases, snippet.NewCase(nil, made.WithKids(made.Kids[0]), false))
			}
		}
	}
	return cases
}

func takes(t *typ, class string) bool { return t != nil && suggests(t, class) }

// AddConstruction remembers one of the Constructions as sound, and reports whether it is the first of its class.
func (g *Generator) AddConstruction(c snippet.Case) (first bool) {
	made := c.Kids[snippet.CallAt]
	class := made.Sig.Receiver.Name
	if len(g.built[class]) < mostBuilt {
		g.built[class] = append(g.built[class], made.Kids[0])
	}
	return len(g.built[class]) == 1
}
