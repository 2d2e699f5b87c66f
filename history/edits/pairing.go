package edits

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"asbefore/internal/analysis/imports"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// otherModule returns a module's counterpart, or nil.
func (l *Ledger) otherModule(m *project.Module) *project.Module {
	side := l.side(m)
	other := l.sides()[1-side]
	if renamed := l.renamed[side][m.Path]; renamed != "" {
		return other.Module(renamed)
	}
	if m.Project.Module(m.Path) == nil { // a namespace package
		return other.Import(m.Name)
	}
	return other.Module(m.Path)
}

func moduleOf(v project.Value) *project.Module {
	switch v := v.(type) {
	case *project.Module:
		return v
	case *project.Callable:
		return v.Module
	case *project.Class:
		return v.Module
	case project.Variable:
		return v.Module
	}
	return nil
}

// identityOf drops what is known of a variable's value, so that the variable can be a key of a map.
func identityOf(v project.Variable) project.Variable {
	return project.Variable{Module: v.Module, Name: v.Name}
}

// versions returns the old and the new version of a module, class, callable or variable. A missing one is nil.
func (l *Ledger) versions(v project.Value) [2]project.Value {
	if variable, ok := v.(project.Variable); ok {
		v = identityOf(variable)
	}
	return l.counterparts.Get(v, func() (both [2]project.Value) {
		side := l.side(moduleOf(v))
		both[side], both[1-side] = v, l.counterpart(v)
		return both
	})
}

func (l *Ledger) counterpart(v project.Value) project.Value {
	found := l.sameNamed(v)
	if _, isModule := v.(*project.Module); found != nil || isModule {
		return found
	}
	if found := l.moved()[v]; found != nil {
		return found
	}
	// Any name is a variable of a module, even where nothing binds it.
	if variable, ok := v.(project.Variable); ok && l.otherModule(variable.Module) != nil {
		return project.Variable{Module: l.otherModule(variable.Module), Name: variable.Name}
	}
	return nil
}

// sameNamed returns what has the same name in the module's counterpart, or nil.
func (l *Ledger) sameNamed(v project.Value) project.Value {
	other := l.otherModule(moduleOf(v))
	if other == nil {
		return nil
	}
	switch v := v.(type) {
	case *project.Callable:
		if v.Module.Callable(v.Name) != v {
			return nth(definedAs(v.Module, v.Name), v, definedAs(other, v.Name))
		}
		if found := other.Callable(v.Name); found != nil {
			return found
		}
		return nil
	case *project.Class:
		return nth(classesNamed(v.Module, v.Name), v, classesNamed(other, v.Name))
	case project.Variable:
		if imports.DefinesItself(v.Module, v.Name) && !imports.DefinesItself(other, v.Name) {
			return nil
		}
		return project.Variable{Module: other, Name: v.Name}
	}
	return other
}

// nth returns the item of theirs that is as far from the end as v is in ours, or nil. It counts from the end because
// the last definition of a name is the one that stays.
func nth(ours []project.Value, v project.Value, theirs []project.Value) project.Value {
	if at := slices.Index(ours, v); at >= 0 && len(theirs)-len(ours)+at >= 0 {
		return theirs[len(theirs)-len(ours)+at]
	}
	return nil
}

func classesNamed(m *project.Module, name string) (classes []project.Value) {
	for _, class := range m.Classes() {
		if class.Name == name {
			classes = append(classes, class)
		}
	}
	if classes == nil { // it may be in a branch that is never taken
		for _, callable := range m.Callables() {
			class := callable.Class
			if class != nil && class.Name == name && !slices.Contains(classes, project.Value(class)) {
				classes = append(classes, class)
			}
		}
	}
	return classes
}

// definedAs returns the defs of a name other than the one that the module lists.
func definedAs(m *project.Module, name string) (defs []project.Value) {
	m.Tree.Walk(func(n *pyast.Node) bool {
		if project.IsDef(n) && slices.Contains(strings.Split(name, "."), n.Name()) {
			if def := m.Defined(n).(*project.Callable); def.Name == name && def != m.Callable(name) {
				defs = append(defs, def)
			}
		}
		return true
	})
	return defs
}

func nameOf(v project.Value) string {
	switch v := v.(type) {
	case *project.Callable:
		return v.Name
	case *project.Class:
		return v.Name
	case project.Variable:
		return v.Name
	}
	return ""
}

// moved pairs what is gone from an edited file with what was added to one.
func (l *Ledger) moved() map[project.Value]project.Value {
	if l.moves != nil {
		return l.moves
	}
	l.moves = map[project.Value]project.Value{}
	gone := l.unmatched(0)
	if len(gone) == 0 {
		return l.moves
	}
	added := l.unmatched(1)
	for _, rule := range []moveRule{
		{l.meaningNow, func(new project.Value) any { return new }, l.reexported},
		{nameKey, nameKey, l.sameName},
		{shapeKey, shapeKey, l.sameShape},
		{memberKey, memberKey, l.sameParent},
	} {
		l.applyMoveRule(rule, gone, added)
	}
	return l.moves
}

