package guard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"asbefore/internal/analysis/project"
	"asbefore/internal/contract"
	"asbefore/internal/python/pyast"
)

// postconditions returns those that the guard checks.
func (w *wrapper) postconditions() []*contract.Expr {
	why := "postconditions were not asked for"
	if w.Postconditions && !w.callable.Node.Scope.Generator {
		return w.runnable("ensures", w.contract.Ensures)
	} else if w.Postconditions {
		why = "a generator runs after its guard has returned"
	}
	for _, clause := range w.contract.Ensures {
		w.uncheck("ensures "+clause.Text, why)
	}
	return nil
}

// runnable returns the clauses that can run, and lists the others as unchecked.
func (w *wrapper) runnable(keyword string, clauses []*contract.Expr) (can []*contract.Expr) {
	for _, clause := range clauses {
		switch {
		case len(w.contract.Ghosts(clause)) > 0:
			w.uncheck(keyword+" "+clause.Text, "ghost() cannot run")
		case clause.RunOnly:
			w.uncheck(keyword+" "+clause.Text, "only verify checks it")
		default:
			can = append(can, clause)
		}
	}
	return can
}

// checkClauses writes the tests in order. The statement fail takes the error of the first that is false or raises.
func (w *wrapper) checkClauses(keyword string, clauses []*contract.Expr, fail string) {
	if len(clauses) == 0 {
		return
	}
	w.block("try", func() {
		for _, clause := range clauses {
			special := map[string]string{}
			if keyword == "ensures" {
				special = map[string]string{contract.Result: w.own("result"), contract.Raised: w.own("raised")}
			}
			for i, old := range clause.Olds {
				special[contract.OldName(i)] = w.olds[old.Python]
			}
			w.add("%s = %s", w.own("clause"), quote(keyword+" "+clause.Text))
			w.block("if not ("+w.expression(clause, special)+")", func() { w.add("raise %s", w.own("False")) })
		}
	})
	class := w.exported(map[string]string{"requires": "PreconditionError", "ensures": "PostconditionError"}[keyword])
	w.block("except "+w.py("Exception")+" as "+w.own("error"), func() {
		w.add(fail, fmt.Sprintf("%s(%s, %s, %s, %s)", w.own("unmet"), class, w.function, w.own("clause"),
			w.own("error")))
	})
}

// takeOlds writes the copies for old().
// An operand that raises stays unbound, so a clause fails only if it reads that copy.
func (w *wrapper) takeOlds(ensures []*contract.Expr) {
	var olds []*contract.Expr
	opened := map[string]bool{}
	for _, clause := range ensures {
		for i, old := range clause.Olds {
			opened[old.Python] = opened[old.Python] || readsAttribute(clause.Lambda, contract.OldName(i))
			if w.olds[old.Python] == "" {
				w.olds[old.Python] = w.own(fmt.Sprint("old", len(olds)))
				olds = append(olds, old)
			}
		}
	}
	for _, old := range olds {
		name, code := w.olds[old.Python], w.expression(old, nil)
		var t project.Type
		if at := slices.Index(w.params, code); at >= 0 && w.received[at].unless == "" {
			t = w.received[at].Type
		}
		switch {
		case isFrozen(t):
			w.add("%s = %s", name, code)
		case isContainer(t) && !slices.ContainsFunc(t.Args, func(t project.Type) bool { return !isFrozen(t) }):
			w.add("%s = %s.copy()", name, code)
		default:
			w.block("try", func() {
				w.add("%s = %s((%s), objects=%s)", name, w.own("snapshot"), code,
					map[bool]string{true: "True", false: "False"}[opened[old.Python]])
			})
			w.block("except "+w.py("Exception"), func() { w.add("pass  # only a clause that reads it fails") })
		}
	}
}

// readsAttribute reports whether code reads a field of a variable or of one of its items. A method's name is no field.
func readsAttribute(code *pyast.Node, variable string) (reads bool) {
	methods := map[*pyast.Node]bool{}
	code.Walk(func(n *pyast.Node) bool {
		if n.Is(pyast.Call) {
			methods[n.Func()] = true
		}
		if n.Is(pyast.Attribute) && !methods[n] {
			owner := n.Value()
			for owner.Is(pyast.Subscript) {
				owner = owner.Value()
			}
			reads = reads || owner.Is(pyast.Name) && owner.ID() == variable
		}
		return true
	})
	return reads
}

// expression spells a clause on one line, with other names for its special variables.
func (w *wrapper) expression(e *contract.Expr, special map[string]string) string {
	head := "lambda " + strings.Join(e.Names, ", ") + ": "
	code := w.rewrite(head+"("+w.unparse("("+e.Python+"\n)")+")", func(n *pyast.Node) string {
		name := n.ID()
		if other := special[name]; other != "" && n.Is(pyast.Name) && isOutermost(n.In.Owner(name)) {
			return other
		}
		return w.reference(n, w.params)
	})
	return code[len(head)+1 : len(code)-1]
}

// isOutermost reports whether a scope is the module, or the lambda around a clause.
func isOutermost(scope *pyast.Scope) bool { return scope.Parent == nil || scope.Parent.Parent == nil }

func (m *module) unparse(source string) string {
	plain, err := m.python.Unparse(source)
	m.err = cmp.Or(m.err, err)
	return strings.TrimSpace(plain)
}

// reference spells a name in a clause as the guard module must, or gives "" if it can stay.
func (w *wrapper) reference(n *pyast.Node, params []string) string {
	source, name := w.callable.Module, n.ID()+n.Attr()
	// Python mangles self.__x within a class, and the guard lies outside it.
	isMangled := n.Is(pyast.Attribute) && strings.HasPrefix(name, "__") && !strings.HasSuffix(name, "__")
	if class := w.callable.Class; class != nil && isMangled {
		if owner := strings.TrimLeft(class.Node.Name(), "_"); owner != "" {
			return "_" + owner + name
		}
	}
	switch spec := w.contract.SpecNamed(name); {
	case !isGlobal(n):
		return ""
	case spec != nil:
		return w.spec(spec)
	case w.python.IsBuiltin(name) && !slices.Contains(source.Names(), name):
		return w.builtin(name, params)
	}
	return w.imported(source) + "." + name
}

func (w *wrapper) spec(spec *contract.Spec) string {
	return w.define(key{w.callable.Module, spec.Python}, "spec_"+spec.Name, func(name string) {
		code := w.rewrite(w.unparse(spec.Python), func(n *pyast.Node) string { return w.reference(n, nil) })
		_, rest, _ := strings.Cut(code, "(")
		w.helpers.add("\n\ndef %s(%s", name, rest)
	})
}
