package likely

import (
	"maps"
	"slices"

	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// Namespace holds the names that a module or a class body leaves bound. Callers must not change it.
type Namespace struct {
	Bindings map[string]*Binding
	// All is what could be read of __all__. AllIsComplete means that there is one, and that this is the whole of it.
	All           []string
	AllIsComplete bool
	// HasUnknownStar means that a star import which cannot be followed may bind more names.
	HasUnknownStar bool

	owner   Definition
	inCycle bool // it would be different if the import cycle were entered at another module
}

// Binding is the statement that gives a name its meaning.
type Binding struct {
	Module    *project.Module
	Statement *pyast.Node
	Value     *pyast.Node // of an assignment, or nil
	Import    *Import     // nil for any other statement
	Temporary bool        // it is a variable of a loop, or the target of a with statement
	Instance  bool        // a method assigns it to self

	writable bool // it is a property with a setter
}

// Namespace returns the names of a module or a class. A class's do not include those that it inherits.
func (d Definition) Namespace() *Namespace {
	return ask(d.Module, func(r *resolver) *Namespace { return r.namespace(d) })
}

// namespace reads a module or class. Within an import cycle it gives the names that are bound so far, as Python does.
//
// Those depend on where the cycle is entered. So that no answer depends on the order of the questions, each module
// of a cycle is read as if it were imported first, and that reading is not used while another module is read.
func (r *resolver) namespace(owner Definition) *Namespace {
	key, outer := owner.site(), r.reading
	if space := r.partial[key]; space != nil {
		if space != outer {
			r.cycles++
		}
		return space
	}
	if space := r.namespaces[key]; space != nil && (outer == nil || !space.inCycle) {
		return space
	}
	space := &Namespace{owner: owner, Bindings: map[string]*Binding{}}
	cycles, following := r.cycles, r.following
	r.partial[key], r.reading, r.following = space, space, map[*Binding]bool{}
	r.readBody(space)
	r.reading, r.following = outer, following
	space.inCycle = r.cycles != cycles
	if outer == nil || !space.inCycle {
		r.namespaces[key] = space
		delete(r.partial, key)
	}
	if outer == nil {
		clear(r.partial)
	}
	return space
}

// platformNames mark a test such as sys.platform == "win32" or os.name == "nt".
var platformNames = pyast.Names("platform os")

// readBody reads the statements that package project finds to run, and then those meant for other platforms.
func (r *resolver) readBody(space *Namespace) {
	owner := space.owner
	if owner.Node == nil {
		return
	}
	statements := owner.Module.Statements()
	if owner.Kind == Class {
		statements = owner.Module.Defined(owner.Node).(*project.Class).Statements()
	}
	for _, statement := range statements {
		if !statement.Script {
			r.read(space, statement.Node)
		}
	}
	if len(statements) == 0 && owner.Kind == Class { // the class is defined only on another platform
		r.readBranches(space, owner.Node.Body())
	}
	for _, stmt := range owner.Node.Body() {
		if stmt.Is(pyast.If) && syntax.HasLastName(stmt.Test(), platformNames) {
			r.addOtherPlatforms(space, stmt)
		}
	}
	if owner.Kind == Class {
		space.addInstanceAttributes()
	}
}

// addOtherPlatforms adds the names that only the branches not taken here bind.
func (r *resolver) addOtherPlatforms(space *Namespace, stmt *pyast.Node) {
	other := *space
	other.Bindings = maps.Clone(space.Bindings)
	r.read(&other, stmt)
	maps.Copy(other.Bindings, space.Bindings)
	space.Bindings, space.All = other.Bindings, slices.Concat(space.All, other.All)
}

func (r *resolver) read(space *Namespace, stmt *pyast.Node) {
	switch stmt.Kind {
	case pyast.FunctionDef, pyast.AsyncFunctionDef, pyast.ClassDef:
		space.define(stmt)
	case pyast.Assign, pyast.AnnAssign:
		for _, target := range project.Targets(stmt) {
			space.assign(stmt, target)
			if target.ID() == "__all__" && stmt.Value() != nil {
				space.All, space.AllIsComplete = r.namesIn(space, stmt.Value())
			}
		}
	case pyast.TypeAlias:
		space.assign(stmt, stmt.AliasName())
	case pyast.AugAssign, pyast.Expr:
		r.updateAll(space, stmt)
	case pyast.Import, pyast.ImportFrom:
		for _, alias := range stmt.Aliases() {
			r.readImport(space, project.Import{Module: space.owner.Module, Statement: stmt, Alias: alias})
		}
	case pyast.Delete:
		for _, name := range project.BoundBy(stmt) {
			delete(space.Bindings, name)
		}
	default:
		r.readUndecided(space, stmt)
	}
}

// readUndecided reads a compound statement whose course is not known.
func (r *resolver) readUndecided(space *Namespace, stmt *pyast.Node) {
	switch stmt.Kind {
	case pyast.If:
		if test := stmt.Test(); test.LastName() == "TYPE_CHECKING" || mentions(test, "__name__") {
			r.readBranches(space, stmt.OrElse())
		} else {
			r.readBranches(space, stmt.Body(), stmt.OrElse())
		}
	case pyast.Try, pyast.TryStar:
		success := slices.Concat(stmt.Body(), stmt.OrElse())
		r.readBranches(space, slices.Insert(bodies(stmt.Handlers()), 0, success)...)
		r.readBranches(space, stmt.FinalBody())
	case pyast.Match:
		r.readBranches(space, bodies(stmt.Cases())...)
	case pyast.For, pyast.While, pyast.With:
		before := maps.Clone(space.Bindings)
		r.readBranches(space, slices.Concat(stmt.Body(), stmt.OrElse()))
		for _, name := range project.BoundBy(stmt) {
			definedInWith := stmt.Is(pyast.With) && space.Bindings[name] != nil
			if before[name] == nil && !definedInWith {
				space.Bindings[name] = &Binding{Module: space.owner.Module, Statement: stmt, Temporary: true}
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
func (r *resolver) readBranches(space *Namespace, branches ...[]*pyast.Node) {
	before := *space
	merged, all, complete := maps.Clone(before.Bindings), before.All, before.AllIsComplete
	for _, branch := range branches {
		space.Bindings = maps.Clone(before.Bindings)
		space.All, space.AllIsComplete = slices.Clip(before.All), before.AllIsComplete
		for _, stmt := range branch {
			r.read(space, stmt)
		}
		for name, b := range space.Bindings {
			old, first := before.Bindings[name], merged[name]
			if b != old && (first == old || first.isUnresolvedImport() && b.showsDefinition()) {
				merged[name] = b
			}
		}
		if !slices.Equal(space.All, before.All) || space.AllIsComplete != before.AllIsComplete {
			all, complete = slices.Concat(all, space.All), space.AllIsComplete
		}
	}
	space.Bindings, space.All, space.AllIsComplete = merged, all, complete
}

func (b *Binding) isUnresolvedImport() bool { return b.Import != nil && b.Import.From == nil }

// showsDefinition reports whether it is a def, a class, or an import from the project.
func (b *Binding) showsDefinition() bool {
	if b.Import != nil {
		return b.Import.From != nil
	}
	return b.Statement.Is(pyast.FunctionDef, pyast.AsyncFunctionDef, pyast.ClassDef)
}

// define binds a def or a class. A setter or a deleter only extends its property.
func (space *Namespace) define(stmt *pyast.Node) {
	name := stmt.Binds()
	if old := space.Bindings[name]; old != nil && Decorated(stmt, "setter", "deleter") {
		extended := *old
		extended.writable = old.writable || Decorated(stmt, "setter")
		space.Bindings[name] = &extended
		return
	}
	space.Bindings[name] = &Binding{Module: space.owner.Module, Statement: stmt}
}

// assign binds the names in a target. Neither an annotation alone nor f = wrap(f) hides a definition.
func (space *Namespace) assign(stmt, target *pyast.Node) {
	for _, a := range project.Unpack(target, stmt.Value()) {
		if old := space.Bindings[a.Name]; old != nil {
			wraps := old.showsDefinition() && a.Value.Is(pyast.Call) && mentions(a.Value, a.Name)
			if wraps || stmt.Value() == nil {
				continue
			}
		}
		space.Bindings[a.Name] = &Binding{Module: space.owner.Module, Statement: stmt, Value: a.Value}
	}
}

// addInstanceAttributes adds what a class's methods assign to self. The constructor's assignments come first.
func (space *Namespace) addInstanceAttributes() {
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
			storesOnSelf := n.Is(pyast.Attribute) && n.Ctx() == pyast.Store && n.Value().ID() == self
			if storesOnSelf && space.Bindings[n.Attr()] == nil {
				space.Bindings[n.Attr()] = instanceBinding(space.owner.Module, n)
			}
			return !n.Is(pyast.ClassDef)
		})
	}
}

// instanceBinding returns the binding that a store to self.x makes.
func instanceBinding(m *project.Module, target *pyast.Node) *Binding {
	stmt := target
	for len(stmt.Body()) == 0 && !stmt.Is(pyast.Assign, pyast.AnnAssign, pyast.AugAssign) {
		stmt = m.Parent(stmt)
	}
	b := &Binding{Module: m, Statement: stmt, Instance: true}
	if stmt.Is(pyast.Assign, pyast.AnnAssign) && stmt == m.Parent(target) {
		b.Value = stmt.Value()
	}
	return b
}
