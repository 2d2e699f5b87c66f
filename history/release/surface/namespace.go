package surface

import (
	"maps"
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python/pyast"
)

// scope names a module or a class statement. Equal files share their nodes, so it takes both.
type scope struct {
	module *project.Module
	node   *pyast.Node
}

// namespace holds the names that a module or a class body leaves bound.
type namespace struct {
	owner    Definition
	bindings map[string]*binding
	all      []string // what is known of __all__
	closed   bool     // all is the whole of it
	starred  bool     // a star import that cannot be followed may bind more
}

// binding is the statement that gives a name its meaning.
type binding struct {
	stmt  *pyast.Node
	value *pyast.Node // of an assignment

	alias   *pyast.Node     // of an import
	from    *project.Module // the module that it reads, if that is in the project
	name    string          // what it takes from there; "" for the module itself
	offered bool            // the source of a star import offers the name

	scratch  bool // the target of a for or with statement
	instance bool
	writable bool
	busy     bool // it is being followed, so meeting it again is a cycle
}

// namespace reads a module or class once. In an import cycle it gives the names that are bound so far.
func (s *Surface) namespace(owner Definition) *namespace {
	key := scope{owner.Module, owner.Node}
	if space := s.namespaces[key]; space != nil {
		return space
	}
	space := &namespace{owner: owner, bindings: map[string]*binding{}}
	s.namespaces[key] = space
	if owner.Node == nil {
		return space
	}
	statements := owner.Module.Statements()
	if owner.Kind == Class {
		statements = owner.Module.Defined(owner.Node).(*project.Class).Statements()
	}
	for _, statement := range statements {
		if !statement.Script {
			s.read(space, statement.Node)
		}
	}
	if len(statements) == 0 && owner.Kind == Class { // it is defined only on another platform
		s.readBranches(space, owner.Node.List("body"))
	}
	for _, stmt := range owner.Node.List("body") {
		if stmt.Is("If") && mentions(stmt.Child("test"), "platform", "os") {
			other := &namespace{owner: owner, bindings: maps.Clone(space.bindings), all: space.all, closed: space.closed}
			s.read(other, stmt)
			maps.Copy(other.bindings, space.bindings)
			space.bindings, space.all = other.bindings, slices.Concat(space.all, other.all)
		}
	}
	if owner.Kind == Class {
		space.readInstance()
	}
	return space
}

func (s *Surface) read(space *namespace, stmt *pyast.Node) {
	switch stmt.Kind {
	case "FunctionDef", "AsyncFunctionDef", "ClassDef":
		space.define(stmt)
	case "Assign", "AnnAssign":
		for _, target := range slices.Concat(stmt.List("targets"), stmt.List("target")) {
			space.assign(stmt, target, stmt.Child("value"))
			if target.Is("Name") && target.Word("id") == "__all__" && stmt.Child("value") != nil {
				space.all, space.closed = s.listed(space, stmt.Child("value"))
			}
		}
	case "TypeAlias":
		space.assign(stmt, stmt.Child("name"), stmt.Child("value"))
	case "AugAssign", "Expr":
		s.amendAll(space, stmt)
	case "Import", "ImportFrom":
		for _, alias := range stmt.List("names") {
			s.readImport(space, stmt, alias)
		}
	case "Delete":
		for _, name := range project.BoundBy(stmt) {
			delete(space.bindings, name)
		}
	case "If":
		if test := stmt.Child("test"); test.LastName() == "TYPE_CHECKING" || mentions(test, "__name__") {
			s.readBranches(space, stmt.List("orelse"))
		} else {
			s.readBranches(space, stmt.List("body"), stmt.List("orelse"))
		}
	case "Try", "TryStar":
		s.readBranches(space, append([][]*pyast.Node{slices.Concat(stmt.List("body"), stmt.List("orelse"))}, bodies(stmt.List("handlers"))...)...)
		s.readBranches(space, stmt.List("finalbody"))
	case "Match":
		s.readBranches(space, bodies(stmt.List("cases"))...)
	case "For", "While", "With":
		known := maps.Clone(space.bindings)
		s.readBranches(space, slices.Concat(stmt.List("body"), stmt.List("orelse")))
		for _, name := range project.BoundBy(stmt) {
			if b := space.bindings[name]; known[name] == nil && (b == nil || !stmt.Is("With")) {
				space.bindings[name] = &binding{stmt: stmt, scratch: true}
			}
		}
	}
}

