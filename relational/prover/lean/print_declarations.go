package lean

import (
	"fmt"
	"slices"
	"strings"

	"asbefore/encode/ir/term"
)

// file gathers one module's declarations.
type file struct {
	blocks []string
	// declared holds the texts of the declarations that terms need, here and in the modules before.
	// Two different ones of one name are both printed, and Lean refuses the second.
	declared map[string]bool
	visited  map[*term.Function]bool
	// ghosts are the sidecar's predicates that were first named here.
	ghosts []*term.Function
	// quantifiers are those that were first named here.
	quantifiers []namedQuantifier
	// recursive means that the module has a proof of termination.
	recursive bool
}

func newFile() *file { return &file{declared: map[string]bool{}, visited: map[*term.Function]bool{}} }

func (f *file) add(format string, args ...any) {
	f.blocks = append(f.blocks, fmt.Sprintf(format, args...))
}

// once adds a declaration, unless this module or an earlier one has it.
func (f *file) once(text string) (added bool) {
	if f.declared[text] {
		return false
	}
	f.declared[text] = true
	f.blocks = append(f.blocks, text)
	return true
}

// declare adds all that some terms name.
func (f *file) declare(roots ...*term.Term) { f.declareWithin(scope{}, roots...) }

func (f *file) declareWithin(s scope, roots ...*term.Term) {
	for _, t := range term.Subterms(roots...) {
		switch {
		case t.Op == term.OpForall && !s.inLine(t):
			if q := named(t); f.once(q.definition()) {
				f.quantifiers = append(f.quantifiers, q)
			}
		case t.Symbol() != "":
			f.once(fmt.Sprintf("opaque Op.%s : %s %s", t.Symbol(), signature(t.Args, t.Sort), comment(t.Name)))
		case t.Op == term.OpCall && t.Func.Sidecar:
			const class = "class %s where\n  holds : %s\nvariable [%[1]s]"
			if f.once(fmt.Sprintf(class, ghost(t.Func), signature(t.Args, t.Sort))) {
				f.ghosts = append(f.ghosts, t.Func)
			}
		case t.Op == term.OpCall && t.Func.Generated:
			f.define(t.Func)
		}
	}
}

func signature(args []*term.Term, result term.Sort) (text string) {
	for _, arg := range args {
		text += sorts[arg.Sort] + " → "
	}
	return text + sorts[result]
}

// reach returns the generated functions that a function calls, directly or not.
func reach(from *term.Function) (reached []*term.Function) {
	for queue := []*term.Function{from}; len(queue) > 0; queue = queue[1:] {
		for _, t := range term.Subterms(queue[0].Body) {
			if t.Op == term.OpCall && t.Func.Generated && !slices.Contains(reached, t.Func) {
				reached, queue = append(reached, t.Func), append(queue, t.Func)
			}
		}
	}
	return reached
}

// define adds a generated function, with those that call it back. Lean checks that they terminate.
func (f *file) define(first *term.Function) {
	if f.visited[first] {
		return
	}
	neverCallsBack := func(other *term.Function) bool { return !slices.Contains(reach(other), first) }
	cycle := slices.DeleteFunc(reach(first), neverCallsBack)
	slices.SortFunc(cycle, func(a, b *term.Function) int { return strings.Compare(a.Name, b.Name) })
	group := cycle
	if len(cycle) == 0 {
		group = []*term.Function{first}
	}
	for _, member := range group {
		f.visited[member] = true
	}
	guarded := scope{recurs: func(t *term.Term) bool {
		return t.Calls(func(called *term.Function) bool { return slices.Contains(cycle, called) })
	}}
	var definitions []string
	for _, member := range group {
		f.declareWithin(guarded, member.Body)
		text := fmt.Sprintf("def %s%s : %s :=\n  %s",
			function(member), parameters(member.Params), sorts[member.Sort], guarded.expression(member.Body))
		if len(cycle) > 0 {
			f.declare(member.Decreases)
			f.recursive = true
			decreases := scope{}.expression(member.Decreases)
			text += fmt.Sprintf("\ntermination_by (%s + 1 : Int).toNat\ndecreasing_by py_falls", decreases)
		}
		definitions = append(definitions, text)
	}
	if len(group) > 1 {
		definitions = slices.Concat([]string{"mutual"}, definitions, []string{"end"})
	}
	f.once(strings.Join(definitions, "\n"))
}
