package edits

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"asbefore/internal/analysis/flow"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// This file makes the fingerprints by which an allowance names an edit.

// Digest returns the short hash of some texts, of which fingerprints are made.
func Digest(parts ...string) string {
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// Fingerprints digests the two versions of a callable for an allowance, without docstrings and local names.
func Fingerprints(p *Pair) [2]string { return [2]string{callableDigest(p.Old), callableDigest(p.New)} }

func callableDigest(c *project.Callable) string {
	if c == nil {
		return Digest()
	}
	isOwnDocstring := func(parent *pyast.Node, _ pyast.FieldKind, n *pyast.Node) bool {
		return parent == c.Node && syntax.IsDocstring(parent, n)
	}
	s := dumper{numbered: map[flow.Variable]int{}, omit: isOwnDocstring}
	s.node(c.Node)
	return Digest(s.text.String())
}

// moduleDigests are the fingerprints of a module's edit. They leave out the statements that both versions have, in the
// same order, so that they stay as they are when other changes reach the file.
func moduleDigests(module *Edit, callables []*Edit) (digests [2]string) {
	old, new := statementsOutside(module.Old, callables), statementsOutside(module.New, callables)
	var own, common [2][]string
	own[0], common[0] = partition(old, new)
	own[1], common[1] = partition(new, old)
	for side, m := range [2]*project.Module{module.Old, module.New} {
		if m == nil {
			digests[side] = Digest()
			continue
		}
		parts := own[side]
		for i, text := range common[side] {
			if text != common[1-side][i] {
				parts = append(parts, "moved "+text)
			}
		}
		for _, e := range callables {
			c := [2]*project.Callable{e.Pair.Old, e.Pair.New}[side]
			if c != nil && slices.Contains(module.names, c.Node.Binds()) {
				parts = append(parts, dump(c.Node)) // its docstring, annotations or decorators are read
			}
		}
		digests[side] = Digest(append(parts, m.Path)...)
	}
	return digests
}

// partition splits texts into those that the others lack and those that they have too. Repeats are counted.
func partition(texts, others []string) (own, common []string) {
	left := map[string]int{}
	for _, text := range others {
		left[text]++
	}
	for _, text := range texts {
		if left[text] == 0 {
			own = append(own, text)
			continue
		}
		left[text]--
		common = append(common, text)
	}
	return own, common
}
