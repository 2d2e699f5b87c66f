package project

import (
	"maps"
	"slices"

	"asbefore/internal/pyast"
)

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
	tick  int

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
	guessing   int // the depth of compound statements whose course is unknown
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
	if stmt.Is("If") && f.decideIf(stmt) || stmt.Is("Try") && f.decideTry(stmt) {
		return
	}
	if f.guessing == 0 {
		f.statements = append(f.statements, Statement{Node: stmt, Binds: BoundBy(stmt)})
	}
	switch stmt.Kind {
	case "Assign", "AnnAssign":
		f.assign(stmt)
	case "AugAssign":
		f.note(stmt.Child("target"), stmt.Child("value"))
		f.bindTarget(stmt.Child("target"), stmt)
	case "FunctionDef", "AsyncFunctionDef", "ClassDef":
		f.define(stmt)
	case "Import", "ImportFrom":
		f.importNames(stmt)
	case "Delete":
		f.note(stmt)
		for _, name := range BoundBy(stmt) {
			f.bind(name, nil)
		}
	case "If", "Try", "TryStar", "For", "While", "With", "Match":
		f.guess(stmt)
	default:
		f.note(stmt)
		f.forget(BoundBy(stmt), false)
		if stmt.Is("Raise") && f.guessing > 0 {
			f.vars = nil
		}
	}
}

// note records which binding each name in the expressions reads at this point.
func (f *frame) note(nodes ...*pyast.Node) {
	for _, root := range nodes {
		root.Walk(func(n *pyast.Node) bool {
			if n.Is("NamedExpr") && !Deferred(n.In) {
				f.forget([]string{n.Child("target").Word("id")}, true)
			}
			return true
		})
		root.Walk(func(n *pyast.Node) bool {
			if n.Is("Call") && !Deferred(n.In) {
				f.module.tick++
			} else if n.Is("Name") && n.In != nil && !f.module.runsLater(n.In) {
				if f.read(n); f.module.lazyNames[n.Word("id")] {
					f.module.tick++
				}
			}
			return true
		})
	}
}

// runsLater is Deferred, except for a generator expression that a builtin consumes at once.
func (s *syntax) runsLater(scope *pyast.Scope) bool {
	for ; scope.Node.Is("GeneratorExp"); scope = scope.Parent {
		if call := s.parents[scope.Node]; !call.Is("Call") || !consumers[call.Child("func").LastName()] {
			return true
		}
	}
	return Deferred(scope)
}

var consumers = pyast.Names("tuple list set frozenset dict sorted sum min max any all join")

func (f *frame) read(n *pyast.Node) {
	name := n.Word("id")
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
	case old != nil && old.tick != m.tick:
		m.shifting[name] = true
	case old == nil && m.tick > 0 && m.Project.Python.IsBuiltin(name):
		m.shadowing[name] = true
	}
	if b == nil {
		delete(f.vars, name)
		return
	}
	b.tick = m.tick
	f.vars[name] = b
}

// forget gives variables unknown values. If maybe is set, those that were unbound may stay so.
func (f *frame) forget(names []string, maybe bool) {
	for _, name := range names {
		old := f.vars[name]
		f.bind(name, &binding{maybe: maybe && (old == nil || old.maybe)})
	}
}

func (f *frame) assign(stmt *pyast.Node) {
	value, targets := stmt.Child("value"), slices.Concat(stmt.List("targets"), stmt.List("target"))
	f.note(value, stmt.Child("annotation"))
	f.note(targets...)
	if value == nil {
		return
	}
	for _, target := range targets {
		f.bindTarget(target, value)
		if len(targets) > 1 && target.Is("Name") {
			f.vars[target.Word("id")].shared = true
		}
	}
}

func (f *frame) bindTarget(target, value *pyast.Node) {
	parts := target.List("elts")
	starred := func(n *pyast.Node) bool { return n.Is("Starred") }
	switch {
	case target.Is("Name"):
		f.bind(target.Word("id"), &binding{node: value})
	case value.Is("Tuple", "List") && len(parts) == len(value.List("elts")) && !slices.ContainsFunc(slices.Concat(parts, value.List("elts")), starred):
		for i, part := range parts {
			f.bindTarget(part, value.List("elts")[i])
		}
	default:
		f.forget(BoundBy(target), false)
	}
}

func (f *frame) define(stmt *pyast.Node) {
	for _, field := range stmt.Fields {
		if field.Name != "body" {
			f.note(field.Nodes...)
		}
	}
	if stmt.Is("ClassDef") {
		body := &frame{module: f.module, outer: f, vars: variables{}}
		if f.outer != nil {
			body.outer = f.outer
		}
		body.block(stmt.List("body"))
		f.module.bodies[stmt] = body
	}
	if slices.ContainsFunc(stmt.List("decorator_list"), func(d *pyast.Node) bool { return d.LastName() != "overload" }) {
		f.module.tick++
	}
	f.bind(stmt.Binds(), &binding{node: stmt})
	if hasDecorator(stmt, "overload") {
		delete(f.module.shifting, stmt.Binds())
	}
}

// decideIf runs the branch that an if statement surely takes, if there is one.
func (f *frame) decideIf(stmt *pyast.Node) bool {
	m, test, tick := f.module, stmt.Child("test"), f.module.tick
	f.note(test)
	holds, known := m.truth(test)
	if !known {
		return false
	}
	m.tick = tick
	if holds {
		f.block(stmt.List("body"))
		return true
	}
	switch {
	case test.LastName() == "TYPE_CHECKING":
		f.forTypeCheckers(stmt.List("body"))
	case test.Is("Compare") && (test.Child("left").LastName() == "__name__" || test.Child("comparators").LastName() == "__name__"):
		f.statements = append(f.statements, Statement{Node: stmt, Script: true})
	}
	f.block(stmt.List("orelse"))
	return true
}

