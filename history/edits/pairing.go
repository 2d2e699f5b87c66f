package edits

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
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

// both returns the old and the new form of a module, class, callable or variable. One that does not exist is nil.
func (l *Ledger) both(v project.Value) (both [2]project.Value) {
	if variable, ok := v.(project.Variable); ok {
		v = project.Variable{Module: variable.Module, Name: variable.Name}
	}
	if known, ok := l.forms[v]; ok {
		return known
	}
	defer func() { l.forms[v] = both }()
	side := l.side(moduleOf(v))
	both[side], both[1-side] = v, l.namesake(v)
	if _, isModule := v.(*project.Module); both[1-side] == nil && !isModule {
		both[1-side] = l.moved()[v]
	}
	if variable, ok := v.(project.Variable); ok && both[1-side] == nil {
		if other := l.otherModule(variable.Module); other != nil {
			both[1-side] = project.Variable{Module: other, Name: variable.Name}
		}
	}
	return both
}

// namesake returns what has the same name in the module's counterpart, or nil.
func (l *Ledger) namesake(v project.Value) project.Value {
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
		if twin := (project.Variable{Module: other, Name: v.Name}); !definesVariable(v) || definesVariable(twin) {
			return twin
		}
		return nil
	}
	return other
}

// definesVariable reports whether a global gets its value in its own module, and not from an import.
func definesVariable(v project.Variable) bool {
	return slices.ContainsFunc(v.Module.Statements(), func(s project.Statement) bool {
		return slices.Contains(s.Binds, v.Name) && !s.Node.Is(pyast.Import, pyast.ImportFrom)
	})
}

// nth returns the item of theirs that is as far from the end as v is in ours, or nil.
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
			if class := callable.Class; class != nil && class.Name == name && !slices.Contains(classes, project.Value(class)) {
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
	for _, rule := range []movingRule{
		{l.meaningNow, func(new project.Value) any { return new }, l.reexported},
		{nameClue, nameClue, l.sameName},
		{shapeClue, shapeClue, l.sameShape},
		{memberClue, memberClue, l.sameParent},
	} {
		byClue := map[any][]project.Value{}
		for _, new := range added {
			clue := rule.newClue(new)
			byClue[clue] = append(byClue[clue], new)
		}
		if delete(byClue, nil); len(byClue) == 0 {
			continue
		}
		for _, old := range gone {
			candidates := slices.DeleteFunc(slices.Clone(byClue[rule.oldClue(old)]), func(new project.Value) bool {
				return l.moves[old] != nil || l.moves[new] != nil || reflect.TypeOf(old) != reflect.TypeOf(new) || !rule.same(old, new)
			})
			if len(candidates) == 1 {
				l.moves[old], l.moves[candidates[0]] = candidates[0], old
			}
		}
	}
	return l.moves
}

// movingRule recognises a thing that moved. Only those with equal clues, other than nil, can be the same.
type movingRule struct {
	oldClue, newClue func(project.Value) any
	same             func(old, new project.Value) bool
}

func nameClue(v project.Value) any { return nameOf(v) }

func shapeClue(v project.Value) any {
	if callable, ok := v.(*project.Callable); ok {
		return shape(callable.Node)
	}
	return nil
}

func memberClue(v project.Value) any {
	if _, member, nested := strings.Cut(nameOf(v), "."); nested {
		return member
	}
	return nil
}

// unmatched returns one side's classes, callables and variables that have no namesake.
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
			if v := (project.Variable{Module: m, Name: name}); definesVariable(v) && m.Callable(name) == nil && classesNamed(m, name) == nil {
				values = append(values, v)
			}
		}
	}
	return slices.DeleteFunc(values, func(v project.Value) bool { return l.namesake(v) != nil })
}

// reexported reports whether the old name now means the new thing, by import or inheritance.
func (l *Ledger) reexported(old, new project.Value) bool {
	last := func(v project.Value) string { return lastName(nameOf(v)) }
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
		return project.Variable{Module: now.Module, Name: now.Name}
	case project.Variable:
		return project.Variable{Module: now.Module, Name: now.Name}
	case *project.Callable, *project.Class:
		return now
	}
	return nil
}

func isTopLevel(v project.Value) bool { return !strings.Contains(nameOf(v), ".") }

// isInternal reports whether only the project itself may refer to a top-level name.
func isInternal(v project.Value) bool {
	return isTopLevel(v) && slices.ContainsFunc(strings.Split(moduleOf(v).Name+"."+nameOf(v), "."), project.IsPrivate)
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
	method := before.Class != nil && after.Class != nil && before.Parent == nil && l.namesake(before.Class) == project.Value(after.Class) &&
		project.IsPrivate(before.Node.Name()) && before.Binding == after.Binding && before.Binding < project.Getter
	return (method || isInternal(old) && isTopLevel(new)) && shape(before.Node) == shape(after.Node)
}

// shape is a def's syntax without its docstring, annotations and variable names. It only suggests a pair.
func shape(def *pyast.Node) string {
	var text strings.Builder
	fmt.Fprint(&text, len(def.Params()))
	for _, stmt := range def.Body() {
		if isDocstring(def, stmt) {
			continue
		}
		stmt.Walk(func(n *pyast.Node) bool {
			fmt.Fprint(&text, n.Kind.String(), n.Attr(), n.Op(), n.Ops(), n.Literal)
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
		return l.moves[parent] != nil && moduleOf(l.moves[parent]) == moduleOf(new) && nameOf(l.moves[parent]) == newTop
	}
	return false
}
