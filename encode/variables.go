package encode

import (
	"fmt"
	"slices"

	"asbefore/encode/ir/pyop"
	"asbefore/encode/ir/term"
	"asbefore/internal/analysis/flow"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/types"
	"asbefore/internal/python/pyast"
)

// slotOf finds a variable of a function. Its frame is nil for one of a function around the subject.
func (l *lowerer) slotOf(v flow.Variable) slot {
	f := l.frame
	for f != nil && f.scope != v.Scope {
		f = f.parent
	}
	return slot{f, v.Name}
}

// enter gives the current frame its cells and its arguments.
func (l *lowerer) enter(args map[string]Value) {
	l.expectEscapes()
	scope := l.frame.scope
	for _, name := range scope.Locals {
		if l.cells[flow.Variable{Scope: scope, Name: name}] {
			l.st.vars[slot{l.frame, name}] = dynamic(l.emit(term.Allocate(pyop.NewCell, l.st.world), false))
		}
	}
	for _, name := range scope.Locals {
		if arg, ok := args[name]; ok {
			l.store(scope, name, arg)
		}
	}
}

// place is a variable that lives in the world: a global, a cell, or one of a function around the subject.
type place struct {
	field string
	op    pyop.Op // gives an object that stands for the variable
	owner *term.Term
}

// then returns the operation that goes on from the variable's object.
func (p place) then(code string) pyop.Op { return p.op.Then("%s%s", p.op.Tail, code) }

func (l *symbols) globalPlace(global project.Variable) place {
	l.mention(global)
	return place{"global " + l.key(global), pyop.Global.Then("(%q)", l.register(global)), term.None}
}

// placeOf returns where a variable lives, if not in the state.
func (l *lowerer) placeOf(v flow.Variable) (place, bool) {
	k := l.slotOf(v)
	switch {
	case v.Scope.Kind == pyast.ModuleScope:
		return l.globalPlace(project.Variable{Module: l.frame.module, Name: v.Name}), true
	case k.frame == nil:
		l.unresolved()
		return place{"free " + v.Name, pyop.Free.Then("(%q)", v.Name), term.None}, true
	case l.cells[v] && l.diff != nil && k.frame.caller == nil: // the context knows it by its name
		return place{"own " + v.Name, pyop.Cell.Then("(%q)", v.Name), term.None}, true
	case l.cells[v]:
		if l.cellNumbers[v] == 0 {
			l.cellNumbers[v] = len(l.cellNumbers) + 1
		}
		cell, _ := l.st.vars[k].(Scalar)
		if cell.Term == nil { // it has only just become a cell
			cell = None
		}
		number := l.cellNumbers[v]
		return place{fmt.Sprint("cell ", number), pyop.Cell.Then("(a0, %d)", number), cell.Term}, true
	}
	return place{}, false
}

func (l *lowerer) livesInWorld(v flow.Variable) bool { return l.cells[v] || l.slotOf(v).frame == nil }

func (l *lowerer) load(in *pyast.Scope, name string) Value {
	v := flow.VariableOf(in, name)
	switch {
	case l.st.dead:
		return Never
	case v.Scope.Kind == pyast.ModuleScope && l.inModel():
		return l.modelGlobal(name)
	case v.Scope.Kind == pyast.ModuleScope && l.frame.suppliedAs(name) != nil:
		return l.frame.suppliedAs(name)
	case v.Scope.Kind == pyast.ModuleScope && l.frame.module.ImportsOnRead(name):
		l.mention(project.Variable{Module: l.frame.module, Name: name})
		return l.perform(pyop.Function("getattr").Then("(a0, %q)", name).In("a lazy import"), l.known(l.frame.module))
	case v.Scope.Kind == pyast.ModuleScope:
		global := l.frame.module.Global(name)
		if l.frame.mayBeReplaced(name, global) {
			return l.anything()
		}
		variable, isVariable := global.(project.Variable)
		if typed := l.typedGlobal(variable); typed != nil {
			return typed
		}
		if !isVariable || variable.Stable {
			return l.known(global)
		}
	case v.Scope.Kind == pyast.ClassScope && l.frame.callable.Class != nil && name == "__class__":
		return l.known(l.frame.callable.Class)
	}
	if at, ok := l.placeOf(v); ok {
		held, missing := term.Load(at.field, at.then(".value"), l.st.world, at.owner)
		l.when(l.read(missing), func() { l.raiseUnbound(v) })
		return dynamic(l.read(held))
	}
	held := l.content(l.slotOf(v))
	if partly, ok := held.(maybe); ok {
		l.when(term.Not(partly.bound), func() { l.raiseUnbound(v) })
		return partly.Scalar
	}
	if held == nil {
		l.raiseUnbound(v)
		return Never
	}
	l.noteFilled(v, held)
	return held
}

