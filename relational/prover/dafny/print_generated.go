package dafny

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"asbefore/encode/ir/library"
	"asbefore/encode/ir/term"
	"asbefore/relational/product"
)

// define declares a generated function, and the lemma that unfolds a call of it. Dafny checks that it terminates.
func (p *Program) define(f *term.Function) {
	if p.defined[f.Name] {
		return
	}
	p.defined[f.Name] = true
	defer func(outer *term.Function) { p.defining = outer }(p.defining)
	p.defining = f
	head, call := f.Name+"("+parameters(f.Params)+")", f.Name+"("+arguments(f.Params)+")"
	body := p.guarded(f.Body)
	const function = "function {:opaque} %s: %s\n  decreases %s\n{\n  %s\n}"
	p.add("Py", f.Name, fmt.Sprintf(function, head, sorts[f.Sort], p.expression(f.Decreases), body))
	const lemma = "lemma {:induction false} Unfold%s\n  ensures %s == %s\n{ reveal %s(); }"
	p.add("Py", "Unfold"+f.Name, fmt.Sprintf(lemma, head, call, body, f.Name))
}

// rely returns a statement that makes a proof rest on a function's termination, and tells the solver nothing.
func (p *Program) rely(f *term.Function) string {
	p.define(f)
	return fmt.Sprintf("if false { var _ := %s; }", f.Name)
}

// guarded prints a term so that each recursive call stands under the conditions that lead to it.
func (p *Program) guarded(t *term.Term) string {
	if t.Op != term.OpIte || !t.Calls(func(f *term.Function) bool { return f.Generated }) {
		return p.expression(t)
	}
	cond, then, otherwise := p.expression(t.Args[0]), p.guarded(t.Args[1]), p.guarded(t.Args[2])
	return fmt.Sprintf("(if %s then %s\n  else %s)", cond, then, otherwise)
}

// identity returns a statement that justifies a rewrite.
func (p *Program) identity(bindings []string, rewrite product.Rewrite) string {
	operation, proof := rewrite.Operation, ""
	through := []term.Op{term.OpSum, term.OpDiv, term.OpMod}
	if operation.Op == term.OpMul {
		through = []term.Op{term.OpSum, term.OpMul}
	}
	for _, name := range restsOn(operation) {
		proof += "reveal " + name + "(); "
	}
	isUnknown := func(t *term.Term) bool { return !t.IsConst() && !slices.Contains(through, t.Op) }
	_, unknowns := above(rewrite.Args, isUnknown)
	terms := append([]*term.Term{operation.With(rewrite.Args)}, rewrite.Args...)
	return p.generalise(bindings, terms, unknowns, proof, func(texts []string) string {
		args := map[*term.Term]string{}
		for i, arg := range operation.Args {
			args[arg] = texts[1+i]
		}
		return p.text(operation, args, false) + " == " + texts[0]
	})
}

// arithmetic returns a statement that proves a fact of arithmetic on its own, where that is quick.
func (p *Program) arithmetic(bindings []string, fact *term.Term) string {
	var divided []*term.Term
	proof := ""
	for _, t := range term.Subterms(fact) {
		if t.Op == term.OpDiv || t.Op == term.OpMod {
			_, _, atoms := t.Args[0].Linear()
			divided = append(divided, atoms...)
		} else if t.Op == term.OpCall && library.IsProduct(t) {
			for _, factor := range t.Args {
				_, _, atoms := factor.Linear()
				divided, proof = append(divided, atoms...), "reveal Mul"+definedSuffix+"(); "
			}
		}
	}
	_, unknowns := above([]*term.Term{fact}, func(t *term.Term) bool { return slices.Contains(divided, t) })
	return p.generalise(bindings, []*term.Term{fact}, unknowns, proof, func(text []string) string { return text[0] })
}

// generalise declares a lemma about some terms, for any ints in place of their unknown parts, and returns a statement
// that calls it on those parts.
func (p *Program) generalise(
	bindings []string, terms, unknowns []*term.Term, proof string, claim func(texts []string) string,
) string {
	given, params := map[*term.Term]string{}, make([]string, len(unknowns))
	for i, t := range unknowns {
		given[t] = fmt.Sprint("x", i)
		params[i] = given[t] + ": int"
	}
	lets, texts := p.lets(layout{given: given}, terms...)
	ensures := strings.Join(append(lets, claim(texts)), " ")
	text := fmt.Sprintf("(%s)\n  ensures %s\n{ %s}", strings.Join(params, ", "), ensures, proof)
	name := fmt.Sprintf("Identity_%.6x", sha256.Sum256([]byte(text)))
	p.add("Py", name, "lemma {:induction false} "+name+text)
	return p.instance(bindings, name, unknowns)
}

// restsOn names the opaque functions that computing a product or a call goes through.
func restsOn(operation *term.Term) (names []string) {
	for queue := []*term.Term{operation}; len(queue) > 0; queue = queue[1:] {
		t := queue[0]
		name := cmp.Or(t.Name, "Mul")
		if t.Op != term.OpCall || !t.Func.Generated {
			name += definedSuffix
		}
		if t.Op != term.OpMul && (t.Op != term.OpCall || t.Func.Body == nil) || slices.Contains(names, name) {
			continue
		}
		names = append(names, name)
		if t.Op == term.OpCall {
			queue = append(queue, term.Subterms(t.Func.Body)...)
		}
	}
	return names
}

// instance returns a block that calls a lemma on some terms.
func (p *Program) instance(bindings []string, lemma string, args []*term.Term) string {
	lets, texts := p.lets(layout{}, args...)
	call := fmt.Sprintf("%s(%s);", lemma, strings.Join(texts, ", "))
	uses := strings.Join(append(lets, call), " ")
	// Of the bindings, each "var NAME: ...", keep those whose name occurs. One too many does no harm.
	bindings = slices.DeleteFunc(slices.Clone(bindings), func(binding string) bool {
		return !strings.Contains(uses, strings.TrimSuffix(strings.Fields(binding)[1], ":"))
	})
	return "{ " + strings.Join(append(bindings, uses), " ") + " }"
}
