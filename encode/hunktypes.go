package encode

import (
	"asbefore/internal/analysis/flow"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// With Options.Results, an excerpt knows the types that its variables have where each hunk starts. They come from
// lowering the whole of both versions, of which nothing else is kept.

// entryTypes gives a type to each variable of the subject. One that is absent may be anything.
type entryTypes map[string]*types.Type

// inferEntryTypes comes before any lowering of the job.
func (j *job) inferEntryTypes(d *diff) error {
	for side, version := range versions(j.pair) {
		j.watched = map[*pyast.Node]bool{}
		for _, h := range d.hunks {
			if len(h.nodes[0]) > 0 && len(h.nodes[1]) > 0 {
				j.watched[h.nodes[side][0]] = true
			}
		}
		whole, err := j.lower(version, sideNames[side][:1])
		if j.watched = nil; err != nil {
			return err
		}
		d.entries[side] = whole.entries
	}
	return nil
}

// noteEntry comes before a statement or a test.
func (l *lowerer) noteEntry(n *pyast.Node) {
	if !l.watched[n] || l.frame.caller != nil || l.st.dead {
		return
	}
	seen := entryTypes{}
	for _, name := range l.frame.scope.Locals {
		t, held := types.UnknownType, l.st.vars[slot{l.frame, name}]
		r, isLocal := held.(ref)
		_, isScalar := held.(Scalar)
		isPlain := isScalar || isLocal && l.st.objects[r].defaulting == nil
		if isPlain && !l.cells[flow.Variable{Scope: l.frame.scope, Name: name}] {
			t = l.typeOf(held).Stable()
		}
		if before := l.side.entries[n]; before != nil {
			t = types.Join(t, before[name])
		}
		seen[name] = t
	}
	if l.side.entries == nil {
		l.side.entries = map[*pyast.Node]entryTypes{}
	}
	l.side.entries[n] = seen
}

// entryType returns what holds of a variable where a hunk starts, whichever version's value it has.
func (j *job) entryType(h hunk, name string) *types.Type {
	t := types.NeverType
	for side, nodes := range h.nodes {
		if len(nodes) == 0 || j.diff.entries[side][nodes[0]] == nil {
			return types.UnknownType
		}
		if own := j.diff.entries[side][nodes[0]][name]; own != nil {
			t = types.Join(t, own)
		}
	}
	if t.Has(func(part *types.Type) bool { return part.Kind == types.Never }) {
		return types.UnknownType
	}
	return t
}