// typedGlobal reads a global for the proof of a contract, or for the types in one. It is nil where nothing is known of
// it.
func (l *lowerer) typedGlobal(global project.Variable) Value {
	if global.Module == nil || !l.takesDeclaredTypes() || !global.Stable && global.Module != l.frame.module {
		return nil
	}
	f := Field{Module: global.Module, Name: global.Name}
	t := l.globalType(f)
	if _, isFixed := l.valueOf(global); isFixed || global.Stable && t.Kind == types.Unknown {
		return nil
	}
	l.reliesOn(AssumeGlobals)
	_, _, isBound := f.Module.Assignments(f.Name)
	if !l.checks() {
		return l.withType(l.newVar(term.ValSort), t)
	}
	unbound := func() Value {
		l.raiseBuiltin("NameError", f.Name)
		return Never
	}
	if isBound {
		unbound = nil
	}
	return l.readPlace(Place{f, term.None}, unbound)
}

// content returns what a slot holds, which is nil if it is unbound.
func (l *lowerer) content(k slot) Value {
	if poisoned, ok := l.st.vars[k].(poison); ok {
		l.needed[poisoned.meeting], l.retry, l.provisional = true, true, true
		return dynamic(term.None)
	}
	return l.st.vars[k]
}

func (l *lowerer) raiseUnbound(v flow.Variable) {
	scope := l.frame.scope
	inlinesComprehensions := l.python.Version[1] >= 12 // so that they have no frame
	for scope != v.Scope && inlinesComprehensions && scope.Node.Is(pyast.ListComp, pyast.SetComp, pyast.DictComp) {
		scope = scope.Parent
	}
	if scope == v.Scope {
		l.raiseBuiltin("UnboundLocalError", v.Name)
	} else {
		l.raiseBuiltin("NameError", v.Name)
	}
}

func (l *lowerer) store(in *pyast.Scope, name string, held Value) {
	v := flow.VariableOf(in, name)
	if l.st.dead {
		return
	}
	l.noteHeld(v, held)
	defer l.mayBeInterrupted()
	if v.Scope.Kind == pyast.ModuleScope && l.checks() {
		l.writePlace(Place{Field{Module: l.frame.module, Name: name}, term.None}, held)
		return
	}
	if at, ok := l.placeOf(v); ok {
		l.noteStored(l.node, None, held)
		boxed := l.box(held).Term
		if v.Scope.Kind == pyast.ModuleScope {
			l.beforeNamespaceWrite()
		}
		l.emit(term.Store(at.field, at.then(".set(a1)"), l.st.world, at.owner, boxed), false)
		return
	}
	l.rebind(l.slotOf(v))
	if !l.st.dead {
		l.st.vars[l.slotOf(v)] = held
	}
}

// unbind is del, for a variable that is known to be bound.
func (l *lowerer) unbind(in *pyast.Scope, name string) {
	v := flow.VariableOf(in, name)
	if at, ok := l.placeOf(v); ok {
		l.performOn(at.then(".delete()"), at.owner)
		return
	}
	l.rebind(l.slotOf(v))
	delete(l.st.vars, l.slotOf(v))
}

func (l *lowerer) importStmt(n *pyast.Node) {
	module := l.frame.module
	for _, alias := range n.Aliases() {
		imported, isPure := module.Imported(n, alias)
		variable, isVariable := imported.(project.Variable)
		if isPure && imported != nil && (!isVariable || variable.Stable) {
			l.store(n.In, alias.Binds(), l.known(imported))
			continue
		}
		l.mentionCode(n)
		bindsOwnName := alias.AsName() == "" || n.Is(pyast.ImportFrom)
		op := pyop.Import.Then("(%q, %q, %q, %q, %d)", module.Name, n.ModuleName(), n.Level(), alias.Name(),
			slices.Index([]bool{true, false}, bindsOwnName))
		if module.IsPackage() && n.Level() > "0" { // the same dots mean one level more in a plain module
			op = op.In("in a package")
		}
		bound := l.perform(op)
		if imported != nil && !isVariable {
			bound = l.known(imported)
		}
		l.store(n.In, alias.Binds(), bound)
	}
}

// externalName returns what a name or a chain of attributes means, if that is outside the project.
func externalName(f *frame, n *pyast.Node) string {
	if f.module == nil || !n.Is(pyast.Name, pyast.Attribute) {
		return ""
	}
	return project.ExternalName(f.resolve(n))
}
