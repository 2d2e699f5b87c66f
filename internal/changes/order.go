package changes

import (
	"crypto/sha256"
	"fmt"
	"slices"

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
func (c *Changes) actsOf(m *project.Module) []act {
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
	side := s.changes.side(s.module)
	other := s.changes.sides()[1-side].Module(s.module.Path)
	if other == nil || !slices.Contains(s.changes.edited[side], s.module.Path) {
		return
	}
	own, theirs := s.changes.actsOf(s.module), s.changes.actsOf(other)
	twin := func(a act) int { return slices.IndexFunc(theirs, func(b act) bool { return a.name == b.name }) }
	at := -1
	for ; n != nil && at < 0; n = s.module.Parent(n) {
		at = slices.IndexFunc(own, func(a act) bool { return a.node == n })
	}
	if at < 0 || twin(own[at]) < 0 {
		return
	}
	var passed []string // only these can differ, so a statement that has kept its place prints nothing
	for _, a := range own[:at] {
		if i := twin(a); i >= 0 && (!a.quiet || !theirs[i].quiet) && !slices.ContainsFunc(theirs[:lastOf(theirs, own[at].name)], func(b act) bool { return b.name == a.name }) {
			passed = append(passed, a.name)
		}
	}
	if len(passed) > 0 {
		s.write("now after", passed)
	}
}

func lastOf(acts []act, name string) (last int) {
	for i, a := range acts {
		if a.name == name {
			last = i
		}
	}
	return last
}

// readsOnImport reports whether a name is evaluated on import, to something that is computed from state.
func (s *scan) readsOnImport(n *pyast.Node, v project.Value) bool {
	parent := s.module.Parent(n)
	_, isVariable := v.(project.Variable)
	_, isCallable := v.(*project.Callable)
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

// aliasUses prints the statements that use on import what an assignment has bound, as that may lead to the same state.
func (s *scan) aliasUses(m *project.Module, assignment *pyast.Node, seen map[*pyast.Node]bool) {
	if !assignment.Is("Assign", "AnnAssign") || assignment.In.Kind != pyast.ModuleScope {
		return
	}
	for _, alias := range project.BoundBy(assignment) {
		s.usesOnImport(m, alias, seen)
	}
}

// usesOnImport prints the statements that use a global on import. What they reach is not followed.
func (s *scan) usesOnImport(m *project.Module, name string, seen map[*pyast.Node]bool) {
	for _, use := range m.Uses(name) {
		if _, stmt := enclosing(use); stmt != nil && stmt.Scope == nil && !seen[stmt] && use.Node.Word("ctx") == "Load" {
			seen[stmt] = true
			part := s.changes.newScan(use.Module, stmt)
			part.node(stmt)
			s.write(part.text.String())
			s.aliasUses(use.Module, stmt, seen)
		}
	}
}

func callsMethod(code *pyast.Node, name string) (found bool) {
	code.Walk(func(n *pyast.Node) bool {
		found = found || n.Is("Attribute") && lastName(n) == name
		return !found
	})
	return found
}

// loadOrder prints which registrars each edited module loads, and in what order, where its imports have changed.
func (s *scan) loadOrder(side int) {
	if len(s.registrars) == 0 {
		return
	}
	sameKey := func(a, b *project.Module) bool { return s.changes.key(a) == s.changes.key(b) }
	for _, file := range s.changes.edited[side] {
		own, other := s.changes.sides()[side].Module(file), s.changes.sides()[1-side].Module(file)
		if other == nil || own.Project.IsTest(file) || slices.EqualFunc(loadedBy(own, own.Tree), loadedBy(other, other.Tree), sameKey) {
			continue
		}
		seen := map[*project.Module]bool{}
		var load func(m *project.Module)
		load = func(m *project.Module) {
			if seen[m] {
				return
			}
			seen[m] = true
			for _, next := range loadedBy(m, m.Tree) {
				load(next)
			}
			if slices.Contains(s.registrars, m) {
				s.write(file, "loads", s.changes.key(m))
			}
		}
		load(own)
	}
}

// loadedBy returns the project's modules that top-level code imports, in order.
func loadedBy(m *project.Module, code *pyast.Node) (loaded []*project.Module) {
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
		return !project.IsDef(n) && lastName(n.Child("test")) != "TYPE_CHECKING"
	})
	return loaded
}
