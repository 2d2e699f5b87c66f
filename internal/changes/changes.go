// Package changes says what differs between two revisions of a project, and what each difference can reach.
//
// It pairs the files, classes and callables of the two sides, gives each piece of code a fingerprint that leaves
// out what cannot be observed, and walks a graph of what may run or be read. The graph is the union of both sides,
// so that code which only one side has is found from either. Every doubt adds an edge or a difference:
// "identical" and "reaches nothing changed" are safe to build a proof on.
//
// Exported methods are safe for concurrent use; unexported ones expect the lock to be held.
package changes

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"asbefore/internal/memo"
	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// Changes compares two revisions, on demand.
type Changes struct {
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
	spelledOut memo.Table[project.Site, *scan]
	calls      memo.Table[*project.Callable, []call]
	loads      memo.Table[*project.Module, []*project.Module]
	loadOrders memo.Table[int, []loading]
	supplied   memo.Table[*project.Project, map[string][]string]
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
func Compare(old, new *project.Project) (*Changes, error) {
	c := &Changes{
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

// CodeEdited reports whether a Python file differs, tests aside.
func (c *Changes) CodeEdited() bool {
	for side, p := range c.sides() {
		if slices.ContainsFunc(c.edited[side], func(file string) bool { return !p.IsTest(file) }) {
			return true
		}
	}
	return false
}

// Stop ends the questions that a caller has left behind. From then on, each that needs the graph panics.
func (c *Changes) Stop() { c.stopped.Store(true) }

func (c *Changes) sides() [2]*project.Project { return [2]*project.Project{c.old, c.new} }

// side is 0 for a module of the old revision, and 1 for one of the new.
func (c *Changes) side(m *project.Module) int {
	if m.Project == c.old {
		return 0
	}
	return 1
}

// isEdited reports whether the other side lacks a module's file, or has it with other bytes.
func (c *Changes) isEdited(m *project.Module) bool {
	_, found := slices.BinarySearch(c.edited[c.side(m)], m.Path)
	return found
}

// PairOf returns the pair to which a callable of either side belongs.
func (c *Changes) PairOf(callable *project.Callable) *Pair {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.pairOf(callable)
}

func (c *Changes) pairOf(callable *project.Callable) *Pair {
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
func (c *Changes) SameCode(p *Pair) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.sameCode(p)
}

func (c *Changes) sameCode(p *Pair) bool {
	return !c.expand(c.unit(runs, p.either(), "")).changed
}

// Identical reports whether the callable has the same code, and reaches nothing that changed.
func (c *Changes) Identical(p *Pair) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.identical(p)
}

func (c *Changes) identical(p *Pair) bool {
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
func (c *Changes) Print(m *project.Module, n *pyast.Node) (fingerprint string, outer []Local) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.newScan(m, n)
	s.inline = true
	s.node(n)
	return s.text.String() + s.hidden[docs] + s.hidden[annotations], s.outer
}

// Mentions is what an encoding left opaque on one side.
type Mentions struct {
	From       *project.Module     // where the code stands, if that is known
	Lowered    []*project.Callable // whose bodies it holds
	Values     []project.Value     // called, read or handed on
	Attributes []string            // names used on unknown objects
	Accesses   []Code              // attributes, and calls such as getattr with a constant name, without what their owners reach
	Instances  []*project.Class    // classes of self and annotated parameters: their definitions and special methods
	Handed     []*project.Class    // classes whose instances went to unknown code: all their methods
	Code       []Code              // syntax left opaque, whole
}

// Join returns the mentions of both.
func (m Mentions) Join(more Mentions) Mentions {
	return Mentions{
		From: cmp.Or(more.From, m.From), Values: slices.Concat(m.Values, more.Values), Attributes: slices.Concat(m.Attributes, more.Attributes),
		Lowered: slices.Concat(m.Lowered, more.Lowered), Accesses: slices.Concat(m.Accesses, more.Accesses),
		Instances: slices.Concat(m.Instances, more.Instances),
		Handed:    slices.Concat(m.Handed, more.Handed), Code: slices.Concat(m.Code, more.Code),
	}
}

// Code is a piece of a module.
type Code struct {
	Module *project.Module
	Node   *pyast.Node
}

// Changed is something that differs between the revisions.
type Changed struct {
	Name string // PATH::QUALNAME
	Pair *Pair  // set if it is a callable
	// Direct is set if it is reached without passing through another changed callable.
	Direct bool
	// Writer is set if it is not run directly, and is reached as code that writes module or class state which is read.
	Writer bool
	// Inspected is set if the reached code may read a docstring, annotation or name of it that differs.
	Inspected bool
	// Limit names the limit for which it is not known better, if there is one.
	Limit string
	// Via names the steps of one shortest way to it.
	Via []string
}

// Reach returns the changed things that may run or be read through the mentions, in either revision.
func (c *Changes) Reach(m Mentions) []Changed {
	c.mu.Lock()
	defer c.mu.Unlock()
	w := c.walk(c.mentioned(m), m.From, false)
	if w.reflection && w.traits&readsCaller != 0 {
		frame := Changed{Name: "the variables of a calling frame", Direct: true}
		if at := slices.IndexFunc(w.order, func(u *unit) bool { return u.traits&readsCaller != 0 }); at >= 0 {
			frame.Via = append(w.order[at].way(), w.order[at].label())
		}
		return append(w.changed(), frame)
	}
	return w.changed()
}

// ReachOf is Reach for a callable's whole definition. The callable is listed only if it reaches itself.
func (c *Changes) ReachOf(callable *project.Callable) []Changed {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.walk(c.definition(callable), callable.Module, false).changed()
}

// ReadsMessages reports whether any project code that the mentions reach may read the message of a caught exception.
func (c *Changes) ReadsMessages(m Mentions) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.walk(c.mentioned(m), m.From, false).traits&readsMessages != 0
}

// definition returns a root with the edges of a callable.
func (c *Changes) definition(callable *project.Callable) links {
	return c.expand(c.unit(runs, callable, "")).links
}

func (c *Changes) mentioned(m Mentions) links {
	s := &scan{changes: c}
	for _, v := range m.Values {
		s.use(v, kept)
	}
	for _, name := range m.Attributes {
		s.link(inspected, nil, name)
	}
	for _, code := range m.Accesses {
		s.module = code.Module
		s.access(code.Node)
	}
	// What a method does with its receiver is plainer in its syntax than in its encoding.
	receivers, letsGo := map[*project.Class]bool{}, false
	for _, callable := range m.Lowered {
		receivers[callable.Class], letsGo = true, s.lowered(callable) || letsGo
	}
	for _, class := range m.Instances {
		if s.link(related, class, ""); !receivers[class] {
			s.link(known, class, "")
		}
	}
	for _, class := range m.Handed {
		if !receivers[class] {
			s.link(handed, class, "")
		} else if letsGo {
			s.link(loose, class, "")
		}
	}
	for _, code := range m.Code {
		part := c.newScan(code.Module, code.Node)
		part.inline = true
		part.node(code.Node)
		s.add(part.links)
	}
	return s.links
}

// Binds returns "" if every call that binds to the old signature binds to the new one, to the same parameters.
// Otherwise it says which calls do not.
func Binds(p *Pair) (problem string) {
	switch {
	case p.New == nil:
		return "it is gone"
	case p.Old == nil || p.Old.Name == project.ModuleCode:
		return ""
	case p.Old.Binding != p.New.Binding:
		return "it is bound to its class in another way"
	}
	old, new := p.Old.Node.Params(), p.New.Node.Params()
	matched := make([]bool, len(new))
	for i, param := range old {
		at, problem := counterpartOf(param, i, new, isReceiver(p.Old, i))
		switch {
		case problem != "":
			return problem
		case param.Default != nil && new[at].Default == nil:
			return "parameter " + param.Name + " is now required"
		case param.Kind == pyast.PositionalOnly && new[at].Kind != param.Kind && hasKind(old, pyast.VarKeyword):
			return "keyword " + new[at].Name + " now names a parameter"
		}
		matched[at] = true
	}
	for i, param := range new {
		switch {
		case matched[i] || param.Kind == pyast.VarPositional || param.Kind == pyast.VarKeyword:
		case param.Default == nil:
			return "the new parameter " + param.Name + " is required"
		case param.Kind <= pyast.Positional && hasKind(old, pyast.VarPositional):
			return "the new parameter " + param.Name + " takes one of the extra positional arguments"
		case param.Kind != pyast.PositionalOnly && hasKind(old, pyast.VarKeyword):
			return "the new parameter " + param.Name + " takes one of the extra keyword arguments"
		}
	}
	return ""
}

// counterpartOf returns the index of the new parameter that takes the argument of the old one at a position.
func counterpartOf(old pyast.Param, position int, new []pyast.Param, receiver bool) (at int, problem string) {
	switch old.Kind {
	case pyast.VarPositional, pyast.VarKeyword:
		if at = slices.IndexFunc(new, func(p pyast.Param) bool { return p.Kind == old.Kind }); at < 0 {
			return 0, "the extra arguments in " + old.Name + " are no longer accepted"
		}
		return at, ""
	case pyast.Positional, pyast.KeywordOnly:
		at = slices.IndexFunc(new, func(p pyast.Param) bool {
			return p.Name == old.Name && (p.Kind == pyast.Positional || p.Kind == pyast.KeywordOnly)
		})
		if receiver && (at >= 0 || !hasKind(new, pyast.VarKeyword)) {
			break
		}
		switch {
		case at < 0:
			return 0, "keyword " + old.Name + " is no longer accepted"
		case old.Kind == pyast.KeywordOnly:
			return at, ""
		case at != position:
			return 0, "parameter " + old.Name + " has moved"
		}
	}
	if position >= len(new) || new[position].Kind > pyast.Positional {
		return 0, "parameter " + old.Name + " can no longer be passed by position"
	}
	return position, ""
}

func hasKind(params []pyast.Param, kind pyast.ParamKind) bool {
	return slices.ContainsFunc(params, func(p pyast.Param) bool { return p.Kind == kind })
}

func isReceiver(c *project.Callable, position int) bool {
	return position == 0 && c.Binding != project.Plain && c.Binding != project.StaticMethod && c.Node.Params()[0].Kind <= pyast.Positional
}
