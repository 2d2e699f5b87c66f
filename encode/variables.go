package encode

import (
	"fmt"
	"slices"
	"strings"

	"asbefore/internal/contract"
	"asbefore/internal/project"
	"asbefore/internal/pyast"
	"asbefore/internal/term"
)

// slotOf finds a variable of a function. Its frame is nil for one of a function around the subject.
func (l *lowerer) slotOf(v variable) slot {
	f := l.frame
	for f != nil && f.scope != v.scope {
		f = f.parent
	}
	return slot{f, v.name}
}

// enter gives the current frame its cells and its arguments.
func (l *lowerer) enter(args map[string]value) {
	scope := l.frame.scope
	for _, name := range scope.Locals {
		if l.cells[variable{scope, name}] {
			l.st.vars[slot{l.frame, name}] = dynamic(l.emit(term.Allocate("types.CellType()", l.st.world), false))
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
	field, spelling string
	owner           *term.Term
}

// placeOf returns where a variable lives, if not in the state.
func (l *lowerer) placeOf(v variable) (place, bool) {
	k := l.slotOf(v)
	switch {
	case v.scope.Kind == pyast.ModuleScope:
		global := project.Variable{Module: l.frame.module, Name: v.name}
		l.mention(global)
		return place{"global " + l.key(global), fmt.Sprintf("_global(%q)", l.register(global)), term.None}, true
	case k.frame == nil:
		l.unresolved()
		return place{"free " + v.name, fmt.Sprintf("_free(%q)", v.name), term.None}, true
	case l.cells[v]:
		if l.cellNumbers[v] == 0 {
			l.cellNumbers[v] = len(l.cellNumbers) + 1
		}
		cell, _ := l.st.vars[k].(scalar)
		if cell.term == nil { // it has only just become a cell
			cell = none
		}
		return place{fmt.Sprint("cell ", l.cellNumbers[v]), fmt.Sprintf("_cell(a0, %d)", l.cellNumbers[v]), cell.term}, true
	}
	return place{}, false
}

func (l *lowerer) load(in *pyast.Scope, name string) value {
	v := variable{in.Owner(name), name}
	switch {
	case l.st.dead:
		return never
	case v.scope.Kind == pyast.ModuleScope && l.inModel():
		return l.modelGlobal(name)
	case v.scope.Kind == pyast.ModuleScope && l.frame.specs.SpecNamed(name) != nil:
		return specName{l.frame.specs.SpecNamed(name), l.frame.specs}
	case v.scope.Kind == pyast.ModuleScope && l.frame.specs != nil && name == contract.Ghost:
		return ghost{}
	case v.scope.Kind == pyast.ModuleScope && l.frame.module.ImportsOnRead(name):
		l.mention(project.Variable{Module: l.frame.module, Name: name})
		return l.perform(fmt.Sprintf("getattr(a0, %q) # a lazy import", name), l.known(l.frame.module))
	case v.scope.Kind == pyast.ModuleScope:
		global := l.frame.module.Global(name)
		if shifting, ok := global.(project.Variable); !ok || shifting.Stable {
			return l.known(global)
		}
	case v.scope.Kind == pyast.ClassScope && l.frame.callable.Class != nil && name == "__class__":
		return l.known(l.frame.callable.Class)
	}
	if at, ok := l.placeOf(v); ok {
		held, missing := term.Load(at.field, at.spelling+".value", l.st.world, at.owner)
		l.when(l.read(missing), func() { l.raiseUnbound(v) })
		return dynamic(l.read(held))
	}
	held := l.content(l.slotOf(v))
	if partly, ok := held.(maybe); ok {
		l.when(term.Not(partly.bound), func() { l.raiseUnbound(v) })
		return partly.scalar
	}
	if held == nil {
		l.raiseUnbound(v)
		return never
	}
	return held
}

// content returns what a slot holds, which is nil if it is unbound.
func (l *lowerer) content(k slot) value {
	if spoilt, ok := l.st.vars[k].(poison); ok {
		l.needed[spoilt.meeting], l.retry, l.learnsMore = true, true, true
		return dynamic(term.None)
	}
	return l.st.vars[k]
}

func (l *lowerer) raiseUnbound(v variable) {
	scope := l.frame.scope
	for scope != v.scope && l.python.Version[1] >= 12 && scope.Node.Is("ListComp", "SetComp", "DictComp") { // these have no frame
		scope = scope.Parent
	}
	if scope == v.scope {
		l.raiseBuiltin("UnboundLocalError", v.name)
	} else {
		l.raiseBuiltin("NameError", v.name)
	}
}

func (l *lowerer) store(in *pyast.Scope, name string, held value) {
	v := variable{in.Owner(name), name}
	if l.st.dead {
		return
	}
	if at, ok := l.placeOf(v); ok {
		boxed := l.box(held).term
		if v.scope.Kind == pyast.ModuleScope {
			l.writesNamespace()
		}
		l.emit(term.Store(at.field, at.spelling+".set(a1)", l.st.world, at.owner, boxed), false)
		return
	}
	if l.rebind(l.slotOf(v)); !l.st.dead {
		l.st.vars[l.slotOf(v)] = held
	}
}

// unbind is del, for a variable that is known to be bound.
func (l *lowerer) unbind(in *pyast.Scope, name string) {
	v := variable{in.Owner(name), name}
	if at, ok := l.placeOf(v); ok {
		l.performOn(at.spelling+".delete()", at.owner)
		return
	}
	l.rebind(l.slotOf(v))
	delete(l.st.vars, l.slotOf(v))
}

// known returns the value that the project's evaluator found.
func (l *lowerer) known(v project.Value) value {
	l.uses[AssumeGlobals] = true
	l.noteMeaning(v)
	switch v := v.(type) {
	case project.Variable:
		if items, fixed := l.checking.tables[v]; fixed && !l.mayChangeArgument(constantType(items).kind) {
			return static{l.key(v), project.Table{Value: items, Variable: v}}
		}
	case project.Const:
		return l.constant(v.Value)
	case project.Tuple:
		whole := tuple()
		for _, item := range v.Items {
			whole.items = append(whole.items, l.known(item))
		}
		return whole
	case project.Table:
		passed := l.mayChangeArgument(constantType(v.Value).kind)
		if !project.IsPrivate(v.Name) && (passed || !l.staysAsFilled(v)) {
			return l.known(v.Variable)
		}
	case *project.Member:
		if t := l.classType(v.Class); t.kind == kEnum {
			l.noteClass(v.Class)
			return scalar{t, l.object(v)}
		}
	}
	return static{l.key(v), v}
}

func (l *lowerer) key(v project.Value) string {
	switch v := v.(type) {
	case project.Table:
		return l.ledger.Key(v.Variable)
	case project.External:
		if mro := l.python.Classes[builtinName(v)]; mro != nil { // IOError is OSError
			return "builtins." + mro[0]
		}
	}
	if _, isClass := v.(*project.Class); !isClass {
		return l.ledger.Key(v)
	}
	if l.classKeys[v] == "" {
		l.classKeys[v] = l.ledger.Key(v)
	}
	return l.classKeys[v]
}

// register returns a value's key, by which an interpreter can ask for it.
func (l *lowerer) register(v project.Value) string {
	key := l.key(v)
	l.side.Objects[key] = v
	return key
}

// object returns the term for something that a global name gives.
func (l *lowerer) object(v project.Value) *term.Term {
	named := term.Object(l.register(v))
	switch v := v.(type) {
	case *project.Module:
		return named
	case *project.Member:
		if l.classType(v.Class).kind == kEnum {
			return named
		}
	case *project.Callable:
		if len(v.Decorators) == 0 {
			return named
		}
	case *project.Class:
		if v.Kind != project.OpaqueClass {
			return named
		}
	case project.External:
		if l.python.Classes[builtinName(v)] != nil {
			return named
		}
	}
	return term.Pure("a0", term.ValSort, named) // it may be the same object as another
}

func (l *lowerer) importStmt(n *pyast.Node) {
	module := l.frame.module
	for _, alias := range n.List("names") {
		imported, quiet := module.Imported(n, alias)
		shifting, isVariable := imported.(project.Variable)
		if quiet && imported != nil && (!isVariable || shifting.Stable) {
			l.store(n.In, alias.Binds(), l.known(imported))
			continue
		}
		l.mentionCode(n)
		name := alias.Word("name")
		remark := ""
		if module.IsPackage() && n.Word("level") > "0" { // the same dots mean one level more in a plain module
			remark = " # in a package"
		}
		bound := l.perform(fmt.Sprintf("_import(%q, %q, %q, %q, %d)%s", module.Name, n.Word("module"), n.Word("level"), name,
			slices.Index([]bool{true, false}, alias.Word("asname") == "" || n.Is("ImportFrom")), remark))
		if imported != nil && !isVariable {
			bound = l.known(imported)
		}
		l.store(n.In, alias.Binds(), bound)
	}
}

// externalName returns what a name or a chain of attributes means, if that is outside the project.
func externalName(f *frame, n *pyast.Node) string {
	if f.module == nil || !n.Is("Name", "Attribute") {
		return ""
	}
	return project.ExternalName(f.module.Resolve(n))
}

// possibleName is externalName, or the builtin that a name means unless something such as exec has rebound it.
func possibleName(f *frame, n *pyast.Node) string {
	if f.module != nil && n.Is("Name") && f.module.MayBeBuiltin(n) {
		return "builtins." + n.Word("id")
	}
	return externalName(f, n)
}

// builtinName returns the name of a builtin, or "".
func builtinName(v project.Value) string {
	name, ok := strings.CutPrefix(project.ExternalName(v), "builtins.")
	if !ok {
		return ""
	}
	return name
}
