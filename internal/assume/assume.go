// Package assume reads what the user gives to --assume, and says to which callables it applies.
//
// An assumption is a condition on parameters, such as "n > 0", or types for them, such as "s: str, n: int".
// The proof and the search for a witness both read it here, so that they speak of the same calls.
package assume

import (
	"fmt"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/python"
	"asbefore/internal/python/pyast"
)

// The conditions that a project can adopt by name, which is the text before any parenthesis.
const (
	OrdinaryObjects = "objects are ordinary (reading, testing, comparing or formatting one has no effect, " +
		"gives the same between calls, and formats it as its str)"
	NoTupleAfterPercent = "no tuple stands alone after %"
	NoStopIteration     = "no StopIteration is raised inside a generator expression"
	PrintingSucceeds    = "printing succeeds (and only the text counts, not how it is divided among the calls)"
)

// named returns the condition that a text names or spells out, or "".
func named(text string) string {
	for _, condition := range []string{OrdinaryObjects, NoTupleAfterPercent, NoStopIteration, PrintingSucceeds} {
		if name, _, _ := strings.Cut(condition, " ("); text == name || text == condition {
			return condition
		}
	}
	return ""
}

// Assumptions narrow the domain of a comparison. The zero value assumes nothing.
type Assumptions struct {
	// Types are in the order given, so that of two for one parameter the later counts.
	Types []Type
	// Adopted are the named conditions that a proof may take for granted.
	Adopted []string

	conditions []Condition
	python     *python.Interpreter
}

// Type replaces the annotation of each parameter that has its name.
type Type struct {
	Param      string
	Annotation *pyast.Node
	// Source is the annotation as a Python expression.
	Source string
}

// Condition is a Python expression that the arguments must make true.
type Condition struct {
	// Text is as the user wrote it.
	Text string

	reads []string // its free variables
}

// Source returns the condition as an expression that is valid even if the text has line breaks or ends in a comment.
func (c Condition) Source() string { return "(" + c.Text + "\n)" }

// Params returns the parameters of a callable that the condition reads.
func (c Condition) Params(callable *project.Callable) []string {
	return slices.DeleteFunc(slices.Clone(c.reads), func(name string) bool { return !isParam(callable, name) })
}

// Parse reads the values of --assume.
func Parse(py *python.Interpreter, texts []string) (Assumptions, error) {
	all := Assumptions{python: py}
	for _, text := range texts {
		if adopted := named(strings.TrimSpace(text)); adopted != "" {
			all.Adopted = append(all.Adopted, adopted)
			continue
		}
		if condition, ok := parseCondition(py, text); ok {
			all.conditions = append(all.conditions, condition)
			continue
		}
		types := parseTypes(py, text)
		if len(types) == 0 {
			const advice = `write it as "n > 0" or "s: str, n: int"`
			return all, fmt.Errorf("--assume %q is neither a Python expression nor a list of types; %s", text, advice)
		}
		all.Types = append(all.Types, types...)
	}
	return all, nil
}

func parseCondition(py *python.Interpreter, text string) (Condition, bool) {
	condition := Condition{Text: text}
	tree, _, err := py.Parse([]byte(condition.Source()))
	if err != nil || len(tree.Body()) != 1 || strings.TrimSpace(text) == "" {
		return Condition{}, false
	}
	tree.Walk(func(n *pyast.Node) bool {
		name := n.ID()
		isFree := name != "" && n.In.Owner(name) == tree.Scope && !tree.Scope.Has(name)
		if isFree && !slices.Contains(condition.reads, name) {
			condition.reads = append(condition.reads, name)
		}
		return true
	})
	return condition, true
}

func parseTypes(py *python.Interpreter, text string) (types []Type) {
	tree, source, err := py.Parse([]byte("def f(" + text + "\n): pass"))
	if err != nil || len(tree.Body()) != 1 {
		return nil
	}
	for _, param := range tree.FirstOfBody().Params() {
		if param.Annotation != nil {
			types = append(types, Type{param.Name, param.Annotation, sourceOf(param.Annotation, source)})
		}
	}
	return types
}

// sourceOf returns the text of an expression, in parentheses if it spans lines.
func sourceOf(n *pyast.Node, source string) string {
	lines := strings.Split(source, "\n")[n.Line-1 : n.EndLine]
	last := len(lines) - 1
	lines[last] = lines[last][:n.EndCol]
	lines[0] = lines[0][n.Col:]
	if last == 0 {
		return lines[0]
	}
	return "(" + strings.Join(lines, "\n") + ")"
}

// IsEmpty reports whether nothing is assumed of any parameter.
func (a Assumptions) IsEmpty() bool { return len(a.Types)+len(a.conditions) == 0 }

// HasType reports whether a type is assumed for the parameters of some name.
func (a Assumptions) HasType(param string) bool {
	return slices.ContainsFunc(a.Types, func(t Type) bool { return t.Param == param })
}

// ConditionsOn returns the conditions that apply to a callable: those that read some parameter of it, and otherwise
// only its module's globals and the builtins.
func (a Assumptions) ConditionsOn(callable *project.Callable) (found []Condition) {
	isUnknown := func(name string) bool {
		return !isParam(callable, name) && !a.python.IsBuiltin(name) && !isGlobal(callable.Module, name)
	}
	for _, condition := range a.conditions {
		if len(condition.Params(callable)) > 0 && !slices.ContainsFunc(condition.reads, isUnknown) {
			found = append(found, condition)
		}
	}
	return found
}

func isParam(callable *project.Callable, name string) bool {
	if callable == nil || callable.Name == project.ModuleCode {
		return false
	}
	return slices.ContainsFunc(callable.Node.Params(), func(param pyast.Param) bool { return param.Name == name })
}

// isGlobal reports whether the module binds a name, by a statement of its own or by a star import.
func isGlobal(module *project.Module, name string) bool {
	return module.Tree.Scope.Has(name) || slices.Contains(module.Names(), name)
}
