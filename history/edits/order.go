package edits

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// This file describes when code runs on import, which matters wherever it reads or writes state.

// act is a top-level statement, named so that the other side's can be recognised.
type act struct {
	node  *pyast.Node
	name  string
	quiet bool
}

// actsOf lists a module's statements, other than the imports that load nothing of the project's.
func (c *Ledger) actsOf(m *project.Module) []act {
	acts, known := c.acts[m]
	if known {
		return acts
	}
	for _, stmt := range m.Statements() {
		n, name := stmt.Node, stmt.Node.Binds()
		if n.Scope == nil {
			name = fmt.Sprintf("%.8x", sha256.Sum256([]byte(spelling(n))))
		}
		if !stmt.Script && (!n.Is("Import", "ImportFrom") || len(loadedBy(m, n)) > 0) {
			acts = append(acts, act{n, name, m.Quiet(n)})
		}
	}
	c.acts[m] = acts
	return acts
}

// position prints which of the effects that both sides have come before the statement that holds a node.
func (s *scan) position(n *pyast.Node) {
	side := s.ledger.side(s.module)
	other := s.ledger.sides()[1-side].Module(s.module.Path)
	if other == nil || !s.ledger.isEdited(s.module) {
		return
	}
	own, theirs := s.ledger.actsOf(s.module), s.ledger.actsOf(other)
	first, last := map[string]int{}, map[string]int{} // where the other side has each name
	for i, a := range theirs {
		if _, seen := first[a.name]; !seen {
			first[a.name] = i
		}
		last[a.name] = i
	}
	at := -1
	for ; n != nil && at < 0; n = s.module.Parent(n) {
		at = slices.IndexFunc(own, func(a act) bool { return a.node == n })
	}
	if at < 0 {
		return
	}
	now, kept := last[own[at].name]
	if !kept {
		return
	}
	var passed []string // only these can differ, so a statement that has kept its place prints nothing
	for _, a := range own[:at] {
		if i, kept := first[a.name]; kept && (!a.quiet || !theirs[i].quiet) && i >= now {
			passed = append(passed, a.name)
		}
	}
	if len(passed) > 0 {
		s.write("now after", passed)
	}
}

// readsOnImport reports whether a name is evaluated on import, to something that is computed from state.
func (s *scan) readsOnImport(n *pyast.Node, v project.Value) bool {
	parent := s.module.Parent(n)
	_, isVariable := v.(project.Variable)
	_, isCallable := v.(*project.Callable)
	isVariable = isVariable || setters[topName(project.ExternalName(v))] != nil
	if project.Deferred(n.In) || parent.Is("arguments", "Assign", "AnnAssign", "Tuple", "List") || !isVariable && (!isCallable || parent.Child("func") != n) {
		return false
	}
	for ; parent != nil; n, parent = parent, s.module.Parent(parent) {
		if slices.Contains(parent.List("decorator_list"), n) || parent.Is("ClassDef") && slices.Contains(parent.List("bases"), n) {
			return false
		}
	}
	return true
}

func (c *Ledger) boundBy(m *project.Module, stmt *pyast.Node) []string {
	return c.bound.Get(project.Site{Module: m, Node: stmt}, func() []string { return project.BoundBy(stmt) })
}

// loadOrder prints which registrars each edited module loads, and in what order, where its imports have changed.
func (s *scan) loadOrder(side int) {
	if len(s.registrars) == 0 {
		return
	}
	registrars := distinct(s.registrars)
	var keys strings.Builder
	for _, m := range registrars {
		keys.WriteString(m.Path + "\x00")
	}
	s.text.WriteString(s.quote(s.ledger.loadTexts.Get(nameIn{s.ledger.sides()[side], keys.String()}, func() *scan {
		part := s.ledger.newScan(nil, nil)
		part.loadOrderOf(registrars, side)
		return part
	})))
}

func (s *scan) loadOrderOf(registrars []*project.Module, side int) {
	for _, l := range s.ledger.loadOrders.Get(side, func() []loading { return s.ledger.loadings(side) }) {
		loaded := slices.DeleteFunc(slices.Clone(registrars), func(m *project.Module) bool { return l.places[m] == 0 })
		slices.SortFunc(loaded, func(a, b *project.Module) int { return l.places[a] - l.places[b] })
		for _, m := range loaded {
			s.write(l.file, "loads", s.ledger.key(m))
		}
	}
}

// loading is the order, from 1, in which modules finish loading when a file is imported.
type loading struct {
	file   string
	places map[*project.Module]int
}

// loadings returns the loading of each edited file whose imports have changed.
func (c *Ledger) loadings(side int) (all []loading) {
	sameKey := func(a, b *project.Module) bool { return c.key(a) == c.key(b) }
	for _, file := range c.edited[side] {
		if c.sides()[side].IsTest(file) {
			continue
		}
		own, other := c.sides()[side].Module(file), c.sides()[1-side].Module(file)
		if other != nil && !slices.EqualFunc(c.loadsOf(own), c.loadsOf(other), sameKey) {
			all = append(all, loading{file, c.loadedWith(own)})
		}
	}
	return all
}

// loadedWith returns the order, from 1, in which modules finish loading when one is imported.
func (c *Ledger) loadedWith(first *project.Module) map[*project.Module]int {
	places, finished := map[*project.Module]int{}, 0
	var load func(m *project.Module)
	load = func(m *project.Module) {
		if _, seen := places[m]; seen {
			return
		}
		places[m] = 0
		for _, next := range c.loadsOf(m) {
			load(next)
		}
		finished++
		places[m] = finished
	}
	load(first)
	return places
}

func (c *Ledger) loadsOf(m *project.Module) []*project.Module {
	return c.loads.Get(m, func() []*project.Module { return loadedBy(m, m.Tree) })
}

// loadedBy returns the project's modules that top-level code imports, in order.
func loadedBy(m *project.Module, code *pyast.Node) []*project.Module {
	return importedBy(m, code, false)
}

func importedBy(m *project.Module, code *pyast.Node, inFunctions bool) (loaded []*project.Module) {
	code.Walk(func(n *pyast.Node) bool {
		if n.Is("Import", "ImportFrom") {
			for _, alias := range n.List("names") {
				for _, v := range m.Loads(n, alias) {
					if next, ours := v.(*project.Module); ours && !slices.Contains(loaded, next) {
						loaded = append(loaded, next)
					}
				}
			}
		}
		return (inFunctions || !project.IsDef(n)) && n.Child("test").LastName() != "TYPE_CHECKING"
	})
	return loaded
}
