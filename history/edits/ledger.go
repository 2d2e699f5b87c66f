// Package edits splits the difference between two revisions of a project into edits, and says what each needs in
// order to be proved. It does three things:
//
//   - It pairs the files, classes and callables of the two sides, even where they moved (renames.go, pairing.go).
//   - It gives code a fingerprint that leaves out what cannot be observed (print.go).
//   - It classifies each edit: as inert, for one of the reasons in inert.go; as having an obstacle, so that it cannot
//     be proved; or as resting on a proof, or on the import check.
//
// Every changed byte belongs to one edit: of a callable, of a module's other code, or of a file that is not Python.
// The package runs nothing, and does not ask what a callable reaches: each edit is judged on its own. What holds of
// one revision by itself, such as what escapes or what an import loads, comes from internal/analysis.
//
// Exported methods are safe for concurrent use; unexported ones expect the lock to be held.
package edits

import (
	"slices"
	"sync"

	"asbefore/history/release/surface"
	"asbefore/internal/analysis/project"
	"asbefore/internal/memo"
)

// Ledger compares two revisions, on demand.
type Ledger struct {
	old, new *project.Project

	edited  [2][]string          // for old and new, the Python files that the other side lacks or has with other bytes
	renamed [2]map[string]string // from a path on that side to the path on the other

	mu       sync.Mutex
	surfaces [2]*surface.Surface
	moves    map[project.Value]project.Value // in both directions; nil until needed
	pairs    map[*project.Callable]*Pair

	keys         memo.Table[project.Value, string]
	fingerprints memo.Table[*project.Callable, string]
	counterparts memo.Table[project.Value, [2]project.Value] // remembers versions
}

// Pair is a callable in both revisions. New is nil if it is gone, and Old if it was added.
type Pair struct{ Old, New *project.Callable }

// Either returns the new callable, or else the old one.
func (p *Pair) Either() *project.Callable {
	if p.New != nil {
		return p.New
	}
	return p.Old
}

// Compare finds the Python files that differ. It parses none.
func Compare(old, new *project.Project) (*Ledger, error) {
	l := &Ledger{
		old: old, new: new, surfaces: [2]*surface.Surface{surface.Of(old), surface.Of(new)},
		pairs: map[*project.Callable]*Pair{},
	}
	changed, err := l.differing(old.Paths(), new.Paths())
	if err != nil {
		return nil, err
	}
	for side, p := range l.sides() {
		isAbsent := func(file string) bool { return !has(p.Paths(), file) }
		l.edited[side] = slices.DeleteFunc(slices.Clone(changed), isAbsent)
	}
	l.findRenamedFiles()
	return l, nil
}

func has(sorted []string, file string) bool {
	_, found := slices.BinarySearch(sorted, file)
	return found
}

// Unedited reports whether both revisions have the same Python files.
func (l *Ledger) Unedited() bool { return len(l.edited[0])+len(l.edited[1]) == 0 }

func (l *Ledger) sides() [2]*project.Project { return [2]*project.Project{l.old, l.new} }

// side is 0 for a module of the old revision, and 1 for one of the new.
func (l *Ledger) side(m *project.Module) int {
	if m.Project == l.old {
		return 0
	}
	return 1
}

// isEdited reports whether the other side lacks a module's file, or has it with other bytes.
func (l *Ledger) isEdited(m *project.Module) bool { return has(l.edited[l.side(m)], m.Path) }

// PairOf returns the pair to which a callable of either side belongs.
func (l *Ledger) PairOf(callable *project.Callable) *Pair {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.pairOf(callable)
}

func (l *Ledger) pairOf(callable *project.Callable) *Pair {
	if l.pairs[callable] == nil {
		both := l.versions(callable)
		pair := &Pair{}
		pair.Old, _ = both[0].(*project.Callable)
		pair.New, _ = both[1].(*project.Callable)
		l.pairs[pair.Old], l.pairs[pair.New] = pair, pair
	}
	return l.pairs[callable]
}

// Versions returns the old and the new version of a module of either side. One is nil if that side lacks it.
func (l *Ledger) Versions(m *project.Module) (old, new *project.Module) {
	if l.side(m) == 0 {
		return m, l.otherModule(m)
	}
	return l.otherModule(m), m
}

// Public reports whether a revision's users can reach one of its callables by a public name.
func (l *Ledger) Public(c *project.Callable) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.surfaces[l.side(c.Module)].Public(c)
}
