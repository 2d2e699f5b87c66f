package relational

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"asbefore/encode"
	"asbefore/internal/python/pyast"
	"asbefore/relational/prover/dafny"
)

// Describe prints what was built for the attempt: the types, each version's IR, and the product if there is one.
func (a *Attempt) Describe() string {
	var out strings.Builder
	p := a.subject()
	if p.encoding == nil {
		return p.why(nil) + "\n"
	}
	out.WriteString("== types ==\n")
	for _, input := range p.encoding.Inputs {
		fmt.Fprintf(&out, "certain  %s: %s\n", input.Name, input.Annotation)
	}
	for _, g := range a.guesses {
		fmt.Fprintf(&out, "guessed  %s: %s, from %s\n", g.name, g.typ, g.source)
	}
	byPlace := func(a, b *pyast.Node) int { return cmp.Or(a.Line-b.Line, a.Col-b.Col) }
	for i, side := range []*encode.Side{p.encoding.Old, p.encoding.New} {
		version := [2]string{"old", "new"}[i]
		for _, target := range slices.SortedFunc(maps.Keys(side.Types), byPlace) {
			typ := side.Types[target]
			fmt.Fprintf(&out, "certain  %s: %s, in %s at line %d\n", target.ID(), typ, version, target.Line)
		}
	}
	if condition := a.condition(); condition != "" {
		fmt.Fprintf(&out, "\n== condition ==\n%s\n", condition)
	}
	fmt.Fprintf(&out, "\n== old ==\n%s\n== new ==\n%s\n== product ==\n", p.encoding.Old.Func, p.encoding.New.Func)
	if p.product == nil {
		fmt.Fprintf(&out, "none: %s\n", p.why(nil))
		if p.failure != nil {
			out.WriteString(strings.Join(append(p.failure.Loops, ""), "\n"))
		}
		return out.String()
	}
	program := dafny.NewProgram()
	lemma := program.Add("1", p.goal.pair.New.String(), p.product)
	return out.String() + dafny.Render(program.Decls, lemma)
}
