package edits

import (
	"fmt"
	"slices"
	"strings"

	"asbefore/internal/analysis/calls"
	"asbefore/internal/analysis/classes"
	"asbefore/internal/analysis/imports"
	"asbefore/internal/analysis/project"
	"asbefore/internal/analysis/syntax"
	"asbefore/internal/python/pyast"
)

// outline is one version of the code that a module or a class body runs on import. A def or a class is one step,
// whatever is in its body.
type outline struct {
	module *project.Module
	class  *project.Class // nil for the module itself
	steps  []step
	// meanings has, for each name, the text of the steps that bind it. It leaves out a def that is an edit of its own.
	meanings map[string]string
	script   string // the code under `if __name__ == "__main__"`
}

// step is a statement, or one name of an import.
type step struct {
	node  *pyast.Node
	text  string // its fingerprint
	binds []string
	// runs means that it may do more than bind its names.
	runs bool
	// ordered means that it matters where it stands among the other ordered steps.
	ordered bool
}

// stepKey is equal for steps that do the same.
type stepKey struct{ text, binds string }

func (s step) key() stepKey { return stepKey{s.text, strings.Join(s.binds, " ")} }

func (o *outline) hasFields() bool { return o.class != nil && classes.MayHaveFields(o.class) }

func (o *outline) isOpaqueClass() bool { return o.class != nil && o.class.Kind == project.OpaqueClass }

func (o *outline) qualify(name string) string {
	if o.class != nil {
		return o.class.Name + "." + name
	}
	return name
}

// orderedSteps returns the steps that the other version must have too, in the same order. A step that only binds names
// that the other version lacks is not among them: it is judged as an added or a removed name.
func (o *outline) orderedSteps(other *outline) (steps []step) {
	isInOther := func(name string) bool { return other.meanings[name] != "" }
	for _, s := range o.steps {
		if s.ordered && (s.runs || o.hasFields() || slices.ContainsFunc(s.binds, isInOther)) {
			steps = append(steps, s)
		}
	}
	return steps
}

// bindersOf returns the steps that bind a name.
func (o *outline) bindersOf(name string) []step {
	return slices.DeleteFunc(slices.Clone(o.steps), func(s step) bool { return !slices.Contains(s.binds, name) })
}

// onlyImports reports whether no step binds a name but those that import it by name.
func (o *outline) onlyImports(name string) bool {
	return !slices.ContainsFunc(o.bindersOf(name), func(s step) bool { return !s.node.Is(pyast.Alias) })
}

// importsOnce reports whether one import, which may be a star, is all that binds a name.
func (o *outline) importsOnce(name string) bool {
	binders := o.bindersOf(name)
	return name != "*" && len(binders) == 1 && binders[0].node.Is(pyast.ImportFrom, pyast.Alias)
}

// outline takes a nil class for the module's own statements.
func (l *Ledger) outline(m *project.Module, class *project.Class) *outline {
	o := &outline{module: m, class: class, meanings: map[string]string{}}
	statements := m.Statements()
	if class != nil {
		statements = class.Statements()
	}
	for _, stmt := range statements {
		if stmt.Script {
			o.script += l.printOnImport(m, stmt.Node.Body()...)
			continue
		}
		if o.script != "" { // the script runs before these names are bound
			o.script += fmt.Sprintln("then", stmt.Binds)
		}
		o.steps = append(o.steps, l.stepsOf(o, stmt)...)
	}
	o.steps = slices.DeleteFunc(o.steps, func(s step) bool { return s.text == "" })
	o.findMeanings()
	return o
}

// findMeanings fills in meanings, and marks as ordered the steps that run code or bind a name that another binds.
func (o *outline) findMeanings() {
	bindings := map[string]int{}
	for _, s := range o.steps {
		for _, name := range s.binds {
			text := s.text + "\n"
			isRepeatedImport := s.node.Is(pyast.Alias) && o.meanings[name] == text // `import a.b` after `import a`
			if !isRepeatedImport {
				o.meanings[name] += text
				bindings[name]++
			}
		}
	}
	for i, s := range o.steps {
		rebinds := slices.ContainsFunc(s.binds, func(name string) bool { return bindings[name] > 1 })
		o.steps[i].ordered = s.ordered || s.runs || rebinds
	}
}