// applyMoveRule pairs each thing that is gone with an added one, if the rule accepts exactly one.
func (l *Ledger) applyMoveRule(rule moveRule, gone, added []project.Value) {
	byKey := map[any][]project.Value{}
	for _, new := range added {
		if key := rule.newKey(new); key != nil {
			byKey[key] = append(byKey[key], new)
		}
	}
	if len(byKey) == 0 {
		return
	}
	for _, old := range gone {
		var candidates []project.Value
		for _, new := range byKey[rule.oldKey(old)] {
			areUnpaired := l.moves[old] == nil && l.moves[new] == nil
			if areUnpaired && reflect.TypeOf(old) == reflect.TypeOf(new) && rule.same(old, new) {
				candidates = append(candidates, new)
			}
		}
		if len(candidates) == 1 {
			l.moves[old], l.moves[candidates[0]] = candidates[0], old
		}
	}
}

// moveRule recognises a thing that moved. To spare trying every pair, it is asked only about those whose keys are equal
// and not nil.
type moveRule struct {
	oldKey, newKey func(project.Value) any
	same           func(old, new project.Value) bool
}

func nameKey(v project.Value) any { return nameOf(v) }

func shapeKey(v project.Value) any {
	if callable, ok := v.(*project.Callable); ok {
		return shape(callable.Node)
	}
	return nil
}

func memberKey(v project.Value) any {
	if _, member, nested := strings.Cut(nameOf(v), "."); nested {
		return member
	}
	return nil
}

// unmatched returns one side's classes, callables and variables whose names the other side lacks.
func (l *Ledger) unmatched(side int) (values []project.Value) {
	for _, file := range l.edited[side] {
		if l.sides()[side].IsTest(file) {
			continue
		}
		m := l.sides()[side].Module(file)
		for _, class := range m.Classes() {
			values = append(values, class)
		}
		for _, callable := range m.Callables() {
			if callable.Name != project.ModuleCode {
				values = append(values, callable)
			}
		}
		for _, name := range m.Names() {
			if imports.DefinesItself(m, name) && m.Callable(name) == nil && classesNamed(m, name) == nil {
				values = append(values, project.Variable{Module: m, Name: name})
			}
		}
	}
	return slices.DeleteFunc(values, func(v project.Value) bool { return l.sameNamed(v) != nil })
}

// reexported reports whether the old name now means the new thing, by import or inheritance.
func (l *Ledger) reexported(old, new project.Value) bool {
	last := func(v project.Value) string { return syntax.LastPart(nameOf(v)) }
	return (isTopLevel(old) || last(old) == last(new)) && l.meaningNow(old) == any(new)
}

// meaningNow returns the variable, callable or class that an old name means in the new revision, or nil.
func (l *Ledger) meaningNow(old project.Value) any {
	m := l.otherModule(moduleOf(old))
	if m == nil {
		return nil
	}
	first, member, nested := strings.Cut(nameOf(old), ".")
	now := m.Global(first)
	if class, ok := now.(*project.Class); ok && nested {
		now, _ = class.Lookup(member)
	} else if nested {
		return nil
	}
	switch now := now.(type) {
	case project.Table:
		return identityOf(now.Variable)
	case project.Variable:
		return identityOf(now)
	case *project.Callable, *project.Class:
		return now
	}
	return nil
}

func isTopLevel(v project.Value) bool { return !strings.Contains(nameOf(v), ".") }

// isInternal reports whether only the project itself may refer to a top-level name.
func isInternal(v project.Value) bool {
	return isTopLevel(v) && (isPrivateModule(moduleOf(v)) || project.IsPrivate(nameOf(v)))
}

func (l *Ledger) sameName(old, new project.Value) bool {
	return isInternal(old) && nameOf(old) == nameOf(new)
}

// sameShape recognises a private function, or a private method of one class, that was renamed and not otherwise edited.
func (l *Ledger) sameShape(old, new project.Value) bool {
	before, ok := old.(*project.Callable)
	if !ok {
		return false
	}
	after := new.(*project.Callable)
	mayBeRenamed := l.mayBeRenamedMethod(before, after) || isInternal(old) && isTopLevel(new)
	return mayBeRenamed && shape(before.Node) == shape(after.Node)
}

func (l *Ledger) mayBeRenamedMethod(old, new *project.Callable) bool {
	if old.Class == nil || new.Class == nil || old.Parent != nil || !project.IsPrivate(old.Node.Name()) {
		return false
	}
	inSameClass := l.sameNamed(old.Class) == project.Value(new.Class)
	return inSameClass && old.Binding == new.Binding && old.Binding < project.Getter
}

// shape is a def's syntax without its docstring, annotations and variable names. It only suggests a pair.
func shape(def *pyast.Node) string {
	var text strings.Builder
	fmt.Fprint(&text, len(def.Params()))
	for _, stmt := range def.Body() {
		if syntax.IsDocstring(def, stmt) {
			continue
		}
		stmt.Walk(func(n *pyast.Node) bool {
			fmt.Fprint(&text, n.Kind.String(), n.Attr(), n.Op(), n.Words(pyast.FieldOps), n.Literal)
			return true
		})
	}
	return text.String()
}

// sameParent pairs what is nested under the same name in things that moved.
func (l *Ledger) sameParent(old, new project.Value) bool {
	oldTop, oldRest, nested := strings.Cut(nameOf(old), ".")
	newTop, newRest, _ := strings.Cut(nameOf(new), ".")
	if !nested || oldRest != newRest {
		return false
	}
	switch parent := moduleOf(old).Global(oldTop).(type) {
	case *project.Callable, *project.Class:
		now := l.moves[parent]
		return now != nil && moduleOf(now) == moduleOf(new) && nameOf(now) == newTop
	}
	return false
}
