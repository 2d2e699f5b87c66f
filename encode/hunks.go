package encode

import (
	"fmt"
	"slices"

	"asbefore/history/edits"
	"asbefore/internal/analysis/flow"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/memo"
	"asbefore/internal/python/pyast"
)

// This file splits the two versions of a function into hunks, in which they differ, and the context that they share.
// Code is shared if it has the same fingerprint, over variables of the same names.

// hunk has each version's run of statements, which may be empty, or else each version's test of an if or a while.
type hunk struct {
	nodes  [2][]*pyast.Node
	isTest bool
}

// span returns where one version's half of a hunk stands. The else of a guard is not a part of it.
func (h hunk) span(side int) flow.Span {
	nodes := h.nodes[side]
	last := nodes[len(nodes)-1]
	if edits.IsGuard(last) {
		last = last.Body()[len(last.Body())-1]
	}
	return flow.Span{First: nodes[0], Last: last}
}

// parts returns the syntax of one version's half.
func (h hunk) parts(side int) (all []*pyast.Node) {
	for _, n := range h.nodes[side] {
		all = append(all, partsOf(n)...)
	}
	return all
}

func partsOf(n *pyast.Node) []*pyast.Node {
	if edits.IsGuard(n) {
		return slices.Concat([]*pyast.Node{n.Test()}, n.Body())
	}
	return []*pyast.Node{n}
}

// diff is all that the two versions consist of.
type diff struct {
	job     *job
	hunks   []hunk
	context [2][]*pyast.Node
	entries [2]map[*pyast.Node]entryTypes
	keys    [2]memo.Table[*pyast.Node, string]
}

// The limits of a diff.
const (
	mostHunks    = 12
	mostCompared = 40_000 // pairs of statements in one block
	// mostInverted is the size of an if statement up to which its test and its branches are one hunk, if both changed.
	mostInverted = 150
)

// findHunks fails where there would be nothing to gain.
func (j *job) findHunks() (*diff, error) {
	d := &diff{job: j}
	if Summarises(j.ledger, j.pair) && j.checker == nil {
		d.blocks(j.pair.Old.Node.Body(), j.pair.New.Node.Body())
	}
	isCode := func(n *pyast.Node) bool { return !n.Is(pyast.Expr) || !n.Value().Is(pyast.Constant) }
	if len(d.hunks) == 0 || len(d.hunks) > mostHunks || !slices.ContainsFunc(d.context[0], isCode) {
		return nil, &UnsupportedError{Construct: "an excerpt of code that changed throughout", Pos: posOf(j.pair.New)}
	}
	if j.options.Results {
		return d, j.inferEntryTypes(d)
	}
	return d, nil
}

// key is the same for code that can be shared.
func (d *diff) key(side int, nodes ...*pyast.Node) (key string) {
	callable := versions(d.job.pair)[side]
	for _, n := range nodes {
		key += d.keys[side].Get(n, func() string {
			name, variables := d.job.fingerprint(callable.Module, []*pyast.Node{n})
			for _, v := range variables {
				name += fmt.Sprint(" ", v.Name, v.Scope == callable.Node.Scope)
			}
			if d.job.namesChange(callable, n) {
				name += sideNames[side]
			}
			return name + ";"
		})
	}
	return key
}

func (d *diff) statementKey(side int, n *pyast.Node) string {
	return fmt.Sprint(edits.IsGuard(n), d.key(side, partsOf(n)...))
}

// flatten puts what the else of a guard holds after the guard.
func flatten(block []*pyast.Node) (flat []*pyast.Node) {
	for _, n := range block {
		flat = append(flat, n)
		if edits.IsGuard(n) {
			flat = append(flat, flatten(n.OrElse())...)
		}
	}
	return flat
}

func (d *diff) blocks(old, next []*pyast.Node) {
	share := func(a, b *pyast.Node) {
		d.context[0], d.context[1] = append(d.context[0], partsOf(a)...), append(d.context[1], partsOf(b)...)
	}
	d.align(flatten(old), flatten(next), d.statementKey, share, func(old, next []*pyast.Node) {
		switch {
		case len(old) == 1 && len(next) == 1:
			d.statements(old[0], next[0])
		case d.job.options.Excerpt == ExcerptSpan:
			d.addHunk(old, next)
		default:
			d.align(old, next, d.headerKey, d.statements, d.addHunk)
		}
	})
}

func (d *diff) addHunk(old, next []*pyast.Node) {
	d.hunks = append(d.hunks, hunk{nodes: [2][]*pyast.Node{old, next}})
}

// align hands on, in order, the statements that have equal keys and the runs between them. For ExcerptSpan, all that
// lies between the first difference and the last is one run.
func (d *diff) align(
	old, next []*pyast.Node, keyOf func(side int, n *pyast.Node) string,
	same func(a, b *pyast.Node), differ func(old, next []*pyast.Node),
) {
	var keys [2][]string
	for side, block := range [2][]*pyast.Node{old, next} {
		for _, n := range block {
			keys[side] = append(keys[side], keyOf(side, n))
		}
	}
	i, k := 0, 0
	for _, at := range commonKeys(keys[0], keys[1], d.job.options.Excerpt == ExcerptSpan) {
		if i < at[0] || k < at[1] {
			differ(old[i:at[0]], next[k:at[1]])
		}
		same(old[at[0]], next[at[1]])
		i, k = at[0]+1, at[1]+1
	}
	if i < len(old) || k < len(next) {
		differ(old[i:], next[k:])
	}
}