// stepsOf returns the steps of a statement. One whose text is "" does nothing.
func (l *Ledger) stepsOf(o *outline, stmt project.Statement) []step {
	m, n := o.module, stmt.Node
	switch {
	case isBareConstant(n) && o.isOpaqueClass() && !syntax.IsDocstring(o.class.Node, n):
		return []step{{node: n, text: dump(n), ordered: true}} // a library may take it for a field's docstring
	case isBareConstant(n) || n.Is(pyast.Pass) || isOverload(m, n):
		return nil
	case n.Is(pyast.Import, pyast.ImportFrom) && o.class == nil && !m.MayBeLazy(n):
		return l.importSteps(m, stmt)
	}
	s := step{node: n, binds: stmt.Binds, runs: m.MayBeLazy(n) || !imports.OnlyDefines(m, n)}
	if n.Is(pyast.ClassDef) || project.IsDef(n) && calls.IsListed(m, n) {
		return []step{l.definitionStep(o, s)}
	}
	return []step{l.plainStep(o, s)}
}

func isOverload(m *project.Module, def *pyast.Node) bool {
	return slices.ContainsFunc(def.Decorators(), func(d *pyast.Node) bool {
		return project.IsExternal(m.Resolve(d), "typing.overload")
	})
}

// importSteps says only what an import binds. What it loads is for compareImports.
func (l *Ledger) importSteps(m *project.Module, stmt project.Statement) (steps []step) {
	n := stmt.Node
	if n.FirstAlias().Name() == "*" {
		return []step{{node: n, text: l.printOnImport(m, n), binds: stmt.Binds}}
	}
	for _, alias := range n.Aliases() {
		v, _ := m.Imported(n, alias)
		variable, isVariable := v.(project.Variable)
		mayChange := isVariable && !variable.Stable // so it matters when its value is taken
		steps = append(steps, step{node: alias, text: l.meaning(v), binds: []string{alias.Binds()}, ordered: mayChange})
	}
	return steps
}

// plainStep completes the step of an assignment, or of any other statement that is compared as a whole.
func (l *Ledger) plainStep(o *outline, s step) step {
	m, n := o.module, s.node
	targets := project.Targets(n)
	bindsOneName := len(targets) == 1 && targets[0].Is(pyast.Name) && !n.Is(pyast.AugAssign)
	switch value := imports.CertainValue(m, n.Value()); {
	case value != nil && bindsOneName:
		s.text = l.meaning(value)
	case o.class == nil && len(s.binds) == 1 && len(targets) == 1:
		s.text = l.definitionOf(project.Variable{Module: m, Name: s.binds[0]}, n)
	default:
		s.text = l.printOnImport(m, n)
	}
	s.ordered = imports.ReadsState(m, n.Value())
	s.runs = s.runs || s.ordered && syntax.HasKind(n.Value(), pyast.Call)
	if o.hasFields() {
		p := l.newPrinter(m, n)
		p.annotation(n.Annotation())
		s.text += p.text.String()
		s.ordered = true
	} else if n.Is(pyast.AnnAssign) && n.Value() == nil && !s.runs {
		s.text = ""
	}
	return s
}

// definitionStep completes the step of a def or class statement, with what it evaluates outside its body.
func (l *Ledger) definitionStep(o *outline, s step) step {
	m, n := o.module, s.node
	s.text = l.meaning(m.Defined(n))
	if n.Is(pyast.ClassDef) {
		s.ordered = o.hasFields()
		return s
	}
	if pair := l.pairOf(m.Defined(n).(*project.Callable)); pair.Old == nil || pair.New == nil {
		s.binds = nil // the def's own edit accounts for its name
		if !s.runs {
			return step{}
		}
	}
	for _, param := range n.Params() {
		isComputed := param.Default != nil && imports.CertainValue(m, param.Default) == nil
		if isComputed && (s.runs || imports.ReadsState(m, param.Default)) {
			s.text += l.printOnImport(m, param.Default)
			s.ordered = true
		}
	}
	s.ordered = s.ordered || s.binds != nil && o.isOpaqueClass()
	return s
}

// meaning prints a value so that its text is the same, whether a module defines it or imports it from where it moved.
func (l *Ledger) meaning(v project.Value) string {
	if table, ok := v.(project.Table); ok {
		v = table.Variable
	}
	variable, isVariable := v.(project.Variable)
	variable = identityOf(variable)
	if !isVariable || l.moved()[variable] == nil {
		return "value " + l.key(v)
	}
	var statements []*pyast.Node
	for _, stmt := range variable.Module.Statements() {
		if slices.Contains(stmt.Binds, variable.Name) {
			statements = append(statements, stmt.Node)
		}
	}
	return l.definitionOf(variable, statements...)
}

func (l *Ledger) definitionOf(v project.Variable, statements ...*pyast.Node) string {
	return "value " + l.key(v) + " made by " + l.printOnImport(v.Module, statements...)
}
