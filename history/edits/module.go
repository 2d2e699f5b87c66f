package edits

import (
	"slices"
	"strings"

	"asbefore/internal/project"
	"asbefore/internal/pyast"
)

// moduleUnit describes a module's names, or what importing it does.
func (s *scan) moduleUnit(kind kind, library string) {
	switch m := s.module; kind {
	case namespace:
		for _, name := range m.Names() {
			s.link(variable, project.Variable{Module: m, Name: name}, "")
		}
	case effects:
		for _, stmt := range m.Statements() {
			if !stmt.Script && !m.Quiet(stmt.Node) {
				s.effect(stmt.Node)
			}
		}
	case settings:
		s.settings(library)
	case setups:
		s.setups(library)
	}
}

// effect prints a top-level statement that does more than define something.
func (s *scan) effect(stmt *pyast.Node) {
	switch {
	case stmt.Is("ClassDef"):
		s.write(s.ledger.key(s.module.Defined(stmt)))
		s.link(defined, s.module.Defined(stmt), "")
		for _, inner := range s.module.Defined(stmt).(*project.Class).Statements() {
			if !s.module.Quiet(inner.Node) {
				s.effect(inner.Node)
			}
		}
	case project.IsDef(stmt):
		s.write(s.ledger.key(s.module.Defined(stmt)))
		if s.decorators(stmt) {
			s.write(docstring(stmt))
		}
		for _, param := range stmt.Params() {
			s.node(param.Default)
		}
	case stmt.Is("Import", "ImportFrom"):
		for _, alias := range stmt.List("names") {
			s.importEffect(stmt, alias)
		}
	default:
		s.node(stmt)
	}
}

func (s *scan) importEffect(stmt, alias *pyast.Node) {
	v, quiet := s.module.Imported(stmt, alias)
	if quiet {
		return
	}
	loads := s.module.Loads(stmt, alias)
	for _, loaded := range loads {
		if line := "load " + s.ledger.key(loaded) + "\n"; !strings.Contains(s.text.String(), line) {
			s.text.WriteString(line)
		}
	}
	// Taking a name that may not exist can fail.
	if variable, unknown := v.(project.Variable); len(loads) == 0 || project.ExternalName(v) != "" || unknown && !variable.Stable {
		s.write(alias.Word("name"))
	}
}

// topLevel describes a module's own code: what importing it does, and the data that it leaves for its users.
func (s *scan) topLevel(u *unit) {
	m := s.module
	s.write("module")
	s.moduleUnit(effects, "")
	for _, stmt := range m.Statements() {
		if stmt.Script { // compared as text: it does not run on import
			script := s.ledger.newScan(m, stmt.Node)
			script.inline = true
			script.node(stmt.Node)
			s.write(script.text.String())
		}
	}
	m.Tree.Walk(func(n *pyast.Node) bool {
		for _, annotation := range slices.Concat(n.List("annotation"), n.List("returns")) {
			if annotation.In != nil && !project.Deferred(annotation.In) && m.EvaluatesBadly(annotation) {
				s.write(spelling(annotation))
			}
		}
		return true
	})
	if old, ok := u.both[0].(*project.Callable); ok {
		s.exports(old.Module)
	}
}

// exports prints what this side has under the public names of data that the old module defined or, as a package, imported.
func (s *scan) exports(old *project.Module) {
	for _, stmt := range old.Statements() {
		imports := stmt.Node.Is("Import", "ImportFrom")
		for _, name := range stmt.Binds {
			if name[0] == '_' || project.IsDef(stmt.Node) || imports && !strings.HasSuffix(old.Path, "__init__.py") {
				continue
			}
			switch v := s.module.Global(name); {
			case imports:
				if _, ours := old.Global(name).(project.External); !ours {
					s.write(name, s.ledger.key(v))
				}
			case stmt.Node.Is("ClassDef"):
				s.write(name)
				s.classData(v)
			case old.Quiet(stmt.Node) && isTypeAlias(old, stmt.Node):
			default:
				s.write(name)
				s.value(v, tested)
			}
		}
	}
}

func isTypeAlias(m *project.Module, stmt *pyast.Node) bool {
	value := stmt.Child("value")
	return stmt.Is("TypeAlias") || value.Is("Subscript", "BinOp") && m.Annotation(value).String() != "Any" ||
		value.Is("Call") && strings.HasPrefix(project.ExternalName(m.Resolve(value.Child("func"))), "typing.")
}

// classData links a class statement, and the public attributes that both sides give it other than by def.
func (s *scan) classData(v project.Value) {
	s.value(v, tested)
	if class, ok := v.(*project.Class); ok && s.ledger.side(class.Module) == 0 {
		for _, stmt := range class.Statements() {
			for _, name := range stmt.Binds {
				if name[0] != '_' && stmt.Node.Scope == nil {
					s.link(member, class, name)
				}
			}
		}
	}
}