// commonKeys returns the positions of a longest common subsequence, or just those of the common start and end.
func commonKeys(a, b []string, onlyEnds bool) (common [][2]int) {
	start, end := 0, 0
	for ; start < min(len(a), len(b)) && a[start] == b[start]; start++ {
		common = append(common, [2]int{start, start})
	}
	for start+end < min(len(a), len(b)) && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	x, y := a[start:len(a)-end], b[start:len(b)-end]
	if !onlyEnds && len(x)*len(y) <= mostCompared {
		longest := map[[2]int]int{}
		for i := range slices.Backward(x) {
			for k := range slices.Backward(y) {
				longest[[2]int{i, k}] = max(longest[[2]int{i + 1, k}], longest[[2]int{i, k + 1}])
				if x[i] == y[k] {
					longest[[2]int{i, k}] = longest[[2]int{i + 1, k + 1}] + 1
				}
			}
		}
		for i, k := 0, 0; i < len(x) && k < len(y); {
			switch {
			case x[i] == y[k]:
				common, i, k = append(common, [2]int{start + i, start + k}), i+1, k+1
			case longest[[2]int{i + 1, k}] >= longest[[2]int{i, k + 1}]:
				i++
			default:
				k++
			}
		}
	}
	for ; end > 0; end-- {
		common = append(common, [2]int{len(a) - end, len(b) - end})
	}
	return common
}

// outline is a compound statement, taken apart.
type outline struct {
	shape  string // its kind, its clauses, and the names that they bind
	header []*pyast.Node
	blocks [][]*pyast.Node
}

func outlineOf(n *pyast.Node) (o outline, isCompound bool) {
	if edits.IsGuard(n) {
		return outline{"guard", []*pyast.Node{n.Test()}, [][]*pyast.Node{n.Body()}}, true
	}
	var add func(n *pyast.Node)
	add = func(n *pyast.Node) {
		o.shape += fmt.Sprint(n.Kind, n.Binds() == "" || n.In.Owner(n.Binds()) == n.In)
		for _, field := range n.Fields {
			o.shape += fmt.Sprint(" ", field.Name, field.Words)
			if slices.Contains(pyast.Blocks, field.Name) {
				o.blocks = append(o.blocks, field.Nodes)
				continue
			}
			for _, child := range field.Nodes {
				if o.shape += "."; child.Is(pyast.ExceptHandler, pyast.MatchCase) {
					add(child)
				} else {
					o.header = append(o.header, child)
				}
			}
		}
	}
	isCompound = n.Is(pyast.If, pyast.While, pyast.For, pyast.AsyncFor, pyast.With, pyast.AsyncWith, pyast.Try,
		pyast.Match)
	if isCompound {
		add(n)
	}
	return o, isCompound
}

// headerKey is the same for compound statements that differ only in their blocks.
func (d *diff) headerKey(side int, n *pyast.Node) string {
	if o, isCompound := outlineOf(n); isCompound {
		return o.shape + d.key(side, o.header...)
	}
	return sideNames[side]
}

// statements splits two statements that differ.
func (d *diff) statements(old, next *pyast.Node) {
	a, isCompound := outlineOf(old)
	b, _ := outlineOf(next)
	switch {
	case isCompound && d.headerKey(0, old) == d.headerKey(1, next):
		d.context[0], d.context[1] = append(d.context[0], a.header...), append(d.context[1], b.header...)
	case isCompound && a.shape == b.shape && d.splitsAtTest(old, a, b):
		d.hunks = append(d.hunks, hunk{[2][]*pyast.Node{a.header, b.header}, true})
	default:
		d.addHunk([]*pyast.Node{old}, []*pyast.Node{next})
		return
	}
	for i := range a.blocks {
		d.blocks(a.blocks[i], b.blocks[i])
	}
}

// splitsAtTest reports whether a changed test is better taken apart from the blocks under it.
func (d *diff) splitsAtTest(old *pyast.Node, a, b outline) bool {
	if !old.Is(pyast.If, pyast.While) || d.job.options.Excerpt == ExcerptSpan {
		return false
	}
	isSame := func(x, y []*pyast.Node) bool { return d.key(0, x...) == d.key(1, y...) }
	return len(syntax.Nodes(old)) > mostInverted || slices.EqualFunc(a.blocks, b.blocks, isSame)
}

// binds reports whether some code may bind or delete a variable of a function.
func binds(code []*pyast.Node, c *project.Callable, name string) bool {
	return slices.ContainsFunc(code, func(root *pyast.Node) bool {
		return root.Any(func(n *pyast.Node) bool { return n.Binds() == name && n.In.Owner(name) == c.Node.Scope })
	})
}
