package project

import (
	"maps"
	"slices"

	"asbefore/internal/python/pyast"
)

// This file is the abstract interpreter for the code that runs on import: top levels and class bodies.

// Statement is a statement that runs when a module is imported or a class is defined. Where the evaluator knows
// which branch of an if or try is taken, the branch's statements stand in its place.
type Statement struct {
	Node  *pyast.Node
	Binds []string // "*" stands for any name
	// Script marks the if statement that runs only when the module is the main program.
	Script bool
}

// binding is one assignment to a variable. Its value is worked out when it is first needed.
type binding struct {
	node  *pyast.Node // the expression, def, class or import alias that gives the value; nil if it is unknown
	name  string      // what a star import takes from its module
	maybe bool        // the variable may be unbound
	epoch int         // the module's, when the assignment ran; -1 after branches that disagree

	evaluation
}

// variables maps the bound names of a scope to their bindings. It is nil where control cannot arrive.
type variables map[string]*binding

// frame executes the statements of a module or class body abstractly.
type frame struct {
	module     *Module
	outer      *frame // the module's frame, for a class body
	vars       variables
	statements []Statement
	undecided  int // the depth of compound statements whose course is unknown
}

// block runs statements, and reports whether control may reach their end.
func (f *frame) block(body []*pyast.Node) bool {
	for _, stmt := range body {
		if f.vars == nil {
			break
		}
		f.statement(stmt)
	}
	return f.vars != nil
}

func (f *frame) statement(stmt *pyast.Node) {
	m := f.module
	m.live[stmt] = true
	if stmt.Is(pyast.If) && f.decideIf(stmt) || stmt.Is(pyast.Try) && f.decideTry(stmt) {
		return
	}
	if f.undecided == 0 {
		f.statements = append(f.statements, Statement{Node: stmt, Binds: BoundBy(stmt)})
	}
	switch stmt.Kind {
	case pyast.Assign, pyast.AnnAssign:
		f.assign(stmt)
	case pyast.AugAssign:
		f.recordReads(stmt.Target(), stmt.Value())
		f.bindTarget(stmt.Target(), stmt)
	case pyast.FunctionDef, pyast.AsyncFunctionDef, pyast.ClassDef:
		f.define(stmt)
	case pyast.Import, pyast.ImportFrom:
		f.importNames(stmt)
	case pyast.Delete:
		f.recordReads(stmt)
		for _, name := range BoundBy(stmt) {
			f.bind(name, nil)
		}
	case pyast.If, pyast.Try, pyast.TryStar, pyast.For, pyast.While, pyast.With, pyast.Match:
		f.runUndecided(stmt)
	default:
		f.recordReads(stmt)
		f.havoc(BoundBy(stmt), false)
		if stmt.Is(pyast.Raise) && f.undecided > 0 {
			f.vars = nil
		}
	}
}

// recordReads records which binding each name in the expressions reads at this point.
func (f *frame) recordReads(nodes ...*pyast.Node) {
	for _, root := range nodes {
		root.Walk(func(n *pyast.Node) bool {
			if n.Is(pyast.NamedExpr) && !Deferred(n.In) {
				f.havoc([]string{n.Target().ID()}, true)
			}
			return true
		})
		root.Walk(func(n *pyast.Node) bool {
			if n.Is(pyast.Call) && !Deferred(n.In) {
				f.module.epoch++
			} else if n.Is(pyast.Name) && n.In != nil && !f.module.runsLater(n.In) {
				f.read(n)
				if f.module.lazyNames[n.ID()] {
					f.module.epoch++
				}
			}
			return true
		})
	}
}

// runsLater is Deferred, except for a generator expression that a builtin consumes at once.
func (s *syntax) runsLater(scope *pyast.Scope) bool {
	for ; scope.Node.Is(pyast.GeneratorExp); scope = scope.Parent {
		if call := s.parents[scope.Node]; !call.Is(pyast.Call) || !consumers[call.Func().LastName()] {
			return true
		}
	}
	return Deferred(scope)
}

var consumers = pyast.Names("tuple list set frozenset dict sorted sum min max any all join")

func (f *frame) read(n *pyast.Node) {
	name := n.ID()
	switch owner := n.In.Owner(name); {
	case owner.Kind == pyast.ClassScope && f.vars[name] != nil:
		f.module.reads[n] = read{f.vars[name], owner.Node}
	case owner.Kind == pyast.ClassScope || owner.Kind == pyast.ModuleScope:
		globals := f
		if f.outer != nil {
			globals = f.outer
		}
		f.module.reads[n] = read{binding: globals.vars.get(name)}
	}
}

// get returns a name's binding. After a star import that cannot be followed, any name may be bound.
func (v variables) get(name string) *binding {
	if b := v[name]; b != nil {
		return b
	}
	return v["*"]
}

