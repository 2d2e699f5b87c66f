package encode

import (
	"slices"

	"asbefore/internal/analysis/flow"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// With Options.Forks, the paths of a changed if statement stay apart to the end of the function.

// mostForks bounds the if statements of one version after which the paths stay apart.
const mostForks = 2

// findForks returns the first if statements of each version's body that the other lacks, where a loop follows.
// Without a loop, a prover tells the paths apart by itself.
func (j *job) findForks() map[*pyast.Node]bool {
	forks := map[*pyast.Node]bool{}
	if !j.options.Forks {
		return forks
	}
	sides := versions(j.pair)
	name := func(side int, n *pyast.Node) string {
		printed, _ := j.fingerprint(sides[side].Module, []*pyast.Node{n})
		return printed
	}
	for side, callable := range sides {
		body, left := callable.Node.Body(), mostForks
		for i, n := range body {
			isPlainIf := n.Is(pyast.If) && !syntax.HasLoop(n) && !flow.Leaves(n, pyast.Return)
			isTwin := func(other *pyast.Node) bool { return name(1-side, other) == name(side, n) }
			if left > 0 && isPlainIf && slices.ContainsFunc(body[i+1:], syntax.HasLoop) &&
				!slices.ContainsFunc(sides[1-side].Node.Body(), isTwin) {
				forks[n], left = true, left-1
			}
		}
	}
	return forks
}

// forkAt lowers an if statement with the rest of its block in both branches.
func (l *lowerer) forkAt(n *pyast.Node, rest []*pyast.Node) {
	yes, no := l.test(n.Test())
	l.either(yes, no, l.block(slices.Concat(n.Body(), rest)), l.block(slices.Concat(n.OrElse(), rest)))
}
