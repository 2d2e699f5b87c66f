package history

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// fill makes the two snapshots.
func (p *Pair) fill(old, new listing) {
	p.reconcileWithheld(old, new)
	leaveOutLarge(old, new)
	p.reconcileAbsent(old, new)
	readOnce(old, new)
	p.Old.FS, p.New.FS = old.snapshot(), new.snapshot()
}

// reconcileAbsent drops from both sides each file or folder that either lacks, so that its absence cannot pass for
// a difference, and lists those that differ.
func (p *Pair) reconcileAbsent(old, new listing) {
	dropped, byReason := map[string]bool{}, map[string][]string{}
	for _, name := range keysOf(old, new) {
		before, after := old[name], new[name]
		why := cmp.Or(before.absent, after.absent)
		inDropped := false
		for folder := range foldersOf(name) {
			inDropped = inDropped || dropped[folder]
		}
		if why != "" && !inDropped {
			p.unread(name, before.version(), after.version(), why)
			p.Absent = append(p.Absent, name)
			byReason[why] = append(byReason[why], name)
			dropped[name] = true
		}
		if why != "" || inDropped {
			delete(old, name)
			delete(new, name)
		}
	}
	p.noteLinksToAbsent(old)
	p.noteLinksToAbsent(new)
	for _, why := range keysOf(byReason, nil) {
		what := byReason[why][0]
		if others := len(byReason[why]) - 1; others > 0 {
			what += fmt.Sprintf(" and %d more like it", others)
		}
		p.Notes = append(p.Notes, fmt.Sprintf("both sides go without %s, since %s", what, why))
	}
}

// noteLinksToAbsent adds to Absent the other names by which code may open those files.
func (p *Pair) noteLinksToAbsent(files listing) {
	if len(p.Absent) == 0 {
		return
	}
	for name, file := range files {
		if file.mode&fs.ModeSymlink == 0 || !file.isGiven() {
			continue
		}
		text, _ := file.read() // one that cannot be read leads nowhere
		target := path.Join(path.Dir(name), string(text))
		for _, absent := range p.Absent {
			if within(absent, target) {
				p.Absent = append(p.Absent, name)
			} else if rest, below := strings.CutPrefix(absent, target+"/"); below && !within(target, name) {
				p.Absent = append(p.Absent, name+"/"+rest)
			}
		}
	}
}

// version returns the hash of a file, and reads it if that is not known.
func (e entry) version() string {
	if e.hash != "" || e.read == nil {
		return e.hash
	}
	content, err := e.read()
	if err != nil {
		return "unreadable"
	}
	return blobHash(content).String()
}

// Lacks reports whether a path is in Absent, or in a folder that is.
func (p *Pair) Lacks(name string) bool {
	return slices.ContainsFunc(p.Absent, func(absent string) bool { return within(absent, name) })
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
			p.unread(name, before, after, "it is a link to something that is ignored, or outside the repository")
		}
	}
}

// unread records something that is not compared, if its two versions differ.
func (p *Pair) unread(name, old, new, why string) {
	if old != new {
		p.Unread = append(p.Unread, Unread{Path: name, Why: why, Old: old, New: new})
	}
}

// keysOf returns the keys of two maps, sorted and each once.
func keysOf[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