// bind sets a variable, or deletes it if b is nil.
func (f *frame) bind(name string, b *binding) {
	m := f.module
	switch old := f.vars[name]; {
	case f.outer != nil:
	case old != nil && old.epoch != m.epoch:
		m.changed[name] = true
	case old == nil && m.epoch > 0 && m.Project.Python.IsBuiltin(name):
		m.hidBuiltin[name] = true
	}
	if b == nil {
		delete(f.vars, name)
		return
	}
	b.epoch = m.epoch
	f.vars[name] = b
}

// havoc gives variables unknown values. If maybe is set, those that were unbound may stay so.
func (f *frame) havoc(names []string, maybe bool) {
	for _, name := range names {
		old := f.vars[name]
		f.bind(name, &binding{maybe: maybe && (old == nil || old.maybe)})
	}
}

func (f *frame) assign(stmt *pyast.Node) {
	value, targets := stmt.Value(), Targets(stmt)
	f.recordReads(value, stmt.Annotation())
	f.recordReads(targets...)
	if value == nil {
		return
	}
	for _, target := range targets {
		f.bindTarget(target, value)
		if len(targets) > 1 && target.Is(pyast.Name) {
			f.vars[target.ID()].shared = true
		}
	}
}

func (f *frame) bindTarget(target, value *pyast.Node) {
	for _, assignment := range Unpack(target, value) {
		f.bind(assignment.Name, &binding{node: assignment.Value})
	}
}

func (f *frame) define(stmt *pyast.Node) {
	for _, field := range stmt.Fields {
		if field.Name != pyast.FieldBody {
			f.recordReads(field.Nodes...)
		}
	}
	if stmt.Is(pyast.ClassDef) {
		body := &frame{module: f.module, outer: f, vars: variables{}}
		if f.outer != nil {
			body.outer = f.outer
		}
		body.block(stmt.Body())
		f.module.bodies[stmt] = body
	}
	if slices.ContainsFunc(stmt.Decorators(), func(d *pyast.Node) bool { return d.LastName() != "overload" }) {
		f.module.epoch++
	}
	f.bind(stmt.Binds(), &binding{node: stmt})
	if hasDecorator(stmt, "overload") {
		delete(f.module.changed, stmt.Binds())
	}
}

// decideIf runs the branch that an if statement surely takes, if there is one.
func (f *frame) decideIf(stmt *pyast.Node) bool {
	m, test, epoch := f.module, stmt.Test(), f.module.epoch
	f.recordReads(test)
	holds, known := m.truth(test)
	if !known {
		return false
	}
	m.epoch = epoch
	if holds {
		f.block(stmt.Body())
		return true
	}
	switch {
	case test.LastName() == "TYPE_CHECKING":
		f.forTypeCheckers(stmt.Body())
	case comparesName(test):
		f.statements = append(f.statements, Statement{Node: stmt, Script: true})
	}
	f.block(stmt.OrElse())
	return true
}

// comparesName recognises the test of if __name__ == "__main__", either way round.
func comparesName(test *pyast.Node) bool {
	if !test.Is(pyast.Compare) {
		return false
	}
	return test.Left().LastName() == "__name__" || test.FirstComparator().LastName() == "__name__"
}

// forTypeCheckers keeps the imports and aliases of a block that never runs, for annotations to use.
func (f *frame) forTypeCheckers(body []*pyast.Node) {
	for _, stmt := range body {
		for _, alias := range stmt.Aliases() {
			f.module.typing[alias.Binds()] = alias
		}
		if names := BoundBy(stmt); stmt.Is(pyast.Assign, pyast.AnnAssign) && len(names) == 1 && stmt.Value() != nil {
			f.module.typing[names[0]] = stmt.Value()
		}
		if stmt.Is(pyast.If) {
			f.forTypeCheckers(slices.Concat(stmt.OrElse(), stmt.Body()))
		}
	}
}

// decideTry runs a try statement whose body surely succeeds, or surely fails at its first statement.
func (f *frame) decideTry(stmt *pyast.Node) bool {
	body := stmt.Body()
	course := slices.Concat(body, stmt.OrElse())
	for i, step := range body {
		stale := slices.ContainsFunc(body[:i], func(s *pyast.Node) bool { return len(BoundBy(s)) > 0 })
		raises, known := f.failure(step, stale)
		if !known || raises != "" && step.Is(pyast.Import, pyast.ImportFrom) && len(step.Aliases()) > 1 {
			return false
		}
		if raises != "" {
			handler := f.handler(stmt, raises)
			if handler == nil || handler.Binds() != "" {
				return false
			}
			course = slices.Concat(body[:i], handler.Body())
			break
		}
	}
	f.block(slices.Concat(course, stmt.FinalBody()))
	return true
}

