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
		s.readBranches(space, owner.Node.Body())
	}
	for _, stmt := range owner.Node.Body() {
		if stmt.Is(pyast.If) && mentions(stmt.Test(), "platform", "os") {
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
	case pyast.FunctionDef, pyast.AsyncFunctionDef, pyast.ClassDef:
		space.define(stmt)
	case pyast.Assign, pyast.AnnAssign:
		for _, target := range slices.Concat(stmt.Targets(), stmt.List(pyast.FieldTarget)) {
			space.assign(stmt, target, stmt.Value())
			if target.Is(pyast.Name) && target.ID() == "__all__" && stmt.Value() != nil {
				space.all, space.closed = s.listed(space, stmt.Value())
			}
		}
	case pyast.TypeAlias:
		space.assign(stmt, stmt.AliasName(), stmt.Value())
	case pyast.AugAssign, pyast.Expr:
		s.amendAll(space, stmt)
	case pyast.Import, pyast.ImportFrom:
		for _, alias := range stmt.Aliases() {
			s.readImport(space, stmt, alias)
		}
	case pyast.Delete:
		for _, name := range project.BoundBy(stmt) {
			delete(space.bindings, name)
		}
	case pyast.If:
		if test := stmt.Test(); test.LastName() == "TYPE_CHECKING" || mentions(test, "__name__") {
			s.readBranches(space, stmt.OrElse())
		} else {
			s.readBranches(space, stmt.Body(), stmt.OrElse())
		}
	case pyast.Try, pyast.TryStar:
		s.readBranches(space, append([][]*pyast.Node{slices.Concat(stmt.Body(), stmt.OrElse())}, bodies(stmt.Handlers())...)...)
		s.readBranches(space, stmt.FinalBody())
	case pyast.Match:
		s.readBranches(space, bodies(stmt.Cases())...)
	case pyast.For, pyast.While, pyast.With:
		known := maps.Clone(space.bindings)
		s.readBranches(space, slices.Concat(stmt.Body(), stmt.OrElse()))
		for _, name := range project.BoundBy(stmt) {
			if b := space.bindings[name]; known[name] == nil && (b == nil || !stmt.Is(pyast.With)) {
				space.bindings[name] = &binding{stmt: stmt, scratch: true}
			}
		}
	}
}

func bodies(clauses []*pyast.Node) (all [][]*pyast.Node) {
	for _, clause := range clauses {
		all = append(all, clause.Body())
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
	return b.from != nil || b.stmt.Is(pyast.FunctionDef, pyast.AsyncFunctionDef, pyast.ClassDef)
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
	case target.Is(pyast.Tuple, pyast.List):
		for i, part := range target.Elts() {
			if value.Is(pyast.Tuple, pyast.List) && len(value.Elts()) == len(target.Elts()) {
				space.assign(stmt, part, value.Elts()[i])
			} else {
				space.assign(stmt, part, nil)
			}
		}
	case target.Is(pyast.Name):
		// Neither an annotation alone nor f = wrap(f) hides a definition.
		name := target.ID()
		old := space.bindings[name]
		if stays := old != nil && (stmt.Value() == nil || old.defines() && value.Is(pyast.Call) && mentions(value, name)); !stays {
			space.bindings[name] = &binding{stmt: stmt, value: value}
		}
	}
}

// readInstance adds the attributes that a class's methods assign to self. The constructor's assignments come first.
func (space *namespace) readInstance() {
	var methods []*pyast.Node
	for _, stmt := range space.owner.Node.Body() {
		switch {
		case !project.IsDef(stmt) || len(stmt.Params()) == 0 || Decorated(stmt, "staticmethod", "classmethod"):
		case stmt.Name() == "__init__":
			methods = slices.Insert(methods, 0, stmt)
		default:
			methods = append(methods, stmt)
		}
	}
	for _, method := range methods {
		self := method.Params()[0].Name
		if method.Name() == "__new__" {
			self = "self"
		}
		method.Walk(func(n *pyast.Node) bool {
			if n.Is(pyast.Attribute) && n.Ctx() == pyast.Store && n.Value().ID() == self && space.bindings[n.Attr()] == nil {
				b := &binding{stmt: n, instance: true}
				for len(b.stmt.Body()) == 0 && !b.stmt.Is(pyast.Assign, pyast.AnnAssign, pyast.AugAssign) {
					b.stmt = space.owner.Module.Parent(b.stmt)
				}
				if b.stmt.Is(pyast.Assign, pyast.AnnAssign) && b.stmt == space.owner.Module.Parent(n) {
					b.value = b.stmt.Value()
				}
				space.bindings[n.Attr()] = b
			}
			return !n.Is(pyast.ClassDef)
		})
	}
}
