// Package edits says what differs between two revisions of a project, and what each difference can reach.
//
// It pairs the files, classes and callables of the two sides, gives each piece of code a fingerprint that leaves
// out what cannot be observed, and walks a graph of what may run or be read. The graph is the union of both sides,
// so that code which only one side has is found from either. Every doubt adds an edge or a difference:
// "identical" and "reaches nothing changed" are safe to build a proof on.
//
// Exported methods are safe for concurrent use; unexported ones expect the lock to be held.
package edits

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"asbefore/internal/memo"
	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// Ledger compares two revisions, on demand.
type Ledger struct {
	old, new *project.Project

	edited  [2][]string          // for old and new, the files that the other side lacks or has with other bytes
	renamed [2]map[string]string // from a path on that side to the path on the other

	stopped atomic.Bool

	mu         sync.Mutex
	moves      map[project.Value]project.Value // in both directions; nil until needed
	pairs      map[*project.Callable]*Pair
	units      map[unitID]*unit
	scans      map[*project.Callable]*scan
	scopeMemo  map[*project.Class]map[string][]*pyast.Node
	exposing   map[*pyast.Scope]bool              // remembers exposesLocals
	forms      map[project.Value][2]project.Value // remembers both
	families   map[*project.Class][]*project.Class
	identicals map[*project.Callable]bool
	acts       map[*project.Module][]act

	// These remember the parts that many units have in common.
	keys       memo.Table[project.Value, string]
	storesOf   memo.Table[nameIn, []project.Site]
	calledIn   memo.Table[nameIn, bool]
	importRuns memo.Table[project.Site, *scan]
	passed     memo.Table[project.Site, *scan]
	bound      memo.Table[project.Site, []string]
	unbound    memo.Table[*pyast.Scope, map[string]bool]
	holderUses memo.Table[holder, []holderUse]
	loads      memo.Table[*project.Module, []*project.Module]
	loadOrders memo.Table[int, []loading]
	supplied   memo.Table[*project.Project, map[string][]string]
	madeBy     memo.Table[*project.Class, map[string]bool]
	loadable   memo.Table[*project.Module, map[*project.Module]bool]
	imported   memo.Table[*project.Module, []*project.Module]
	leading    memo.Table[holder, leading]
	setups     memo.Table[nameIn, *scan]
	loadTexts  memo.Table[nameIn, *scan]
}

// nameIn is a name in one revision.
type nameIn struct {
	project *project.Project
	name    string
}

// Pair is a callable in both revisions. New is nil if it is gone, and Old if it was added.
type Pair struct{ Old, New *project.Callable }

// either returns the new callable, or else the old one.
func (p *Pair) either() *project.Callable {
	if p.New != nil {
		return p.New
	}
	return p.Old
}

// Compare finds the files that differ. It parses none.
func Compare(old, new *project.Project) (*Ledger, error) {
	c := &Ledger{
		old: old, new: new, pairs: map[*project.Callable]*Pair{}, units: map[unitID]*unit{}, scans: map[*project.Callable]*scan{},
		scopeMemo: map[*project.Class]map[string][]*pyast.Node{}, families: map[*project.Class][]*project.Class{},
		exposing: map[*pyast.Scope]bool{}, forms: map[project.Value][2]project.Value{}, acts: map[*project.Module][]act{},
		identicals: map[*project.Callable]bool{},
	}
	for side, p := range c.sides() {
		for _, path := range p.Paths() {
			if old.SameHash(new, path) {
				continue
			}
			source, err := p.Source(path)
			if err != nil {
				return nil, fmt.Errorf("cannot read %s: %w", path, err)
			}
			if other, err := c.sides()[1-side].Source(path); err != nil || other != source {
				c.edited[side] = append(c.edited[side], path)
			}
		}
	}
	c.findRenamedFiles()
	return c, nil
}

// Unedited reports whether both revisions have the same Python files.
func (c *Ledger) Unedited() bool { return len(c.edited[0])+len(c.edited[1]) == 0 }

// codeEdited reports whether a Python file differs, other than a test that no other code names.
func (c *Ledger) codeEdited() bool {
	for side, p := range c.sides() {
		if slices.ContainsFunc(c.edited[side], func(file string) bool { return !p.IsTest(file) || p.MayImport(file) }) {
			return true
		}
	}
	return false
}

// Stop ends the questions that a caller has left behind. From then on, each that needs the graph panics.
func (c *Ledger) Stop() { c.stopped.Store(true) }

func (c *Ledger) sides() [2]*project.Project { return [2]*project.Project{c.old, c.new} }

// side is 0 for a module of the old revision, and 1 for one of the new.
func (c *Ledger) side(m *project.Module) int {
	if m.Project == c.old {
		return 0
	}
	return 1
}

// isEdited reports whether the other side lacks a module's file, or has it with other bytes.
func (c *Ledger) isEdited(m *project.Module) bool {
	_, found := slices.BinarySearch(c.edited[c.side(m)], m.Path)
	return found
}

// PairOf returns the pair to which a callable of either side belongs.
func (c *Ledger) PairOf(callable *project.Callable) *Pair {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.pairOf(callable)
}

func (c *Ledger) pairOf(callable *project.Callable) *Pair {
	if c.pairs[callable] == nil {
		both := c.both(callable)
		pair := &Pair{}
		pair.Old, _ = both[0].(*project.Callable)
		pair.New, _ = both[1].(*project.Callable)
		c.pairs[pair.Old], c.pairs[pair.New] = pair, pair
	}
	return c.pairs[callable]
}

// SameCode reports whether the two callables have equal fingerprints: signature, defaults, decorators,
// body, and what the names in them mean.
func (c *Ledger) SameCode(p *Pair) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.sameCode(p)
}

func (c *Ledger) sameCode(p *Pair) bool {
	return !c.expand(c.unit(runs, p.either(), "")).changed
}

// Identical reports whether the callable has the same code, and reaches nothing that changed.
func (c *Ledger) Identical(p *Pair) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.identical(p)
}

func (c *Ledger) identical(p *Pair) bool {
	if !c.sameCode(p) {
		return false
	}
	if _, known := c.identicals[p.either()]; !known {
		w := c.walk(c.definition(p.either()), p.either().Module, true)
		_, inspected := w.inspected(c.unit(runs, p.either(), ""))
		c.identicals[p.either()] = len(w.changed()) == 0 && !inspected
	}
	return c.identicals[p.either()]
}

// Local is a variable of a function.
type Local struct {
	Scope *pyast.Scope
	Name  string
}

// Print returns the fingerprint of a statement or expression inside a function, and the variables of enclosing
// functions that it uses, in the order in which it numbers them.
func (c *Ledger) Print(m *project.Module, n *pyast.Node) (fingerprint string, outer []Local) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.newScan(m, n)
	s.inline = true
	s.node(n)
	return s.text.String() + s.hidden[docs] + s.hidden[annotations] + s.hidden[unboundNames], s.outer
}