func bodies(clauses []*pyast.Node) (all [][]*pyast.Node) {
	for _, clause := range clauses {
		all = append(all, clause.List("body"))
	}
	return all
}

// readBranches reads blocks of which one runs. The first to bind a name decides it, unless it is an import that
// cannot be followed and a later one shows a definition, as the fallback for a compiled module does.
func (s *Surface) readBranches(space *namespace, branches ...[]*pyast.Node) {
	before := *space
	merged, all, closed := maps.Clone(before.bindings), before.all, before.closed
	for _, branch := range branches {
		space.bindings, space.all, space.closed = maps.Clone(before.bindings), slices.Clip(before.all), before.closed
		for _, stmt := range branch {
			s.read(space, stmt)
		}
		for name, b := range space.bindings {
			first := merged[name]
			if b != before.bindings[name] && (first == before.bindings[name] || first.alias != nil && first.from == nil && b.defines()) {
				merged[name] = b
			}
		}
		if !slices.Equal(space.all, before.all) || space.closed != before.closed {
			all, closed = slices.Concat(all, space.all), space.closed
		}
	}
	space.bindings, space.all, space.closed = merged, all, closed
}

func (b *binding) defines() bool {
	return b.from != nil || b.stmt.Is("FunctionDef", "AsyncFunctionDef", "ClassDef")
}

func (space *namespace) define(stmt *pyast.Node) {
	name := stmt.Binds()
	if old := space.bindings[name]; old != nil && Decorated(stmt, "setter", "deleter") {
		extended := *old
		extended.writable = old.writable || Decorated(stmt, "setter")
		space.bindings[name] = &extended
		return
	}
	space.bindings[name] = &binding{stmt: stmt}
}

func (space *namespace) assign(stmt, target, value *pyast.Node) {
	switch {
	case target.Is("Tuple", "List"):
		for i, part := range target.List("elts") {
			if value.Is("Tuple", "List") && len(value.List("elts")) == len(target.List("elts")) {
				space.assign(stmt, part, value.List("elts")[i])
			} else {
				space.assign(stmt, part, nil)
			}
		}
	case target.Is("Name"):
		// Neither an annotation alone nor f = wrap(f) hides a definition.
		name := target.Word("id")
		old := space.bindings[name]
		if stays := old != nil && (stmt.Child("value") == nil || old.defines() && value.Is("Call") && mentions(value, name)); !stays {
			space.bindings[name] = &binding{stmt: stmt, value: value}
		}
	}
}

// readInstance adds the attributes that a class's methods assign to self. The constructor's assignments come first.
func (space *namespace) readInstance() {
	var methods []*pyast.Node
	for _, stmt := range space.owner.Node.List("body") {
		switch {
		case !project.IsDef(stmt) || len(stmt.Params()) == 0 || Decorated(stmt, "staticmethod", "classmethod"):
		case stmt.Word("name") == "__init__":
			methods = slices.Insert(methods, 0, stmt)
		default:
			methods = append(methods, stmt)
		}
	}
	for _, method := range methods {
		self := method.Params()[0].Name
		if method.Word("name") == "__new__" {
			self = "self"
		}
		method.Walk(func(n *pyast.Node) bool {
			if n.Is("Attribute") && n.Word("ctx") == "Store" && n.Child("value").Word("id") == self && space.bindings[n.Word("attr")] == nil {
				b := &binding{stmt: n, instance: true}
				for len(b.stmt.List("body")) == 0 && !b.stmt.Is("Assign", "AnnAssign", "AugAssign") {
					b.stmt = space.owner.Module.Parent(b.stmt)
				}
				if b.stmt.Is("Assign", "AnnAssign") && b.stmt == space.owner.Module.Parent(n) {
					b.value = b.stmt.Child("value")
				}
				space.bindings[n.Word("attr")] = b
			}
			return !n.Is("ClassDef")
		})
	}
}