// failure returns the builtin exception that a simple statement raises, or "" if it succeeds.
// If stale is set, earlier statements have yet to bind their names.
func (f *frame) failure(stmt *pyast.Node, stale bool) (raises string, known bool) {
	m, value := f.module, stmt.Value()
	assignsOneName := stmt.Is(pyast.Assign) && len(stmt.Targets()) == 1 && stmt.FirstTarget().Is(pyast.Name)
	switch {
	case stmt.Is(pyast.Import, pyast.ImportFrom):
		return m.importFailure(stmt)
	case stmt.Is(pyast.Pass):
		return "", true
	case !stmt.Is(pyast.Expr) && !assignsOneName:
		return "", false
	case value.Is(pyast.Constant):
		return "", true
	case !value.Is(pyast.Name) || stale:
		return "", false
	}
	f.recordReads(value)
	name := value.ID()
	mayBeImplicit := m.Project.Python.IsBuiltin(name) || name[0] == '_' || m.Submodule(name) != nil
	if m.reads[value].binding == nil && !mayBeImplicit {
		return "NameError", len(m.rebinders(name))+len(m.Project.patches(builtins, name)) == 0
	}
	return "", certain(m.resolve(value)) != nil
}

// handler returns the clause that surely catches a builtin exception, or nil.
func (f *frame) handler(try *pyast.Node, raised string) *pyast.Node {
	for _, clause := range try.Handlers() {
		caught := clause.List(pyast.FieldType)
		if len(caught) == 0 {
			return clause
		}
		f.recordReads(caught...)
		if caught[0].Is(pyast.Tuple) {
			caught = caught[0].Elts()
		}
		for _, class := range caught {
			name := ExternalName(f.module.resolve(class))
			if slices.Contains(f.module.Project.outside("builtins."+raised).bases, name) {
				return clause
			}
			if name == "" || name == "builtins.ModuleNotFoundError" {
				return nil
			}
		}
	}
	return nil
}

// runUndecided runs a compound statement whose course is unknown, and keeps what holds on every course.
func (f *frame) runUndecided(stmt *pyast.Node) {
	f.undecided++
	defer func() { f.undecided-- }()
	f.module.epoch++
	before := f.vars
	branch := func(start variables, body ...*pyast.Node) variables {
		f.vars = maps.Clone(start)
		f.block(body)
		return f.vars
	}
	if stmt.Is(pyast.If) {
		f.vars = merge(branch(before, stmt.Body()...), branch(before, stmt.OrElse()...))
		return
	}
	// Any prefix of the statement may have run when a handler, a later round or the code after it starts.
	f.vars = maps.Clone(before)
	f.havocAllOf(stmt)
	midway := f.vars
	if stmt.Is(pyast.Try, pyast.TryStar) {
		after := branch(before, slices.Concat(stmt.Body(), stmt.OrElse())...)
		for _, clause := range stmt.Handlers() {
			f.vars = maps.Clone(midway)
			f.recordReads(clause.Type())
			handled := branch(midway, clause.Body()...)
			delete(handled, clause.Binds())
			after = merge(after, handled)
		}
		f.vars = branch(after, stmt.FinalBody()...)
		return
	}
	for _, part := range slices.Concat([]*pyast.Node{stmt}, stmt.Cases()) {
		for _, field := range part.Fields {
			f.vars = maps.Clone(midway)
			if field.Name == pyast.FieldBody || field.Name == pyast.FieldOrelse {
				f.block(field.Nodes)
			} else if field.Name != pyast.FieldCases {
				f.recordReads(field.Nodes...)
			}
		}
	}
	f.vars = midway
}

// havocAllOf gives unknown values to all that a compound statement may bind, and allows for what it may unbind.
func (f *frame) havocAllOf(stmt *pyast.Node) {
	f.havoc(BoundBy(stmt), true)
	stmt.Walk(func(n *pyast.Node) bool {
		switch {
		case n.Is(pyast.Alias) && n.Name() == "*":
			f.importStar(n, true)
		case n.In == stmt.In && n.Binds() != "" && (n.Is(pyast.ExceptHandler) || n.Ctx() == pyast.Del):
			f.bind(n.Binds(), &binding{maybe: true})
		}
		return true
	})
}

// merge joins the variables at the ends of two branches. It changes a.
func merge(a, b variables) variables {
	if a == nil {
		return b
	}
	if b == nil {
		return a
	}
	for name, x := range a {
		if y := b[name]; x != y {
			a[name] = &binding{maybe: y == nil || x.maybe || y.maybe, epoch: -1}
		}
	}
	for name := range b {
		if a[name] == nil {
			a[name] = &binding{maybe: true, epoch: -1}
		}
	}
	return a
}
