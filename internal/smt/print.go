package smt

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"asbefore/internal/term"
)

var sorts = [...]string{"Bool", "Int", "Val", "Items", "Table", "World"}

var forms = map[term.Op]string{
	term.OpNot: "not", term.OpAnd: "and", term.OpIte: "ite", term.OpEq: "=", term.OpMul: "Mul", term.OpLen: "len", term.OpAt: "at",
	term.OpSlice: "cut", term.OpUpdate: "upd", term.OpNoKeys: "nokeys", term.OpPut: "put", term.OpHas: "has", term.OpGet: "get",
}

// printer writes terms as SMT-LIB, and declares what they use the first time.
type printer struct {
	declarations strings.Builder // not yet sent
	names        map[*term.Term]string
	declared     map[string]bool
}

// name returns a short text for a term, defining it if need be.
func (p *printer) name(t *term.Term) string {
	if p.names[t] == "" {
		text := p.text(t, p.name)
		if p.names[t] = text; len(t.Args) > 0 && len(text) > 24 {
			p.names[t] = fmt.Sprint("t", len(p.names))
			fmt.Fprintf(&p.declarations, "(define-fun %s () %s %s)\n", p.names[t], sorts[t.Sort], text)
		}
	}
	return p.names[t]
}

func (p *printer) declare(name string, args []*term.Term, result term.Sort) {
	if !p.declared[name] {
		p.declared[name] = true
		domain := make([]string, len(args))
		for i, arg := range args {
			domain[i] = sorts[arg.Sort]
		}
		fmt.Fprintf(&p.declarations, "(declare-fun %s (%s) %s)\n", name, strings.Join(domain, " "), sorts[result])
	}
}

// divider declares the function that divides by a constant, as Dafny gets it.
func (p *printer) divider(operator string, by *big.Int) string {
	name := operator + "_" + by.String()
	if !p.declared[name] {
		p.declared[name] = true
		fmt.Fprintf(&p.declarations, "(declare-fun %[1]s (Int) Int)\n(assert (forall ((a Int)) (! (= (%[1]s a) (%s a %s)) :pattern ((%[1]s a)))))\n", name, operator, by)
	}
	return name
}

func apply(function string, args ...string) string {
	if len(args) == 0 {
		return function
	}
	return "(" + function + " " + strings.Join(args, " ") + ")"
}

func number(n *big.Int) string {
	if n.Sign() < 0 {
		return apply("-", new(big.Int).Neg(n).String())
	}
	return n.String()
}

func variable(v *term.Term) string { return v.Name + "_" + v.Sort.String() }

// text prints a term, with sub for its arguments.
func (p *printer) text(t *term.Term, sub func(*term.Term) string) string {
	if t.Op == term.OpForall {
		return p.forall(t, sub)
	}
	args := make([]string, len(t.Args))
	for i, arg := range t.Args {
		args[i] = sub(arg)
	}
	fold := func(function, first string, rest []string) string {
		for _, next := range rest {
			first = apply(function, first, next)
		}
		return first
	}
	switch t.Op {
	case term.OpVar:
		p.declare(variable(t), nil, t.Sort)
		return variable(t)
	case term.OpBool:
		return t.Name
	case term.OpInt:
		return number(t.Int)
	case term.OpNonNeg:
		return apply(">=", args[0], "0")
	case term.OpSum:
		for i, coef := range t.Coefs {
			args[i] = apply("*", number(coef), args[i])
		}
		return apply("+", append(args, number(t.Int))...)
	case term.OpDiv:
		return apply(p.divider("div", t.Int), args...)
	case term.OpMod:
		return apply(p.divider("mod", t.Int), args...)
	case term.OpBox:
		return apply("V"+t.Tag.String(), args...)
	case term.OpIs:
		return apply("(_ is V"+t.Tag.String()+")", args...)
	case term.OpUnbox:
		return apply("As"+t.Tag.String(), args...)
	case term.OpObject:
		if t.Sort == term.WorldSort {
			p.declare("nowhere", nil, t.Sort)
			return "nowhere"
		}
		return fmt.Sprintf("(VObject %d)", t.ObjectNumber())
	case term.OpDisplay:
		return fold("snoc", "empty", args)
	case term.OpConcat:
		return fold("cat", args[0], args[1:])
	case term.OpEq:
		if t.Args[0].Sort == term.SeqSort {
			return apply("same", args...)
		}
	case term.OpMul:
		p.declare("Mul", t.Args, t.Sort)
	case term.OpCall:
		p.declare(t.Name, t.Args, t.Sort)
		return apply(t.Name, args...)
	}
	if symbol := t.Symbol(); symbol != "" {
		p.declare(symbol, t.Args, t.Sort)
		return apply(symbol, args...)
	}
	return apply(forms[t.Op], args...)
}

func (p *printer) forall(t *term.Term, outside func(*term.Term) string) string {
	vars, body, trigger := t.Quantified()
	var inside func(*term.Term) string
	inside = func(t *term.Term) string {
		switch {
		case slices.Contains(vars, t):
			return variable(t)
		case slices.ContainsFunc(term.Subterms(t), func(part *term.Term) bool { return slices.Contains(vars, part) }):
			return p.text(t, inside)
		}
		return outside(t)
	}
	var binders, patterns []string
	for _, v := range vars {
		binders = append(binders, apply(variable(v), sorts[v.Sort]))
	}
	for _, part := range trigger {
		patterns = append(patterns, inside(part))
	}
	if slices.ContainsFunc(term.Subterms(trigger...), func(t *term.Term) bool { return t.Op == term.OpIte || t.Sort == term.BoolSort && t.Op != term.OpHas }) {
		return fmt.Sprintf("(forall (%s) %s)", strings.Join(binders, " "), inside(body)) // Z3 refuses such a pattern
	}
	return fmt.Sprintf("(forall (%s) (! %s :pattern (%s)))", strings.Join(binders, " "), inside(body), strings.Join(patterns, " "))
}
