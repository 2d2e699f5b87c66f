package history

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"slices"
)

// reconcile drops from both sides each file that either lacks, so that its absence cannot pass for a difference,
// and lists what differs and is not compared.
func (p *Pair) reconcile(old, new *side) {
	missing := keysOf(old.missing, new.missing)
	for _, name := range missing {
		p.unread(name, cmp.Or(old.missing[name], old.files[name].hash), cmp.Or(new.missing[name], new.files[name].hash),
			"this partial clone lacks its content; run `git fetch --refetch --no-filter`")
		delete(old.files, name)
		delete(new.files, name)
	}
	if len(missing) > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf(
			"this partial clone lacks %d file(s) that are not Python, such as %s; both sides go without them", len(missing), missing[0]))
	}
	for _, name := range keysOf(old.submodules, new.submodules) {
		p.unread(name, old.submodules[name], new.submodules[name], "it is a submodule; compare it with --repo "+name)
	}
}

// noteLinks lists the links that differ, and that lead to nothing in a snapshot.
func (p *Pair) noteLinks(old, new listing) {
	target := func(file entry) string {
		if file.mode&fs.ModeSymlink == 0 {
			return ""
		}
		text, _ := file.read() // one that cannot be read leads nowhere
		return string(text)
	}
	for _, name := range keysOf(old, new) {
		if before, after := target(old[name]), target(new[name]); before != after && !p.holds(name) {
			p.unread(name, before, after, "it is a link to something outside the repository")
		}
	}
}

func (p *Pair) unread(name, old, new, why string) {
	if old != new {
		p.Unread = append(p.Unread, Unread{Path: name, Why: why, Old: old, New: new})
	}
}

func keysOf[V any](a, b map[string]V) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))))
}