// forTypeCheckers keeps the imports and aliases of a block that never runs, for annotations to use.
func (f *frame) forTypeCheckers(body []*pyast.Node) {
	for _, stmt := range body {
		for _, alias := range stmt.List("names") {
			f.module.typing[alias.Binds()] = alias
		}
		if names := BoundBy(stmt); stmt.Is("Assign", "AnnAssign") && len(names) == 1 && stmt.Child("value") != nil {
			f.module.typing[names[0]] = stmt.Child("value")
		}
		if stmt.Is("If") {
			f.forTypeCheckers(slices.Concat(stmt.List("orelse"), stmt.List("body")))
		}
	}
}

// decideTry runs a try statement whose body surely succeeds, or surely fails at its first statement.
func (f *frame) decideTry(stmt *pyast.Node) bool {
	body := stmt.List("body")
	course := slices.Concat(body, stmt.List("orelse"))
	for i, step := range body {
		raises, known := f.failure(step, slices.ContainsFunc(body[:i], func(s *pyast.Node) bool { return len(BoundBy(s)) > 0 }))
		if !known || raises != "" && step.Is("Import", "ImportFrom") && len(step.List("names")) > 1 {
			return false
		}
		if raises != "" {
			handler := f.handler(stmt, raises)
			if handler == nil || handler.Binds() != "" {
				return false
			}
			course = slices.Concat(body[:i], handler.List("body"))
			break
		}
	}
	f.block(slices.Concat(course, stmt.List("finalbody")))
	return true
}

// failure returns the builtin exception that a simple statement raises, or "" if it succeeds.
// If stale is set, earlier statements have yet to bind their names.
func (f *frame) failure(stmt *pyast.Node, stale bool) (raises string, known bool) {
	m, value := f.module, stmt.Child("value")
	switch {
	case stmt.Is("Import", "ImportFrom"):
		return m.importFailure(stmt)
	case stmt.Is("Pass"):
		return "", true
	case !stmt.Is("Expr") && (!stmt.Is("Assign") || len(stmt.List("targets")) > 1 || !stmt.Child("targets").Is("Name")):
		return "", false
	case value.Is("Constant"):
		return "", true
	case !value.Is("Name") || stale:
		return "", false
	}
	f.note(value)
	name := value.Word("id")
	if m.reads[value].binding == nil && !m.Project.Python.IsBuiltin(name) && name[0] != '_' && m.submodule(name) == nil {
		return "NameError", len(m.rebinders(name))+len(m.Project.patches(builtins, name)) == 0
	}
	return "", certain(m.resolve(value)) != nil
}

// handler returns the clause that surely catches a builtin exception, or nil.
func (f *frame) handler(try *pyast.Node, raised string) *pyast.Node {
	for _, clause := range try.List("handlers") {
		caught := clause.List("type")
		if len(caught) == 0 {
			return clause
		}
		f.note(caught...)
		if caught[0].Is("Tuple") {
			caught = caught[0].List("elts")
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

// guess runs a compound statement whose course is unknown, and keeps what holds on every course.
func (f *frame) guess(stmt *pyast.Node) {
	f.guessing++
	defer func() { f.guessing-- }()
	f.module.tick++
	before := f.vars
	branch := func(start variables, body ...*pyast.Node) variables {
		f.vars = maps.Clone(start)
		f.block(body)
		return f.vars
	}
	if stmt.Is("If") {
		f.vars = merge(branch(before, stmt.List("body")...), branch(before, stmt.List("orelse")...))
		return
	}
	// Any prefix of the statement may have run when a handler, a later round or the code after it starts.
	f.vars = maps.Clone(before)
	f.forgetAllOf(stmt)
	midway := f.vars
	if stmt.Is("Try", "TryStar") {
		after := branch(before, slices.Concat(stmt.List("body"), stmt.List("orelse"))...)
		for _, clause := range stmt.List("handlers") {
			f.vars = maps.Clone(midway)
			f.note(clause.Child("type"))
			handled := branch(midway, clause.List("body")...)
			delete(handled, clause.Binds())
			after = merge(after, handled)
		}
		f.vars = branch(after, stmt.List("finalbody")...)
		return
	}
	for _, part := range slices.Concat([]*pyast.Node{stmt}, stmt.List("cases")) {
		for _, field := range part.Fields {
			if f.vars = maps.Clone(midway); field.Name == "body" || field.Name == "orelse" {
				f.block(field.Nodes)
			} else if field.Name != "cases" {
				f.note(field.Nodes...)
			}
		}
	}
	f.vars = midway
}

func (f *frame) forgetAllOf(stmt *pyast.Node) {
	f.forget(BoundBy(stmt), true)
	stmt.Walk(func(n *pyast.Node) bool {
		switch {
		case n.Is("alias") && n.Word("name") == "*":
			f.importStar(n, true)
		case n.In == stmt.In && n.Binds() != "" && (n.Is("ExceptHandler") || n.Word("ctx") == "Del"):
			f.bind(n.Binds(), &binding{maybe: true})
		}
		return true
	})
}

func merge(a, b variables) variables {
	if a == nil {
		return b
	}
	if b == nil {
		return a
	}
	for name, x := range a {
		if y := b[name]; x != y {
			a[name] = &binding{maybe: y == nil || x.maybe || y.maybe, tick: -1}
		}
	}
	for name := range b {
		if a[name] == nil {
			a[name] = &binding{maybe: true, tick: -1}
		}
	}
	return a
}
